"""Documents on the same subject as a text. A search asks how much of a question is answered; here
the text is no question, and what counts is how much the two have in common."""

import re
from dataclasses import dataclass

import numpy as np

from mini_tars.common.text import fold
from mini_tars.search.column import Array
from mini_tars.search.evidence import gather
from mini_tars.search.index import Index
from mini_tars.search.language.query import Query, parse
from mini_tars.search.language.words import CHANGE_WORDS
from mini_tars.search.matching import match
from mini_tars.search.ranking import rough_scores, top
from mini_tars.search.view import View

MOST = 3
_POOL = 12
_LIGHT_WORD = 0.6  # what a light verb counts for among the words of a short statement

# Overlap is counted in rare words: a word that only one document has is worth 1, a common one less.
SAME_SUBJECT = 1.9
ANNOUNCED = 1.3  # a statement that says "now" or "no longer" is likelier to replace another
MOSTLY_SHARED = 0.5  # of both statements' words: enough for short ones, such as "TTL is 30" and "TTL is 90"
USUAL_TERMS = 15  # longer texts share words by chance, and need more


@dataclass(frozen=True, slots=True)
class Overlap:
    """An entry for each of the documents that match best."""

    ids: Array
    lengths: Array
    words: Array
    rare_words: Array


def overlap(index: Index, query: Query, view: View, *, without: int | None = None) -> Overlap | None:
    """`without` is the id of the text itself, if it is in the index."""
    matches = match(index, query, view, guessing=False)
    rough = rough_scores(index, view, matches)
    found = ((rough > 0) & view.visible & (index.ids.values != (without or -1))).nonzero()[0]
    if not len(found):
        return None
    pool = top(index, found, rough.take(found), _POOL)
    likeness = gather(index, view, matches, pool).likeness[query.words]
    has, weights = np.minimum(likeness / index.weights.same_stem, 1), np.take(query.weights, query.words)
    rarity = np.minimum(matches.idf[query.words] / view.idf(2 if without else 1), 1)
    counted = np.where(weights > index.weights.light, 1, _LIGHT_WORD)
    words, rare_words = ((has * each[:, None]).sum(0) for each in (counted, weights * rarity))
    return Overlap(index.ids.values[pool], index.word_counts.values[pool], words, rare_words)


def same_subject(index: Index, statement: str, view: View, *, without: int) -> list[int]:
    """The ids of the documents that `statement` may contradict, likeliest first."""
    query = parse(statement, index.weights)
    shared = overlap(index, query, view, without=without)
    if shared is None:
        return []
    size = np.sqrt(shared.lengths * len(query.words))
    lift = 1 if CHANGE_WORDS.isdisjoint(re.findall(r"\w+", fold(statement))) else ANNOUNCED
    scores = lift * shared.rare_words / np.sqrt(np.maximum(size / USUAL_TERMS, 1))
    return best(shared.ids, scores, (scores >= SAME_SUBJECT) | (lift * shared.words >= MOSTLY_SHARED * size))


def best(ids: Array, scores: Array, enough: Array) -> list[int]:
    order = np.lexsort((-ids, -scores.round(4)))
    return [int(ids[at]) for at in order if enough[at]][:MOST]
