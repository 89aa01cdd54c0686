"""The thesaurus: synonyms, kinds and members of kinds for a question's words, from `synonyms.txt`
and `kinds.txt`.

Hooks pay for loading it, so the files are only cut into entries. An entry is analysed when a word
begins like it.
"""

import os
import re
from collections import defaultdict
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from mini_tars.common.text import fold
from mini_tars.search.language.analysis import WORD, terms
from mini_tars.search.language.stemming import stems
from mini_tars.search.language.words import BASE_FORMS, LIGHT_WORDS, STOP_WORDS

_TOKEN = re.compile(r"[^\W_]+[+#]*")
_REMEMBERED_WORDS = 5_000
_START = 3  # letters that a word and its inflections share


class Relation(Enum):
    """What another entry is to the one that was said. The closer ones come first."""

    SYNONYM = auto()
    MEMBER = auto()  # pnpm, to "package manager"
    KIND = auto()  # "package manager", to pnpm
    RIVAL = auto()  # npm, to pnpm


class Word(NamedTuple):
    text: str
    english: str  # the stems
    portuguese: str


Phrase = tuple[Word, ...]


class Sense(NamedTuple):
    """An entry of the thesaurus, with the words of a text that say it."""

    entry: str
    words: tuple[str, ...]  # of the text


class _Entries:
    def __init__(self) -> None:
        self.groups: defaultdict[str, list[tuple[Relation, list[str]]]] = defaultdict(list)
        self.members: set[str] = set()
        for line in _lines("synonyms.txt"):
            self._relate(synonyms := _split(line), Relation.SYNONYM, synonyms)
        for line in _lines("kinds.txt"):
            kind, members = map(_split, line.split(":", 1))
            self._relate(kind, Relation.MEMBER, members)
            self._relate(members, Relation.KIND, kind)
            self._relate(members, Relation.RIVAL, members)
            self.members.update(members)
        self.by_start: defaultdict[str, list[str]] = defaultdict(list)
        for entry in self.groups:
            self.by_start[entry.lstrip(".")[:_START].partition(" ")[0].partition("-")[0]].append(
                entry
            )

    def _relate(self, entries: list[str], relation: Relation, others: list[str]) -> None:
        group = relation, others
        for entry in entries:
            self.groups[entry].append(group)


_entries = cache(_Entries)


def _lines(name: str) -> list[str]:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8-sig") as file:
        return [
            fold(line)
            for line in file.read().splitlines()
            if line.strip() and not line.startswith("#")
        ]


def _split(entries: str) -> list[str]:
    return list(filter(None, map(str.strip, entries.split(","))))


def is_member(entry: str) -> bool:
    """Tell whether `entry` is a member of some kind, as pnpm is of "package manager"."""
    return entry in _entries().members


def senses(text: str, language: str | None) -> list[Sense]:
    """Return the entries that `text` says, in any inflection.

    A phrase hides the entries of its single words.
    """
    words = list(map(_word, _TOKEN.findall(fold(text))))
    found, at = [], 0
    while at < len(words):
        alone, phrases = _starting_with(words[at], language)
        fitting = [
            (entry, len(rest)) for entry, rest in phrases if _follows(rest, words, at + 1, language)
        ]
        more = max(length for _, length in fitting) if fitting else 0
        entries = [entry for entry, length in fitting if length == more] or alone
        found += [
            Sense(entry, tuple(word.text for word in words[at : at + more + 1]))
            for entry in entries
        ]
        at += more + 1
    return list(dict.fromkeys(found))


@lru_cache(_REMEMBERED_WORDS)
def _word(token: str) -> Word:
    return _analysed([token])[0]


def _analysed(tokens: list[str]) -> Phrase:
    return tuple(map(Word, tokens, *stems(tokens)))


@lru_cache(_REMEMBERED_WORDS)
def _starting_with(word: Word, language: str | None) -> tuple[list[str], list[tuple[str, Phrase]]]:
    """Return the entries that are this word, and those that go on from it, each with its remaining
    words.
    """
    start = BASE_FORMS.get(word.text, word.text)[:_START]
    starting = [
        (entry, phrase)
        for entry, phrase in (_beginning(start) if start in _entries().by_start else ())
        if phrase[0].text == word.text
        or (_alike(phrase[0], word, language) and not is_member(entry))
    ]  # a product's name has no inflections
    if word.text in STOP_WORDS or word.text in LIGHT_WORDS:
        alone = []
    elif (
        word.text in _entries().groups
    ):  # an entry as written is not taken for another's inflection
        alone = [word.text]
    else:
        alone = [entry for entry, phrase in starting if len(phrase) == 1]
    return alone, [(entry, phrase[1:]) for entry, phrase in starting if len(phrase) > 1]


@cache
def _beginning(start: str) -> list[tuple[str, Phrase]]:
    entries = _entries().by_start[start]
    tokens = [_TOKEN.findall(entry) for entry in entries]
    words = iter(_analysed([token for each in tokens for token in each]))
    return [
        (entry, tuple(next(words) for _ in each))
        for entry, each in zip(entries, tokens, strict=True)
        if each
    ]


def _follows(rest: Phrase, words: list[Word], at: int, language: str | None) -> bool:
    if at + len(rest) > len(words) or not _alike(rest[0], words[at], language):
        return False
    return all(_alike(word, words[place], language) for place, word in enumerate(rest, at))


def _alike(one: Word, other: Word, language: str | None) -> bool:
    return one.english == other.english or (language != "en" and one.portuguese == other.portuguese)


@cache
def related(entry: str) -> dict[Phrase, Relation]:
    """Return the entries related to `entry`, as the terms that an index holds, each with its
    closest relation.
    """
    closest: dict[str, Relation] = {}
    for relation, others in sorted(_entries().groups[entry], key=lambda group: -group[0].value):
        closest |= dict.fromkeys(others, relation)
    closest[entry] = Relation.SYNONYM
    found = {other: each for other in closest if (each := _terms_of(other))}
    words = iter(_analysed([term for each in found.values() for term in each]))
    return {tuple(next(words) for _ in each): closest[other] for other, each in found.items()}


def _terms_of(entry: str) -> list[str]:
    """Return an entry's index terms. "log in" has none: an index has no stop words, and "log" means
    something else.
    """
    if entry.isalpha():
        return [] if entry in STOP_WORDS else [entry]
    found = terms(entry)
    if any(term == entry for term, _ in found):
        return [entry]
    words = [term for term, role in found if role == WORD]
    return words if len(words) > 1 else []
