"""The one query of the hooks around every tool: which files or commands do facts name? It loads no `Store`."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Literal

from mini_tars.storage import schema
from mini_tars.storage.connections import connect

_LISTED = """SELECT DISTINCT CAST(item.value AS TEXT) FROM facts, json_each({column}) AS item
             WHERE {column} IS NOT NULL AND json_valid({column}) AND item.value IS NOT NULL"""


def listed(database: Path, column: Literal["files", "avoid"]) -> list[str] | None:
    """Return every item that a fact has in this list, or None if the file is busy, unsound or of another version."""
    if not os.path.exists(database):
        return []
    try:
        with closing(connect(database, wait_seconds=0)) as connection:
            if schema.version_of(connection, database) != schema.VERSION:
                return None
            return [item for (item,) in connection.execute(_LISTED.format(column=column))]
    except (sqlite3.Error, UnicodeDecodeError):
        return None
