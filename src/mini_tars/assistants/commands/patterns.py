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
_CLUSTER = r"-[A-Za-z]{2,6}"
_HELP = {"--help", "-help", "-?", "/?"}

# Programs whose words are files, names or targets, in any order.
_WITHOUT_SUBCOMMANDS = {
    *"""cat chgrp chmod chown cp curl dd df du find grep head kill killall less ln ls make mkdir mv mysql pkill psql rg
    rm rmdir rsync scp sed shred sqlite3 ssh tail tar tee touch truncate unlink unzip wget zip dropdb pytest del erase
    rd copy move remove-item mvn mvnw gradle gradlew""".split()
}
# Programs whose options are words after one dash, and so never clusters.
_WITHOUT_CLUSTERS = {*"find xcodebuild java go terraform ffmpeg gcc clang openssl keytool".split()}
# Programs that only show or look for their words.
_QUOTING = {
    *"echo printf grep egrep rg ag ack man which type write-host write-output select-string".split()
}
# Options that take no value in any program, so that the word after one may be the subcommand and no
# later one may.
_SWITCHES = (
    r"--no-.*|-[qvgrsyP]|--(?:quiet|silent|verbose|debug|global|recursive|yes|offline|bare|"
    r"paginate)"
)
_MESSAGE_OPTIONS = r"-[a-z]*m|--(?:message|body|title|grep)"
_SAME_FLAGS = {
    "rm": {"--recursive": "-r", "-R": "-r", "--force": "-f"},
    "git": {"--force": "-f", "--all": "-A"},
    "docker": {"--volumes": "-v"},
    "sed": {"--in-place": "-i"},
}
# Programs in which `HEAD:main` names `main`, and `:app:publish` names `publish`.
_WITH_QUALIFIED_NAMES = {"git", "gradle", "gradlew"}


class _Words:
    """A command's words after its program, as a pattern sees them."""

    def __init__(self, run: Run) -> None:
        self.run, self.program = run, run.program
        self._is_cmdlet = re.fullmatch(r"[A-Z][a-z]+-[A-Z]\w+", run.words[0] if run.words else "")

    @cached_property
    def words(self) -> Words:
        """Each `--flag=value` is two words, and a commit's message is none."""
        words: Words = []
        is_message = False
        for word in _without_gits_folder(self.run):
            parts = word.split("=", 1) if word.startswith("-") else [word]
            takes_message = self.program in ("git", "gh") and re.fullmatch(
                _MESSAGE_OPTIONS, parts[0]
            )
            if not is_message:
                words += parts[:1] if takes_message else parts
            is_message = bool(takes_message) and len(parts) == 1 and not is_message
        return words

    @cached_property
    def _all(self) -> set[str]:
        outer = [
            word
            for run in self.run.wrappers()
            for word in (*run.source.assignments, *run.words)
            if "=" in word
        ]
        redirections = (f">{_plain(target)}" for target in self.run.source.written)
        found = {
            *self.words,
            *map(_plain, self.words),
            *self.run.source.assignments,
            *outer,
            *redirections,
        }
        found |= {flag for word in self.words for flag in self._flags_in(word)}
        if self.program in _WITH_QUALIFIED_NAMES:
            found |= {word.rpartition(":")[2] for word in self.words}
        return {word.lower() for word in found} if self._is_cmdlet else found

    def _flags_in(self, word: str) -> Words:
        """Return a word as the flags that it stands for."""
        if self.program in _WITHOUT_CLUSTERS:
            return [re.sub("^--", "-", word)]
        if self.program == "sed":
            word = re.sub(r"^-i\W.*", "-i", word)  # with a backup's ending
        is_cluster = re.fullmatch(_CLUSTER, word) and not self._is_cmdlet
        flags = [f"-{letter}" for letter in word[1:]] if is_cluster else [word]
        same = _SAME_FLAGS.get(self.program, {})
        return [same.get(flag, flag) for flag in flags]

    def has(self, wanted: str) -> bool:
        wanted = wanted.lower() if self._is_cmdlet else wanted
        if "*" in wanted:
            return any(_is_like(word, wanted) for word in self._all)
        return _plain(wanted) in self._all or all(
            flag in self._all for flag in self._flags_in(wanted)
        )

    def possible_subcommands(self) -> Iterator[str]:
        """Yield the first word that is no option.

        After an option it may be a value, so then the next comes too.
        """
        may_be_a_value = False
        for word in self.run.words[1:]:
            if word.startswith(("-", "+")):
                may_be_a_value = (
                    word.startswith("-") and "=" not in word and not re.fullmatch(_SWITCHES, word)
                )
                continue
            yield word
            if not may_be_a_value:
                return
            may_be_a_value = False

    def asks_for_help(self) -> bool:
        has_subcommands = self.program not in _WITHOUT_SUBCOMMANDS
        # elsewhere, `-h` is a host or "human"
        is_short = has_subcommands and self.words[-1:] == ["-h"]
        is_subcommand = has_subcommands and self.words[:1] == ["help"]
        return (
            is_short
            or is_subcommand
            or self.words == ["--version"]
            or not _HELP.isdisjoint(self.words)
        )


