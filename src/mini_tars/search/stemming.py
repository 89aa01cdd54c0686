"""Stems in both languages, for words that have already lost their accents."""

import re
from collections.abc import Sequence

import Stemmer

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


class Stems:
    """Holds Snowball's state, so each index has its own."""

    def __init__(self) -> None:
        self._english = Stemmer.Stemmer("english", 0)
        self._portuguese = Stemmer.Stemmer("portuguese", 0)

    def english(self, words: Sequence[str]) -> list[str]:
        return list(self._english.stemWords(words))

    def portuguese(self, words: Sequence[str]) -> list[str]:
        accented = _ENDING.sub(lambda ending: _ACCENTED[ending[0]], "\n".join(words)).split("\n")
        return list(self._portuguese.stemWords(accented))
