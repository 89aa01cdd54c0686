"""BM25 matching: where a query's terms occur, and what each occurrence is worth."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from mini_tars.search.column import Array, run_numbers, run_starts
from mini_tars.search.index import COUNT_STEP, Index
from mini_tars.search.language.query import Query
from mini_tars.search.lexicon import Form, FormKey, Forms
from mini_tars.search.view import View


class Matches(NamedTuple):
    """The occurrences of a query's terms in an index, as parallel arrays."""

    idf_of_rare: float  # of a word that two documents have
    # An entry for each query term:
    idf: Array
    is_known: Array  # a visible document has it, or an inflection of it
    # An entry for each form that a term may take:
    form_terms: Array  # the place of its term in the query
    form_likeness: Array  # how much of the term's score it earns
    form_sureness: Array  # how much it counts against flagging the match as weak
    form_is_synonym: Array
    form_ends: Array  # where its occurrences end
    # An entry for each occurrence, form after form, in hidden documents too:
    slots: Array  # the document's place in the index
    positions: Array  # of the word in that document
    scores: Array


class _Lookup:
    """The postings of every form of every term, and how many visible documents have each term."""

    def __init__(self, index: Index, forms_by_term: list[Forms], view: View) -> None:
        keys: list[FormKey] = []
        all_forms: list[Form] = []
        for forms in forms_by_term:
            keys += forms.keys()
            all_forms += forms.values()

        # An entry for each form:
        self.terms = run_numbers([len(forms) for forms in forms_by_term])
        table = np.fromiter(chain.from_iterable(all_forms), float).reshape(-1, len(Form._fields))
        self.likeness, self.sureness, self.is_synonym = table.T
        self.is_same_word = self.likeness >= index.weights.same_stem

        # An entry for each posting, in runs of `sizes`, one run for each form:
        self.postings, self.sizes = index.postings(keys)
        self.slots = self.postings["slot"].astype(np.intp)
        is_visible = view.visible.take(self.slots)

        occurs = self.sizes > 0  # a phrase may be nowhere
        starts = run_starts(self.sizes)[occurs]
        count_with_form = np.zeros(len(keys))
        count_with_form[occurs] = np.add.reduceat(is_visible, starts, dtype=np.int32)

        # An entry for each term:
        term_count = len(forms_by_term)
        self.count_with_same_word = np.bincount(
            self.terms, count_with_form * self.is_same_word, term_count
        )
        self.count_with_any_form = np.bincount(self.terms, count_with_form, term_count)


def match(index: Index, query: Query, view: View, *, guessing: bool = True) -> Matches:
    """Find and score every form of the query's terms.

    With `guessing`, an unknown word may be a misspelling.
    """
    lookup = _look_up(index, query, view, guessing=guessing)

    # A form that is only alike is as common as all the forms together, so a rare one cannot outbid
    # the word.
    idf_of_same = view.idf(lookup.count_with_same_word)
    idf_of_any = view.idf(lookup.count_with_any_form)
    form_idf = np.where(lookup.is_same_word, idf_of_same[lookup.terms], idf_of_any[lookup.terms])

    # BM25: (k1 + 1) * idf * count / (count + k1 * (1 - b + b * length / average length))
    k1 = index.weights.k1
    b = index.weights.b
    form_scores = (k1 + 1) * lookup.likeness * form_idf * np.take(query.weights, lookup.terms)
    counts = lookup.postings["count"] * np.float32(COUNT_STEP)
    divisors = index.lengths.values.take(lookup.slots)
    divisors *= k1 * b / view.average_length
    divisors += counts + k1 * (1 - b)
    scores = form_scores.repeat(lookup.sizes) * (counts / divisors)

    is_known = lookup.count_with_same_word > 0
    return Matches(
        idf_of_rare=float(view.idf(2)),
        idf=np.where(is_known, idf_of_same, idf_of_any),
        is_known=is_known,
        form_terms=lookup.terms,
        form_likeness=lookup.likeness,
        form_sureness=lookup.sureness,
        form_is_synonym=lookup.is_synonym > 0,
        form_ends=lookup.sizes.cumsum(),
        slots=lookup.slots,
        positions=lookup.postings["position"],
        scores=scores,
    )


def _look_up(index: Index, query: Query, view: View, *, guessing: bool) -> _Lookup:
    lexicon = index.lexicon
    forms_by_term = []
    for at, term in enumerate(query.terms):
        if at in query.times:
            forms_by_term.append(lexicon.itself(term))
        else:
            forms_by_term.append(lexicon.forms(term, query.language, query.senses[at]))
    lookup = _Lookup(index, forms_by_term, view)
    if not guessing:
        return lookup

    has_guessed = False
    for at in query.words:
        # A word that the thesaurus knows is no slip of the finger.
        if lookup.count_with_same_word[at] or query.senses[at] or at in query.times:
            continue
        guesses = lexicon.guesses(query.terms[at])
        if guesses:
            forms_by_term[at] = guesses | forms_by_term[at]
            has_guessed = True
    if has_guessed:
        return _Lookup(index, forms_by_term, view)
    return lookup
