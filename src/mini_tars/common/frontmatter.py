"""The YAML block at the top of a Markdown file. Every value is read as text, so `007` and dates stay as written."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

MAX_CHARACTERS = 100_000
_MAX_DEPTH = 20
_MAX_ALIASES = 8  # each can double the size of what is read

_BLOCK = re.compile(r"\ufeff?---[ \t]*\r?\n((?:[^\n]*\n)*?)---[ \t]*(?:\r?\n|\Z)")
_KEY = re.compile(r"""(?m)^[ \t]*(?:\{|[\w"'$@][^\n:]*:(?:\s|$))""")
_CONTENT = re.compile(r"(?m)^[ \t]*[^#\s]")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def find(text: str) -> re.Match[str] | None:
    """The block with its fences; group 1 is the YAML. Prose between two rules is not a block."""
    found = _BLOCK.match(text)
    return found if found and (_KEY.search(found[1]) or not _CONTENT.search(found[1])) else None


def load(source: str) -> dict[str, Any] | None:
    """None if it is not a valid mapping of a sane size."""
    try:
        for _ in _events(source):
            pass
        values = yaml.load(source, _LOADER) or {}
    except (yaml.YAMLError, ValueError):
        return None
    return values if isinstance(values, dict) else None


def quoted_values(source: str) -> Iterator[tuple[int, int]]:
    """Where each quoted text starts and ends, its quotes included, as far as `source` can be read."""
    with suppress(yaml.YAMLError, ValueError):
        for event in _events(source):
            if getattr(event, "style", None) in ('"', "'"):
                yield event.start_mark.index, event.end_mark.index


def _events(source: str) -> Iterator[Any]:
    """Raises `ValueError` as soon as the block proves too large."""
    if len(source) > MAX_CHARACTERS:
        raise ValueError
    depth = aliases = 0
    for event in yaml.parse(source, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > _MAX_DEPTH or aliases > _MAX_ALIASES:
            raise ValueError
        yield event
