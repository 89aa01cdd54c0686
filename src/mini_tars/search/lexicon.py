"""The terms that an index has seen, and which of them a query term may stand for."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from operator import eq
from typing import NamedTuple

import numpy as np

from mini_tars.search.column import Column
from mini_tars.search.language import answers, thesaurus
from mini_tars.search.language.stemming import stems
from mini_tars.search.language.thesaurus import Phrase, Relation
from mini_tars.search.weights import Weights

_SHORTEST_BEGINNING = 3
_SHARED_LETTERS = 5  # two words that begin with this many of the same letters are akin
_SURE_LETTERS = 6  # "postgres" surely means PostgreSQL, and "port" does not mean a portal
_SHORTEST_HASH = 7
_ONE_SLIP_FROM = 5  # letters in a word that is guessed to be misspelled
_TWO_SLIPS_FROM = 9
_REMEMBERED_TERMS = 5_000
_FEW_TERMS = 200  # up to this many new terms are inserted one by one, and more are sorted in
_AFTER_ANY_LETTER = chr(0x10FFFF)

PhraseIds = tuple[tuple[int, ...], ...]  # for each word of a phrase, the ids of its forms
FormKey = int | PhraseIds  # a term's id, or a phrase


class Form(NamedTuple):
    """How well an indexed term or phrase stands for a query term."""

    likeness: float  # how much of a match it is, for the order
    sureness: float  # and for the weak flag
    is_synonym: bool = False


Forms = dict[FormKey, Form]
_ITSELF = Form(likeness=1.0, sureness=1.0)


class _ByStem:
    """Term ids by stem.

    It takes little memory: most terms are their own stem, and most other stems have one term.
    """

    def __init__(self, ids: dict[str, int]) -> None:
        self._ids = ids
        self._is_own_stem = bytearray()  # by term id
        self._first: dict[str, int] = {}
        self._others: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, terms: list[str], their_stems: list[str]) -> None:
        """File the newest `terms`, which are in the order of their ids, under their stems."""
        self._is_own_stem += bytes(map(eq, terms, their_stems))
        for term, stem in zip(terms, their_stems, strict=True):
            if stem == term:
                continue
            if stem in self._first:
                self._others[stem].append(self._ids[term])
            else:
                self._first[stem] = self._ids[term]

    def ids(self, stem: str) -> list[int]:
        """Return the ids of the terms that have this stem."""
        term_ids = []
        own_id = self._ids.get(stem)
        if own_id is not None and self._is_own_stem[own_id]:
            term_ids.append(own_id)
        if stem in self._first:
            term_ids.append(self._first[stem])
            term_ids += self._others.get(stem, ())
        return term_ids


class Lexicon:
    """An index's terms, numbered, and filed by stem, by beginning and by their two ends.

    `learn` takes the terms in. A search then asks for a query term's `forms`, and for `guesses` if
    none is found.
    """

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.ids: dict[str, int] = {}
        self.terms: list[str] = []  # by term id
        self.answer_kinds = Column(np.uint8)  # by term id
        self._known_forms: dict[tuple[str, str | None, tuple[str, ...]], Forms] = {}
        self._by_english = _ByStem(self.ids)
        self._by_portuguese = _ByStem(self.ids)
        self._sorted_terms: list[str] = []  # without those learned since it was last needed
        # A slip of the finger spoils at most one end of a word, so only words that share an end are
        # compared. The keys are the first letter or the last two, and the word's length.
        self._by_first: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        self._by_last: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        self._count_filed_by_ends = 0

    def learn(self, terms: list[str]) -> None:
        """Number and file those of `terms` that are new."""
        new = [term for term in dict.fromkeys(terms) if term not in self.ids]
        if not new:
            return
        self.ids.update(zip(new, count(len(self.ids))))
        english, portuguese = stems(new, irregular=self._weights.irregular_forms)
        for at, stem in enumerate(english):
            if portuguese[at] == stem:
                portuguese[at] = stem  # so that memory holds one string, and not two equal ones
        self._by_english.add(new, english)
        self._by_portuguese.add(new, portuguese)
        self.terms += new
        self._known_forms.clear()
        self.answer_kinds.extend([answers.given_by(term) for term in new])

    def forms(self, term: str, language: str | None, senses: tuple[str, ...] = ()) -> Forms:
        """Return all that may stand for a term.

        That is the term itself, its inflections, words that begin alike, and the thesaurus's words
        for its `senses`.
        """
        question = term, language, senses
        if question in self._known_forms:
            return self._known_forms[question]

        forms = self._own_forms(term, language)
        if senses:
            for key, related in self._related_forms(senses).items():
                own = forms.get(key)
                if not own or (own.sureness, own.likeness) < (related.sureness, related.likeness):
                    forms[key] = related
        if len(self._known_forms) >= _REMEMBERED_TERMS:
            self._known_forms.clear()
        self._known_forms[question] = forms
        return forms

    def itself(self, term: str) -> Forms:
        """Return the exact term as its only form, or nothing if it was never seen."""
        return {self.ids[term]: _ITSELF} if term in self.ids else {}

    def _own_forms(self, term: str, language: str | None) -> Forms:
        """Return the words that begin like a term, its inflections, and the term itself."""
        weights = self._weights
        forms = self._akin_forms(term) if weights.same_beginning else {}
        [english], [portuguese] = stems([term], irregular=weights.irregular_forms)
        inflections = {
            "en": self._by_english.ids(english),
            "pt": self._by_portuguese.ids(portuguese),
        }
        for stem_language, term_ids in inflections.items():
            # The other language's rules join "car" to "care", but also "deploys" to "deploy" in
            # Portuguese.
            is_own_language = language in (stem_language, None)
            form = self._form(weights.same_stem if is_own_language else weights.other_language)
            for term_id in term_ids:
                forms[term_id] = max(form, forms.get(term_id, form))
        return forms | self.itself(term)

    def _form(self, likeness: float) -> Form:
        """Return a form that is wholly sure if it is as alike as an inflection."""
        return Form(likeness, sureness=min(likeness / self._weights.same_stem, 1))

    # Terms that begin alike

    def _akin_forms(self, term: str) -> Forms:
        forms: Forms = {}
        for akin in self._akin_terms(term):
            likeness = self._weights.same_beginning * _shared_beginning(term, akin)
            is_sure = not term.isalpha() or min(len(term), len(akin)) >= _SURE_LETTERS
            forms[self.ids[akin]] = self._form(likeness) if is_sure else Form(likeness, sureness=0)
        return forms

    def _akin_terms(self, term: str) -> list[str]:
        if term.isalpha():
            if len(term) <= _SHORTEST_BEGINNING:
                return []
            return self._beginning_with(term[:_SHARED_LETTERS])
        if len(term) < _SHORTEST_BEGINNING:
            return []
        # 1.2 begins 1.2.3 and a short hash a long one, but 412 does not begin 4123.
        may_be_hash = len(term) >= _SHORTEST_HASH and not term.isdigit()
        return self._beginning_with(term if may_be_hash else term + ".")

    def _beginning_with(self, start: str) -> list[str]:
        new = self.terms[len(self._sorted_terms) :]
        if len(new) > _FEW_TERMS:
            self._sorted_terms = sorted(self._sorted_terms + new)
        else:
            for term in new:
                insort(self._sorted_terms, term)
        first = bisect_left(self._sorted_terms, start)
        end = bisect_left(self._sorted_terms, start + _AFTER_ANY_LETTER)
        return self._sorted_terms[first:end]

    # The thesaurus

    def _related_forms(self, senses: tuple[str, ...]) -> Forms:
        weights = self._weights
        form_by_relation = {
            Relation.SYNONYM: Form(weights.synonym, sureness=1, is_synonym=True),
            Relation.MEMBER: Form(weights.member, sureness=1),
            Relation.KIND: Form(weights.kind, sureness=0),
        }
        forms: Forms = {}
        for sense in senses:
            for phrase, relation in thesaurus.related(sense).items():
                if relation is Relation.RIVAL:
                    continue
                form = form_by_relation[relation]
                for key in self._keys_of(phrase, inflected=relation is not Relation.MEMBER):
                    forms[key] = max(form, forms.get(key, form))
        return forms

    def rivals(self, senses: tuple[str, ...]) -> list[FormKey]:
        """Return the keys of a product's rivals, which are the other members of its kinds."""
        keys: list[FormKey] = []
        for sense in senses:
            for phrase, relation in thesaurus.related(sense).items():
                if relation is Relation.RIVAL:
                    keys += self._keys_of(phrase, inflected=False)
        return keys

    def _keys_of(self, phrase: Phrase, *, inflected: bool) -> Sequence[FormKey]:
        """Return the ids of a single word's forms, or one key for a phrase of several words.

        Returns nothing if any of its words was never seen.
        """
        ids_by_word = []
        for text, english, portuguese in phrase:
            if inflected:
                ids = {*self._by_english.ids(english), *self._by_portuguese.ids(portuguese)}
            else:
                ids = {self.ids[text]} if text in self.ids else set()
            if not ids:
                return ()
            ids_by_word.append(tuple(sorted(ids)))
        if len(ids_by_word) == 1:
            return ids_by_word[0]
        return [tuple(ids_by_word)]

    # Misspellings

    def guesses(self, term: str) -> Forms:
        """Return the words that a term with no match may misspell, or be the first letters of."""
        weight = self._weights.guess
        if not weight:
            return {}
        if len(term) == _SHORTEST_BEGINNING and term.isalpha():
            return {
                self.ids[longer]: Form(weight * _shared_beginning(term, longer), sureness=0)
                for longer in self._beginning_with(term)
            }
        if len(term) < _ONE_SLIP_FROM:
            return {}
        edits = 1 if len(term) < _TWO_SLIPS_FROM else 2
        return {self.ids[word]: self._form(weight) for word in self.spelled_like(term, edits=edits)}

    def spelled_like(self, term: str, *, edits: int) -> list[str]:
        """Return the other words within `edits` changes of `term`, nearest first."""
        if not term.isalpha():
            return []
        from rapidfuzz import process  # slow to load, and many processes never need it
        from rapidfuzz.distance import OSA

        self._file_by_ends()
        candidates: list[str] = []
        for length in range(len(term) - edits, len(term) + edits + 1):
            candidates += self._by_first.get((term[0], length), ())
            candidates += self._by_last.get((term[-2:], length), ())
        matches = process.extract(
            term, candidates, scorer=OSA.distance, score_cutoff=edits, limit=None
        )
        near = {(distance, word) for word, distance, _ in matches if distance}
        return [word for _, word in sorted(near)]

    def _file_by_ends(self) -> None:
        """File new words by their first and last letters.

        This waits for a misspelling, which may never come.
        """
        for term in self.terms[self._count_filed_by_ends :]:
            if term.isalpha():
                self._by_first[term[0], len(term)].append(term)
                self._by_last[term[-2:], len(term)].append(term)
        self._count_filed_by_ends = len(self.terms)


def _shared_beginning(first: str, second: str) -> float:
    """Return the share of two words' letters that is in the beginning that they have in common."""
    shared = len(first)
    while not second.startswith(first[:shared]):
        shared -= 1
    return 2 * shared / (len(first) + len(second))
