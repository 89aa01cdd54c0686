"""What the user hides: a note with `private: true`, and Obsidian's excluded files."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import frontmatter
from mini_tars.common.text import nfc, shorten
from mini_tars.errors import DomainError
from mini_tars.messages import refused

_SETTINGS_FILE = ".obsidian/app.json"
_SETTING = "userIgnoreFilters"
_TRUE = ("true", "yes", "on")
# For frontmatter that is broken or half saved, or that has the value in a list.
_PRIVATE_LINE = re.compile(
    r"\A\ufeff?\s*---[ \t]*\r?\n(?:(?!---).*\n)*?"
    rf"""["']?private["']?[ \t]*:\s*(?:- +)?["']?(?:{"|".join(_TRUE)})["']?[ \t]*(?:#.*|\r)?$""",
    re.IGNORECASE | re.MULTILINE,
)


class Exclusions(NamedTuple):
    """Obsidian's excluded files."""

    patterns: tuple[re.Pattern[str], ...] = ()
    prefix: str = ""  # from the root of Obsidian's vault, if ours is only a folder of that

    def read_again(self, root: Path) -> "Exclusions":
        """Return the exclusions as the vault's settings now have them.

        A file that is broken never lifts them: it is refused if it has any, and else these stay.
        """
        top = _obsidians_root(root)
        if not top:
            return Exclusions()
        data = (top / _SETTINGS_FILE).read_bytes()
        try:
            rules = json.loads(data).get(_SETTING)
        except (ValueError, AttributeError, RecursionError):
            if _SETTING.encode() in data:
                raise refused(
                    "vault_error",
                    "{path} is not valid JSON, so there is no telling which files are excluded. "
                    "Mend it, or open Obsidian's settings.",
                    path=_SETTINGS_FILE,
                ) from None
            return self
        if not isinstance(rules, list):
            return Exclusions()
        patterns = tuple(_pattern(rule) for rule in rules if rule and isinstance(rule, str))
        prefix = "".join(f"{name}/" for name in root.relative_to(top).parts)
        return Exclusions(patterns, prefix)

    def cover(self, path: str) -> bool:
        return any(pattern.search(nfc(self.prefix + path)) for pattern in self.patterns)

    def refusal(self, path: str, text: str, *, asked_as: str = "") -> DomainError | None:
        """Return why no tool may show or change a note, or None if it is not hidden.

        The refusal names the note only as the caller did: by `asked_as`, or else by its path.
        """
        name = asked_as or path
        if self.cover(path):
            return refused(
                "hidden_note",
                "{name} is among Obsidian's excluded files, so no tool shows or changes it. Only "
                "the user can change that, in Obsidian's settings.",
                name=shorten(name, 300),
            )
        return refusal_if_private(name, text)


def _obsidians_root(root: Path) -> Path | None:
    """Return the nearest folder, from `root` upwards, that has Obsidian's settings."""
    for folder in (root, *root.parents):
        # A link counts, since people share their settings among vaults.
        if os.path.isfile(folder / _SETTINGS_FILE):
            return folder
    return None


def refusal_if_private(name: str, text: str) -> DomainError | None:
    if not _is_private(text):
        return None
    return refused(
        "hidden_note",
        "{name} has `private: true`, so no tool shows or changes it. Only the user can change "
        "that, in the note.",
        name=shorten(name, 300),
    )


def _is_private(text: str) -> bool:
    if _PRIVATE_LINE.match(text):
        return True
    block = frontmatter.find(text)
    if not block or "private" not in block[1].lower():
        return False
    values = frontmatter.load(block[1]) or {}
    settings = {(key.lower(), str(value).lower()) for key, value in values.items()}
    return any(("private", word) in settings for word in _TRUE)


def _pattern(rule: str) -> re.Pattern[str]:
    """Compile one of Obsidian's rules, which is a `/regex/` or the beginning of a path."""
    is_a_regex = len(rule) > 2 and rule.startswith("/") and rule.endswith("/")
    if is_a_regex:
        with_pythons_groups = re.sub(r"\(\?<(?=\w)", "(?P<", rule[1:-1])
        try:
            return re.compile(with_pythons_groups, re.IGNORECASE)
        except (re.error, OverflowError):  # it is taken as plain text, like any other rule
            pass
    return re.compile("^" + re.escape(nfc(rule)), re.IGNORECASE)
