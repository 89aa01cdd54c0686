"""Markdown's list markers, fences and code spans, and git's conflict markers."""

import re
from collections import Counter

# Pieces of patterns, with no capturing group.
BULLET = r"[-*+]"
LIST_MARK = rf"(?:{BULLET}|\d{{1,9}}[.)])"
FENCE = r"(?:`{3,}+(?=[^`\n]*$)|~{3,})"  # backticks that close on the same line are inline code

_FENCE_LINE = rf"[ \t>]*(?:{LIST_MARK}[ \t]+)?({FENCE})(.*)"
_CONFLICT_MARKERS = ("<<<<<<< ", "||||||| ", ">>>>>>> ")
_ABOUT_CONFLICTS = (
    r"(?im)^(?![<|>]{7} ).*?(?:conflict|conflito|merg[ei]|mescla|rebas|marker|marcador)"
)


class Fences:
    """Tracks fenced code through a text: give `holds` each line in turn."""

    def __init__(self) -> None:
        self.opening: str | None = None  # the marks of the open fence

    def holds(self, line: str) -> bool:
        """Tell whether this line is part of a fenced block, as the fences themselves are."""
        fence = re.fullmatch(_FENCE_LINE, line)
        if not fence:
            return self.opening is not None
        marks, after_marks = fence.groups()
        if self.opening is None:
            self.opening = marks
        elif marks.startswith(self.opening) and not after_marks.strip():
            self.opening = None
        return True


def with_code_hidden(line: str) -> str:
    """Return a line of the same length, with each code span turned into backticks."""
    parts = re.split("(`+)", line)  # the runs of backticks are at the odd places
    runs_ahead = Counter(parts[1::2])
    opening = ""
    for at in range(1, len(parts), 2):
        run = parts[at]
        runs_ahead[run] -= 1
        if opening:
            parts[at - 1] = "`" * len(parts[at - 1])
            if run == opening:
                opening = ""
        elif runs_ahead[run]:
            opening = run
    return "".join(parts)


def conflict_line(text: str, *, in_code: bool = False) -> int | None:
    """Return the line, from 1, of the first of git's conflict markers, or None.

    Fenced code may show markers as an example. Unless `in_code`, only a whole conflict counts
    there, and only in a text that never speaks of conflicts.
    """
    if not any(marker in text for marker in _CONFLICT_MARKERS):
        return None
    may_be_example = re.search(_ABOUT_CONFLICTS, text)
    fences = Fences()
    opened_at = None
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        is_code = fences.holds(line) and not in_code
        if not line.startswith(_CONFLICT_MARKERS):
            continue
        if line[0] == "<":
            opened_at = number
        if not is_code:
            return opened_at or number
        if line[0] == ">":
            if opened_at and not may_be_example:
                return opened_at
            opened_at = None
    return None
