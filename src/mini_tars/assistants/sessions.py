"""Records of the facts shown to each session, so that none is shown twice. One that cannot be kept is no failure.

A record is a file that is only appended to, with an id or a mark on each line. Hooks that run at once need no lock:
each appends what it wants to show, and leaves out what it then finds before its own lines.
"""

import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from mini_tars.common import folders

SAID_FOR_PROMPTS = 20
KEPT_DAYS = 7
KEPT_RECORDS = 500

# What stands before an id: how its fact was shown.
BRIEFED, OFFERED, AFTER_FAILURE = b"", b"o", b"e"
_STOPPED, _WAIVED = b"s", b"w"
_PROMPT, _FRESH_START, _FAILURE, _LOSS, _OWN_MEMORY = b"p", b"c", b"f", b"l", b"m"


class Session:
    """The record of one session with one database: the ids shown, and marks for prompts, fresh starts and warnings."""

    def __init__(self, name: str | None, database: Path) -> None:
        """Locate the record, or keep none if there is no name. Each database has its own, as ids differ by database."""
        key = f"{name} {database}".encode("utf-8", "backslashreplace")
        self._file = _folder() / f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}" if name else None

    def shown(self, how: bytes) -> set[int]:
        """Return the ids that were shown in this way, and still count as shown."""
        return _shown_in(self._lines(), how)

    def claim(self, how: bytes, ids: Iterable[int]) -> set[int]:
        """Record these ids as shown in this way, and return those that no hook has shown so already."""
        if not (wanted := set(ids) - self.shown(how)):
            return wanted
        return wanted - _shown_in(self._append(*(b"%b%d" % (how, each) for each in wanted)), how)

    def stops(self, ids: Iterable[int], command: str) -> set[int]:
        """Return those of these facts that are to stop a command. Sending a stopped command again waives its facts."""
        stopped = b"%b%08x:" % (_STOPPED, zlib.crc32(command.strip().encode("utf-8", "replace")))
        standing = set(ids) - self.shown(_WAIVED)
        waived = self.claim(_WAIVED, standing & self.shown(stopped))
        self.claim(stopped, standing - waived)
        return (standing - waived) & self.shown(stopped)  # a stop that cannot be recorded could never be waived

    def count_prompt(self, fingerprint: bytes) -> None:
        self._append(_PROMPT + fingerprint)

    def earlier_prompts(self) -> list[bytes]:
        """Return the fingerprints of the last prompts, without the one at hand."""
        return [line[1:] for line in self._lines() if line.startswith(_PROMPT)][-SAID_FOR_PROMPTS - 1 : -1]

    def claim_own_memory(self) -> bool:
        """Record that the model wrote to its client's own memory, and tell whether that is new for this prompt."""
        since_prompt = takewhile(lambda line: not line.startswith(_PROMPT), reversed(self._append(_OWN_MEMORY)))
        return _OWN_MEMORY not in since_prompt

    def start_afresh(self) -> None:
        self._append(_FRESH_START)

    def claim_failure(self) -> bool:
        """Record a failure, and tell whether it is the session's first."""
        return self._claim_once(_FAILURE)

    def claim_loss(self) -> bool:
        """Record that the session is told of lost facts, and tell whether that is the first time."""
        return self._claim_once(_LOSS)

    def knows_of_loss(self) -> bool:
        return _LOSS in self._lines()

    def _claim_once(self, mark: bytes) -> bool:
        return mark not in self._lines() and mark not in self._append(mark)

    def _lines(self) -> list[bytes]:
        with suppress(OSError):
            return self._file.read_bytes().split() if self._file else []
        return []

    def _append(self, *lines: bytes) -> list[bytes]:
        """Append the lines to the record, and return those that it held before them."""
        if not self._file:
            return []
        data = b"".join(line + b"\n" for line in lines)
        with suppress(OSError):
            if not self._file.exists():
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                _prune()
            with open(self._file, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(data)
                start = file.tell() - len(data)
                file.seek(0)
                return file.read(start).split()
        return []


def note_run(client: str) -> None:
    """Record that a client has run a hook, as the time of an empty file."""
    with suppress(OSError):
        (folder := folders.cache() / "clients").mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / client).touch(0o600)


def last_run(client: str) -> float | None:
    with suppress(OSError):
        return (folders.cache() / "clients" / client).stat().st_mtime
    return None


def _folder() -> Path:
    return folders.cache() / "sessions"


def _shown_in(lines: list[bytes], how: bytes) -> set[int]:
    """Return the ids. A fresh start drops all but waivers and failures, and an offer lasts some prompts at most."""
    shown, prompts, is_lasting = set(), 0, how in (_WAIVED, AFTER_FAILURE)
    for line in reversed(lines):
        prompts += line.startswith(_PROMPT)
        if (line == _FRESH_START and not is_lasting) or (how == OFFERED and prompts >= SAID_FOR_PROMPTS):
            break
        if line.startswith(how) and line[len(how) :].isdigit() and len(line) < 30:
            shown.add(int(line[len(how) :]))
    return shown


def _prune() -> None:
    with suppress(OSError), os.scandir(_folder()) as entries:
        newest_first = sorted(((entry.stat().st_mtime, entry.path) for entry in entries), reverse=True)
        for place, (modified, path) in enumerate(newest_first):
            if place >= KEPT_RECORDS or modified < time.time() - KEPT_DAYS * 86_400:
                os.unlink(path)
