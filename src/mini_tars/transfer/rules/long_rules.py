"""Cutting a rule that is too long for one fact into parts that can each be read alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mini_tars.common.markdown_marks import LIST_MARK, Fences
from mini_tars.transfer import collector
from mini_tars.transfer.rules import prohibitions

_ITEM = re.compile(rf"[ \t]*{LIST_MARK}[ \t]")
_TABLE_RULE = re.compile(r"[ \t|:-]*-[ \t:-]*\|[ \t|:-]*")
_LONGEST_REPEAT = 300  # characters of a table's header, or of the lines that an item stands under


class _Atom(NamedTuple):
    """A line, a code block or a piece of one, which is never cut further."""

    text: str
    under: str  # repeated above it, if it opens a part


class _Parent(NamedTuple):
    """A line that introduces the deeper ones after it."""

    depth: int
    line: str


def cut_to_fit(body: str, room: int) -> list[str]:
    """Cut `body` into parts of at most `room` characters, none of which leaves a fence open."""
    lines = body.split("\n")
    whole = "\n".join(_with_fence_closed(block) for block in _blocks(lines))
    if len(whole) <= room:
        return [whole]

    parts = []
    part: list[_Atom] = []
    size = 0
    for atom in _atoms(lines, room):
        if part and size + len(atom.text) + 1 > room:
            last_leads_in = len(part) > 1 and atom.under.endswith(part[-1].text + "\n")
            if last_leads_in:
                part.pop()  # it is repeated above the next part
            parts.append(_text_of(part))
            part = []
        if not part:
            size = len(atom.under)
        part.append(atom)
        size += len(atom.text) + 1
    parts.append(_text_of(part))
    return parts


def _text_of(part: list[_Atom]) -> str:
    text = part[0].under + "\n".join(atom.text for atom in part)
    return text.strip("\n")


def _blocks(lines: list[str]) -> Iterator[list[str]]:
    """Yield each fenced block whole, and each other line alone."""
    fences = Fences()
    block = []
    for line in lines:
        fences.holds(line)
        block.append(line)
        if fences.opening is None:
            yield block
            block = []
    if block:
        yield block


def _with_fence_closed(block: list[str]) -> str:
    fences = Fences()
    for line in block:
        fences.holds(line)
    text = "\n".join(block)
    if fences.opening:
        text += "\n" + _indent(block[0]) + fences.opening
    return text


def _indent(line: str) -> str:
    """Return the indentation and quote marks that go before a line that continues this one."""
    before_the_fence = re.split(r"[`~]", line, maxsplit=1)[0]
    return re.sub(r"[^\t>]", " ", before_the_fence)


def _atoms(lines: list[str], room: int) -> Iterator[_Atom]:
    """Yield a rule's atoms, each with the lines and the table's header that it stands under."""
    longest_piece = room - 2 * _LONGEST_REPEAT - 2
    opens_with_a_warning = prohibitions.announces(lines[0])
    parents: list[_Parent] = []
    header = ""
    previous = ""
    for block in _blocks(lines):
        line = block[0]
        if not line.strip():
            continue
        is_fence = Fences().holds(line)
        is_row = "|" in line
        is_prose = not is_fence and not is_row
        depth = _depth_of(line)
        if opens_with_a_warning and not previous:
            depth -= 1  # so that it is kept above every part
        if is_prose:
            parents = [parent for parent in parents if parent.depth < depth]

        under = "".join(parent.line + "\n" for parent in parents)[-_LONGEST_REPEAT:]
        if is_row:
            under += header
        text = _with_fence_closed(block)
        if len(under) + len(text) <= room:
            pieces = [text]
        elif is_fence:
            pieces = _code_pieces(text.split("\n"), longest_piece)
        else:
            pieces = collector.split(text, longest_piece)
        for piece in pieces:
            yield _Atom(piece, under)

        if is_row and len(previous) + len(line) < _LONGEST_REPEAT and _TABLE_RULE.fullmatch(line):
            header = f"{previous}\n{line}\n"
        elif is_prose and len(line) < _LONGEST_REPEAT:
            parents.append(_Parent(depth, line))
            header = ""
        previous = line


def _depth_of(line: str) -> int:
    """Return how deep a line stands. An item is deeper than plain text that is indented as far."""
    indentation = len(line) - len(line.lstrip())
    depth = 2 * indentation
    if _ITEM.match(line):
        depth += 1
    return depth


def _code_pieces(lines: list[str], longest: int) -> list[str]:
    """Cut a fenced block into pieces of at most `longest` characters, each with its fences."""
    opening, *code, closing = lines
    opening = opening[: longest // 4]
    closing = closing[: longest // 4]
    room = longest - len(opening) - len(closing) - 2
    groups: list[list[str]] = [[]]
    size = 0
    for line in _wrapped(code, room):
        if groups[-1] and size + len(line) > room:
            groups.append([])
            size = 0
        groups[-1].append(line)
        size += len(line) + 1
    return ["\n".join([opening, *group, closing]) for group in groups]


def _wrapped(lines: list[str], width: int) -> Iterator[str]:
    """Yield the lines, cut where they are wider than `width`. An empty one is kept."""
    for line in lines:
        for start in range(0, len(line) or 1, width):
            yield line[start : start + width]
