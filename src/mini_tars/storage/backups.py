"""Taking, listing and rotating the backups beside a database."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import files
from mini_tars.storage import integrity, side_files
from mini_tars.storage.connections import connect
from mini_tars.storage.side_files import BackupName

KEPT_DAYS = 7
KEPT_WEEKS = 4


class Backup(NamedTuple):
    path: Path
    taken: datetime
    facts: int | None  # None if it does not pass its check


def beside(database: Path) -> list[Path]:
    return [name.path for name in side_files.backup_names(database)]


def listed(database: Path) -> list[Backup]:
    """Check every backup, and list them newest first."""
    return list(each(database))


def each(database: Path) -> Iterator[Backup]:
    """Yield the backups newest first, checking one at a time."""
    for path in beside(database):
        with suppress(FileNotFoundError):  # just rotated out
            yield described(path)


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


def take(database: Path, version: int) -> Path:
    """Back up a database that is about to be upgraded from `version`. The caller holds the write lock."""
    taken = [name for name in side_files.backup_names(database) if name.version == version]
    return _copy(database, _next_name(database, f"v{version}", taken), checked=False)


def take_of(database: Path, day: date) -> Path:
    """Take a backup, then delete those that the retention rule no longer keeps.

    The caller holds the write lock, so that no `forget` can come between.
    """
    taken = [name for name in side_files.backup_names(database) if name.day == str(day)]
    path = _copy(database, _next_name(database, str(day), taken), checked=True)
    for surplus in _surplus([name for name in side_files.backup_names(database) if name.day]):
        with suppress(OSError):
            side_files.remove(surplus)
    return path


def _next_name(database: Path, label: str, taken: list[BackupName]) -> Path:
    return side_files.backup(database, label, max((name.number for name in taken), default=0) + 1)


def _copy(database: Path, backup: Path, *, checked: bool) -> Path:
    partial = side_files.partial(database)
    side_files.remove(partial)
    try:
        files.create(partial)
        with closing(connect(database)) as reader:
            reader.execute("VACUUM INTO ?", (str(partial),))  # unlike a page copy, it leaves deleted text behind
        if checked:
            _checked_count(partial)
        with partial.open("r+b") as file:
            files.sync(file.fileno())
        files.publish(partial, backup)
    finally:
        side_files.remove(partial)
    return backup


def _surplus(dated: list[BackupName]) -> list[Path]:
    """Return all but the first and latest of each of the last days, and the latest of each of the weeks before."""
    by_day: dict[str, list[BackupName]] = {}
    for name in dated:
        by_day.setdefault(name.day, []).append(name)
    days = list(by_day)
    kept = {by_day[day][end] for day in days[:KEPT_DAYS] for end in (0, -1)}
    by_week: dict[object, BackupName] = {}
    for day in days[KEPT_DAYS:]:
        with suppress(ValueError):  # not a real day, so not ours to count
            by_week.setdefault(date.fromisoformat(day).isocalendar()[:2], by_day[day][0])
    kept.update(list(by_week.values())[:KEPT_WEEKS])
    return [name.path for name in dated if name not in kept]
