"""The terms that an index has seen, and which of them a query term may stand for."""

from collections import defaultdict

from mini_tars.search.stemming import Stems

SAME_STEM = 0.9


class Lexicon:
    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self.terms: list[str] = []
        self._stems = Stems()
        self._by_english: defaultdict[str, list[int]] = defaultdict(list)
        self._by_portuguese: defaultdict[str, list[int]] = defaultdict(list)

    def learn(self, terms: list[str]) -> None:
        new = [term for term in dict.fromkeys(terms) if term not in self.ids]
        if not new:
            return
        numbers = list(range(len(self.terms), len(self.terms) + len(new)))
        self.ids.update(zip(new, numbers, strict=True))
        self.terms += new
        for number, stem in zip(numbers, self._stems.english(new), strict=True):
            self._by_english[stem].append(number)
        for number, stem in zip(numbers, self._stems.portuguese(new), strict=True):
            self._by_portuguese[stem].append(number)

    def forms(self, term: str) -> dict[int, float]:
        """The ids of the terms that match `term`, each with how much of a match it is."""
        english = self._by_english.get(self._stems.english([term])[0], [])
        portuguese = self._by_portuguese.get(self._stems.portuguese([term])[0], [])
        found = dict.fromkeys(english + portuguese, SAME_STEM)
        if term in self.ids:
            found[self.ids[term]] = 1.0
        return found
