"""Reading every fact that is left in a database of any version, however damaged. The file is never changed."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import closing, contextmanager, suppress
from datetime import date
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeGuard

from mini_tars import fields, lifecycle
from mini_tars.common import dates, files, identity
from mini_tars.models import Fact, Place, Rename, SideTables, Snapshot, first_uid
from mini_tars.storage import integrity, rows, schema, side_files
from mini_tars.storage.connections import connect, peek
from mini_tars.storage.pages import Pages, Record
from mini_tars.storage.side_tables import imported

_UNKNOWN_DAY = "1970-01-01"
_BROKEN = "\ufffd"
_MOST_GAPS = 1_000_000  # beyond this, it is the next id that is garbled

_Row = dict[str, Any]


class Salvage(NamedTuple):
    """What could be read of a database."""

    snapshot: Snapshot
    unread: list[int]  # ids that were given out, and whose rows are lost
    is_damaged: bool


class Remains(NamedTuple):
    """The rows of a database as they were found, for a restore to mend. Their links may lead nowhere."""

    snapshot: Snapshot = Snapshot()
    dismissed: Set[str] = frozenset()
    is_damaged: bool = False
    unread: Set[int] = frozenset()  # ids that an index or a link knows, and whose rows are lost
    gaps: Set[int] = frozenset()  # other ids below the next one, if more are missing than were let go
    garbled: Set[int] = frozenset()  # rows that are not as they were written
    nameless: Set[int] = frozenset()  # those of them that have lost their identity
    ruined: Set[int] = frozenset()  # those of them with a hole in the text, or with no date left
    links: Mapping[int, int] = {}  # each fact's successor, as its row or an index gives it


def read(path: Path) -> Salvage:
    """Read what is left of a database, with its journal or log applied. Raises `OSError`."""
    return _on_its_own(remains_of(path))


def from_bytes(data: bytes) -> Salvage:
    """Read what is left in the content of a database that is taken to be damaged."""
    return _on_its_own(_remains(data))


def remains_of(path: Path) -> Remains:
    """Read a database as `read` does, and leave its links as they are."""
    with _with_side_files(path) as file:
        data = file.read_bytes()
        return _remains(data)._replace(is_damaged=bool(data) and not peek(file, integrity.is_sound))


def _on_its_own(remains: Remains) -> Salvage:
    snapshot = remains.snapshot._replace(facts=with_sound_links(remains.snapshot.facts))
    return Salvage(snapshot, sorted({*remains.unread, *remains.gaps}), remains.is_damaged)


def _remains(data: bytes) -> Remains:
    records = _records(Pages(data))
    side_tables, dismissed = _side_tables(records.others), set(_dismissed(records.others))
    readable = ((row, fact) for row in map(_row, records.facts) if (fact := _fact(row)))
    found = {fact.id: (row, fact) for row, fact in readable}
    links = dict(_links(records.successors))
    links |= {number: fact.superseded_by for number, (_, fact) in found.items() if _is_id(fact.superseded_by)}
    known = {*found, *_indexed_ids(records.others), *(row.rowid for row in records.facts), *links.values()}
    ids = set(filter(_is_id, known))
    next_id = max(filter(_is_id, [*ids, *_spent_ids(records.others)]), default=0) + 1
    forgotten = set(side_tables.forgotten)
    is_short = not records.is_whole and len(forgotten | dismissed) < next_id - 1 - len(ids) <= _MOST_GAPS
    kept = [fact for _, (_, fact) in sorted(found.items()) if fact.uid not in forgotten]
    garbled = {number: row for number, (row, _) in found.items() if _is_garbled(row)}
    return Remains(
        Snapshot(kept, next_id, side_tables),
        dismissed,
        is_damaged=True,
        unread=ids - found.keys(),
        gaps=set(range(1, next_id)) - ids if is_short else set(),
        garbled=garbled.keys(),
        nameless={number for number, row in garbled.items() if not identity.is_valid(str(row["uid"] or ""))},
        ruined={number for number, row in garbled.items() if _is_ruined(row)},
        links=links,
    )


@contextmanager
def _with_side_files(path: Path) -> Iterator[Path]:
    """Give the database itself, or, if a journal or log lies beside it, a copy to which that has been applied."""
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


class _Records(NamedTuple):
    facts: list[Record]
    others: list[Record]
    successors: list[Record]  # those of the others that are in the index of links
    is_whole: bool  # no page of `facts` is missing


def _records(pages: Pages) -> _Records:
    """Sort the file's records. Where the way to a page is lost, rows are known by shape."""
    roots = {}
    for record in pages.records(pages.tree(1).pages):
        match record.values:
            case [str(), str(name), str(), int(root), _] if root:
                roots[name] = root
    trees = {name: pages.tree(root) for name, root in roots.items()}
    facts = trees.pop("facts", None)
    fact_pages = facts.pages if facts else set()
    other_pages = {number for tree in trees.values() for number in tree.pages} - fact_pages
    is_whole = bool(facts and facts.is_whole)
    if is_whole and pages.tree(1).is_whole and all(tree.is_whole for tree in trees.values()):
        strays = []
    else:
        strays = list(pages.records(pages.in_use() - fact_pages - other_pages))
    stray_facts = [] if is_whole else list(filter(_looks_like_a_fact, strays))
    successors = trees.get("facts_by_successor")
    return _Records(
        [*stray_facts, *pages.records(fact_pages)],  # in this order, the table's own win over a stray of the same id
        [*pages.records(other_pages), *strays],
        list(pages.records(successors.pages if successors else ())),
        is_whole,
    )


