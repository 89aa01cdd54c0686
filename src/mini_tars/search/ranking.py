"""The ranking of documents for a query: BM25 picks a pool, and finer evidence orders it.

docs/scoreboard.md shows what each technique is worth.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from mini_tars.search.column import Array
from mini_tars.search.confidence import are_strong
from mini_tars.search.evidence import Evidence, gather
from mini_tars.search.index import NOWHERE, Index
from mini_tars.search.language.query import Query
from mini_tars.search.matching import Matches, match
from mini_tars.search.view import View

POOL = 100
SUGGESTIONS = 5


class Match(NamedTuple):
    id: int
    score: float
    weak: bool


class Ranking(NamedTuple):
    """A search's matches, best first, with hints for when none of them is strong."""

    matches: list[Match]
    # When no match is strong:
    retired: list[int]  # ids of retired documents that would be strong
    # words of visible documents, spelled nearly like query words that none of them has
    suggestions: list[str]


def rank(
    index: Index,
    query: Query,
    view: View,
    limit: int,
    *,
    eligible: Array | None = None,
    priors: Array | None = None,
) -> Ranking:
    """Return the best visible documents, among the `eligible` ones if given.

    `priors` multiply their scores.
    """
    if not len(view.slots) and not len(view.retired):
        return Ranking([], [], [])
    retired = view.retired if eligible is None else view.retired[eligible.take(view.retired)]
    eligible = view.visible if eligible is None else eligible & view.visible
    matches = match(index, query, view)
    rough = rough_scores(index, view, matches)
    timely, period_idf = _in_period(index, query, view)
    if query.spans:
        priors = np.where(timely, 1 + index.weights.period * period_idf, 1) * (
            1 if priors is None else priors
        )
    if priors is not None:
        rough *= priors

    def best(found: Array, count: int) -> list[Match]:
        if not len(found):
            return []
        pool = top(index, found, rough.take(found), max(POOL, count))
        evidence = gather(index, view, matches, pool)
        scores = (
            _score(index, query, evidence, pool) * (1 if priors is None else priors[pool])
        ).round(4)
        strong = are_strong(index, query, matches, evidence, pool, timely[pool], period_idf)
        ids, words_matched = (
            index.ids.values[pool],
            (evidence.likeness[query.words] > 0).sum(axis=0),
        )
        order = np.lexsort((ids, -index.days.values[pool], -words_matched, -scores))[:count]
        return [Match(int(ids[at]), float(scores[at]), not strong[at]) for at in order.tolist()]

    found = ((rough > 0) & eligible).nonzero()[0]
    hits = best(found, limit)
    if query.spans and not timely.take(found).any() and all(hit.weak for hit in hits):
        dated = _by_period_alone(index, query, np.flatnonzero(timely & eligible), period_idf, limit)
        hits = sorted(hits + dated, key=lambda hit: -hit.score)[:limit]
    if any(not hit.weak for hit in hits):
        return Ranking(hits, [], [])
    replaced = [hit.id for hit in best(retired[rough.take(retired) > 0], 3) if not hit.weak]
    return Ranking(hits, replaced, _suggestions(index, query, view, matches))


def rough_scores(index: Index, view: View, matches: Matches) -> Array:
    """Return the BM25 score of every slot, hidden ones included."""
    scores = np.bincount(matches.slots, matches.values, len(index)).astype(float, copy=False)
    np.add.at(scores, view.heirs, index.weights.inherited * scores.take(view.lenders))
    return scores


def _score(index: Index, query: Query, evidence: Evidence, pool: Array) -> Array:
    weights = index.weights
    exact = evidence.positions < NOWHERE
    poorest = np.where(exact, evidence.values, np.inf).min(axis=1, keepdims=True)
    values = np.where(
        exact, evidence.values, np.minimum(evidence.values, weights.below_exact * poorest)
    )
    score: Array = np.where(values > 0, values, evidence.lent).sum(axis=0)

    words = query.words
    score *= 1 + weights.coverage * (
        (evidence.likeness[words] > 0) * np.where(exact[words], 1, weights.alike_coverage)
    ).sum(axis=0) / len(words)
    score *= 1 + weights.early / (1 + evidence.positions.min(axis=0))
    score *= 1 + weights.answer * (index.answer_kinds.values[pool] & query.wanted > 0)
    return score


def _in_period(index: Index, query: Query, view: View) -> tuple[Array, float]:
    """Return which slots are dated in the time that the query names, and how rare that is, as an
    idf.
    """
    timely = np.zeros(len(index), bool)
    if not query.spans:
        return timely, 0.0
    days = index.days.values
    for first, last in query.spans:
        timely |= (days >= first.toordinal()) & (days <= last.toordinal())
    dated = int(np.count_nonzero(timely & view.visible))
    return timely, float(view.idf(dated)) if dated else 0.0


def _by_period_alone(
    index: Index, query: Query, slots: Array, period_idf: float, limit: int
) -> list[Match]:
    """Match `slots` by date alone, as for "what about yesterday?" when nothing of that time has its
    words.
    """
    if not len(slots):
        return []
    slots = top(index, slots, np.zeros(len(slots)), limit)
    ids = index.ids.values[slots]
    ids = ids[np.lexsort((ids, -index.days.values[slots]))]
    return [
        Match(
            fact_id, round(period_idf, 4), len(query.times) + len(query.keywords) < len(query.terms)
        )
        for fact_id in ids.tolist()
    ]


def top(index: Index, slots: Array, scores: Array, count: int) -> Array:
    """Return the `count` best-scoring slots, in no order.

    Ties at the edge go to later days, then lower ids.
    """
    if len(slots) <= count:
        return slots
    # Rounded, since the order in which forms were summed must not decide a tie.
    better, tied = _cut(slots, scores.astype(np.float32), count)
    later, tied = _cut(tied, index.days.values.take(tied), count - len(better))
    lower, last = _cut(tied, -index.ids.values.take(tied), count - len(better) - len(later))
    return np.concatenate((better, later, lower, last))


def _cut(slots: Array, keys: Array, count: int) -> tuple[Array, Array]:
    """Return the slots whose key beats the `count`th highest, and those whose key equals it."""
    edge = np.partition(keys, -count)[-count]
    return slots[keys > edge], slots[keys == edge]


def _suggestions(index: Index, query: Query, view: View, matches: Matches) -> list[str]:
    terms = query.terms
    unknown = [terms[at] for at in query.words if not matches.known[at] and len(terms[at]) > 2][
        :SUGGESTIONS
    ]
    alike = (
        word
        for term in unknown
        for word in index.lexicon.spelled_like(term, edits=1 if len(term) < 5 else 2)
    )

    def in_view(word: str) -> bool:
        return bool(view.visible[index.postings([index.lexicon.ids[word]])[0]["slot"]].any())

    return list(islice(filter(in_view, dict.fromkeys(alike)), SUGGESTIONS))
