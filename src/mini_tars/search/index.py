"""An inverted index that is only ever appended to.

Documents take consecutive *slots*. Hiding or deleting one is the caller's business: each search says,
with a mask over the slots, which documents exist for it.
"""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from mini_tars.search.column import Array, Column
from mini_tars.search.language.analysis import PART, WORD, Term, piece_terms
from mini_tars.search.lexicon import Lexicon

POSTING = np.dtype([("slot", np.int32), ("count", np.uint16), ("position", np.uint16)])  # the first position
NOWHERE = 0xFFFF  # the position of a term that is absent, or present only as part of a word

COUNT_STEP = 0.5

_BATCH_TEXTS = 4096  # `_post` has bits for no more, and it bounds the working memory of a large build


class _Pieces(dict[str, int]):
    """Analyses each distinct piece of text once, however often it is repeated."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._waiting: list[list[Term]] = []
        self._starts, self._sizes = Column(np.int64), Column(np.int64)
        self._term_ids, self._roles = Column(np.int64), Column(np.int8)

    def __missing__(self, piece: str) -> int:
        self._waiting.append(piece_terms(piece))
        self[piece] = number = len(self)
        return number

    def analyse(self, texts: Sequence[str]) -> tuple[Array, Array, Array]:
        """For all the terms of `texts` in order: their ids, their roles, and which text each is in."""
        split = [text.split() for text in texts]
        pieces = np.fromiter(map(self.__getitem__, chain.from_iterable(split)), np.int64)
        self._number_waiting_terms()
        sizes = self._sizes.values[pieces]
        places = np.repeat(self._starts.values[pieces] - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
        owners = np.repeat(np.arange(len(texts)), list(map(len, split)))
        return self._term_ids.values[places], self._roles.values[places], np.repeat(owners, sizes)

    def _number_waiting_terms(self) -> None:
        terms = [term for piece in self._waiting for term, _ in piece]
        sizes = np.fromiter(map(len, self._waiting), np.int64)
        self._lexicon.learn(terms)
        self._starts.extend(len(self._term_ids.values) + sizes.cumsum() - sizes)
        self._sizes.extend(sizes)
        self._term_ids.extend(list(map(self._lexicon.ids.__getitem__, terms)))
        self._roles.extend([role for piece in self._waiting for _, role in piece])
        self._waiting.clear()


class Index:
    """A document has one text for each of the `fields`, which are weights in steps of `COUNT_STEP`.

    BM25's `k1` and `b` are by default those for short texts.
    """

    def __init__(self, fields: Sequence[float] = (1.0,), *, k1: float = 0.6, b: float = 0.4) -> None:
        self.k1, self.b = k1, b
        self._weights = np.array(fields)
        self.lexicon = Lexicon()
        self.ids = Column(np.int64)
        self.days = Column(np.int32)
        self.groups = Column(np.int64)
        self.lengths = Column(np.float32)
        self.word_counts = Column(np.int32)
        self.answer_kinds = Column(np.uint8)
        self._postings: list[bytearray] = []

    def __len__(self) -> int:
        return len(self.lengths.values)

    def add(self, ids: Sequence[int], texts: Sequence[str], *, days: Sequence[int], groups: Sequence[int]) -> None:
        """Append documents, with their fields' `texts` end to end.

        `days` are their dates, as `date.toordinal` gives them. Documents that are next to each other
        in one of the `groups` are read as each other's context.
        """
        pieces = _Pieces(self.lexicon)
        width = len(self._weights)
        for start in range(0, len(ids), batch := _BATCH_TEXTS // width):
            size = min(batch, len(ids) - start)
            term_ids, roles, text_numbers = pieces.analyse(texts[start * width : (start + size) * width])
            owners, fields = np.divmod(text_numbers, width)
            counts = np.bincount(owners, minlength=size)
            positions = np.minimum(np.arange(len(owners)) - (counts.cumsum() - counts)[owners], NOWHERE - 1)
            self._post(term_ids << 32 | owners << 20 | np.where(roles == PART, NOWHERE, positions) << 4 | fields)
            self.lengths.extend(np.bincount(owners, self._weights[fields], size))
            self.word_counts.extend(np.bincount(owners[roles == WORD], minlength=size))
            kinds = np.zeros(size, np.uint8)
            given = self.lexicon.answer_kinds.values[term_ids]
            np.bitwise_or.at(kinds, owners[given > 0], given[given > 0])
            self.answer_kinds.extend(kinds)
        self.ids.extend(ids)
        self.days.extend(days)
        self.groups.extend(groups)

    def _post(self, packed: Array) -> None:
        """Each occurrence is one integer, of term, document, position and field, so that one sort orders them."""
        packed.sort()
        firsts = _run_starts(packed >> 20)
        rows = np.empty(len(firsts), POSTING)
        rows["count"] = np.minimum(np.add.reduceat(self._weights[packed & 0xF], firsts) / COUNT_STEP, 0xFFFF)
        packed = packed[firsts]
        rows["slot"], rows["position"] = (packed >> 20 & 0xFFF) + len(self), packed >> 4 & 0xFFFF
        starts = _run_starts(packed >> 32)
        edges = [*(starts * POSTING.itemsize).tolist(), rows.nbytes]
        data = rows.tobytes()
        self._postings += [bytearray() for _ in range(len(self.lexicon.terms) - len(self._postings))]
        for term, (start, end) in zip((packed[starts] >> 32).tolist(), pairwise(edges), strict=True):
            self._postings[term] += data[start:end]

    def postings(self, term_ids: Sequence[int]) -> tuple[Array, Array]:
        """The postings of several terms end to end, and how many each term has."""
        lists = [self._postings[term] for term in term_ids]
        return np.frombuffer(b"".join(lists), POSTING), np.fromiter(map(len, lists), np.intp) // POSTING.itemsize


def _run_starts(ordered: Array) -> Array:
    return np.flatnonzero(np.concatenate(([len(ordered) > 0], ordered[1:] != ordered[:-1])))
