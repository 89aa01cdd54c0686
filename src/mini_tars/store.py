"""The facts, in SQL. The rules about them are `Service`'s."""

import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from mini_tars.common import identity
from mini_tars.common.paths import expand
from mini_tars.common.text import fold, to_json
from mini_tars.errors import DomainError
from mini_tars.messages import refusals
from mini_tars.models import Fact, Filters, ImportRecord, Labels, Scope, SideTables
from mini_tars.storage import backups, change_log, schema, side_tables
from mini_tars.storage.change_log import Cursor as Cursor
from mini_tars.storage.database import WAIT_SECONDS, Access, Database
from mini_tars.storage.rows import COLUMNS, fact_of, row_of

# id, text, day (as `date.toordinal`), project, meta, keywords (the last two as JSON)
IndexRow = tuple[int, str, int, str | None, str | None, str | None]
Standing = tuple[int, bool, str | None]  # id, whether it has no project, meta

_FACT = f"SELECT {', '.join(COLUMNS)} FROM facts"
_INSERT = f"INSERT INTO facts ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))})"
_UPDATE = f"UPDATE facts SET {', '.join(f'{column} = ?' for column in COLUMNS[1:])} WHERE id = ?"
# Whether a fact holds on the day that is bound to its one placeholder. A correction counts from its own date.
_HOLDS = """retired IS NULL AND ? < min(
    coalesce(date(expires, '+1 day'), '~'),
    coalesce((SELECT fact_date FROM facts AS next WHERE next.id = facts.superseded_by), '~'))"""
_BACKUP_RETRY_SECONDS = 600
_DAY = "coalesce(CAST(julianday({}) - 1721424.5 AS INTEGER), 1)"
_IN_LIST = "IN (SELECT value FROM json_each(?))"


class Link(NamedTuple):
    """When a fact stops holding, and what follows it."""

    id: int
    successor: int | None
    end_day: int | None  # the first on which it does not hold


class ProjectCount(NamedTuple):
    name: str | None
    active: int
    superseded: int


