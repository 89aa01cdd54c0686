"""The YAML block at the top of a Markdown file.

Every value is read as text, so `007` and dates stay as written.
"""

import re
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
    # Where each quoted text starts and ends, with its quotes, as far as the block can be read.
    quoted: list[tuple[int, int]]


def find(text: str) -> re.Match[str] | None:
    """Match the block with its fences; group 1 is the YAML.

    Prose between two horizontal rules is not a block.
    """
    block = _BLOCK.match(text)
    if not block:
        return None
    is_prose = not _KEY.search(block[1]) and _CONTENT.search(block[1])
    return None if is_prose else block


def load(source: str) -> dict[str, Any] | None:
    """Return the values of the YAML, or None if it is not a valid mapping of a sane size."""
    return parse(source).values


def parse(source: str) -> Parsed:
    """Read the values and the quotes of the YAML.

    It takes one pass, since with small notes YAML is most of the cost of loading a vault.
    """
    if len(source) > MAX_CHARACTERS:
        return Parsed(None, [])
    builder = _ValueBuilder(source)
    try:
        document = builder.document() or {}
    except (yaml.YAMLError, ValueError):
        document = None
    values = document if isinstance(document, dict) else None
    return Parsed(values, builder.quoted)


class _ValueBuilder:
    """Builds values from the parser's events.

    So it can raise `ValueError` as soon as a block proves too large.
    """

    def __init__(self, source: str) -> None:
        self._events = yaml.parse(source, _LOADER)
        self._anchors: dict[str, Any] = {}
        self._aliases = 0
        self._valid = True
        self.quoted: list[tuple[int, int]] = []

    def document(self) -> Any:
        documents = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                documents.append(self._value(next(self._events), depth=1))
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
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._items(depth)
        else:
            value = self._mapping(self._items(depth))
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _items(self, depth: int) -> list[Any]:
        if depth > _MAX_DEPTH:
            raise ValueError
        items = []
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            items.append(self._value(event, depth + 1))
        return items

    def _mapping(self, items: list[Any]) -> dict[str, Any]:
        keys = items[::2]
        values = items[1::2]
        try:
            return dict(zip(keys, values, strict=True))
        except TypeError:
            # A template's `{{date}}` has a mapping for a key. The quotes after it still matter.
            self._valid = False
            return {}


def _span(event: Any) -> tuple[int, int]:
    return event.start_mark.index, event.end_mark.index
