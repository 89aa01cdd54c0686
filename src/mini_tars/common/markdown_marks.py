"""Markdown's list markers and code fences, for every reader of notes, rule files and prompts."""

import re

# Pieces of patterns, with no capturing group.
BULLET = r"[-*+]"
LIST_MARK = rf"(?:{BULLET}|\d{{1,9}}[.)])"
FENCE = r"(?:`{3,}+(?=[^`\n]*$)|~{3,})"  # backticks that are closed on their own line are inline code

_FENCE_LINE = rf"[ \t>]*(?:{LIST_MARK}[ \t]+)?({FENCE})(.*)"


class Fences:
    """Tracks fenced code through a text: give `holds` each line in turn."""

    def __init__(self) -> None:
        self.opening: str | None = None  # the marks of the open fence

    def holds(self, line: str) -> bool:
        """Tell whether this line is part of a fenced block, as the fences themselves are."""
        found = re.fullmatch(_FENCE_LINE, line)
        if self.opening is None:
            self.opening = found[1] if found else None
            return bool(found)
        if found and found[1].startswith(self.opening) and not found[2].strip():
            self.opening = None
        return True
