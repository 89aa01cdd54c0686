"""The tables beside the facts: remotes, forgotten identities and renames."""

import sqlite3
from collections.abc import Iterable

from mini_tars.models import Ledger, Rename


def remotes(connection: sqlite3.Connection) -> list[tuple[str, str]]:
    return connection.execute("SELECT remote, project FROM remotes ORDER BY rowid").fetchall()


def read(connection: sqlite3.Connection) -> Ledger:
    return Ledger(
        remotes(connection),
        [uid for (uid,) in connection.execute("SELECT uid FROM forgotten ORDER BY uid")],
        [Rename(*row) for row in connection.execute("SELECT at, old, new FROM renames ORDER BY at, old, new")],
    )


def add(connection: sqlite3.Connection, ledger: Ledger) -> None:
    connection.executemany("INSERT OR IGNORE INTO remotes VALUES (?, ?)", ledger.remotes)
    connection.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", _singly(ledger.forgotten))
    connection.executemany("INSERT OR IGNORE INTO renames VALUES (?, ?, ?)", ledger.renames)


def drop_marks_of_held_facts(connection: sqlite3.Connection) -> None:
    connection.execute(
        """DELETE FROM forgotten WHERE uid IN (SELECT uid FROM facts)
           OR uid IN (SELECT alias.value FROM facts, json_each(aliases) AS alias WHERE json_valid(aliases))"""
    )


def _singly(values: Iterable[str]) -> Iterable[tuple[str]]:
    return ((value,) for value in values)
