"""Reading the rows that SQLite can still find in a database of any version, without changing it."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeGuard, TypeVar

from mini_tars import fields, lifecycle
from mini_tars.common import dates, files, identity
from mini_tars.models import Fact, SideTables, Snapshot, first_uid
from mini_tars.storage import integrity, rows, schema, side_files, side_tables
from mini_tars.storage.connections import connect, peek

_WAYS_TO_THE_IDS = (
    "NOT INDEXED",
    "INDEXED BY facts_by_uid",
    "INDEXED BY facts_by_text",
    "INDEXED BY facts_by_date",
)
_DAY_COLUMNS = ("fact_date", "expires", "retired")
_UNKNOWN_DAY = "1970-01-01"
_BROKEN = "\ufffd"  # stands for bytes that did not decode
_MOST_IDS_TRIED = 1_000_000  # beyond this, it is the next id that is garbled
# A garbled schema or value makes Python raise the last two.
_UNREADABLE = (sqlite3.DatabaseError, ValueError, TypeError)

_Row = dict[str, Any]
_Entry = TypeVar("_Entry")
_TableReader = Callable[[sqlite3.Connection], list[_Entry]]


class Salvage(NamedTuple):
    """What could be read of a database."""

    snapshot: Snapshot
    unread: list[int]  # ids that were given out, and whose rows are lost
    is_damaged: bool


class Remains(NamedTuple):
    """The rows of a database as they were found. Their links may lead nowhere."""

    snapshot: Snapshot = Snapshot()
    dismissed: Set[str] = frozenset()
    is_damaged: bool = False
    unread: Set[int] = frozenset()  # ids that were given out, and whose rows are lost
    garbled: Set[int] = frozenset()  # rows that are not as they were written
    nameless: Set[int] = frozenset()  # those of them that have lost their identity
    ruined: Set[int] = frozenset()  # those of them with a hole in the text, or with no date left
    links: Mapping[int, int] = {}  # each fact's successor, as its row or the index gives it


def read(path: Path) -> Salvage:
    """Read what is left of a database, with its journal or log applied. Raises `OSError`."""
    remains = remains_of(path)
    facts = with_sound_links(remains.snapshot.facts)
    snapshot = remains.snapshot._replace(facts=facts)
    return Salvage(snapshot, sorted(remains.unread), remains.is_damaged)


def remains_of(path: Path) -> Remains:
    """Read a database as `read` does, and leave its links as they are."""
    with _with_side_files(path) as file:
        if not file.stat().st_size:
            return Remains()
        remains = peek(file, _read_remains) or Remains()
        return remains._replace(is_damaged=not peek(file, integrity.is_sound))


def with_sound_links(linked: Iterable[Fact]) -> list[Fact]:
    """Turn each link that leads nowhere, or closes a loop, into a retirement.

    Its fact had stopped being current, and must not come back.
    """
    facts = {fact.id: fact for fact in linked}
    successors = {fact.id: fact.superseded_by for fact in facts.values()}
    for fact_id in lifecycle.broken_links(successors):
        fact = facts[fact_id]
        facts[fact_id] = fact._replace(superseded_by=None, retired=fact.retired or fact.date)
    return list(facts.values())


@contextmanager
def _with_side_files(path: Path) -> Iterator[Path]:
    """Give the database itself or, if it has a journal or log, a copy with that applied."""
    sides = side_files.read_sqlite_files(path)
    if not sides:
        yield path
        return
    # The copy lies beside the database, under a name that `forget` removes, in case we are killed.
    beside = path.parent if os.access(path.parent, os.W_OK) else None
    with TemporaryDirectory(prefix=side_files.partial(path, "-").name, dir=beside) as folder:
        copy = Path(folder, "copy.db")
        parts = {"": path.read_bytes(), **sides}
        for suffix, content in parts.items():
            files.create(Path(f"{copy}{suffix}"), content)
        with suppress(sqlite3.Error, UnicodeError):  # too damaged for that: it is read as it lies
            _apply_side_files(copy)
        yield copy


def _apply_side_files(copy: Path) -> None:
    with closing(connect(copy)) as connection:
        connection.execute("PRAGMA user_version")  # rolls a journal back
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


# Reading the tables


def _read_remains(connection: sqlite3.Connection) -> Remains:
    connection.execute("PRAGMA writable_schema = ON")  # or SQLite refuses a file that is cut short
    connection.text_factory = lambda data: data.decode("utf-8", "replace")
    tables = _read_side_tables(connection)
    dismissed = set(_valid_identities(side_tables.dismissed, connection))

    ids = _known_ids(connection)
    facts = {}
    garbled = {}
    for fact_id in sorted(ids):
        row = _read_row(connection, fact_id)
        fact = _usable_fact(row) if row else None
        if not row or not fact:
            continue
        facts[fact_id] = fact
        if _is_garbled(row):
            garbled[fact_id] = row

    links = dict(_select(connection, "SELECT id, superseded_by FROM facts WHERE superseded_by > 0"))
    links |= {fact.id: fact.superseded_by for fact in facts.values() if _is_id(fact.superseded_by)}
    next_id = max([_last_id(connection), *ids]) + 1
    forgotten = set(tables.forgotten)
    kept = [fact for fact in facts.values() if fact.uid not in forgotten]
    return Remains(
        Snapshot(kept, next_id, tables),
        dismissed,
        unread=ids - facts.keys(),
        garbled=garbled.keys(),
        nameless={fact_id for fact_id, row in garbled.items() if not _has_its_identity(row)},
        ruined={fact_id for fact_id, row in garbled.items() if _is_ruined(row)},
        links=links,
    )


def _known_ids(connection: sqlite3.Connection) -> set[int]:
    """Return the ids that the table or any of its indexes knows.

    If none of those can be read to its end, that is every id that was given out.
    """
    ids = set()
    for way in _WAYS_TO_THE_IDS:
        for (fact_id,) in _select(connection, f"SELECT id FROM facts {way}"):
            ids.add(fact_id)
    if not ids:
        last_id = min(_last_id(connection), _MOST_IDS_TRIED)
        ids = set(range(1, last_id + 1))
    return {fact_id for fact_id in ids if _is_id(fact_id)}


def _last_id(connection: sqlite3.Connection) -> int:
    """Return the highest id that was given out, to a fact that may since have been forgotten."""
    counted = _select(connection, "SELECT seq FROM sqlite_sequence WHERE name = 'facts'")
    logged = _select(connection, "SELECT fact_id FROM changes")
    return max((number for (number,) in counted + logged if _is_id(number)), default=0)


def _read_row(connection: sqlite3.Connection, fact_id: int) -> _Row | None:
    """Return a row's values by column. Those that an older version lacks are None."""
    try:
        cursor = connection.execute("SELECT * FROM facts WHERE id = ?", (fact_id,))
        values = cursor.fetchone()
    except _UNREADABLE:
        return None
    if not values:
        return None
    columns = [column for column, *_ in cursor.description]
    row: _Row = dict.fromkeys(rows.COLUMNS)
    row.update(zip(columns, values, strict=True))
    return row


