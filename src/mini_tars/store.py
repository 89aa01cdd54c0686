"""The facts, in SQL. The rules about them are `Service`'s."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from mini_tars import config, labels
from mini_tars.common.text import fold, to_json, wording
from mini_tars.labels import Filters, Labels
from mini_tars.messages import refusals
from mini_tars.models import Fact
from mini_tars.storage import backups, migrations
from mini_tars.storage.database import WAIT_SECONDS, Access, Database

KEPT_CHANGES = 10_000

# Projects by their folded names, "" standing for facts with no project. None is every project.
Scope = frozenset[str] | None
# A place in the change log: its sequence number and nonce.
Cursor = tuple[int, int]
# id, text, day (as `date.toordinal`), project, meta
IndexRow = tuple[int, str, int, str | None, str | None]

_FACT = "SELECT id, text, fact_date, project, created_at, superseded_by, meta FROM facts"
_DAY = "coalesce(CAST(julianday({}) - 1721424.5 AS INTEGER), 1)"
_IN_LIST = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Link:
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
        self.path = config.expand(path)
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
                seq = connection.execute("INSERT INTO changes DEFAULT VALUES").lastrowid or 0
                connection.execute("DELETE FROM changes WHERE seq <= ?", (seq - KEPT_CHANGES,))

    def _run(self, sql: str, *values: object) -> list[Any]:
        with self.reading() as connection:
            return connection.execute(sql, values).fetchall()

    # Reading facts

    def get(self, fact_id: int) -> Fact:
        if rows := self._run(f"{_FACT} WHERE id = ?", fact_id):
            return _fact(rows[0])
        raise refusals.UNKNOWN_ID(id=fact_id)

    def several(self, ids: list[int]) -> list[Fact]:
        rows = {row[0]: row for row in self._run(f"{_FACT} WHERE id {_IN_LIST}", str(ids))}
        return [_fact(rows[fact_id]) for fact_id in ids]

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
        """Active facts with this text, whatever its case and spacing, newest first."""
        rows = self._run(
            f"{_FACT} WHERE text_checksum = ? AND superseded_by IS NULL ORDER BY id DESC", migrations.checksum(text)
        )
        return [fact for fact in map(_fact, rows) if wording(fact.text) == wording(text)]

    def recent(self, scope: Scope, filters: Filters, limit: int) -> list[Fact]:
        """Active facts, newest first."""
        with self.reading() as connection:
            in_scope, names = self._in_scope(scope)
            query = f"""{_FACT} INDEXED BY facts_by_date
                        WHERE superseded_by IS NULL AND {in_scope} AND fact_date BETWEEN ? AND ?
                        ORDER BY fact_date DESC, created_at DESC, id DESC"""
            with closing(connection.execute(query, (*names, str(filters.since), str(filters.until)))) as rows:
                admits = cache(lambda meta: filters.admit(read_labels(meta)))  # records repeat a great deal
                return [_fact(row) for row in islice((row for row in rows if admits(row[6])), limit)]

    def foremost(self, scope: Scope, limit: int) -> tuple[list[Fact], int]:
        """The first active facts by importance and then newest first, and the number of active facts."""
        with self.reading():
            in_scope, names = self._in_scope(scope)
            rows = self._run(
                f"SELECT meta, fact_date, created_at, id FROM facts WHERE superseded_by IS NULL AND {in_scope}", *names
            )
            importance = cache(lambda meta: read_labels(meta).importance)
            rows.sort(key=lambda row: (importance(row[0]), row[1:]), reverse=True)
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
        rows = self._run("SELECT seq, nonce FROM changes ORDER BY seq DESC LIMIT 1")
        return rows[0] if rows else (0, 0)

    def changed_since(self, cursor: Cursor) -> set[int] | None:
        """Ids relinked or deleted after `cursor`; None if the log no longer leads from there to here."""
        rows = self._run("SELECT seq, nonce, fact_id FROM changes WHERE seq >= ? ORDER BY seq", cursor[0])
        if (rows[0][:2] if rows else (0, 0)) != cursor:
            return None
        return {fact_id for _, _, fact_id in rows[1:] if fact_id is not None}

    def index_rows(self, scope: Scope, *, after_id: int) -> list[IndexRow]:
        in_scope, values = self._in_scope(scope)
        return self._run(
            f"""SELECT id, text, {_DAY.format("fact_date")}, project, meta FROM facts
                WHERE id > ? AND {in_scope} ORDER BY id""",
            after_id,
            *values,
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

    def insert(self, fact: Fact) -> int:
        """Store `fact` under a new id, whatever id it carries."""
        with self.reading() as connection:
            return connection.execute(_INSERT, (None, *_row(fact)[1:])).lastrowid or 0

    def restore(self, facts: Iterable[Fact], next_id: int) -> None:
        """Store `facts` under their own ids."""
        with self.reading() as connection:
            next_id = max(next_id, self.next_id())
            connection.executemany(_INSERT, map(_row, facts))
            next_id = max(next_id, self.next_id())
            connection.execute("DELETE FROM sqlite_sequence WHERE name = 'facts'")
            connection.execute("INSERT INTO sqlite_sequence VALUES ('facts', ?)", (next_id - 1,))
            connection.execute("DELETE FROM changes")  # these ids may be lower than an index has seen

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


_INSERT = """INSERT INTO facts (id, text, fact_date, project, created_at, superseded_by, meta, text_checksum)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)"""


def _row(fact: Fact) -> tuple[object, ...]:
    meta = None if fact.meta is None else to_json(fact.meta)
    checksum = migrations.checksum(fact.text)
    return fact.id, fact.text, fact.date, fact.project, fact.created_at, fact.superseded_by, meta, checksum


def _fact(row: tuple[int, str, str, str | None, str, int | None, str | None]) -> Fact:
    return Fact(*row[:6], meta=_read_meta(row[6]))


def read_labels(stored: str | None) -> Labels:
    return labels.read(_read_meta(stored))


def _read_meta(stored: str | None) -> dict[str, Any] | None:
    """A record that an edit by hand has broken reads as no record, so that its fact stays usable."""
    try:
        meta = json.loads(stored) if stored else None
    except ValueError:
        return None
    return meta if isinstance(meta, dict) else None
