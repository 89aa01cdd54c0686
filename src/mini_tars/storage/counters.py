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
    if schema.stated_version(connection) < schema.FIRST_WITH_CHANGE_LOG:
        (next_id,) = connection.execute("SELECT coalesce(max(id), 0) + 1 FROM facts").fetchone()
        return Counters(next_id)
    next_id = rows.next_id(connection)
    seq, _ = change_log.latest(connection)
    return Counters(next_id, seq)


def of_copy(path: Path) -> Counters | None:
    """Read a copy's counters. Returns None if damage has made them unreadable or absurd."""
    reached = peek(path, of)
    if reached and _is_plausible(reached.next_id) and _is_plausible(reached.seq):
        return reached
    return None


def _is_plausible(counter: object) -> bool:
    return type(counter) is int and 0 <= counter < fields.MAX_STORED_ID


def highest_beside(database: Path) -> Counters:
    """Return the highest value of each counter in any copy."""
    next_id, seq = Counters()
    for copy in side_files.copies(database):
        reached = of_copy(copy)
        if reached:
            next_id = max(next_id, reached.next_id)
            seq = max(seq, reached.seq)
    return Counters(next_id, seq)


def raise_to(connection: sqlite3.Connection, least: Counters) -> None:
    """Raise each counter that is below `least`.

    Then no id is given twice, and the next backup is the newest.
    """
    own = of(connection)
    if own.next_id < least.next_id:
        rows.set_next_id(connection, least.next_id)
    if own.seq < least.seq:
        change_log.mark(connection, after=least.seq)
