"""Turning SQLite's and the system's errors into refusals that say what to do."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mini_tars.errors import LockedError
from mini_tars.messages import Refusal, phrases
from mini_tars.storage import side_files
from mini_tars.storage.connections import code_of

_SMALLEST_PAGE = 512

_STORAGE_FULL = Refusal(
    "storage_error", "The disk holding {path} is full or failing. Free some space, then try again."
)
_STORAGE_CANNOT_OPEN = Refusal(
    "storage_error",
    "{path} cannot be opened. Check that it is a file and that you may use it and its folder.",
)
_REFUSALS = {
    sqlite3.SQLITE_FULL: _STORAGE_FULL,
    sqlite3.SQLITE_IOERR: _STORAGE_FULL,
    sqlite3.SQLITE_READONLY: phrases.STORAGE_READ_ONLY,
    sqlite3.SQLITE_PERM: phrases.STORAGE_READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _STORAGE_CANNOT_OPEN,
    sqlite3.SQLITE_NOTADB: phrases.STORAGE_FOREIGN,
}


@contextmanager
def as_refusals(path: Path, on_damage: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Raise a refusal for any failure of the database at `path`.

    SQLite's text is left out: it can quote a row.
    """
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.InterfaceError):
        raise  # a bug, and nothing that a person can fix
    except sqlite3.Error as error:
        if code_of(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            locked = phrases.STORAGE_LOCKED(path=path)
            raise LockedError(locked.code, locked.message) from error
        refusal = _refusal_for(error, path)
        if refusal is phrases.STORAGE_DAMAGED:
            on_damage()
        raise refusal(path=path) from error
    except OSError as error:
        raise phrases.STORAGE_SYSTEM(path=path, reason=error.strerror) from error


def _refusal_for(error: sqlite3.Error, path: Path) -> Refusal:
    if os.path.isdir(path):
        return _STORAGE_CANNOT_OPEN
    if code_of(error) == sqlite3.SQLITE_NOTADB and _has_lost_its_header(path):
        return phrases.STORAGE_DAMAGED
    return _REFUSALS.get(code_of(error), phrases.STORAGE_DAMAGED)


def _has_lost_its_header(path: Path) -> bool:
    """Tell whether a file that SQLite does not know was ours: whole pages, with our backups."""
    try:
        size = path.stat().st_size
    except OSError:
        return False
    has_whole_pages = size % _SMALLEST_PAGE == 0
    return has_whole_pages and bool(side_files.backup_names(path))
