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

_UNKNOWN_DAY = "1970-01-01"
_BROKEN = "\ufffd"
_MOST_IDS_TRIED = 1_000_000  # beyond this, it is the next id that is garbled
# A garbled schema or value makes Python raise the last two.
_UNREADABLE = (sqlite3.DatabaseError, ValueError, TypeError)

_Row = dict[str, Any]
_Entry = TypeVar("_Entry")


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
        remains = peek(file, _remains) or Remains()
        return remains._replace(is_damaged=not peek(file, integrity.is_sound))


def _remains(connection: sqlite3.Connection) -> Remains:
    connection.execute("PRAGMA writable_schema = ON")  # or SQLite refuses a file that is cut short
    connection.text_factory = lambda data: data.decode("utf-8", "replace")
    tables = _side_tables(connection)
    dismissed = set(_identities(side_tables.dismissed, connection))

    ids = _ids(connection)
    found_rows = {}
    facts = {}
    for fact_id in sorted(ids):
        row = _row(connection, fact_id)
        fact = _fact(row) if row else None
        if row and fact:
            found_rows[fact_id] = row
            facts[fact_id] = fact

    links = dict(_select(connection, "SELECT id, superseded_by FROM facts WHERE superseded_by > 0"))
    links |= {fact.id: fact.superseded_by for fact in facts.values() if _is_id(fact.superseded_by)}
    next_id = max([_last_id(connection), *ids]) + 1
    forgotten = set(tables.forgotten)
    kept = [fact for fact in facts.values() if fact.uid not in forgotten]
    garbled = {fact_id: row for fact_id, row in found_rows.items() if _is_garbled(row)}
    return Remains(
        Snapshot(kept, next_id, tables),
        dismissed,
        unread=ids - facts.keys(),
        garbled=garbled.keys(),
        nameless={fact_id for fact_id, row in garbled.items() if not _has_its_identity(row)},
        ruined={fact_id for fact_id, row in garbled.items() if _is_ruined(row)},
        links=links,
    )


def _ids(connection: sqlite3.Connection) -> set[int]:
    """Return the ids that the table or any of its indexes knows.

    If none of those can be read to its end, that is every id that was given out.
    """
    indexes = ("facts_by_uid", "facts_by_text", "facts_by_date")
    ways = ["NOT INDEXED", *(f"INDEXED BY {index}" for index in indexes)]
    ids = {
        fact_id for way in ways for (fact_id,) in _select(connection, f"SELECT id FROM facts {way}")
    }
    if not ids:
        ids = set(range(1, min(_last_id(connection), _MOST_IDS_TRIED) + 1))
    return set(filter(_is_id, ids))


def _last_id(connection: sqlite3.Connection) -> int:
    """Return the highest id that was given out, to a fact that may since have been forgotten."""
    counted = _select(connection, "SELECT seq FROM sqlite_sequence WHERE name = 'facts'")
    logged = _select(connection, "SELECT fact_id FROM changes")
    return max((number for (number,) in (*counted, *logged) if _is_id(number)), default=0)


def _row(connection: sqlite3.Connection, fact_id: int) -> _Row | None:
    """Return a row's values by column. Those that an older version lacks are None."""
    try:
        cursor = connection.execute("SELECT * FROM facts WHERE id = ?", (fact_id,))
        values = cursor.fetchone()
    except _UNREADABLE:
        return None
    if not values:
        return None
    names = [name for name, *_ in cursor.description]
    blank = dict.fromkeys(str(field.column) for field in fields.STORED)
    return blank | {"text_checksum": None} | dict(zip(names, values, strict=True))


def _side_tables(connection: sqlite3.Connection) -> SideTables:
    """Read each side table that is whole. A backup has the others."""
    return SideTables(
        remotes=_intact(side_tables.remotes, connection),
        forgotten=_identities(side_tables.forgotten, connection),
        renames=_intact(side_tables.renames, connection),
        imports=_intact(side_tables.imports, connection),
        places=_intact(side_tables.places, connection),
    )


def _select(connection: sqlite3.Connection, query: str) -> list[Any]:
    """Return the rows of a query, or none if SQLite cannot read them all."""
    return _readable(lambda _: connection.execute(query).fetchall(), connection)


def _readable(
    read_table: Callable[[sqlite3.Connection], list[_Entry]], connection: sqlite3.Connection
) -> list[_Entry]:
    try:
        return read_table(connection)
    except _UNREADABLE:
        return []


def _identities(
    read_table: Callable[[sqlite3.Connection], list[str]], connection: sqlite3.Connection
) -> list[str]:
    return [uid for uid in _readable(read_table, connection) if identity.is_valid(str(uid))]


def _intact(
    read_table: Callable[[sqlite3.Connection], list[Any]], connection: sqlite3.Connection
) -> list[Any]:
    """Return the entries of a side table that have no hole, and whose first two names are whole."""
    entries = _readable(read_table, connection)
    return [entry for entry in entries if None not in entry and _is_whole(*entry[:2])]


