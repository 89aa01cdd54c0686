"""The copies beside a database: taking, listing and rotating them. `erasing` forgets in them.

NAME.bak-2026-03-04     the day's first; `mini-tars backup` adds .2, .3 and so on
NAME.bak-v2             from before an upgrade, and never rotated
"""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import files
from mini_tars.storage import integrity, side_files
from mini_tars.storage.connections import connect

KEPT_DAYS = 7
KEPT_WEEKS = 4

_LABEL = r"\.bak-(?:v(?P<version>\d+)|(?P<day>\d{4}-\d\d-\d\d))(?:\.(?P<number>\d+))?"


class Backup(NamedTuple):
    path: Path
    taken: datetime
    facts: int | None  # None if it does not pass its check


class _Name(NamedTuple):
    """In the order in which they were taken, whatever has been done to the files' times since."""

    day: str  # "" for one from before an upgrade
    version: int
    number: int
    path: Path


def _names(database: Path) -> list[_Name]:
    """Newest first."""
    pattern, names = re.compile(re.escape(database.name) + _LABEL), []
    with suppress(FileNotFoundError, NotADirectoryError):
        for name in os.listdir(database.parent):
            if found := pattern.fullmatch(name):
                version, number = int(found["version"] or 0), int(found["number"] or 1)
                names.append(_Name(found["day"] or "", version, number, database.with_name(name)))
    return sorted(names, reverse=True)


def beside(database: Path) -> list[Path]:
    return [name.path for name in _names(database)]


def listed(database: Path) -> list[Backup]:
    """Newest first."""
    return list(each(database))


def each(database: Path) -> Iterator[Backup]:
    """As `listed`, checking one at a time."""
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
    """Raises `sqlite3.Error` unless the copy is sound."""
    with closing(connect(path)) as connection:
        if not integrity.is_sound(connection):
            raise sqlite3.DatabaseError
        return int(connection.execute("SELECT count(*) FROM facts").fetchone()[0])


def has_one_of(database: Path, day: date) -> bool:
    return os.path.exists(f"{database}.bak-{day}")


def take(database: Path, version: int) -> Path:
    """Before an upgrade. The caller holds the write lock."""
    taken = [name for name in _names(database) if name.version == version]
    return _copy(database, _next_name(f"{database}.bak-v{version}", taken), checked=False)


def take_of(database: Path, day: date) -> Path:
    """Then drop the surplus. The caller holds the write lock, so that no `forget` can come between."""
    taken = [name for name in _names(database) if name.day == str(day)]
    path = _copy(database, _next_name(f"{database}.bak-{day}", taken), checked=True)
    for surplus in _surplus([name for name in _names(database) if name.day]):
        with suppress(OSError):
            remove(surplus)
    return path


def _next_name(first: str, taken: list[_Name]) -> Path:
    return Path(f"{first}.{max(name.number for name in taken) + 1}" if taken else first)


def _copy(database: Path, backup: Path, *, checked: bool) -> Path:
    partial = Path(
        f"{database}{side_files.PARTIAL}"
    )  # a fixed name, so that the next attempt removes what a killed one left
    remove(partial)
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
        remove(partial)
    return backup


def _surplus(dated: list[_Name]) -> list[Path]:
    """All but the first and the latest of each of the last days, and the latest of each of the weeks before."""
    by_day: dict[str, list[_Name]] = {}
    for name in dated:
        by_day.setdefault(name.day, []).append(name)
    days = list(by_day)
    kept = {by_day[day][end] for day in days[:KEPT_DAYS] for end in (0, -1)}
    by_week: dict[object, _Name] = {}
    for day in days[KEPT_DAYS:]:
        with suppress(ValueError):  # not a real day, so not ours to count
            by_week.setdefault(date.fromisoformat(day).isocalendar()[:2], by_day[day][0])
    kept.update(list(by_week.values())[:KEPT_WEEKS])
    return [name.path for name in dated if name not in kept]


def remove(copy: Path) -> None:
    for name in (f"{copy}-journal", copy):
        Path(name).unlink(missing_ok=True)
