"""The database's tables, as a list of migrations.

Append one for each change, and leave the shipped ones alone.
"""

import sqlite3
import zlib
from pathlib import Path

from mini_tars.common.text import wording
from mini_tars.messages import phrases, refused
from mini_tars.models import first_uid

APPLICATION_ID = int.from_bytes(b"tars")

_TO_VERSION_1 = (
    """CREATE TABLE facts (
        id INTEGER PRIMARY KEY, text TEXT NOT NULL, fact_date TEXT NOT NULL, project TEXT,
        created_at TEXT NOT NULL, superseded_by INTEGER
    )""",
)
_TO_VERSION_2 = (
    "ALTER TABLE facts RENAME TO facts_v1",
    """CREATE TABLE facts (
        id            INTEGER PRIMARY KEY AUTOINCREMENT,
        text          TEXT NOT NULL CHECK (text <> ''),
        fact_date     TEXT NOT NULL,
        project       TEXT,
        created_at    TEXT NOT NULL,
        superseded_by INTEGER REFERENCES facts(id) DEFERRABLE INITIALLY DEFERRED,
        meta          TEXT,
        text_checksum INTEGER
    )""",
    """INSERT INTO facts (id, text, fact_date, project, created_at, superseded_by, text_checksum)
       SELECT id, text, fact_date, project, created_at,
              (SELECT next.id FROM facts_v1 AS next WHERE next.id = old.superseded_by),
              checksum(text)
       FROM facts_v1 AS old""",
    "DROP TABLE facts_v1",
    "CREATE INDEX facts_by_project ON facts (project)",
    "CREATE INDEX facts_by_date ON facts (fact_date, created_at)",
    "CREATE INDEX facts_by_text ON facts (text_checksum)",
    "CREATE INDEX facts_by_successor ON facts (superseded_by) WHERE superseded_by IS NOT NULL",
    # What a process needs to bring its index up to date: see docs/adr/0003-change-log.md.
    """CREATE TABLE changes (
        seq     INTEGER PRIMARY KEY,
        nonce   INTEGER NOT NULL DEFAULT (random()),
        fact_id INTEGER
    )""",
    """CREATE TRIGGER log_delete AFTER DELETE ON facts
       BEGIN INSERT INTO changes (fact_id) VALUES (old.id); END""",
    """CREATE TRIGGER log_link AFTER UPDATE OF superseded_by ON facts
       BEGIN INSERT INTO changes (fact_id) VALUES (old.id); END""",
    """CREATE TRIGGER log_rewrite AFTER UPDATE OF id, text, fact_date, project, meta ON facts
       BEGIN DELETE FROM changes; INSERT INTO changes (fact_id) VALUES (NULL); END""",
    "INSERT INTO changes DEFAULT VALUES",
    # A row here means that deleted text may still lie in unused parts of the file.
    "CREATE TABLE pending_erasures (id INTEGER PRIMARY KEY AUTOINCREMENT)",
    "INSERT INTO pending_erasures DEFAULT VALUES",
    f"PRAGMA application_id = {APPLICATION_ID}",
)
_TO_VERSION_3 = (
    "DROP TRIGGER log_link",
    "DROP TRIGGER log_rewrite",
    "ALTER TABLE facts ADD COLUMN uid TEXT",
    "ALTER TABLE facts ADD COLUMN keywords TEXT",  # a JSON list, NULL if there are none
    # The whole of a fact is one row, so that it is erased, merged and salvaged as one.
    "ALTER TABLE facts ADD COLUMN files TEXT",  # the same
    "ALTER TABLE facts ADD COLUMN seen TEXT",  # JSON
    "ALTER TABLE facts ADD COLUMN expires TEXT",
    "ALTER TABLE facts ADD COLUMN retired TEXT",
    "ALTER TABLE facts ADD COLUMN edits TEXT",  # JSON
    "ALTER TABLE facts ADD COLUMN aliases TEXT",  # a JSON list
    # So that a merge or a restore neither brings a forgotten fact back nor undoes a rename.
    "CREATE TABLE forgotten (uid TEXT PRIMARY KEY) WITHOUT ROWID",
    """CREATE TABLE renames (
        at TEXT NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL,
        UNIQUE (at, old, new)
    )""",
    # A repository's remote finds its project, whatever its folder is called.
    "CREATE TABLE remotes (remote TEXT NOT NULL, project TEXT NOT NULL, UNIQUE (remote, project))",
    # Importing a rule file again updates its facts. The last two columns are JSON.
    """CREATE TABLE imports (
        project TEXT NOT NULL, name TEXT NOT NULL, location TEXT NOT NULL,
        digests TEXT NOT NULL, entries TEXT NOT NULL,
        UNIQUE (project, name)
    )""",
    # An import could store a project that no call can name.
    """UPDATE facts
       SET uid = first_uid(id, created_at, fact_date, text),
           project = nullif(trimmed(project), '*')""",
    "CREATE UNIQUE INDEX facts_by_uid ON facts (uid)",
    """CREATE TRIGGER give_uid AFTER INSERT ON facts WHEN new.uid IS NULL
       BEGIN UPDATE facts SET uid = lower(hex(randomblob(10))) WHERE id = new.id; END""",
    """CREATE TRIGGER log_update AFTER UPDATE ON facts
       BEGIN INSERT INTO changes (fact_id) VALUES (old.id); END""",
    """CREATE TRIGGER log_renumbering AFTER UPDATE OF id ON facts
       BEGIN DELETE FROM changes; INSERT INTO changes (fact_id) VALUES (NULL); END""",
)
_TO_VERSION_4 = (
    # Facts that a restore undid, or whose loss was accepted. A backup may still hold them,
    # and that is no loss.
    "CREATE TABLE dismissed (uid TEXT NOT NULL)",
    "ALTER TABLE facts ADD COLUMN avoid TEXT",  # a JSON list, NULL if there are none
    "ALTER TABLE facts ADD COLUMN branch TEXT",
)
_TO_VERSION_5 = (
    # A repository finds its project after a move, and another of the same name does not.
    """CREATE TABLE places (
        project TEXT NOT NULL, folder TEXT NOT NULL, stamp INTEGER NOT NULL, remote TEXT NOT NULL,
        last_commit TEXT NOT NULL, UNIQUE (folder, stamp)
    )""",
    "ALTER TABLE facts ADD COLUMN avoid_editing TEXT",  # a JSON list, NULL if there are none
    "ALTER TABLE facts ADD COLUMN branch_commit TEXT",
    "CREATE INDEX facts_on_branches ON facts (project) WHERE branch IS NOT NULL",
    # The facts of a shared Markdown file are ordinary ones from here on.
    """DELETE FROM imports WHERE entries LIKE '%"id:% first:%'""",
)
MIGRATIONS = (_TO_VERSION_1, _TO_VERSION_2, _TO_VERSION_3, _TO_VERSION_4, _TO_VERSION_5)
VERSION = len(MIGRATIONS)
FIRST_WITH_CHANGE_LOG = 2
FIRST_WITH_CHECKSUMS = 2
FIRST_WITH_IDENTITIES = 3
FIRST_WITH_DISMISSED = 4

