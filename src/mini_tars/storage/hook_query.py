"""The one query of the hook that follows every file read: which paths do facts cite? It loads no `Store`."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from mini_tars.storage import schema
from mini_tars.storage.connections import connect

_CITED = """SELECT DISTINCT CAST(path.value AS TEXT) FROM facts, json_each(files) AS path
            WHERE files IS NOT NULL AND json_valid(files) AND path.value IS NOT NULL"""


def cited_paths(database: Path) -> list[str] | None:
    """Return every path or glob that a fact cites, or None if the file is busy, unsound or of another version."""
    if not os.path.exists(database):
        return []
    try:
        with closing(connect(database, wait_seconds=0)) as connection:
            if schema.version_of(connection, database) != schema.VERSION:
                return None
            return [path for (path,) in connection.execute(_CITED)]
    except (sqlite3.Error, UnicodeDecodeError):
        return None
