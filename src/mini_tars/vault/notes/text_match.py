"""Finding a passage that was copied from a note.

The copy may differ in ways that no reader sees.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import accumulate, islice

from mini_tars.vault.notes.markdown import Span

_CHARACTER = re.compile(r"\r\n|.", re.DOTALL)
_LOOKS_LIKE = {"\r\n": "\n", "\r": "\n", "\u00a0": " ", "\u2007": " ", "\u202f": " "}


def places(text: str, passage: str) -> list[Span]:
    """Return up to two spans of `passage` in `text`, by the strictest comparison that finds any.

    They may overlap.
    """
    return (
        _first_two(_occurrences(text, passage))
        or _first_two(_folded_occurrences(text, passage, _with_plain_line_break))
        or _first_two(_folded_occurrences(text, passage, _as_seen))
    )


def _first_two(spans: Iterator[Span]) -> list[Span]:
    return list(islice(spans, 2))


def _with_plain_line_break(character: str) -> str:
    return "\n" if character == "\r\n" else character


def _as_seen(character: str) -> str:
    return _LOOKS_LIKE.get(character) or unicodedata.normalize("NFD", character)


def _occurrences(text: str, passage: str) -> Iterator[Span]:
    start = text.find(passage)
    while start >= 0:
        yield start, start + len(passage)
        start = text.find(passage, start + 1)


def _folded_occurrences(text: str, passage: str, fold: Callable[[str], str]) -> Iterator[Span]:
    """Yield the spans that match once both texts are folded.

    Letters stay whole: `revisa` is not in `revisão`.
    """
    characters = _CHARACTER.findall(text)
    pieces = [fold(character) for character in characters]
    folded = "".join(pieces)
    wanted = "".join(fold(character) for character in _CHARACTER.findall(passage))
    if wanted not in folded:
        return
    place_in_text = dict(zip(_boundaries(pieces), _boundaries(characters), strict=True))
    for start, end in _occurrences(folded, wanted):
        is_whole_characters = start in place_in_text and end in place_in_text
        accent_follows = end < len(folded) and unicodedata.combining(folded[end])
        if is_whole_characters and not accent_follows:
            yield place_in_text[start], place_in_text[end]


def _boundaries(pieces: list[str]) -> Iterator[int]:
    """Return where each piece starts once they are joined, and where the last one ends."""
    return accumulate(map(len, pieces), initial=0)
