"""The cutting of a rule that is too long for one fact into parts that can each be read alone."""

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


def fitted(body: str, room: int) -> list[str]:
    """Cut `body` into parts of at most `room` characters, none of which leaves a fence open."""
    whole = "\n".join(_closed(block) for block in _blocks(body.split("\n")))
    if len(whole) <= room:
        return [whole]
    parts: list[list[_Atom]] = [[]]
    size = 0
    for atom in _atoms(body.split("\n"), room - 2 * _LONGEST_REPEAT - 2, room):
        if parts[-1] and size + len(atom.text) + 1 > room:
            last = parts[-1][-1]
            leads_in = atom.under.endswith(last.text + "\n") and len(parts[-1]) > 1
            if leads_in:
                parts[-1].pop()  # it is repeated above the next part
            parts.append([])
        if not parts[-1]:
            size = len(atom.under)
        parts[-1].append(atom)
        size += len(atom.text) + 1
    return [(part[0].under + "\n".join(atom.text for atom in part)).strip("\n") for part in parts]


def _blocks(lines: list[str]) -> Iterator[list[str]]:
    """Yield each fenced block whole, and each other line alone."""
    fences, block = Fences(), []
    for line in lines:
        fences.holds(line)
        block.append(line)
        if fences.opening is None:
            yield block
            block = []
    if block:
        yield block


def _closed(block: list[str]) -> str:
    fences = Fences()
    for line in block:
        fences.holds(line)
    return "\n".join([*block, _indent(block[0]) + fences.opening] if fences.opening else block)


def _indent(line: str) -> str:
    """Return the indentation and quote marks that go before a line that continues this one."""
    return re.sub(r"[^\t>]", " ", re.split(r"[`~]", line, maxsplit=1)[0])


def _atoms(lines: list[str], longest: int, room: int) -> Iterator[_Atom]:
    parents: list[tuple[int, str]] = []  # by depth: the lines that introduce what follows
    header = previous = ""
    is_kept = prohibitions.announces(lines[0])  # above every part
    for block in _blocks(lines):
        line = block[0]
        if not line.strip():
            continue
        is_fence, is_row = Fences().holds(line), "|" in line
        depth = (
            2 * (len(line) - len(line.lstrip()))
            + bool(_ITEM.match(line))
            - (is_kept and not previous)
        )
        if not (is_fence or is_row):
            parents = [parent for parent in parents if parent[0] < depth]
        under = "".join(text + "\n" for _, text in parents)[-_LONGEST_REPEAT:] + (
            header if is_row else ""
        )
        text = _closed(block)
        if len(under) + len(text) <= room:
            yield _Atom(text, under)
        else:
            pieces = (
                _code_pieces(text.split("\n"), longest)
                if is_fence
                else collector.split(text, longest)
            )
            yield from (_Atom(piece, under) for piece in pieces)
        if is_row and len(previous) + len(line) < _LONGEST_REPEAT and _TABLE_RULE.fullmatch(line):
            header = f"{previous}\n{line}\n"
        elif not (is_fence or is_row) and len(line) < _LONGEST_REPEAT:
            parents, header = [*parents, (depth, line)], ""
        previous = line


def _code_pieces(lines: list[str], longest: int) -> Iterator[str]:
    """Cut a fenced block into pieces of at most `longest` characters, each between the block's own
    fences.
    """
    opening, *code, closing = lines
    opening, closing = opening[: longest // 4], closing[: longest // 4]
    room = longest - len(opening) - len(closing) - 2
    taken: list[str] = []
    size = 0
    for line in (whole[at : at + room] for whole in code for at in range(0, len(whole) or 1, room)):
        if taken and size + len(line) > room:
            yield "\n".join([opening, *taken, closing])
            taken, size = [], 0
        taken.append(line)
        size += len(line) + 1
    yield "\n".join([opening, *taken, closing])
