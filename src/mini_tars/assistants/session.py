"""What one conversation has been told. It is on disk, since a hook may run with no server.

A record is a file that is only appended to. Each line has the attempt that wrote it, a kind and a
value. Hooks that run at once need no lock: each appends what it wants to show, and leaves out what
it then finds before its own lines. A record that cannot be kept is no failure.
"""

import os
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import folders

SAID_FOR_PROMPTS = 20
BUDGET = 3_000  # characters of offers, between one prompt and the next
CALLS_PER_BUDGET = 25
PROMPTS_TO_OVERRIDE = 3
KEPT_DAYS = 7
KEPT_RECORDS = 500

# The kinds of entry whose value is a fact's id, by how it was shown.
BRIEFED, OFFERED, AFTER_FAILURE = "briefed", "offered", "after-failure"
# The others.
_PROMPT, _FRESH_START, _FAILURE, _LOSS, _OWN_MEMORY = (
    "prompt",
    "fresh",
    "failure",
    "loss",
    "own-memory",
)
_START, _TOOL_CALL, _BOOKMARK = "start", "tool-call", "bookmark"
_SPENT = "spent"  # the characters of an offer
# the characters that a brief held back, and the ids that a task filled them with
_ROOM, _TASK = "room", "task"
# the ids chosen for a subagent's task, and that one has started with them
_DELEGATED, _TAKEN = "delegated", "taken"
_HANDED_OVER, _HANDED_BACK = "handed-over", "handed-back"  # a subagent is at work in between
# the key of what was stopped, and those of the line and of the call that it came in
_STOPPED = "stopped"
# a key that stops nothing more, until the conversation is cleared
_FREED, _CLEARED = "freed", "cleared"
_KNOWN = "known"  # an id, and the state of its fact as the conversation last heard of it
# its value is an attempt whose answer never reached the client, and whose lines are void
_ABANDONED = "abandoned"


class _Entry(NamedTuple):
    kind: str
    value: str = ""


