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

# These two are shares of two texts' words that both have.
_SAME_WORDING = 0.8
_REWORDED = 0.6  # enough for facts that are each other's closest, with the same names and numbers

_CLEARLY_ONE_SUBJECT = 1.0  # a score of `similar`
_FILE_PATH = re.compile(r"(?<!\S)[^\s/]*+/\S*\.\w\S*")


class ScoredPair(NamedTuple):
    """The ids of two facts that the index finds similar, and how similar."""

    lower_id: int
    higher_id: int
    score: float


class Candidate(NamedTuple):
    """The facts of a `ScoredPair`."""

    older: Fact
    newer: Fact
    score: float


class _Statement(NamedTuple):
    """The stems of a text's words.

    Its paths are left out: they say where a thing is, and not what is said of it.
    """

    words: set[str]
    names: set[str]
    identifiers: set[str]  # the names such as MAX_SIZE, whole
    numbers: set[str]  # and times
    announces_change: bool


def repeats_and_conflicts(candidates: Iterable[Candidate]) -> Iterator[tuple[Fact, Fact]]:
    """Yield the candidates that repeat or contradict each other. They come highest score first."""
    statement_of = cache(_statement_of)
    met_ids: set[int] = set()
    for older, newer, score in candidates:
        are_closest = older.id not in met_ids and newer.id not in met_ids
        met_ids.update((older.id, newer.id))
        old = statement_of(older.text)
        new = statement_of(newer.text)
        if _repeat_or_conflict(old, new, score, are_closest=are_closest):
            yield older, newer


def _repeat_or_conflict(
    old: _Statement, new: _Statement, score: float, *, are_closest: bool
) -> bool:
    if old.identifiers - new.identifiers and new.identifiers - old.identifiers:
        return False  # each is about a setting or a function of its own
    only_in_old = (old.names | old.numbers) - new.words
    only_in_new = (new.names | new.numbers) - old.words
    unshared_values = only_in_old | only_in_new
    differ_in_name = bool(old.names - new.words and new.names - old.words)
    differ_in_number = bool(old.numbers - new.words and new.numbers - old.words)
    changes_a_value = bool(unshared_values) and new.announces_change

    may_conflict = differ_in_name or differ_in_number or changes_a_value
    if not may_conflict:
        enough = _REWORDED if are_closest and not unshared_values else _SAME_WORDING
        return _overlap(old.words, new.words) >= enough
    if are_closest and score >= _CLEARLY_ONE_SUBJECT:
        return True
    if differ_in_name and differ_in_number:
        return False  # the name is then usually the subject
    return _overlap(old.words - unshared_values, new.words - unshared_values) >= _SAME_WORDING


def _overlap(first: set[str], second: set[str]) -> float:
    """Return the share of two sets' words that both have, from 0 to 1."""
    return 2 * len(first & second) / max(len(first) + len(second), 1)


def _statement_of(text: str) -> _Statement:
    text = _FILE_PATH.sub(" ", text)
    words = _words_in(text)
    names = anchors.names_in(text)
    # An identifier that ends the text is a value, and not a subject.
    trimmed = text.rstrip(" `.")
    identifiers = {name.lower() for name in names if "_" in name and not trimmed.endswith(name)}
    numbers = [word for word in words if answers.is_number_or_time(word)]
    return _Statement(
        words=_stems_of(words),
        names=_stems_of(_words_in(" ".join(names))),
        identifiers=identifiers,
        numbers=_stems_of(numbers),
        announces_change=any(answers.given_by(word) == answers.CHANGE for word in words),
    )


def _words_in(text: str) -> list[str]:
    return [term for term, role in terms(text) if role == WORD]


def _stems_of(words: list[str]) -> set[str]:
    return set(stems(words)[0])
