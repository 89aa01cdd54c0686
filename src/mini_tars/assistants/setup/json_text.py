"""JSON as editors allow it, with comments and trailing commas: reading it, and changing only the
text that must change.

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
_BETWEEN = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    """Where an object's member or a list's item lies in the text."""

    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    """Parse the text. Raises `ValueError`, also for a repeated key, whose meaning differs from
    program to program.
    """
    plain = _blanked(_blanked(text, _COMMENT), _TRAILING_COMMA)
    return json.loads(
        plain if plain.strip() else "{}", object_pairs_hook=_without_repeats, parse_constant=_refuse
    )


def updated(text: str, wanted: Any) -> str:
    """Return the text changed to hold `wanted`, one member at a time. Comments and layout stay."""
    if not _blanked(text, _COMMENT).strip():
        text = (text.rstrip() + "\n{}\n").lstrip()
    while (present := loads(text)) != wanted:
        document = _Document(text)
        text = document.one_change(document.skip(0), present, wanted)
    return text


class _Document:
    """One state of the text, and the next state after a single change."""

    def __init__(self, text: str) -> None:
        self._text, self._code = text, _blanked(text, _COMMENT)
        self._plain = _blanked(self._code, _TRAILING_COMMA)
        self._step = indented[0] if (indented := re.search(r'(?m)^[ \t]+(?=")', text)) else "  "

    def one_change(self, start: int, present: Any, wanted: Any) -> str:
        """Mend the first difference between the value at `start`, which is `present`, and `wanted`."""
        if type(present) is not type(wanted) or not isinstance(present, dict | list):
            return (
                self._text[:start]
                + json.dumps(wanted, ensure_ascii=False)
                + self._text[self._end_of(start) :]
            )
        members = self._members(start)
        for key, member in zip(
            present if isinstance(present, dict) else range(len(present)), members, strict=True
        ):
            if _is_gone(key, present, wanted):
                return self._without(member)
            if present[key] != wanted[key]:
                return self.one_change(member.value_start, present[key], wanted[key])
        if isinstance(wanted, list):
            return self._with(start, members, "", wanted[len(present)])
        name = next(key for key in wanted if key not in present)
        return self._with(start, members, json.dumps(name, ensure_ascii=False) + ": ", wanted[name])

    def skip(self, at: int) -> int:
        """Return where the next key, value or closing bracket is."""
        return between.end() if (between := _BETWEEN.match(self._plain, at)) else at

    def _end_of(self, start: int) -> int:
        return json.JSONDecoder().raw_decode(self._plain, start)[1]

    def _members(self, start: int) -> list[_Member]:
        members, at = [], self.skip(start + 1)
        while self._plain[at] not in "]}":
            value_start = self.skip(self._end_of(at)) if self._plain[start] == "{" else at
            members.append(_Member(at, value_start, self._end_of(value_start)))
            at = self.skip(members[-1].end)
        return members

    def _with(self, start: int, members: list[_Member], label: str, value: Any) -> str:
        """Add a last member, on the same line if the others share one."""
        text, closer = self._text, self._end_of(start) - 1
        last = members[-1].end if members else start + 1
        if members and "\n" not in text[start:closer]:
            return f"{text[:last]}, {label}{json.dumps(value, ensure_ascii=False)}{text[last:]}"
        line = text[text.rfind("\n", 0, start) + 1 : start + 1]
        margin = "\n" + line[: len(line) - len(line.lstrip())]
        member = label + json.dumps(value, ensure_ascii=False, indent=self._step)
        added = f"\n{member}".replace("\n", margin + self._step)
        has_comma, at = "," in self._code[last:closer], len(text[:closer].rstrip())
        before = text[:last] + ("," if members and not has_comma else "") + text[last:at]
        after = text[at:] if "\n" in text[at:closer] else margin + text[closer:]
        return before + added + ("," if has_comma else "") + after

    def _without(self, member: _Member) -> str:
        """Remove a member and one comma beside it. The comments inside it stay."""
        before, after = self._text[: member.start], self._text[member.end :]
        code_before, code_after = self._code[: member.start].rstrip(), self._code[member.end :]
        if code_after.lstrip().startswith(","):
            after = after[: code_after.index(",")] + after[code_after.index(",") + 1 :]
        elif code_before.endswith(","):
            before = before[: len(code_before) - 1] + before[len(code_before) :]
            code_before = code_before[:-1].rstrip()
        is_after_comment = len(before.rstrip()) > len(code_before)
        inside = re.findall(f"{_STRING}|({_COMMENT})", self._text[member.start : member.end])
        if comments := "".join(f"{comment}\n" for comment in inside if comment):
            return before + comments + after
        # or the comment would swallow what follows
        if is_after_comment and not after.startswith(("\n", "\r")):
            return before + after
        is_emptied = before.rstrip().endswith(("{", "[")) and after.lstrip().startswith(("}", "]"))
        return before.rstrip() + (after.lstrip() if is_emptied else after)


def _is_gone(key: Any, present: Any, wanted: Any) -> bool:
    """Tell whether a member is to be removed.

    A list's item is, if the one wanted in its place comes later.
    """
    if isinstance(present, dict):
        return key not in wanted
    return key >= len(wanted) or (present[key] != wanted[key] and wanted[key] in present[key + 1 :])


def _blanked(text: str, pattern: str) -> str:
    """Return the text with spaces in place of whatever matches outside a string."""
    return re.sub(f"({_STRING})|{pattern}", lambda found: found[1] or " " * len(found[0]), text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(say('"{key}" appears twice', key=key))
        table[key] = value
    return table


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
