"""Reading and editing a note's frontmatter.

It is edited line by line, so that the rest of the block stays as its author wrote it.
"""

import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

import yaml

from mini_tars.common import frontmatter
from mini_tars.common.text import nfc, shorten, to_json
from mini_tars.messages import phrases, refused, say
from mini_tars.vault.notes.markdown import Span
from mini_tars.vault.notes.moment import ISO_DAY

_KEY = re.compile(r"""\A("[^"]*"[ \t]*|'[^']*'[ \t]*|.*?):(?=\s|\Z)""")
_VALUE_WORD = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^#\s])[^ \t]*+"""  # a quoted text counts as one
_COMMENTED_VALUE = re.compile(rf"(?:[ \t]++{_VALUE_WORD})*+([ \t]+#.*)")
_TEXT_BLOCK = r"[ \t]+[|>].*\n(?:(?:[ \t]*\r?\n)*+[ \t]+\S.*\n)*"  # in which `#` starts no comment
_BLANK_OR_COMMENT_LINE = r"[ \t]*(?:#.*|\r)?\n"
_VALUE_LINE = r"(?:[ \t]+\S|-(?=\s)|[\]}]).*\n"  # indented, a list's item, or a closing bracket
_VALUE_LINES = rf"(?:(?:{_BLANK_OR_COMMENT_LINE})*+{_VALUE_LINE})*"
_LIKE_A_NUMBER = re.compile(r"[-+.]?\d[\deEoO_.+-]*")

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MOST_EVENTS = 2000  # YAML events that are read to find why a block is not valid


def line_break(text: str) -> str:
    """Return CRLF if most of the text's lines end in it, else LF."""
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def read(text: str) -> dict[str, Any] | None:
    """Return the frontmatter's properties: empty if there is no block, None if it is not valid."""
    block = frontmatter.find(text)
    return frontmatter.load(block[1]) if block else {}


def why_invalid(text: str) -> str | None:
    """Return why the frontmatter is not valid, or None if nothing is wrong.

    The reason is in the parser's words, if it has any.
    """
    block = frontmatter.find(text)
    if not block or frontmatter.load(block[1]) is not None:
        return None
    try:
        events = yaml.parse(block[1][: frontmatter.MAX_CHARACTERS], _PARSER)
        list(islice(events, _MOST_EVENTS))  # only for the error that it raises
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line = mark.line + 2 if mark else 1  # from 1, and after the fence
        return say("{problem}, at line {line}", problem=shorten(str(error.problem), 200), line=line)
    except (yaml.YAMLError, ValueError) as error:
        return str(error).partition("\n")[0]
    return say("it is too large, or is not made of `key: value` lines")


def with_defaults(text: str, defaults: Mapping[str, Any]) -> str | None:
    """Return `text` with its missing or empty keys filled.

    Returns None if the block cannot safely be edited.
    """
    present = read(text)
    if present is None:
        return None
    for key, value in defaults.items():
        is_empty = present.get(key) in (None, "", [], "null", "~")
        adds_something = key not in present or value not in ("", [], None)
        if is_empty and adds_something:
            edited = with_value(text, key, value)
            if edited is None:
                return None
            text = edited
    return text


def with_changes(text: str, changes: Mapping[str, Any], path: str) -> str:
    """Return `text` with these properties set, and with those whose value is None removed.

    As in Obsidian, a key's case does not matter. `path` is only named in refusals.
    """
    if not changes:
        return text
    reason = why_invalid(text)
    if reason:
        raise phrases.PROPERTIES_BROKEN(path=path, reason=reason)
    for name, value in changes.items():
        key = _key_for(text, name)
        edited = _with_change(text, key, value)
        if edited is None:
            raise refused(
                "invalid_argument",
                "{key} cannot be set in {path} without harming the rest of the frontmatter. Use "
                "`old_text` and `new_text`.",
                path=path,
                key=shorten(key, 120),
            )
        text = edited
    return text


def _with_change(text: str, key: str, value: Any) -> str | None:
    if value is None:
        return _without(text, key)
    return with_value(text, key, value)


def _key_for(text: str, name: str) -> str:
    """Return a property's name as the frontmatter spells it, or as given if it is new."""
    present = read(text) or {}
    if name in present:
        return name
    for key in present:
        if nfc(key).casefold() == nfc(name).casefold():
            return key
    return name


