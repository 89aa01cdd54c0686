"""An append-only inverted index.

Documents take consecutive *slots*, and one added again takes a new slot. Each search says, with a
`View`, which slots exist for it. A *posting* says that one slot has one term.
"""

from collections.abc import Sequence
from itertools import chain, compress, pairwise
from typing import NamedTuple

import numpy as np

from mini_tars.search.column import Array, Column, run_numbers, run_places, run_starts
from mini_tars.search.language.analysis import PART, WORD, Term, piece_terms
from mini_tars.search.lexicon import FormKey, Lexicon, PhraseIds
from mini_tars.search.slots import ABSENT, Slots
from mini_tars.search.weights import Weights

POSTING = np.dtype(
    [
        ("slot", np.int32),
        ("count", np.uint16),  # of occurrences, weighted by field, in steps of `COUNT_STEP`
        ("position", np.uint16),  # of the first occurrence
    ]
)
COUNT_STEP = 0.5
NOWHERE = 0xFFFF  # the position of a term that is absent, or present only as part of a word
ASIDE = NOWHERE - 1  # and of one that is only among the document's keywords
DESCRIBED_FROM = 4  # words among the keywords

_HIGHEST_COUNT = np.iinfo(np.uint16).max
_FEW_POSTINGS = 64  # bytes
_REMEMBERED_PHRASES = 5_000
_PHRASE_SPAN = 2  # positions between the words of a phrase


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


class Frozen(NamedTuple):
    """The terms, postings and measures of some documents, as plain data that can be saved."""

    terms: list[str]
    arrays: dict[str, Array]


class _Occurrences(NamedTuple):
    """The terms of some texts, in order. Each array has an entry for each occurrence."""

    term_ids: Array
    roles: Array
    text_numbers: Array  # which of the texts it is in


