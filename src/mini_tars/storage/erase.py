"""Erasing forgotten facts from every copy beside a database: backups, set-aside files and
unfinished copies.
"""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from itertools import chain
from pathlib import Path

from mini_tars.common.text import fold, to_json
from mini_tars.models import Fact
from mini_tars.storage import change_log, counters, holdings, rows, schema, side_files, side_tables
from mini_tars.storage.connections import connect, peek


def last_copy_of(database: Path, fact_id: int, *, is_held: Callable[[str], bool]) -> Fact | None:
    """Return the fact of this id that only copies hold, because a restore undid it or the database
    lost it.
    """

    def read(connection: sqlite3.Connection) -> list[Fact]:
        return list(rows.select(connection, "WHERE id = :id", id=fact_id))

    newest_first = sorted(
        side_files.copies(database), key=lambda path: counters.of_copy(path) or (), reverse=True
    )
    found = (fact for copy in newest_first for fact in peek(copy, read) or ())
    return next((fact for fact in found if not any(map(is_held, fact.identities))), None)


def from_copies(
    database: Path, facts: list[Fact], today: date, *, is_held: Callable[[str], bool]
) -> list[Path]:
    """Erase `facts` from every copy, and return the files that could not be cleaned.

    The caller holds the write lock.

    `is_held` tells whether the database still has a fact of that identity.
    """
    failed = []
    for copy in side_files.copies(database):
        try:
            _erase_from(copy, facts, today, is_held)
        except (
            sqlite3.Error,
            OSError,
            UnicodeDecodeError,
        ):  # the last, if SQLite's complaint quotes a damaged schema
            if os.path.exists(copy):
                failed.append(copy)
    for partial in side_files.unfinished(database):
        with suppress(OSError):
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink()
    return [*failed, *side_files.journals_of_copies(database), *side_files.unfinished(database)]


def unmark_in_copies(database: Path, live: sqlite3.Connection) -> None:
    """Make the copies stop calling forgotten the facts that were imported again, or a restore would
    leave them out.
    """
    marks = side_tables.in_any(side_files.copies(database), side_tables.forgotten) - {
        *side_tables.forgotten(live)
    }
    if not marks or not (back := marks.intersection(chain(*holdings.of(live).facts.values()))):
        return
    for copy in side_files.copies(database):
        if back.isdisjoint(peek(copy, side_tables.forgotten) or ()):
            continue
        with (
            suppress(sqlite3.Error, OSError),
            _keeping_its_time(copy),
            closing(connect(copy)) as connection,
        ):
            connection.execute(
                f"DELETE FROM forgotten WHERE uid {rows.among('uids')}", {"uids": to_json([*back])}
            )


@contextmanager
def _keeping_its_time(copy: Path) -> Iterator[None]:
    """Put back the time of a copy that the block changes, since that says when it was taken."""
    before = copy.stat()
    yield
    os.utime(copy, ns=(before.st_atime_ns, before.st_mtime_ns))


def _erase_from(copy: Path, facts: list[Fact], today: date, is_held: Callable[[str], bool]) -> None:
    """Forget in one copy as in the database itself."""
    identities = [uid for fact in facts for uid in fact.identities]
    with _keeping_its_time(copy), closing(connect(copy)) as connection:
        with connection:
            connection.execute("BEGIN")
            found = _ids_in_copy(connection, facts, is_held)
            with change_log.unlogged(connection):
                for fact in rows.without_keywords_of(connection, found):
                    connection.execute(
                        "UPDATE facts SET keywords = :keywords WHERE id = :id", rows.row_of(fact)
                    )
                rows.hand_on(connection, found, today)
                connection.execute(
                    f"DELETE FROM facts WHERE id {rows.among('ids')}", {"ids": to_json(found)}
                )
            if schema.stated_version(connection) >= schema.FIRST_WITH_IDENTITIES:
                # A restore reads these, should the database itself be lost.
                side_tables.mark_forgotten(connection, identities)
        # With no row, an interrupted forget or a damaged page may still have left the text in
        # unused space.
        if found or _holds_any(copy, facts):
            connection.execute("VACUUM")


def _ids_in_copy(
    connection: sqlite3.Connection, facts: list[Fact], is_held: Callable[[str], bool]
) -> list[int]:
    """Find `facts` in a copy by identity, since their wording there may be an earlier one.

    One with the same text and project goes too, unless the database holds it: if it was saved
    before the database was lost, it has another identity.
    """
    identities = {uid for fact in facts for uid in fact.identities}
    texts = {(fact.text, fold(fact.project or "")) for fact in facts}
    has_identities = schema.stated_version(connection) >= schema.FIRST_WITH_IDENTITIES
    numbered = set() if has_identities else {(fact.id, fact.text) for fact in facts}
    likely = (
        f"WHERE uid {rows.among('uids')} OR text {rows.among('texts')}" if has_identities else ""
    )
    candidates = rows.select(
        connection, likely, uids=to_json([*identities]), texts=to_json([text for text, _ in texts])
    )
    return [
        fact.id
        for fact in candidates
        if fact.uid in identities
        or (fact.id, fact.text) in numbered
        or ((fact.text, fold(fact.project or "")) in texts and not is_held(fact.uid))
    ]


def _holds_any(copy: Path, facts: list[Fact]) -> bool:
    data = copy.read_bytes()
    return any(fact.text.encode() in data for fact in facts)
