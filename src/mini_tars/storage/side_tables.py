"""The tables beside the facts: remotes, places, forgotten and dismissed identities, renames and
imported files.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from mini_tars.common.text import to_json
from mini_tars.models import ImportRecord, Place, Rename, RuleMarks, SideTables, as_having_left
from mini_tars.storage import schema
from mini_tars.storage.connections import peek


def remotes(connection: sqlite3.Connection) -> list[tuple[str, str]]:
    return connection.execute("SELECT remote, project FROM remotes ORDER BY rowid").fetchall()


def places(connection: sqlite3.Connection) -> list[Place]:
    return [Place(*row) for row in connection.execute("SELECT * FROM places ORDER BY rowid")]


def renames(connection: sqlite3.Connection) -> list[Rename]:
    rows = connection.execute("SELECT at, old, new FROM renames ORDER BY at, old, new")
    return [Rename(*row) for row in rows]


def forgotten(connection: sqlite3.Connection) -> list[str]:
    if schema.stated_version(connection) < schema.FIRST_WITH_IDENTITIES:
        return []
    return [uid for (uid,) in connection.execute("SELECT uid FROM forgotten ORDER BY uid")]


def dismissed(connection: sqlite3.Connection) -> list[str]:
    """Return the facts that a restore undid or whose loss was accepted.

    They concern only the backups beside it.
    """
    if schema.stated_version(connection) < schema.FIRST_WITH_DISMISSED:
        return []
    return [uid for (uid,) in connection.execute("SELECT uid FROM dismissed")]


def in_any(copies: Iterable[Path], read: Callable[[sqlite3.Connection], list[str]]) -> set[str]:
    """Return the identities that `read` finds in any of these copies, some of which may be damaged."""
    return {uid for path in copies for uid in peek(path, read) or () if isinstance(uid, str)}


def dismiss(connection: sqlite3.Connection, identities: Iterable[str]) -> None:
    connection.executemany(
        "INSERT INTO dismissed VALUES (?)",
        _singly(sorted({*identities} - {*dismissed(connection)})),
    )


def imports(connection: sqlite3.Connection) -> list[ImportRecord]:
    rows = connection.execute("SELECT * FROM imports ORDER BY project, name")
    return list(map(_as_far_as_readable, rows))


def projects_with_files(connection: sqlite3.Connection) -> list[str]:
    return [
        name
        for (name,) in connection.execute(
            "SELECT DISTINCT project FROM imports WHERE project != ''"
        )
    ]


def _as_far_as_readable(row: tuple[str, str, str, str, str]) -> ImportRecord:
    """Read an import's row.

    A broken one reads as that of an empty file, which the next import replaces.
    """
    try:
        return imported(*row)
    except (ValueError, TypeError, RecursionError):
        return ImportRecord(*row[:3], {}, [])


def imported(project: str, name: str, location: str, digests: str, entries: str) -> ImportRecord:
    """Return the record in a row of `imports`."""
    return ImportRecord(
        project,
        name,
        location,
        json.loads(digests),
        [RuleMarks(*entry) for entry in json.loads(entries)],
    )


def drop_import(connection: sqlite3.Connection, record: ImportRecord) -> None:
    connection.execute("DELETE FROM imports WHERE project = ? AND name = ?", record[:2])


def read(connection: sqlite3.Connection) -> SideTables:
    return SideTables(
        remotes(connection),
        forgotten(connection),
        renames(connection),
        imports(connection),
        places(connection),
    )


def add(connection: sqlite3.Connection, side_tables: SideTables) -> None:
    connection.executemany("INSERT OR IGNORE INTO remotes VALUES (?, ?)", side_tables.remotes)
    mark_forgotten(connection, side_tables.forgotten)
    connection.executemany(
        "INSERT OR IGNORE INTO places VALUES (?, ?, ?, ?, ?)", side_tables.places
    )
    connection.executemany("INSERT OR IGNORE INTO renames VALUES (?, ?, ?)", side_tables.renames)
    for record in side_tables.imports:
        _add_import(connection, record)


def _add_import(connection: sqlite3.Connection, record: ImportRecord) -> None:
    """Add a file's record.

    One that is there already stays, and gains the versions that only this one has seen.
    """
    row = connection.execute(
        "SELECT * FROM imports WHERE project = ? AND name = ?", record[:2]
    ).fetchone()
    if row:
        known = _as_far_as_readable(row)
        record = known._replace(
            entries=[*known.entries, *as_having_left(record.entries, known.entries)]
        )
    values = (*record[:3], to_json(record.digests), to_json(record.entries))
    connection.execute("INSERT OR REPLACE INTO imports VALUES (?, ?, ?, ?, ?)", values)


def mark_forgotten(connection: sqlite3.Connection, identities: Iterable[str]) -> None:
    connection.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", _singly(identities))


def drop_marks_of_held_facts(
    connection: sqlite3.Connection, table: Literal["forgotten", "dismissed"]
) -> None:
    """Stop counting as forgotten, or as dismissed, the facts that an import has brought back."""
    connection.execute(
        f"""DELETE FROM {table} WHERE uid IN (SELECT uid FROM facts)
            OR uid IN (SELECT alias.value FROM facts, json_each(aliases) AS alias WHERE json_valid(aliases))"""
    )


def _singly(values: Iterable[str]) -> Iterable[tuple[str]]:
    return ((value,) for value in values)
