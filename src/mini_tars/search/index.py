"""An append-only inverted index, and the map from the ids of its documents to their slots.

Documents take consecutive *slots*, and one added again takes a new slot. Each search says, with a
`View`, which slots exist for it.
"""

from collections.abc import Sequence
from itertools import chain, compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mini_tars.search.column import Array, Column
from mini_tars.search.language.analysis import PART, WORD, Term, piece_terms
from mini_tars.search.lexicon import Lexicon, PhraseIds
from mini_tars.search.weights import Weights

ABSENT = -1


class Slots:
    """The map from document ids to slots, kept as two columns in id order, since a search needs
    that order too.
    """

    def __init__(self) -> None:
        self._ids, self._slots = Column(np.int64), Column(np.intp)

    @property
    def in_id_order(self) -> Array:
        return self._slots.values

    def of(self, ids: ArrayLike) -> Array:
        """Return the latest slot of each id, or `ABSENT`."""
        places, known = self._find(np.asarray(ids, np.int64))
        if not known.any():
            return np.full(len(places), ABSENT)
        return np.where(known, self._slots.values.take(places, mode="clip"), ABSENT)

    def assign(self, ids: Array, slots: Array) -> None:
        places, known = self._find(ids)
        self._slots.values[places[known]] = slots[known]
        last = max(len(self._ids.values) - 1, 0)
        self._ids.extend(ids[~known])
        self._slots.extend(slots[~known])
        # seldom, as new ids are mostly the highest
        if (np.diff(self._ids.values[last:]) < 0).any():
            order = self._ids.values.argsort(kind="stable")
            for column in (self._ids, self._slots):
                column.values[:] = column.values[order]

    def _find(self, ids: Array) -> tuple[Array, Array]:
        """Return each id's place in the columns, and whether it is held.

        The place of one not held means nothing.
        """
        held = self._ids.values
        has_no_gaps = len(held) and held[-1] - held[0] == len(held) - 1
        places = ids - held[0] if has_no_gaps else held.searchsorted(ids)
        return places, held.take(places, mode="clip") == ids if len(held) else np.zeros(
            len(ids), bool
        )


# the first position
POSTING = np.dtype([("slot", np.int32), ("count", np.uint16), ("position", np.uint16)])
NOWHERE = 0xFFFF  # the position of a term that is absent, or present only as part of a word
ASIDE = NOWHERE - 1  # and of one that is only among the document's keywords

DESCRIBED_FROM = 4  # words among the keywords
_REMEMBERED_PHRASES = 5_000
_PHRASE_SPAN = 2  # positions between the words of a phrase
COUNT_STEP = 0.5


class _Bits(NamedTuple):
    """A run of bits in an integer."""

    lowest: int
    width: int

    def put(self, values: Array) -> Array:
        return values << self.lowest

    def get(self, packed: Array) -> Array:
        return self.and_above(packed) & ((1 << self.width) - 1)

    def and_above(self, packed: Array) -> Array:
        return packed >> self.lowest


# Each occurrence of a term is one 64-bit integer, so that one sort orders them by term, document,
# position and field.
_TERM = _Bits(lowest=32, width=31)
_DOCUMENT = _Bits(lowest=20, width=12)  # its place in the batch
_POSITION = _Bits(lowest=4, width=16)
_FIELD = _Bits(lowest=0, width=4)

_BATCH_TEXTS = 1 << _DOCUMENT.width  # which also bounds the working memory of a large build
_FEW_POSTINGS = 64  # bytes
_HIGHEST_COUNT = np.iinfo(np.uint16).max


class Frozen(NamedTuple):
    """The terms, postings and measures of some indexed documents, as plain data that can be saved."""

    terms: list[str]
    arrays: dict[str, Array]


