"""Choosing the facts for a session's brief, and for a file that an assistant has just read."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common import globs
from mini_tars.models import RULES, Fact, Labels, Scope, kind_key, read_meta

if TYPE_CHECKING:
    from mini_tars.store import Store

FOR_A_FILE = 3
ESSENTIAL, PREFERENCE, NOTABLE, ORDINARY, IMPORTED = range(5)


class Foremost(NamedTuple):
    """The candidates for a brief."""

    facts: list[Fact]  # by rank, then newest first
    total: int  # of active facts


def rank(fact: Fact) -> int:
    return _rank(fact.labels, fact.source)


def _rank(labels: Labels, source: object) -> int:
    """Return a fact's place in the brief. Imported rules come last, since the client often loads their file itself."""
    if labels.importance == 3:
        return ESSENTIAL
    if source == RULES:
        return IMPORTED
    return PREFERENCE if kind_key(labels.kind) == "preference" else NOTABLE if labels.importance == 2 else ORDINARY


def foremost(store: "Store", scope: Scope, today: date, limit: int) -> Foremost:
    """Return the first `limit` of the project's facts, and as many of those that hold in every project."""
    rank_of = cache(lambda meta: _rank(Labels.from_json(meta), (read_meta(meta) or {}).get("source")))
    with store.reading():
        ranked = sorted(store.standings(scope, today), key=lambda standing: rank_of(standing[2]))
        general, own = ([each[0] for each in ranked if each[1] == wanted][:limit] for wanted in (True, False))
        chosen = {*general, *own}
        return Foremost(store.several([fact_id for fact_id, _, _ in ranked if fact_id in chosen]), len(ranked))


def citing(store: "Store", scope: Scope, today: date, paths: Sequence[str], shown: Collection[int]) -> list[Fact]:
    """Return the first few facts that cite these files: essential ones, then those that name a file exactly."""
    is_cited = cache(lambda patterns: any(globs.cite(patterns, path) for path in paths))
    files: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
    with store.reading():
        for fact_id, pattern in store.citations(scope, today):
            files[fact_id] += (pattern,)
        ids = {fact_id for fact_id, patterns in files.items() if is_cited(patterns)}
        facts = store.several(sorted(ids.difference(shown), reverse=True))
    facts.sort(key=lambda fact: (fact.importance < 3, set(paths).isdisjoint(fact.files), rank(fact)))
    return facts[:FOR_A_FILE]
