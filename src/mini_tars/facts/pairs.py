"""Telling which facts on one subject say the same, or disagree in a name or a number."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from mini_tars.facts import anchors
from mini_tars.models import Fact
from mini_tars.search.language import answers
from mini_tars.search.language.analysis import WORD, terms
from mini_tars.search.language.stemming import stems

_SAME_WORDING = 0.8  # the share of two texts' words that both have
# enough for facts that are each other's closest, and have the same names and numbers
_REWORDED = 0.6
_CLEARLY_ONE_SUBJECT = 1.0  # a score of `similar`
_FILE_PATH = re.compile(r"(?<!\S)[^\s/]*+/\S*\.\w\S*")


class _Statement(NamedTuple):
    """The stems of a text's words.

    Its paths are left out: they say where a thing is, and not what is said of it.
    """

    words: set[str]
    names: set[str]
    # the names such as MAX_SIZE, whole; one that ends the text is a value, and not a subject
    identifiers: set[str]
    numbers: set[str]  # and times
    announces_change: bool


def repeats_and_conflicts(
    candidates: Iterable[tuple[Fact, Fact, float]],
) -> Iterator[tuple[Fact, Fact]]:
    """Yield the candidates that repeat or contradict each other.

    They come with their scores, the highest first.
    """
    read, met = cache(_read), set[int]()
    for older, newer, score in candidates:
        are_closest = met.isdisjoint((older.id, newer.id))
        met.update((older.id, newer.id))
        if _repeat_or_conflict(read(older.text), read(newer.text), score, are_closest=are_closest):
            yield older, newer


def _repeat_or_conflict(
    old: _Statement, new: _Statement, score: float, *, are_closest: bool
) -> bool:
    if old.identifiers - new.identifiers and new.identifiers - old.identifiers:
        return False  # each is about a setting or a function of its own
    values = (old.names | old.numbers) - new.words | (new.names | new.numbers) - old.words
    in_name = bool(old.names - new.words and new.names - old.words)
    in_number = bool(old.numbers - new.words and new.numbers - old.words)
    if not (in_name or in_number or (values and new.announces_change)):
        return _shared(old.words, new.words) >= (
            _REWORDED if are_closest and not values else _SAME_WORDING
        )
    if are_closest and score >= _CLEARLY_ONE_SUBJECT:
        return True
    # Where a name and a number both differ, the name is usually the subject.
    return (
        not (in_name and in_number)
        and _shared(old.words - values, new.words - values) >= _SAME_WORDING
    )


def _shared(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def _read(text: str) -> _Statement:
    text = _FILE_PATH.sub(" ", text)
    words, names = _words(text), anchors.names_in(text)
    return _Statement(
        words=_stems(words),
        names=_stems(_words(" ".join(names))),
        identifiers={
            name.lower() for name in names if "_" in name and not text.rstrip(" `.").endswith(name)
        },
        numbers=_stems(
            [word for word in words if answers.given_by(word) & (answers.NUMBER | answers.TIME)]
        ),
        announces_change=answers.CHANGE in map(answers.given_by, words),
    )


def _words(text: str) -> list[str]:
    return [term for term, role in terms(text) if role == WORD]


def _stems(words: list[str]) -> set[str]:
    return set(stems(words)[0])
