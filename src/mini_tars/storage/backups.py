"""The copies taken before a migration: making them, finding them, and forgetting in them."""

import itertools
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from mini_tars.common import files
from mini_tars.models import Fact, first_uid

_SUFFIX = ".bak-v"


def beside(database: Path) -> list[Path]:
    name = re.compile(re.escape(database.name + _SUFFIX) + r"\d.*(?<!-journal)(?<!-wal)(?<!-shm)")
    return sorted(path for path in database.parent.iterdir() if name.fullmatch(path.name))


def take(database: Path, version: int) -> Path:
    """Copy the database under a name that is free. The caller holds the write lock."""
    first = f"{database}{_SUFFIX}{version}"
    names = itertools.chain([first], (f"{first}.{number}" for number in itertools.count(2)))
    backup = Path(next(name for name in names if not os.path.lexists(name)))
    # A fixed name, so that the next attempt removes what a killed one left.
    partial = Path(f"{database}.bak-partial")
    _remove(partial)
    try:
        files.create(partial)
        with closing(sqlite3.connect(database)) as reader:
            reader.execute("VACUUM INTO ?", (str(partial),))  # unlike a page copy, it leaves deleted text behind
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        files.publish(partial, backup)
    finally:
        _remove(partial)
    return backup


def _remove(path: Path) -> None:
    for name in (f"{path}-journal", path):
        Path(name).unlink(missing_ok=True)


def forget(database: Path, facts: list[Fact]) -> list[Path]:
    """Erase `facts` from every backup, and return the backups that could not be cleaned."""
    failed = []
    for backup in beside(database):
        try:
            _forget_in(backup, facts)
        except (sqlite3.Error, OSError):
            failed.append(backup)
    return failed


def _forget_in(backup: Path, facts: list[Fact]) -> None:
    with closing(sqlite3.connect(f"{backup.as_uri()}?mode=rw", uri=True)) as connection:
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA temp_store = MEMORY")
        with connection:
            for row in filter(None, (_find(connection, fact) for fact in facts)):
                connection.execute("UPDATE facts SET superseded_by = ? WHERE superseded_by = ?", (row[1], row[0]))
                connection.execute("DELETE FROM facts WHERE id = ?", row[:1])
        # With no row, an interrupted forget may still have left the text in unused space.
        if connection.total_changes or any(fact.text.encode() in backup.read_bytes() for fact in facts):
            connection.execute("VACUUM")


def _find(connection: sqlite3.Connection, fact: Fact) -> tuple[int, int | None] | None:
    """The id and successor that `fact` has in a backup, where its wording may be an earlier one."""
    select = "SELECT id, superseded_by FROM facts"
    if connection.execute("PRAGMA user_version").fetchone()[0] >= 3:
        rows = connection.execute(f"{select} WHERE uid = ?", (fact.uid,))
    else:
        connection.create_function("first_uid", 4, first_uid)
        same = "(id = ? AND text = ?) OR first_uid(id, created_at, fact_date, text) = ?"
        rows = connection.execute(f"{select} WHERE {same}", (fact.id, fact.text, fact.uid))
    return next(rows, None)
