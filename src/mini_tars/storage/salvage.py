"""Reading every fact that is left in a database of any version, however damaged. The file is never changed."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeGuard

from mini_tars import fields, lifecycle
from mini_tars.common import dates, files, identity
from mini_tars.models import Fact, Rename, SideTables, Snapshot, first_uid
from mini_tars.storage import integrity, rows, schema, side_files
from mini_tars.storage.connections import connect
from mini_tars.storage.pages import Pages, Record
from mini_tars.storage.side_tables import imported

_UNKNOWN_DAY = "1970-01-01"
_BROKEN = "\ufffd"


class Salvage(NamedTuple):
    """What could be read of a database."""

    snapshot: Snapshot
    unread: list[int]  # ids that an index or a link knows, and whose rows are lost
    is_damaged: bool


def read(path: Path) -> Salvage:
    """Read what is left of a database, with its journal or log applied. Raises `OSError`."""
    with _with_side_files(path) as file:
        data = file.read_bytes()
        return from_bytes(data)._replace(is_damaged=bool(data) and not _is_sound(file))


def from_bytes(data: bytes) -> Salvage:
    """Read what is left in the content of a database that is taken to be damaged."""
    fact_rows, others = _records(Pages(data))
    side_tables = _side_tables(others)
    found = {fact.id: fact for fact in map(_fact, fact_rows) if fact}
    known = {*found, *_indexed_ids(others), *(row.rowid for row in fact_rows)}
    known |= {fact.superseded_by for fact in found.values()}
    ids = set(filter(_is_id, known))
    forgotten = set(side_tables.forgotten)
    kept = {number: found[number] for number in sorted(found) if found[number].uid not in forgotten}
    next_id = max(filter(_is_id, [*ids, *_spent_ids(others)]), default=0) + 1
    return Salvage(Snapshot(_with_sound_links(kept), next_id, side_tables), sorted(ids - found.keys()), is_damaged=True)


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


def _is_sound(file: Path) -> bool:
    try:
        with closing(connect(file, "immutable")) as connection:
            return integrity.is_sound(connection)
    except sqlite3.Error:
        return False


def _records(pages: Pages) -> tuple[list[Record], list[Record]]:
    """Return the rows of `facts`, and all other records. Where the way to a page is lost, rows are known by shape."""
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
    # The table's own rows come last, so that they win over a stray with the same id.
    return [*stray_facts, *pages.records(fact_pages)], [*pages.records(other_pages), *strays]


def _looks_like_a_fact(record: Record) -> bool:
    match record.values:
        case [None, str(), str(day), str() | None, str(created_at), int() | None, *_]:
            return bool(_day(day) or _instant(created_at))
    return False


def _side_tables(records: Iterable[Record]) -> SideTables:
    """Recognise the side tables' rows by their shapes. Remotes and renames are also found in their indexes."""
    remotes, forgotten, renames, imports = {}, set(), set(), {}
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
            case _, [str(project), str(name), str(location), str(digests), str(entries)]:
                with suppress(ValueError, TypeError, RecursionError):
                    imports[project, name] = imported(project, name, location, digests, entries)
    return SideTables(
        [remotes[order] for order in sorted(remotes)],
        sorted(forgotten),
        sorted(renames),
        [imports[key] for key in sorted(imports)],
    )


def _indexed_ids(records: Iterable[Record]) -> Iterator[int]:
    for record in records:
        match record:
            case None, [_, int(fact_id)]:  # only the indexes of `facts` are on one column
                yield fact_id


def _spent_ids(records: Iterable[Record]) -> Iterator[int]:
    """Yield the ids in SQLite's counter and the change log, which also know those of forgotten facts."""
    for record in records:
        match record:
            case int(), ["facts", int(fact_id)] | [None, int(), int(fact_id)]:
                yield fact_id


def _fact(record: Record) -> Fact | None:
    """Return a row as a fact that an import accepts. An older version's row is the start of today's."""
    row = dict.fromkeys(_columns()) | dict(zip(_columns(), record.values, strict=False))
    texts: dict[str, Any] = {name: value if isinstance(value, str) else None for name, value in row.items()}
    text = (texts["text"] or "").replace("\0", _BROKEN)
    if not record.rowid or not _is_id(record.rowid) or not text.strip():
        return None
    fact = rows.fact_of(texts | {"id": record.rowid, "text": text})
    created_at = fact.created_at if _instant(fact.created_at) else None
    day = _day(fact.date) or _day((created_at or "")[:10]) or _UNKNOWN_DAY
    project = (fact.project or "").replace("\0", _BROKEN).strip()
    has_uid = identity.is_valid(fact.uid)
    return fact._replace(
        date=day,
        project=None if project in ("", "*") else project,
        created_at=created_at or f"{day}T00:00:00Z",
        superseded_by=row["superseded_by"] if isinstance(row["superseded_by"], int) else None,
        uid=fact.uid if has_uid else first_uid(record.rowid, fact.created_at, fact.date, text),
        expires=_day(fact.expires),
        retired=fact.retired and (_day(fact.retired) or day),
        edits={name: when for name, when in fact.edits.items() if _instant(when)},
        aliases=tuple(filter(identity.is_valid, fact.aliases)),
    )


def _with_sound_links(facts: dict[int, Fact]) -> list[Fact]:
    """Turn a link that leads nowhere, or closes a loop, into a retirement: its fact had stopped being current."""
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
