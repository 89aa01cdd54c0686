"""The unified diff of a note."""

import difflib
import re
from collections.abc import Iterable, Iterator
from itertools import islice

_CONTEXT_LINES = 3
# `difflib` can take quadratic time, so a longer stretch is shown as replaced whole.
_MOST_LINES_COMPARED = 3000


def hunks(old_text: str, new_text: str) -> Iterator[str]:
    """Yield the diff's lines, each with its line break unless the file has none there."""
    old = _lines(old_text)
    new = _lines(new_text)
    same_at_start = _count_equal(old, new)
    same_at_end = _count_equal(reversed(old[same_at_start:]), reversed(new[same_at_start:]))

    # Only the stretch that differs is compared, with its context.
    cut_at_start = max(same_at_start - _CONTEXT_LINES, 0)
    cut_at_end = max(same_at_end - _CONTEXT_LINES, 0)
    old = old[cut_at_start : len(old) - cut_at_end]
    new = new[cut_at_start : len(new) - cut_at_end]

    for line in _compared(old, new):
        if line.startswith("@@"):
            yield _renumbered(line, cut_at_start)
        else:
            yield line


def _compared(old: list[str], new: list[str]) -> Iterable[str]:
    is_too_long = max(len(old), len(new)) > _MOST_LINES_COMPARED
    if old and new and is_too_long:
        removed = [f"-{line}" for line in old]
        added = [f"+{line}" for line in new]
        return [f"@@ -1,{len(old)} +1,{len(new)} @@\n", *removed, *added]
    lines = difflib.unified_diff(old, new, n=_CONTEXT_LINES)
    return islice(lines, 2, None)  # past the files' names


def _renumbered(header: str, offset: int) -> str:
    """Return a hunk's header with `offset` added to both of its line numbers."""
    return re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + offset), header)


def _count_equal(old: Iterable[str], new: Iterable[str]) -> int:
    """Count the lines that are the same in both, up to the first that is not."""
    count = 0
    for old_line, new_line in zip(old, new, strict=False):
        if old_line != new_line:
            break
        count += 1
    return count


def _lines(text: str) -> list[str]:
    """Split at line feeds alone, and keep them."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)
