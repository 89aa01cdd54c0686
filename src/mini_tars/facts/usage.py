"""The record of what the memory did: ids, moments, clients and times, and never any text.

It is in the cache folder, a file for each day. Each entry is one line that is appended in one
write, so hooks that run at once need no lock. Losing it harms nothing, and nor does failing to
write it.
"""

import os
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import dates, folders
from mini_tars.common.text import fold
from mini_tars.models import Fact

KEPT_DAYS = 90
NONE = "-"  # in place of an attempt, a conversation or a client

# What a deed may be.
SAVED = "saved"
SHOWN = "shown"
FOUND = "found"
STOPPED = "stopped"
OVERRIDDEN = "overridden"
_ABANDONED = "abandoned"  # its moment names an attempt whose answer never reached the client

_SECONDS_IN_A_DAY = 86_400
_DAY_LENGTH = len("YYYY-MM-DD")  # at the start of a timestamp
_FEWEST_DAYS_OF_USE = 5  # within those kept; with fewer, that a fact was never needed says little


class Deed(NamedTuple):
    """One thing that was done with some facts."""

    what: str
    moment: str
    ids: Sequence[int]


class Source(NamedTuple):
    """Where deeds were done. The names are kept as short hashes."""

    project: str | None
    client: str = NONE
    conversation: str = NONE
    attempt: str = NONE


class Entry(NamedTuple):
    """One line of the record."""

    at: str  # a timestamp
    source: Source
    deed: Deed


@dataclass
class Use:
    """How often one fact was used."""

    shown: int = 0
    found: int = 0
    stopped: int = 0
    overridden: int = 0
    last_shown: str | None = None


def short_hash(name: str | None) -> str:
    """Hash a name into eight characters, whatever its case and accents."""
    data = fold(name or "").encode("utf-8", "backslashreplace")
    return f"{zlib.crc32(data):08x}"


class Usage:
    """The record of one database."""

    def __init__(self, database: Path) -> None:
        self._folder = folders.cache() / "activity" / short_hash(str(database))

    def note(self, source: Source, deeds: Iterable[Deed], abandoned: Sequence[str] = ()) -> None:
        """Record deeds, and cancel those of the `abandoned` attempts."""
        now = dates.timestamp(datetime.now(UTC))
        project = short_hash(source.project)
        start = " ".join([now, project, source.client, source.conversation, source.attempt])
        lines = []
        for what, moment, ids in deeds:
            if ids:
                listed = ",".join(str(fact_id) for fact_id in ids)
                lines.append(f"{start} {what} {moment} {listed}\n")
        for attempt in abandoned:
            lines.append(f"{start} {_ABANDONED} {attempt} 0\n")
        if not lines:
            return
        first_use = self._first_use_file(project)
        try:
            self._append(self._folder / f"{now[:_DAY_LENGTH]}.log", "".join(lines))
            if not first_use.exists():
                self._append(first_use, f"{now}\n")
        except OSError:  # the record is not worth failing a call for
            return

    def _first_use_file(self, project_hash: str) -> Path:
        """Return the file that tells when a project was first on record."""
        return self._folder / f"{project_hash}.first"

    def _append(self, file: Path, text: str) -> None:
        if not file.exists():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._delete_old_days()
        with open(file, "ab", buffering=0, opener=_open_privately) as opened:
            opened.write(text.encode())

    def _delete_old_days(self) -> None:
        oldest_day = _oldest_kept()[:_DAY_LENGTH]
        for file in self._folder.glob("*.log"):
            if file.stem < oldest_day:
                file.unlink(missing_ok=True)

    def entries(self) -> list[Entry]:
        """Return what is kept, oldest first. A project is given by its `short_hash`."""
        oldest = _oldest_kept()
        entries = []
        abandoned = set()
        for file in sorted(self._folder.glob("*.log")):
            for entry in _entries_in(file):
                if entry.deed.what == _ABANDONED:
                    abandoned.add(entry.deed.moment)
                elif entry.at >= oldest:
                    entries.append(entry)
        return [entry for entry in entries if entry.source.attempt not in abandoned]

    def of(self, facts: Iterable[Fact]) -> dict[int, Use]:
        """Return each fact's use, by its id. Any other id gives an empty one."""
        facts_by_id = {fact.id: fact for fact in facts}
        uses: dict[int, Use] = defaultdict(Use)
        for at, _, deed in self.entries():
            for fact_id in deed.ids:
                fact = facts_by_id.get(fact_id)
                # Before the fact was saved, its id was an earlier database's.
                if fact and at >= fact.created_at:
                    _count(uses[fact_id], deed.what, at, fact)
        return uses

    def covers_whole_period(self, project: str | None) -> bool:
        """Tell whether a project has been in use, and on record, for all the days that are kept."""
        key = short_hash(project)
        lines = _lines_of(self._first_use_file(key))
        first_used_at = lines[0] if lines else ""
        if not first_used_at or first_used_at > _oldest_kept():
            return False
        days = {entry.at[:_DAY_LENGTH] for entry in self.entries() if entry.source.project == key}
        return len(days) >= _FEWEST_DAYS_OF_USE


def is_older_than_the_record(fact: Fact) -> bool:
    """Tell whether a fact was saved before the first of the days that are kept."""
    return fact.created_at <= _oldest_kept()


def _count(use: Use, what: str, at: str, fact: Fact) -> None:
    """Add one deed to a fact's use. An override counts only until the fact's stops are changed."""
    if what == SHOWN:
        use.shown += 1
        use.last_shown = at
    elif what == STOPPED:
        use.stopped += 1
        use.last_shown = at
    elif what == FOUND:
        use.found += 1
    elif what == OVERRIDDEN:
        stops_changed_at = max(fact.edits.get("avoid", ""), fact.edits.get("avoid_editing", ""))
        if at >= stops_changed_at:
            use.overridden += 1


def _oldest_kept() -> str:
    """Return the timestamp from which entries are kept."""
    seconds = time.time() - KEPT_DAYS * _SECONDS_IN_A_DAY
    return dates.timestamp(datetime.fromtimestamp(seconds, UTC))


def _open_privately(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)


def _lines_of(file: Path) -> list[str]:
    try:
        return file.read_text("ascii", "replace").splitlines()
    except OSError:
        return []


def _entries_in(file: Path) -> Iterator[Entry]:
    for line in _lines_of(file):
        try:
            at, project, client, conversation, attempt, what, moment, listed = line.split(" ")
            dates.read_moment(at)  # only to check it
            ids = [int(number) for number in listed.split(",")]
        except ValueError:  # a full disk has cut the line
            continue
        yield Entry(at, Source(project, client, conversation, attempt), Deed(what, moment, ids))
