"""What a database file says of itself. A store would answer for its upgraded copy."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mini_tars.messages import refusals
from mini_tars.storage import damage
from mini_tars.storage.connections import connect


def version(path: Path) -> int:
    with _opened(path) as connection:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])


def check_integrity(path: Path) -> None:
    with _opened(path) as connection:
        if not damage.is_sound(connection):
            damage.mark(path)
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
