"""Erasing forgotten facts from every copy beside a database.

The copies are the backups, the files that a restore set aside, and unfinished ones.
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

IsHeld = Callable[[str], bool]  # tells whether the database still has a fact of that identity

# Python raises the last if SQLite's complaint quotes a damaged schema.
_CANNOT_CLEAN = (sqlite3.Error, OSError, UnicodeDecodeError)


def last_copy_of(database: Path, fact_id: int, *, is_held: IsHeld) -> Fact | None:
    """Return the fact of this id that only copies hold: a restore undid it, or it was lost."""

    def read(connection: sqlite3.Connection) -> list[Fact]:
        return list(rows.select(connection, "WHERE id = :id", id=fact_id))

    copies = side_files.copies(database)
    newest_first = sorted(copies, key=lambda copy: counters.of_copy(copy) or (), reverse=True)
    for copy in newest_first:
        for fact in peek(copy, read) or ():
            if not any(is_held(uid) for uid in fact.identities):
                return fact
    return None


def from_copies(database: Path, facts: list[Fact], today: date, *, is_held: IsHeld) -> list[Path]:
    """Erase `facts` from every copy, and return the files that could not be cleaned.

    The caller holds the write lock.
    """
    failed = []
    for copy in side_files.copies(database):
        try:
            _erase_from(copy, facts, today, is_held)
        except _CANNOT_CLEAN:
            if os.path.exists(copy):
                failed.append(copy)
    for partial in side_files.unfinished(database):
        with suppress(OSError):  # one that stays is among those returned
            _remove(partial)
    return [*failed, *side_files.journals_of_copies(database), *side_files.unfinished(database)]


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


def _erase_from(copy: Path, facts: list[Fact], today: date, is_held: IsHeld) -> None:
    """Forget in one copy as in the database itself."""
    identities = [uid for fact in facts for uid in fact.identities]
    with _keeping_its_time(copy), closing(connect(copy)) as connection:
        with connection:  # commits, or rolls back
            connection.execute("BEGIN")
            ids = _ids_in_copy(connection, facts, is_held)
            with change_log.unlogged(connection):
                _delete(connection, ids, today)
            if schema.stated_version(connection) >= schema.FIRST_WITH_IDENTITIES:
                # A restore reads these, should the database itself be lost.
                side_tables.mark_forgotten(connection, identities)
        # With no row, an interrupted forget or a damaged page may still have left the text in
        # unused space.
        if ids or _has_bytes_of_any(copy, facts):
            connection.execute("VACUUM")


def _delete(connection: sqlite3.Connection, ids: list[int], today: date) -> None:
    """Delete facts, having taken their keywords from their corrections and mended their chains."""
    for correction in rows.without_keywords_of(connection, ids):
        update = "UPDATE facts SET keywords = :keywords WHERE id = :id"
        connection.execute(update, rows.row_of(correction))
    rows.hand_on(connection, ids, today)
    connection.execute(f"DELETE FROM facts WHERE id {rows.among('ids')}", {"ids": to_json(ids)})


def _ids_in_copy(connection: sqlite3.Connection, facts: list[Fact], is_held: IsHeld) -> list[int]:
    """Find `facts` in a copy by identity, since their wording there may be an earlier one.

    One with the same text and project goes too, unless the database holds it: if it was saved
    before the database was lost, it has another identity.
    """
    identities = {uid for fact in facts for uid in fact.identities}
    sayings = {_saying(fact) for fact in facts}
    if schema.stated_version(connection) >= schema.FIRST_WITH_IDENTITIES:
        ids_with_texts = set()
        clauses = f"WHERE uid {rows.among('uids')} OR text {rows.among('texts')}"
    else:
        ids_with_texts = {(fact.id, fact.text) for fact in facts}
        clauses = ""

    def is_forgotten(fact: Fact) -> bool:
        if fact.uid in identities or (fact.id, fact.text) in ids_with_texts:
            return True
        return _saying(fact) in sayings and not is_held(fact.uid)

    uids = to_json(list(identities))
    texts = to_json([text for text, _ in sayings])
    candidates = rows.select(connection, clauses, uids=uids, texts=texts)
    return [fact.id for fact in candidates if is_forgotten(fact)]


def _saying(fact: Fact) -> tuple[str, str]:
    return fact.text, fold(fact.project or "")


def _has_bytes_of_any(copy: Path, facts: list[Fact]) -> bool:
    data = copy.read_bytes()
    return any(fact.text.encode() in data for fact in facts)


def unmark_in_copies(database: Path, live: sqlite3.Connection) -> None:
    """Make the copies stop calling forgotten the facts that were imported again.

    Otherwise a restore would leave those out.
    """
    marks = side_tables.in_any(side_files.copies(database), side_tables.forgotten)
    marks -= set(side_tables.forgotten(live))
    if not marks:
        return
    held = chain.from_iterable(holdings.of(live).facts.values())
    imported_again = marks.intersection(held)
    if not imported_again:
        return
    for copy in side_files.copies(database):
        if imported_again.isdisjoint(peek(copy, side_tables.forgotten) or ()):
            continue
        with suppress(sqlite3.Error, OSError):  # it is tried again before the next backup
            _unmark_in(copy, imported_again)


def _unmark_in(copy: Path, identities: set[str]) -> None:
    delete = f"DELETE FROM forgotten WHERE uid {rows.among('uids')}"
    with _keeping_its_time(copy), closing(connect(copy)) as connection:
        connection.execute(delete, {"uids": to_json(list(identities))})


@contextmanager
def _keeping_its_time(copy: Path) -> Iterator[None]:
    """Put back the time of a copy that the block changes, since that says when it was taken."""
    before = copy.stat()
    yield
    os.utime(copy, ns=(before.st_atime_ns, before.st_mtime_ns))
