"""Telling whether a database is damaged, and the marker that tells every other process."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from mini_tars.common import files
from mini_tars.messages import refusals
from mini_tars.storage.connections import code_of, connect


def marker(database: Path) -> Path:
    return Path(f"{database}.damaged")


def mark(database: Path) -> None:
    with suppress(OSError):  # it is there already, or nothing can be written here anyway
        files.create(marker(database))


def unmark(database: Path) -> None:
    with suppress(OSError):
        marker(database).unlink()


def is_sound(connection: sqlite3.Connection) -> bool:
    """Reads the whole file. Raises `sqlite3.Error` if the trouble is not the file's content."""
    try:
        if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            return False
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            quoted = table.replace('"', '""')
            for _ in connection.execute(f'SELECT * FROM "{quoted}"'):
                pass  # SQLite does not check that a text is UTF-8; fetching it does
    except UnicodeError:  # in the schema
        return False
    except sqlite3.DatabaseError as error:
        # A text that does not decode has no code.
        if code_of(error) not in (0, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        return False
    return True


def version(path: Path) -> int:
    with _opened(path) as connection:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])


def check_integrity(path: Path) -> None:
    with _opened(path) as connection:
        if not is_sound(connection):
            mark(path)
            raise refusals.STORAGE_DAMAGED(path=path)
        if connection.execute("PRAGMA foreign_key_check").fetchone():
            raise refusals.STORAGE_DAMAGED(path=path)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(connect(path, "ro")) as connection:
            yield connection
    except sqlite3.Error as error:
        raise refusals.STORAGE_DAMAGED(path=path) from error
