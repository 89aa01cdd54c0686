"""English and Portuguese stems, for words that have already lost their accents."""

import re
import threading
from collections.abc import Sequence

import snowballstemmer

from mini_tars.search.language.words import BASE_FORMS

# Snowball's Portuguese rules look for accented endings, so those accents are put back first.
_ACCENTED = {
    "coes": "ção",
    "cao": "ção",
    "oes": "ão",
    "aos": "ão",
    "aes": "ão",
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
_ENDINGS = tuple(_ACCENTED)
_ENDING = re.compile(rf"(?<=\w\w)(?:{'|'.join(_ENDINGS)})$|(?<=\w)(?:ao|aos|aes)$")
_JOINER = re.compile(r"[-_](?:(?<=[a-z].)|(?=[a-z]))")  # next to a letter

# `snowballstemmer` gives PyStemmer's stemmers where that is installed. They are the same, in C.
_ENGLISH = snowballstemmer.stemmer("english")
_PORTUGUESE = snowballstemmer.stemmer("portuguese")
# Each word is stemmed once, so PyStemmer's cache would only cost time.
_ENGLISH.maxCacheSize = _PORTUGUESE.maxCacheSize = 0
_STEMMER_LOCK = threading.Lock()  # a stemmer has state


def stems(words: Sequence[str], *, irregular: bool = True) -> tuple[list[str], list[str]]:
    """Return the English stems and the Portuguese ones.

    `parse_invoice` stems as `parseinvoice` does.
    """
    if irregular:
        words = [BASE_FORMS.get(word, word) for word in words]
    # Few words need either pattern, and asking first is much quicker than trying it.
    joined = [word if word.isalnum() else _JOINER.sub("", word) for word in words]
    accented = []
    for word in joined:
        if word.endswith(_ENDINGS):
            word = _ENDING.sub(_accented, word)
        accented.append(word)
    with _STEMMER_LOCK:
        return _ENGLISH.stemWords(joined), _PORTUGUESE.stemWords(accented)


def _accented(ending: re.Match[str]) -> str:
    return _ACCENTED[ending[0]]
