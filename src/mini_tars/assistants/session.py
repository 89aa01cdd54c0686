"""What one conversation has been told. It is on disk, since a hook may run with no server.

A record is a file that is only appended to. Each line has the attempt that wrote it, a kind and a
value. Hooks that run at once need no lock: each appends what it wants to show, and leaves out what
it then finds before its own lines. A record that cannot be kept is no failure.
"""

import os
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import folders

BUDGET = 3_000  # characters of offers, between one prompt and the next
_CALLS_PER_BUDGET = 25  # after so many tool calls, the budget is renewed as well
_RECENT_PROMPTS = 20  # for so many prompts, an offer counts as said
_PROMPTS_TO_OVERRIDE = 3  # within so many, sending a stopped call again lets it pass
_KEPT_SECONDS = 7 * 86_400
_KEPT_RECORDS = 500

# The kinds of entry whose value is a fact's id, by how the fact was shown.
BRIEFED = "briefed"
OFFERED = "offered"
AFTER_FAILURE = "after-failure"

# The other kinds that have a value, and what that is.
_PROMPT = "prompt"  # its fingerprint
_SPENT = "spent"  # the characters of an offer
_ROOM = "room"  # the characters that a brief held back
_TASK = "task"  # the ids that a task filled that room with
_DELEGATED = "delegated"  # the ids chosen for a subagent's task
_STOPPED = "stopped"  # the parts of a `_Stop`
_FREED = "freed"  # a key that stops nothing more, until the conversation is cleared
_KNOWN = "known"  # an id, and the state of its fact as the conversation last heard of it
_BOOKMARK = "bookmark"  # a position in the transcript, and the checksum of a summary
_ABANDONED = "abandoned"  # an attempt whose answer never reached the client; its lines are void

# The kinds that only mark what happened.
_START = "start"  # a brief was given
_FRESH_START = "fresh"  # the model's context is new
_CLEARED = "cleared"
_TOOL_CALL = "tool-call"
_HANDED_OVER = "handed-over"  # a subagent is at work from here
_HANDED_BACK = "handed-back"  # to here
_TAKEN = "taken"  # a subagent has started with the ids chosen for its task
_OWN_MEMORY = "own-memory"  # the model wrote to its client's own memory
_FAILURE = "failure"  # it was told that the memory cannot be read
_LOSS = "loss"  # it was told of lost facts


class _Entry(NamedTuple):
    kind: str
    value: str = ""


class _Stop(NamedTuple):
    """A stop of a tool call, as three digests."""

    key: str  # of the fact, and the command or file that it is against
    sent: str  # of all that the call was to do
    call: str  # of the client's name for the call, or ""


