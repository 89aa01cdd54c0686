"""Reading frontmatter, and editing it line by line so that the rest of the block stays as its
author wrote it.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import yaml

from mini_tars.common import frontmatter
from mini_tars.common.text import nfc, shorten, to_json
from mini_tars.messages import phrases, refused, say
from mini_tars.vault.notes.templates import ISO_DAY

_KEY = re.compile(r"""\A("[^"]*"[ \t]*|'[^']*'[ \t]*|.*?):(?=\s|\Z)""")
_COMMENTED = re.compile(
    r"""(?:[ \t]++(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^#\s])[^ \t]*+)*+([ \t]+#.*)"""
)
_TEXT_BLOCK = r"[ \t]+[|>].*\n(?:(?:[ \t]*\r?\n)*+[ \t]+\S.*\n)*"  # in which `#` starts no comment
_VALUE_LINES = r"(?:(?:[ \t]*(?:#.*|\r)?\n)*+(?:[ \t]+\S|-(?=\s)|[\]}]).*\n)*"
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MOST_EVENTS = 2000  # YAML events that are read to find why a block is not valid


def line_break(text: str) -> str:
    """Return CRLF if most of the text's lines end in it, else LF."""
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def read(text: str) -> dict[str, Any] | None:
    """Return the frontmatter's properties: empty if there is no block, and None if the block is not
    valid.
    """
    block = frontmatter.find(text)
    return frontmatter.load(block[1]) if block else {}


def problem(text: str) -> str | None:
    """Return why the frontmatter is not valid, in the parser's words if it has any, or None if
    nothing is wrong.
    """
    block = frontmatter.find(text)
    if not block or frontmatter.load(block[1]) is not None:
        return None
    try:
        list(islice(yaml.parse(block[1][: frontmatter.MAX_CHARACTERS], _PARSER), _MOST_EVENTS))
    except yaml.MarkedYAMLError as error:
        # from 1, and after the fence
        line = error.problem_mark.line + 2 if error.problem_mark else 1
        return say("{problem}, at line {line}", problem=shorten(str(error.problem), 200), line=line)
    except (yaml.YAMLError, ValueError) as error:
        return str(error).partition("\n")[0]
    return say("it is too large, or is not made of `key: value` lines")


def with_defaults(text: str, defaults: Mapping[str, Any]) -> str | None:
    """Return `text` with its missing or empty keys filled, or None if the block cannot safely be
    edited.
    """
    if (present := read(text)) is None:
        return None
    edited: str | None = text
    for key, value in defaults.items():
        empty = present.get(key) in (None, "", [], "null", "~")
        if edited is not None and empty and (key not in present or value not in ("", [], None)):
            edited = with_value(edited, key, value)
    return edited


def with_changes(text: str, changes: Mapping[str, Any], path: str) -> str:
    """Return `text` with these properties set, and with those whose value is None removed.

    As in Obsidian, a key's case does not matter. `path` is only named in refusals.
    """
    if changes and (reason := problem(text)):
        raise phrases.PROPERTIES_BROKEN(path=path, reason=reason)
    for name, value in changes.items():
        present = read(text) or {}
        alike = (key for key in present if nfc(key).casefold() == nfc(name).casefold())
        key = name if name in present else next(alike, name)
        if (
            edited := _without(text, key) if value is None else with_value(text, key, value)
        ) is None:
            raise refused(
                "invalid_argument",
                "{key} cannot be set in {path} without harming the rest of the frontmatter. Use "
                "`old_text` and `new_text`.",
                path=path,
                key=shorten(key, 120),
            )
        text = edited
    return text


def with_value(text: str, key: str, value: Any, *, after: str | None = None) -> str | None:
    """Return `text` with one key set, or None if the block cannot safely be edited: it is broken,
    or is JSON.
    """
    eol = line_break(text)
    try:
        written = _written(value, date_is_plain=key != "tags")
    except (RecursionError, ValueError):
        return None
    line = f"{_written(key)}: {written}"
    if not (block := frontmatter.find(text)):
        edited = f"---{eol}{line}{eol}---{eol}{eol}{text}"
    elif own := _entries(text, key):
        start, end = own[-1]  # the one that counts, if it is repeated
        edited = (
            text[:start] + eol.join(_rewritten(text[start:end], value, written)) + eol + text[end:]
        )
    else:
        previous = _entries(text, after) if after else []
        at = previous[-1][1] if previous else block.end(1)
        edited = f"{text[:at]}{line}{eol}{text[at:]}"
    before, wanted = read(text), frontmatter.load(line)
    return edited if before is not None and wanted and read(edited) == before | wanted else None


def _without(text: str, key: str) -> str | None:
    expected = {name: value for name, value in (read(text) or {}).items() if name != key}
    for start, end in reversed(_entries(text, key)):
        text = text[:start] + text[end:]
    return text if read(text) == expected else None


def _entries(text: str, key: str) -> list[tuple[int, int]]:
    """Return the span of each entry for `key`: its line and its value's, but no comment or blank
    line after them.
    """
    if not (block := frontmatter.find(text)):
        return []
    own_line = rf"""^["']?{re.escape(key)}["']?[ \t]*:(?=\s)"""
    entry = re.compile(rf"(?m){own_line}(?:{_TEXT_BLOCK}|.*\n{_VALUE_LINES})")
    return [found.span() for found in entry.finditer(text, *block.span(1))]


def _rewritten(entry: str, value: Any, written: str) -> list[str]:
    """Return the entry's lines with a new value.

    Its key, its comment and the form of a block list stay.
    """
    first, *rest = re.split(r"\r?\n", entry)[:-1]
    _, key, old_value = _KEY.split(first, maxsplit=1)
    comment = found[1] if (found := _COMMENTED.fullmatch(old_value)) else ""
    items = [line for line in rest if line.lstrip().startswith("- ")]
    is_block_list = items and not old_value.removesuffix(comment).strip()
    if not (is_block_list and isinstance(value, list) and value):
        return [f"{key}: {written}{comment}"]
    indent = items[0].partition("-")[0]
    kept = {_item_key(line): line for line in items if line.startswith(f"{indent}- ")}
    lines = [f"{indent}- {_written(item)}" for item in value]
    remarks = [line for line in rest if line.lstrip().startswith("#")]
    return [first, *remarks, *(kept.get(_item_key(line), line) for line in lines)]


def _item_key(line: str) -> str:
    """Return a key for a list item that is the same however the item is quoted or commented."""
    return repr(frontmatter.load(f"list:\n{line}") or line)


def _written(value: Any, *, date_is_plain: bool = False, in_list: bool = False) -> str:
    """Return a value as YAML, quoted unless it reads back as the same text: `3.10`, `007` and
    `1:30` would not.
    """
    if isinstance(value, list):
        return "[" + ", ".join(_written(item, in_list=True) for item in value) + "]"
    if isinstance(value, str) and value.isprintable():
        if date_is_plain and ISO_DAY.fullmatch(value):
            return value
        with suppress(Exception):  # PyYAML lets out whatever a tag such as `!!int` raises
            sample, expected = (f"[{value}]", [value]) if in_list else (f"a: {value}", {"a": value})
            if (
                not re.fullmatch(r"[-+.]?\d[\deEoO_.+-]*", value)
                and yaml.safe_load(sample) == expected
            ):
                return value
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(
                f"{to_json(key)}: {_written(item, in_list=True)}" for key, item in value.items()
            )
            + "}"
        )
    return to_json(value)
