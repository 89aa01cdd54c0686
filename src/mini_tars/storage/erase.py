"""Forgetting in every copy beside a database: backups, files that a restore set aside, and unfinished copies."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from mini_tars.common.text import fold, to_json
from mini_tars.models import Fact, SideTables, first_uid
from mini_tars.storage import side_files, side_tables
from mini_tars.storage.connections import connect


def forget(database: Path, facts: list[Fact], *, is_held: Callable[[str], bool]) -> list[Path]:
    """Returns the files that could not be cleaned. The caller holds the write lock.

    `is_held` tells whether the database still has a fact of that identity.
    """
    failed = []
    for copy in side_files.finished(database):
        try:
            _forget_in(copy, facts, is_held)
        except (sqlite3.Error, OSError, UnicodeDecodeError):  # the last, if SQLite's complaint quotes a damaged schema
            if os.path.exists(copy):
                failed.append(copy)
    for partial in side_files.unfinished(database):
        with suppress(OSError):
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
    return [*failed, *side_files.journals(database), *side_files.unfinished(database)]


def _forget_in(copy: Path, facts: list[Fact], is_held: Callable[[str], bool]) -> None:
    """The file keeps its time, which says when it was taken."""
    before = copy.stat()
    with closing(connect(copy)) as connection:
        has_identities = connection.execute("PRAGMA user_version").fetchone()[0] >= 3
        connection.create_function("first_uid", 4, first_uid)
        with connection:
            connection.execute("BEGIN")
            lost = [
                each for each in _repeats(connection, facts, has_identities=has_identities) if not is_held(each.uid)
            ]
            was_there = [_delete(connection, fact, has_identities=has_identities) for fact in (*facts, *lost)]
            if has_identities:  # a restore reads these, should the database itself be lost
                side_tables.add(connection, SideTables(forgotten=[uid for fact in facts for uid in fact.identities]))
        # With no row, an interrupted forget or a damaged page may still have left the text in unused space.
        if any(was_there) or _holds_any(copy, facts):
            connection.execute("VACUUM")
    os.utime(copy, ns=(before.st_atime_ns, before.st_mtime_ns))


def _repeats(connection: sqlite3.Connection, facts: list[Fact], *, has_identities: bool) -> list[Fact]:
    """The copy's facts of the same text and project. One saved before the database was lost has another identity."""
    by_key = {(fact.text, fold(fact.project or "")): fact for fact in facts}
    identity = "uid" if has_identities else "first_uid(id, created_at, fact_date, text)"
    rows = connection.execute(
        f"SELECT id, {identity}, text, project FROM facts WHERE text IN (SELECT value FROM json_each(?))",
        (to_json([fact.text for fact in facts]),),
    )
    return [
        fact._replace(id=fact_id, uid=uid, aliases=())
        for fact_id, uid, text, project in rows
        if (fact := by_key.get((text, fold(project or ""))))
    ]


def _holds_any(copy: Path, facts: list[Fact]) -> bool:
    data = copy.read_bytes()
    return any(fact.text.encode() in data for fact in facts)


def _delete(connection: sqlite3.Connection, fact: Fact, *, has_identities: bool) -> bool:
    """By identity, since its wording there may be an earlier one."""
    select = "SELECT id, superseded_by FROM facts"
    is_one_of_them = f"IN ({', '.join('?' * len(fact.identities))})"
    if has_identities:
        rows = connection.execute(f"{select} WHERE uid {is_one_of_them}", fact.identities)
    else:
        same = f"(id = ? AND text = ?) OR first_uid(id, created_at, fact_date, text) {is_one_of_them}"
        rows = connection.execute(f"{select} WHERE {same}", (fact.id, fact.text, *fact.identities))
    found = rows.fetchall()
    for fact_id, successor in found:
        connection.execute("UPDATE facts SET superseded_by = ? WHERE superseded_by = ?", (successor, fact_id))
        connection.execute("DELETE FROM facts WHERE id = ?", (fact_id,))
    return bool(found)
