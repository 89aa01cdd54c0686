"""Reading JSON with comments and trailing commas, and changing only the text that must change.

Comments are blanked out, so that the standard parser reads what is left and its positions hold for
the original.
"""

import json
import re
from typing import Any, NamedTuple, NoReturn

from mini_tars.messages import say

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_TRAILING_COMMA = r",(?=\s*[\]}])"
_INDENT_OF_A_KEY = r'(?m)^[ \t]+(?=")'
_BETWEEN = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    """Where an object's member or a list's item lies in the text."""

    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    """Parse the text.

    Raises `ValueError`, also for a repeated key, whose meaning differs from program to program.
    """
    code = _blanked(text, _COMMENT)
    plain = _blanked(code, _TRAILING_COMMA)
    if not plain.strip():
        return {}
    return json.loads(plain, object_pairs_hook=_without_repeats, parse_constant=_refuse)


def updated(text: str, wanted: Any) -> str:
    """Return the text changed to hold `wanted`, one member at a time. Comments and layout stay."""
    if not _blanked(text, _COMMENT).strip():
        text = (text.rstrip() + "\n{}\n").lstrip()
    present = loads(text)
    while present != wanted:
        document = _Document(text)
        text = document.one_change(document.skip(0), present, wanted)
        present = loads(text)
    return text


class _Document:
    """One state of the text, and the next state after a single change."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._code = _blanked(text, _COMMENT)
        self._plain = _blanked(self._code, _TRAILING_COMMA)
        first_indent = re.search(_INDENT_OF_A_KEY, text)
        self._indent = first_indent[0] if first_indent else "  "

    def one_change(self, start: int, present: Any, wanted: Any) -> str:
        """Return the text with one difference mended in the `present` value, that at `start`."""
        are_alike = type(present) is type(wanted) and isinstance(present, dict | list)
        if not are_alike:
            return self._text[:start] + _dumped(wanted) + self._text[self._end_of(start) :]

        members = self._members(start)
        keys = list(present) if isinstance(present, dict) else range(len(present))
        for key, member in zip(keys, members, strict=True):
            if _is_gone(key, present, wanted):
                return self._without(member)
            if present[key] != wanted[key]:
                return self.one_change(member.value_start, present[key], wanted[key])

        if isinstance(wanted, list):
            return self._with(start, members, "", wanted[len(present)])
        new_key = next(key for key in wanted if key not in present)
        return self._with(start, members, f"{_dumped(new_key)}: ", wanted[new_key])

    def skip(self, at: int) -> int:
        """Return where the next key, value or closing bracket is."""
        between = _BETWEEN.match(self._plain, at)
        return between.end() if between else at

    def _end_of(self, start: int) -> int:
        """Return where the key or the value that begins at `start` ends."""
        _, end = json.JSONDecoder().raw_decode(self._plain, start)
        return end

    def _members(self, start: int) -> list[_Member]:
        has_keys = self._plain[start] == "{"
        members = []
        at = self.skip(start + 1)
        while self._plain[at] not in "]}":
            value_start = self.skip(self._end_of(at)) if has_keys else at
            end = self._end_of(value_start)
            members.append(_Member(at, value_start, end))
            at = self.skip(end)
        return members

    def _with(self, start: int, members: list[_Member], label: str, value: Any) -> str:
        """Add a last member, on the same line if the others share one."""
        text = self._text
        closer = self._end_of(start) - 1
        last_end = members[-1].end if members else start + 1
        if members and "\n" not in text[start:closer]:
            return f"{text[:last_end]}, {label}{_dumped(value)}{text[last_end:]}"

        new_line = "\n" + self._margin_at(start)
        member = "\n" + label + _dumped(value, self._indent)
        member = member.replace("\n", new_line + self._indent)
        before = text[:last_end]
        has_trailing_comma = "," in self._code[last_end:closer]
        if has_trailing_comma:
            member += ","
        elif members:
            before += ","

        at = len(text[:closer].rstrip())  # after any comments that follow the last member
        closer_has_own_line = "\n" in text[at:closer]
        after = text[at:] if closer_has_own_line else new_line + text[closer:]
        return before + text[last_end:at] + member + after

    def _margin_at(self, at: int) -> str:
        """Return the white space that starts the line of the bracket at this place."""
        line_start = self._text.rfind("\n", 0, at) + 1
        line = self._text[line_start : at + 1]
        return line.removesuffix(line.lstrip())

    def _without(self, member: _Member) -> str:
        """Remove a member and one comma beside it. The comments inside it stay."""
        before = self._text[: member.start]
        after = self._text[member.end :]
        code_before = self._code[: member.start].rstrip()
        code_after = self._code[member.end :]
        if code_after.lstrip().startswith(","):
            after = _without_character(after, code_after.index(","))
        elif code_before.endswith(","):
            before = _without_character(before, len(code_before) - 1)
            code_before = code_before[:-1].rstrip()

        comments = _comments_in(self._text[member.start : member.end])
        if comments:
            return before + comments + after
        is_after_comment = len(before.rstrip()) > len(code_before)
        if is_after_comment and not after.startswith(("\n", "\r")):
            return before + after  # the line break stays, or the comment would swallow what follows
        before = before.rstrip()
        is_emptied = before.endswith(("{", "[")) and after.lstrip().startswith(("}", "]"))
        if is_emptied:
            return before + after.lstrip()
        return before + after


def _dumped(value: Any, indent: str | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _without_character(text: str, at: int) -> str:
    return text[:at] + text[at + 1 :]


def _comments_in(text: str) -> str:
    """Return the comments in a text, each with a line break after it."""
    comments = re.findall(f"{_STRING}|({_COMMENT})", text)  # a string gives an empty one
    return "".join(f"{comment}\n" for comment in comments if comment)


def _is_gone(key: Any, present: Any, wanted: Any) -> bool:
    """Tell whether a member is to be removed.

    A list's item is, if the one wanted in its place comes later.
    """
    if isinstance(present, dict):
        return key not in wanted
    if key >= len(wanted):
        return True
    return present[key] != wanted[key] and wanted[key] in present[key + 1 :]


def _blanked(text: str, pattern: str) -> str:
    """Return the text with spaces in place of whatever matches outside a string."""

    def replacement(match: re.Match[str]) -> str:
        string = match[1]
        return string or " " * len(match[0])

    return re.sub(f"({_STRING})|{pattern}", replacement, text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(say('"{key}" appears twice', key=key))
        table[key] = value
    return table


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
