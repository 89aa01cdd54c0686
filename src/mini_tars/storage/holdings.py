"""Which facts a database of any version holds, and which it accounts for in another way."""

import sqlite3
from collections.abc import Collection
from typing import NamedTuple

from mini_tars.common.text import to_json
from mini_tars.models import read_list
from mini_tars.storage import rows, schema, side_tables

Identities = tuple[str, ...]  # of one fact

_AT_THE_ENDS = "WHERE id IN ((SELECT min(id) FROM facts), (SELECT max(id) FROM facts))"


class Holdings(NamedTuple):
    """A database's facts by id, and the identities of those that left it on purpose."""

    facts: dict[int, Identities]
    let_go: set[str]  # forgotten or dismissed

    def accounted_for(self) -> set[str]:
        """Return every identity that the database holds or has let go."""
        return self.let_go.union(*self.facts.values())

    def beyond(self, accounted_for: set[str]) -> dict[int, Identities]:
        """Return the facts that have none of these identities."""
        return {
            fact_id: uids for fact_id, uids in self.facts.items() if accounted_for.isdisjoint(uids)
        }


def of(connection: sqlite3.Connection) -> Holdings:
    facts = _identities_by_id(connection)
    let_go = {*side_tables.forgotten(connection), *side_tables.dismissed(connection)}
    return Holdings(facts, let_go)


def first_and_last(connection: sqlite3.Connection) -> list[Identities]:
    """Return the identities of the facts with the lowest and the highest id."""
    return list(_identities_by_id(connection, _AT_THE_ENDS).values())


def accounts_for(connection: sqlite3.Connection, fact: Collection[str]) -> bool:
    """Tell whether a database of today's version accounts for the fact with these identities."""
    wanted = rows.among("uids")
    sources = (  # those with an index first
        f"facts WHERE uid {wanted}",
        f"forgotten WHERE uid {wanted}",
        f"dismissed WHERE uid {wanted}",
        f"facts, json_each(aliases) AS alias WHERE json_valid(aliases) AND alias.value {wanted}",
    )
    values = {"uids": to_json(list(fact))}
    for source in sources:
        if connection.execute(f"SELECT 1 FROM {source} LIMIT 1", values).fetchone():
            return True
    return False


def _identities_by_id(connection: sqlite3.Connection, clauses: str = "") -> dict[int, Identities]:
    if schema.stated_version(connection) < schema.FIRST_WITH_IDENTITIES:
        return {fact.id: fact.identities for fact in rows.select(connection, clauses)}
    query = f"SELECT id, CAST(uid AS TEXT), CAST(aliases AS TEXT) FROM facts {clauses}"
    stored = connection.execute(query)
    return {fact_id: (uid, *read_list(aliases)) for fact_id, uid, aliases in stored}
