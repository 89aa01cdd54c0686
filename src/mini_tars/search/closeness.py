"""How close each document is to its nearest other: a rough guess for all at once, to choose which to ask about."""

import numpy as np

from mini_tars.search.column import Array
from mini_tars.search.index import Index
from mini_tars.search.view import View

_REACH = 8  # among the documents that have a term, each meets this many after it, so a common term stays cheap


class Closeness:
    def __init__(self, index: Index) -> None:
        postings, sizes = index.postings(range(len(index.lexicon.terms)))
        self._size = len(index)
        self._terms, self._slots = np.repeat(np.arange(len(sizes)), sizes), postings["slot"].astype(np.int64)

    def within(self, view: View) -> Array:
        """By slot: the highest cosine with another visible document, over their identical terms weighted by idf."""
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
