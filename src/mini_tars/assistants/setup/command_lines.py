"""The command lines of hooks: quoting one for a client's shell, splitting one, and telling ours
from a user's own.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping

from mini_tars.assistants.commands.runs import runs_in
from mini_tars.assistants.commands.wrappers import bare_name
from mini_tars.assistants.setup.clients import HOOK, HOOK_MODULE, NAME, Shell

_PLAIN = r"[\w./:=-]"
_APOSTROPHES = "['\u2018-\u201b]"  # PowerShell takes curly ones for straight ones
_FAIL_SAFE = (
    r"(?: 2>/dev/null \|\| (?:true|echo '\{\}')|(?:; if \(-not \$\?\) \{ '\{\}' \})?; exit 0)$"
)
_OPERATORS = "();<>|&\n"


def quoted(words: list[str], shell: Shell) -> str:
    if shell == "sh":
        return shlex.join(words)
    if shell == "cmd":
        return subprocess.list2cmdline(words)
    return " ".join(map(_for_sh_and_powershell, words))


def fail_safe(command: str, shell: Shell, silence: str = "") -> str:
    """Return a hook's line that succeeds even if its program is missing or broken.

    Some clients stop work otherwise.
    """
    if shell == "sh":
        return f"{command} 2>/dev/null || " + (f"echo '{silence}'" if silence else "true")
    return command + (f"; if (-not $?) {{ '{silence}' }}" if silence else "") + "; exit 0"


def without_fail_safe(command: str) -> str:
    return re.sub(_FAIL_SAFE, "", command)


def _for_sh_and_powershell(word: str) -> str:
    """Quote only the characters that need it.

    To PowerShell, a program that starts with a quote is a mere string.
    """
    if not word or not (re.match(_PLAIN, word) or re.search(_APOSTROPHES, word)):
        return f"'{word}'"
    pieces = re.findall(
        f"({_PLAIN}+)|({_APOSTROPHES}+)|((?:(?!{_PLAIN}|{_APOSTROPHES}).)+)", word, re.DOTALL
    )
    return "".join(
        plain or (f'"{apostrophes}"' if apostrophes else f"'{other}'")
        for plain, apostrophes, other in pieces
    )


def words_of(hook: object) -> list[str]:
    """Return a hook's program and arguments, or nothing for a script of several commands, which is
    the user's own.
    """
    if not isinstance(hook, Mapping) or not isinstance(command := hook.get("command"), str):
        return []
    if isinstance(arguments := hook.get("args"), list):
        return [command, *map(str, arguments)]
    lexer = shlex.shlex(
        without_fail_safe(command.strip()).removeprefix("& "),
        posix=True,
        punctuation_chars=_OPERATORS,
    )
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    if os.name == "nt":
        lexer.escape = ""
    try:
        words = list(lexer)
    except ValueError:
        return []
    return [] if any(word and not word.strip(_OPERATORS) for word in words) else words


def is_ours(hook: object) -> bool:
    """Tell whether a hook runs ours and nothing else.

    Earlier releases' forms count, so that `setup` replaces them.
    """
    return _runs_our_hook(words_of(hook))


def wraps_ours(hook: object) -> bool:
    """Tell whether a hook is the user's own line that runs ours, as with a variable before it."""
    command = hook.get("command") if isinstance(hook, Mapping) else None
    if not isinstance(command, str) or is_ours(hook):
        return False
    return any(run.program in (HOOK, HOOK_MODULE) for run in runs_in(command))


def _runs_our_hook(words: list[str]) -> bool:
    program, *arguments = words or [""]
    if re.match(r"\w+=", program):
        return False
    name = bare_name(program).lower()
    return (
        name == HOOK
        or (name == NAME and arguments[:1] == ["hook"])
        or arguments[:3] in (["-P", "-m", HOOK_MODULE], ["-P", "-m", "mini_tars.cli.hooks"])
        or arguments[:4] == ["-P", "-m", "mini_tars", "hook"]
    )
