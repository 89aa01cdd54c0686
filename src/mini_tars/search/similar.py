"""Similarity between statements: a shared subject, a later change, and nearness to any other.

A search asks how much of a question is answered. Here there is no question: what counts is what two
texts share.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from mini_tars.common.text import fold
from mini_tars.search.column import Array, run_numbers
from mini_tars.search.confidence import name_only_a_rival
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
ANNOUNCED_IN_BOTH = 1.2  # where both have keywords, those say more than such a word

# A keyword is a general word, and meets by chance as often as this many words of a text.
KEYWORD_SIZE = 1.5
KEYWORD_SIZE_IN_BOTH = 3.3  # and more often still, when it meets other keywords

# This share of both statements' words is enough for short ones: "TTL is 30" and "TTL is 90".
MOSTLY_SHARED = 0.5
MOSTLY_SHARED_ANNOUNCED = 0.38

# Among the documents that have a term, each meets this many after it, so a common term stays cheap.
_REACH = 8


class Overlap(NamedTuple):
    """What a text shares with the documents that match it best.

    Each array has an entry for each of them, and `worth` has a column for each.
    """

    ids: Array
    word_counts: Array
    keyword_counts: Array
    is_described: Array
    words_shared: Array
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
    scores = rough_scores(index, view, matches)
    is_left_out = np.isin(index.ids.values, [without or -1, *hidden])
    slots = ((scores > 0) & view.visible & ~is_left_out).nonzero()[0]
    if not len(slots):
        return None
    pool = top(index, slots, scores.take(slots), _POOL)
    evidence = gather(index, view, matches, pool)
    # A row for each term, and a column for each document of the pool:
    sureness = np.maximum(evidence.directness, _SYNONYM * evidence.sureness)

    # An entry for each term:
    weights = np.array(query.weights)
    weights[query.keywords] /= index.weights.keyword
    highest_idf = view.idf(2 if without else 1)  # an indexed text has its own words too
    rarity = np.minimum(matches.idf / highest_idf, 1)
    is_said = np.isin(np.arange(len(weights)), [*query.words, *query.keywords])
    term_worth = weights * rarity * is_said
    counts_as = np.where(weights > index.weights.light, 1, _LIGHT_WORD)

    words_shared = counts_as[query.words] @ sureness[query.words]
    # "We deploy to Heroku" and "We deploy to Fly.io" fill one place in two ways, which is what a
    # changed decision does. So a rival counts as one more word shared.
    names_a_rival = name_only_a_rival(index, query, sureness, pool)
    words_shared[names_a_rival & (words_shared > 0)] += 1
    return Overlap(
        ids=index.ids.values[pool],
        word_counts=index.word_counts.values[pool],
        keyword_counts=index.keyword_counts.values[pool],
        is_described=index.are_described(pool),
        words_shared=words_shared,
        worth=term_worth[:, None] * sureness,
    )


def same_subject(
    index: Index, statement: str, keywords: Sequence[str], view: View, *, without: int
) -> dict[int, float]:
    """Return the scores of the documents that `statement` may contradict, by id, highest first."""
    query = parse(statement, index.weights, keywords=keywords)
    shared = overlap(index, query, view, without=without)
    if shared is None:
        return {}

    # These arrays have an entry for each document.
    are_both_described = shared.is_described & (len(query.keywords) >= DESCRIBED_FROM)
    keyword_size = np.where(are_both_described, KEYWORD_SIZE_IN_BOTH, KEYWORD_SIZE)
    their_size = np.maximum(shared.word_counts + keyword_size * shared.keyword_counts, 1)
    our_size = len(query.words) + keyword_size * len(query.keywords)
    worth = shared.worth.sum(axis=0)
    share_needed = MOSTLY_SHARED
    announces_change = not CHANGE_WORDS.isdisjoint(_words_of(statement))
    if announces_change:
        worth *= np.where(are_both_described, ANNOUNCED_IN_BOTH, ANNOUNCED)
        share_needed = MOSTLY_SHARED_ANNOUNCED
    scores = worth / (their_size * our_size) ** 0.25

    words_needed = share_needed * np.sqrt(shared.word_counts * len(query.words))
    is_mostly_shared = (shared.words_shared > 0) & (shared.words_shared >= words_needed)
    return best(shared.ids, scores, (scores >= SAME_SUBJECT) | is_mostly_shared)


def best(ids: Array, scores: Array, is_enough: Array) -> dict[int, float]:
    """Return the `MOST` best scores among those that are enough, by id, highest first.

    Ties go to the higher id.
    """
    order = np.lexsort((-ids, -scores.round(4)))
    places = [at for at in order if is_enough[at]]
    return {int(ids[at]): float(scores[at]) for at in places[:MOST]}


def announced_since(index: Index, statement: str, slot: int, eligible: Array) -> int | None:
    """Return the id of a later document that announces a change to `statement`, held at `slot`.

    It is the one that shares the most rare words with it, and it must share one.
    """
    rare_terms = []
    for word in set(_words_of(statement)):
        term_id = index.lexicon.ids.get(word)
        if term_id is not None and index.how_many_have(term_id) <= _SELDOM:
            rare_terms.append(term_id)
    if not rare_terms:
        return None
    postings, _ = index.postings(rare_terms)

    # These arrays have an entry for each rare word in each document's own text.
    slots = postings["slot"][postings["position"] < ASIDE]
    if not len(slots):
        return None
    ids = index.ids.values.take(slots)
    days = index.days.values.take(slots)
    own_id = index.ids.values[slot]
    own_day = index.days.values[slot]
    is_later = (days > own_day) | ((days == own_day) & (ids > own_id))
    announces_change = (index.answer_kinds.values.take(slots) & answers.CHANGE) > 0

    words_shared = Counter(ids[announces_change & is_later & eligible.take(slots)].tolist())
    return max(words_shared, key=lambda later_id: (words_shared[later_id], later_id), default=None)


def _words_of(statement: str) -> list[str]:
    return re.findall(r"\w+", fold(statement))


class Closeness:
    """A quick measure, for all documents at once, of how near each is to the one most like it."""

    def __init__(self, index: Index) -> None:
        self._slot_count = len(index)
        postings, sizes = index.all_postings()
        # An entry for each posting, term after term:
        self._terms = run_numbers(sizes)
        self._slots = postings["slot"].astype(np.int64)

    def within(self, view: View) -> Array:
        """Return each slot's highest cosine with another visible document.

        Only identical terms count, weighted by their idf.
        """
        is_visible = view.visible.take(self._slots)
        terms = self._terms[is_visible]
        slots = self._slots[is_visible]
        squared_idf = view.idf(np.bincount(terms).take(terms)) ** 2
        norm_by_slot = np.sqrt(np.bincount(slots, squared_idf, self._slot_count))

        # A meeting is two documents that have one term. Their two slots are packed in one number.
        meetings = []
        products = []
        for step in range(1, _REACH + 1):
            places = (terms[:-step] == terms[step:]).nonzero()[0]
            meetings.append(slots[places] * self._slot_count + slots[places + step])
            products.append(squared_idf[places])

        # An entry for each pair of documents that met:
        pairs, pair_of_meeting = np.unique(np.concatenate(meetings), return_inverse=True)
        first_slots, second_slots = np.divmod(pairs, self._slot_count)
        dot_products = np.bincount(pair_of_meeting, np.concatenate(products))
        cosines = dot_products / (norm_by_slot[first_slots] * norm_by_slot[second_slots])

        highest_by_slot = np.zeros(self._slot_count)
        np.maximum.at(highest_by_slot, first_slots, cosines)
        np.maximum.at(highest_by_slot, second_slots, cosines)
        return highest_by_slot
