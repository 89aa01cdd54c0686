"""The unified diff of a note."""

import difflib
import re
from collections.abc import Iterable, Iterator
from itertools import islice

_CONTEXT = 3
# `difflib` can take quadratic time, so a longer stretch is shown as replaced whole.
_MOST_LINES_COMPARED = 3000


def hunks(old_text: str, new_text: str) -> Iterator[str]:
    """Yield the diff's lines, each with its line break unless the file has none there."""
    old, new = _lines(old_text), _lines(new_text)
    same_start = _count_equal(old, new)
    same_end = _count_equal(reversed(old[same_start:]), reversed(new[same_start:]))
    skipped = max(same_start - _CONTEXT, 0)
    left_off = max(same_end - _CONTEXT, 0)
    old = old[skipped : len(old) - left_off]
    new = new[skipped : len(new) - left_off]

    for line in _compared(old, new):
        if line.startswith("@@"):
            yield re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + skipped), line)
        else:
            yield line


def _compared(old: list[str], new: list[str]) -> Iterable[str]:
    if max(len(old), len(new)) <= _MOST_LINES_COMPARED or not old or not new:
        return islice(difflib.unified_diff(old, new, n=_CONTEXT), 2, None)  # past the files' names
    removed = [f"-{line}" for line in old]
    added = [f"+{line}" for line in new]
    return [f"@@ -1,{len(old)} +1,{len(new)} @@\n", *removed, *added]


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