class Store:
    """A mini-tars database, created or upgraded on opening. Use it through `Service`."""

    def __init__(
        self, path: str | os.PathLike[str], *, access: Access = "write", wait_seconds: float = WAIT_SECONDS
    ) -> None:
        self.path = expand(path)
        self._database = Database(self.path, access, wait_seconds)
        self._is_on_disk = access == "write"
        self._today: Callable[[], date] | None = None  # set while it keeps daily backups
        self._writes_open = 0
        self._backup_failed_at: float | None = None

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """Everything read inside is one moment's state."""
        return self._database.transaction()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Everything written inside is committed together, or not at all."""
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
            self._back_up_if_due()

    # Backups

    def keep_backups(self, today: Callable[[], date]) -> None:
        """From now on, the first write of each day is followed by a backup."""
        self._today = today if self._is_on_disk else None

    def _back_up_if_due(self) -> None:
        """A backup that fails, on a full disk or a damaged file, never fails the write before it."""
        if not self._today or backups.has_one_of(self.path, day := self._today()):
            return
        if self._backup_failed_at and time.monotonic() < self._backup_failed_at + _BACKUP_RETRY_SECONDS:
            return
        try:
            with self._database.transaction(write=True):
                if not (self.is_empty() or backups.has_one_of(self.path, day)):  # another process may have been first
                    backups.take_of(self.path, day)
        except DomainError:
            self._backup_failed_at = time.monotonic()

    def back_up(self, day: date) -> backups.Backup:
        with self._database.transaction(write=True):
            if self.is_empty():
                raise refusals.NOTHING_TO_BACK_UP(path=self.path)
            return backups.described(backups.take_of(self.path, day))

    def newest_backup(self) -> backups.Backup | None:
        """That is sound, and holds facts."""
        return next((backup for backup in backups.each(self.path) if backup.facts), None)

    def _run(self, sql: str, *values: object) -> list[Any]:
        with self.reading() as connection:
            return connection.execute(sql, values).fetchall()

    # Reading facts

    def get(self, fact_id: int) -> Fact:
        if fact := self.find(fact_id):
            return fact
        raise refusals.UNKNOWN_ID(id=fact_id)

    def several(self, ids: list[int]) -> list[Fact]:
        rows = {row[0]: row for row in self._run(f"{_FACT} WHERE id {_IN_LIST}", str(ids))}
        return [fact_of(rows[fact_id]) for fact_id in ids]

    def find(self, fact_id: int) -> Fact | None:
        return next(map(fact_of, self._run(f"{_FACT} WHERE id = ?", fact_id)), None)

    def all(self) -> list[Fact]:
        return [fact_of(row) for row in self._run(f"{_FACT} ORDER BY id")]

    def is_empty(self) -> bool:
        return not self._run("SELECT 1 FROM facts LIMIT 1")

    def has_facts_in(self, scope: Scope) -> bool:
        """Active or not."""
        in_scope, names = self._in_scope(scope)
        return bool(self._run(f"SELECT 1 FROM facts WHERE {in_scope} LIMIT 1", *names))

    def next_id(self) -> int:
        return int(self._run("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'facts'")[0][0])

    def predecessors(self, fact_id: int) -> list[Fact]:
        return [fact_of(row) for row in self._run(f"{_FACT} WHERE superseded_by = ? ORDER BY id", fact_id)]

    def chain(self, fact_id: int) -> list[Fact]:
        """Every fact linked to this one, however distantly: superseded ones by date, then the current one."""
        rows = self._run(
            f"""WITH RECURSIVE
                    later(id) AS (SELECT ? UNION SELECT superseded_by FROM facts JOIN later USING (id)),
                    linked(id) AS (
                        SELECT id FROM later UNION SELECT facts.id FROM facts JOIN linked ON superseded_by = linked.id
                    )
                {_FACT} WHERE id IN linked ORDER BY superseded_by IS NULL, fact_date, id""",
            fact_id,
        )
        return [fact_of(row) for row in rows]

    def holds(self, fact_id: int, today: date) -> bool:
        return bool(self._run(f"SELECT 1 FROM facts WHERE {_HOLDS} AND id = ?", str(today), fact_id))

    def worded_like(self, text: str, today: date) -> list[Fact]:
        """Active facts that may have this text, whatever its case and spacing, newest first."""
        query = f"{_FACT} WHERE {_HOLDS} AND text_checksum = ? ORDER BY id DESC"
        return [fact_of(row) for row in self._run(query, str(today), schema.checksum(text))]

    def recent(self, scope: Scope, filters: Filters, limit: int | None, today: date) -> list[Fact]:
        """Active facts, newest first."""
        with self.reading() as connection:
            in_scope, names = self._in_scope(scope)
            query = f"""{_FACT} INDEXED BY facts_by_date
                        WHERE {_HOLDS} AND {in_scope} AND fact_date BETWEEN ? AND ? AND created_at >= ?
                        ORDER BY fact_date DESC, created_at DESC, id DESC"""
            values = str(today), *names, str(filters.since), str(filters.until), filters.saved_since
            with closing(connection.execute(query, values)) as rows:
                facts = (fact_of(row) for row in rows if filters.admit(Labels.from_json(row[6])))
                return list(islice((fact for fact in facts if filters.source in ("", fold(fact.source))), limit))

    def standings(self, scope: Scope, today: date) -> list[Standing]:
        """Enough of each active fact to rank it, newest first."""
        with self.reading():
            in_scope, names = self._in_scope(scope)
            query = f"""SELECT id, project IS NULL, meta FROM facts WHERE {_HOLDS} AND {in_scope}
                        ORDER BY fact_date DESC, created_at DESC, id DESC"""
            return self._run(query, str(today), *names)

    def citations(self, scope: Scope, today: date) -> list[tuple[int, str]]:
        """Each path or glob that an active fact cites, with that fact's id."""
        with self.reading():
            in_scope, names = self._in_scope(scope)
            query = f"""SELECT facts.id, CAST(path.value AS TEXT) FROM facts, json_each(files) AS path
                        WHERE files IS NOT NULL AND json_valid(files) AND {_HOLDS} AND {in_scope}"""
            return self._run(query, str(today), *names)

    def project_counts(self, today: date) -> list[ProjectCount]:
        """By name, each project under its first spelling."""
        query = (
            f"SELECT project, count(*), count(*) FILTER (WHERE {_HOLDS}) FROM facts GROUP BY project ORDER BY min(id)"
        )
        counts: dict[str, ProjectCount] = {}
        for name, total, holding in self._run(query, str(today)):
            first, active, earlier = counts.get(fold(name or ""), (name, 0, 0))
            counts[fold(name or "")] = ProjectCount(first, active + holding, earlier + total - holding)
        return [counts[key] for key in sorted(counts)]

    def spellings(self) -> list[str]:
        """Every project name as stored, in order of first use. It hops through the index, name to name."""
        rows = self._run(
            """WITH RECURSIVE names(name) AS (
                   SELECT min(project) FROM facts
                   UNION ALL
                   SELECT (SELECT min(project) FROM facts WHERE project > name) FROM names WHERE name IS NOT NULL
               )
               SELECT name FROM names WHERE name IS NOT NULL
               ORDER BY (SELECT min(id) FROM facts WHERE project = name)"""
        )
        return [name for (name,) in rows]

    def ties(self) -> list[tuple[str, str]]:
        """Remotes, each with a project that was saved to from it, oldest first."""
        with self.reading() as connection:
            return side_tables.remotes(connection)

    def side_tables(self) -> SideTables:
        with self.reading() as connection:
            return side_tables.read(connection)

    def imports(self) -> list[ImportRecord]:
        with self.reading() as connection:
            return side_tables.imports(connection)

    def identified(self, uid: str) -> Fact | None:
        return next(map(fact_of, self._run(f"{_FACT} WHERE uid = ?", uid)), None)

    def of_project(self, key: str) -> list[Fact]:
        """Active or not, by id."""
        in_scope, names = self._in_scope(frozenset({key}))
        return [fact_of(row) for row in self._run(f"{_FACT} WHERE {in_scope} ORDER BY id", *names)]

    def _in_scope(self, scope: Scope) -> tuple[str, list[str]]:
        if scope is None:
            return "1", []
        names = [name for name in self.spellings() if fold(name) in scope] + [""] * ("" in scope)
        return f"coalesce(project, '') IN ({', '.join('?' * len(names))})", names

    # Following changes

    def cursor(self) -> Cursor:
        with self.reading() as connection:
            return change_log.latest(connection)

    def changed_since(self, cursor: Cursor) -> set[int] | None:
        with self.reading() as connection:
            return change_log.since(connection, cursor)

    def index_rows(self, scope: Scope, *, after_id: int, most: int, also: Collection[int] = ()) -> list[IndexRow]:
        """By id: of the earlier facts in `also`, and of the next `most` after `after_id`."""
        in_scope, names = self._in_scope(scope)
        select = f"SELECT id, text, {_DAY.format('fact_date')}, project, meta, keywords FROM facts WHERE {in_scope}"
        earlier = str([fact_id for fact_id in also if fact_id <= after_id])
        return self._run(f"{select} AND id {_IN_LIST} ORDER BY id", *names, earlier) + self._run(
            f"{select} AND id > ? ORDER BY id LIMIT ?", *names, after_id, most
        )

    def links(self, ids: Collection[int], *, new_ids: range, today: date) -> list[Link]:
        """The links of those `ids` that still exist, and of every fact in `new_ids` that has an end."""
        # A retirement counts at once, even if it was made in a zone where it is already tomorrow.
        end = """min(coalesce(new.fact_date, '~'), coalesce(date(old.expires, '+1 day'), '~'),
                     coalesce(min(old.retired, :today), '~'))"""  # '~' sorts after every date, and is no date
        select = f"""SELECT old.id, new.id, CAST(julianday({end}) - 1721424.5 AS INTEGER)
                     FROM facts AS old LEFT JOIN facts AS new ON new.id = old.superseded_by"""
        query = f"""{select} WHERE old.id IN (SELECT value FROM json_each(:ids)) UNION ALL
                    {select} WHERE old.id >= :start AND old.id < :stop
                    AND coalesce(old.superseded_by, old.expires, old.retired) IS NOT NULL"""
        values = {"today": str(today), "ids": str(list(ids)), "start": new_ids.start, "stop": new_ids.stop}
        with self.reading() as connection:
            return [Link(*row) for row in connection.execute(query, values)]

    # Writing: each of these runs inside `writing()`

    def insert(self, fact: Fact) -> Fact:
        """Store `fact` under a new id, whatever id it carries. It gets an identity if it has none."""
        fact = fact._replace(uid=fact.uid or identity.fresh())
        with self.reading() as connection:
            return fact._replace(id=connection.execute(_INSERT, (None, *row_of(fact)[1:])).lastrowid or 0)

    def restore(self, facts: Iterable[Fact], next_id: int, entries: SideTables) -> None:
        """Store `facts` under their own ids."""
        with self.reading() as connection:
            next_id = max(next_id, self.next_id())
            connection.executemany(_INSERT, map(row_of, facts))
            next_id = max(next_id, self.next_id())
            connection.execute("DELETE FROM sqlite_sequence WHERE name = 'facts'")
            connection.execute("INSERT INTO sqlite_sequence VALUES ('facts', ?)", (next_id - 1,))
            side_tables.add(connection, entries)
            side_tables.drop_marks_of_held_facts(connection)
            change_log.reset(connection)  # these ids may be lower than an index has seen

    def update(self, fact: Fact) -> None:
        """Store everything that `fact` now has, under its id."""
        self._run(_UPDATE, *row_of(fact)[1:], fact.id)

    def note(self, entries: SideTables) -> None:
        with self.reading() as connection:
            side_tables.add(connection, entries)

    def drop_import(self, record: ImportRecord) -> None:
        with self.reading() as connection:
            side_tables.drop_import(connection, record)

    def link(self, fact_id: int, successor: int | None) -> None:
        self._run("UPDATE facts SET superseded_by = ? WHERE id = ?", successor, fact_id)

    def move(self, facts: Iterable[Fact]) -> None:
        """Store the project that each now has, and when it changed."""
        with self.reading() as connection:
            rows = ((fact.project, to_json(fact.edits), fact.id) for fact in facts)
            connection.executemany("UPDATE facts SET project = ?, edits = ? WHERE id = ?", rows)

    def move_ties(self, key: str, name: str) -> None:
        """Those of remotes, and of imported files."""
        for record in self.imports():
            if fold(record.project) == key:
                self._run("UPDATE OR REPLACE imports SET project = ? WHERE (project, name) = (?, ?)", name, *record[:2])
        for remote, project in self.ties():
            if fold(project) == key:
                self._run(
                    "UPDATE OR REPLACE remotes SET project = ? WHERE (remote, project) = (?, ?)", name, remote, project
                )

    def delete(self, fact: Fact) -> None:
        self._run("DELETE FROM facts WHERE id = ?", fact.id)
        self.note(SideTables(forgotten=fact.identities))
        self._run("DELETE FROM remotes WHERE NOT EXISTS (SELECT 1 FROM facts WHERE project = remotes.project)")
        self._run("INSERT INTO pending_erasures DEFAULT VALUES")

    def erase_from_backups(self, facts: list[Fact]) -> list[Path]:
        """Returns the backups that could not be cleaned. Call it before the commit that deletes the facts: if the
        process dies here, they are still there to be forgotten again."""
        from mini_tars.storage import erase  # here, so that hooks do not load `shutil`

        return erase.forget(self.path, facts, is_held=self._has_identity)

    def _has_identity(self, uid: str) -> bool:
        return any(self._run("SELECT 1 FROM facts WHERE uid = ? OR instr(aliases, ?)", uid, f'"{uid}"'))

    def erase_remnants(self) -> bool:
        """Call after the transaction that deleted. False if it must wait for the next start or forget."""
        return self._database.erase_remnants()
