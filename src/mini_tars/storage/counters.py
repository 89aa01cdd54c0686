"""A database's two counters, which only ever rise.

They, and no name or clock, tell which of two copies is newer.
"""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from mini_tars import fields
from mini_tars.storage import change_log, rows, schema, side_files
from mini_tars.storage.connections import peek


class Counters(NamedTuple):
    """How far a database had got. Of two, the greater is the later."""

    next_id: int = 1
    seq: int = 0  # of the change log


def of(connection: sqlite3.Connection) -> Counters:
    """Read the counters of a database of any version."""
    if schema.stated_version(connection) < 2:
        return Counters(
            connection.execute("SELECT coalesce(max(id), 0) + 1 FROM facts").fetchone()[0]
        )
    return Counters(rows.next_id(connection), change_log.latest(connection)[0])


def of_copy(path: Path) -> Counters | None:
    """Read a copy's counters; None if damage has made them unreadable or absurd."""
    found = peek(path, of)
    return (
        found
        if found and all(type(each) is int and 0 <= each < fields.MAX_STORED_ID for each in found)
        else None
    )


def highest_beside(database: Path) -> Counters:
    """Return the highest value of each counter in any copy."""
    found = [Counters(), *filter(None, map(of_copy, side_files.copies(database)))]
    return Counters(max(each.next_id for each in found), max(each.seq for each in found))


def raise_to(connection: sqlite3.Connection, least: Counters) -> None:
    """Raise each counter that is below `least`, so that no id is given twice and the next backup is
    the newest.
    """
    own = of(connection)
    if own.next_id < least.next_id:
        rows.set_next_id(connection, least.next_id)
    if own.seq < least.seq:
        change_log.mark(connection, after=least.seq)
