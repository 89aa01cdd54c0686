"""What a database holds, apart from any file: read from a copy, combined with another's, and built into a new one."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from mini_tars.common.text import fold, wording
from mini_tars.errors import DomainError
from mini_tars.messages import restoring as words
from mini_tars.models import Fact, SideTables
from mini_tars.storage import schema, side_tables
from mini_tars.storage.connections import connect
from mini_tars.storage.database import WAIT_SECONDS
from mini_tars.storage.rows import COLUMNS, fact_of, row_of


class Contents(NamedTuple):
    facts: Sequence[Fact] = ()
    next_id: int = 1
    side_tables: SideTables = SideTables()


def read(path: Path) -> Contents:
    """Of a healthy database of any version, which is not changed."""
    if not path.is_file():
        raise words.NO_FILE(path=path)
    try:
        with closing(connect(None)) as copy:
            with closing(connect(path, "ro", wait_seconds=WAIT_SECONDS)) as original:
                original.execute("BEGIN")
                version = schema.version_of(original, path)
                original.backup(copy)
            if not version or copy.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                raise words.BAD_FILE(path=path)
            schema.migrate(copy, version)
            facts = [fact_of(row) for row in copy.execute(f"SELECT {', '.join(COLUMNS)} FROM facts ORDER BY id")]
            return Contents(facts, next_id(copy), side_tables.read(copy))
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise words.BAD_FILE(path=path) from error
    except DomainError as error:
        if error.code == "storage_error":  # its hint would be about --db
            raise words.BAD_FILE(path=path) from error
        raise


def next_id(connection: sqlite3.Connection) -> int:
    return int(
        connection.execute("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'facts'").fetchone()[0]
    )


def overlaid(older: Contents, newer: Contents) -> Contents:
    """Every fact of both, in the state and under the id that `newer` gives it."""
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
    return Contents(sorted([*moved, *mended], key=lambda fact: fact.id), next(free), entries)


def rolled_back(older: Contents, newer: Contents) -> Contents:
    """`older`, still knowing which rules of imported files were forgotten, or the next import would add them again."""
    forgotten = set(newer.side_tables.forgotten)
    records = {(record.project, record.name): record for record in older.side_tables.imports}
    for later in newer.side_tables.imports:
        record = records.get((later.project, later.name), later._replace(digests={}, entries=[]))
        known = {entry.mark for entry in record.entries}
        if missing := [entry for entry in later.entries if entry.uid in forgotten and entry.mark not in known]:
            records[later.project, later.name] = record._replace(entries=[*record.entries, *missing])
    return older._replace(side_tables=older.side_tables._replace(imports=list(records.values())))


def _mended(fact: Fact, earlier_text: str) -> Fact:
    """Salvage puts a replacement character where it could not read a text."""
    is_broken = fact.text.count("\ufffd") > earlier_text.count("\ufffd")
    return fact._replace(text=earlier_text) if is_broken else fact


def without(contents: Contents, forgotten: Collection[str]) -> Contents:
    """A forgotten fact's predecessors pass to its successor, else to a fact that says the same, as in `forget`."""
    marks = {*forgotten, *contents.side_tables.forgotten}
    gone = {fact.id: fact for fact in contents.facts if marks.intersection(fact.identities)}
    kept = {fact.id: fact for fact in contents.facts if fact.id not in gone}
    current = {_gist(fact): fact.id for fact in kept.values() if not fact.superseded_by and not fact.retired}
    for fact in reversed(list(kept.values())):
        if fact.superseded_by is None or fact.superseded_by in kept:
            continue
        successor = _first_kept(fact.superseded_by, gone)
        if successor not in kept:  # it has none, or one that could not be read
            successor = current.get(_gist(fact)) if fact.retired else current.setdefault(_gist(fact), fact.id)
        kept[fact.id] = fact._replace(superseded_by=None if successor == fact.id else successor)
    marks.update(identity for fact in gone.values() for identity in fact.identities)
    projects = {fact.project for fact in kept.values()}
    remotes = [tie for tie in contents.side_tables.remotes if tie[1] in projects]
    return Contents(
        list(kept.values()), contents.next_id, contents.side_tables._replace(remotes=remotes, forgotten=sorted(marks))
    )


def _gist(fact: Fact) -> tuple[str, str]:
    return wording(fact.text), fold(fact.project or "")


def _first_kept(fact_id: int | None, gone: dict[int, Fact]) -> int | None:
    passed = set()
    while fact_id in gone and fact_id not in passed:
        passed.add(fact_id)
        fact_id = gone[fact_id].superseded_by
    return fact_id


@contextmanager
def built(contents: Contents) -> Iterator[sqlite3.Connection]:
    """A new database in memory. It has no deleted text, and a change log of its own, so every index starts again."""
    with closing(connect(None)) as connection:
        connection.execute("BEGIN")
        schema.migrate(connection, 0)
        insert = f"INSERT INTO facts ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))})"
        connection.executemany(insert, map(row_of, contents.facts))
        last_id = max(contents.next_id, next_id(connection)) - 1
        connection.execute("DELETE FROM sqlite_sequence WHERE name = 'facts'")
        connection.execute("INSERT INTO sqlite_sequence VALUES ('facts', ?)", (last_id,))
        connection.execute("DELETE FROM pending_erasures")
        side_tables.add(connection, contents.side_tables)
        connection.commit()
        yield connection
