"""The names of the files that lie beside a database.

NAME-journal, -wal, -shm SQLite's own, also beside any copy NAME.bak-2026-03-04 the day's first
backup; those asked for later add .2, .3 and so on NAME.bak-2026-03-04-latest the backup that
follows the day's writes; each replaces the one before NAME.bak-2026-03-04-undo the backup from
before a command that changed many facts; likewise NAME.bak-v2 the backup from before an upgrade
NAME.aside-20260304T093000 the file that a restore replaced NAME.bak-partial... an unfinished copy,
under a name that the next attempt or `forget` removes NAME.damaged, .restore-lock markers, which
hold no text
"""

import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from mini_tars.common import files

JOURNALS = ("-journal", "-wal")  # those of SQLite's files that can hold text
SQLITE_FILES = (*JOURNALS, "-shm")
_PARTIAL = ".bak-partial"
_COPIES = (".bak-v", ".bak-2", ".aside-")
_BACKUP = (
    r"\.bak-(?:v(?P<version>\d+)|(?P<day>\d{4}-\d\d-\d\d)(?:-(?P<kind>undo|"
    r"latest))?)(?:\.(?P<number>\d+))?"
)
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
    return database.with_name(database.name.partition(_PARTIAL)[0] + _PARTIAL + purpose)


def backup(database: Path, label: str, number: int = 1) -> Path:
    return Path(f"{database}.bak-{label}" + (f".{number}" if number > 1 else ""))


def new_aside(database: Path) -> Path:
    """Return a free name for the file that a restore is about to replace."""
    first = f"{database}.aside-{datetime.now().astimezone():%Y%m%dT%H%M%S}"
    return files.free_name(
        lambda number: Path(first if number == 1 else f"{first}-{number}"),
        lambda path: any(map(os.path.lexists, with_sqlite_files(path))),
    )


def with_sqlite_files(path: Path) -> list[Path]:
    """Return the names of SQLite's files beside a database, and last its own."""
    return [Path(f"{path}{suffix}") for suffix in (*SQLITE_FILES, "")]


def remove(copy: Path) -> None:
    for path in with_sqlite_files(copy):
        path.unlink(missing_ok=True)


def read_sqlite_files(path: Path) -> dict[str, bytes]:
    """Return the content of those of SQLite's files beside a database that have any, by suffix."""
    found = {}
    for suffix in SQLITE_FILES:
        with suppress(FileNotFoundError):
            found[suffix] = Path(f"{path}{suffix}").read_bytes()
    return {suffix: data for suffix, data in found.items() if data}


def backup_names(database: Path) -> list[BackupName]:
    """List the backups by the day and number in their names, the latest first.

    `backups` has the true order.
    """
    pattern = re.escape(database.name) + _BACKUP
    names = []
    for path in copies(database):
        if found := re.fullmatch(pattern, path.name):
            version, number = int(found["version"] or 0), int(found["number"] or 1)
            names.append(BackupName(found["day"] or "", version, found["kind"] or "", number, path))
    return sorted(names, reverse=True)


def copies(database: Path) -> list[Path]:
    """List the backups, and the files that restores set aside."""
    return [path for path in _starting(database, *_COPIES) if not path.name.endswith(SQLITE_FILES)]


def unfinished(database: Path) -> list[Path]:
    """List the files or folders that a killed process left."""
    return _starting(database, _PARTIAL)


def journals_of_copies(database: Path) -> list[Path]:
    return [path for path in _starting(database, *_COPIES) if path.name.endswith(JOURNALS)]


def is_reserved(path: Path, database: Path) -> bool:
    """Tell whether `path` is the database's own name, or one of those above."""
    return bool(re.fullmatch(re.escape(str(database)) + _ANY, str(path), re.IGNORECASE))


def _starting(database: Path, *suffixes: str) -> list[Path]:
    starts = tuple(database.name + suffix for suffix in suffixes)
    return sorted(path for path in database.parent.glob("*") if path.name.startswith(starts))
