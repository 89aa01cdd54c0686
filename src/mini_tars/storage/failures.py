"""Turning SQLite's and the system's errors into refusals that say what to do."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mini_tars.errors import LockedError
from mini_tars.messages import storage as say
from mini_tars.storage import side_files
from mini_tars.storage.connections import code_of

_SAMPLE_BYTES = 2**22  # enough of a file to find a fact in
_SMALLEST_PAGE = 512
_REFUSALS = {
    sqlite3.SQLITE_FULL: say.STORAGE_FULL,
    sqlite3.SQLITE_IOERR: say.STORAGE_FULL,
    sqlite3.SQLITE_READONLY: say.STORAGE_READ_ONLY,
    sqlite3.SQLITE_PERM: say.STORAGE_READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: say.STORAGE_CANNOT_OPEN,
    sqlite3.SQLITE_NOTADB: say.STORAGE_FOREIGN,
}


@contextmanager
def as_refusals(path: Path, on_damage: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Raise a refusal for any failure of the database at `path`. SQLite's text is left out: it can quote a row."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.InterfaceError):
        raise  # a bug, and nothing that a person can fix
    except sqlite3.Error as error:
        if code_of(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise LockedError(*say.STORAGE_LOCKED(path=path).args) from error
        refusal = _REFUSALS.get(code_of(error), say.STORAGE_DAMAGED)
        if os.path.isdir(path):
            refusal = say.STORAGE_CANNOT_OPEN
        elif refusal is say.STORAGE_FOREIGN and _has_lost_its_header(path):
            refusal = say.STORAGE_DAMAGED
        if refusal is say.STORAGE_DAMAGED:
            on_damage()
        raise refusal(path=path) from error
    except OSError as error:
        raise say.STORAGE_SYSTEM(path=path, reason=error.strerror) from error


def _has_lost_its_header(path: Path) -> bool:
    """Tell whether a file that SQLite does not know was ours: it has our backups beside it, or our facts in it."""
    from mini_tars.storage import salvage  # here, because it checks a file through this module

    try:
        with path.open("rb") as file:
            sample = file.read(_SAMPLE_BYTES)
    except OSError:
        return False
    is_whole_pages = len(sample) % _SMALLEST_PAGE == 0
    return bool((is_whole_pages and side_files.backup_names(path)) or salvage.from_bytes(sample).snapshot.facts)
