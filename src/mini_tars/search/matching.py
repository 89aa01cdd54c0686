"""BM25 matching: where a query's terms occur, and what each occurrence is worth."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from mini_tars.search import lexicon
from mini_tars.search.column import Array
from mini_tars.search.index import COUNT_STEP, Index
from mini_tars.search.language.query import Query
from mini_tars.search.view import View


class Matches(NamedTuple):
    """The occurrences of a query's terms in an index, as parallel arrays."""

    idf_of_rare: float  # of a word that two documents have
    # An entry for each query term:
    idf: Array
    known: Array  # a visible document has it, or an inflection of it
    # An entry for each form that a term may take:
    form_terms: Array
    form_likeness: Array
    form_sureness: Array
    form_is_synonym: Array
    form_ends: Array  # where its occurrences end
    # An entry for each occurrence, in hidden documents too:
    slots: Array
    positions: Array
    values: Array


class _Lookup:
    """The postings of every form of every term, end to end, with how many visible documents have
    each term.
    """

    def __init__(self, index: Index, forms: list[lexicon.Forms], view: View) -> None:
        self.terms = np.repeat(np.arange(len(forms)), list(map(len, forms)))
        table = np.fromiter(
            chain.from_iterable(form for found in forms for form in found.values()), float
        )
        self.likeness, self.sureness, self.is_synonym = table.reshape(
            -1, len(lexicon.Form._fields)
        ).T
        self.is_same = self.likeness >= index.weights.same_stem
        self.postings, self.sizes = index.postings([key for found in forms for key in found])
        self.slots = self.postings["slot"].astype(np.intp)
        counts, present = np.zeros(len(self.sizes)), self.sizes > 0  # a phrase may be nowhere
        starts = (self.sizes.cumsum() - self.sizes)[present]
        counts[present] = np.add.reduceat(view.visible.take(self.slots), starts, dtype=np.int32)
        self.having_same = np.bincount(self.terms, counts * self.is_same, len(forms))
        self.having_any = np.bincount(self.terms, counts, len(forms))


def match(index: Index, query: Query, view: View, *, guessing: bool = True) -> Matches:
    """Find and score every form of the query's terms.

    With `guessing`, an unknown word may be a misspelling.
    """
    term_forms = [
        index.lexicon.itself(term)
        if at in query.times
        else index.lexicon.forms(term, query.language, senses)
        for at, (term, senses) in enumerate(zip(query.terms, query.senses, strict=True))
    ]
    found = _Lookup(index, term_forms, view)
    # A word that the thesaurus knows is no slip of the finger.
    unknown = {
        at
        for at in query.words
        if not (found.having_same[at] or query.senses[at] or at in query.times)
    }
    guesses = [
        index.lexicon.guesses(term) if guessing and at in unknown else {}
        for at, term in enumerate(query.terms)
    ]
    if any(guesses):
        found = _Lookup(
            index, [guess | forms for guess, forms in zip(guesses, term_forms, strict=True)], view
        )

    # A form that is only alike is as common as all the forms together, so a rare one cannot outbid
    # the word.
    idf_same, idf_any = view.idf(found.having_same), view.idf(found.having_any)
    form_idf = np.where(found.is_same, idf_same[found.terms], idf_any[found.terms])
    k1, b = index.weights.k1, index.weights.b
    form_values = (k1 + 1) * found.likeness * form_idf * np.take(query.weights, found.terms)

    counts = found.postings["count"] * np.float32(COUNT_STEP)
    norms = index.lengths.values.take(found.slots)
    norms *= k1 * b / view.average_length
    norms += counts + k1 * (1 - b)
    values = form_values.repeat(found.sizes) * (counts / norms)
    known = found.having_same > 0
    return Matches(
        idf_of_rare=float(view.idf(2)),
        idf=np.where(known, idf_same, idf_any),
        known=known,
        form_terms=found.terms,
        form_likeness=found.likeness,
        form_sureness=found.sureness,
        form_is_synonym=found.is_synonym > 0,
        form_ends=found.sizes.cumsum(),
        slots=found.slots,
        positions=found.postings["position"],
        values=values,
    )