def _is_whole(*values: object) -> bool:
    texts = [value for value in values if isinstance(value, str)]
    return len(texts) == len(values) and not any(_BROKEN in text or "\0" in text for text in texts)


@contextmanager
def _with_side_files(path: Path) -> Iterator[Path]:
    """Give the database itself, or, if a journal or log lies beside it, a copy to which that has
    been applied.
    """
    if not (sides := side_files.read_sqlite_files(path)):
        yield path
        return
    # Beside the database, under a name that `forget` removes, in case we are killed.
    beside = path.parent if os.access(path.parent, os.W_OK) else None
    with TemporaryDirectory(prefix=side_files.partial(path, "-").name, dir=beside) as folder:
        copy = Path(folder, "copy.db")
        for suffix, content in {"": path.read_bytes(), **sides}.items():
            files.create(Path(f"{copy}{suffix}"), content)
        with suppress(sqlite3.Error, UnicodeError), closing(connect(copy)) as connection:
            connection.execute("PRAGMA user_version")  # rolls a journal back
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        yield copy


def _is_garbled(row: _Row) -> bool:
    """Tell whether a row has a value that was never written so."""
    try:
        for field in fields.STORED:
            if field.from_json and (stored := row[str(field.column)]) is not None:
                json.loads(stored)
    except (ValueError, TypeError, RecursionError):
        return True
    texts = (value for name, value in row.items() if isinstance(value, str) and name != "text")
    days = (row[name] for name in ("fact_date", "expires", "retired") if row[name] is not None)
    has_uid = row["uid"] is None or identity.is_valid(str(row["uid"]))
    return not (
        _has_its_text(row)
        and _are_intact(*texts)
        and all(map(_day, days))
        and has_uid
        and _instant(row["created_at"])
    )


def _has_its_identity(row: _Row) -> bool:
    return identity.is_valid(str(row["uid"] or ""))


def _has_its_text(row: _Row) -> bool:
    checksum = row["text_checksum"]
    return (
        _are_intact(row["text"])
        if checksum is None
        else bool(checksum == schema.checksum(row["text"]))
    )


def _is_ruined(row: _Row) -> bool:
    has_hole = "\0" in row["text"] and not _has_its_text(row)
    return (
        has_hole
        or "\0" in str(row["project"])
        or not (_day(row["fact_date"]) or _instant(row["created_at"]))
    )


def _fact(row: _Row) -> Fact | None:
    """Return a row as a fact that an import accepts."""
    texts: dict[str, Any] = {
        name: value if isinstance(value, str) else None for name, value in row.items()
    }
    text = re.sub("\0+", _BROKEN, texts["text"] or "")
    if not _is_id(row["id"]) or not text.strip():
        return None
    fact = rows.fact_of(texts | {"id": row["id"], "text": text})
    created_at = fact.created_at if _instant(fact.created_at) else None
    day = _day(fact.date) or _day((created_at or "")[:10]) or _UNKNOWN_DAY
    project = (fact.project or "").replace("\0", _BROKEN).strip()
    has_uid = identity.is_valid(fact.uid)
    return fact._replace(
        date=day,
        project=None if project in ("", "*") else project,
        created_at=created_at or f"{day}T00:00:00Z",
        superseded_by=row["superseded_by"] if isinstance(row["superseded_by"], int) else None,
        uid=fact.uid if has_uid else first_uid(fact.id, fact.created_at, fact.date, text),
        expires=_day(fact.expires),
        retired=fact.retired and (_day(fact.retired) or day),
        edits={name: when for name, when in fact.edits.items() if _instant(when)},
        aliases=tuple(filter(identity.is_valid, fact.aliases)),
    )


def with_sound_links(linked: Iterable[Fact]) -> list[Fact]:
    """Turn a link that leads nowhere, or closes a loop, into a retirement: its fact had stopped
    being current.
    """
    facts = {fact.id: fact for fact in linked}
    for fact_id in lifecycle.broken_links({fact.id: fact.superseded_by for fact in facts.values()}):
        fact = facts[fact_id]
        facts[fact_id] = fact._replace(superseded_by=None, retired=fact.retired or fact.date)
    return list(facts.values())


def _is_id(number: object) -> TypeGuard[int]:
    return isinstance(number, int) and 0 < number < fields.MAX_STORED_ID


def _are_intact(*names: str) -> bool:
    return all(name.strip() and _BROKEN not in name and "\0" not in name for name in names)


def _day(value: Any) -> str | None:
    try:
        return date.fromisoformat(value).isoformat()
    except (TypeError, ValueError):
        return None


def _instant(value: Any) -> str | None:
    try:
        return dates.instant(dates.read_moment(value))
    except (TypeError, ValueError, OverflowError):
        return None
