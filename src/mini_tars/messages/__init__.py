"""All wording, as named constants in English and Portuguese, in a file for each package that speaks.

A message that several packages use is in the file of the lowest of them.
"""

import locale
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from mini_tars.common.text import escape
from mini_tars.errors import DomainError

_chosen_language: str | None = None
_language_of_this_thread: ContextVar[str | None] = ContextVar("language", default=None)


def use_language(name: str | None) -> None:
    """Choose the language of the whole process. With None, the variables and the locale decide."""
    global _chosen_language
    _chosen_language = name


@contextmanager
def speaking(name: str | None, variables: Mapping[str, str]) -> Iterator[None]:
    """Speak a language inside the block, on this thread alone. With no `name`, these variables decide."""
    token = _language_of_this_thread.set(name or _language_in(variables))
    try:
        yield
    finally:
        _language_of_this_thread.reset(token)


def language() -> str:
    name = _language_of_this_thread.get() or _chosen_language or _language_in(os.environ)
    return language_named(name) or "en"


def language_named(name: str) -> str | None:
    """`en` or `pt`, if that is what a tag or a locale's name stands for."""
    first_subtag = name.lower().replace("-", "_").replace(".", "_").partition("_")[0]
    return {"en": "en", "english": "en", "pt": "pt", "portuguese": "pt"}.get(first_subtag)


def _language_in(variables: Mapping[str, str]) -> str:
    for variable in ("MINI_TARS_LANG", "VAULT_LANG", "LC_ALL", "LC_MESSAGES", "LANG"):
        if name := variables.get(variable, "").strip():
            return name
    if os.name == "nt":  # which sets no variable
        return locale.setlocale(locale.LC_CTYPE)  # "Portuguese_Brazil.1252"
    return "en"


class Message:
    """Called with its placeholders' values, it gives the text in the user's language."""

    def __init__(self, en: str, pt: str) -> None:
        self.en, self.pt = en, pt

    def __call__(self, **details: object) -> str:
        """No detail can add a line or a control character."""
        template = self.pt if language() == "pt" else self.en
        return template.format_map({name: escape(str(value)) for name, value in details.items()})


class Refusal:
    """Called with its placeholders' values, it gives the error to raise."""

    def __init__(self, code: str, en: str, pt: str) -> None:
        self.code, self.message = code, Message(en, pt)

    def __call__(self, **details: object) -> DomainError:
        return DomainError(self.code, self.message(**details))