class Session:
    """The record of one conversation with one database, as one attempt to answer a hook reads and
    writes it.
    """

    def __init__(self, name: str | None, database: Path, attempt: str = "-") -> None:
        """Locate the record, or keep none if there is no name.

        Each database has its own, as ids differ by database.
        """
        key = f"{name} {database}".encode("utf-8", "backslashreplace")
        self._file = _folder() / f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}" if name else None
        self._database, self._attempt = database, attempt
        self._read: list[_Entry] | None = None

    @staticmethod
    def rehearsed(folder: Path) -> "Session":
        """Return a session whose record is in a folder of its own, for showing what a conversation
        would be told.
        """
        session = Session(None, folder)
        session._file = folder / "record"
        return session

    def beside(self, name: str | None) -> "Session":
        """Return the record of another conversation with the same database."""
        return Session(name, self._database, self._attempt)

    def abandon(self, attempts: Sequence[str]) -> None:
        """Cancel what these attempts have recorded, and whatever they record later."""
        self._append(*(_Entry(_ABANDONED, attempt) for attempt in attempts))

    def shown(self, how: str) -> set[int]:
        """Return the ids that were shown in this way, and still count as shown."""
        return _shown_in(self._entries(), how)

    def claim(self, how: str, ids: Iterable[int]) -> set[int]:
        """Record these ids as shown in this way, and return those that no hook has shown so
        already.
        """
        wanted = set(ids) - self.shown(how)
        earlier = self._append(*(_Entry(how, str(fact_id)) for fact_id in wanted))
        return wanted - _shown_in(earlier, how)

    def stops(self, keys: set[str], *, sent: str, call: str) -> tuple[set[str], set[str]]:
        """Return the keys that stop a call, and those that it frees for good by being `sent` again
        soon after a stop.

        A `call` that reaches the hook twice is not sent again.
        """
        freed = {value for kind, value in self._since(_CLEARED) if kind == _FREED}
        resent = set()
        for key, earlier_sent, earlier_call in self._recent_stops():
            if earlier_sent == sent and (not call or earlier_call != call):
                resent.add(key)
        overridden = (keys & resent) - freed
        self._append(*(_Entry(_FREED, key) for key in overridden))
        stops = {key: _Entry(_STOPPED, f"{key}:{sent}:{call}") for key in keys - resent - freed}
        self._append(*stops.values())
        recorded = set(self._entries())  # a stop that cannot be recorded could never be overridden
        return {key for key, entry in stops.items() if entry in recorded}, overridden

    def _recent_stops(self) -> Iterator[list[str]]:
        prompts = 0
        for kind, value in reversed(self._since(_FRESH_START)):
            prompts += kind == _PROMPT
            if prompts > PROMPTS_TO_OVERRIDE:
                return
            if kind == _STOPPED:
                yield value.split(":")

    def count_prompt(self, fingerprint: str) -> None:
        self._append(_Entry(_PROMPT, fingerprint))

    def earlier_prompts(self) -> list[str]:
        """Return the fingerprints of the last prompts, without the one at hand."""
        return [entry.value for entry in self._entries() if entry.kind == _PROMPT][
            -SAID_FOR_PROMPTS - 1 : -1
        ]

    def count_tool_call(self) -> None:
        self._append(_Entry(_TOOL_CALL))

    def spent(self) -> int:
        """Return the characters of the offers since the budget was last renewed."""
        characters = calls = 0
        for kind, value in self._since(_PROMPT, _FRESH_START):
            if kind == _SPENT:
                characters += int(value)
            elif kind == _TOOL_CALL:
                if calls and calls % CALLS_PER_BUDGET == 0:
                    characters = 0
                calls += 1
        return characters

    def spend(self, characters: int) -> None:
        self._append(_Entry(_SPENT, str(characters)))

    def note_start(self) -> None:
        """Record a start, and drop the records of old conversations."""
        self._append(_Entry(_START))
        if self._file:
            _prune(self._file.parent)

    def lacks_brief(self) -> bool:
        """Tell whether the context is new, and has had no brief."""
        return _lacks_brief(self._entries())

    def claim_brief(self) -> bool:
        """Record a start if the context lacks its brief, and tell whether this hook is the one to
        give it.
        """
        return self.lacks_brief() and _lacks_brief(self._append(_Entry(_START)))

    def hand_over(self) -> None:
        self._append(_Entry(_HANDED_OVER))

    def hand_back(self) -> None:
        self._append(_Entry(_HANDED_BACK))

    def subagent_at_work(self) -> int:
        """Return the number of the latest subagent if any of this prompt's is still at work, and
        else 0.
        """
        recent = self._since(_PROMPT)
        is_at_work = recent.count(_Entry(_HANDED_OVER)) > recent.count(_Entry(_HANDED_BACK))
        return self._entries().count(_Entry(_HANDED_OVER)) if is_at_work else 0

    def bookmark(self) -> list[int]:
        """Return how far the client's transcript has been read, and a hash of the last summary in
        it.
        """
        bookmarks = [value for kind, value in self._entries() if kind == _BOOKMARK]
        return _split(bookmarks[-1]) if bookmarks else [0, 0]

    def set_bookmark(self, position: int, summary: int) -> None:
        self._append(_Entry(_BOOKMARK, _joined([position, summary])))

    def is_empty(self) -> bool:
        return not self._entries()

    def can_hold_back(self) -> bool:
        """Tell whether a brief may leave room for a task: the record can be kept, and this context
        has had no task.
        """
        return _Entry(_START) in self._entries() and not self._values(_TASK)

    def hold_back(self, room: int) -> None:
        self._append(_Entry(_ROOM, str(room)))

    def room(self) -> int:
        """Return the characters that the brief held back, if no task has filled them yet."""
        rooms = self._values(_ROOM)
        return int(rooms[-1]) if rooms and not self._values(_TASK) else 0

    def note_task(self, ids: Iterable[int]) -> None:
        self._append(_Entry(_TASK, _joined(ids)))

    def last_task(self) -> list[int]:
        """Return the ids that the last task chose, in this context or an earlier one."""
        tasks = [value for kind, value in self._entries() if kind == _TASK]
        return _split(tasks[-1]) if tasks else []

    def delegate(self, ids: Iterable[int]) -> None:
        self._append(_Entry(_DELEGATED, _joined(ids)))

    def take_delegated(self) -> list[int]:
        """Return the ids chosen for the oldest task of this prompt that no subagent has started
        with yet.
        """
        earlier = _after_last(self._append(_Entry(_TAKEN)), _PROMPT)
        tasks = [value for kind, value in earlier if kind == _DELEGATED]
        waiting = tasks[earlier.count(_Entry(_TAKEN)) :]
        return _split(waiting[0]) if waiting else []

    def known(self) -> dict[int, str]:
        """Return the state of each fact in this context, as the conversation last heard of it."""
        pairs = (value.partition(":") for value in self._values(_KNOWN))
        return {int(fact_id): state for fact_id, _, state in pairs}

    def note_known(self, states: Mapping[int, str]) -> None:
        self._append(*(_Entry(_KNOWN, f"{fact_id}:{state}") for fact_id, state in states.items()))

    def _values(self, kind: str) -> list[str]:
        """Return the values of one kind of entry in this context."""
        return [entry.value for entry in self._since(_FRESH_START) if entry.kind == kind]

    def _since(self, *kinds: str) -> list[_Entry]:
        return _after_last(self._entries(), *kinds)

    def claim_own_memory(self) -> bool:
        """Record that the model wrote to its client's own memory, and tell whether that is new for
        this prompt.
        """
        return _Entry(_OWN_MEMORY) not in _after_last(self._append(_Entry(_OWN_MEMORY)), _PROMPT)

    def start_afresh(self, *, is_cleared: bool = False) -> None:
        """Record that the model's context is new: compacted, or cleared for another conversation."""
        self._append(_Entry(_FRESH_START), *([_Entry(_CLEARED)] if is_cleared else []))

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
        if self._read is None:
            try:
                self._read = _entries_in(self._file.read_bytes()) if self._file else []
            except OSError:
                self._read = []
        return self._read

    def _append(self, *entries: _Entry) -> list[_Entry]:
        """Append entries to the record, and return those that it held before them."""
        if not self._file or not entries:
            return []
        data = "".join(f"{self._attempt} {kind} {value}\n" for kind, value in entries).encode()
        try:
            before = _append_to(self._file, data)
        except OSError:
            return []
        earlier = _entries_in(before)
        self._read = None if entries[0].kind == _ABANDONED else [*earlier, *entries]
        return earlier


