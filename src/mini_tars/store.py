"""`Store`: every SQL query and write of facts in the live database.

The rules about them are `Service`'s.
"""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from mini_tars.common import identity
from mini_tars.common.paths import expand
from mini_tars.common.text import fold, to_json
from mini_tars.messages import phrases
from mini_tars.models import (
    Fact,
    Filters,
    ImportRecord,
    Labels,
    Outlook,
    Place,
    Scope,
    SideTables,
    Snapshot,
)
from mini_tars.storage import (
    change_log,
    erase,
    rows,
    schema,
    side_tables,
)
from mini_tars.storage.change_log import Cursor as Cursor
from mini_tars.storage.database import WAIT_SECONDS, Access, Database
from mini_tars.storage.safekeeping import Safekeeping

# id, text, day (as `date.toordinal`), project, meta, keywords (the last two as JSON)
IndexRow = tuple[int, str, int, str | None, str | None, str | None]
# id, uid, whether it has no project, meta, files, its text's length, that text if it cites files,
# and its checksum
Standing = tuple[int, str, bool, str | None, str | None, int, str, int]
# id, project, branch, its commit, created_at, meta
OnBranch = tuple[int, str | None, str, str | None, str, str | None]
# id, its successor, the first day on which it does not hold
Ending = tuple[int, int | None, int | None]

# `end_of` is the function in `lifecycle`. Most facts have no end, and are spared the call.
_REPLACED_ON = "(SELECT fact_date FROM facts AS next WHERE next.id = facts.superseded_by)"
_END = f"end_of(expires, retired, {_REPLACED_ON}, :today)"
_MAY_END = "coalesce(superseded_by, expires, retired) IS NOT NULL"
# In one checkout, with the values of `_bound`:
_END_HERE = (
    f"end_of(expires, retired, iif(facts.id {rows.among('reinstated')}, NULL, {_REPLACED_ON}), "
    ":today)"
)
_IS_PRESENT = f"NOT facts.id {rows.among('absent')}"
_HOLDS = f"((NOT {_MAY_END} OR :today < {_END_HERE}) AND {_IS_PRESENT})"
_NEWEST_FIRST = "ORDER BY fact_date DESC, created_at DESC, id DESC"
_ORDINAL = "CAST(julianday({}) - 1721424.5 AS INTEGER)"  # NULL for what is no day


class Origin(NamedTuple):
    """Enough of a fact to tell in which checkouts it holds."""

    id: int
    text: str
    checksum: int
    meta: str | None
    edits: str | None
    is_retired: bool
    superseded_by: int | None
    has_stops: bool


class ProjectCount(NamedTuple):
    name: str | None
    active: int
    superseded: int


