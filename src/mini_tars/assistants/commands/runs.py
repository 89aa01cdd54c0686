"""Every program that a line runs, at any depth: behind which wrappers, and in which folder."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from mini_tars.assistants.commands.syntax import Shell, Simple, simple_commands
from mini_tars.assistants.commands.wrappers import Script, Unwrapped, Words, bare_name, unwrapped

_DEEPEST = 16  # wrappers and shells, one inside another
_LONGEST_SCRIPT = 100_000  # characters of a text that is handed to a shell
_CHANGES_FOLDER = ("cd", "chdir", "set-location", "sl")
_PUSHES, _POPS = ("pushd", "push-location"), ("popd", "pop-location")
_FOLDER_OPTIONS = {
    **dict.fromkeys(("git", "make", "cargo", "go", "ninja", "env"), "-C --directory --chdir"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "-C --dir --prefix --cwd"),
    **dict.fromkeys(("uv", "poetry"), "-C --directory"),
    "terraform": "-chdir",
}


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
    return list(_runs_in(Script(line, shell), ".", None))


def _runs_in(script: Script, start: str, outer: Run | None) -> Iterator[Run]:
    # by subshell: those left with `pushd`, then its own
    folders: dict[tuple[int, ...], list[str]] = {(): [start]}
    for simple in simple_commands(script.text, script.shell):
        stack = _stack_of(simple.subshells, folders)
        yield from _behind(simple.words, simple, stack[-1], outer)
        _follow(simple.words, stack)


def _stack_of(subshells: tuple[int, ...], folders: dict[tuple[int, ...], list[str]]) -> list[str]:
    """Return a subshell's folders. A new one starts where the nearest one around it is."""
    around = subshells
    while around not in folders:
        around = around[:-1]
    return folders.setdefault(subshells, list(folders[around]))


def _follow(words: Words, stack: list[str]) -> None:
    """Move the stack of folders as a command such as `cd` would."""
    program = words[0].lower() if words else ""
    target = next((word for word in words[1:] if word == "-" or not word.startswith("-")), "~")
    if program in _POPS and len(stack) > 1:
        stack.pop()
    elif program in _CHANGES_FOLDER and target == "-":
        stack.append(stack[-2] if len(stack) > 1 else "")
    elif program in (*_CHANGES_FOLDER, *_PUSHES):
        stack.append(joined(stack[-1], target))


def joined(folder: str, path: str) -> str:
    """Return where a path leads from a folder, or "" if that depends on a variable."""
    path = re.sub(r"^\$(?:HOME|\{HOME\}|env:USERPROFILE)(?=[/\\]|$)", "~", path).replace("\\", "/")
    if re.search(r"[$`\0]", path):
        return ""
    if re.match(r"[/~]|[A-Za-z]:/", path):
        return path
    return posixpath.join(folder, path) if folder else ""


def _behind(words: Words, source: Simple, folder: str, outer: Run | None) -> Iterator[Run]:
    """Yield a command, and then what it runs."""
    command = unwrapped(words) if words else Unwrapped([])
    run = Run(command, source, folder, folder, outer)
    run = run._replace(folder=outer.folder if outer and run.is_remote else _moved_by_options(run))
    yield run
    if len(run.wrappers()) >= _DEEPEST:
        return
    for inner in command.inner:
        yield from _behind(inner, source, run.folder, run)
    script = Script(_input_of(run)) if command.reads_a_script else command.script
    if script and 0 < len(script.text) <= _LONGEST_SCRIPT:
        yield from _runs_in(script, run.folder, run)


def _input_of(run: Run) -> str:
    """Return the text on a command's standard input, where the line itself holds that."""
    source = run.source
    if source.input:
        return source.input
    earlier = source.piped_from
    if earlier and earlier.words[:1] == ["cat"]:
        return earlier.input
    if earlier and earlier.words[:1] in (["echo"], ["printf"]):
        return " ".join(word for word in earlier.words[1:] if word not in ("-e", "-n")).replace(
            "\\n", "\n"
        )
    return (
        _input_of(run.outer)
        if run.outer and run.outer.source is not source and run.outer.command.script
        else ""
    )


def _moved_by_options(run: Run) -> str:
    """Return the folder that options such as `-C DIR` lead a program to."""
    options, folder = _FOLDER_OPTIONS.get(run.program, "").split(), run.folder
    is_value = False
    for word in run.words[1:] if options else ():
        name, equals, value = word.partition("=")
        if is_value or (equals and name in options):
            folder = joined(folder, word if is_value else value)
        elif (
            run.program == "git" and not word.startswith("-") and not equals
        ):  # `git commit -C` is another option
            break
        is_value = word in options
    return folder