_VERSION_1_COLUMNS = {"id", "text", "fact_date", "project", "created_at", "superseded_by"}


def checksum(text: str) -> int:
    """Hash a text's wording.

    It finds the candidates for a repeat, without a second copy of the text in an index.
    """
    return zlib.crc32(wording(text).encode())


def stated_version(connection: sqlite3.Connection) -> int:
    """Return the version that a file states, without checking that the file is ours."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def version_of(connection: sqlite3.Connection, path: Path) -> int:
    """Return the version of a mini-tars file, 0 if it is blank. Refuses a newer or foreign one."""
    version = stated_version(connection)
    owner = connection.execute("PRAGMA application_id").fetchone()[0]
    if owner == 0:  # version 1 carried no application id, and is known by its table
        columns = {row[1] for row in connection.execute("PRAGMA table_info(facts)")}
        is_blank = connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None
        if is_blank and version == 0:
            return 0
        seems_newer = is_blank and version > VERSION
        has_our_table = version != 2 and columns >= _VERSION_1_COLUMNS
        is_ours = seems_newer or has_our_table
    else:
        is_ours = owner == APPLICATION_ID
    if not is_ours or version < 1:
        raise phrases.STORAGE_FOREIGN(path=path)
    if version > VERSION:
        raise refused(
            "schema_too_new",
            "{path} has version {found}, and this mini-tars reads up to {known}. Upgrade it, then "
            "restart.",
            path=path,
            found=version,
            known=VERSION,
        )
    return version


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Go from `version` to the current one, inside the caller's transaction."""
    connection.create_function("checksum", 1, checksum)
    connection.create_function("first_uid", 4, first_uid)
    connection.create_function("trimmed", 1, lambda name: (name or "").strip() or None)
    for migration in MIGRATIONS[version:]:
        for statement in migration:
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {VERSION}")
