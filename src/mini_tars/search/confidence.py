"""The test behind a match's `weak` flag: whether the document has enough of what was asked.

A table here has a row for each query term and a column for each document of the pool.
"""

import numpy as np

from mini_tars.search.column import Array
from mini_tars.search.evidence import Evidence
from mini_tars.search.index import Index
from mini_tars.search.language.query import Query
from mini_tars.search.matching import Matches
from mini_tars.search.weights import Weights

_MOST_WORDS_GAINED = 3


def are_strong(
    index: Index,
    query: Query,
    matches: Matches,
    evidence: Evidence,
    pool: Array,
    in_period: Array,
    period_idf: float,
) -> Array:
    """Tell which of `pool` are strong matches.

    The time asked about counts as a word, which the documents `in_period` have. Keywords can only
    help.
    """
    weights = index.weights
    sureness = _sureness_with_spellings(query, evidence)
    unknown_names = _unknown_names(query, matches, sureness)

    # The root keeps one rare word from deciding alone, and the flag steady as a collection grows.
    term_worth = np.sqrt(matches.idf) * query.weights
    term_worth[unknown_names] *= weights.unknown_name
    time_worth = period_idf**0.5
    worth_asked = term_worth[query.words].sum() + time_worth

    # An entry for each document:
    worth_had = term_worth[query.words] @ sureness[query.words]
    share = (worth_had + in_period * time_worth) / worth_asked
    rare_words_had = worth_had / matches.idf_of_rare**0.5
    share += weights.word_gain * np.minimum(rare_words_had, _MOST_WORDS_GAINED)
    is_described = index.are_described(pool)
    if query.keywords and not unknown_names:
        keywords_had = _keywords_had(weights, query, matches, sureness)
        by_chance = _for_each_document(weights.keywords_by_chance, is_described)
        share += weights.keyword_gain * np.maximum(keywords_had - by_chance, 0)

    is_strong: Array = share >= _for_each_document(weights.weak_below, is_described)
    if is_strong.any():
        is_strong &= _are_on_subject(query, evidence)
        is_strong &= _are_borne_out(query, evidence)
        # Asked about MySQL, a document with PostgreSQL instead is never the answer.
        is_strong &= ~name_only_a_rival(index, query, sureness, pool)
    return is_strong


def _sureness_with_spellings(query: Query, evidence: Evidence) -> Array:
    """Return the table of sureness, in which `front-end` found as "frontend" has both its words."""
    sureness: Array = evidence.sureness.copy()
    for spelling in query.spellings:
        its_words = [at for at in query.words if query.terms[at] in query.terms[spelling]]
        sureness[its_words] = np.maximum(sureness[its_words], sureness[spelling] == 1)
    return sureness


def _unknown_names(query: Query, matches: Matches, sureness: Array) -> list[int]:
    """Return the places of the query's names and products that no document has."""
    names = {*query.names, *query.products}
    return [at for at in names if not matches.is_known[at] and not sureness[at].any()]


def _keywords_had(weights: Weights, query: Query, matches: Matches, sureness: Array) -> Array:
    """Return how many of the query's keywords each document has, a common one counting less."""
    rarity = np.sqrt(matches.idf[query.keywords] / matches.idf_of_rare)
    keyword_worth = rarity * np.take(query.weights, query.keywords) / weights.keyword
    return np.asarray(keyword_worth @ sureness[query.keywords])


def _for_each_document(pair: tuple[float, float], is_described: Array) -> Array:
    """Return whichever of a pair of weights applies to each document."""
    without_keywords, with_keywords = pair
    return np.where(is_described, with_keywords, without_keywords)


def _are_on_subject(query: Query, evidence: Evidence) -> Array:
    """Tell which documents have a term of their own, or inherit a subject rather than a value.

    A correction inherits the subject of what it replaced, but is no answer about the old name or
    number.
    """
    subjects = [at for at in query.words if at not in query.values]
    has_own_term = evidence.own_sureness.any(axis=0)
    has_subject = evidence.sureness[subjects].any(axis=0)
    return np.asarray(has_own_term | has_subject)


def _are_borne_out(query: Query, evidence: Evidence) -> Array:
    """Tell which documents have more than a synonym of a one-word query.

    That synonym may be of another sense.
    """
    has_several_words = len(query.words) > 1
    return np.asarray(evidence.directness.any(axis=0) | has_several_words)


def name_only_a_rival(index: Index, query: Query, sureness: Array, pool: Array) -> Array:
    """Tell which of `pool` name none of the query's products, but another of the kind of one."""
    names_a_rival = np.zeros(len(pool), bool)
    for at in query.products:
        rivals = index.lexicon.rivals(query.senses[at])
        if rivals:
            has_rival_by_slot = np.zeros(len(index), bool)
            has_rival_by_slot[index.slots_having(rivals)] = True
            names_a_rival |= has_rival_by_slot.take(pool)
    names_a_product = sureness[query.products].any(axis=0)
    return np.asarray(names_a_rival & ~names_a_product)
