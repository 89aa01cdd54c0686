"""The removal of blocks that are in a rule file but hold no rules: a plugin's log, another file's
frontmatter.
"""

import re

from mini_tars.common.markdown_marks import Fences

_LOG_START, _LOG_END = "<claude-mem-context>", "</claude-mem-context>"
# Keys start in lower case, which tells the block from "Note: ..." between two horizontal rules.
_KEY = r"[a-z][\w-]*:(?:[ \t].*)?\n"
_FRONTMATTER = re.compile(
    rf"---[ \t]*\n{_KEY}(?:{_KEY}|(?:[ \t#]|- ).*\n|\n(?={_KEY})){{0,200}}+---[ \t]*(?=\n|\Z)"
)


def without(text: str) -> str:
    """Return `text` with an empty line for each such block.

    One in fenced code is an example, and stays.
    """
    fences, kept, position, skipped_to, last_log_end = Fences(), [], 0, 0, text.rfind(_LOG_END)
    for line in text.split("\n"):
        start, position = position, position + len(line) + 1
        if start < skipped_to:
            continue
        if not fences.holds(line):
            if line.lstrip().startswith(_LOG_START) and start < last_log_end:
                line, skipped_to = "", text.index(_LOG_END, start) + 1
            elif block := _FRONTMATTER.match(text, start):
                line, skipped_to = "", block.end()
        kept.append(line)
    return "\n".join(kept)
