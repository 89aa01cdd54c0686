"""The change log, which keeps every process's index in step: see docs/adr/0003-change-log.md."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from mini_tars.storage import schema

KEPT = 10_000  # rows

Cursor = tuple[int, int]  # a place in the log: its sequence number and nonce
_START: Cursor = (0, 0)  # the place of an empty log


def mark(connection: sqlite3.Connection, *, after: int | None = None) -> None:
    """End a write with a row of its own, and drop the oldest rows.

    The row takes the next number, or the one that follows `after`.
    """
    inserted = connection.execute("INSERT INTO changes (seq) VALUES (? + 1)", (after,))
    seq = inserted.lastrowid or 0
    connection.execute("DELETE FROM changes WHERE seq <= ?", (seq - KEPT,))


def reset(connection: sqlite3.Connection) -> None:
    """Make every index start again, by leaving no row that one has seen. The numbers go on."""
    last_seq, _ = latest(connection)
    connection.execute("DELETE FROM changes")
    mark(connection, after=last_seq)


@contextmanager
def unlogged(connection: sqlite3.Connection) -> Iterator[None]:
    """Drop the rows that the block adds, so that cleaning a backup does not make it seem newer."""
    if schema.stated_version(connection) < schema.FIRST_WITH_CHANGE_LOG:
        yield
        return
    last_seq, _ = latest(connection)
    yield
    connection.execute("DELETE FROM changes WHERE seq > ?", (last_seq,))


def latest(connection: sqlite3.Connection) -> Cursor:
    """Return the place that the log has reached."""
    query = "SELECT seq, nonce FROM changes ORDER BY seq DESC LIMIT 1"
    return connection.execute(query).fetchone() or _START


def since(connection: sqlite3.Connection, cursor: Cursor) -> set[int] | None:
    """Return the ids updated or deleted after `cursor`.

    Returns None if the log no longer leads from there to here.
    """
    seq, _ = cursor
    query = "SELECT seq, nonce, fact_id FROM changes WHERE seq >= ? ORDER BY seq"
    rows = connection.execute(query, (seq,)).fetchall()
    first_place = rows[0][:2] if rows else _START
    if first_place != cursor:
        return None
    return {fact_id for _, _, fact_id in rows[1:] if fact_id is not None}
