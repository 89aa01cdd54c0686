"""What a database file says of itself. A store would answer for its upgraded copy."""

import sqlite3
from contextlib import closing
from pathlib import Path

from mini_tars.messages import refusals
from mini_tars.storage.database import uri


def version(path: Path) -> int:
    return int(_ask(path, "user_version")[0][0])


def check_integrity(path: Path) -> None:
    if _ask(path, "integrity_check") != [("ok",)] or _ask(path, "foreign_key_check"):
        raise refusals.STORAGE_DAMAGED(path=path)


def _ask(path: Path, pragma: str) -> list[tuple[str]]:
    try:
        with closing(sqlite3.connect(uri(path, "ro"), uri=True)) as connection:
            return connection.execute(f"PRAGMA {pragma}").fetchall()
    except sqlite3.Error as error:
        raise refusals.STORAGE_DAMAGED(path=path) from error
