"""The YAML block at the top of a Markdown file.

Every value is read as text, so `007` and dates stay as written.
"""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

MAX_CHARACTERS = 100_000
_MAX_DEPTH = 20
_MAX_ALIASES = 8  # each can double the size of what is read

_BLOCK = re.compile(r"\ufeff?---[ \t]*\r?\n((?:[^\n]*\n)*?)---[ \t]*(?:\r?\n|\Z)")
_KEY = re.compile(r"""(?m)^[ \t]*(?:\{|[\w"'$@][^\n:]*:(?:\s|$))""")
_CONTENT = re.compile(r"(?m)^[ \t]*[^#\s]")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Parsed(NamedTuple):
    """The values of a YAML block, and the places of its quoted texts."""

    values: dict[str, Any] | None  # None if it is not a valid mapping of a sane size
    # where each quoted text starts and ends, with its quotes, as far as it can be read
    quoted: list[tuple[int, int]]


def find(text: str) -> re.Match[str] | None:
    """Match the block with its fences; group 1 is the YAML.

    Prose between two horizontal rules is not a block.
    """
    found = _BLOCK.match(text)
    return found if found and (_KEY.search(found[1]) or not _CONTENT.search(found[1])) else None


def load(source: str) -> dict[str, Any] | None:
    """Return the values of the YAML, or None if it is not a valid mapping of a sane size."""
    return parse(source).values


def parse(source: str) -> Parsed:
    """Read the values and the quotes in one pass: with small notes, YAML is most of the cost of
    loading a vault.
    """
    reader, values = _ValueBuilder(source), None
    if len(source) <= MAX_CHARACTERS:
        with suppress(yaml.YAMLError, ValueError):
            values = reader.document() or {}
    return Parsed(values if isinstance(values, dict) else None, reader.quoted)


class _ValueBuilder:
    """A builder of values from the parser's events, so as to raise `ValueError` as soon as a block
    proves too large.
    """

    def __init__(self, source: str) -> None:
        self._events = yaml.parse(source, _LOADER)
        self._anchors: dict[str, Any] = {}
        self._aliases = 0
        self._valid = True
        self.quoted: list[tuple[int, int]] = []

    def document(self) -> Any:
        documents = [
            self._value(next(self._events), 1)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        if len(documents) > 1 or not self._valid:
            raise ValueError
        return documents[0] if documents else None

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            value: Any = event.value
            if event.style in ('"', "'"):
                self.quoted.append(_span(event))
        elif isinstance(event, yaml.AliasEvent):
            self._aliases += 1
            if self._aliases > _MAX_ALIASES or event.anchor not in self._anchors:
                raise ValueError
            return self._anchors[event.anchor]
        else:
            items = self._items(depth)
            value = items if isinstance(event, yaml.SequenceStartEvent) else self._mapping(items)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _items(self, depth: int) -> list[Any]:
        if depth > _MAX_DEPTH:
            raise ValueError
        items = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            items.append(self._value(event, depth + 1))
        return items

    def _mapping(self, items: list[Any]) -> dict[str, Any]:
        try:
            return dict(zip(items[::2], items[1::2], strict=True))
        except (
            TypeError
        ):  # a template's `{{date}}` has a mapping for a key; the quotes after it still matter
            self._valid = False
            return {}


def _span(event: Any) -> tuple[int, int]:
    return event.start_mark.index, event.end_mark.index
