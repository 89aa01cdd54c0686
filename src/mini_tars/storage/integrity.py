"""Checking a database file for damage, and the marker that tells every other process of it."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from mini_tars.common import files
from mini_tars.messages import phrases
from mini_tars.storage import schema, side_files
from mini_tars.storage.connections import code_of, connect
from mini_tars.storage.failures import as_refusals

# The first is for a text that does not decode: Python raises that error itself, with no code.
_CODES_OF_DAMAGE = (0, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def mark(database: Path) -> None:
    with suppress(OSError):  # it is there already, or nothing can be written here anyway
        files.create(side_files.marker(database, "damaged"))


def unmark(database: Path) -> None:
    with suppress(OSError):  # there is none, or it stays and costs only another check
        side_files.marker(database, "damaged").unlink()


def is_marked(database: Path) -> bool:
    return os.path.exists(side_files.marker(database, "damaged"))


def is_sound(connection: sqlite3.Connection) -> bool:
    """Read the whole file, and tell whether all is in order.

    Raises `sqlite3.Error` if the trouble lies elsewhere.
    """
    try:
        if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            return False
        query = "SELECT name FROM sqlite_master WHERE type = 'table'"
        tables = connection.execute(query).fetchall()
        return all(_has_sound_rows(connection, table) for (table,) in tables)
    except UnicodeError:  # in the schema
        return False
    except sqlite3.DatabaseError as error:
        if code_of(error) not in _CODES_OF_DAMAGE:
            raise
        return False


def _has_sound_rows(connection: sqlite3.Connection, table: str) -> bool:
    """Fetch every row of a table. SQLite does not check that a text is UTF-8, but fetching does."""
    quoted = table.replace('"', '""')
    with closing(connection.execute(f'SELECT * FROM "{quoted}"')) as cursor:
        columns = [column for column, *_ in cursor.description]
        for values in cursor:
            if table == "facts" and _is_partly_zeroed(columns, values):
                return False
    return True


def _is_partly_zeroed(columns: list[str], values: tuple[object, ...]) -> bool:
    """Tell whether a fact's row has zero bytes that were not saved there.

    SQLite takes them for text.
    """
    texts = [value for value in values if isinstance(value, str)]
    if "\0" not in "".join(texts):
        return False
    row = dict(zip(columns, values, strict=True))
    zeroed = {column for column, value in row.items() if isinstance(value, str) and "\0" in value}
    if zeroed - {"text", "project"}:  # only these two can be saved with one
        return True
    checksum = row.get("text_checksum")
    if "text" not in zeroed or checksum is None:
        return False
    return checksum != schema.checksum(str(row["text"]))


def version_on_disk(path: Path) -> int:
    """Return the version of the file itself. A `Store` would answer for its upgraded copy."""
    with as_refusals(path), closing(connect(path, "ro")) as connection:
        return schema.stated_version(connection)


def refuse_if_damaged(path: Path) -> None:
    """Check the whole file and its links, and leave the marker if the file is damaged."""
    with as_refusals(path), closing(connect(path, "ro")) as connection:
        if not is_sound(connection):
            mark(path)
            raise phrases.STORAGE_DAMAGED(path=path)
        if connection.execute("PRAGMA foreign_key_check").fetchone():
            raise phrases.STORAGE_DAMAGED(path=path)
