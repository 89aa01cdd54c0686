"""The facts, in SQL. The rules about them are `Service`'s."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from mini_tars.common import identity
from mini_tars.common.paths import expand
from mini_tars.common.text import fold, to_json
from mini_tars.messages import refusals
from mini_tars.models import Fact, Filters, Labels, Scope, read_keywords, read_meta
from mini_tars.storage import backups, changes, migrations
from mini_tars.storage.changes import Cursor as Cursor
from mini_tars.storage.database import WAIT_SECONDS, Access, Database

# id, text, day (as `date.toordinal`), project, meta, keywords (the last two as JSON)
IndexRow = tuple[int, str, int, str | None, str | None, str | None]

_COLUMNS = "id, text, fact_date, project, created_at, superseded_by, meta, uid, keywords"
_FACT = f"SELECT {_COLUMNS} FROM facts"
_INSERT = f"INSERT INTO facts ({_COLUMNS}, text_checksum) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_DAY = "coalesce(CAST(julianday({}) - 1721424.5 AS INTEGER), 1)"
_IN_LIST = "IN (SELECT value FROM json_each(?))"


class Link(NamedTuple):
    """Where a fact stands in its chain."""

    id: int
    successor: int | None
    successor_day: int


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
            yield
            if connection.total_changes != before:
                changes.mark(connection)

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
        return [_fact(rows[fact_id]) for fact_id in ids]

    def find(self, fact_id: int) -> Fact | None:
        return next(map(_fact, self._run(f"{_FACT} WHERE id = ?", fact_id)), None)

    def all(self) -> list[Fact]:
        return [_fact(row) for row in self._run(f"{_FACT} ORDER BY id")]

    def is_empty(self) -> bool:
        return not self._run("SELECT 1 FROM facts LIMIT 1")

    def next_id(self) -> int:
        return int(self._run("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'facts'")[0][0])

    def predecessors(self, fact_id: int) -> list[Fact]:
        return [_fact(row) for row in self._run(f"{_FACT} WHERE superseded_by = ? ORDER BY id", fact_id)]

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
        return [_fact(row) for row in rows]

    def worded_like(self, text: str) -> list[Fact]:
        """Active facts that may have this text, whatever its case and spacing, newest first."""
        rows = self._run(
            f"{_FACT} WHERE text_checksum = ? AND superseded_by IS NULL ORDER BY id DESC", migrations.checksum(text)
        )
        return [_fact(row) for row in rows]

    def recent(self, scope: Scope, filters: Filters, limit: int | None) -> list[Fact]:
        """Active facts, newest first."""
        with self.reading() as connection:
            in_scope, names = self._in_scope(scope)
            query = f"""{_FACT} INDEXED BY facts_by_date
                        WHERE superseded_by IS NULL AND {in_scope} AND fact_date BETWEEN ? AND ?
                        ORDER BY fact_date DESC, created_at DESC, id DESC"""
            with closing(connection.execute(query, (*names, str(filters.since), str(filters.until)))) as rows:
                return [
                    _fact(row)
                    for row in islice((row for row in rows if filters.admit(Labels.from_json(row[6]))), limit)
                ]

    def foremost(self, scope: Scope, limit: int) -> tuple[list[Fact], int]:
        """The first active facts by importance and then newest first, and the number of active facts."""
        with self.reading():
            in_scope, names = self._in_scope(scope)
            rows = self._run(
                f"SELECT meta, fact_date, created_at, id FROM facts WHERE superseded_by IS NULL AND {in_scope}", *names
            )
            rows.sort(key=lambda row: (Labels.from_json(row[0]).importance, row[1:]), reverse=True)
            return self.several([row[3] for row in rows[:limit]]), len(rows)

    def project_counts(self) -> list[ProjectCount]:
        """By name, each project under its first spelling."""
        rows = self._run("SELECT project, count(*), count(superseded_by) FROM facts GROUP BY project ORDER BY min(id)")
        counts: dict[str, ProjectCount] = {}
        for name, total, superseded in rows:
            first, active, earlier = counts.get(fold(name or ""), (name, 0, 0))
            counts[fold(name or "")] = ProjectCount(first, active + total - superseded, earlier + superseded)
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

    def _in_scope(self, scope: Scope) -> tuple[str, list[str]]:
        if scope is None:
            return "1", []
        names = [name for name in self.spellings() if fold(name) in scope] + [""] * ("" in scope)
        return f"coalesce(project, '') IN ({', '.join('?' * len(names))})", names

    # Following changes

    def cursor(self) -> Cursor:
        with self.reading() as connection:
            return changes.latest(connection)

    def changed_since(self, cursor: Cursor) -> set[int] | None:
        with self.reading() as connection:
            return changes.since(connection, cursor)

    def index_rows(self, scope: Scope, *, after_id: int, also: Collection[int] = ()) -> list[IndexRow]:
        """Of the facts with an id above `after_id` or in `also`, by id."""
        in_scope, names = self._in_scope(scope)
        select = f"SELECT id, text, {_DAY.format('fact_date')}, project, meta, keywords FROM facts WHERE {in_scope}"
        earlier = str([fact_id for fact_id in also if fact_id <= after_id])
        return self._run(f"{select} AND id {_IN_LIST} ORDER BY id", *names, earlier) + self._run(
            f"{select} AND id > ? ORDER BY id", *names, after_id
        )

    def links(self, ids: Collection[int], *, superseded_after_id: int) -> list[Link]:
        """The links of those `ids` that still exist, and of every superseded fact with a later id."""
        select = f"""SELECT old.id, new.id, {_DAY.format("new.fact_date")}
                     FROM facts AS old LEFT JOIN facts AS new ON new.id = old.superseded_by"""
        rows = self._run(
            f"""{select} WHERE old.id {_IN_LIST} UNION ALL
                {select} WHERE old.id > ? AND +old.superseded_by IS NOT NULL""",
            str(list(ids)),
            superseded_after_id,
        )
        return [Link(*row) for row in rows]

    # Writing: each of these runs inside `writing()`

    def insert(self, fact: Fact) -> Fact:
        """Store `fact` under a new id, whatever id it carries. It gets an identity if it has none."""
        fact = fact._replace(uid=fact.uid or identity.fresh())
        with self.reading() as connection:
            return fact._replace(id=connection.execute(_INSERT, (None, *_row(fact)[1:])).lastrowid or 0)

    def restore(self, facts: Iterable[Fact], next_id: int) -> None:
        """Store `facts` under their own ids."""
        with self.reading() as connection:
            next_id = max(next_id, self.next_id())
            connection.executemany(_INSERT, map(_row, facts))
            next_id = max(next_id, self.next_id())
            connection.execute("DELETE FROM sqlite_sequence WHERE name = 'facts'")
            connection.execute("INSERT INTO sqlite_sequence VALUES ('facts', ?)", (next_id - 1,))
            changes.reset(connection)  # these ids may be lower than an index has seen

    def update(self, fact: Fact) -> None:
        """Store the record and the keywords that `fact` now has."""
        self._run("UPDATE facts SET meta = ?, keywords = ? WHERE id = ?", _meta(fact), _keywords(fact), fact.id)

    def link(self, fact_id: int, successor: int | None) -> None:
        self._run("UPDATE facts SET superseded_by = ? WHERE id = ?", successor, fact_id)

    def rename_project(self, key: str, name: str) -> int:
        with self.reading() as connection:
            in_scope, names = self._in_scope(frozenset({key}))
            return connection.execute(f"UPDATE facts SET project = ? WHERE {in_scope}", (name, *names)).rowcount

    def delete(self, fact: Fact) -> list[Path]:
        """Delete `fact` here and in the backups. Returns the backups that could not be cleaned."""
        self._run("DELETE FROM facts WHERE id = ?", fact.id)
        self._run("INSERT INTO pending_erasures DEFAULT VALUES")
        # Before the commit: if the process dies here, the fact is still there to be forgotten again.
        return backups.forget(self.path, fact)

    def erase_remnants(self) -> bool:
        """Call after the transaction that deleted. False if it must wait for the next start or forget."""
        return self._database.erase_remnants()


def _meta(fact: Fact) -> str | None:
    return None if fact.meta is None else to_json(fact.meta)


def _keywords(fact: Fact) -> str | None:
    return to_json(fact.keywords) if fact.keywords else None


def _row(fact: Fact) -> tuple[object, ...]:
    return *fact[:6], _meta(fact), fact.uid or None, _keywords(fact), migrations.checksum(fact.text)


def _fact(row: tuple[int, str, str, str | None, str, int | None, str | None, str, str | None]) -> Fact:
    return Fact(*row[:6], read_meta(row[6]), Labels.from_json(row[6]), row[7], read_keywords(row[8]))
