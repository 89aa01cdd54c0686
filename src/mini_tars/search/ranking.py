"""The ranking of documents for a query: BM25 picks a pool, and finer evidence orders it.

docs/scoreboard.md shows what each technique is worth.
"""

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
_MOST_RETIRED = 3


class Match(NamedTuple):
    id: int
    score: float
    weak: bool


class Ranking(NamedTuple):
    """A search's matches, best first, with hints for when none of them is strong."""

    matches: list[Match]
    retired: list[int]  # ids of retired documents that would be strong
    suggestions: list[str]  # words of visible documents, spelled nearly like unknown query words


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

    `priors` multiply their scores. Both arrays have an entry for each slot.
    """
    if not len(view.slots) and not len(view.retired_slots):
        return Ranking([], [], [])
    is_candidate = view.visible
    retired_slots = view.retired_slots
    if eligible is not None:
        is_candidate = is_candidate & eligible
        retired_slots = retired_slots[eligible.take(retired_slots)]

    search = _Search(index, query, view, priors)
    matching_slots = ((search.rough_scores > 0) & is_candidate).nonzero()[0]
    hits = search.best(matching_slots, limit)
    misses_the_period = query.spans and not search.in_period.take(matching_slots).any()
    if misses_the_period and all(hit.weak for hit in hits):
        hits += search.by_period_alone(is_candidate, limit)
        hits = sorted(hits, key=lambda hit: -hit.score)[:limit]
    if any(not hit.weak for hit in hits):
        return Ranking(hits, [], [])

    matching_retired = retired_slots[search.rough_scores.take(retired_slots) > 0]
    retired_ids = [hit.id for hit in search.best(matching_retired, _MOST_RETIRED) if not hit.weak]
    return Ranking(hits, retired_ids, search.suggestions())


class _Search:
    """One query's matches in a view, from which any set of slots can be ranked."""

    def __init__(self, index: Index, query: Query, view: View, priors: Array | None) -> None:
        self._index = index
        self._query = query
        self._view = view
        self._matches = match(index, query, view)

        # These arrays have an entry for each slot.
        self.in_period, self._period_idf = _in_period(index, query, view)
        self._priors = priors
        if query.spans:
            boosts = np.where(self.in_period, 1 + index.weights.period * self._period_idf, 1)
            self._priors = boosts if priors is None else boosts * priors
        self.rough_scores = rough_scores(index, view, self._matches)
        if self._priors is not None:
            self.rough_scores *= self._priors

    def best(self, slots: Array, count: int) -> list[Match]:
        """Return the best `count` of `slots`, in order.

        Ties go to more words matched, then to later days, then to lower ids.
        """
        if not len(slots):
            return []
        index = self._index
        query = self._query
        pool = top(index, slots, self.rough_scores.take(slots), max(POOL, count))
        evidence = gather(index, self._view, self._matches, pool)

        # These arrays have an entry for each document of the pool.
        scores = _fine_scores(index, query, evidence, pool)
        if self._priors is not None:
            scores *= self._priors[pool]
        scores = scores.round(4)
        is_strong = are_strong(
            index, query, self._matches, evidence, pool, self.in_period[pool], self._period_idf
        )
        ids = index.ids.values[pool]
        words_matched = (evidence.likeness[query.words] > 0).sum(axis=0)
        order = np.lexsort((ids, -index.days.values[pool], -words_matched, -scores))
        places = order[:count].tolist()
        return [Match(int(ids[at]), float(scores[at]), weak=not is_strong[at]) for at in places]

    def by_period_alone(self, is_candidate: Array, limit: int) -> list[Match]:
        """Match by date alone, as for "what about yesterday?" if nothing of then has its words."""
        index = self._index
        query = self._query
        slots = np.flatnonzero(self.in_period & is_candidate)
        if not len(slots):
            return []
        slots = top(index, slots, np.zeros(len(slots)), limit)
        ids = index.ids.values[slots]
        latest_first = ids[np.lexsort((ids, -index.days.values[slots]))].tolist()
        score = round(self._period_idf, 4)
        asks_for_more = len(query.times) + len(query.keywords) < len(query.terms)
        return [Match(document_id, score, weak=asks_for_more) for document_id in latest_first]

    def suggestions(self) -> list[str]:
        """Return words of visible documents that are spelled nearly like the unknown words."""
        lexicon = self._index.lexicon
        unknown_words = []
        for at in self._query.words:
            word = self._query.terms[at]
            if not self._matches.is_known[at] and len(word) > 2:
                unknown_words.append(word)

        alike = []
        for word in unknown_words[:SUGGESTIONS]:
            alike += lexicon.spelled_like(word, edits=1 if len(word) < 5 else 2)

        suggestions = []
        for word in dict.fromkeys(alike):
            slots = self._index.slots_having([lexicon.ids[word]])
            if self._view.visible[slots].any():
                suggestions.append(word)
            if len(suggestions) == SUGGESTIONS:
                break
        return suggestions


