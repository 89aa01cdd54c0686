"""The test behind a match's `weak` flag: whether the document has enough of what was asked."""

import numpy as np

from mini_tars.search.column import Array
from mini_tars.search.evidence import Evidence
from mini_tars.search.index import Index
from mini_tars.search.language.query import Query
from mini_tars.search.matching import Matches

_MOST_WORDS_GAINED = 3


def are_strong(
    index: Index,
    query: Query,
    matches: Matches,
    evidence: Evidence,
    pool: Array,
    on_time: Array,
    period_idf: float,
) -> Array:
    """Tell which of `pool` are strong matches.

    The time asked about counts as a word, and keywords can only help.
    """
    weights, has = index.weights, _words_had(query, evidence)
    with_keywords = index.are_described(pool).astype(np.intp)
    # The root keeps one rare word from deciding alone, and the flag steady as a collection grows.
    worth = np.sqrt(matches.idf) * query.weights
    unknown_names = [
        at for at in {*query.names, *query.products} if not (matches.known[at] or has[at].any())
    ]
    worth[unknown_names] *= weights.unknown_name
    time_worth = period_idf**0.5
    had = worth[query.words] @ has[query.words]
    share = (had + on_time * time_worth) / (worth[query.words].sum() + time_worth)
    share += weights.word_gain * np.minimum(had / matches.idf_of_rare**0.5, _MOST_WORDS_GAINED)
    if query.keywords and not unknown_names:
        rarity = np.sqrt(matches.idf[query.keywords] / matches.idf_of_rare)
        found = (rarity * np.take(query.weights, query.keywords) / weights.keyword) @ has[
            query.keywords
        ]
        share += weights.keyword_gain * np.maximum(
            found - np.take(weights.keywords_by_chance, with_keywords), 0
        )
    strong: Array = share >= np.take(weights.weak_below, with_keywords)
    if strong.any():
        strong &= (
            _is_on_subject(query, evidence)
            & _is_borne_out(query, evidence)
            & ~_names_a_rival(index, query, has, pool)
        )
    return strong


def _words_had(query: Query, evidence: Evidence) -> Array:
    has: Array = evidence.sureness.copy()
    for spelling in query.spellings:  # `front-end`, found as "frontend", has both its words
        inside = [at for at in query.words if query.terms[at] in query.terms[spelling]]
        has[inside] = np.maximum(has[inside], has[spelling] == 1)
    return has


def _is_on_subject(query: Query, evidence: Evidence) -> Array:
    """Tell which documents have a term of their own, or inherit a word that is a subject and not a
    value.

    A correction inherits the subject of what it replaced, but is no answer about the old name or
    number.
    """
    subjects = [at for at in query.words if at not in query.values]
    return np.asarray(evidence.own_sureness.any(axis=0) | evidence.sureness[subjects].any(axis=0))


def _is_borne_out(query: Query, evidence: Evidence) -> Array:
    """Tell which documents have more than a synonym of a one-word query, as that synonym may be of
    another sense.
    """
    return np.asarray(evidence.directness.any(axis=0) | (len(query.words) > 1))


def _names_a_rival(index: Index, query: Query, has: Array, pool: Array) -> Array:
    """Tell which of `pool` name only a rival: asked about MySQL, one with PostgreSQL instead is
    never the answer.
    """
    return np.asarray(have_a_rival(index, query, pool) & ~has[query.products].any(axis=0))


def have_a_rival(index: Index, query: Query, pool: Array) -> Array:
    """Tell which of `pool` name another member of the kind of one of the query's products."""
    rivalled = np.zeros(len(pool), bool)
    for at in query.products:
        if rivals := index.lexicon.rivals(query.senses[at]):
            having = np.zeros(len(index), bool)
            having[index.postings(rivals)[0]["slot"]] = True
            rivalled |= having.take(pool)
    return rivalled