def _append_to(record: Path, data: bytes) -> bytes:
    """Append to a record in one write, and return what stands before that."""
    if not record.exists():
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(
        record, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)
    ) as file:
        file.write(data)
        start = file.tell() - len(data)
        file.seek(0)
        return file.read(start)


def _entries_in(data: bytes) -> list[_Entry]:
    lines = [line.split(" ") for line in data.decode("ascii", "replace").splitlines()]
    whole = [line for line in lines if len(line) == 3]
    void = {value for _, kind, value in whole if kind == _ABANDONED}
    return [_Entry(kind, value) for attempt, kind, value in whole if attempt not in void]


def _after_last(entries: list[_Entry], *kinds: str) -> list[_Entry]:
    newest_first = takewhile(lambda entry: entry.kind not in kinds, reversed(entries))
    return list(newest_first)[::-1]


def _lacks_brief(entries: list[_Entry]) -> bool:
    return _Entry(_FRESH_START) in entries and _Entry(_START) not in _after_last(
        entries, _FRESH_START
    )


def _joined(ids: Iterable[int]) -> str:
    return ",".join(map(str, ids))


def _split(ids: str) -> list[int]:
    return [int(fact_id) for fact_id in ids.split(",") if fact_id]


def _shown_in(entries: list[_Entry], how: str) -> set[int]:
    """Return the ids. A fresh start drops all but failures, and an offer lasts some prompts at
    most.
    """
    outlasts_a_fresh_start = how == AFTER_FAILURE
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


def _prune(folder: Path) -> None:
    with suppress(OSError), os.scandir(folder) as entries:  # another hook may be pruning too
        newest_first = sorted(
            ((entry.stat().st_mtime, entry.path) for entry in entries), reverse=True
        )
        for place, (modified, path) in enumerate(newest_first):
            if place >= KEPT_RECORDS or modified < time.time() - KEPT_DAYS * 86_400:
                os.unlink(path)
