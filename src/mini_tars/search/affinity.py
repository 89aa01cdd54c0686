"""How alike a piece of work and each document are as wholes: the cosine of their TF-IDF vectors,
over stems.

A search asks whether a few words are answered. An edit or a file has hundreds of words, of which a
fact shares a few.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from mini_tars.search.column import Array, Column
from mini_tars.search.index import COUNT_STEP, Index
from mini_tars.search.language.analysis import piece_terms
from mini_tars.search.language.stemming import stems
from mini_tars.search.language.words import PATH_WORDS
from mini_tars.search.view import View

CLEARLY_ALIKE = 0.12  # as a cosine
FEWEST_SHARED = 2  # stems: one alone often meets by chance


class Affinity(NamedTuple):
    """What a text has in common with each slot's document."""

    cosines: Array
    shared_stems: Array

    def where_clear(self) -> Array:
        """Return the cosines of the documents that the text is clearly about, and 0 for the others."""
        is_clear = (self.cosines >= CLEARLY_ALIKE) & (self.shared_stems >= FEWEST_SHARED)
        return np.where(is_clear, self.cosines, 0)


class Stems:
    """The stems of an index's terms, numbered.

    It learns the terms that are new whenever it is asked.
    """

    def __init__(self, index: Index) -> None:
        self._terms = index.lexicon.terms
        self.numbers: dict[str, int] = {}
        self._by_term = Column(np.int64)

    def of_each_term(self) -> Array:
        new = _stems_of(self._terms[len(self._by_term.values) :])
        self._by_term.extend([self.numbers.setdefault(stem, len(self.numbers)) for stem in new])
        return self._by_term.values


class Vectors:
    """The visible documents as unit vectors, filed by stem."""

    def __init__(self, index: Index, view: View, known: Stems) -> None:
        self._known, self._size = known, len(index)
        self._idf = view.idf(np.arange(len(view.slots) + 1))  # by how many documents have a stem
        postings, sizes = index.postings(range(len(index.lexicon.terms)))
        visible = view.visible.take(postings["slot"])
        stem_numbers = np.repeat(known.of_each_term(), sizes)[visible]

        # Several terms of a document may have one stem.
        pairs, pair_numbers = np.unique(
            stem_numbers * self._size + postings["slot"][visible], return_inverse=True
        )
        counts = np.bincount(pair_numbers, postings["count"][visible] * COUNT_STEP)
        stem_numbers, self._slots = np.divmod(pairs, max(self._size, 1))

        self._having = np.bincount(stem_numbers, minlength=len(known.numbers))
        self._starts = self._having.cumsum() - self._having
        weights = _damped(counts) * self._idf.take(self._having).take(stem_numbers)
        norms = np.sqrt(np.bincount(self._slots, weights**2, self._size))
        self._weights = weights / norms.take(self._slots)

    def affinity(self, text: str) -> Affinity:
        """Compare a text with every document.

        Its words that no document has make it less like all of them.
        """
        counts = _stem_counts(text)
        numbers = np.array([self._known.numbers.get(stem, -1) for stem in counts], np.intp)
        is_known = (numbers >= 0) & (numbers < len(self._having))
        having = np.zeros(len(numbers), np.intp)
        having[is_known] = self._having.take(numbers[is_known])
        weights = _damped(np.fromiter(counts.values(), float)) * self._idf.take(having)

        sizes = having[is_known]
        offsets = self._starts.take(numbers[is_known]) - (sizes.cumsum() - sizes)
        places = np.repeat(offsets, sizes) + np.arange(sizes.sum())
        slots = self._slots.take(places)
        products = np.repeat(weights[is_known], sizes) * self._weights.take(places)
        cosines = np.bincount(slots, products, self._size) / (np.linalg.norm(weights) or 1)
        return Affinity(cosines, np.bincount(slots, minlength=self._size))


def _stem_counts(text: str) -> Counter[str]:
    term_counts: Counter[str] = Counter()
    for piece, count in Counter(text.split()).items():
        for term, _ in piece_terms(piece):
            # "src" and "ts" tell nothing unless they are said as words
            if term not in PATH_WORDS or piece == term:
                term_counts[term] += count
    counts: Counter[str] = Counter()
    for stem, count in zip(_stems_of(list(term_counts)), term_counts.values(), strict=True):
        counts[stem] += count
    return counts


def _stems_of(terms: list[str]) -> list[str]:
    """Stem by both languages' rules in turn, since code mixes the two."""
    english, _ = stems(terms)
    _, both = stems(english)
    return both


def _damped(counts: Array) -> Array:
    """Let each repetition of a word count for less.

    A keyword's count is below 1, and stays as it is.
    """
    return np.where(counts < 1, counts, 1 + np.log(np.maximum(counts, 1)))
