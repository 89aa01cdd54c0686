"""Setting frontmatter keys line by line, so that the rest of the block stays as its author wrote it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import yaml

from mini_tars.common import frontmatter
from mini_tars.common.text import to_json


def line_break(text: str) -> str:
    """CRLF if that is what most of the text uses."""
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def read(text: str) -> dict[str, Any] | None:
    """None if there is a block and it is not valid."""
    block = frontmatter.find(text)
    return frontmatter.load(block[1]) if block else {}


def with_defaults(text: str, defaults: Mapping[str, Any]) -> str | None:
    """Fill the keys that are missing or empty. None if the block cannot safely be edited."""
    if (present := read(text)) is None:
        return None
    edited: str | None = text
    for key, value in defaults.items():
        empty = present.get(key) in (None, "", [], "null", "~")
        if edited is not None and empty and (key not in present or value not in ("", [], None)):
            edited = with_value(edited, key, value)
    return edited


def with_value(text: str, key: str, value: Any, *, after: str | None = None) -> str | None:
    """None if the block cannot safely be edited: it is broken, or is JSON."""
    eol = line_break(text)
    line = f"{_written(key)}: {_written(value, date_is_plain=key != 'tags')}"
    if not (block := frontmatter.find(text)):
        return f"---{eol}{line}{eol}---{eol}{eol}{text}"
    if own := _entry(key).search(text, *block.span(1)):
        comment = re.search(r"""^[^"'\n]*?([ \t]+#[^\r\n]*)\r?\n\Z""", own[0])
        start, end, line = own.start(), own.end(), line + (comment[1] if comment else "")
    else:
        previous = _entry(after).search(text, *block.span(1)) if after else None
        start = end = previous.end() if previous else block.end(1)
    edited = f"{text[:start]}{line}{eol}{text[end:]}"
    before, now = read(text), read(edited)
    return edited if before is not None and now and key in now and now == before | {key: now[key]} else None


def _entry(key: str) -> re.Pattern[str]:
    """A key's line, and the lines of its value."""
    return re.compile(rf"""(?m)^["']?{re.escape(key)}["']?[ \t]*:(?=\s).*\n(?:(?:[ \t]+[^#\s]|- ).*\n)*""")


def _written(value: Any, *, date_is_plain: bool = False, in_list: bool = False) -> str:
    """Plain where YAML would read back the same text, else quoted: `3.10`, `007` and `1:30` would change."""
    if isinstance(value, list):
        return "[" + ", ".join(_written(item, in_list=True) for item in value) + "]"
    if isinstance(value, str) and value.isprintable():
        if date_is_plain and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            return value
        with suppress(Exception):  # PyYAML lets out whatever a tag such as `!!int` raises
            sample, expected = (f"[{value}]", [value]) if in_list else (f"a: {value}", {"a": value})
            if not re.fullmatch(r"[-+.]?\d[\deEoO_.+-]*", value) and yaml.safe_load(sample) == expected:
                return value
    if isinstance(value, dict):
        return "{" + ", ".join(f"{to_json(key)}: {_written(item, in_list=True)}" for key, item in value.items()) + "}"
    return to_json(value)
