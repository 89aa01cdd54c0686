"""The thesaurus: synonyms, kinds and members of kinds for a question's words.

It is read from `synonyms.txt` and `kinds.txt`. Hooks pay for loading it, so the files are only cut
into entries. An entry is analysed when a word begins like it.
"""

import os
import re
from collections import defaultdict
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import chain, islice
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
    """A word, with its stem in each language."""

    text: str
    english: str
    portuguese: str


Phrase = tuple[Word, ...]


class Sense(NamedTuple):
    """An entry of the thesaurus, with the words of a text that say it."""

    entry: str
    words: tuple[str, ...]


class _Entries:
    """The two files, cut into entries."""

    def __init__(self) -> None:
        # For each entry, the groups of entries that are related to it.
        self.groups: defaultdict[str, list[tuple[Relation, list[str]]]] = defaultdict(list)
        self.members: set[str] = set()
        self.by_start: defaultdict[str, list[str]] = defaultdict(list)

        for line in _lines("synonyms.txt"):
            synonyms = _split(line)
            self._relate(synonyms, Relation.SYNONYM, synonyms)
        for line in _lines("kinds.txt"):
            kind, members = map(_split, line.split(":", 1))
            self._relate(kind, Relation.MEMBER, members)
            self._relate(members, Relation.KIND, kind)
            self._relate(members, Relation.RIVAL, members)
            self.members.update(members)
        for entry in self.groups:
            first_letters = entry.lstrip(".")[:_START]
            start_of_first_word = first_letters.partition(" ")[0].partition("-")[0]
            self.by_start[start_of_first_word].append(entry)

    def _relate(self, entries: list[str], relation: Relation, others: list[str]) -> None:
        group = relation, others
        for entry in entries:
            self.groups[entry].append(group)


_entries = cache(_Entries)


def _lines(name: str) -> list[str]:
    """Return the folded lines of one of the files, without comments and blank lines."""
    path = os.path.join(os.path.dirname(__file__), name)
    with open(path, encoding="utf-8-sig") as file:
        lines = file.read().splitlines()
    return [fold(line) for line in lines if line.strip() and not line.startswith("#")]


def _split(listed: str) -> list[str]:
    entries = map(str.strip, listed.split(","))
    return [entry for entry in entries if entry]


def is_member(entry: str) -> bool:
    """Tell whether `entry` is a member of some kind, as pnpm is of "package manager"."""
    return entry in _entries().members


def senses(text: str, language: str | None) -> list[Sense]:
    """Return the entries that `text` says, in any inflection.

    A phrase hides the entries of its single words.
    """
    words = [_word(token) for token in _TOKEN.findall(fold(text))]
    all_senses = []
    at = 0
    while at < len(words):
        entries, length = _longest_entries(words, at, language)
        for entry in entries:
            said_with = tuple(word.text for word in words[at : at + length])
            all_senses.append(Sense(entry, said_with))
        at += length
    return list(dict.fromkeys(all_senses))


def _longest_entries(words: list[Word], at: int, language: str | None) -> tuple[list[str], int]:
    """Return the longest entries that start at `words[at]`, and how many words they take."""
    single_words, phrases = _starting_with(words[at], language)
    fitting = [(entry, rest) for entry, rest in phrases if _follows(rest, words, at + 1, language)]
    if not fitting:
        return single_words, 1
    longest_rest = max(len(rest) for _, rest in fitting)
    return [entry for entry, rest in fitting if len(rest) == longest_rest], 1 + longest_rest


@lru_cache(_REMEMBERED_WORDS)
def _word(token: str) -> Word:
    [english], [portuguese] = stems([token])
    return Word(token, english, portuguese)


def _as_phrases(tokens_by_entry: dict[str, list[str]]) -> dict[str, Phrase]:
    """Stem the tokens of many entries in one call. An entry with none is left out."""
    all_tokens = list(chain.from_iterable(tokens_by_entry.values()))
    english, portuguese = stems(all_tokens)
    words = map(Word, all_tokens, english, portuguese)
    phrases = {}
    for entry, tokens in tokens_by_entry.items():
        if tokens:
            phrases[entry] = tuple(islice(words, len(tokens)))
    return phrases


@lru_cache(_REMEMBERED_WORDS)
def _starting_with(word: Word, language: str | None) -> tuple[list[str], list[tuple[str, Phrase]]]:
    """Return the entries that are this word, and the longer ones with their remaining words."""
    start = BASE_FORMS.get(word.text, word.text)[:_START]
    candidates = _filed_under(start) if start in _entries().by_start else {}
    single_words = []
    phrases = []
    for entry, phrase in candidates.items():
        # A product's name has no inflections.
        is_inflection = _alike(phrase[0], word, language) and not is_member(entry)
        if phrase[0].text != word.text and not is_inflection:
            continue
        if len(phrase) == 1:
            single_words.append(entry)
        else:
            phrases.append((entry, phrase[1:]))

    if word.text in STOP_WORDS or word.text in LIGHT_WORDS:
        return [], phrases
    if word.text in _entries().groups:  # an entry as written is not taken for another's inflection
        return [word.text], phrases
    return single_words, phrases


@cache
def _filed_under(start: str) -> dict[str, Phrase]:
    entries = _entries().by_start[start]
    return _as_phrases({entry: _TOKEN.findall(entry) for entry in entries})


def _follows(rest: Phrase, words: list[Word], at: int, language: str | None) -> bool:
    """Tell whether `words`, from the place `at` on, say the `rest` of a phrase."""
    if at + len(rest) > len(words) or not _alike(rest[0], words[at], language):
        return False
    return all(_alike(word, words[place], language) for place, word in enumerate(rest, at))


def _alike(first: Word, second: Word, language: str | None) -> bool:
    if first.english == second.english:
        return True
    return language != "en" and first.portuguese == second.portuguese


@cache
def related(entry: str) -> dict[Phrase, Relation]:
    """Return the entries related to `entry`, as index terms, each with its closest relation."""
    farthest_first = sorted(_entries().groups[entry], key=lambda group: -group[0].value)
    closest: dict[str, Relation] = {}
    for relation, relatives in farthest_first:
        closest |= dict.fromkeys(relatives, relation)
    closest[entry] = Relation.SYNONYM
    phrases = _as_phrases({relative: _terms_of(relative) for relative in closest})
    return {phrase: closest[relative] for relative, phrase in phrases.items()}


def _terms_of(entry: str) -> list[str]:
    """Return an entry's index terms.

    "log in" has none: an index has no stop words, and "log" means something else.
    """
    if entry.isalpha():
        return [] if entry in STOP_WORDS else [entry]
    entry_terms = terms(entry)
    if any(term == entry for term, _ in entry_terms):
        return [entry]
    words = [term for term, role in entry_terms if role == WORD]
    return words if len(words) > 1 else []
