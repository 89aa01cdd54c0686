"""Whether a pattern in `avoid` names a command.

A pattern reads as the command that it names: see docs/stops.md.
"""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import NamedTuple

from mini_tars.assistants.commands.runs import Run, runs_in
from mini_tars.assistants.commands.wrappers import Words, bare_name

_PLAIN_PROGRAM = r"\w[\w.+-]*"
_PLAIN_SUBCOMMAND = r"[A-Za-z][\w-]*"
_CMDLET = r"[A-Z][a-z]+-[A-Z]\w+"
_CLUSTER = r"-[A-Za-z]{2,6}"
_EXCEPTION = r"(?<!\S)!(\S+)"  # a word with which a command does not match the pattern
_HELP = {"--help", "-help", "-?", "/?"}

# Programs whose words are files, names or targets, in any order.
_WITHOUT_SUBCOMMANDS = set(
    """
    cat chgrp chmod chown cp curl dd df du find grep head kill killall less ln ls make mkdir mv
    mysql pkill psql rg rm rmdir rsync scp sed shred sqlite3 ssh tail tar tee touch truncate unlink
    unzip wget zip dropdb pytest del erase rd copy move remove-item mvn mvnw gradle gradlew
    """.split()
)
# Programs whose options are words after one dash, and so never clusters.
_WITHOUT_CLUSTERS = set(
    "find xcodebuild java go terraform ffmpeg gcc clang openssl keytool".split()
)
# Programs that only show or look for their words.
_QUOTING = set(
    "echo printf grep egrep rg ag ack man which type write-host write-output select-string".split()
)
# Programs in which `HEAD:main` names `main`, and `:app:publish` names `publish`.
_WITH_QUALIFIED_NAMES = {"git", "gradle", "gradlew"}
# Options that take no value in any program, so that the word after one may be the subcommand and no
# later one may.
_SWITCHES = r"""(?x)
      --no-.*
    | -[qvgrsyP]
    | --(?:quiet|silent|verbose|debug|global|recursive|yes|offline|bare|paginate)
"""
_MESSAGE_OPTIONS = r"-[a-z]*m|--(?:message|body|title|grep)"  # of git and gh
_SAME_FLAGS = {
    "rm": {"--recursive": "-r", "-R": "-r", "--force": "-f"},
    "git": {"--force": "-f", "--all": "-A"},
    "docker": {"--volumes": "-v"},
    "sed": {"--in-place": "-i"},
}


class _Command:
    """One program and its arguments, as a pattern sees them."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.program = run.program
        self._is_cmdlet = bool(run.words and re.fullmatch(_CMDLET, run.words[0]))

    @cached_property
    def arguments(self) -> Words:
        """The words after the program. Each `--flag=value` is two, and a message is none."""
        has_messages = self.program in ("git", "gh")
        arguments = []
        is_message = False
        for word in _without_gits_folder(self.run):
            if is_message:
                is_message = False
                continue
            parts = word.split("=", 1) if word.startswith("-") else [word]
            if has_messages and re.fullmatch(_MESSAGE_OPTIONS, parts[0]):
                arguments.append(parts[0])
                is_message = len(parts) == 1  # the next word is, unless this one holds it
            else:
                arguments += parts
        return arguments

    @cached_property
    def _spellings(self) -> set[str]:
        """Every word by which a pattern may name a part of this command."""
        spellings = {*self.run.source.assignments, *_redirections_of(self.run)}
        for wrapper in self.run.wrappers():
            outer_words = [*wrapper.source.assignments, *wrapper.words]
            spellings.update(word for word in outer_words if "=" in word)
        for word in self.arguments:
            spellings.update([word, _plain(word), *self._flags_in(word)])
            if self.program in _WITH_QUALIFIED_NAMES:
                spellings.add(word.rpartition(":")[2])
        if self._is_cmdlet:
            return {word.lower() for word in spellings}
        return spellings

    def _flags_in(self, word: str) -> Words:
        """Return a word as the flags that it stands for."""
        if self.program in _WITHOUT_CLUSTERS:
            return [re.sub("^--", "-", word)]
        if self.program == "sed":
            word = re.sub(r"^-i\W.*", "-i", word)  # with a backup's ending
        is_cluster = re.fullmatch(_CLUSTER, word) and not self._is_cmdlet
        flags = [f"-{letter}" for letter in word[1:]] if is_cluster else [word]
        same_flags = _SAME_FLAGS.get(self.program, {})
        return [same_flags.get(flag, flag) for flag in flags]

    def has(self, wanted: str) -> bool:
        """Tell whether the command has a word of a pattern, in any spelling."""
        if self._is_cmdlet:
            wanted = wanted.lower()
        if "*" in wanted:
            return any(_is_like(word, wanted) for word in self._spellings)
        if _plain(wanted) in self._spellings:
            return True
        return self._spellings.issuperset(self._flags_in(wanted))

    def possible_subcommands(self) -> Iterator[str]:
        """Yield the first word that is no option.

        After an option it may be a value, so then the next comes too.
        """
        may_be_a_value = False
        for word in self.run.words[1:]:
            if word.startswith("-"):
                may_be_a_value = "=" not in word and not re.fullmatch(_SWITCHES, word)
            elif word.startswith("+"):
                may_be_a_value = False
            else:
                yield word
                if not may_be_a_value:
                    return
                may_be_a_value = False

    def asks_for_help(self) -> bool:
        if self.arguments == ["--version"] or not _HELP.isdisjoint(self.arguments):
            return True
        if self.program in _WITHOUT_SUBCOMMANDS:  # there, `-h` is a host or "human"
            return False
        return self.arguments[-1:] == ["-h"] or self.arguments[:1] == ["help"]


def _without_gits_folder(run: Run) -> Words:
    """Return the words after the program, less the folder in `git -C DIR`, which is no operand."""
    if run.program == "git" and run.words[1:2] == ["-C"]:
        return ["-C", *run.words[3:]]
    return run.words[1:]


def _redirections_of(run: Run) -> Words:
    return [f">{_plain(target)}" for target in run.source.written]


class _Pattern(NamedTuple):
    parts: list[Run]  # the programs that must all be run
    exceptions: Words


@lru_cache(maxsize=10_000)
def _parsed_pattern(text: str) -> _Pattern:
    exceptions = re.findall(_EXCEPTION, text)
    command = re.sub(_EXCEPTION, "", text)
    runs = runs_in(command)
    if not runs:  # Bash takes `HUSKY=0` for no command at all
        runs = runs_in(f"export {command}")
    certain = [run for run in runs if not any(outer.is_guessing for outer in run.wrappers())]
    innermost = [run for run in certain if not any(inner.outer is run for inner in certain)]
    return _Pattern(innermost, exceptions)


class Line:
    """The programs that a line runs, ready for many patterns."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._commands = [_Command(run) for run in runs]
        self._by_program: dict[str, list[_Command]] = {}
        for command in self._commands:
            self._by_program.setdefault(command.program, []).append(command)

    def matching(self, text: str) -> list[Run]:
        """Return the runs that a pattern names.

        Of a pattern such as `curl * | sh`, every part must be there.
        """
        parts, exceptions = _parsed_pattern(text)
        runs = []
        for part in parts:
            program = _program_of(part.words[0]) if part.words else None
            commands = self._by_program.get(program, []) if program else self._commands
            of_part = [command.run for command in commands if _matches(part, exceptions, command)]
            if not of_part:
                return []
            runs += of_part
        return runs