class Session:
    """The record of one conversation with one database, as one attempt reads and writes it.

    Each database has its own, as ids differ by database. With no `name`, none is kept.
    """

    def __init__(self, name: str | None, database: Path, attempt: str = "-") -> None:
        self._file = _file_of(name, database) if name else None
        self._database = database
        self._attempt = attempt
        self._cached_entries: list[_Entry] | None = None

    @staticmethod
    def rehearsed(folder: Path) -> "Session":
        """Return a session that is kept in `folder`, to show what a conversation would be told."""
        session = Session(None, folder)
        session._file = folder / "record"
        return session

    def beside(self, name: str | None) -> "Session":
        """Return the record of another conversation with the same database."""
        return Session(name, self._database, self._attempt)

    def is_empty(self) -> bool:
        return not self._entries()

    def abandon(self, attempts: Sequence[str]) -> None:
        """Cancel what these attempts have recorded, and whatever they record later."""
        self._append(*(_Entry(_ABANDONED, attempt) for attempt in attempts))

    # What was shown

    def shown(self, how: str) -> set[int]:
        """Return the ids that were shown in this way, and still count as shown."""
        return _shown_in(self._entries(), how)

    def briefed_or_offered(self) -> set[int]:
        return self.shown(BRIEFED) | self.shown(OFFERED)

    def claim(self, how: str, ids: Iterable[int]) -> set[int]:
        """Record these ids as shown in this way, and return those that no hook had shown so."""
        wanted = set(ids) - self.shown(how)
        earlier = self._append(*(_Entry(how, str(fact_id)) for fact_id in wanted))
        return wanted - _shown_in(earlier, how)

    def known(self) -> dict[int, str]:
        """Return the state of each fact in this context, as the conversation last heard of it."""
        states = {}
        for value in self._values_in_context(_KNOWN):
            fact_id, _, state = value.partition(":")
            states[int(fact_id)] = state
        return states

    def note_known(self, states: Mapping[int, str]) -> None:
        self._append(*(_Entry(_KNOWN, f"{fact_id}:{state}") for fact_id, state in states.items()))

    # Stops

    def claim_stops(self, keys: set[str], *, sent: str, call: str) -> tuple[set[str], set[str]]:
        """Return the keys that stop a call, and those that the call frees for good.

        It frees a key by being `sent` again soon after a stop. One `call` that reaches the hook
        twice is not sent again.
        """
        freed = set(_values_of(_FREED, self._since(_CLEARED)))
        resent = set()
        for stop in self._recent_stops():
            is_the_same_call = call and stop.call == call
            if stop.sent == sent and not is_the_same_call:
                resent.add(stop.key)
        overridden = (keys & resent) - freed
        self._append(*(_Entry(_FREED, key) for key in overridden))

        stops = {key: _Entry(_STOPPED, f"{key}:{sent}:{call}") for key in keys - resent - freed}
        self._append(*stops.values())
        recorded = set(self._entries())  # a stop that cannot be recorded could never be overridden
        stopping = {key for key, entry in stops.items() if entry in recorded}
        return stopping, overridden

    def _recent_stops(self) -> Iterator[_Stop]:
        prompts = 0
        for kind, value in reversed(self._since(_FRESH_START)):
            if kind == _PROMPT:
                prompts += 1
            if prompts > _PROMPTS_TO_OVERRIDE:
                return
            if kind == _STOPPED:
                key, sent, call = value.split(":")
                yield _Stop(key, sent, call)

    # Prompts, tool calls and the budget

    def count_prompt(self, fingerprint: str) -> None:
        self._append(_Entry(_PROMPT, fingerprint))

    def earlier_prompts(self) -> list[str]:
        """Return the fingerprints of the last prompts, without the one at hand."""
        earlier = _values_of(_PROMPT, self._entries())[:-1]
        return earlier[-_RECENT_PROMPTS:]

    def count_tool_call(self) -> None:
        self._append(_Entry(_TOOL_CALL))

    def spent(self) -> int:
        """Return the characters of the offers since the budget was last renewed."""
        characters = 0
        calls = 0
        for kind, value in self._since(_PROMPT, _FRESH_START):
            if kind == _SPENT:
                characters += int(value)
            elif kind == _TOOL_CALL:
                if calls and calls % _CALLS_PER_BUDGET == 0:
                    characters = 0
                calls += 1
        return characters

    def spend(self, characters: int) -> None:
        self._append(_Entry(_SPENT, str(characters)))

    # Starts and new contexts

    def note_start(self) -> None:
        """Record a start, and drop the records of old conversations."""
        self._append(_Entry(_START))
        if not self._file:
            return
        try:
            _delete_old_records(self._file.parent)
        except OSError:  # another hook may be deleting them too
            return

    def start_afresh(self, *, is_cleared: bool = False) -> None:
        """Record that the model's context is new: compacted, or cleared for a new conversation."""
        entries = [_Entry(_FRESH_START)]
        if is_cleared:
            entries.append(_Entry(_CLEARED))
        self._append(*entries)

    def lacks_brief(self) -> bool:
        """Tell whether the context is new, and has had no brief."""
        return _lacks_brief(self._entries())

    def claim_brief(self) -> bool:
        """Record a start if the context lacks a brief, and tell whether this hook is to give it."""
        if not self.lacks_brief():
            return False
        earlier = self._append(_Entry(_START))
        return _lacks_brief(earlier)

    def bookmark(self) -> list[int]:
        """Return how far the client's transcript has been read, and its last summary's checksum."""
        bookmarks = _values_of(_BOOKMARK, self._entries())
        return _numbers_in(bookmarks[-1]) if bookmarks else [0, 0]

    def set_bookmark(self, position: int, checksum: int) -> None:
        self._append(_Entry(_BOOKMARK, _joined([position, checksum])))

    # The room that a brief leaves for a task

    def can_hold_back(self) -> bool:
        """Tell whether a brief may leave room: the record is kept, and this context has no task."""
        is_kept = _Entry(_START) in self._entries()
        return is_kept and not self._values_in_context(_TASK)

    def hold_back(self, room: int) -> None:
        self._append(_Entry(_ROOM, str(room)))

    def room(self) -> int:
        """Return the characters that the brief held back, if no task has filled them yet."""
        rooms = self._values_in_context(_ROOM)
        if not rooms or self._values_in_context(_TASK):
            return 0
        return int(rooms[-1])

    def note_task(self, ids: Iterable[int]) -> None:
        self._append(_Entry(_TASK, _joined(ids)))

    def last_task(self) -> list[int]:
        """Return the ids that the last task chose, in this context or an earlier one."""
        tasks = _values_of(_TASK, self._entries())
        return _numbers_in(tasks[-1]) if tasks else []

    # Subagents

    def hand_over(self) -> None:
        self._append(_Entry(_HANDED_OVER))

    def hand_back(self) -> None:
        self._append(_Entry(_HANDED_BACK))

    def subagent_at_work(self) -> int:
        """Return the latest subagent's number, or 0 if none of this prompt's is still at work."""
        recent = self._since(_PROMPT)
        started = recent.count(_Entry(_HANDED_OVER))
        finished = recent.count(_Entry(_HANDED_BACK))
        if started <= finished:
            return 0
        return self._entries().count(_Entry(_HANDED_OVER))

    def delegate(self, ids: Iterable[int]) -> None:
        self._append(_Entry(_DELEGATED, _joined(ids)))

    def take_delegated(self) -> list[int]:
        """Return the ids chosen for this prompt's oldest task that no subagent has taken yet."""
        earlier = self._append(_Entry(_TAKEN))
        of_this_prompt = _after_last(earlier, _PROMPT)
        taken = of_this_prompt.count(_Entry(_TAKEN))
        waiting = _values_of(_DELEGATED, of_this_prompt)[taken:]
        return _numbers_in(waiting[0]) if waiting else []

    # What is said only once

    def claim_own_memory(self) -> bool:
        """Record a write to the client's own memory, and tell whether it is this prompt's first."""
        entry = _Entry(_OWN_MEMORY)
        earlier = self._append(entry)
        return entry not in _after_last(earlier, _PROMPT)

    def claim_failure(self) -> bool:
        """Record a failure, and tell whether it is the session's first."""
        return self._claim_once(_Entry(_FAILURE))

    def claim_loss(self) -> bool:
        """Record that the session is told of lost facts, and tell whether it is the first time."""
        return self._claim_once(_Entry(_LOSS))

    def knows_of_loss(self) -> bool:
        return _Entry(_LOSS) in self._entries()

    def _claim_once(self, entry: _Entry) -> bool:
        if entry in self._entries():
            return False
        earlier = self._append(entry)
        return entry not in earlier

    # Reading and writing the record

    def _values_in_context(self, kind: str) -> list[str]:
        return _values_of(kind, self._since(_FRESH_START))

    def _since(self, *kinds: str) -> list[_Entry]:
        return _after_last(self._entries(), *kinds)

    def _entries(self) -> list[_Entry]:
        if not self._file:
            return []
        if self._cached_entries is None:
            try:
                self._cached_entries = _entries_in(self._file.read_bytes())
            except OSError:
                self._cached_entries = []
        return self._cached_entries

    def _append(self, *entries: _Entry) -> list[_Entry]:
        """Append entries to the record, and return those that it held before them."""
        if not self._file or not entries:
            return []
        lines = "".join(f"{self._attempt} {kind} {value}\n" for kind, value in entries)
        try:
            before = _append_to(self._file, lines.encode())
        except OSError:
            return []
        earlier = _entries_in(before)
        voids_earlier_ones = entries[0].kind == _ABANDONED
        self._cached_entries = None if voids_earlier_ones else [*earlier, *entries]
        return earlier