def _select(connection: sqlite3.Connection, query: str) -> list[Any]:
    """Return the rows of a query, or none if SQLite cannot read them all."""
    try:
        return connection.execute(query).fetchall()
    except _UNREADABLE:
        return []


def _read_side_tables(connection: sqlite3.Connection) -> SideTables:
    """Read each side table that is whole. A backup has the others."""
    return SideTables(
        remotes=_whole_entries(side_tables.remotes, connection),
        forgotten=_valid_identities(side_tables.forgotten, connection),
        renames=_whole_entries(side_tables.renames, connection),
        imports=_whole_entries(side_tables.imports, connection),
        places=_whole_entries(side_tables.places, connection),
    )


def _entries(read_table: _TableReader[_Entry], connection: sqlite3.Connection) -> list[_Entry]:
    """Return the entries of a side table, or none if SQLite cannot read them all."""
    try:
        return read_table(connection)
    except _UNREADABLE:
        return []


def _valid_identities(read_table: _TableReader[str], connection: sqlite3.Connection) -> list[str]:
    return [uid for uid in _entries(read_table, connection) if identity.is_valid(str(uid))]


def _whole_entries(read_table: _TableReader[Any], connection: sqlite3.Connection) -> list[Any]:
    """Return the entries of a side table that have no hole, and whose first two names are whole."""
    whole = []
    for entry in _entries(read_table, connection):
        if None not in entry and all(_is_whole_text(name) for name in entry[:2]):
            whole.append(entry)
    return whole


