"""How alike a piece of work and each document are as wholes.

The measure is the cosine of their TF-IDF vectors, over stems. A search asks whether a few words are
answered. An edit or a file has hundreds of words, of which a fact shares a few.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from mini_tars.search.column import Array, Column, run_places, run_starts
from mini_tars.search.index import COUNT_STEP, Index
from mini_tars.search.language.analysis import piece_terms
from mini_tars.search.language.stemming import stems
from mini_tars.search.language.words import PATH_WORDS
from mini_tars.search.view import View

CLEARLY_ALIKE = 0.12  # as a cosine
FEWEST_SHARED = 2  # stems: one alone often meets by chance


class Affinity(NamedTuple):
    """What a text has in common with each document. Both arrays have an entry for each slot."""

    cosines: Array
    shared_stems: Array

    def where_clear(self) -> Array:
        """Return the cosines of the documents that the text is clearly about, and 0 for others."""
        is_clear = (self.cosines >= CLEARLY_ALIKE) & (self.shared_stems >= FEWEST_SHARED)
        return np.where(is_clear, self.cosines, 0)


class Stems:
    """The stems of an index's terms, numbered."""

    def __init__(self, index: Index) -> None:
        self._terms = index.lexicon.terms
        self.numbers: dict[str, int] = {}
        self._number_by_term = Column(np.int64)

    def number_by_term(self) -> Array:
        """Return the number of each term's stem, first learning the terms that are new."""
        new_terms = self._terms[len(self._number_by_term.values) :]
        numbers = self.numbers
        new_numbers = [numbers.setdefault(stem, len(numbers)) for stem in _stems_of(new_terms)]
        self._number_by_term.extend(new_numbers)
        return self._number_by_term.values


class Vectors:
    """The visible documents as unit vectors, filed by stem.

    A *component* is the weight of one stem in one document. Each stem's components are in one run.
    """

    def __init__(self, index: Index, view: View, known_stems: Stems) -> None:
        self._known_stems = known_stems
        self._slot_count = len(index)
        self._idf_by_having = view.idf(np.arange(len(view.slots) + 1))

        # An entry for each visible posting:
        postings, sizes = index.all_postings()
        is_visible = view.visible.take(postings["slot"])
        posting_stems = np.repeat(known_stems.number_by_term(), sizes)[is_visible]
        stems_and_slots = posting_stems * self._slot_count + postings["slot"][is_visible]
        posting_counts = postings["count"][is_visible] * COUNT_STEP

        # An entry for each component. Several terms of a document may have one stem.
        components, component_of_posting = np.unique(stems_and_slots, return_inverse=True)
        counts = np.bincount(component_of_posting, posting_counts)
        stem_numbers, self._slots = np.divmod(components, max(self._slot_count, 1))

        # An entry for each stem: how many documents have it, and where its run starts.
        self._having = np.bincount(stem_numbers, minlength=len(known_stems.numbers))
        self._starts = run_starts(self._having)
        idf_by_stem = self._idf_by_having.take(self._having)

        weights = _damped(counts) * idf_by_stem.take(stem_numbers)
        norm_by_slot = np.sqrt(np.bincount(self._slots, weights**2, self._slot_count))
        self._weights = weights / norm_by_slot.take(self._slots)

    def affinity(self, text: str) -> Affinity:
        """Compare a text with every document.

        Its words that no document has make it less like all of them.
        """
        # An entry for each of the text's stems:
        counts = _stem_counts(text)
        numbers = np.array([self._known_stems.numbers.get(stem, -1) for stem in counts], np.intp)
        is_known = (numbers >= 0) & (numbers < len(self._having))
        having = np.zeros(len(numbers), np.intp)
        having[is_known] = self._having.take(numbers[is_known])
        weights = _damped(np.fromiter(counts.values(), float)) * self._idf_by_having.take(having)
        norm = np.linalg.norm(weights) or 1

        # An entry for each of the documents' components that has one of those stems:
        sizes = having[is_known]
        components = run_places(self._starts.take(numbers[is_known]), sizes)
        slots = self._slots.take(components)
        products = np.repeat(weights[is_known], sizes) * self._weights.take(components)

        return Affinity(
            cosines=np.bincount(slots, products, self._slot_count) / norm,
            shared_stems=np.bincount(slots, minlength=self._slot_count),
        )


def _stem_counts(text: str) -> Counter[str]:
    term_counts: Counter[str] = Counter()
    for piece, count in Counter(text.split()).items():
        for term, _ in piece_terms(piece):
            # "src" and "ts" tell nothing unless they are said as words.
            if term not in PATH_WORDS or piece == term:
                term_counts[term] += count
    stem_counts: Counter[str] = Counter()
    for stem, count in zip(_stems_of(list(term_counts)), term_counts.values(), strict=True):
        stem_counts[stem] += count
    return stem_counts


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
