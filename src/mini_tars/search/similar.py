"""Similarity between statements: which documents share a text's subject, may have overtaken it, or
are near others.

A search asks how much of a question is answered. Here there is no question: what counts is what two
texts share.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from mini_tars.common.text import fold
from mini_tars.search.column import Array
from mini_tars.search.confidence import have_a_rival
from mini_tars.search.evidence import gather
from mini_tars.search.index import ASIDE, DESCRIBED_FROM, Index
from mini_tars.search.language import answers
from mini_tars.search.language.query import Query, parse
from mini_tars.search.language.words import CHANGE_WORDS
from mini_tars.search.matching import match
from mini_tars.search.ranking import rough_scores, top
from mini_tars.search.view import View

MOST = 3
_POOL = 12
_SELDOM = 6  # a word is rare if at most this many documents have it
_LIGHT_WORD = 0.6  # what a light verb counts for among the words of a short statement

_SYNONYM = 0.5  # two statements share a synonym by chance more often than a question and its answer

# Overlap is counted in rare words: a word that only one document has is worth 1, a common one less.
# It is divided by the root of the two texts' mean size, since long texts share words by chance.
SAME_SUBJECT = 0.87
ANNOUNCED = 1.7  # a statement that says "now" or "no longer" is likelier to replace another
# a keyword is a general word, and meets by chance as often as this many words of a text
KEYWORD_SIZE = 1.5
KEYWORD_SIZE_IN_BOTH = 3.3  # and more often still, when it meets other keywords
ANNOUNCED_IN_BOTH = 1.2  # where both have keywords, those say more than such a word
# of both statements' words: enough for short ones, such as "TTL is 30" and "TTL is 90"
MOSTLY_SHARED = 0.5
MOSTLY_SHARED_ANNOUNCED = 0.38


class Overlap(NamedTuple):
    """What a text shares with the documents that match it best.

    Each array has an entry for each of them.
    """

    ids: Array
    lengths: Array
    keyword_counts: Array
    described: Array
    words: Array
    worth: Array  # in rare words, with a row for each of the query's terms, its keywords included


def overlap(
    index: Index,
    query: Query,
    view: View,
    *,
    without: int | None = None,
    hidden: Collection[int] = (),
) -> Overlap | None:
    """Measure what the best matches share with `query`, if any match.

    `without` is the text's own id, if indexed.
    """
    matches = match(index, query, view, guessing=False)
    rough = rough_scores(index, view, matches)
    found = (
        (rough > 0) & view.visible & ~np.isin(index.ids.values, [without or -1, *hidden])
    ).nonzero()[0]
    if not len(found):
        return None
    pool = top(index, found, rough.take(found), _POOL)
    evidence = gather(index, view, matches, pool)
    has = np.maximum(evidence.directness, _SYNONYM * evidence.sureness)
    weights = np.array(query.weights)
    weights[query.keywords] /= index.weights.keyword
    rarity = np.minimum(matches.idf / view.idf(2 if without else 1), 1)
    counted = np.where(weights > index.weights.light, 1, _LIGHT_WORD)
    is_said = np.isin(np.arange(len(weights)), [*query.words, *query.keywords])
    words = counted[query.words] @ has[query.words]
    # "We deploy to Heroku" and "We deploy to Fly.io" fill one place in two ways, which is what a
    # changed decision does.
    names_another = (
        have_a_rival(index, query, pool) & ~has[query.products].any(axis=0) & (words > 0)
    )
    return Overlap(
        index.ids.values[pool],
        index.word_counts.values[pool],
        index.keyword_counts.values[pool],
        index.are_described(pool),
        words=words + names_another,
        worth=(weights * rarity * is_said)[:, None] * has,
    )


def same_subject(
    index: Index, statement: str, keywords: Sequence[str], view: View, *, without: int
) -> list[int]:
    """Return the ids of the documents that `statement` may contradict, likeliest first."""
    return list(same_subject_scores(index, statement, keywords, view, without=without))


def same_subject_scores(
    index: Index, statement: str, keywords: Sequence[str], view: View, *, without: int
) -> dict[int, float]:
    query = parse(statement, index.weights, keywords=keywords)
    shared = overlap(index, query, view, without=without)
    if shared is None:
        return {}
    announced = not CHANGE_WORDS.isdisjoint(re.findall(r"\w+", fold(statement)))
    in_both = shared.described & (len(query.keywords) >= DESCRIBED_FROM)
    keyword_size = np.where(in_both, KEYWORD_SIZE_IN_BOTH, KEYWORD_SIZE)
    theirs = np.maximum(shared.lengths + keyword_size * shared.keyword_counts, 1)
    ours = len(query.words) + keyword_size * len(query.keywords)
    lift = np.where(announced & ~in_both, ANNOUNCED, ANNOUNCED_IN_BOTH if announced else 1)
    scores = lift * shared.worth.sum(axis=0) / (theirs * ours) ** 0.25
    enough_words = (MOSTLY_SHARED_ANNOUNCED if announced else MOSTLY_SHARED) * np.sqrt(
        shared.lengths * len(query.words)
    )
    enough = (scores >= SAME_SUBJECT) | ((shared.words > 0) & (shared.words >= enough_words))
    score_of = dict(zip(shared.ids.tolist(), scores.tolist(), strict=True))
    return {found: score_of[found] for found in best(shared.ids, scores, enough)}


def announced_since(index: Index, statement: str, slot: int, eligible: Array) -> int | None:
    """Return the id of a later document that announces a change, and shares a rare word with the
    one at `slot`.
    """
    ids, days = index.ids.values, index.days.values
    known = set(map(index.lexicon.ids.get, re.findall(r"\w+", fold(statement))))
    rare = [term for term in known if term is not None and index.how_many_have(term) <= _SELDOM]
    postings = index.postings(rare)[0] if rare else None
    if postings is None or not len(slots := postings["slot"][postings["position"] < ASIDE]):
        return None
    announces = index.answer_kinds.values.take(slots) & answers.CHANGE > 0
    later = (days.take(slots) > days[slot]) | (
        (days.take(slots) == days[slot]) & (ids.take(slots) > ids[slot])
    )
    shared = Counter(ids.take(slots[announces & later & eligible.take(slots)]).tolist())
    return max(shared, key=lambda found: (shared[found], found), default=None)


def best(ids: Array, scores: Array, enough: Array) -> list[int]:
    """Return the `MOST` best-scoring ids among those that `enough` marks.

    Ties go to the higher id.
    """
    order = np.lexsort((-ids, -scores.round(4)))
    return [int(ids[at]) for at in order if enough[at]][:MOST]


# among the documents that have a term, each meets this many after it, so a common term stays cheap
_REACH = 8


class Closeness:
    """A quick measure, for all documents at once, of how near each is to the one most like it."""

    def __init__(self, index: Index) -> None:
        postings, sizes = index.postings(range(len(index.lexicon.terms)))
        self._size = len(index)
        self._terms, self._slots = (
            np.repeat(np.arange(len(sizes)), sizes),
            postings["slot"].astype(np.int64),
        )

    def within(self, view: View) -> Array:
        """Return each slot's highest cosine with another visible document, over identical terms
        weighted by idf.
        """
        visible = view.visible.take(self._slots)
        terms, slots = self._terms[visible], self._slots[visible]
        weights = view.idf(np.bincount(terms).take(terms)) ** 2
        norms = np.sqrt(np.bincount(slots, weights, self._size))
        met, worth = [], []
        for step in range(1, _REACH + 1):
            at = (terms[:-step] == terms[step:]).nonzero()[0]
            met.append(slots[at] * self._size + slots[at + step])
            worth.append(weights[at])
        pairs, pair_numbers = np.unique(np.concatenate(met), return_inverse=True)
        first, second = np.divmod(pairs, self._size)
        cosines = np.bincount(pair_numbers, np.concatenate(worth)) / (norms[first] * norms[second])
        nearest = np.zeros(self._size)
        for side in (first, second):
            np.maximum.at(nearest, side, cosines)
        return nearest
