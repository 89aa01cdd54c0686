"""The names of the files that lie beside a database.

NAME-journal, -wal, -shm     SQLite's own, also beside any copy
NAME.bak-2026-03-04          the day's first backup, and those that are asked for
NAME.bak-2026-03-04-latest   the backup that follows the day's writes; each replaces the one before
NAME.bak-2026-03-04-undo     the backup from before a command that changed many facts
NAME.bak-v2                  the backup from before an upgrade
NAME.aside-20260304T093000   the file that a restore replaced
NAME.bak-partial...          an unfinished copy, which the next attempt or `forget` removes
NAME.damaged, .restore-lock  markers, which hold no text

A backup whose name is taken adds .2, .3 and so on.
"""

import os
import re
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from mini_tars.common import files

JOURNALS = ("-journal", "-wal")  # those of SQLite's files that can hold text
SQLITE_FILES = (*JOURNALS, "-shm")
_PARTIAL = ".bak-partial"
_COPIES = (".bak-v", ".bak-2", ".aside-")

# Patterns for what follows the database's own name.
_VERSION = r"v(?P<version>\d+)"
_DAY = r"(?P<day>\d{4}-\d\d-\d\d)"
_KIND = r"-(?P<kind>undo|latest)"
_NUMBER = r"\.(?P<number>\d+)"
_BACKUP = rf"\.bak-(?:{_VERSION}|{_DAY}(?:{_KIND})?)(?:{_NUMBER})?"
_ANY = r"(-journal|-wal|-shm|\.(damaged|restore-lock|bak-.*|aside-.*))?"


class BackupName(NamedTuple):
    """A backup's file name, taken apart."""

    day: str  # "" for one from before an upgrade
    version: int
    kind: str  # "undo", "latest" or ""
    number: int
    path: Path


def marker(database: Path, name: Literal["damaged", "restore-lock"]) -> Path:
    return Path(f"{database}.{name}")


def partial(database: Path, purpose: str = "") -> Path:
    """Return the name for an unfinished copy of a database, or of another such copy."""
    own_name, _, _ = database.name.partition(_PARTIAL)
    return database.with_name(own_name + _PARTIAL + purpose)


def backup(database: Path, label: str, number: int = 1) -> Path:
    """Return the name of a backup. The first one with a label shows no number."""
    ending = f".{number}" if number > 1 else ""
    return Path(f"{database}.bak-{label}{ending}")


def new_aside(database: Path) -> Path:
    """Return a free name for the file that a restore is about to replace."""
    first = f"{database}.aside-{datetime.now().astimezone():%Y%m%dT%H%M%S}"

    def numbered(number: int) -> Path:
        return Path(first if number == 1 else f"{first}-{number}")

    def is_taken(aside: Path) -> bool:
        return any(os.path.lexists(path) for path in _with_sqlite_files(aside))

    return files.free_name(numbered, is_taken)


def _with_sqlite_files(path: Path) -> list[Path]:
    """Return the names of SQLite's files beside a database, and last its own."""
    return [Path(f"{path}{suffix}") for suffix in (*SQLITE_FILES, "")]


def remove(copy: Path) -> None:
    """Delete a copy and SQLite's files beside it, as far as they exist."""
    for path in _with_sqlite_files(copy):
        path.unlink(missing_ok=True)


def read_sqlite_files(path: Path) -> dict[str, bytes]:
    """Return the content of those of SQLite's files beside a database that have any, by suffix."""
    contents = {}
    for suffix in SQLITE_FILES:
        try:
            data = Path(f"{path}{suffix}").read_bytes()
        except FileNotFoundError:
            continue
        if data:
            contents[suffix] = data
    return contents


def backup_names(database: Path) -> list[BackupName]:
    """List the backups by the day and number in their names, the latest first.

    `backups` has the true order.
    """
    pattern = re.escape(database.name) + _BACKUP
    names = []
    for path in copies(database):
        match = re.fullmatch(pattern, path.name)
        if not match:
            continue
        name = BackupName(
            day=match["day"] or "",
            version=int(match["version"] or 0),
            kind=match["kind"] or "",
            number=int(match["number"] or 1),
            path=path,
        )
        names.append(name)
    return sorted(names, reverse=True)


def copies(database: Path) -> list[Path]:
    """List the backups, and the files that restores set aside."""
    return [path for path in _starting(database, *_COPIES) if not path.name.endswith(SQLITE_FILES)]


def unfinished(database: Path) -> list[Path]:
    """List the files or folders that a killed process left."""
    return _starting(database, _PARTIAL)


def journals_of_copies(database: Path) -> list[Path]:
    """List the journals and logs that lie beside the copies."""
    return [path for path in _starting(database, *_COPIES) if path.name.endswith(JOURNALS)]


def is_reserved(path: Path, database: Path) -> bool:
    """Tell whether `path` is the database's own name, or one of those above."""
    pattern = re.escape(str(database)) + _ANY
    return bool(re.fullmatch(pattern, str(path), re.IGNORECASE))


def _starting(database: Path, *suffixes: str) -> list[Path]:
    """List the files whose names start with the database's and one of these suffixes."""
    starts = tuple(database.name + suffix for suffix in suffixes)
    return sorted(path for path in database.parent.glob("*") if path.name.startswith(starts))