def _file_of(name: str, database: Path) -> Path:
    key = f"{name} {database}".encode("utf-8", "backslashreplace")
    return folders.cache() / "sessions" / f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}"


def _append_to(record: Path, data: bytes) -> bytes:
    """Append to a record in one write, and return what stands before that."""
    if not record.exists():
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(record, "a+b", buffering=0, opener=_open_privately) as file:
        file.write(data)
        start = file.tell() - len(data)
        file.seek(0)
        return file.read(start)


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _delete_old_records(folder: Path) -> None:
    with os.scandir(folder) as files:
        records = [(file.stat().st_mtime, file.path) for file in files]
    oldest_kept = time.time() - _KEPT_SECONDS
    for place, (modified, path) in enumerate(sorted(records, reverse=True)):
        if place >= _KEPT_RECORDS or modified < oldest_kept:
            os.unlink(path)


def _entries_in(data: bytes) -> list[_Entry]:
    """Parse a record, without its broken lines and those of abandoned attempts."""
    lines = [line.split(" ") for line in data.decode("ascii", "replace").splitlines()]
    whole = [line for line in lines if len(line) == 3]
    abandoned = {value for _, kind, value in whole if kind == _ABANDONED}
    return [_Entry(kind, value) for attempt, kind, value in whole if attempt not in abandoned]


def _values_of(kind: str, entries: list[_Entry]) -> list[str]:
    return [entry.value for entry in entries if entry.kind == kind]


def _after_last(entries: list[_Entry], *kinds: str) -> list[_Entry]:
    """Return the entries after the last one of these kinds, or all if there is none."""
    newest_first = takewhile(lambda entry: entry.kind not in kinds, reversed(entries))
    return list(newest_first)[::-1]


def _lacks_brief(entries: list[_Entry]) -> bool:
    if _Entry(_FRESH_START) not in entries:
        return False
    return _Entry(_START) not in _after_last(entries, _FRESH_START)


def _shown_in(entries: list[_Entry], how: str) -> set[int]:
    """Return the ids that these entries still count as shown in this way.

    A fresh start drops all but those shown after a failure. An offer lasts some prompts at most.
    """
    outlasts_a_fresh_start = how == AFTER_FAILURE
    shown = set()
    prompts = 0
    for kind, value in reversed(entries):
        if kind == _PROMPT:
            prompts += 1
        if kind == _FRESH_START and not outlasts_a_fresh_start:
            break
        if how == OFFERED and prompts >= _RECENT_PROMPTS:
            break
        if kind == how and value.isdigit():
            shown.add(int(value))
    return shown


def _joined(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def _numbers_in(value: str) -> list[int]:
    return [int(number) for number in value.split(",") if number]
