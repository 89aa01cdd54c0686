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
from mini_tars.vault.notes.moment import ISO_DAY
from mini_tars.vault.notes.note import Note, object_from, tag_key, texts_in
from mini_tars.vault.reading.naming import day_named

_Test = Callable[[set[str]], bool]  # of a property's values

_WIKI_LINK = re.compile(r"\[\[(?:[^|#\]]*/)?([^|#\]/]*)[^\]]*\]\]")
_NOTHING = {"", "null", "~"}
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")


class _Condition(NamedTuple):
    """What is asked of one property."""

    names: tuple[str, ...]  # those that it goes by; the first that has a value counts
    tests: list[_Test]  # of which one must pass

    def holds_for(self, note: Note) -> bool:
        values = _values(note, self.names)
        return any(test(values) for test in self.tests)


class NoteFilter(NamedTuple):
    """What search and list both ask of a note."""

    folder: str
    branches: list[str]  # tags, each with a slash: `a/` takes in `a/b`
    conditions: list[_Condition]
    asked: list[str]  # the properties that `where` names
    # Properties, each with a text that starts as a comparison and is none.
    doubtful: list[tuple[str, str]]

    def admits(self, note: Note) -> bool:
        if self.folder and not _key(note.path).startswith(self.folder + "/"):
            return False
        if not all(condition.holds_for(note) for condition in self.conditions):
            return False
        return all(_has_tag_in(note, branch) for branch in self.branches)

    def refuse_if_not_understood(self, notes: Collection[Note]) -> None:
        """Refuse a text such as `<soon`, unless some note has it as its very value."""
        for name, text in self.doubtful:
            if not any(_value_key(text) in _values(note, (name,)) for note in notes):
                raise refused(
                    "invalid_argument",
                    "`where` cannot read {value} for {name}. Give a value, a list of values, or "
                    '< <= > >= with a day or a number: "<2026-12-20".',
                    name=shorten(name, 80),
                    value=shorten(text, 80),
                )

    @property
    def reads_notes(self) -> bool:
        """Whether it asks for more than a folder."""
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
    """Check the filtering arguments of a search or a list."""
    asked = object_from("where", where)
    conditions = []
    doubtful = []
    for name, value in asked.items():
        tests = []
        for choice in _choices_in(value):
            # What is not a text, such as `true`, is sought as JSON writes it.
            text = choice.strip() if isinstance(choice, str) else to_json(choice)
            by_value = _test_by_value(choice, text, now)
            if by_value:
                tests.append(by_value)
            elif text.startswith(("<", ">", "=", "!=")) or isinstance(choice, dict | list):
                doubtful.append((name, text))
            tests.append(_test_for_text(text))
        conditions.append(_Condition((name,), tests))

    wanted_tipo = _optional_text("tipo", tipo)
    if wanted_tipo:
        conditions.append(_Condition(("tipo", "type"), [_test_for_text(wanted_tipo)]))
    wanted_status = _optional_text("status", status)
    if wanted_status:
        conditions.append(_Condition(("status",), [_test_for_text(wanted_status)]))

    branches = [tag_key(tag) + "/" for tag in coerce.strings("tags", tags or [])]
    folder_key = _key(_optional_text("folder", folder)).strip("/")
    return NoteFilter(folder_key, branches, conditions, list(asked), doubtful)


def texts_of(note: Note, name: str) -> list[str]:
    """Return a property's values as they are written, without the empty ones."""
    wanted = _key(name)
    values = [value for key, value in note.properties.items() if _key(key) == wanted]
    return [text for text in texts_in(values) if _key(text) not in _NOTHING]


def _choices_in(value: object) -> list[object]:
    """Return the values that `where` accepts for a property. An empty list asks for no value."""
    if not isinstance(value, list):
        return [value]
    return value or [None]


def _test_by_value(choice: object, text: str, now: datetime) -> _Test | None:
    """Return the test for a choice that is a day, a number or a comparison, or else None."""
    for sign, compare in _COMPARISONS.items():
        if text.startswith(sign):
            return _comparison(compare, text.removeprefix(sign).strip(), now)
    if isinstance(choice, str) and _NUMBER.fullmatch(text):  # version "3.10" is not 3.1
        return None
    return _comparison(operator.eq, text, now)


def _comparison(compare: Callable[[Any, Any], bool], bound: str, now: datetime) -> _Test | None:
    """Return the test against a day or a number, or None if `bound` is neither."""
    day = day_named(bound, now)
    if day:
        iso_day = day.date().isoformat()
        return lambda values: any(compare(own, iso_day) for own in _days_among(values))
    if _NUMBER.fullmatch(bound):
        number = float(bound)
        return lambda values: any(compare(own, number) for own in _numbers_among(values))
    return None


def _days_among(values: set[str]) -> list[str]:
    return [value[: len("YYYY-MM-DD")] for value in values if ISO_DAY.match(value)]


def _numbers_among(values: set[str]) -> list[float]:
    return [float(value) for value in values if _NUMBER.fullmatch(value)]


def _test_for_text(text: str) -> _Test:
    """Return the test for a value. An empty one asks that the property be absent or empty."""
    sought = _value_key(text)
    if sought in _NOTHING:
        return lambda values: not values
    return lambda values: sought in values


def _has_tag_in(note: Note, branch: str) -> bool:
    return any(f"{tag_key(tag)}/".startswith(branch) for tag in note.tags)


def _values(note: Note, names: tuple[str, ...]) -> set[str]:
    """Return the keys of the values of the first of these properties that has any."""
    for name in names:
        texts = texts_of(note, name)
        if texts:
            return {_value_key(text) for text in texts}
    return set()


def _value_key(text: str) -> str:
    """Return the key by which a value is compared. A link stands for the name of its note."""
    link = _WIKI_LINK.fullmatch(text)
    return _key(link[1] if link else text)


def _key(text: str) -> str:
    return nfc(text).strip().casefold()


def _optional_text(name: str, value: object) -> str:
    return "" if coerce.is_absent(value) else coerce.string(name, value).strip()
