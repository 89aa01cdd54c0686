"""Other words for what a question says, from `synonyms.txt` and `kinds.txt`.

Hooks pay for loading it, so the files are only cut into entries. An entry is analysed when a word begins like it.
"""

import os
import re
from collections import defaultdict
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from mini_tars.common.text import fold
from mini_tars.search.language.analysis import WORD, terms
from mini_tars.search.language.stemming import stems
from mini_tars.search.language.words import BASE_FORMS, LIGHT_WORDS, STOP_WORDS

_TOKEN = re.compile(r"[^\W_]+[+#]*")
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
    """An entry, as found in a text."""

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
            self.by_start[entry.lstrip(".")[:_START].partition(" ")[0].partition("-")[0]].append(entry)

    def _relate(self, entries: list[str], relation: Relation, others: list[str]) -> None:
        group = relation, others
        for entry in entries:
            self.groups[entry].append(group)


_entries = cache(_Entries)


def _lines(name: str) -> list[str]:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8-sig") as file:
        return [line for line in fold(file.read()).splitlines() if line.strip() and not line.startswith("#")]


def _split(entries: str) -> list[str]:
    return list(filter(None, map(str.strip, entries.split(","))))


def is_member(entry: str) -> bool:
    return entry in _entries().members


def senses(text: str, language: str | None) -> list[Sense]:
    """The entries that `text` says, in any inflection. A phrase hides the entries of its single words."""
    words = _analysed(_TOKEN.findall(fold(text)))
    found, at = [], 0
    while at < len(words):
        starting = _starting_with(words[at], language)
        fitting = [(entry, len(rest)) for entry, rest in starting if _follows(rest, words, at + 1, language)]
        more = max((length for _, length in fitting), default=0)
        said = tuple(word.text for word in words[at : at + more + 1])
        if more or not (said[0] in STOP_WORDS or said[0] in LIGHT_WORDS):
            found += [Sense(entry, said) for entry, length in fitting if length == more]
        at += more + 1
    return list(dict.fromkeys(found))


def _analysed(tokens: list[str]) -> Phrase:
    return tuple(map(Word, tokens, *stems(tokens)))


def _starting_with(word: Word, language: str | None) -> list[tuple[str, Phrase]]:
    """Entries, each with its remaining words. A product's name has no inflections, and a word that is an entry as
    written is not taken for another's."""
    start = BASE_FORMS.get(word.text, word.text)[:_START]
    is_entry = word.text in _entries().groups
    return [
        (entry, phrase[1:])
        for entry, phrase in (_beginning(start) if start in _entries().by_start else ())
        if phrase[0].text == word.text
        or (_alike(phrase[0], word, language) and not is_member(entry) and (len(phrase) > 1 or not is_entry))
    ]


@cache
def _beginning(start: str) -> list[tuple[str, Phrase]]:
    entries = _entries().by_start[start]
    tokens = [_TOKEN.findall(entry) for entry in entries]
    words = iter(_analysed([token for each in tokens for token in each]))
    return [(entry, tuple(next(words) for _ in each)) for entry, each in zip(entries, tokens, strict=True) if each]


def _follows(rest: Phrase, words: Phrase, at: int, language: str | None) -> bool:
    said = words[at : at + len(rest)]
    return len(said) == len(rest) and all(_alike(one, other, language) for one, other in zip(rest, said, strict=True))


def _alike(one: Word, other: Word, language: str | None) -> bool:
    return one.english == other.english or (language != "en" and one.portuguese == other.portuguese)


@cache
def related(entry: str) -> dict[Phrase, Relation]:
    """The other entries, as the terms that an index holds for them, each with its closest relation."""
    closest: dict[str, Relation] = {}
    for relation, others in sorted(_entries().groups[entry], key=lambda group: -group[0].value):
        closest |= dict.fromkeys(others, relation)
    closest[entry] = Relation.SYNONYM
    found = {other: each for other in closest if (each := _terms_of(other))}
    words = iter(_analysed([term for each in found.values() for term in each]))
    return {tuple(next(words) for _ in each): closest[other] for other, each in found.items()}


def _terms_of(entry: str) -> list[str]:
    """Nothing for an entry such as "log in", since an index has no stop words and "log" means something else."""
    if entry.isalpha():
        return [] if entry in STOP_WORDS else [entry]
    found = terms(entry)
    if any(term == entry for term, _ in found):
        return [entry]
    words = [term for term, role in found if role == WORD]
    return words if len(words) > 1 else []
