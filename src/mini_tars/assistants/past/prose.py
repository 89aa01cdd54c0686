"""The part of a prompt that a person wrote, without what a program added and without long pasted
code.
"""

import re
from itertools import groupby

LEFT_OUT = "[…]"

_LONGEST_READ = 100_000  # characters
_LONGEST_CODE = 200  # characters; a short command or snippet may be the rule itself
_BY_A_PROGRAM = (
    r"\s*(?:\[Request interrupted|\[SYSTEM NOTIFICATION|This session is being continued|Caveat: "
    r"The messages below"
    r"|# AGENTS\.md instructions|/[\w:-]+\s*$)"
)
_TAGGED_BLOCK = r"(?ms)^[ \t]*<([a-z]+[-_][\w-]+)[^<>\n]*>.*?(?:</\1>|\Z)"
_ADDED_ANYWHERE = r"(?s)<(system-reminder|hook_context|session_context)>.*?(?:</\1>|\Z)"
_ATTACHED_FILES = "--- Content from referenced files ---"
_AFTER_AN_EDITORS_CONTEXT = "## My request for Codex:"
_FENCED = r"(?s)```.*?(?:```|\Z)"
_PROSE_MARKS = " ,.'’-!?"
_LEAST_PROSE = 0.85  # of a line's characters


def prose_of(prompt: str) -> str:
    typed = prompt.partition(_ATTACHED_FILES)[0].rpartition(_AFTER_AN_EDITORS_CONTEXT)[2][
        :_LONGEST_READ
    ]
    typed = re.sub(_ADDED_ANYWHERE, "", typed)
    typed, count = re.subn(_TAGGED_BLOCK, "", typed)
    while count and re.match(_TAGGED_BLOCK, typed):  # several may share a line
        typed, count = re.subn(_TAGGED_BLOCK, "", typed)
    if re.match(_BY_A_PROGRAM, typed):
        return ""
    typed = re.sub(
        _FENCED, lambda code: code[0] if len(code[0]) <= _LONGEST_CODE else LEFT_OUT, typed
    )
    prose = _without_pasted_lines(typed).strip()
    return prose if prose.replace(LEFT_OUT, "").strip() else ""


def _without_pasted_lines(text: str) -> str:
    """Replace each long run of lines that read as code or as a log."""
    if len(text) <= _LONGEST_CODE:
        return text
    parts = []
    for is_pasted, run in groupby(filter(str.strip, text.splitlines()), _looks_pasted):
        lines = list(run)
        is_long = len(lines) > 2 and sum(map(len, lines)) > _LONGEST_CODE
        parts += [LEFT_OUT] if is_pasted and is_long else lines
    return "\n".join(parts)


def _looks_pasted(line: str) -> bool:
    if re.match(r"\s*(?:[-*•]|\d+[.)]) ", line):
        return False
    if line.startswith(("  ", "\t")) or line.rstrip().endswith(("{", "}", ";", "):")):
        return True
    return sum(each.isalpha() or each in _PROSE_MARKS for each in line) < _LEAST_PROSE * len(line)
