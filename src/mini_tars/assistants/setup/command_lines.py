"""The command lines of hooks: quoting one, splitting one, and telling ours from a user's own."""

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
_OTHER = f"(?!{_PLAIN}|{_APOSTROPHES})."
_PIECE_OF_A_WORD = f"(?s)({_PLAIN}+)|({_APOSTROPHES}+)|((?:{_OTHER})+)"

_SHS_FAIL_SAFE = r" 2>/dev/null \|\| (?:true|echo '\{\}')"
_POWERSHELLS_FAIL_SAFE = r"(?:; if \(-not \$\?\) \{ '\{\}' \})?; exit 0"
_FAIL_SAFE = f"(?:{_SHS_FAIL_SAFE}|{_POWERSHELLS_FAIL_SAFE})$"
_OPERATORS = "();<>|&\n"


def quoted(words: list[str], shell: Shell) -> str:
    """Return the line that gives a shell these words."""
    if shell == "sh":
        return shlex.join(words)
    if shell == "cmd":
        return subprocess.list2cmdline(words)
    return " ".join(_for_sh_and_powershell(word) for word in words)


def fail_safe(command: str, shell: Shell, silence: str = "") -> str:
    """Return a hook's line that succeeds even if its program is missing or broken.

    Some clients stop work otherwise.
    """
    if shell == "sh":
        fallback = f"echo '{silence}'" if silence else "true"
        return f"{command} 2>/dev/null || {fallback}"
    if silence:
        return f"{command}; if (-not $?) {{ '{silence}' }}; exit 0"
    return f"{command}; exit 0"


def without_fail_safe(command: str) -> str:
    return re.sub(_FAIL_SAFE, "", command)


def _for_sh_and_powershell(word: str) -> str:
    """Quote only the characters that need it.

    To PowerShell, a program that starts with a quote is a mere string.
    """
    if not re.match(_PLAIN, word) and not re.search(_APOSTROPHES, word):
        return f"'{word}'"
    pieces = []
    for plain, apostrophes, special in re.findall(_PIECE_OF_A_WORD, word):
        if plain:
            pieces.append(plain)
        elif apostrophes:
            pieces.append(f'"{apostrophes}"')
        else:
            pieces.append(f"'{special}'")
    return "".join(pieces)


def words_of(hook: object) -> list[str]:
    """Return a hook's program and arguments.

    A script of several commands has none: it is the user's own.
    """
    if not isinstance(hook, Mapping):
        return []
    command = hook.get("command")
    if not isinstance(command, str):
        return []
    arguments = hook.get("args")
    if isinstance(arguments, list):
        return [command, *map(str, arguments)]
    line = without_fail_safe(command.strip()).removeprefix("& ")
    words = _split(line)
    has_an_operator = any(word and not word.strip(_OPERATORS) for word in words)
    return [] if has_an_operator else words


def _split(line: str) -> list[str]:
    """Return a line's words and operators, or nothing if its quotes do not close."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace = " \t"
    lexer.whitespace_split = True
    lexer.commenters = ""
    if os.name == "nt":
        lexer.escape = ""
    try:
        return list(lexer)
    except ValueError:
        return []


def is_ours(hook: object) -> bool:
    """Tell whether a hook runs ours and nothing else.

    Earlier releases' forms count, so that `setup` replaces them.
    """
    words = words_of(hook)
    if not words:
        return False
    program, *arguments = words
    if re.match(r"\w+=", program):  # a variable that the user has put before it
        return False
    name = bare_name(program).lower()
    return (
        name == HOOK
        or (name == NAME and arguments[:1] == ["hook"])
        or arguments[:3] == ["-P", "-m", HOOK_MODULE]
        or arguments[:3] == ["-P", "-m", "mini_tars.cli.hooks"]
        or arguments[:4] == ["-P", "-m", "mini_tars", "hook"]
    )


def wraps_ours(hook: object) -> bool:
    """Tell whether a hook is the user's own line that runs ours, as with a variable before it."""
    command = hook.get("command") if isinstance(hook, Mapping) else None
    if not isinstance(command, str) or is_ours(hook):
        return False
    return any(run.program in (HOOK, HOOK_MODULE) for run in runs_in(command))
