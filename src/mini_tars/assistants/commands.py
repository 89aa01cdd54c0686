"""Reading the command lines that an assistant sends to its shell. Nothing is ever run or expanded."""

import re
from fnmatch import fnmatchcase
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

Words = list[str]

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd")
_SCRIPT_FLAG = r"-[a-z]*c[a-z]*|-Command|/[cC]"
_BEFORE_A_PROGRAM = (  # settings, keywords, and the programs that run another, with their flags and numbers
    r"\w+=.*|[->].*|\d+[smh]?|if|then|else|do|[{!]"
    r"|(?:.*/)?(?:sudo|env|time|timeout|nohup|command|exec|xargs|uv|poetry|run|npx|python[\d.]*|node|ruby|php)"
    rf"|(?:.*/)?(?:{'|'.join(_SHELLS)})"
)
_READERS = "awk bat cat diff egrep gc get-content grep head jq less more nl rg sed select-string tac tail type yq"
_GIT_READERS = ("blame", "diff", "grep", "log", "show")

_TOKEN = re.compile(
    r"""(?P<blank>(?:[^\S\n]|\\\r?\n)+|\#[^\n]*)
    |(?P<here_document><<(?!<)-?[ \t]*)
    |(?P<group>[<>]?\()
    |(?P<redirection>(?:\d*>[>&|]?|&>>?|<<<)[ \t]*)
    |(?P<input><)
    |(?P<end>[;&|\n)])
    |(?P<word>)""",
    re.VERBOSE,
)
# A backslash before a letter stays, since on Windows it parts a path.
_PIECE = re.compile(
    r"""(?P<group>\$\(|`)|\$'((?:[^'\\]|\\.)*+)'|'([^']*)'|\\\r?\n|\\([^\w.])|([^\s;&|()<>'"`$\\]+|[$\\])"""
)
_QUOTED_PIECE = re.compile(r"""(?P<group>\$\(|`)|\\([$`"\\])|([^"`$\\]+|[$\\])""")


def simple_commands(line: str) -> list[Words]:
    """Return the words of each simple command in a line, at any depth, or nothing if the line cannot be parsed."""
    try:
        scanner = _Scanner(line)
        scanner.read_until("")
        inner = [each for words in scanner.commands for each in simple_commands(_script_in(words))] if line else []
    except (ValueError, RecursionError):
        return []
    return scanner.commands + inner


def bare_name(word: str) -> str:
    """Return a program's name without its folder, or its ending on Windows."""
    return re.sub(r"(?i)\.(?:exe|cmd|bat)$", "", word.replace("\\", "/").rpartition("/")[2])


class Reading(NamedTuple):
    """A word that may name a file that is read."""

    word: str
    folder: str  # where the line has moved to with `cd`


def readings(line: str) -> list[Reading]:
    """Return the arguments of the commands that show a file's content, such as `cat`, `sed` and `rg`."""
    found, folder = [], "."
    for words in simple_commands(line):
        start = _program_at(words)
        program, arguments = bare_name(words[start]).lower(), _operands(words[start:])
        if program == "cd" and arguments:
            folder = arguments[0] if re.match(r"[/~]|\w:", arguments[0]) else f"{folder}/{arguments[0]}"
        elif _reads(words[start:]):
            found += [Reading(word, folder) for word in arguments]
    return found


class CommandLine:
    """A line that patterns such as `git push --force` are tried on."""

    def __init__(self, line: str) -> None:
        self.text, self._has_text = line, cache(line.__contains__)

    def matches(self, pattern: str) -> bool:
        """Tell whether one simple command has all the pattern's words, in any order. `*` stands for any characters."""
        if not all(map(self._has_text, _pieces_of(pattern))):  # so that most lines, however long, are never parsed
            return False
        parts = [_as_pattern(words) for words in simple_commands(pattern) or [pattern.split()]]
        return all(any(all(_is_among(word, each) for word in words) for each in self._commands) for words in parts)

    @cached_property
    def _commands(self) -> list[set[str]]:
        """The words of each simple command, with the bare names of its programs and of each `--flag=value`."""
        commands = []
        for words in simple_commands(self.text):
            flags = (word.partition("=")[0] for word in words if word.startswith("-"))
            programs = (word for word in words[: _program_at(words) + 1] if not re.search("[>=]", word))
            commands.append({*words, *map(_plain, words), *flags, *map(bare_name, programs)})
        return commands


