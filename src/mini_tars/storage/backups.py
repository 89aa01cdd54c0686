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


# Listing


def paths_newest_first(database: Path) -> list[Path]:
    """List the backups, newest first by their counters.

    One whose counters are unreadable keeps its place by name.
    """
    names = side_files.backup_names(database)
    readable = _newest_first(names)
    ranked = iter(readable)
    paths = []
    for name in names:
        if name in readable:
            paths.append(next(ranked).path)
        else:
            paths.append(name.path)
    return paths


def _newest_first(names: list[BackupName]) -> list[BackupName]:
    """Order backups by their counters, and leave out those that have none to read."""
    counters_by_name = {}
    for name in names:
        reached = counters.of_copy(name.path)
        if reached:
            counters_by_name[name] = reached
    return sorted(counters_by_name, key=lambda name: counters_by_name[name], reverse=True)


def check_all(database: Path) -> list[Backup]:
    """Check every backup, and list them newest first."""
    return list(_checked_one_by_one(database))


def newest(database: Path) -> Backup | None:
    """Return the newest backup that is sound and holds facts."""
    for backup in _checked_one_by_one(database):
        if backup.facts:
            return backup
    return None


def _checked_one_by_one(database: Path) -> Iterator[Backup]:
    for path in paths_newest_first(database):
        try:
            backup = described(path)
        except FileNotFoundError:  # just rotated out
            continue
        yield backup


def is_sound(path: Path) -> bool:
    try:
        return described(path).facts is not None
    except OSError:
        return False


def described(path: Path) -> Backup:
    """Check a backup, and return when it was taken and how many facts it holds."""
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
    """Tell whether a day's first backup is there."""
    return os.path.exists(side_files.backup(database, str(day)))


def has_copy_of(connection: sqlite3.Connection, database: Path) -> bool:
    """Tell whether some backup was taken at the very point that the database has reached."""
    reached = change_log.latest(connection)
    names = side_files.backup_names(database)
    return any(peek(name.path, change_log.latest) == reached for name in names)


# Taking


def take_before_upgrade(database: Path, version: int) -> Path:
    """Back up a database that is to be upgraded from `version`. The caller holds the write lock."""
    names = side_files.backup_names(database)
    earlier = [name for name in names if name.version == version]
    return _copy(database, _next_name(database, f"v{version}", earlier), checked=False)


def take(database: Path, day: date, kind: Kind = "") -> Path:
    """Take a backup. The caller holds the write lock, so that no `forget` can come between."""
    names = side_files.backup_names(database)
    earlier = [name for name in names if name.day == str(day) and name.kind == kind]
    label = f"{day}-{kind}" if kind else str(day)
    return _copy(database, _next_name(database, label, earlier), checked=True)


def _next_name(database: Path, label: str, earlier: list[BackupName]) -> Path:
    last_number = max((name.number for name in earlier), default=0)
    return side_files.backup(database, label, last_number + 1)


def _copy(database: Path, backup: Path, *, checked: bool) -> Path:
    """Copy a database, and give the copy its name only once it is whole and on the disk."""
    partial = side_files.partial(database)
    side_files.remove(partial)
    try:
        files.create(partial)
        with closing(connect(database)) as reader:
            # Unlike a copy of the pages, this takes no deleted text along.
            reader.execute("VACUUM INTO ?", (str(partial),))
        if checked:
            _checked_count(partial)
        with partial.open("r+b") as file:
            files.sync(file.fileno())
        files.publish(partial, backup)
    finally:
        side_files.remove(partial)
    return backup


# Rotating


def rotate(database: Path, new: Path) -> None:
    """Delete the backups that are no longer due to be kept.

    One goes only if it is sound and `new` accounts for all its facts. One that merely followed the
    writes is not checked for soundness again, since that would add to every command's wait.
    """
    dated = [name for name in side_files.backup_names(database) if name.day]
    surplus = [name for name in _surplus(_newest_first(dated)) if name.path != new]
    if not surplus:
        return
    in_new = peek(new, holdings.of)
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
    with suppress(OSError):  # one backup too many does no harm
        side_files.remove(backup)


def _surplus(dated: list[BackupName]) -> list[BackupName]:
    """Return those of the backups, given newest first, that are not due to be kept.

    Kept of each of the last days are the first, the latest and the last that was asked for. So are
    the latest of each week before, and those days' last undos.
    """
    by_day: dict[str, list[BackupName]] = {}
    for name in dated:
        if name.kind != "undo":
            by_day.setdefault(name.day, []).append(name)
    days = list(by_day)

    kept = set(_last_undos(dated))
    for day in days[:KEPT_DAYS]:
        of_the_day = by_day[day]
        asked_for = [name for name in of_the_day if not name.kind]
        kept.add(of_the_day[0])
        kept.add(of_the_day[-1])
        kept.update(asked_for[:1])
    latest_of_earlier_days = [by_day[day][0] for day in days[KEPT_DAYS:]]
    kept.update(_latest_of_last_weeks(latest_of_earlier_days))
    return [name for name in dated if name not in kept]


def _last_undos(dated: list[BackupName]) -> list[BackupName]:
    days = list(dict.fromkeys(name.day for name in dated))
    undos = [name for name in dated if name.kind == "undo" and name.day in days[:KEPT_DAYS]]
    return undos[:KEPT_UNDOS]


def _latest_of_last_weeks(dated: list[BackupName]) -> list[BackupName]:
    by_week: dict[tuple[int, int], BackupName] = {}
    for name in dated:
        try:
            year, week, _ = date.fromisoformat(name.day).isocalendar()
        except ValueError:  # not a real day, so not ours to count
            continue
        by_week.setdefault((year, week), name)
    return list(by_week.values())[:KEPT_WEEKS]
