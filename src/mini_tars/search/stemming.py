"""Stems in both languages, for words that have already lost their accents."""

import re
from collections.abc import Sequence

import Stemmer

from mini_tars.search.words import BASE_FORMS

# Snowball's Portuguese rules look for accented endings, so those accents are put back first.
_ACCENTED = {
    "coes": "ção",
    "cao": "ção",
    "oes": "ão",
    "aos": "ão",
    "ao": "ão",
    "aveis": "ável",
    "avel": "ável",
    "iveis": "ível",
    "ivel": "ível",
    "encias": "ência",
    "encia": "ência",
    "ancias": "ância",
    "ancia": "ância",
    "avamos": "ávamos",
    "iamos": "íamos",
    # Plurals that Snowball does not join to their singular.
    "ais": "al",
    "eis": "el",
    "ns": "m",
}
_ENDING = re.compile(rf"(?<=\w\w)(?:{'|'.join(_ACCENTED)})$", re.MULTILINE)
_JOINER = re.compile(r"[-_](?:(?<=[a-z].)|(?=[a-z]))")


class Stems:
    """Holds Snowball's state, so each index has its own."""

    def __init__(self) -> None:
        self._english = Stemmer.Stemmer("english", 0)
        self._portuguese = Stemmer.Stemmer("portuguese", 0)

    def of(self, words: Sequence[str]) -> tuple[list[str], list[str]]:
        """The English stems and the Portuguese ones. `parse_invoice` stems as `parseinvoice` does."""
        joined = _JOINER.sub("", "\n".join(BASE_FORMS.get(word, word) for word in words))
        accented = _ENDING.sub(lambda ending: _ACCENTED[ending[0]], joined)
        return self._english.stemWords(joined.split("\n")), self._portuguese.stemWords(accented.split("\n"))
