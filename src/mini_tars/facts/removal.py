"""Retiring facts, which keeps them as history, and forgetting them, which erases them.

Both run inside a write.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from mini_tars import lifecycle
from mini_tars.models import Fact, Outlook
from mini_tars.store import Store


class Removed(NamedTuple):
    """What a retirement or a `forget` did."""

    facts: list[Fact]
    restored: list[Fact]  # predecessors that are current again, or that will not end after all
    uncleaned: Sequence[Path] = ()  # copies that may still hold a forgotten text
    is_pending: bool = False  # the database itself could not be rebuilt yet


def retire(store: Store, ids: list[int], now: datetime, today: date) -> Removed:
    """End facts today.

    One that is retired already keeps its day, and a correction still to come is cancelled.
    """
    facts = []
    for fact_id in ids:
        before = store.get(fact_id)
        after = before._replace(retired=before.retired or str(today))
        facts.append(lifecycle.stamped(before, after, now))
    for fact in facts:
        store.update(fact)
    links = unlink_cancelled(store, facts, today)
    return Removed(store.facts_by_id(ids), _restored(store, links, today))


def unlink_cancelled(store: Store, facts: Iterable[Fact], today: date) -> dict[int, int | None]:
    """Take those of `facts` that are cancelled out of their chains.

    Returns each predecessor's new successor.
    """
    cancelled = [fact.id for fact in facts if lifecycle.is_cancelled(fact)]
    if not cancelled:
        return {}
    return store.relink_predecessors(cancelled, today)


def forget(store: Store, ids: list[int], now: datetime, today: date) -> Removed:
    """Erase facts from the database and its copies.

    Their predecessors are handed on, or hold again.
    """
    facts = [store.get_even_if_undone(fact_id) for fact_id in ids]
    for correction in store.without_keywords_of(ids):
        before = store.get(correction.id)
        store.update(lifecycle.stamped(before, correction, now))
    links = store.relink_predecessors(ids, today)
    for fact in facts:
        store.delete(fact)
    restored = _restored(store, links, today)
    uncleaned = store.erase_from_backups(facts, today)
    return Removed(facts, restored, uncleaned)


def _restored(store: Store, links: Mapping[int, int | None], today: date) -> list[Fact]:
    """Return the facts that these new links leave with no successor, and that hold."""
    freed = sorted(fact_id for fact_id, successor in links.items() if successor is None)
    holding = [fact_id for fact_id in freed if store.holds(fact_id, Outlook(today))]
    return store.facts_by_id(holding)
