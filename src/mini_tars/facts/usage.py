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

SAVED, SHOWN, FOUND, STOPPED, OVERRIDDEN = "saved", "shown", "found", "stopped", "overridden"
_ABANDONED = "abandoned"  # its moment names an attempt whose answer never reached the client
_DAY = 86_400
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
    return f"{zlib.crc32(fold(name or '').encode('utf-8', 'backslashreplace')):08x}"


class Usage:
    """The record of one database."""

    def __init__(self, database: Path) -> None:
        self._folder = folders.cache() / "activity" / short_hash(str(database))

    def note(self, source: Source, deeds: Iterable[Deed], abandoned: Sequence[str] = ()) -> None:
        """Record deeds, and cancel those of the `abandoned` attempts."""
        now = dates.timestamp(datetime.now(UTC))
        project = short_hash(source.project)
        start = " ".join([now, project, *source[1:]])
        lines = [
            f"{start} {what} {moment} {','.join(map(str, ids))}\n"
            for what, moment, ids in deeds
            if ids
        ]
        lines += [f"{start} {_ABANDONED} {attempt} 0\n" for attempt in abandoned]
        if not lines:
            return
        try:
            self._append(self._folder / f"{now[:10]}.log", "".join(lines))
            if not (self._folder / f"{project}.first").exists():
                self._append(self._folder / f"{project}.first", f"{now}\n")
        except OSError:
            return

    def _append(self, file: Path, text: str) -> None:
        if not file.exists():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for old in self._folder.glob("*.log"):
                if old.stem < _oldest_kept()[:10]:
                    old.unlink(missing_ok=True)
        with open(
            file, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)
        ) as opened:
            opened.write(text.encode())

    def entries(self) -> list[Entry]:
        """Return what is kept, oldest first. A project is given by its `short_hash`."""
        oldest = _oldest_kept()
        entries = [
            entry for file in sorted(self._folder.glob("*.log")) for entry in _entries_in(file)
        ]
        void = {entry.deed.moment for entry in entries if entry.deed.what == _ABANDONED}
        standing = (
            entry
            for entry in entries
            if entry.deed.what != _ABANDONED and entry.source.attempt not in void
        )
        return [entry for entry in standing if entry.at >= oldest]

    def of(self, facts: Iterable[Fact]) -> dict[int, Use]:
        """Return each fact's use.

        An id may have been an earlier database's, and a stop counts until it is changed.
        """
        by_id = {fact.id: fact for fact in facts}
        uses: dict[int, Use] = defaultdict(Use)
        for at, _, (what, _, ids) in self.entries():
            for fact in filter(None, map(by_id.get, ids)):
                if at >= fact.created_at:
                    _count(uses[fact.id], what, at, fact)
        return uses

    def covers_whole_period(self, project: str | None) -> bool:
        """Tell whether a project has been in use, and on record, for all the days that are kept."""
        key = short_hash(project)
        first = next(_lines_of(self._folder / f"{key}.first"), "")
        if not first or first > _oldest_kept():
            return False
        return (
            len({entry.at[:10] for entry in self.entries() if entry.source.project == key})
            >= _FEWEST_DAYS_OF_USE
        )


def is_older_than_the_record(fact: Fact) -> bool:
    return fact.created_at <= _oldest_kept()


def _count(use: Use, what: str, at: str, fact: Fact) -> None:
    patterns_changed = max(fact.edits.get(name, "") for name in ("avoid", "avoid_editing"))
    if what in (SHOWN, STOPPED):
        use.last_shown = at
    use.shown += what == SHOWN
    use.found += what == FOUND
    use.stopped += what == STOPPED
    use.overridden += what == OVERRIDDEN and at >= patterns_changed


def _oldest_kept() -> str:
    return dates.timestamp(datetime.fromtimestamp(time.time() - KEPT_DAYS * _DAY, UTC))


def _lines_of(file: Path) -> Iterator[str]:
    try:
        yield from file.read_text("ascii", "replace").splitlines()
    except OSError:
        return


def _entries_in(file: Path) -> Iterator[Entry]:
    for line in _lines_of(file):
        try:
            at, project, client, conversation, attempt, what, moment, listed = line.split(" ")
            dates.read_moment(at)
            ids = list(map(int, listed.split(",")))
        except ValueError:  # a full disk has cut it
            continue
        yield Entry(at, Source(project, client, conversation, attempt), Deed(what, moment, ids))
