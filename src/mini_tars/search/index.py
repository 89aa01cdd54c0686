"""An inverted index that is only ever appended to.

Documents take consecutive *slots*. Hiding or deleting one is the caller's business: each search says,
with a mask over the slots, which documents exist for it.
"""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from mini_tars.search.analysis import piece_terms
from mini_tars.search.column import Array, Column
from mini_tars.search.lexicon import Lexicon

POSTING = np.dtype([("slot", np.int32), ("count", np.float32)])

_BATCH_CHARACTERS = 1_000_000  # bounds the working memory of a large build


class _Pieces(dict[str, int]):
    """Analyses each distinct piece of text once, however often it is repeated."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._waiting: list[list[str]] = []
        self._starts, self._sizes, self._term_ids = Column(np.int64), Column(np.int64), Column(np.int32)

    def __missing__(self, piece: str) -> int:
        self._waiting.append([term for term, _ in piece_terms(piece)])
        self[piece] = number = len(self)
        return number

    def term_ids(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """The ids of all the terms of `texts` in order, and for each one the position of its text."""
        split = [text.split() for text in texts]
        pieces = np.fromiter(map(self.__getitem__, chain.from_iterable(split)), np.int64)
        self._number_waiting_terms()
        sizes = self._sizes.values[pieces]
        places = np.repeat(self._starts.values[pieces] - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
        owners = np.repeat(np.arange(len(texts)), list(map(len, split)))
        return self._term_ids.values[places], np.repeat(owners, sizes)

    def _number_waiting_terms(self) -> None:
        terms = list(chain.from_iterable(self._waiting))
        sizes = np.fromiter(map(len, self._waiting), np.int64)
        self._waiting.clear()
        self._lexicon.learn(terms)
        self._starts.extend(len(self._term_ids.values) + sizes.cumsum() - sizes)
        self._sizes.extend(sizes)
        self._term_ids.extend(list(map(self._lexicon.ids.__getitem__, terms)))


class Index:
    def __init__(self) -> None:
        self.lexicon = Lexicon()
        self.ids = Column(np.int64)
        self.days = Column(np.int32)
        self.lengths = Column(np.float32)
        self._postings: list[bytearray] = []

    def __len__(self) -> int:
        return len(self.ids.values)

    def add(self, ids: Sequence[int], texts: Sequence[str], *, days: Sequence[int]) -> None:
        """Append documents. `days` are their dates, as `date.toordinal` gives them."""
        pieces = _Pieces(self.lexicon)
        batches = np.cumsum(list(map(len, texts))) // _BATCH_CHARACTERS
        for start, end in pairwise([0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(texts)]):
            term_ids, owners = pieces.term_ids(texts[start:end])
            self._post(term_ids, owners + len(self) + start)
            self.lengths.extend(np.bincount(owners, minlength=end - start))
        self.ids.extend(ids)
        self.days.extend(days)

    def _post(self, term_ids: Array, slots: Array) -> None:
        pairs, counts = np.unique(term_ids.astype(np.int64) << 32 | slots, return_counts=True)
        rows = np.empty(len(pairs), POSTING)
        rows["slot"], rows["count"] = pairs & 0xFFFFFFFF, counts
        terms = pairs >> 32
        starts = np.flatnonzero(np.diff(terms, prepend=-1))
        edges = (np.append(starts, len(rows)) * POSTING.itemsize).tolist()
        data = rows.tobytes()
        self._postings += [bytearray() for _ in range(len(self.lexicon.terms) - len(self._postings))]
        for term, (start, end) in zip(terms[starts].tolist(), pairwise(edges), strict=True):
            self._postings[term] += data[start:end]

    def postings(self, term_ids: Sequence[int]) -> tuple[Array, list[int]]:
        """The postings of several terms end to end, and how many each term has."""
        lists = [self._postings[term] for term in term_ids]
        return np.frombuffer(b"".join(lists), POSTING), [len(data) // POSTING.itemsize for data in lists]