class _Pieces(dict[str, int]):
    """A cache that analyses each distinct piece of text once, however often it is repeated."""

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
        """Return, for all the terms of `texts` in order, their ids, their roles, and which text
        each is in.
        """
        split = [text.split() for text in texts]
        pieces = np.fromiter(map(self.__getitem__, chain.from_iterable(split)), np.int64)
        self._number_waiting_terms()
        sizes = self._sizes.values[pieces]
        places = np.repeat(
            self._starts.values[pieces] - (sizes.cumsum() - sizes), sizes
        ) + np.arange(sizes.sum())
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
    """The postings of each term in the `lexicon`, and columns that give each slot's id, day, group
    and measures.

    `add` gives documents their slots, analyses their texts in batches, appends the postings, then
    measures them. A document has one text for each of the `fields`, which are weights in steps of
    `COUNT_STEP`. The text of `keywords_field` is about the document and no part of it: it adds
    nothing to its length.
    """

    def __init__(
        self, fields: Sequence[float], weights: Weights, keywords_field: int | None = None
    ) -> None:
        self._keywords_field = keywords_field
        self.weights = weights
        self._field_weights = np.array(fields)
        self.lexicon = Lexicon(weights)
        self.slots = Slots()
        self.ids = Column(np.int64)
        self.days = Column(np.int32)
        self.groups = Column(np.int64)
        self.lengths = Column(np.float32)
        self.word_counts = Column(np.int32)
        self.keyword_counts = Column(np.int32)
        self.answer_kinds = Column(np.uint8)
        # `bytes` are smaller, and most terms are never added to
        self._postings: list[bytes | bytearray] = []
        self._phrases: dict[PhraseIds, bytes] = {}

    def __len__(self) -> int:
        return len(self.lengths.values)

    def are_described(self, slots: Array) -> Array:
        """Tell which of `slots` have real keywords, rather than a tag or two."""
        return np.asarray(self.keyword_counts.values.take(slots) >= DESCRIBED_FROM)

    def how_many_have(self, term_id: int) -> int:
        """Return how many slots have the term, hidden ones included."""
        return len(self._postings[term_id]) // POSTING.itemsize

    def add(
        self,
        ids: Sequence[int],
        texts: Sequence[str],
        *,
        days: Sequence[int],
        groups: Sequence[int],
    ) -> None:
        """Append documents, with their fields' `texts` end to end.

        `days` are their dates, as `date.toordinal` gives them. Documents that are next to each
        other in one of the `groups` are read as each other's context.
        """
        self._place(ids, days, groups)
        pieces = _Pieces(self.lexicon)
        width = len(self._field_weights)
        for start in range(0, len(ids), batch := _BATCH_TEXTS // width):
            size = min(batch, len(ids) - start)
            term_ids, roles, text_numbers = pieces.analyse(
                texts[start * width : (start + size) * width]
            )
            owners, fields = np.divmod(text_numbers, width)
            counts = np.bincount(owners, minlength=size)
            positions = np.minimum(
                np.arange(len(owners)) - (counts.cumsum() - counts)[owners], ASIDE - 1
            )
            aside = fields == self._keywords_field
            positions[aside] = ASIDE
            positions[roles == PART] = NOWHERE
            self._post(
                _TERM.put(term_ids)
                | _DOCUMENT.put(owners)
                | _POSITION.put(positions)
                | _FIELD.put(fields)
            )
            self.lengths.extend(np.bincount(owners, self._field_weights[fields] * ~aside, size))
            self.word_counts.extend(np.bincount(owners[(roles == WORD) & ~aside], minlength=size))
            self.keyword_counts.extend(np.bincount(owners[(roles == WORD) & aside], minlength=size))
            kinds = np.zeros(size, np.uint8)
            given = self.lexicon.answer_kinds.values[term_ids] * ~aside
            np.bitwise_or.at(kinds, owners[given > 0], given[given > 0])
            self.answer_kinds.extend(kinds)

    def _place(self, ids: Sequence[int], days: Sequence[int], groups: Sequence[int]) -> None:
        self.slots.assign(np.array(ids, np.int64), len(self) + np.arange(len(ids)))
        self._phrases.clear()
        self.ids.extend(ids)
        self.days.extend(days)
        self.groups.extend(groups)

    def freeze(self, slots: Array) -> Frozen:
        """Return the documents at `slots` as plain data, in this order and with no trace of any
        other.
        """
        places = np.full(len(self), ABSENT, np.int32)
        places[slots] = np.arange(len(slots))
        postings, sizes = self.postings(range(len(self._postings)))
        new_slots = places.take(postings["slot"])
        kept = new_slots != ABSENT
        postings = postings[kept]
        postings["slot"] = new_slots[kept]
        sizes = np.bincount(
            np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[kept], minlength=len(sizes)
        )
        arrays = {name: column.values.take(slots) for name, column in self._measures().items()}
        terms = list(compress(self.lexicon.terms, sizes.tolist()))
        return Frozen(terms, arrays | {"postings": postings, "sizes": sizes[sizes > 0]})

    def thaw(
        self, frozen: Frozen, ids: Sequence[int], *, days: Sequence[int], groups: Sequence[int]
    ) -> None:
        """Fill an empty index from `frozen`, with the same result as `add` of the texts that were
        frozen.
        """
        self._place(ids, days, groups)
        self.lexicon.learn(frozen.terms)
        for name, column in self._measures().items():
            column.extend(frozen.arrays[name])
        data = frozen.arrays["postings"].tobytes()
        edges = [0, *(frozen.arrays["sizes"].cumsum() * POSTING.itemsize).tolist()]
        self._postings = [data[start:end] for start, end in pairwise(edges)]

    def _measures(self) -> dict[str, Column]:
        """Return, by name, the columns that come from a document's texts."""
        return {
            "lengths": self.lengths,
            "word_counts": self.word_counts,
            "keyword_counts": self.keyword_counts,
            "answer_kinds": self.answer_kinds,
        }

    def _post(self, packed: Array) -> None:
        """Turn a batch's occurrences into one posting for each term and document."""
        packed.sort()
        firsts = _run_starts(_DOCUMENT.and_above(packed))
        counts = np.add.reduceat(self._field_weights[_FIELD.get(packed)], firsts)
        packed = packed[firsts]
        rows = np.empty(len(firsts), POSTING)
        rows["slot"] = len(self) + _DOCUMENT.get(packed)
        rows["count"] = np.minimum(counts / COUNT_STEP, _HIGHEST_COUNT)
        rows["position"] = _POSITION.get(packed)
        starts = _run_starts(_TERM.and_above(packed))
        edges = [*(starts * POSTING.itemsize).tolist(), rows.nbytes]
        data = rows.tobytes()
        self._postings += [b""] * (len(self.lexicon.terms) - len(self._postings))
        for term, (start, end) in zip(
            _TERM.get(packed[starts]).tolist(), pairwise(edges), strict=True
        ):
            if isinstance(held := self._postings[term], bytes) and len(held) > _FEW_POSTINGS:
                self._postings[term] = bytearray(held)
            self._postings[term] += data[start:end]

    def postings(self, forms: Sequence[int | PhraseIds]) -> tuple[Array, Array]:
        """Return the postings of several terms or phrases end to end, and how many each has."""
        lists = [
            self._postings[form] if isinstance(form, int) else self._phrase_postings(form)
            for form in forms
        ]
        return np.frombuffer(b"".join(lists), POSTING), np.fromiter(
            map(len, lists), np.intp
        ) // POSTING.itemsize

    def _phrase_postings(self, phrase: PhraseIds) -> bytes:
        """Estimate a phrase's postings: the index keeps only a word's first position, and none
        among keywords.
        """
        if phrase not in self._phrases:
            if len(self._phrases) >= _REMEMBERED_PHRASES:
                self._phrases.clear()
            found, *others = sorted((self.postings(word)[0] for word in phrase), key=len)
            for other in others:
                positions = np.full(len(self), -NOWHERE, np.int32)
                positions[other["slot"]] = other["position"]
                theirs = positions.take(found["slot"])
                is_aside = (theirs >= 0) & (np.maximum(theirs, found["position"]) == ASIDE)
                found = found[is_aside | (abs(theirs - found["position"]) <= _PHRASE_SPAN)]
            self._phrases[phrase] = found.tobytes()
        return self._phrases[phrase]


def _run_starts(ordered: Array) -> Array:
    return np.flatnonzero(np.concatenate(([len(ordered) > 0], ordered[1:] != ordered[:-1])))