def _without_gits_folder(run: Run) -> Words:
    """Return the words after the program, less the folder of `git -C DIR`, which is no path that
    git is given.
    """
    is_moved = run.program == "git" and run.words[1:2] == ["-C"]
    return ["-C", *run.words[3:]] if is_moved else run.words[1:]


class Pattern(NamedTuple):
    parts: list[Run]  # the programs that must all be run
    exceptions: Words

    @staticmethod
    @lru_cache(maxsize=10_000)
    def of(text: str) -> "Pattern":
        exceptions = [word[1:] for word in text.split() if re.match(r"!\S", word)]
        command = re.sub(r"(?<!\S)!\S+", "", text)
        # Bash takes `HUSKY=0` for no command at all.
        every_run = runs_in(command) or runs_in(f"export {command}")
        runs = [run for run in every_run if not any(outer.is_guessing for outer in run.wrappers())]
        wrappers = [run.outer for run in runs]
        return Pattern(
            [run for run in runs if not any(run is wrapper for wrapper in wrappers)], exceptions
        )


class Line:
    """The programs that a line runs, ready for many patterns."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._all = list(map(_Words, runs))
        self._by_program: dict[str, list[_Words]] = {}
        for command in self._all:
            self._by_program.setdefault(command.program, []).append(command)

    def matching(self, text: str) -> list[Run]:
        """Return the runs that a pattern names.

        Of a pattern such as `curl * | sh`, every part must be there.
        """
        pattern = Pattern.of(text)
        found: list[Run] = []
        for part in pattern.parts:
            program = _program_of(part.words[0]) if part.words else None
            candidates = self._by_program.get(program, []) if program else self._all
            matching = [each.run for each in candidates if _matches(part, pattern.exceptions, each)]
            if not matching:
                return []
            found += matching
        return found


@lru_cache(maxsize=10_000)
def _program_of(first_word: str) -> str | None:
    """Return the program that a pattern's first word names, or None if that word may stand
    anywhere.
    """
    name = bare_name(first_word)
    return name.lower() if re.fullmatch(_PLAIN_PROGRAM, name) and "*" not in first_word else None


def _matches(part: Run, exceptions: Words, command: _Words) -> bool:
    wanted = _Words(part)
    if any(map(command.has, exceptions)) or (
        command.asks_for_help() and not wanted.asks_for_help()
    ):
        return False
    required = [
        *wanted.words,
        *part.source.assignments,
        *(f">{_plain(target)}" for target in part.source.written),
    ]
    if not all(map(command.has, required)) or not _has_wrappers_of(part, command.run):
        return False
    if not part.words:
        return True
    if not _program_of(part.words[0]):
        return _stands_anywhere(part.words[0], command)
    if not required and not part.outer:
        return not any(run.command.wrapper.is_runner for run in command.run.wrappers())
    second = part.words[1] if len(part.words) > 1 else ""
    is_subcommand = (
        re.fullmatch(_PLAIN_SUBCOMMAND, second) and command.program not in _WITHOUT_SUBCOMMANDS
    )
    return not is_subcommand or second in command.possible_subcommands()


def _stands_anywhere(word: str, command: _Words) -> bool:
    if command.program in _QUOTING or not command.run.words:
        return False
    program = command.run.words[0]
    return (
        command.has(word) or _is_like(_plain(program), word) or _is_like(bare_name(program), word)
    )


def _has_wrappers_of(part: Run, run: Run) -> bool:
    """Tell whether a run is behind each wrapper that the pattern itself has, as in `sudo pip
    install`.
    """
    names = {wrapper.command.name or wrapper.program for wrapper in run.wrappers()}
    return all((wrapper.command.name or wrapper.program) in names for wrapper in part.wrappers())


def _is_like(word: str, wanted: str) -> bool:
    """Compare with a word in which `*` stands for any characters."""
    return fnmatchcase(word, re.sub(r"[\[?]", r"[\g<0>]", _plain(wanted)))


def _plain(word: str) -> str:
    plain = word.replace("\\", "/").removeprefix("./").rstrip("/")
    return plain or word[:1]
