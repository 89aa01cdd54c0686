"""Saying things in the user's language.

The English stands where it is said. The Portuguese is in `pt/LC_MESSAGES/mini_tars.po`.
"""

import gettext
import locale
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from mini_tars.common.text import escape
from mini_tars.errors import DomainError

LANGUAGES = ("en", "pt")

_chosen_language: str | None = None
_language_of_this_thread: ContextVar[str | None] = ContextVar("language", default=None)


def say(english: str, /, **details: object) -> str:
    """Return a text in the user's language, with its placeholders filled.

    No detail can add a line or a control character.
    """
    escaped = {name: escape(str(value)) for name, value in details.items()}
    return translated(english, language()).format_map(escaped)


def refused(code: str, english: str, /, **details: object) -> DomainError:
    """Return the error to raise for a refusal, worded as `say` does."""
    return DomainError(code, say(english, **details))


class Message:
    """A text that is defined before the language is known. Calling it is like calling `say`."""

    def __init__(self, english: str) -> None:
        self.english = english

    def __call__(self, **details: object) -> str:
        return say(self.english, **details)

    def in_language(self, name: str) -> str:
        """Return the text in one language, with its placeholders as they are."""
        return translated(self.english, name)

    def in_every_language(self) -> list[str]:
        return [self.in_language(name) for name in LANGUAGES]


class Refusal:
    """A refusal that is defined before the language is known.

    Calling it is like calling `refused`.
    """

    def __init__(self, code: str, english: str) -> None:
        self.code = code
        self.message = Message(english)

    def __call__(self, **details: object) -> DomainError:
        return DomainError(self.code, self.message(**details))


def translated(english: str, language_name: str) -> str:
    if language_name == "en":
        return english
    return _catalog(language_name).gettext(english)


@cache
def _catalog(language_name: str) -> gettext.NullTranslations:
    return gettext.translation("mini_tars", Path(__file__).parent, [language_name])


def use_language(name: str | None) -> None:
    """Choose the language of the whole process. With None, the variables and the locale decide."""
    global _chosen_language
    _chosen_language = name


@contextmanager
def speaking(name: str | None, variables: Mapping[str, str]) -> Iterator[None]:
    """Speak a language inside the block, on this thread alone.

    With no `name`, these variables decide.
    """
    token = _language_of_this_thread.set(name or _language_in(variables))
    try:
        yield
    finally:
        _language_of_this_thread.reset(token)


def language() -> str:
    """Return `en` or `pt`: the language that this thread speaks now."""
    name = _language_of_this_thread.get() or _chosen_language or _language_in(os.environ)
    return language_named(name) or "en"


def language_named(name: str) -> str | None:
    """Return `en` or `pt`, if that is what a tag or a locale's name stands for."""
    first_subtag = name.lower().replace("-", "_").replace(".", "_").partition("_")[0]
    return {"en": "en", "english": "en", "pt": "pt", "portuguese": "pt"}.get(first_subtag)


def _language_in(variables: Mapping[str, str]) -> str:
    for variable in ("MINI_TARS_LANG", "VAULT_LANG", "LC_ALL", "LC_MESSAGES", "LANG"):
        name = variables.get(variable, "").strip()
        if name:
            return name
    if os.name == "nt":  # which sets no variable
        return locale.setlocale(locale.LC_CTYPE)  # "Portuguese_Brazil.1252"
    return "en"
