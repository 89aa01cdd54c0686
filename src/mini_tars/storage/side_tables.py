"""The tables beside the facts.

They hold remotes, places, forgotten and dismissed identities, renames and imported files.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from mini_tars.common.text import to_json
from mini_tars.models import ImportRecord, Place, Rename, RuleMarks, SideTables, marked_as_left
from mini_tars.storage import schema
from mini_tars.storage.connections import peek

# Reading


def read(connection: sqlite3.Connection) -> SideTables:
    """Read the tables that travel with the facts, which is all of them but `dismissed`."""
    return SideTables(
        remotes(connection),
        forgotten(connection),
        renames(connection),
        imports(connection),
        places(connection),
    )


def remotes(connection: sqlite3.Connection) -> list[tuple[str, str]]:
    return connection.execute("SELECT remote, project FROM remotes ORDER BY rowid").fetchall()


def places(connection: sqlite3.Connection) -> list[Place]:
    return [Place(*row) for row in connection.execute("SELECT * FROM places ORDER BY rowid")]


def renames(connection: sqlite3.Connection) -> list[Rename]:
    rows = connection.execute("SELECT at, old, new FROM renames ORDER BY at, old, new")
    return [Rename(*row) for row in rows]


def forgotten(connection: sqlite3.Connection) -> list[str]:
    """Return the identities of the facts that were forgotten."""
    if schema.stated_version(connection) < schema.FIRST_WITH_IDENTITIES:
        return []
    return [uid for (uid,) in connection.execute("SELECT uid FROM forgotten ORDER BY uid")]


def dismissed(connection: sqlite3.Connection) -> list[str]:
    """Return the identities of the facts that a restore undid, or whose loss was accepted.

    They concern only the backups beside this database.
    """
    if schema.stated_version(connection) < schema.FIRST_WITH_DISMISSED:
        return []
    return [uid for (uid,) in connection.execute("SELECT uid FROM dismissed")]


def in_any(copies: Iterable[Path], read: Callable[[sqlite3.Connection], list[str]]) -> set[str]:
    """Return the identities that `read` finds in any of these copies, which may be damaged."""
    identities: set[str] = set()
    for copy in copies:
        in_copy = peek(copy, read) or []
        identities.update(uid for uid in in_copy if isinstance(uid, str))
    return identities


def imports(connection: sqlite3.Connection) -> list[ImportRecord]:
    rows = connection.execute("SELECT * FROM imports ORDER BY project, name")
    return [_import_record(row) for row in rows]


def projects_with_files(connection: sqlite3.Connection) -> list[str]:
    rows = connection.execute("SELECT DISTINCT project FROM imports WHERE project != ''")
    return [name for (name,) in rows]


def _import_record(row: tuple[str, str, str, str, str]) -> ImportRecord:
    """Return the record in a row of `imports`.

    A broken one reads as that of an empty file, which the next import replaces.
    """
    try:
        project, name, location, digests, entries = row
        marks = [RuleMarks(*entry) for entry in json.loads(entries)]
        return ImportRecord(project, name, location, json.loads(digests), marks)
    except (ValueError, TypeError, RecursionError):
        return ImportRecord(*row[:3], digests={}, entries=[])


# Writing


def add(connection: sqlite3.Connection, tables: SideTables) -> None:
    """Add these entries to their tables, unless they are there."""
    connection.executemany("INSERT OR IGNORE INTO remotes VALUES (?, ?)", tables.remotes)
    mark_forgotten(connection, tables.forgotten)
    connection.executemany("INSERT OR IGNORE INTO places VALUES (?, ?, ?, ?, ?)", tables.places)
    connection.executemany("INSERT OR IGNORE INTO renames VALUES (?, ?, ?)", tables.renames)
    for record in tables.imports:
        _add_import(connection, record)


def _add_import(connection: sqlite3.Connection, record: ImportRecord) -> None:
    """Add a file's record.

    One that is there already stays, and gains the versions that only this one has seen.
    """
    query = "SELECT * FROM imports WHERE project = ? AND name = ?"
    row = connection.execute(query, (record.project, record.name)).fetchone()
    if row:
        known = _import_record(row)
        gained = marked_as_left(record.entries, known.entries)
        record = known._replace(entries=[*known.entries, *gained])
    digests = to_json(record.digests)
    entries = to_json(record.entries)
    values = (record.project, record.name, record.location, digests, entries)
    connection.execute("INSERT OR REPLACE INTO imports VALUES (?, ?, ?, ?, ?)", values)


def mark_forgotten(connection: sqlite3.Connection, identities: Iterable[str]) -> None:
    rows = [(uid,) for uid in identities]
    connection.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", rows)


def dismiss(connection: sqlite3.Connection, identities: Iterable[str]) -> None:
    """Record that these facts are no loss, though a backup may hold them."""
    new = set(identities) - set(dismissed(connection))
    rows = [(uid,) for uid in sorted(new)]
    connection.executemany("INSERT INTO dismissed VALUES (?)", rows)


def drop_marks_of_held_facts(
    connection: sqlite3.Connection, table: Literal["forgotten", "dismissed"]
) -> None:
    """Stop counting as forgotten, or as dismissed, the facts that an import has brought back."""
    delete = f"""
        DELETE FROM {table}
        WHERE uid IN (SELECT uid FROM facts)
           OR uid IN (
               SELECT alias.value FROM facts, json_each(aliases) AS alias WHERE json_valid(aliases)
           )
    """
    connection.execute(delete)
