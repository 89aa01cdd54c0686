"""The two ways to end facts: retiring keeps them as history, and forgetting erases them. Both run inside a write."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.facts import repeats
from mini_tars.models import Fact

if TYPE_CHECKING:
    from mini_tars.store import Store


class Forgotten(NamedTuple):
    facts: list[Fact]
    restored: list[Fact]  # predecessors that are current again
    uncleaned: list[Path]  # copies that may still hold the text
    is_pending: bool = False  # the database itself could not be rebuilt yet


def retire(store: "Store", ids: list[int], today: date) -> list[Fact]:
    """One that is retired already keeps its day."""
    facts = [fact._replace(retired=fact.retired or today.isoformat()) for fact in map(store.get, ids)]
    for fact in facts:
        store.update(fact)
    return facts


def forget(store: "Store", ids: list[int], today: date) -> Forgotten:
    """Each fact's predecessors pass to its successor, or become current again."""
    facts, freed = list(map(store.get, ids)), set()
    for fact_id in ids:
        fact = store.get(fact_id)  # again, since forgetting another may have changed its link
        freed.update(_hand_on_predecessors(store, fact, today))
        store.delete(fact)
    current = [fact for fact in store.several(sorted(freed.difference(ids))) if store.holds(fact.id, today)]
    return Forgotten(facts, [fact for fact in current if not fact.superseded_by], store.erase_from_backups(facts))


def _hand_on_predecessors(store: "Store", fact: Fact, today: date) -> list[int]:
    """To its successor, else to a fact that has said the same since."""
    predecessors = store.predecessors(fact.id)
    for old in reversed(predecessors):
        twin = repeats.twin(store, old.text, old.project, today, successor_of=fact)
        store.link(old.id, fact.superseded_by or (twin.id if twin else None))
    return [old.id for old in predecessors]
