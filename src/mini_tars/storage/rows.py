"""The `facts` table through a bare connection: rows as facts and back, loading and relinking."""

import sqlite3
from collections.abc import Collection, Generator, Mapping
from contextlib import closing
from datetime import date
from typing import Any

from mini_tars import fields, lifecycle
from mini_tars.common.text import to_json
from mini_tars.models import Fact, Labels, Snapshot, first_uid
from mini_tars.storage import change_log, schema, side_tables

COLUMNS = [*(str(field.column) for field in fields.STORED), "text_checksum"]
_PLACEHOLDERS = ", ".join(f":{name}" for name in COLUMNS)
_ASSIGNMENTS = ", ".join(f"{name} = :{name}" for name in COLUMNS if name != "id")
INSERT = f"INSERT INTO facts ({', '.join(COLUMNS)}) VALUES ({_PLACEHOLDERS})"
UPDATE = f"UPDATE facts SET {_ASSIGNMENTS} WHERE id = :id"


def among(name: str) -> str:
    """Return the SQL that tests for a member of the JSON list which is bound to `name`."""
    return f"IN (SELECT value FROM json_each(:{name}))"


def row_of(fact: Fact) -> dict[str, object]:
    """Return a fact's values by column. A JSON column is NULL at its default."""
    row: dict[str, object] = {"text_checksum": schema.checksum(fact.text)}
    for field in fields.STORED:
        value = fields.json_value(fact, field.name)
        if field.from_json:
            value = None if value == fields.DEFAULTS[field.name] else to_json(value)
        row[str(field.column)] = value
    return row


def fact_of(row: Mapping[Any, Any]) -> Fact:
    """Return the fact in a row of any version, given by column.

    What an older version lacks takes its default.
    """
    values: dict[str, Any] = {}
    for field in fields.STORED:
        stored = row.get(field.column)
        values[field.name] = field.from_json(stored) if field.from_json else stored
    if not values["uid"]:
        values["uid"] = first_uid(row["id"], row["created_at"], row["fact_date"], row["text"])
    return Fact(**values, labels=Labels.from_json(row.get("meta")))


def select(
    connection: sqlite3.Connection, clauses: str, **values: object
) -> Generator[Fact, None, None]:
    """Yield the facts that `clauses`, the SQL after `FROM facts`, picks."""
    with closing(connection.execute(f"SELECT * FROM facts {clauses}", values)) as cursor:
        columns = [column for column, *_ in cursor.description]
        for row in cursor:
            yield fact_of(dict(zip(columns, row, strict=True)))


def is_empty(connection: sqlite3.Connection) -> bool:
    return connection.execute("SELECT 1 FROM facts LIMIT 1").fetchone() is None


def next_id(connection: sqlite3.Connection) -> int:
    query = "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'facts'"
    return int(connection.execute(query).fetchone()[0])


def set_next_id(connection: sqlite3.Connection, fact_id: int) -> None:
    connection.execute("DELETE FROM sqlite_sequence WHERE name = 'facts'")
    connection.execute("INSERT INTO sqlite_sequence VALUES ('facts', ?)", (fact_id - 1,))


def snapshot_of(connection: sqlite3.Connection) -> Snapshot:
    facts = list(select(connection, "ORDER BY id"))
    return Snapshot(facts, next_id(connection), side_tables.read(connection))


def load(connection: sqlite3.Connection, snapshot: Snapshot) -> None:
    """Fill a database that has no facts, keeping their ids.

    No id that the database or the snapshot has used will be given again.
    """
    connection.executemany(INSERT, map(row_of, snapshot.facts))
    set_next_id(connection, max(snapshot.next_id, next_id(connection)))
    side_tables.add(connection, snapshot.side_tables)
    side_tables.drop_marks_of_held_facts(connection, "forgotten")
    change_log.reset(connection)  # these ids may be lower than an index has seen


def hand_on(
    connection: sqlite3.Connection, leaving: Collection[int], today: date
) -> dict[int, int | None]:
    """Relink the predecessors of facts that are leaving their chains, in a database of any version.

    Returns the new successor of each.
    """
    clauses = ""
    if schema.stated_version(connection) >= schema.FIRST_WITH_CHECKSUMS:
        is_predecessor = f"superseded_by {among('ids')}"
        clauses = f"""
            WHERE id {among("ids")}
               OR {is_predecessor}
               OR text_checksum IN (SELECT text_checksum FROM facts WHERE {is_predecessor})
        """
    concerned = select(connection, clauses, ids=to_json(list(leaving)))
    links = lifecycle.new_successors(concerned, set(leaving), today)
    updates = [(successor, fact_id) for fact_id, successor in links.items()]
    connection.executemany("UPDATE facts SET superseded_by = ? WHERE id = ?", updates)
    return links


def without_keywords_of(connection: sqlite3.Connection, forgotten: Collection[int]) -> list[Fact]:
    """Return the corrections of forgotten facts that are to lose keywords, as they will be.

    The database may be of any version.
    """
    later = f"""
        WITH RECURSIVE later(id) AS (
            SELECT id FROM facts WHERE id {among("ids")}
            UNION
            SELECT superseded_by FROM facts JOIN later USING (id)
        )
        SELECT id FROM later
    """
    facts = select(connection, f"WHERE id IN ({later})", ids=to_json(list(forgotten)))
    return lifecycle.without_keywords_of(facts, forgotten)
