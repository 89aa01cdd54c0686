"""Opening a SQLite connection.

This is the one place that names a file to SQLite, and sets what every connection needs.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import PurePath
from typing import Literal, TypeVar
from urllib.parse import quote

# No mode creates a file. "immutable" takes no lock and ignores a journal, so it reads the file
# exactly as it lies.
Mode = Literal["rw", "ro", "immutable"]
_Result = TypeVar("_Result")


def connect(
    path: PurePath | None, mode: Mode = "rw", *, wait_seconds: float = 5
) -> sqlite3.Connection:
    """Open the file at an absolute `path`, or with None a new database in memory.

    Nothing is read yet. The caller begins and ends its own transactions.
    """
    address = ":memory:" if path is None else address_of(path, mode)
    connection = sqlite3.connect(
        address, uri=True, timeout=wait_seconds, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA temp_store = MEMORY")  # no fact in a temporary folder
    # On macOS, a plain fsync leaves the data in the drive's cache.
    connection.execute("PRAGMA fullfsync = ON")
    return connection


def peek(copy: PurePath, read: Callable[[sqlite3.Connection], _Result]) -> _Result | None:
    """Return what `read` finds in a copy, or None if that is gone or too damaged.

    The copy is neither locked nor checked.
    """
    try:
        with closing(connect(copy, "immutable")) as connection:
            return read(connection)
    except (sqlite3.Error, ValueError, TypeError):  # the last two, from a garbled schema or value
        return None


def address_of(path: PurePath, mode: Mode) -> str:
    """Return the URI of a file.

    It names no host: SQLite takes a Windows share only as part of the path.
    """
    name = quote(os.fsencode(path.as_posix()), safe="/:")
    if not name.startswith("/"):  # it starts with a Windows drive
        name = "/" + name
    options = "mode=ro&immutable=1" if mode == "immutable" else f"mode={mode}"
    return f"file://{name}?{options}"


def code_of(error: sqlite3.Error) -> int:
    """Return SQLite's primary result code, or 0 for an error that Python raised itself."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
