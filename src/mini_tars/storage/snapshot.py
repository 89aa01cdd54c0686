"""A database as a `Snapshot`: read from a copy, cut down for a restore, and built anew."""

import sqlite3
from collections.abc import Collection, Iterator, Set
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

from mini_tars import lifecycle
from mini_tars.errors import DomainError
from mini_tars.messages import Refusal, refused
from mini_tars.models import LEFT, Fact, Snapshot
from mini_tars.storage import counters, integrity, rows, schema, side_tables
from mini_tars.storage.connections import connect
from mini_tars.storage.counters import Counters
from mini_tars.storage.database import WAIT_SECONDS
from mini_tars.storage.failures import as_refusals

_RESTORE_BAD_FILE = Refusal(
    "invalid_argument",
    "{path} is not a healthy, readable mini-tars database. Choose from `mini-tars backup --list`; "
    "for an export, use `mini-tars import`.",
)


def read(path: Path) -> Snapshot:
    """Read a healthy database of any version, without changing it. Any other file is refused."""
    if not path.is_file():
        raise refused(
            "invalid_argument",
            "There is no file at {path}. See the backups with: mini-tars backup --list",
            path=path,
        )
    try:
        with as_refusals(path), closing(connect(None)) as copy:
            with closing(connect(path, "ro", wait_seconds=WAIT_SECONDS)) as original:
                original.execute("BEGIN")
                version = schema.version_of(original, path)
                original.backup(copy)
            if not version or not integrity.is_sound(copy):
                raise _RESTORE_BAD_FILE(path=path)
            schema.migrate(copy, version)
            return rows.snapshot_of(copy)
    except DomainError as error:
        if error.code != "storage_error":
            raise
        raise _RESTORE_BAD_FILE(path=path) from error  # the usual hint would be about --db
    except UnicodeDecodeError as error:  # SQLite's complaint quotes a damaged schema
        raise _RESTORE_BAD_FILE(path=path) from error


def rolled_back(older: Snapshot, newer: Snapshot) -> Snapshot:
    """Return `older`, still knowing which imported rules `newer` has forgotten.

    Otherwise the next import would add them again.
    """
    forgotten = set(newer.side_tables.forgotten)
    records = {(record.project, record.name): record for record in older.side_tables.imports}
    for later in newer.side_tables.imports:
        key = (later.project, later.name)
        record = records.get(key, later._replace(digests={}, entries=[]))
        known_marks = {entry.mark for entry in record.entries}
        missing = []
        for entry in later.entries:
            if entry.uid in forgotten and entry.mark not in known_marks:
                missing.append(entry._replace(left=LEFT))
        if missing:
            records[key] = record._replace(entries=[*record.entries, *missing])
    tables = older.side_tables._replace(imports=list(records.values()))
    return older._replace(side_tables=tables)


def without(snapshot: Snapshot, leaving: Set[str], today: date) -> Snapshot:
    """Return a snapshot without the facts of these identities, and with their chains mended."""
    gone = {fact.id for fact in _facts_with(snapshot, leaving)}
    links = lifecycle.new_successors(snapshot.facts, gone, today)
    staying = []
    for fact in snapshot.facts:
        if fact.id not in gone:
            successor = links.get(fact.id, fact.superseded_by)
            staying.append(fact._replace(superseded_by=successor))
    return snapshot._replace(facts=staying)


def after_forgetting(snapshot: Snapshot, forgotten: Collection[str], today: date) -> Snapshot:
    """Return a snapshot as it would be after forgetting the facts that have these identities."""
    tables = snapshot.side_tables
    marks = {*forgotten, *tables.forgotten}
    for fact in _facts_with(snapshot, marks):
        marks.update(fact.identities)

    leaving = {fact.id for fact in _facts_with(snapshot, marks)}
    stripped = {fact.id: fact for fact in lifecycle.without_keywords_of(snapshot.facts, leaving)}
    facts = [stripped.get(fact.id, fact) for fact in snapshot.facts]
    kept = without(snapshot._replace(facts=facts), marks, today)

    in_use = {fact.project for fact in kept.facts} | {record.project for record in tables.imports}
    tables = tables._replace(
        remotes=[(remote, project) for remote, project in tables.remotes if project in in_use],
        places=[place for place in tables.places if place.project in in_use],
        forgotten=sorted(marks),
    )
    return kept._replace(side_tables=tables)


def _facts_with(snapshot: Snapshot, uids: Set[str]) -> list[Fact]:
    """Return the facts that have any of these identities."""
    return [fact for fact in snapshot.facts if not uids.isdisjoint(fact.identities)]


def identities(snapshot: Snapshot) -> set[str]:
    """Return every identity of a snapshot's facts, aliases included."""
    return {uid for fact in snapshot.facts for uid in fact.identities}


@contextmanager
def built(
    snapshot: Snapshot, dismissed: Set[str], least: Counters, page_size: int
) -> Iterator[sqlite3.Connection]:
    """Build a new database in memory.

    It has no deleted text, and a change log that makes every index start again.
    """
    with closing(connect(None)) as connection:
        connection.execute(f"PRAGMA page_size = {page_size}")
        connection.execute("BEGIN")
        schema.migrate(connection, 0)
        counters.raise_to(connection, least)
        rows.load(connection, snapshot)
        side_tables.dismiss(connection, dismissed)
        connection.execute("DELETE FROM pending_erasures")
        connection.commit()
        yield connection
