"""Taking, listing and rotating the backups beside a database."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from mini_tars.common import files
from mini_tars.storage import change_log, counters, holdings, integrity, side_files
from mini_tars.storage.connections import connect, peek
from mini_tars.storage.side_files import BackupName

KEPT_DAYS = 7
KEPT_WEEKS = 4
KEPT_UNDOS = 10

Kind = Literal["", "latest", "undo"]  # as `side_files` describes them


class Backup(NamedTuple):
    path: Path
    taken: datetime
    facts: int | None  # None if it does not pass its check


def beside(database: Path) -> list[Path]:
    """List the backups, newest first by their counters.

    One whose counters are unreadable keeps its place by name.
    """
    names = side_files.backup_names(database)
    readable = _newest_first(names)
    ranked = iter(readable)
    return [(next(ranked) if name in readable else name).path for name in names]


def _newest_first(names: list[BackupName]) -> list[BackupName]:
    """Order backups by their counters, and leave out those that have none to read."""
    reached = {name: found for name in names if (found := counters.of_copy(name.path))}
    return sorted(reached, key=reached.__getitem__, reverse=True)


def listed(database: Path) -> list[Backup]:
    """Check every backup, and list them newest first."""
    return list(each(database))


def each(database: Path) -> Iterator[Backup]:
    """Yield the backups newest first, checking one at a time."""
    for path in beside(database):
        with suppress(FileNotFoundError):  # just rotated out
            yield described(path)


def newest(database: Path) -> Backup | None:
    """Return the newest backup that is sound and holds facts."""
    return next((backup for backup in each(database) if backup.facts), None)


def is_sound(path: Path) -> bool:
    try:
        return described(path).facts is not None
    except OSError:
        return False


def described(path: Path) -> Backup:
    taken = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    try:
        return Backup(path, taken, _checked_count(path))
    except sqlite3.Error:
        return Backup(path, taken, None)


def _checked_count(path: Path) -> int:
    """Count a copy's facts. Raises `sqlite3.Error` unless it is sound."""
    with closing(connect(path)) as connection:
        if not integrity.is_sound(connection):
            raise sqlite3.DatabaseError
        return int(connection.execute("SELECT count(*) FROM facts").fetchone()[0])


def has_one_of(database: Path, day: date) -> bool:
    return os.path.exists(side_files.backup(database, str(day)))


def has_copy_of(connection: sqlite3.Connection, database: Path) -> bool:
    """Tell whether some backup was taken at the very point that the database has reached."""
    reached = change_log.latest(connection)
    return any(
        peek(name.path, change_log.latest) == reached for name in side_files.backup_names(database)
    )


def take(database: Path, version: int) -> Path:
    """Back up a database that is about to be upgraded from `version`.

    The caller holds the write lock.
    """
    taken = [name for name in side_files.backup_names(database) if name.version == version]
    return _copy(database, _next_name(database, f"v{version}", taken), checked=False)


def take_of(database: Path, day: date, kind: Kind = "") -> Path:
    """Take a backup. The caller holds the write lock, so that no `forget` can come between."""
    taken = [
        name
        for name in side_files.backup_names(database)
        if (name.day, name.kind) == (str(day), kind)
    ]
    label = f"{day}-{kind}" if kind else str(day)
    return _copy(database, _next_name(database, label, taken), checked=True)


def rotate(database: Path, new: Path) -> None:
    """Delete each backup that is no longer due to be kept, if it is sound and `new` accounts for
    all its facts.

    One that only followed the writes is not checked again, since that would add to every command's
    wait.
    """
    dated = _newest_first([name for name in side_files.backup_names(database) if name.day])
    surplus = [name for name in _surplus(dated) if name.path != new]
    in_new = peek(new, holdings.of) if surplus else None
    if not in_new:
        return
    accounted_for = in_new.accounted_for()
    for name in surplus:
        held = peek(name.path, holdings.of)
        if not held or held.beyond(accounted_for):
            continue
        if name.kind == "latest" or is_sound(name.path):
            discard(name.path)


def discard(backup: Path) -> None:
    with suppress(OSError):
        side_files.remove(backup)


def _next_name(database: Path, label: str, taken: list[BackupName]) -> Path:
    return side_files.backup(database, label, max((name.number for name in taken), default=0) + 1)


def _copy(database: Path, backup: Path, *, checked: bool) -> Path:
    partial = side_files.partial(database)
    side_files.remove(partial)
    try:
        files.create(partial)
        with closing(connect(database)) as reader:
            # unlike a page copy, it leaves deleted text behind
            reader.execute("VACUUM INTO ?", (str(partial),))
        if checked:
            _checked_count(partial)
        with partial.open("r+b") as file:
            files.sync(file.fileno())
        files.publish(partial, backup)
    finally:
        side_files.remove(partial)
    return backup


def _surplus(dated: list[BackupName]) -> list[BackupName]:
    """Return those of the backups, given newest first, that are not due to be kept.

    Kept of each of the last days are the first, the latest and the last that was asked for; the
    latest of each week before; and those days' last undos.
    """
    by_day: dict[str, list[BackupName]] = {}
    for name in dated:
        if name.kind != "undo":
            by_day.setdefault(name.day, []).append(name)
    days = list(by_day)
    kept = {by_day[day][end] for day in days[:KEPT_DAYS] for end in (0, -1)}
    for day in days[:KEPT_DAYS]:
        asked_for = [name for name in by_day[day] if not name.kind]
        kept.update(asked_for[:1])
    by_week: dict[object, BackupName] = {}
    for day in days[KEPT_DAYS:]:
        with suppress(ValueError):  # not a real day, so not ours to count
            by_week.setdefault(date.fromisoformat(day).isocalendar()[:2], by_day[day][0])
    kept.update(list(by_week.values())[:KEPT_WEEKS])
    last_days = list(dict.fromkeys(name.day for name in dated))[:KEPT_DAYS]
    kept.update(
        [name for name in dated if name.kind == "undo" and name.day in last_days][:KEPT_UNDOS]
    )
    return [name for name in dated if name not in kept]
