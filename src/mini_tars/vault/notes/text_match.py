"""Finding a passage that was copied from a note, where the copy may differ in ways that no reader
sees.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import accumulate, islice

from mini_tars.vault.notes.markdown import Span

_CHARACTER = re.compile(r"\r\n|.", re.DOTALL)
_LOOKS_LIKE = {"\r\n": "\n", "\r": "\n", "\u00a0": " ", "\u2007": " ", "\u202f": " "}


def places(text: str, passage: str) -> list[Span]:
    """Return up to two spans of `passage` in `text`, even overlapping, by the strictest comparison
    that finds any.
    """
    if exact := list(islice(_occurrences(text, passage), 2)):
        return exact
    for fold in (_with_plain_line_break, _as_seen):
        if found := list(islice(_folded_occurrences(text, passage, fold), 2)):
            return found
    return []


def _with_plain_line_break(character: str) -> str:
    return "\n" if character == "\r\n" else character


def _as_seen(character: str) -> str:
    return _LOOKS_LIKE.get(character) or unicodedata.normalize("NFD", character)


def _occurrences(text: str, passage: str) -> Iterator[Span]:
    start = -1
    while (start := text.find(passage, start + 1)) >= 0:
        yield start, start + len(passage)


def _folded_occurrences(text: str, passage: str, fold: Callable[[str], str]) -> Iterator[Span]:
    """Yield the spans that match once both texts are folded.

    Letters stay whole: `revisa` is not in `revisão`.
    """
    characters = _CHARACTER.findall(text)
    pieces = list(map(fold, characters))
    folded, wanted = "".join(pieces), "".join(map(fold, _CHARACTER.findall(passage)))
    if wanted not in folded:
        return
    in_text = dict(
        zip(
            accumulate(map(len, pieces), initial=0),
            accumulate(map(len, characters), initial=0),
            strict=True,
        )
    )
    for start, end in _occurrences(folded, wanted):
        accent_follows = end < len(folded) and unicodedata.combining(folded[end])
        if start in in_text and end in in_text and not accent_follows:
            yield in_text[start], in_text[end]