class Store:
    """A mini-tars database, created or upgraded on opening. Use it through `Service`."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        access: Access = "write",
        wait_seconds: float = WAIT_SECONDS,
    ) -> None:
        self.path = expand(path)
        self._database = Database(self.path, access, wait_seconds)
        self._access, self._wait_seconds = access, wait_seconds
        self.backups = Safekeeping(self._database, is_writable=access == "write")
        self._writes_open = 0

    def close(self) -> None:
        """Close the file, having first backed up what was written, if it keeps backups."""
        with self._database.turn:  # so that no write comes between
            self.backups.finish()
            self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """Open a transaction, or join the one that is open.

        Everything read inside is one moment's state.
        """
        return self._database.transaction()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Open a write. Everything written inside is committed together, or not at all."""
        with self._database.transaction(write=True) as connection:
            before = connection.total_changes
            self._writes_open += 1
            try:
                yield
            finally:
                self._writes_open -= 1
            if has_changed := connection.total_changes != before:
                change_log.mark(connection)
            is_outermost = not self._writes_open
        if has_changed and is_outermost:
            self.backups.note_write()

    @contextmanager
    def for_adding(self) -> Iterator["Store"]:
        """Open a write, through a second connection if this one only reads.

        That may create or upgrade the file.
        """
        if self._access != "read":
            with self.writing():
                yield self
            return
        with Store(self.path, wait_seconds=self._wait_seconds) as writer:
            if self.backups.today:
                writer.backups.start(self.backups.today)
            with writer.writing():
                yield writer

    def _run(self, sql: str, **values: object) -> list[Any]:
        with self.reading() as connection:
            return connection.execute(sql, values).fetchall()

    def _facts(self, clauses: str, **values: object) -> list[Fact]:
        with self.reading() as connection:
            return list(rows.select(connection, clauses, **values))

    def _in_scope(self, scope: Scope) -> tuple[str, dict[str, str]]:
        """Return the condition for facts of these projects, under any spelling, and the values that
        it binds.
        """
        if scope is None:
            return "1", {}
        spellings = [name for name in (*self.spellings(), "") if fold(name) in scope]
        names = {f"project{number}": name for number, name in enumerate(spellings)}
        return f"coalesce(project, '') IN ({', '.join(f':{key}' for key in names)})", names

    # Reading facts

    def get(self, fact_id: int) -> Fact:
        if fact := self.find(fact_id):
            return fact
        raise phrases.UNKNOWN_ID(id=fact_id)

    def get_even_if_undone(self, fact_id: int) -> Fact:
        """Return a fact as `get` does, or one that only the copies beside the database still hold."""
        if fact := self.find(fact_id) or erase.last_copy_of(
            self.path, fact_id, is_held=self._has_identity
        ):
            return fact
        raise phrases.UNKNOWN_ID(id=fact_id)

    def find(self, fact_id: int) -> Fact | None:
        return next(iter(self._facts("WHERE id = :id", id=fact_id)), None)

    def identified(self, uid: str) -> Fact | None:
        return next(iter(self._facts("WHERE uid = :uid", uid=uid)), None)

    def several(self, ids: list[int]) -> list[Fact]:
        """Return those of these facts that exist, in this order."""
        by_id = {
            fact.id: fact for fact in self._facts(f"WHERE id {rows.among('ids')}", ids=to_json(ids))
        }
        return [by_id[fact_id] for fact_id in ids if fact_id in by_id]

    def all(self) -> list[Fact]:
        return self._facts("ORDER BY id")

    def snapshot(self) -> Snapshot:
        with self.reading() as connection:
            return rows.snapshot_of(connection)

    def of_project(self, key: str) -> list[Fact]:
        """Return every fact, current or not, of the project with this folded name, by id."""
        in_scope, names = self._in_scope(frozenset({key}))
        return self._facts(f"WHERE {in_scope} ORDER BY id", **names)

    def is_empty(self) -> bool:
        return not self.has_facts_in(None)

    def has_facts_in(self, scope: Scope) -> bool:
        """Tell whether these projects have any fact, current or not."""
        in_scope, names = self._in_scope(scope)
        return bool(self._run(f"SELECT 1 FROM facts WHERE {in_scope} LIMIT 1", **names))

    def next_id(self) -> int:
        with self.reading() as connection:
            return rows.next_id(connection)

    def predecessors(self, fact_id: int) -> list[Fact]:
        return self._facts("WHERE superseded_by = :id ORDER BY id", id=fact_id)

    def chain(self, fact_id: int) -> list[Fact]:
        """Return every fact linked to this one, however distantly: superseded ones by date, then
        the latest.
        """
        linked = """WITH RECURSIVE
            later(id) AS (SELECT :id UNION SELECT superseded_by FROM facts JOIN later USING (id)),
            linked(id) AS (
                SELECT id FROM later UNION SELECT facts.id FROM facts JOIN linked ON superseded_by = linked.id
            )
            SELECT id FROM linked"""
        return self._facts(
            f"WHERE id IN ({linked}) ORDER BY superseded_by IS NULL, fact_date, id", id=fact_id
        )

    def holds(self, fact_id: int, outlook: Outlook, as_of: date | None = None) -> bool:
        """Tell whether a fact has not yet ended today, or on the day `as_of`."""
        query = f"SELECT 1 FROM facts WHERE id = :id AND :day < {_END_HERE} AND {_IS_PRESENT}"
        return bool(
            self._run(query, id=fact_id, day=str(as_of or outlook.today), **_bound(outlook))
        )

    def worded_like(self, text: str, outlook: Outlook) -> list[Fact]:
        """Return the current facts that may have this text, whatever its case and spacing, newest
        first.
        """
        clauses = f"WHERE text_checksum = :checksum AND {_HOLDS} ORDER BY id DESC"
        return self._facts(clauses, checksum=schema.checksum(text), **_bound(outlook))

    def retired_worded_like(self, text: str) -> list[Fact]:
        return self._facts(
            "WHERE text_checksum = :checksum AND retired IS NOT NULL",
            checksum=schema.checksum(text),
        )

    def possible_repeats(self, today: date) -> list[Fact]:
        """Return the current facts that may have the text of another fact, by id."""
        shared = "SELECT text_checksum FROM facts GROUP BY text_checksum HAVING count(*) > 1"
        return self._facts(
            f"WHERE text_checksum IN ({shared}) AND {_HOLDS} ORDER BY id", **_bound(Outlook(today))
        )

    def origins(self, ids: Collection[int], key: str) -> list[Origin]:
        """Return these facts, and those of the project `key` that may say the same as one of them,
        by id.
        """
        in_scope, names = self._in_scope(frozenset({key}))
        checksums = f"SELECT text_checksum FROM facts WHERE id {rows.among('ids')}"
        query = f"""SELECT id, text, text_checksum, meta, edits, retired IS NOT NULL, superseded_by,
                           coalesce(avoid, avoid_editing) IS NOT NULL
                    FROM facts WHERE text_checksum IN ({checksums}) AND (id {rows.among("ids")} OR {in_scope})
                    ORDER BY id"""
        return list(map(Origin._make, self._run(query, ids=to_json(list(ids)), **names)))

    def ids_by_identity(self, uids: Collection[str]) -> dict[str, int]:
        """Return the id of each of these identities that a fact has, as its own or as an alias."""
        query = f"""SELECT uid, id FROM facts WHERE uid {rows.among("uids")} UNION ALL
                    SELECT alias.value, facts.id FROM facts, json_each(aliases) AS alias
                    WHERE aliases IS NOT NULL AND json_valid(aliases) AND alias.value {rows.among("uids")}"""
        return dict(self._run(query, uids=to_json(list(uids))))

    def on_branches(self) -> list[OnBranch]:
        query = (
            "SELECT id, project, branch, branch_commit, created_at, meta FROM facts WHERE branch "
            "IS NOT NULL"
        )
        return self._run(query)

    def links_before(self, ids: Collection[int], today: date) -> list[tuple[int, int, bool]]:
        """Return all the predecessors of these facts: each with its successor, and whether only
        that ends it.
        """
        query = """WITH RECURSIVE earlier(id) AS (
                       SELECT id FROM facts WHERE superseded_by IN (SELECT value FROM json_each(:ids))
                       UNION SELECT facts.id FROM facts JOIN earlier ON superseded_by = earlier.id
                   )
                   SELECT id, superseded_by, :today < end_of(expires, retired, NULL, :today)
                   FROM facts JOIN earlier USING (id)"""
        return self._run(query, ids=to_json(list(ids)), today=str(today))

    def forgotten(self) -> set[str]:
        with self.reading() as connection:
            return set(side_tables.forgotten(connection))

    def recent(
        self, scope: Scope, filters: Filters, limit: int | None, outlook: Outlook
    ) -> list[Fact]:
        """Return current facts, newest first."""
        with self.reading() as connection:
            in_scope, values = self._in_scope(scope)
            clauses = f"""INDEXED BY facts_by_date WHERE {_HOLDS} AND {in_scope} AND admits(meta)
                          AND fact_date BETWEEN :since AND :until AND created_at >= :saved_since {_NEWEST_FIRST}"""
            values |= {
                name: str(getattr(filters, name)) for name in ("since", "until", "saved_since")
            }
            connection.create_function(
                "admits", 1, lambda meta: filters.admit(Labels.from_json(meta))
            )
            with closing(rows.select(connection, clauses, **_bound(outlook), **values)) as facts:
                return list(
                    islice(
                        (fact for fact in facts if filters.source in ("", fold(fact.source))), limit
                    )
                )

    def standings(self, scope: Scope, outlook: Outlook) -> list[Standing]:
        """Return enough of each current fact to rank it for a brief, newest first."""
        with self.reading():
            in_scope, names = self._in_scope(scope)
            query = f"""SELECT id, uid, project IS NULL, meta, files, length(text), iif(files IS NULL, '', text),
                               text_checksum
                        FROM facts WHERE {_HOLDS} AND {in_scope} {_NEWEST_FIRST}"""
            return self._run(query, **_bound(outlook), **names)

    def listed(
        self, column: Literal["avoid", "avoid_editing"], scope: Scope, outlook: Outlook
    ) -> list[tuple[int, str]]:
        """Return each item of one of a current fact's lists, after that fact's id."""
        with self.reading():
            in_scope, names = self._in_scope(scope)
            query = f"""SELECT facts.id, CAST(item.value AS TEXT) FROM facts, json_each({column}) AS item
                        WHERE {column} IS NOT NULL AND json_valid({column}) AND {_HOLDS} AND {in_scope}"""
            return self._run(query, **_bound(outlook), **names)

    def project_counts(self, outlook: Outlook) -> list[ProjectCount]:
        """Count each project's facts. Projects come by name, each under its first spelling."""
        query = (
            f"SELECT project, count(*), sum({_HOLDS}) FROM facts GROUP BY project ORDER BY min(id)"
        )
        counts: dict[str, ProjectCount] = {}
        for name, total, holding in self._run(query, **_bound(outlook)):
            first, active, earlier = counts.get(fold(name or ""), (name, 0, 0))
            counts[fold(name or "")] = ProjectCount(
                first, active + holding, earlier + total - holding
            )
        return [counts[key] for key in sorted(counts)]

    def spellings(self) -> list[str]:
        """Return every project name as stored, in order of first use.

        It hops through the index, name to name.
        """
        query = """WITH RECURSIVE names(name) AS (
                       SELECT min(project) FROM facts
                       UNION ALL
                       SELECT (SELECT min(project) FROM facts WHERE project > name) FROM names WHERE name IS NOT NULL
                   )
                   SELECT name FROM names WHERE name IS NOT NULL
                   ORDER BY (SELECT min(id) FROM facts WHERE project = name)"""
        return [name for (name,) in self._run(query)]

    # Reading the side tables

    def ties(self) -> list[tuple[str, str]]:
        """Return the known remotes, each with a project that was saved to from it, oldest first."""
        with self.reading() as connection:
            return side_tables.remotes(connection)

    def places(self) -> list[Place]:
        with self.reading() as connection:
            return side_tables.places(connection)

    def side_tables(self) -> SideTables:
        with self.reading() as connection:
            return side_tables.read(connection)

    def projects_with_files(self) -> list[str]:
        """Return the projects that follow a file, even if every fact of theirs has been forgotten."""
        with self.reading() as connection:
            return side_tables.projects_with_files(connection)

    def imports(self) -> list[ImportRecord]:
        with self.reading() as connection:
            return side_tables.imports(connection)

    # Feeding the search index

    def cursor(self) -> Cursor:
        with self.reading() as connection:
            return change_log.latest(connection)

    def changed_since(self, cursor: Cursor) -> set[int] | None:
        with self.reading() as connection:
            return change_log.since(connection, cursor)

    def index_rows(
        self, scope: Scope, *, after_id: int, most: int, also: Collection[int] = ()
    ) -> list[IndexRow]:
        """Return what is indexed of the earlier facts in `also`, and of the next `most` after
        `after_id`, by id.
        """
        in_scope, names = self._in_scope(scope)
        day = f"coalesce({_ORDINAL.format('fact_date')}, 1)"
        select = f"SELECT id, text, {day}, project, meta, keywords FROM facts WHERE {in_scope}"
        earlier = to_json([fact_id for fact_id in also if fact_id <= after_id])
        changed = self._run(
            f"{select} AND id {rows.among('ids')} ORDER BY id", ids=earlier, **names
        )
        return changed + self._run(
            f"{select} AND id > :after ORDER BY id LIMIT :most", after=after_id, most=most, **names
        )

    def endings(self, ids: Collection[int], *, new_ids: range, today: date) -> list[Ending]:
        """Return how those `ids` that still exist end, and each fact in `new_ids` that has an end."""
        select = f"SELECT id, superseded_by, {_ORDINAL.format(_END)} FROM facts"
        query = f"""{select} WHERE id {rows.among("ids")} UNION ALL
                    {select} WHERE id >= :start AND id < :stop AND {_MAY_END}"""
        return self._run(
            query, today=str(today), ids=to_json(list(ids)), start=new_ids.start, stop=new_ids.stop
        )

    # Writing: each of these runs inside `writing()`

    def insert(self, fact: Fact) -> Fact:
        """Store `fact` under a new id, whatever id it carries.

        It gets an identity if it has none.
        """
        fact = fact._replace(uid=fact.uid or identity.fresh())
        with self.reading() as connection:
            return fact._replace(
                id=connection.execute(rows.INSERT, rows.row_of(fact) | {"id": None}).lastrowid or 0
            )

    def load(self, snapshot: Snapshot) -> None:
        """Fill an empty database, keeping the facts' ids."""
        with self.reading() as connection:
            rows.load(connection, snapshot)

    def update(self, fact: Fact) -> None:
        """Store everything that `fact` now has, under its id."""
        self._run(rows.UPDATE, **rows.row_of(fact))

    def link(self, fact_id: int, successor: int | None) -> None:
        self._run(
            "UPDATE facts SET superseded_by = :successor WHERE id = :id",
            successor=successor,
            id=fact_id,
        )

    def hand_on(self, leaving: Collection[int], today: date) -> dict[int, int | None]:
        """Relink the predecessors of facts that are leaving their chains, and return the new
        successor of each.
        """
        with self.reading() as connection:
            return rows.hand_on(connection, leaving, today)

    def without_keywords_of(self, forgotten: Collection[int]) -> list[Fact]:
        """Return the corrections of these facts that hold their keywords, as they will be without
        them.
        """
        with self.reading() as connection:
            return rows.without_keywords_of(connection, forgotten)

    def note(self, entries: SideTables) -> None:
        """Add these rows to the side tables, unless they are there."""
        with self.reading() as connection:
            side_tables.add(connection, entries)

    def unforget(self, uids: Iterable[str]) -> None:
        """Drop the marks that keep these identities out of a merge."""
        self._run(f"DELETE FROM forgotten WHERE uid {rows.among('uids')}", uids=to_json(list(uids)))

    def keep_import(self, record: ImportRecord) -> None:
        """Store a file's record in place of its earlier one.

        The same record again writes nothing.
        """
        values = record._asdict() | {
            "digests": to_json(record.digests),
            "entries": to_json(record.entries),
        }
        upsert = """INSERT INTO imports VALUES (:project, :name, :location, :digests, :entries)
                    ON CONFLICT (project, name) DO UPDATE
                    SET location = :location, digests = :digests, entries = :entries
                    WHERE (location, digests, entries) != (:location, :digests, :entries)"""
        self._run(upsert, **values)

    def drop_import(self, record: ImportRecord) -> None:
        with self.reading() as connection:
            side_tables.drop_import(connection, record)

    def move(self, facts: Iterable[Fact]) -> None:
        """Store the project that each fact now has, and when that changed."""
        with self.reading() as connection:
            moves = ((fact.project, to_json(fact.edits), fact.id) for fact in facts)
            connection.executemany("UPDATE facts SET project = ?, edits = ? WHERE id = ?", moves)

    def move_ties(self, key: str, name: str) -> None:
        """Give the remotes, places and imported files of the project with the folded name `key` to
        `name`.
        """
        for table in ("imports", "remotes", "places"):
            for (project,) in self._run(f"SELECT DISTINCT project FROM {table}"):
                if fold(project) == key:
                    self._run(
                        f"UPDATE OR REPLACE {table} SET project = :new WHERE project = :old",
                        new=name,
                        old=project,
                    )

    def drop_place(self, place: Place) -> None:
        self._run("DELETE FROM places WHERE folder = :folder AND stamp = :stamp", **place._asdict())

    def drop_remote(self, remote: str, project: str) -> None:
        self._run(
            "DELETE FROM remotes WHERE remote = :remote AND project = :project",
            remote=remote,
            project=project,
        )

    def delete(self, fact: Fact) -> None:
        """Delete a fact that nothing links to, and record that it was forgotten."""
        self._run("DELETE FROM facts WHERE id = :id", id=fact.id)
        self.note(SideTables(forgotten=fact.identities))
        for table in ("remotes", "places"):
            unused = (
                f"NOT EXISTS (SELECT 1 FROM {user} WHERE project = {table}.project)"
                for user in ("facts", "imports")
            )
            self._run(f"DELETE FROM {table} WHERE {' AND '.join(unused)}")
        self._run("INSERT INTO pending_erasures DEFAULT VALUES")

    def erase_from_backups(self, facts: list[Fact], today: date) -> list[Path]:
        """Erase facts from the copies beside the database, and return those that could not be
        cleaned.

        Call it before the commit that deletes them: if the process dies here, they are there to be
        forgotten again.
        """
        return erase.from_copies(self.path, facts, today, is_held=self._has_identity)

    def _has_identity(self, uid: str) -> bool:
        query = "SELECT 1 FROM facts WHERE uid = :uid OR instr(aliases, :quoted)"
        return bool(self._run(query, uid=uid, quoted=to_json(uid)))

    def erase_remnants(self) -> bool:
        """Rebuild the file after the commit that deleted.

        False if that must wait for the next start or forget.
        """
        return self._database.erase_remnants()


def _bound(outlook: Outlook) -> dict[str, str]:
    """Return the values that tell a query which facts hold."""
    absent, reinstated = (to_json(list(ids)) for ids in (outlook.absent, outlook.reinstated))
    return {"today": str(outlook.today), "absent": absent, "reinstated": reinstated}
