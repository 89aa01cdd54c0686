"""What one conversation has been told. It is on disk, since a hook may run with no server.

A record is a file that is only appended to. Each line has the attempt that wrote it, a kind and a value. Hooks that
run at once need no lock: each appends what it wants to show, and leaves out what it then finds before its own lines.
A record that cannot be kept is no failure.
"""

import os
import time
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import folders

SAID_FOR_PROMPTS = 20
KEPT_DAYS = 7
KEPT_RECORDS = 500

# The kinds of entry whose value is a fact's id, by how it was shown.
BRIEFED, OFFERED, AFTER_FAILURE = "briefed", "offered", "after-failure"
_WAIVED = "waived"
# The others.
_PROMPT, _FRESH_START, _FAILURE, _LOSS, _OWN_MEMORY = "prompt", "fresh", "failure", "loss", "own-memory"
_ABANDONED = "abandoned"  # its value is an attempt whose answer never reached the client, and whose lines are void


class _Entry(NamedTuple):
    kind: str
    value: str = ""


class Session:
    """The record of one conversation with one database, as one attempt to answer a hook reads and writes it."""

    def __init__(self, name: str | None, database: Path, attempt: str = "-") -> None:
        """Locate the record, or keep none if there is no name. Each database has its own, as ids differ by database."""
        key = f"{name} {database}".encode("utf-8", "backslashreplace")
        self._file = _folder() / f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}" if name else None
        self._attempt = attempt
        self._known: list[_Entry] | None = None

    def abandon(self, attempts: Sequence[str]) -> None:
        """Cancel what these attempts have recorded, and whatever they record later."""
        self._append(*(_Entry(_ABANDONED, attempt) for attempt in attempts))

    def shown(self, how: str) -> set[int]:
        """Return the ids that were shown in this way, and still count as shown."""
        return _shown_in(self._entries(), how)

    def claim(self, how: str, ids: Iterable[int]) -> set[int]:
        """Record these ids as shown in this way, and return those that no hook has shown so already."""
        wanted = set(ids) - self.shown(how)
        earlier = self._append(*(_Entry(how, str(fact_id)) for fact_id in wanted))
        return wanted - _shown_in(earlier, how)

    def stops(self, ids: Iterable[int], command: str) -> set[int]:
        """Return those of these facts that are to stop a command. Sending a stopped command again waives its facts."""
        stopped = f"stopped-{zlib.crc32(command.strip().encode('utf-8', 'replace')):08x}"
        standing = set(ids) - self.shown(_WAIVED)
        waived = self.claim(_WAIVED, standing & self.shown(stopped))
        self.claim(stopped, standing - waived)
        return (standing - waived) & self.shown(stopped)  # a stop that cannot be recorded could never be waived

    def count_prompt(self, fingerprint: str) -> None:
        self._append(_Entry(_PROMPT, fingerprint))

    def earlier_prompts(self) -> list[str]:
        """Return the fingerprints of the last prompts, without the one at hand."""
        return [entry.value for entry in self._entries() if entry.kind == _PROMPT][-SAID_FOR_PROMPTS - 1 : -1]

    def claim_own_memory(self) -> bool:
        """Record that the model wrote to its client's own memory, and tell whether that is new for this prompt."""
        earlier = self._append(_Entry(_OWN_MEMORY))
        return _Entry(_OWN_MEMORY) not in takewhile(lambda entry: entry.kind != _PROMPT, reversed(earlier))

    def start_afresh(self) -> None:
        self._append(_Entry(_FRESH_START))

    def claim_failure(self) -> bool:
        """Record a failure, and tell whether it is the session's first."""
        return self._claim_once(_Entry(_FAILURE))

    def claim_loss(self) -> bool:
        """Record that the session is told of lost facts, and tell whether that is the first time."""
        return self._claim_once(_Entry(_LOSS))

    def knows_of_loss(self) -> bool:
        return _Entry(_LOSS) in self._entries()

    def _claim_once(self, entry: _Entry) -> bool:
        return entry not in self._entries() and entry not in self._append(entry)

    def _entries(self) -> list[_Entry]:
        if self._known is None:
            try:
                self._known = _entries_in(self._file.read_bytes()) if self._file else []
            except OSError:
                self._known = []
        return self._known

    def _append(self, *entries: _Entry) -> list[_Entry]:
        """Append entries to the record, and return those that it held before them."""
        if not self._file or not entries:
            return []
        data = "".join(f"{self._attempt} {kind} {value}\n" for kind, value in entries).encode()
        try:
            before = _append_to(self._file, data)
        except OSError:
            return []
        self._known = None
        return _entries_in(before)


def _append_to(record: Path, data: bytes) -> bytes:
    """Append to a record in one write, and return what stands before that."""
    if not record.exists():
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _prune()
    with open(record, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        start = file.tell() - len(data)
        file.seek(0)
        return file.read(start)


def _entries_in(data: bytes) -> list[_Entry]:
    lines = [line.split(" ") for line in data.decode("ascii", "replace").splitlines()]
    whole = [line for line in lines if len(line) == 3]
    void = {value for _, kind, value in whole if kind == _ABANDONED}
    return [_Entry(kind, value) for attempt, kind, value in whole if attempt not in void]


def _shown_in(entries: list[_Entry], how: str) -> set[int]:
    """Return the ids. A fresh start drops all but waivers and failures, and an offer lasts some prompts at most."""
    outlasts_a_fresh_start = how in (_WAIVED, AFTER_FAILURE)
    shown, prompts = set(), 0
    for kind, value in reversed(entries):
        prompts += kind == _PROMPT
        if kind == _FRESH_START and not outlasts_a_fresh_start:
            break
        if how == OFFERED and prompts >= SAID_FOR_PROMPTS:
            break
        if kind == how and value.isdigit():
            shown.add(int(value))
    return shown


def _folder() -> Path:
    return folders.cache() / "sessions"


def _prune() -> None:
    with suppress(OSError), os.scandir(_folder()) as entries:  # another hook may be pruning too
        newest_first = sorted(((entry.stat().st_mtime, entry.path) for entry in entries), reverse=True)
        for place, (modified, path) in enumerate(newest_first):
            if place >= KEPT_RECORDS or modified < time.time() - KEPT_DAYS * 86_400:
                os.unlink(path)