# Judging a row


def _usable_fact(row: _Row) -> Fact | None:
    """Return a row as a fact that an import accepts, or None if it has no id or text left."""
    texts: _Row = {name: value if isinstance(value, str) else None for name, value in row.items()}
    text = re.sub("\0+", _BROKEN, texts["text"] or "")
    if not _is_id(row["id"]) or not text.strip():
        return None
    fact = rows.fact_of(texts | {"id": row["id"], "text": text})

    created_at = fact.created_at if _instant(fact.created_at) else ""
    day = _day(fact.date) or _day(created_at[:10]) or _UNKNOWN_DAY
    project = (fact.project or "").replace("\0", _BROKEN).strip()
    uid = fact.uid
    if not identity.is_valid(uid):
        uid = first_uid(fact.id, fact.created_at, fact.date, text)
    retired = fact.retired
    if retired:
        retired = _day(retired) or day
    return fact._replace(
        date=day,
        project=None if project in ("", "*") else project,
        created_at=created_at or f"{day}T00:00:00Z",
        superseded_by=row["superseded_by"] if isinstance(row["superseded_by"], int) else None,
        uid=uid,
        expires=_day(fact.expires),
        retired=retired,
        edits={name: when for name, when in fact.edits.items() if _instant(when)},
        aliases=tuple(alias for alias in fact.aliases if identity.is_valid(alias)),
    )


def _is_garbled(row: _Row) -> bool:
    """Tell whether a row has a value that was never written so."""
    if not _has_its_json(row) or not _has_its_text(row):
        return True
    for column, value in row.items():
        if column != "text" and isinstance(value, str) and not _is_usable_text(value):
            return True
    for column in _DAY_COLUMNS:
        if row[column] is not None and not _day(row[column]):
            return True
    if row["uid"] is not None and not identity.is_valid(str(row["uid"])):
        return True
    return not _instant(row["created_at"])


def _is_ruined(row: _Row) -> bool:
    """Tell whether a row has a hole in its text or project, or no date left."""
    if "\0" in row["text"] and not _has_its_text(row):
        return True
    if "\0" in str(row["project"]):
        return True
    return not _day(row["fact_date"]) and not _instant(row["created_at"])


def _has_its_json(row: _Row) -> bool:
    for field in fields.STORED:
        stored = row[str(field.column)]
        if not field.from_json or stored is None:
            continue
        try:
            json.loads(stored)
        except (ValueError, TypeError, RecursionError):
            return False
    return True


def _has_its_identity(row: _Row) -> bool:
    return identity.is_valid(str(row["uid"] or ""))


def _has_its_text(row: _Row) -> bool:
    if row["text_checksum"] is None:
        return _is_usable_text(row["text"])
    return bool(row["text_checksum"] == schema.checksum(row["text"]))


def _is_whole_text(value: object) -> bool:
    return isinstance(value, str) and _BROKEN not in value and "\0" not in value


def _is_usable_text(text: str) -> bool:
    return bool(text.strip()) and _is_whole_text(text)


def _is_id(number: object) -> TypeGuard[int]:
    return isinstance(number, int) and 0 < number < fields.MAX_STORED_ID


def _day(value: Any) -> str | None:
    """Return a value as a day is stored, or None if it is no day."""
    try:
        return date.fromisoformat(value).isoformat()
    except (TypeError, ValueError):
        return None


def _instant(value: Any) -> str | None:
    """Return a value as an instant is stored, or None if it is no instant."""
    try:
        return dates.instant(dates.read_moment(value))
    except (TypeError, ValueError, OverflowError):
        return None
