"""The change log, which keeps every process's index in step: see docs/adr/0003-change-log.md."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from mini_tars.storage import schema

KEPT = 10_000  # rows

Cursor = tuple[int, int]  # a place in the log: its sequence number and nonce


def mark(connection: sqlite3.Connection, *, after: int | None = None) -> None:
    """End a write with a row of its own, numbered next or else just `after` that number, and drop
    the oldest.
    """
    seq = connection.execute("INSERT INTO changes (seq) VALUES (? + 1)", (after,)).lastrowid or 0
    connection.execute("DELETE FROM changes WHERE seq <= ?", (seq - KEPT,))


def reset(connection: sqlite3.Connection) -> None:
    """Make every index start again, by leaving no row that one of them has seen.

    The numbers go on.
    """
    last, _ = latest(connection)
    connection.execute("DELETE FROM changes")
    mark(connection, after=last)


@contextmanager
def unlogged(connection: sqlite3.Connection) -> Iterator[None]:
    """Drop the rows that the block adds, so that a backup which is cleaned does not seem newer for
    it.
    """
    has_log = schema.stated_version(connection) >= 2
    last, _ = latest(connection) if has_log else (0, 0)
    yield
    if has_log:
        connection.execute("DELETE FROM changes WHERE seq > ?", (last,))


def latest(connection: sqlite3.Connection) -> Cursor:
    return connection.execute(
        "SELECT seq, nonce FROM changes ORDER BY seq DESC LIMIT 1"
    ).fetchone() or (0, 0)


def since(connection: sqlite3.Connection, cursor: Cursor) -> set[int] | None:
    """Return the ids updated or deleted after `cursor`; None if the log no longer leads from there
    to here.
    """
    rows = connection.execute(
        "SELECT seq, nonce, fact_id FROM changes WHERE seq >= ? ORDER BY seq", cursor[:1]
    ).fetchall()
    if (rows[0][:2] if rows else (0, 0)) != cursor:
        return None
    return {fact_id for _, _, fact_id in rows[1:] if fact_id is not None}
