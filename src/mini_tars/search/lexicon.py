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
_SHORTEST_HASH = 7
_REMEMBERED_TERMS = 5_000
_FEW_TERMS = 200  # up to this many new terms are inserted one by one, and more are sorted in
_AFTER_ANY_LETTER = chr(0x10FFFF)

_SURE_LETTERS = 6  # "postgres" surely means PostgreSQL, and "port" does not mean a portal

PhraseIds = tuple[tuple[int, ...], ...]  # for each word of a phrase, the ids of its forms


class Form(NamedTuple):
    """How well an indexed term or phrase stands for a query term."""

    likeness: float  # how much of a match it is, for the order
    sureness: float  # and for the weak flag
    is_synonym: bool = False


Forms = dict[int | PhraseIds, Form]  # by term id
_ITSELF = Form(1.0, 1.0)


class _ByStem:
    """Term ids by stem, in little memory: most terms are their own stem, and most other stems have
    one term.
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
            if stem != term and self._first.setdefault(stem, term_id := self._ids[term]) != term_id:
                self._others[stem].append(term_id)

    def ids(self, stem: str) -> list[int]:
        found = [self._first[stem], *self._others.get(stem, ())] if stem in self._first else []
        itself = self._ids.get(stem)
        return [itself, *found] if itself is not None and self._is_own_stem[itself] else found


class Lexicon:
    """An index's terms, numbered, and filed by stem, by beginning and by their two ends.

    `learn` takes the terms in. A search then asks for a query term's `forms`, and for `guesses` if
    none is found.
    """

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.ids: dict[str, int] = {}
        self.terms: list[str] = []
        self.answer_kinds = Column(np.uint8)
        self._known_forms: dict[tuple[str, str | None, tuple[str, ...]], Forms] = {}
        self._by_english, self._by_portuguese = _ByStem(self.ids), _ByStem(self.ids)
        self._in_order: list[str] = []  # `terms`, but for those learned since it was last asked
        # A slip of the finger spoils at most one end of a word, so only words that share an end are
        # compared.
        self._by_first: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        self._by_last: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        self._filed = 0  # how many terms have been filed in those two

    def learn(self, terms: list[str]) -> None:
        new = [term for term in dict.fromkeys(terms) if term not in self.ids]
        if not new:
            return
        self.ids.update(zip(new, count(len(self.ids))))
        english, portuguese = stems(new, irregular=self._weights.irregular_forms)
        self._by_english.add(new, english)
        shared = [
            theirs if theirs == own else own
            for theirs, own in zip(english, portuguese, strict=True)
        ]
        self._by_portuguese.add(new, shared)  # one string, where the two are equal
        self.terms += new
        self._known_forms.clear()
        self.answer_kinds.extend(list(map(answers.given_by, new)))

    def forms(self, term: str, language: str | None, senses: tuple[str, ...] = ()) -> Forms:
        """Return the term itself, its inflections, words that begin alike, and the thesaurus's
        words for `senses`.
        """
        key = term, language, senses
        if key not in self._known_forms:
            if len(self._known_forms) >= _REMEMBERED_TERMS:
                self._known_forms.clear()
            forms = self._forms(term, language)
            for related, form in self._related(senses).items() if senses else ():
                own = forms.get(related)
                if not own or (own.sureness, own.likeness) < (form.sureness, form.likeness):
                    forms[related] = form
            self._known_forms[key] = forms
        return self._known_forms[key]

    def _forms(self, term: str, language: str | None) -> Forms:
        weights = self._weights
        found: Forms = {}
        for other in self._akin(term) if weights.same_beginning else ():
            likeness = weights.same_beginning * _overlap(term, other)
            is_sure = not term.isalpha() or min(len(term), len(other)) >= _SURE_LETTERS
            found[self.ids[other]] = self._form(likeness) if is_sure else Form(likeness, 0)
        [english], [portuguese] = stems([term], irregular=weights.irregular_forms)
        inflected = {"en": self._by_english.ids(english), "pt": self._by_portuguese.ids(portuguese)}
        for name, numbers in inflected.items():
            # The other language's rules join "car" to "care", but also "deploys" to "deploy" in
            # Portuguese.
            form = self._form(
                weights.same_stem if language in (name, None) else weights.other_language
            )
            for number in numbers:
                found[number] = max(form, found.get(number, form))
        return found | self.itself(term)

    def _form(self, likeness: float) -> Form:
        return Form(likeness, min(likeness / self._weights.same_stem, 1))

    def _related(self, senses: tuple[str, ...]) -> Forms:
        weights = self._weights
        worth = {
            Relation.SYNONYM: Form(weights.synonym, 1, True),
            Relation.MEMBER: Form(weights.member, 1),
            Relation.KIND: Form(weights.kind, 0),
        }
        found: Forms = {}
        for sense in senses:
            for phrase, relation in thesaurus.related(sense).items():
                if form := worth.get(relation):
                    for key in self._spelled(phrase, inflected=relation is not Relation.MEMBER):
                        found[key] = max(form, found.get(key, form))
        return found

    def rivals(self, senses: tuple[str, ...]) -> list[int | PhraseIds]:
        """Return the keys of a product's rivals, which are the other members of its kinds."""
        related = (each for sense in senses for each in thesaurus.related(sense).items())
        rivals = (phrase for phrase, relation in related if relation is Relation.RIVAL)
        return [key for phrase in rivals for key in self._spelled(phrase, inflected=False)]

    def _spelled(self, phrase: Phrase, *, inflected: bool) -> Sequence[int | PhraseIds]:
        """Return the ids of a word's forms, or one key for a phrase, or nothing if a word of it was
        never seen.
        """
        words = []
        for text, english, portuguese in phrase:
            if inflected:
                ids = {*self._by_english.ids(english), *self._by_portuguese.ids(portuguese)}
            else:
                ids = {self.ids[text]} if text in self.ids else set()
            if not ids:
                return ()
            words.append(tuple(sorted(ids)))
        return words[0] if len(words) == 1 else [tuple(words)]

    def itself(self, term: str) -> Forms:
        """Return the exact term as its only form, or nothing if it was never seen."""
        return {self.ids[term]: _ITSELF} if term in self.ids else {}

    def guesses(self, term: str) -> Forms:
        """Return the terms that `term`, which matches nothing, may be a misspelling or the first
        letters of.
        """
        if not (weight := self._weights.guess):
            return {}
        if len(term) == _SHORTEST_BEGINNING and term.isalpha():
            longer = self._beginning_with(term)
            return {self.ids[other]: Form(weight * _overlap(term, other), 0) for other in longer}
        found = self.spelled_like(term, edits=0 if len(term) < 5 else 1 if len(term) < 9 else 2)
        return {self.ids[other]: self._form(weight) for other in found}

    def spelled_like(self, term: str, *, edits: int) -> list[str]:
        """Return the other words within `edits` changes of `term`, nearest first."""
        if not edits or not term.isalpha():
            return []
        from rapidfuzz import process  # slow to load, and many processes never need it
        from rapidfuzz.distance import OSA

        self._file_by_ends()
        near: set[tuple[float, str]] = set()
        for length in range(len(term) - edits, len(term) + edits + 1):
            for words in (
                self._by_first.get((term[0], length)),
                self._by_last.get((term[-2:], length)),
            ):
                matches = process.extract(
                    term, words or (), scorer=OSA.distance, score_cutoff=edits, limit=None
                )
                near.update((distance, word) for word, distance, _ in matches if distance)
        return [word for _, word in sorted(near)]

    def _file_by_ends(self) -> None:
        """File new words by their first and last letters.

        This waits for a misspelling, which may never come.
        """
        for term in filter(str.isalpha, self.terms[self._filed :]):
            self._by_first[term[0], len(term)].append(term)
            self._by_last[term[-2:], len(term)].append(term)
        self._filed = len(self.terms)

    def _akin(self, term: str) -> list[str]:
        # 1.2 begins 1.2.3 and a short hash a long one, but 412 does not begin 4123
        if not term.isalpha():
            start = term if len(term) >= _SHORTEST_HASH and not term.isdigit() else term + "."
        elif len(term) > _SHORTEST_BEGINNING:
            start = term[:_SHARED_LETTERS]
        else:
            return []
        return self._beginning_with(start) if len(term) >= _SHORTEST_BEGINNING else []

    def _beginning_with(self, start: str) -> list[str]:
        in_order, new = self._in_order, self.terms[len(self._in_order) :]
        if len(new) > _FEW_TERMS:
            in_order[:] = sorted(in_order + new)
        else:
            for term in new:
                insort(in_order, term)
        return in_order[
            bisect_left(in_order, start) : bisect_left(in_order, start + _AFTER_ANY_LETTER)
        ]


def _overlap(one: str, other: str) -> float:
    shared = len(one)
    while not other.startswith(one[:shared]):
        shared -= 1
    return 2 * shared / (len(one) + len(other))