def with_value(text: str, key: str, value: Any, *, after: str | None = None) -> str | None:
    """Return `text` with one key set. A new key goes last, or else `after` the one named.

    Returns None if the block cannot safely be edited: it is broken, or is JSON.
    """
    try:
        written = as_yaml(value, date_is_plain=key != "tags")
    except (RecursionError, ValueError):
        return None
    line = f"{as_yaml(key)}: {written}"

    entries = _entries(text, key)
    if entries:
        start, end = entries[-1]  # the one that counts, if it is repeated
        eol = line_break(text)
        lines = _rewritten(text[start:end], value, written)
        edited = text[:start] + eol.join(lines) + eol + text[end:]
    else:
        edited = _with_line(text, line, after)

    before = read(text)
    wanted = frontmatter.load(line)
    if before is None or not wanted:
        return None
    changes_nothing_else = read(edited) == before | wanted
    return edited if changes_nothing_else else None


def _with_line(text: str, line: str, after: str | None) -> str:
    """Return `text` with a line added to its frontmatter, which is created if it is missing."""
    eol = line_break(text)
    block = frontmatter.find(text)
    if not block:
        return f"---{eol}{line}{eol}---{eol}{eol}{text}"
    previous = _entries(text, after) if after else []
    at = previous[-1][1] if previous else block.end(1)
    return text[:at] + line + eol + text[at:]


def _without(text: str, key: str) -> str | None:
    """Return `text` without a key, or None if removing it would change any other."""
    present = read(text) or {}
    expected = {name: value for name, value in present.items() if name != key}
    for start, end in reversed(_entries(text, key)):
        text = text[:start] + text[end:]
    return text if read(text) == expected else None


def _entries(text: str, key: str) -> list[Span]:
    """Return the span of each entry for `key`.

    That is its line and its value's, but no comment or blank line after them.
    """
    block = frontmatter.find(text)
    if not block:
        return []
    key_and_colon = rf"""^["']?{re.escape(key)}["']?[ \t]*:(?=\s)"""
    entry = re.compile(rf"(?m){key_and_colon}(?:{_TEXT_BLOCK}|.*\n{_VALUE_LINES})")
    return [match.span() for match in entry.finditer(text, block.start(1), block.end(1))]


def _rewritten(entry: str, value: Any, written: str) -> list[str]:
    """Return the entry's lines with a new value, which is `written` if it goes on one line.

    Its key, its comment and the form of a block list stay.
    """
    first, *rest = re.split(r"\r?\n", entry)[:-1]
    _, key, old_value = _KEY.split(first, maxsplit=1)
    commented = _COMMENTED_VALUE.fullmatch(old_value)
    comment = commented[1] if commented else ""
    old_items = [line for line in rest if line.lstrip().startswith("- ")]
    was_a_block_list = old_items and not old_value.removesuffix(comment).strip()
    has_items = isinstance(value, list) and value
    if not (was_a_block_list and has_items):
        return [f"{key}: {written}{comment}"]

    indent = old_items[0].partition("-")[0]
    old_lines = {_item_key(line): line for line in old_items if line.startswith(f"{indent}- ")}
    comment_lines = [line for line in rest if line.lstrip().startswith("#")]
    lines = [first, *comment_lines]
    for item in value:
        line = f"{indent}- {as_yaml(item)}"
        lines.append(old_lines.get(_item_key(line), line))
    return lines


def _item_key(line: str) -> str:
    """Return a key for a list item that is the same however the item is quoted or commented."""
    return repr(frontmatter.load(f"list:\n{line}") or line)


def as_yaml(value: Any, *, date_is_plain: bool = False, in_list: bool = False) -> str:
    """Return a value as YAML on one line. A text is quoted unless it reads back the same."""
    if isinstance(value, list):
        items = ", ".join(as_yaml(item, in_list=True) for item in value)
        return f"[{items}]"
    if isinstance(value, dict):
        pairs = (f"{to_json(key)}: {as_yaml(item, in_list=True)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, str) and value.isprintable():
        is_a_plain_date = date_is_plain and ISO_DAY.fullmatch(value)
        if is_a_plain_date or _reads_back_unquoted(value, in_list=in_list):
            return value
    return to_json(value)


def _reads_back_unquoted(text: str, *, in_list: bool) -> bool:
    """Tell whether YAML reads this as the same text. `3.10`, `007` and `1:30` would not be."""
    if _LIKE_A_NUMBER.fullmatch(text):
        return False
    sample = f"[{text}]" if in_list else f"a: {text}"
    expected = [text] if in_list else {"a": text}
    try:
        return bool(yaml.safe_load(sample) == expected)
    except Exception:  # PyYAML lets out whatever a tag such as `!!int` raises
        return False
