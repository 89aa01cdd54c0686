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
from mini_tars.storage import change_log, erase, rows, schema, side_tables
from mini_tars.storage.change_log import Cursor as Cursor
from mini_tars.storage.database import WAIT_SECONDS, Access, Database
from mini_tars.storage.safekeeping import Safekeeping

# These three are read for every fact at once, so they stay the plain tuples that SQLite gives.
IndexRow = tuple[
    int,  # id
    str,  # text
    int,  # day, as `date.toordinal` has it
    str | None,  # project
    str | None,  # meta, as JSON
    str | None,  # keywords, as JSON
]
Standing = tuple[
    int,  # id
    str,  # uid
    bool,  # whether it has no project
    str | None,  # meta, as JSON
    str | None,  # files, as JSON
    int,  # the text's length
    str,  # the text if it cites files, or else ""
    int,  # the text's checksum
]
Ending = tuple[
    int,  # id
    int | None,  # its successor
    int | None,  # the first day on which it does not hold
]

_AMONG_IDS = rows.among("ids")
_AMONG_UIDS = rows.among("uids")
_NEWEST_FIRST = "ORDER BY fact_date DESC, created_at DESC, id DESC"
_ORDINAL = "CAST(julianday({}) - 1721424.5 AS INTEGER)"  # NULL for what is no day

# When a fact ends. `end_of` is the function in `lifecycle`. Most facts have no end, and are spared
# the call.
_REPLACED_ON = "(SELECT fact_date FROM facts AS next WHERE next.id = facts.superseded_by)"
_END = f"end_of(expires, retired, {_REPLACED_ON}, :today)"
_MAY_END = "coalesce(superseded_by, expires, retired) IS NOT NULL"

# The same in one checkout. A query that uses these binds the values of `_values_of`.
_REPLACED_HERE_ON = f"iif(facts.id {rows.among('reinstated')}, NULL, {_REPLACED_ON})"
_END_HERE = f"end_of(expires, retired, {_REPLACED_HERE_ON}, :today)"
_IS_PRESENT = f"NOT facts.id {rows.among('absent')}"
_HOLDS = f"((NOT {_MAY_END} OR :today < {_END_HERE}) AND {_IS_PRESENT})"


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


class OnBranch(NamedTuple):
    """Enough of a fact that was saved on a branch to tell whether a checkout has merged it."""

    id: int
    project: str | None
    branch: str
    commit: str | None
    created_at: str
    meta: str | None


