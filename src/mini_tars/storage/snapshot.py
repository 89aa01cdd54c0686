"""A database as a `Snapshot` value: read from a copy, combined with another for a restore, and built into a new one."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import date
from itertools import count
from pathlib import Path

from mini_tars import lifecycle
from mini_tars.errors import DomainError
from mini_tars.messages import storage as say
from mini_tars.models import Fact, SideTables, Snapshot
from mini_tars.storage import integrity, rows, schema
from mini_tars.storage.connections import connect
from mini_tars.storage.database import WAIT_SECONDS
from mini_tars.storage.failures import as_refusals


def read(path: Path) -> Snapshot:
    """Read a healthy database of any version, without changing it. Any other file is refused."""
    if not path.is_file():
        raise say.RESTORE_NO_FILE(path=path)
    try:
        with as_refusals(path), closing(connect(None)) as copy:
            with closing(connect(path, "ro", wait_seconds=WAIT_SECONDS)) as original:
                original.execute("BEGIN")
                version = schema.version_of(original, path)
                original.backup(copy)
            if not version or not integrity.is_sound(copy):
                raise say.RESTORE_BAD_FILE(path=path)
            schema.migrate(copy, version)
            return rows.snapshot_of(copy)
    except (DomainError, UnicodeDecodeError) as error:
        if isinstance(error, DomainError) and error.code != "storage_error":
            raise
        raise say.RESTORE_BAD_FILE(path=path) from error  # the usual hint would be about --db


def overlaid(older: Snapshot, newer: Snapshot) -> Snapshot:
    """Return every fact of both, in the state and under the id that `newer` gives it."""
    new_ids = {identity: fact.id for fact in newer.facts for identity in fact.identities}
    taken = set(new_ids.values())
    free = count(max(older.next_id, newer.next_id))
    ids, only_older = {}, []
    for fact in older.facts:
        if same := [new_ids[identity] for identity in fact.identities if identity in new_ids]:
            ids[fact.id] = same[0]
        else:  # the id can be taken if the database was started afresh after the backup
            ids[fact.id] = next(free) if fact.id in taken else fact.id
            only_older.append(fact)
    moved = [fact._replace(id=ids[fact.id], superseded_by=ids.get(fact.superseded_by or 0)) for fact in only_older]
    entries = SideTables(
        [*older.side_tables.remotes, *newer.side_tables.remotes],
        [*older.side_tables.forgotten, *newer.side_tables.forgotten],
        [*older.side_tables.renames, *newer.side_tables.renames],
        [*newer.side_tables.imports, *older.side_tables.imports],
    )
    texts = {fact.uid: fact.text for fact in older.facts}
    mended = [_mended(fact, texts.get(fact.uid, fact.text)) for fact in newer.facts]
    return Snapshot(sorted([*moved, *mended], key=lambda fact: fact.id), next(free), entries)


def rolled_back(older: Snapshot, newer: Snapshot) -> Snapshot:
    """Return `older`, still knowing which imported rules were forgotten, or the next import would add them again."""
    forgotten = set(newer.side_tables.forgotten)
    records = {(record.project, record.name): record for record in older.side_tables.imports}
    for later in newer.side_tables.imports:
        record = records.get((later.project, later.name), later._replace(digests={}, entries=[]))
        known = {entry.mark for entry in record.entries}
        if missing := [entry for entry in later.entries if entry.uid in forgotten and entry.mark not in known]:
            records[later.project, later.name] = record._replace(entries=[*record.entries, *missing])
    return older._replace(side_tables=older.side_tables._replace(imports=list(records.values())))


def _mended(fact: Fact, earlier_text: str) -> Fact:
    """Take the earlier text if this one is garbled: salvage puts a replacement character where it could not read."""
    is_broken = fact.text.count("\ufffd") > earlier_text.count("\ufffd")
    return fact._replace(text=earlier_text) if is_broken else fact


def without(snapshot: Snapshot, forgotten: Collection[str], today: date) -> Snapshot:
    """Return a snapshot as it would be after forgetting the facts that have these identities."""
    marks = {*forgotten, *snapshot.side_tables.forgotten}
    gone = {fact.id: fact for fact in snapshot.facts if marks.intersection(fact.identities)}
    links = lifecycle.handed_on(snapshot.facts, gone, today)
    staying = (fact for fact in snapshot.facts if fact.id not in gone)
    kept = [fact._replace(superseded_by=links.get(fact.id, fact.superseded_by)) for fact in staying]
    marks.update(identity for fact in gone.values() for identity in fact.identities)
    projects = {fact.project for fact in kept}
    remotes = [tie for tie in snapshot.side_tables.remotes if tie[1] in projects]
    return Snapshot(kept, snapshot.next_id, snapshot.side_tables._replace(remotes=remotes, forgotten=sorted(marks)))


@contextmanager
def built(snapshot: Snapshot) -> Iterator[sqlite3.Connection]:
    """Build a new database in memory. It has no deleted text, and a change log that makes every index start again."""
    with closing(connect(None)) as connection:
        connection.execute("BEGIN")
        schema.migrate(connection, 0)
        rows.load(connection, snapshot)
        connection.execute("DELETE FROM pending_erasures")
        connection.commit()
        yield connection
