"""Removing the blocks of a rule file that hold no rules: a plugin's log, or pasted frontmatter."""

import re

from mini_tars.common.markdown_marks import Fences

_LOG_START = "<claude-mem-context>"
_LOG_END = "</claude-mem-context>"

# Keys start in lower case, which tells the block from "Note: ..." between two horizontal rules.
_KEY = r"[a-z][\w-]*:(?:[ \t].*)?\n"
_UNDER_A_KEY = r"(?:[ \t#]|- ).*\n"
_GAP = rf"\n(?={_KEY})"
_FRONTMATTER = re.compile(
    rf"---[ \t]*\n{_KEY}(?:{_KEY}|{_UNDER_A_KEY}|{_GAP}){{0,200}}+---[ \t]*(?=\n|\Z)"
)


def without(text: str) -> str:
    """Return `text` with an empty line for each such block.

    One in fenced code is an example, and stays.
    """
    last_log_end = text.rfind(_LOG_END)
    fences = Fences()
    kept = []
    next_start = 0
    skipped_to = 0
    for line in text.split("\n"):
        start = next_start
        next_start += len(line) + 1
        if start < skipped_to:
            continue
        if fences.holds(line):
            kept.append(line)
        elif line.lstrip().startswith(_LOG_START) and start < last_log_end:
            kept.append("")
            skipped_to = text.index(_LOG_END, start) + 1
        elif block := _FRONTMATTER.match(text, start):
            kept.append("")
            skipped_to = block.end()
        else:
            kept.append(line)
    return "\n".join(kept)
