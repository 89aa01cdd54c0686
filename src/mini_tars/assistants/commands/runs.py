"""Every program that a line runs, at any depth: behind which wrappers, and in which folder."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mini_tars.assistants.commands.syntax import Shell, Simple, simple_commands
from mini_tars.assistants.commands.wrappers import Script, Unwrapped, Words, bare_name, unwrapped

_DEEPEST = 16  # wrappers and shells, one inside another
_LONGEST_SCRIPT = 100_000  # characters of a text that is handed to a shell
_HOME_VARIABLE = r"^\$(?:HOME|\{HOME\}|env:USERPROFILE)(?=[/\\]|$)"
_UNKNOWABLE = r"[$`\0]"  # in a path: a variable, a substitution, or what no path can hold
_ABSOLUTE = r"[/~]|[A-Za-z]:/"

_CHANGES_FOLDER = ("cd", "chdir", "set-location", "sl")
_PUSHES_FOLDER = ("pushd", "push-location")
_POPS_FOLDER = ("popd", "pop-location")
# By program, the options whose value is the folder that it works in.
_FOLDER_OPTIONS = {
    **dict.fromkeys(("git", "make", "cargo", "go", "ninja", "env"), "-C --directory --chdir"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "-C --dir --prefix --cwd"),
    **dict.fromkeys(("uv", "poetry"), "-C --directory"),
    "terraform": "-chdir",
}

# By subshell, the folders that it has been in. The last is the current one.
_Stacks = dict[tuple[int, ...], list[str]]


class Run(NamedTuple):
    """One program that a line runs."""

    command: Unwrapped
    source: Simple  # the simple command that it is a part of
    folder: str  # from where the line starts; "" if that cannot be told
    shells_folder: str  # the same, before an option such as `-C` has moved it
    outer: "Run | None" = None  # the wrapper that runs it

    @property
    def words(self) -> Words:
        return self.command.own

    @property
    def program(self) -> str:
        return bare_name(self.words[0]).lower() if self.words else ""

    def wrappers(self) -> list["Run"]:
        """Return the programs that it runs behind, from the outside in."""
        return [*self.outer.wrappers(), self.outer] if self.outer else []

    @property
    def is_guessing(self) -> bool:
        """Whether what it runs is only a guess, which a pattern does not make."""
        return self.command.wrapper.is_guessed

    @property
    def is_remote(self) -> bool:
        return any(run.command.wrapper.is_remote for run in self.wrappers())


def runs_in(line: str, shell: Shell = "bash") -> list[Run]:
    """Return the programs that a line runs, in order, each wrapper before what it runs."""
    return list(_runs_in_script(Script(line, shell), start=".", outer=None))


def joined(folder: str, path: str) -> str:
    """Return where a path leads from a folder, or "" if that depends on a variable."""
    path = re.sub(_HOME_VARIABLE, "~", path)
    path = path.replace("\\", "/")
    if re.search(_UNKNOWABLE, path):
        return ""
    if re.match(_ABSOLUTE, path):
        return path
    return posixpath.join(folder, path) if folder else ""


def _runs_in_script(script: Script, start: str, outer: Run | None) -> Iterator[Run]:
    stacks: _Stacks = {(): [start]}
    for simple in simple_commands(script.text, script.shell):
        stack = _stack_of(simple.subshells, stacks)
        yield from _runs_in_command(simple.words, simple, stack[-1], outer)
        _follow_change_of_folder(simple.words, stack)


def _stack_of(subshells: tuple[int, ...], stacks: _Stacks) -> list[str]:
    """Return a subshell's folders. A new one starts where the nearest one around it is."""
    nearest = subshells
    while nearest not in stacks:
        nearest = nearest[:-1]
    return stacks.setdefault(subshells, list(stacks[nearest]))


def _follow_change_of_folder(words: Words, stack: list[str]) -> None:
    """Move the stack of folders as a command such as `cd` would."""
    if not words:
        return
    program = words[0].lower()
    operands = (word for word in words[1:] if word == "-" or not word.startswith("-"))
    target = next(operands, "~")
    has_previous = len(stack) > 1
    if program in _POPS_FOLDER and has_previous:
        stack.pop()
    elif program in _CHANGES_FOLDER and target == "-":
        stack.append(stack[-2] if has_previous else "")
    elif program in _CHANGES_FOLDER or program in _PUSHES_FOLDER:
        stack.append(joined(stack[-1], target))


def _runs_in_command(words: Words, source: Simple, folder: str, outer: Run | None) -> Iterator[Run]:
    """Yield a command, and then what it runs."""
    command = unwrapped(words)
    run = Run(command, source, folder=folder, shells_folder=folder, outer=outer)
    if outer and run.is_remote:  # its own folders are none of ours
        run = run._replace(folder=outer.folder)
    else:
        run = run._replace(folder=_folder_after_options(run))
    yield run

    if len(run.wrappers()) >= _DEEPEST:
        return
    for inner_words in command.inner:
        yield from _runs_in_command(inner_words, source, run.folder, run)
    script = Script(_input_of(run)) if command.reads_a_script else command.script
    if script and 0 < len(script.text) <= _LONGEST_SCRIPT:
        yield from _runs_in_script(script, run.folder, run)


def _input_of(run: Run) -> str:
    """Return the text on a command's standard input, where the line itself holds that."""
    if run.source.input:
        return run.source.input
    writer = run.source.piped_from
    if writer and writer.words:
        program, *arguments = writer.words
        if program == "cat":
            return writer.input
        if program in ("echo", "printf"):
            text = " ".join(word for word in arguments if word not in ("-e", "-n"))
            return text.replace("\\n", "\n")
    outer = run.outer
    if outer and outer.command.script and outer.source is not run.source:
        return _input_of(outer)  # a script's commands have the input of the shell that runs it
    return ""


def _folder_after_options(run: Run) -> str:
    """Return the folder that options such as `-C DIR` lead a program to."""
    folder = run.folder
    if run.program not in _FOLDER_OPTIONS:
        return folder
    options = _FOLDER_OPTIONS[run.program].split()
    for before, word in pairwise(run.words):
        name, equals, value = word.partition("=")
        if before in options:
            folder = joined(folder, word)
        elif equals and name in options:
            folder = joined(folder, value)
        elif run.program == "git" and not word.startswith("-") and not equals:
            break  # at its subcommand: `git commit -C` is another option
    return folder
