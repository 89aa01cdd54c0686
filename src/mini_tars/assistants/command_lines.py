"""The command lines of hooks: quoting one for a client's shell, splitting one, and telling ours from a user's own."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping

from mini_tars.assistants.clients import HOOK, HOOK_MODULE, NAME, Shell

_NEEDS_NO_QUOTES = r"[\w./:-]+"
_OPERATORS = "();<>|&\n"


def quoted(words: list[str], shell: Shell) -> str:
    if shell == "sh":
        return shlex.join(words)
    if shell == "cmd":
        return subprocess.list2cmdline(words)
    parts = [word if re.fullmatch(_NEEDS_NO_QUOTES, word) else _for_powershell(word) for word in words]
    return " ".join(parts if parts[0] == words[0] else ["&", *parts])  # or a quoted program is only a string


def _for_powershell(word: str) -> str:
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"  # it takes curly quotes for straight ones


def words_of(hook: object) -> list[str]:
    """Return a hook's program and arguments, or nothing for a script of several commands, which is the user's own."""
    if not isinstance(hook, Mapping) or not isinstance(command := hook.get("command"), str):
        return []
    if isinstance(arguments := hook.get("args"), list):
        return [command, *map(str, arguments)]
    lexer = shlex.shlex(command.strip().removeprefix("& "), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    if os.name == "nt":
        lexer.escape = ""
    try:
        words = list(lexer)
    except ValueError:
        return []
    return [] if any(word and not word.strip(_OPERATORS) for word in words) else words


def is_ours(hook: object) -> bool:
    """Tell whether a hook runs `mini-tars-hook` or `mini-tars hook`, from any installation, and nothing else."""
    program, *arguments = words_of(hook) or [""]
    name = re.split(r"[/\\]", program)[-1].lower().removesuffix(".exe")
    return (
        name == HOOK
        or (name == NAME and arguments[:1] == ["hook"])
        or arguments[:3] == ["-P", "-m", HOOK_MODULE]
        or arguments[:4] == ["-P", "-m", "mini_tars", "hook"]
    )