@lru_cache(maxsize=10_000)
def _pieces_of(pattern: str) -> Words:
    return [piece for word in pattern.split() for piece in re.findall(r"[\w-]+", bare_name(word.rstrip("/")))]


def only_reads(line: str) -> bool:
    """Tell whether a line does nothing but show files, so that an error in its output is no failure of its own."""
    commands = simple_commands(line)
    return bool(commands) and all(_reads(words[_program_at(words) :]) or words[0] == "cd" for words in commands)


def _reads(words: Words) -> bool:
    program = bare_name(words[0]).lower()
    return program in _READERS.split() or (program == "git" and next(iter(_operands(words)), "") in _GIT_READERS)


def _operands(words: Words) -> Words:
    return [word for word in words[1:] if not word.startswith(("-", ">"))]


def _as_pattern(words: Words) -> Words:
    return [_plain(word) if at or re.search("[*>]", word) else bare_name(_plain(word)) for at, word in enumerate(words)]


def _plain(word: str) -> str:
    return word.removeprefix("./").rstrip("/") or word


def _is_among(wanted: str, words: set[str]) -> bool:
    if "*" not in wanted:
        return wanted in words
    with_only_stars = re.sub(r"[\[?]", r"[\g<0>]", wanted)
    return any(fnmatchcase(word, with_only_stars) for word in words)


def _program_at(words: Words) -> int:
    return next((at for at, word in enumerate(words) if not re.fullmatch(_BEFORE_A_PROGRAM, word)), 0)


def _script_in(words: Words) -> str:
    """Return the script that a command hands to a shell, as in `bash -c SCRIPT`, or ""."""
    flags = (at for at, word in enumerate(words[:-1]) if re.fullmatch(_SCRIPT_FLAG, word))
    return next(
        (words[at + 1] for at in flags if any(bare_name(word) in _SHELLS for word in words[max(at - 4, 0) : at])), ""
    )


class _Scanner:
    """Splits a line as a POSIX shell would. Raises `ValueError` at a quote or bracket that is never closed.

    A redirection becomes one word: `>` and its target.
    """

    def __init__(self, line: str) -> None:
        self._line, self._at = line, 0
        self._delimiters: list[str] = []  # of the here-documents that start on the next line
        self.commands: list[Words] = []

    def read_until(self, closer: str) -> None:
        """Read commands up to `closer`, or with "" to the end."""
        words: Words = []
        while self._line[self._at : self._at + 1] != closer:
            token = self._take(_TOKEN)
            if token.lastgroup == "word":
                words.append(self._word(closer))
            elif token.lastgroup == "here_document":
                self._delimiters.append(self._word(closer))
            elif token.lastgroup == "redirection" and self._line[self._at : self._at + 1] not in "<>":
                words.append(">" + _plain(self._word(closer)))
            elif token.lastgroup == "group":
                self.read_until(")")
            elif token.lastgroup == "end":
                self.commands += [words] if words else []
                words = []
                while token[0] == "\n" and self._delimiters:
                    self._take(re.compile(rf"(?ms).*?(?:^\t*{re.escape(self._delimiters.pop(0))}\r?$|\Z)"))
        self._at += len(closer)
        self.commands += [words] if words else []

    def _word(self, closer: str) -> str:
        pieces, start, is_quoted = [], self._at, False
        while is_quoted or self._line[self._at : self._at + 1] != closer:
            if self._line.startswith('"', self._at):
                self._at, is_quoted = self._at + 1, not is_quoted
            elif piece := (_QUOTED_PIECE if is_quoted else _PIECE).match(self._line, self._at):
                self._at = piece.end()
                if piece["group"]:
                    self.read_until("`" if piece[0] == "`" else ")")
                pieces.append("$()" if piece["group"] else piece[piece.lastindex] if piece.lastindex else "")
            else:
                break
        if is_quoted or self._at == start:
            raise ValueError
        return "".join(pieces)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self._line, self._at)):
            raise ValueError
        self._at = found.end()
        return found
