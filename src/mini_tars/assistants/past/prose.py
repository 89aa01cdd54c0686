"""The part of a prompt that a person wrote, without what a program added or long pasted code."""

import re
from itertools import groupby

_LEFT_OUT = "[…]"

_LONGEST_READ = 100_000  # characters
_LONGEST_CODE = 200  # characters; a short command or snippet may be the rule itself

_BY_A_PROGRAM = r"""(?x)
    \s*
    (?: \[Request[ ]interrupted
      | \[SYSTEM[ ]NOTIFICATION
      | This[ ]session[ ]is[ ]being[ ]continued
      | Caveat:[ ]The[ ]messages[ ]below
      | \#[ ]AGENTS\.md[ ]instructions
      | /[\w:-]+ \s* $    # a slash command alone
    )
"""
_TAGGED_BLOCK = r"(?ms)^[ \t]*<([a-z]+[-_][\w-]+)[^<>\n]*>.*?(?:</\1>|\Z)"
_ADDED_ANYWHERE = r"(?s)<(system-reminder|hook_context|session_context)>.*?(?:</\1>|\Z)"
_ATTACHED_FILES = "--- Content from referenced files ---"
_AFTER_AN_EDITORS_CONTEXT = "## My request for Codex:"

_FENCED = r"(?s)```.*?(?:```|\Z)"
_LIST_ITEM = r"\s*(?:[-*•]|\d+[.)]) "
_PROSE_MARKS = " ,.'’-!?"
_LEAST_PROSE = 0.85  # of a line's characters


def prose_of(prompt: str) -> str:
    """Return what the person wrote in a prompt, or "" if that is nothing."""
    typed = prompt.partition(_ATTACHED_FILES)[0]
    typed = typed.rpartition(_AFTER_AN_EDITORS_CONTEXT)[2]
    typed = _without_tagged_blocks(typed[:_LONGEST_READ])
    if re.match(_BY_A_PROGRAM, typed):
        return ""
    typed = re.sub(_FENCED, _kept_if_short, typed)
    prose = _without_pasted_lines(typed).strip()
    has_words = prose.replace(_LEFT_OUT, "").strip()
    return prose if has_words else ""


def _without_tagged_blocks(text: str) -> str:
    text = re.sub(_ADDED_ANYWHERE, "", text)
    text = re.sub(_TAGGED_BLOCK, "", text)
    while re.match(_TAGGED_BLOCK, text):  # several may share a line
        text = re.sub(_TAGGED_BLOCK, "", text)
    return text


def _kept_if_short(code: re.Match[str]) -> str:
    return code[0] if len(code[0]) <= _LONGEST_CODE else _LEFT_OUT


def _without_pasted_lines(text: str) -> str:
    """Replace each long run of lines that read as code or as a log."""
    if len(text) <= _LONGEST_CODE:
        return text
    filled_lines = [line for line in text.splitlines() if line.strip()]
    kept = []
    for is_pasted, run in groupby(filled_lines, _looks_pasted):
        lines = list(run)
        is_long = len(lines) > 2 and sum(map(len, lines)) > _LONGEST_CODE
        if is_pasted and is_long:
            kept.append(_LEFT_OUT)
        else:
            kept += lines
    return "\n".join(kept)


def _looks_pasted(line: str) -> bool:
    if re.match(_LIST_ITEM, line):
        return False
    is_indented = line.startswith(("  ", "\t"))
    if is_indented or line.rstrip().endswith(("{", "}", ";", "):")):
        return True
    prose_characters = sum(character.isalpha() or character in _PROSE_MARKS for character in line)
    return prose_characters < _LEAST_PROSE * len(line)