class Link(NamedTuple):
    """A superseded fact and its successor."""

    id: int
    successor: int
    would_hold: bool  # nothing but the successor ends it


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
        self._access = access
        self._wait_seconds = wait_seconds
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
        """Open a transaction, or join the open one. All that is read inside is of one moment."""
        return self._database.transaction()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Open a write. Everything written inside is committed together, or not at all."""
        with self._database.transaction(write=True) as connection:
            changes_before = connection.total_changes
            self._writes_open += 1
            try:
                yield
            finally:
                self._writes_open -= 1
            has_changed = connection.total_changes != changes_before
            if has_changed:
                change_log.mark(connection)
            is_outermost = not self._writes_open
        if has_changed and is_outermost:
            self.backups.note_write()

    @contextmanager
    def writable(self) -> Iterator["Store"]:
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
        """Return the condition for these projects, under any spelling, and the values it binds."""
        if scope is None:
            return "1", {}
        spellings = [name for name in (*self.spellings(), "") if fold(name) in scope]
        names = {f"project{number}": name for number, name in enumerate(spellings)}
        placeholders = ", ".join(f":{key}" for key in names)
        return f"coalesce(project, '') IN ({placeholders})", names

    # Reading facts

    def get(self, fact_id: int) -> Fact:
        """Return the fact with this id. Refuses an id that no fact has."""
        fact = self.find(fact_id)
        if not fact:
            raise phrases.UNKNOWN_ID(id=fact_id)
        return fact

    def get_even_if_undone(self, fact_id: int) -> Fact:
        """Return a fact as `get` does, or one that only the copies beside the database hold."""
        fact = self.find(fact_id)
        if not fact:
            fact = erase.last_copy_of(self.path, fact_id, is_held=self._has_identity)
        if not fact:
            raise phrases.UNKNOWN_ID(id=fact_id)
        return fact

    def find(self, fact_id: int) -> Fact | None:
        """Return the fact with this id, or None."""
        facts = self._facts("WHERE id = :id", id=fact_id)
        return facts[0] if facts else None

    def facts_by_id(self, ids: list[int]) -> list[Fact]:
        """Return those of these facts that exist, in this order."""
        facts = self._facts(f"WHERE id {_AMONG_IDS}", ids=to_json(ids))
        by_id = {fact.id: fact for fact in facts}
        return [by_id[fact_id] for fact_id in ids if fact_id in by_id]

    def all(self) -> list[Fact]:
        """Return every fact, current or not, by id."""
        return self._facts("ORDER BY id")

    def snapshot(self) -> Snapshot:
        """Return the whole database as a value."""
        with self.reading() as connection:
            return rows.snapshot_of(connection)

    def of_project(self, key: str) -> list[Fact]:
        """Return every fact, current or not, of the project with this folded name, by id."""
        in_scope, names = self._in_scope(frozenset({key}))
        return self._facts(f"WHERE {in_scope} ORDER BY id", **names)

    def is_empty(self) -> bool:
        """Tell whether there is no fact at all, current or not."""
        with self.reading() as connection:
            return rows.is_empty(connection)

    def next_id(self) -> int:
        """Return the id that the next fact will get."""
        with self.reading() as connection:
            return rows.next_id(connection)

    def predecessors(self, fact_id: int) -> list[Fact]:
        """Return the facts that this one directly supersedes, by id."""
        return self._facts("WHERE superseded_by = :id ORDER BY id", id=fact_id)

    def chain(self, fact_id: int) -> list[Fact]:
        """Return every fact linked to this one, however distantly, by date with the latest last."""
        linked = """
            WITH RECURSIVE
                later(id) AS (
                    SELECT :id
                    UNION
                    SELECT superseded_by FROM facts JOIN later USING (id)
                ),
                linked(id) AS (
                    SELECT id FROM later
                    UNION
                    SELECT facts.id FROM facts JOIN linked ON superseded_by = linked.id
                )
            SELECT id FROM linked
        """
        clauses = f"WHERE id IN ({linked}) ORDER BY superseded_by IS NULL, fact_date, id"
        return self._facts(clauses, id=fact_id)

    def holds(self, fact_id: int, outlook: Outlook, as_of: date | None = None) -> bool:
        """Tell whether a fact has not yet ended today, or on the day `as_of`."""
        day = as_of or outlook.today
        query = f"SELECT 1 FROM facts WHERE id = :id AND :day < {_END_HERE} AND {_IS_PRESENT}"
        return bool(self._run(query, id=fact_id, day=str(day), **_values_of(outlook)))

    def worded_like(self, text: str, outlook: Outlook) -> list[Fact]:
        """Return the current facts that may have this text in any case or spacing, newest first."""
        clauses = f"WHERE text_checksum = :checksum AND {_HOLDS} ORDER BY id DESC"
        return self._facts(clauses, checksum=schema.checksum(text), **_values_of(outlook))

    def retired_worded_like(self, text: str) -> list[Fact]:
        """Return the retired facts that may have this text in any case or spacing."""
        clauses = "WHERE text_checksum = :checksum AND retired IS NOT NULL"
        return self._facts(clauses, checksum=schema.checksum(text))

    def possible_repeats(self, today: date) -> list[Fact]:
        """Return the current facts that may have the text of another fact, by id."""
        shared = "SELECT text_checksum FROM facts GROUP BY text_checksum HAVING count(*) > 1"
        clauses = f"WHERE text_checksum IN ({shared}) AND {_HOLDS} ORDER BY id"
        return self._facts(clauses, **_values_of(Outlook(today)))

    def origins(self, ids: Collection[int], key: str) -> list[Origin]:
        """Return these facts, and those of the project `key` that may say the same, by id."""
        in_scope, names = self._in_scope(frozenset({key}))
        query = f"""
            SELECT id, text, text_checksum, meta, edits, retired IS NOT NULL, superseded_by,
                   coalesce(avoid, avoid_editing) IS NOT NULL
            FROM facts
            WHERE text_checksum IN (SELECT text_checksum FROM facts WHERE id {_AMONG_IDS})
              AND (id {_AMONG_IDS} OR {in_scope})
            ORDER BY id
        """
        return [Origin._make(row) for row in self._run(query, ids=to_json(list(ids)), **names)]

    def ids_by_identity(self, uids: Collection[str]) -> dict[str, int]:
        """Return the id of each of these identities that a fact has, as its own or as an alias."""
        query = f"""
            SELECT uid, id FROM facts WHERE uid {_AMONG_UIDS}
            UNION ALL
            SELECT alias.value, facts.id
            FROM facts, json_each(aliases) AS alias
            WHERE aliases IS NOT NULL AND json_valid(aliases) AND alias.value {_AMONG_UIDS}
        """
        return dict(self._run(query, uids=to_json(list(uids))))

    def on_branches(self) -> list[OnBranch]:
        """Return the facts, current or not, that were saved on a branch other than the default."""
        query = """
            SELECT id, project, branch, branch_commit, created_at, meta
            FROM facts
            WHERE branch IS NOT NULL
        """
        return [OnBranch._make(row) for row in self._run(query)]

    def links_before(self, ids: Collection[int], today: date) -> list[Link]:
        """Return all the predecessors of these facts, however distant, each with its successor."""
        query = f"""
            WITH RECURSIVE earlier(id) AS (
                SELECT id FROM facts WHERE superseded_by {_AMONG_IDS}
                UNION
                SELECT facts.id FROM facts JOIN earlier ON superseded_by = earlier.id
            )
            SELECT id, superseded_by, :today < end_of(expires, retired, NULL, :today)
            FROM facts JOIN earlier USING (id)
        """
        links = self._run(query, ids=to_json(list(ids)), today=str(today))
        return [Link._make(row) for row in links]

    def recent(
        self, scope: Scope, filters: Filters, limit: int | None, outlook: Outlook
    ) -> list[Fact]:
        """Return the current facts that pass the filters, newest first."""

        def admits(meta: Any) -> bool:
            return filters.admit(Labels.from_json(meta))

        with self.reading() as connection:
            in_scope, names = self._in_scope(scope)
            connection.create_function("admits", 1, admits)
            clauses = f"""
                INDEXED BY facts_by_date
                WHERE {_HOLDS} AND {in_scope} AND admits(meta)
                  AND fact_date BETWEEN :since AND :until
                  AND created_at >= :saved_since
                {_NEWEST_FIRST}
            """
            facts = rows.select(
                connection,
                clauses,
                since=str(filters.since),
                until=str(filters.until),
                saved_since=filters.saved_since,
                **_values_of(outlook),
                **names,
            )
            with closing(facts):
                from_source = (fact for fact in facts if filters.source in ("", fold(fact.source)))
                return list(islice(from_source, limit))

    def standings(self, scope: Scope, outlook: Outlook) -> list[Standing]:
        """Return enough of each current fact to rank it for a brief, newest first."""
        with self.reading():
            in_scope, names = self._in_scope(scope)
            query = f"""
                SELECT id, uid, project IS NULL, meta, files,
                       length(text), iif(files IS NULL, '', text), text_checksum
                FROM facts
                WHERE {_HOLDS} AND {in_scope}
                {_NEWEST_FIRST}
            """
            return self._run(query, **_values_of(outlook), **names)

    def list_items(
        self, column: Literal["avoid", "avoid_editing"], scope: Scope, outlook: Outlook
    ) -> list[tuple[int, str]]:
        """Return a fact's id and an item, for each item that the current facts have in `column`."""
        with self.reading():
            in_scope, names = self._in_scope(scope)
            query = f"""
                SELECT facts.id, CAST(item.value AS TEXT)
                FROM facts, json_each({column}) AS item
                WHERE {column} IS NOT NULL AND json_valid({column}) AND {_HOLDS} AND {in_scope}
            """
            return self._run(query, **_values_of(outlook), **names)

    def project_counts(self, outlook: Outlook) -> list[ProjectCount]:
        """Count each project's facts. Projects come by name, each under its first spelling."""
        query = f"""
            SELECT project, count(*), sum({_HOLDS})
            FROM facts
            GROUP BY project
            ORDER BY min(id)
        """
        counts: dict[str, ProjectCount] = {}
        for name, total, active in self._run(query, **_values_of(outlook)):
            key = fold(name or "")
            so_far = counts.get(key, ProjectCount(name, 0, 0))
            counts[key] = so_far._replace(
                active=so_far.active + active, superseded=so_far.superseded + total - active
            )
        return [counts[key] for key in sorted(counts)]

    def spellings(self) -> list[str]:
        """Return every project name as stored, in order of first use."""
        # It hops through the index from name to name, and so need not read every fact.
        query = """
            WITH RECURSIVE names(name) AS (
                SELECT min(project) FROM facts
                UNION ALL
                SELECT (SELECT min(project) FROM facts WHERE project > name)
                FROM names
                WHERE name IS NOT NULL
            )
            SELECT name
            FROM names
            WHERE name IS NOT NULL
            ORDER BY (SELECT min(id) FROM facts WHERE project = name)
        """
        return [name for (name,) in self._run(query)]

    # Reading the side tables

    def forgotten(self) -> set[str]:
        """Return the identities of the facts that were forgotten."""
        with self.reading() as connection:
            return set(side_tables.forgotten(connection))

    def remotes(self) -> list[tuple[str, str]]:
        """Return the known remotes, each with a project that was saved to from it, oldest first."""
        with self.reading() as connection:
            return side_tables.remotes(connection)

    def places(self) -> list[Place]:
        """Return the repositories and folders that use a project, oldest first."""
        with self.reading() as connection:
            return side_tables.places(connection)

    def side_tables(self) -> SideTables:
        """Return what the database holds beside its facts."""
        with self.reading() as connection:
            return side_tables.read(connection)

    def projects_with_files(self) -> list[str]:
        """Return the projects that follow a file, even if all their facts have been forgotten."""
        with self.reading() as connection:
            return side_tables.projects_with_files(connection)

    def imports(self) -> list[ImportRecord]:
        """Return the record of each followed file, by project and name."""
        with self.reading() as connection:
            return side_tables.imports(connection)

    # Feeding the search index

    def cursor(self) -> Cursor:
        """Return the place that the change log has reached. Every write moves it."""
        with self.reading() as connection:
            return change_log.latest(connection)

    def changed_since(self, cursor: Cursor) -> set[int] | None:
        """Return the ids updated or deleted after `cursor`, or None if the log cannot tell."""
        with self.reading() as connection:
            return change_log.since(connection, cursor)

    def index_rows(
        self, scope: Scope, *, after_id: int, most: int, also: Collection[int] = ()
    ) -> list[IndexRow]:
        """Return what is indexed of the next `most` facts after `after_id`, by id.

        Before them come those of the facts in `also` that are not after `after_id`.
        """
        in_scope, names = self._in_scope(scope)
        day = f"coalesce({_ORDINAL.format('fact_date')}, 1)"
        select = f"SELECT id, text, {day}, project, meta, keywords FROM facts WHERE {in_scope}"

        earlier_ids = [fact_id for fact_id in also if fact_id <= after_id]
        query = f"{select} AND id {_AMONG_IDS} ORDER BY id"
        earlier = self._run(query, ids=to_json(earlier_ids), **names)

        query = f"{select} AND id > :after ORDER BY id LIMIT :most"
        later = self._run(query, after=after_id, most=most, **names)
        return earlier + later

    def endings(self, ids: Collection[int], *, new_ids: range, today: date) -> list[Ending]:
        """Return the ending of each of `ids` that exists, and of each of `new_ids` that has one."""
        select = f"SELECT id, superseded_by, {_ORDINAL.format(_END)} FROM facts"
        query = f"""
            {select} WHERE id {_AMONG_IDS}
            UNION ALL
            {select} WHERE id >= :start AND id < :stop AND {_MAY_END}
        """
        return self._run(
            query, today=str(today), ids=to_json(list(ids)), start=new_ids.start, stop=new_ids.stop
        )

    # Writing: each of these runs inside `writing()`

    def insert(self, fact: Fact) -> Fact:
        """Store a fact under a new id, with a new identity if it has none, and return it so."""
        fact = fact._replace(uid=fact.uid or identity.fresh())
        with self.reading() as connection:
            row = rows.row_of(fact) | {"id": None}
            new_id = connection.execute(rows.INSERT, row).lastrowid
            return fact._replace(id=new_id or 0)

    def load(self, snapshot: Snapshot) -> None:
        """Fill an empty database, keeping the facts' ids."""
        with self.reading() as connection:
            rows.load(connection, snapshot)

    def update(self, fact: Fact) -> None:
        """Store everything that `fact` now has, under its id."""
        self._run(rows.UPDATE, **rows.row_of(fact))

    def link(self, fact_id: int, successor: int | None) -> None:
        """Record which fact supersedes this one, or with None that none does."""
        update = "UPDATE facts SET superseded_by = :successor WHERE id = :id"
        self._run(update, successor=successor, id=fact_id)

    def relink_predecessors(self, leaving: Collection[int], today: date) -> dict[int, int | None]:
        """Relink the predecessors of facts that leave their chains, and return their successors."""
        with self.reading() as connection:
            return rows.hand_on(connection, leaving, today)

    def without_keywords_of(self, forgotten: Collection[int]) -> list[Fact]:
        """Return the corrections that hold these facts' keywords, as they will be without them."""
        with self.reading() as connection:
            return rows.without_keywords_of(connection, forgotten)

    def add_side_entries(self, entries: SideTables) -> None:
        """Add these rows to the side tables, unless they are there."""
        with self.reading() as connection:
            side_tables.add(connection, entries)

    def unforget(self, uids: Iterable[str]) -> None:
        """Drop the marks that keep these identities out of a merge."""
        self._run(f"DELETE FROM forgotten WHERE uid {_AMONG_UIDS}", uids=to_json(list(uids)))

    def keep_import(self, record: ImportRecord) -> None:
        """Store a file's record in place of its earlier one. The same again writes nothing."""
        upsert = """
            INSERT INTO imports VALUES (:project, :name, :location, :digests, :entries)
            ON CONFLICT (project, name) DO UPDATE
            SET location = :location, digests = :digests, entries = :entries
            WHERE (location, digests, entries) != (:location, :digests, :entries)
        """
        values = record._asdict()
        values["digests"] = to_json(record.digests)
        values["entries"] = to_json(record.entries)
        self._run(upsert, **values)

    def drop_import(self, record: ImportRecord) -> None:
        """Delete a file's record. Its facts stay."""
        delete = "DELETE FROM imports WHERE project = :project AND name = :name"
        self._run(delete, project=record.project, name=record.name)

    def move(self, facts: Iterable[Fact]) -> None:
        """Store the project that each fact now has, and when that changed."""
        with self.reading() as connection:
            moves = ((fact.project, to_json(fact.edits), fact.id) for fact in facts)
            connection.executemany("UPDATE facts SET project = ?, edits = ? WHERE id = ?", moves)

    def move_side_entries(self, key: str, name: str) -> None:
        """Give `name` the remotes, places and files of the project whose folded name is `key`."""
        for table in ("imports", "remotes", "places"):
            update = f"UPDATE OR REPLACE {table} SET project = :new WHERE project = :old"
            for (project,) in self._run(f"SELECT DISTINCT project FROM {table}"):
                if fold(project) == key:
                    self._run(update, new=name, old=project)

    def drop_place(self, place: Place) -> None:
        """Delete the record that a repository or folder uses a project."""
        delete = "DELETE FROM places WHERE folder = :folder AND stamp = :stamp"
        self._run(delete, folder=place.folder, stamp=place.stamp)

    def drop_remote(self, remote: str, project: str) -> None:
        """Delete the tie between a remote and a project."""
        delete = "DELETE FROM remotes WHERE remote = :remote AND project = :project"
        self._run(delete, remote=remote, project=project)

    def delete(self, fact: Fact) -> None:
        """Delete a fact that nothing links to, and record that it was forgotten."""
        self._run("DELETE FROM facts WHERE id = :id", id=fact.id)
        self.add_side_entries(SideTables(forgotten=fact.identities))
        for table in ("remotes", "places"):
            delete_unused = f"""
                DELETE FROM {table}
                WHERE NOT EXISTS (SELECT 1 FROM facts WHERE project = {table}.project)
                  AND NOT EXISTS (SELECT 1 FROM imports WHERE project = {table}.project)
            """
            self._run(delete_unused)
        self._run("INSERT INTO pending_erasures DEFAULT VALUES")

    # Erasing what was deleted

    def erase_from_backups(self, facts: list[Fact], today: date) -> list[Path]:
        """Erase facts from the copies beside the database, and return the copies left uncleaned.

        Call it before the commit that deletes them: if the process dies here, they are there to be
        forgotten again.
        """
        return erase.from_copies(self.path, facts, today, is_held=self._has_identity)

    def _has_identity(self, uid: str) -> bool:
        query = "SELECT 1 FROM facts WHERE uid = :uid OR instr(aliases, :quoted)"
        return bool(self._run(query, uid=uid, quoted=to_json(uid)))

    def erase_remnants(self) -> bool:
        """Rebuild the file, after the commit that deleted, so that no deleted text lingers in it.

        Returns False if that must wait for the next start or forget.
        """
        return self._database.erase_remnants()


def _values_of(outlook: Outlook) -> dict[str, str]:
    """Return the values that tell a query which facts hold."""
    return {
        "today": str(outlook.today),
        "absent": to_json(list(outlook.absent)),
        "reinstated": to_json(list(outlook.reinstated)),
    }