def rough_scores(index: Index, view: View, matches: Matches) -> Array:
    """Return the BM25 score of every slot, hidden ones included."""
    scores = np.bincount(matches.slots, matches.scores, len(index)).astype(float, copy=False)
    np.add.at(scores, view.heirs, index.weights.inherited * scores.take(view.lenders))
    return scores


def _fine_scores(index: Index, query: Query, evidence: Evidence, pool: Array) -> Array:
    """Return the score of each document of the pool, from all the evidence."""
    weights = index.weights

    # Tables with a row for each term and a column for each document:
    is_exact = evidence.positions < NOWHERE
    poorest_exact = np.where(is_exact, evidence.scores, np.inf).min(axis=1, keepdims=True)
    capped_scores = np.minimum(evidence.scores, weights.below_exact * poorest_exact)
    own_scores = np.where(is_exact, evidence.scores, capped_scores)
    term_scores = np.where(own_scores > 0, own_scores, evidence.lent)
    has_word = evidence.likeness[query.words] > 0
    word_coverage = has_word * np.where(is_exact[query.words], 1, weights.alike_coverage)

    # An entry for each document:
    first_position = evidence.positions.min(axis=0)
    has_answer = (index.answer_kinds.values[pool] & query.wanted) > 0
    scores: Array = term_scores.sum(axis=0)
    scores *= 1 + weights.coverage * word_coverage.sum(axis=0) / len(query.words)
    scores *= 1 + weights.early / (1 + first_position)
    scores *= 1 + weights.answer * has_answer
    return scores


def _in_period(index: Index, query: Query, view: View) -> tuple[Array, float]:
    """Return which slots are dated in the time that the query names, and the idf of being so."""
    in_period = np.zeros(len(index), bool)
    if not query.spans:
        return in_period, 0.0
    days = index.days.values
    for first, last in query.spans:
        in_period |= (days >= first.toordinal()) & (days <= last.toordinal())
    count = int(np.count_nonzero(in_period & view.visible))
    idf = float(view.idf(count)) if count else 0.0
    return in_period, idf


def top(index: Index, slots: Array, scores: Array, count: int) -> Array:
    """Return the `count` best-scoring slots, in no order.

    Ties at the edge go to later days, then lower ids.
    """
    if len(slots) <= count:
        return slots
    # Rounded, since the order in which forms were summed must not decide a tie.
    by_score, tied = _cut(slots, scores.astype(np.float32), count)
    room = count - len(by_score)
    by_day, tied = _cut(tied, index.days.values.take(tied), room)
    room -= len(by_day)
    by_id, last = _cut(tied, -index.ids.values.take(tied), room)
    return np.concatenate((by_score, by_day, by_id, last))


def _cut(slots: Array, keys: Array, count: int) -> tuple[Array, Array]:
    """Return the slots whose key beats the `count`th highest, and those whose key equals it."""
    edge = np.partition(keys, -count)[-count]
    return slots[keys > edge], slots[keys == edge]