def _looks_like_a_fact(record: Record) -> bool:
    match record.values:
        case [None, str(), str(day), str() | None, str(created_at), int() | None, *_]:
            return bool(_day(day) or _instant(created_at))
    return False


def _side_tables(records: Iterable[Record]) -> SideTables:
    """Recognise the side tables' rows by their shapes. Remotes and renames are also found in their indexes."""
    remotes, forgotten, renames, imports = {}, set(), set(), {}
    places = {}
    for rowid, values in records:
        match rowid, values:
            case None, [str(uid)] if identity.is_valid(uid):
                forgotten.add(uid)
            case (int(), [str(at), str(old), str(new)]) | (None, [str(at), str(old), str(new), int()]):
                if _instant(at) and _are_intact(old, new):
                    renames.add(Rename(at, old, new))
            case (int(order), [str(remote), str(project)]) | (None, [str(remote), str(project), int(order)]):
                is_of_the_date_index = _day(remote) or _instant(project)
                if not is_of_the_date_index and _are_intact(remote, project):
                    remotes[order] = (remote, project)
            case int(order), [str(project), str(folder), int(stamp), str(remote), str(commit)]:
                if _are_intact(project, folder):
                    places[order] = Place(project, folder, stamp, remote, commit)
            case _, [str(project), str(name), str(location), str(digests), str(entries)]:
                with suppress(ValueError, TypeError, RecursionError):
                    imports[project, name] = imported(project, name, location, digests, entries)
    return SideTables(
        [remotes[order] for order in sorted(remotes)],
        sorted(forgotten),
        sorted(renames),
        [imports[key] for key in sorted(imports)],
        [places[order] for order in sorted(places)],
    )


def _indexed_ids(records: Iterable[Record]) -> Iterator[int]:
    for record in records:
        match record:
            case None, [_, int(fact_id)]:  # only the indexes of `facts` are on one column
                yield fact_id


def _links(index: Iterable[Record]) -> Iterator[tuple[int, int]]:
    for record in index:
        match record:
            case None, [int(successor), int(fact_id)] if _is_id(successor):
                yield fact_id, successor


def _dismissed(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        match record:
            case int(), [str(uid)] if identity.is_valid(uid):
                yield uid


def _spent_ids(records: Iterable[Record]) -> Iterator[int]:
    """Yield the ids in SQLite's counter and the change log, which also know those of forgotten facts."""
    for record in records:
        match record:
            case int(), ["facts", int(fact_id)] | [None, int(), int(fact_id)]:
                yield fact_id


def _row(record: Record) -> _Row:
    """Return a record's values by column. An older version's row is the start of today's."""
    return dict.fromkeys(_columns()) | dict(zip(_columns(), record.values, strict=False)) | {"id": record.rowid}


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
        _has_its_text(row) and _are_intact(*texts) and all(map(_day, days)) and has_uid and _instant(row["created_at"])
    )


def _has_its_text(row: _Row) -> bool:
    checksum = row["text_checksum"]
    return _are_intact(row["text"]) if checksum is None else bool(checksum == schema.checksum(row["text"]))


def _is_ruined(row: _Row) -> bool:
    has_hole = "\0" in row["text"] and not _has_its_text(row)
    return has_hole or "\0" in str(row["project"]) or not (_day(row["fact_date"]) or _instant(row["created_at"]))


def _fact(row: _Row) -> Fact | None:
    """Return a row as a fact that an import accepts."""
    texts: dict[str, Any] = {name: value if isinstance(value, str) else None for name, value in row.items()}
    text = (texts["text"] or "").replace("\0", _BROKEN)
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
    """Turn a link that leads nowhere, or closes a loop, into a retirement: its fact had stopped being current."""
    facts = {fact.id: fact for fact in linked}
    for fact_id in lifecycle.broken_links({fact.id: fact.superseded_by for fact in facts.values()}):
        fact = facts[fact_id]
        facts[fact_id] = fact._replace(superseded_by=None, retired=fact.retired or fact.date)
    return list(facts.values())


def _is_id(number: int | None) -> TypeGuard[int]:
    return number is not None and 0 < number < fields.MAX_STORED_ID


@cache
def _columns() -> list[str]:
    """List the columns of `facts` in their stored order, in which each version added its own after the last one's."""
    with closing(connect(None)) as connection:
        schema.migrate(connection, 0)
        return [name for _, name, *_ in connection.execute("PRAGMA table_info(facts)")]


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
