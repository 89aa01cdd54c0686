"""Records of the facts shown to each session, so that none is shown twice. One that cannot be kept is no failure.

A record is a file that is only appended to, with an id or a mark on each line. Hooks that run at once need no lock:
each appends what it wants to show, and leaves out what it then finds before its own lines.
"""

import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mini_tars.common import folders

SAID_FOR_PROMPTS = 20
KEPT_DAYS = 7
KEPT_RECORDS = 500

_PROMPT, _FRESH_START, _FAILURE, _LOSS = b"p", b"c", b"f", b"l"


class Session:
    """The record of one session with one database: the ids shown, and marks for prompts, fresh starts and warnings."""

    def __init__(self, name: str | None, database: Path) -> None:
        """Locate the record, or keep none if there is no name. Each database has its own, as ids differ by database."""
        key = f"{name} {database}".encode("utf-8", "backslashreplace")
        self._file = _folder() / f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}" if name else None

    def shown(self) -> set[int]:
        """Return the ids shown since the last fresh start, within the last `SAID_FOR_PROMPTS` prompts."""
        with suppress(OSError):
            return _shown_in(self._file.read_bytes()) if self._file else set()
        return set()

    def claim(self, ids: Iterable[int]) -> set[int]:
        """Record these ids as shown, and return those that no other hook has shown meanwhile."""
        wanted = set(ids)
        return wanted - _shown_in(self._append(*(b"%d" % each for each in wanted))) if wanted else wanted

    def count_prompt(self) -> None:
        self._append(_PROMPT)

    def start_afresh(self) -> None:
        self._append(_FRESH_START)

    def claim_failure(self) -> bool:
        """Record a failure, and tell whether it is the session's first."""
        return self._claim_once(_FAILURE)

    def claim_loss(self) -> bool:
        """Record that the session is told of lost facts, and tell whether that is the first time."""
        return self._claim_once(_LOSS)

    def knows_of_loss(self) -> bool:
        return self._has(_LOSS)

    def _claim_once(self, mark: bytes) -> bool:
        return not self._has(mark) and mark not in self._append(mark).split()

    def _has(self, mark: bytes) -> bool:
        with suppress(OSError):
            return bool(self._file and mark in self._file.read_bytes().split())
        return False

    def _append(self, *lines: bytes) -> bytes:
        """Append the lines to the record, and return what it held before them."""
        if not self._file:
            return b""
        data = b"".join(line + b"\n" for line in lines)
        with suppress(OSError):
            if not self._file.exists():
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                _prune()
            with open(self._file, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(data)
                start = file.tell() - len(data)
                file.seek(0)
                return file.read(start)
        return b""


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


def _shown_in(record: bytes) -> set[int]:
    shown, prompts = set(), 0
    for line in reversed(record.split()):
        prompts += line == _PROMPT
        if line == _FRESH_START or prompts >= SAID_FOR_PROMPTS:
            break
        if line.isdigit() and len(line) < 20:
            shown.add(int(line))
    return shown


def _prune() -> None:
    with suppress(OSError), os.scandir(_folder()) as entries:
        newest_first = sorted(((entry.stat().st_mtime, entry.path) for entry in entries), reverse=True)
        for place, (modified, path) in enumerate(newest_first):
            if place >= KEPT_RECORDS or modified < time.time() - KEPT_DAYS * 86_400:
                os.unlink(path)
