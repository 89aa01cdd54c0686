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


def mark(database: Path) -> None:
    with suppress(OSError):  # it is there already, or nothing can be written here anyway
        files.create(side_files.marker(database, "damaged"))


def unmark(database: Path) -> None:
    with suppress(OSError):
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
        for (table,) in connection.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table'"
        ).fetchall():
            quoted = table.replace('"', '""')
            cursor = connection.execute(f'SELECT * FROM "{quoted}"')
            columns = [column for column, *_ in cursor.description]
            with closing(cursor):
                # SQLite does not check that a text is UTF-8; fetching it does
                for values in cursor:
                    if table == "facts" and _is_partly_zeroed(columns, values):
                        return False
    except UnicodeError:  # in the schema
        return False
    except sqlite3.DatabaseError as error:
        # A text that does not decode has no code.
        if code_of(error) not in (
            0,
            sqlite3.SQLITE_ERROR,
            sqlite3.SQLITE_CORRUPT,
            sqlite3.SQLITE_NOTADB,
        ):
            raise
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
    if "text" in zeroed and row.get("text_checksum") not in (
        None,
        schema.checksum(str(row["text"])),
    ):
        return True
    return bool(zeroed - {"text", "project"})  # only these two can be given one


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