@lru_cache(maxsize=10_000)
def _program_of(first_word: str) -> str | None:
    """Return the program that a pattern's first word names, or None if it may stand anywhere."""
    name = bare_name(first_word)
    if "*" in first_word or not re.fullmatch(_PLAIN_PROGRAM, name):
        return None
    return name.lower()


def _matches(part: Run, exceptions: Words, command: _Command) -> bool:
    """Tell whether one part of a pattern names a command, whose program is known to fit."""
    wanted = _Command(part)
    if any(command.has(word) for word in exceptions):
        return False
    if command.asks_for_help() and not wanted.asks_for_help():
        return False
    required = [*wanted.arguments, *part.source.assignments, *_redirections_of(part)]
    if not all(command.has(word) for word in required):
        return False
    if not _has_wrappers_of(part, command.run):
        return False

    if not part.words:
        return True
    if not _program_of(part.words[0]):
        return _stands_anywhere(part.words[0], command)
    is_a_bare_program = not required and not part.outer
    if is_a_bare_program:  # `python` does not name `uv run python`
        return not any(outer.command.wrapper.is_runner for outer in command.run.wrappers())
    return _has_subcommand_of(part, command)


def _stands_anywhere(word: str, command: _Command) -> bool:
    """Tell whether a pattern's word is a command's program or one of its arguments."""
    if command.program in _QUOTING or not command.run.words:
        return False
    if command.has(word):
        return True
    program = command.run.words[0]
    return _is_like(_plain(program), word) or _is_like(bare_name(program), word)


def _has_subcommand_of(part: Run, command: _Command) -> bool:
    """Tell whether a command has the pattern's subcommand in its place, if there is one."""
    if len(part.words) < 2 or command.program in _WITHOUT_SUBCOMMANDS:
        return True
    second_word = part.words[1]
    if not re.fullmatch(_PLAIN_SUBCOMMAND, second_word):
        return True
    return second_word in command.possible_subcommands()


def _has_wrappers_of(part: Run, run: Run) -> bool:
    """Tell whether a run is behind each wrapper that the pattern has, as in `sudo pip install`."""
    return _names_of_wrappers(part) <= _names_of_wrappers(run)


def _names_of_wrappers(run: Run) -> set[str]:
    return {wrapper.command.name or wrapper.program for wrapper in run.wrappers()}


def _is_like(word: str, wanted: str) -> bool:
    """Compare with a word in which `*` stands for any characters, and nothing else is special."""
    only_stars = re.sub(r"[\[?]", r"[\g<0>]", _plain(wanted))
    return fnmatchcase(word, only_stars)


def _plain(word: str) -> str:
    """Return a word that may be a path with forward slashes, and no `./` before or `/` after."""
    plain = word.replace("\\", "/").removeprefix("./").rstrip("/")
    return plain or word[:1]