class _Pieces(dict[str, int]):
    """A cache that numbers each distinct piece of text, and analyses it only once."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._waiting: list[list[Term]] = []  # the terms of the pieces that are not yet filed
        # The terms of all the pieces, end to end:
        self._term_ids = Column(np.int64)
        self._roles = Column(np.int8)
        # By piece, its run in those two:
        self._starts = Column(np.int64)
        self._sizes = Column(np.int64)

    def __missing__(self, piece: str) -> int:
        self._waiting.append(piece_terms(piece))
        number = len(self)
        self[piece] = number
        return number

    def analyse(self, texts: Sequence[str]) -> _Occurrences:
        pieces_by_text = [text.split() for text in texts]
        all_pieces = chain.from_iterable(pieces_by_text)
        piece_numbers = np.fromiter(map(self.__getitem__, all_pieces), np.int64)
        self._file_waiting_pieces()

        sizes = self._sizes.values[piece_numbers]
        places = run_places(self._starts.values[piece_numbers], sizes)
        text_of_piece = run_numbers([len(pieces) for pieces in pieces_by_text])
        return _Occurrences(
            term_ids=self._term_ids.values[places],
            roles=self._roles.values[places],
            text_numbers=np.repeat(text_of_piece, sizes),
        )

    def _file_waiting_pieces(self) -> None:
        terms_and_roles = list(chain.from_iterable(self._waiting))
        terms = [term for term, _ in terms_and_roles]
        self._lexicon.learn(terms)
        term_ids = self._lexicon.ids
        sizes = np.fromiter(map(len, self._waiting), np.int64)
        self._starts.extend(len(self._term_ids.values) + run_starts(sizes))
        self._sizes.extend(sizes)
        self._term_ids.extend([term_ids[term] for term in terms])
        self._roles.extend([role for _, role in terms_and_roles])
        self._waiting.clear()


class Index:
    """The postings of each term in the `lexicon`, and columns that describe each slot.

    `add` gives documents their slots, analyses their texts in batches, appends the postings, then
    measures them. A document has one text for each of the `fields`, which are weights in steps of
    `COUNT_STEP`. The text of `keywords_field` is about the document and no part of it: it adds
    nothing to its length.
    """

    def __init__(
        self, fields: Sequence[float], weights: Weights, keywords_field: int | None = None
    ) -> None:
        self._field_weights = np.array(fields)
        self._keywords_field = keywords_field
        self.weights = weights
        self.lexicon = Lexicon(weights)
        self.slots = Slots()
        # By slot:
        self.ids = Column(np.int64)
        self.days = Column(np.int32)
        self.groups = Column(np.int64)
        self.lengths = Column(np.float32)  # in terms, weighted by field
        self.word_counts = Column(np.int32)
        self.keyword_counts = Column(np.int32)
        self.answer_kinds = Column(np.uint8)  # the flags of `language.answers`
        # By term id. They start as `bytes`, which are smaller, since most terms are never added to.
        self._postings: list[bytes | bytearray] = []
        self._phrases: dict[PhraseIds, bytes] = {}

    def __len__(self) -> int:
        return len(self.lengths.values)

    # Filling it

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
        self._give_slots(ids, days, groups)
        pieces = _Pieces(self.lexicon)
        field_count = len(self._field_weights)
        batch_size = _BATCH_TEXTS // field_count
        for start in range(0, len(ids), batch_size):
            end = min(start + batch_size, len(ids))
            occurrences = pieces.analyse(texts[start * field_count : end * field_count])
            self._add_batch(occurrences, end - start)

    def _give_slots(self, ids: Sequence[int], days: Sequence[int], groups: Sequence[int]) -> None:
        self.slots.assign(np.array(ids, np.int64), len(self) + np.arange(len(ids)))
        self._phrases.clear()
        self.ids.extend(ids)
        self.days.extend(days)
        self.groups.extend(groups)

    def _add_batch(self, occurrences: _Occurrences, size: int) -> None:
        """Append the postings and the measures of `size` documents."""
        # These arrays have an entry for each occurrence. A document is its place in the batch.
        term_ids, roles, text_numbers = occurrences
        documents, fields = np.divmod(text_numbers, len(self._field_weights))
        is_keyword = fields == self._keywords_field
        is_word = roles == WORD

        document_starts = run_starts(np.bincount(documents, minlength=size))
        positions = np.minimum(np.arange(len(documents)) - document_starts[documents], ASIDE - 1)
        positions[is_keyword] = ASIDE
        positions[roles == PART] = NOWHERE
        self._post(
            _TERM.put(term_ids)
            | _DOCUMENT.put(documents)
            | _POSITION.put(positions)
            | _FIELD.put(fields)
        )

        self.lengths.extend(np.bincount(documents, self._field_weights[fields] * ~is_keyword, size))
        self.word_counts.extend(np.bincount(documents[is_word & ~is_keyword], minlength=size))
        self.keyword_counts.extend(np.bincount(documents[is_word & is_keyword], minlength=size))
        kinds = self.lexicon.answer_kinds.values[term_ids] * ~is_keyword
        is_answer = kinds > 0
        kinds_by_document = np.zeros(size, np.uint8)
        np.bitwise_or.at(kinds_by_document, documents[is_answer], kinds[is_answer])
        self.answer_kinds.extend(kinds_by_document)

    def _post(self, packed: Array) -> None:
        """Turn a batch's packed occurrences into one posting for each term and document."""
        packed.sort()
        posting_starts = _where_value_changes(_DOCUMENT.and_above(packed))
        counts = np.add.reduceat(self._field_weights[_FIELD.get(packed)], posting_starts)
        first_occurrences = packed[posting_starts]
        postings = np.empty(len(posting_starts), POSTING)
        postings["slot"] = len(self) + _DOCUMENT.get(first_occurrences)
        postings["count"] = np.minimum(counts / COUNT_STEP, _HIGHEST_COUNT)
        postings["position"] = _POSITION.get(first_occurrences)

        term_starts = _where_value_changes(_TERM.and_above(first_occurrences))
        term_ids = _TERM.get(first_occurrences[term_starts]).tolist()
        data = postings.tobytes()
        edges = [*(term_starts * POSTING.itemsize).tolist(), len(data)]
        self._postings += [b""] * (len(self.lexicon.terms) - len(self._postings))
        for term_id, (start, end) in zip(term_ids, pairwise(edges), strict=True):
            held = self._postings[term_id]
            if isinstance(held, bytes) and len(held) > _FEW_POSTINGS:
                self._postings[term_id] = bytearray(held)
            self._postings[term_id] += data[start:end]

    # Saving and loading it

    def freeze(self, slots: Array) -> Frozen:
        """Return the documents at `slots` as plain data, in this order, with no trace of others."""
        new_slot_of = np.full(len(self), ABSENT, np.int32)
        new_slot_of[slots] = np.arange(len(slots))
        postings, sizes = self.all_postings()
        new_slots = new_slot_of.take(postings["slot"])
        is_kept = new_slots != ABSENT
        postings = postings[is_kept]
        postings["slot"] = new_slots[is_kept]

        term_ids = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[is_kept]
        kept_sizes = np.bincount(term_ids, minlength=len(sizes))
        kept_terms = list(compress(self.lexicon.terms, kept_sizes.tolist()))
        arrays = {name: column.values.take(slots) for name, column in self._measures().items()}
        arrays["postings"] = postings
        arrays["sizes"] = kept_sizes[kept_sizes > 0]
        return Frozen(kept_terms, arrays)

    def thaw(
        self, frozen: Frozen, ids: Sequence[int], *, days: Sequence[int], groups: Sequence[int]
    ) -> None:
        """Fill an empty index from `frozen`, just as `add` of the frozen texts would."""
        self._give_slots(ids, days, groups)
        self.lexicon.learn(frozen.terms)
        for name, column in self._measures().items():
            column.extend(frozen.arrays[name])
        data = frozen.arrays["postings"].tobytes()
        ends = frozen.arrays["sizes"].cumsum() * POSTING.itemsize
        self._postings = [data[start:end] for start, end in pairwise([0, *ends.tolist()])]

    def _measures(self) -> dict[str, Column]:
        """Return, by name, the columns that come from a document's texts."""
        return {
            "lengths": self.lengths,
            "word_counts": self.word_counts,
            "keyword_counts": self.keyword_counts,
            "answer_kinds": self.answer_kinds,
        }

    # Asking it

    def are_described(self, slots: Array) -> Array:
        """Tell which of `slots` have real keywords, rather than a tag or two."""
        return np.asarray(self.keyword_counts.values.take(slots) >= DESCRIBED_FROM)

    def how_many_have(self, term_id: int) -> int:
        """Return how many slots have the term, hidden ones included."""
        return len(self._postings[term_id]) // POSTING.itemsize

    def slots_having(self, keys: Sequence[FormKey]) -> Array:
        """Return the slots that have any of these terms or phrases. A slot may come repeatedly."""
        postings, _ = self.postings(keys)
        return postings["slot"]

    def all_postings(self) -> tuple[Array, Array]:
        """Return the `postings` of every term, in the order of their ids."""
        return self.postings(range(len(self._postings)))

    def postings(self, keys: Sequence[FormKey]) -> tuple[Array, Array]:
        """Return the postings of several terms or phrases end to end, and how many each has."""
        runs = []
        for key in keys:
            if isinstance(key, int):
                runs.append(self._postings[key])
            else:
                runs.append(self._phrase_postings(key))
        sizes = np.fromiter(map(len, runs), np.intp) // POSTING.itemsize
        return np.frombuffer(b"".join(runs), POSTING), sizes

    def _phrase_postings(self, phrase: PhraseIds) -> bytes:
        if phrase not in self._phrases:
            if len(self._phrases) >= _REMEMBERED_PHRASES:
                self._phrases.clear()
            self._phrases[phrase] = self._estimate_phrase(phrase).tobytes()
        return self._phrases[phrase]

    def _estimate_phrase(self, phrase: PhraseIds) -> Array:
        """Return the postings of a phrase's rarest word that have its other words near.

        It is an estimate: the index keeps only a word's first position, and none among keywords.
        """
        postings_by_word = [self.postings(word)[0] for word in phrase]
        rarest, *commoner = sorted(postings_by_word, key=len)
        for postings in commoner:
            position_by_slot = np.full(len(self), -NOWHERE, np.int32)
            position_by_slot[postings["slot"]] = postings["position"]
            positions = position_by_slot.take(rarest["slot"])
            is_near = abs(positions - rarest["position"]) <= _PHRASE_SPAN
            is_aside = (positions >= 0) & (np.maximum(positions, rarest["position"]) == ASIDE)
            rarest = rarest[is_near | is_aside]
        return rarest


def _where_value_changes(ordered: Array) -> Array:
    """Return the first place of each distinct value in a sorted array."""
    has_first = len(ordered) > 0
    differs_from_previous = ordered[1:] != ordered[:-1]
    return np.flatnonzero(np.concatenate(([has_first], differs_from_previous)))
