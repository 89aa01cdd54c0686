"""Choosing notes by folder, tags and properties.

Case never matters, as in Obsidian's own search.
"""

import operator
import re
from collections.abc import Callable, Collection
from datetime import datetime
from typing import Any, NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import nfc, shorten, to_json
from mini_tars.messages import refused
from mini_tars.vault.notes.note import Note, object_from, tag_key, texts_in
from mini_tars.vault.notes.templates import ISO_DAY
from mini_tars.vault.reading.naming import day_named

_Test = Callable[[set[str]], bool]  # of a property's values

_WIKI_LINK = re.compile(r"\[\[(?:[^|#\]]*/)?([^|#\]/]*)[^\]]*\]\]")
_NOTHING = {"", "null", "~"}
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")


class NoteFilter(NamedTuple):
    """What search and list both ask of a note."""

    folder: str
    branches: list[str]  # tags, each with a slash: `a/` takes in `a/b`
    # a property's names, and tests of which one must pass
    conditions: list[tuple[tuple[str, ...], list[_Test]]]
    asked: list[str]  # the properties that `where` names
    # properties, each with a text that starts as a comparison and is none
    doubtful: list[tuple[str, str]]

    def admits(self, note: Note) -> bool:
        return (
            (not self.folder or _key(note.path).startswith(self.folder + "/"))
            and all(
                any(test(_values(note, names)) for test in tests)
                for names, tests in self.conditions
            )
            and all(
                any(f"{tag_key(own)}/".startswith(branch) for own in note.tags)
                for branch in self.branches
            )
        )

    def refuse_if_not_understood(self, notes: Collection[Note]) -> None:
        """Refuse a text such as `<soon`, unless some note has it as its very value."""
        for name, text in self.doubtful:
            if not any(_value_key(text) in _values(note, (name,)) for note in notes):
                raise refused(
                    "invalid_argument",
                    "`where` cannot read {value} for {name}. Give a value, a list of values, or < "
                    '<= > >= with a day or a number: "<2026-12-20".',
                    name=shorten(name, 80),
                    value=shorten(text, 80),
                )

    @property
    def reads_notes(self) -> bool:
        """Tell whether it asks for more than a folder."""
        return bool(self.branches or self.conditions)


def note_filter(
    now: datetime,
    *,
    tipo: object,
    folder: object,
    tags: object,
    status: object,
    where: object = None,
) -> NoteFilter:
    asked = object_from("where", where)
    conditions: list[tuple[tuple[str, ...], list[_Test]]] = []
    doubtful = []
    for name, value in asked.items():
        tests = []
        for choice in (value or [None]) if isinstance(value, list) else [value]:
            # `true` is sought as written
            text = choice.strip() if isinstance(choice, str) else to_json(choice)
            if by_value := _by_value(choice, text, now):
                tests.append(by_value)
            elif text.startswith(("<", ">", "=", "!=")) or isinstance(choice, dict | list):
                doubtful.append((name, text))
            tests.append(_equal_to(text))
        conditions.append(((name,), tests))
    for names, value in (
        (("tipo", "type"), _text("tipo", tipo)),
        (("status",), _text("status", status)),
    ):
        conditions += [(names, [_equal_to(value)])] if value else []
    branches = [tag_key(tag) + "/" for tag in coerce.strings("tags", tags or [])]
    return NoteFilter(
        _key(_text("folder", folder)).strip("/"), branches, conditions, list(asked), doubtful
    )


def texts_of(note: Note, name: str) -> list[str]:
    """Return a property's values as they are written, without the empty ones."""
    texts = texts_in([value for key, value in note.properties.items() if _key(key) == _key(name)])
    return [text for text in texts if _key(text) not in _NOTHING]


def _by_value(choice: object, text: str, now: datetime) -> _Test | None:
    """Return the test that takes one value of `where` as a day, a number or a comparison, or None
    if it is none.
    """
    if sign := next(filter(text.startswith, _COMPARISONS), None):
        return _comparison(_COMPARISONS[sign], text.removeprefix(sign).strip(), now)
    # version "3.10" is not 3.1
    is_number_as_text = isinstance(choice, str) and _NUMBER.fullmatch(text)
    return None if is_number_as_text else _comparison(operator.eq, text, now)


def _comparison(compare: Callable[[Any, Any], bool], bound: str, now: datetime) -> _Test | None:
    """Return the test against a day or a number, or None if `bound` is neither."""
    if day := day_named(bound, now):
        return lambda held: any(
            compare(each[:10], day.date().isoformat()) for each in filter(ISO_DAY.match, held)
        )
    if _NUMBER.fullmatch(bound):
        return lambda held: any(
            compare(float(each), float(bound)) for each in filter(_NUMBER.fullmatch, held)
        )
    return None


def _equal_to(text: str) -> _Test:
    """Return the test for a value. An empty one asks that the property be absent or empty."""
    sought = _value_key(text)
    return lambda held: not held if sought in _NOTHING else sought in held


def _values(note: Note, names: tuple[str, ...]) -> set[str]:
    """Return the values of the first of these properties that has any."""
    return next(filter(None, (set(map(_value_key, texts_of(note, name))) for name in names)), set())


def _value_key(text: str) -> str:
    """Return the key by which a value is compared. A link stands for the name of its note."""
    link = _WIKI_LINK.fullmatch(text)
    return _key(link[1] if link else text)


def _key(text: str) -> str:
    return nfc(text).strip().casefold()


def _text(name: str, value: object) -> str:
    return "" if coerce.absent(value) else coerce.string(name, value).strip()
