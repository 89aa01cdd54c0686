"""Any number of distinct facts in natural language, the same on every run of one machine.

Half come from the evaluation sets at hand, whose few names recur everywhere and so make searches slow.
Half come from the prose of Python's own library, which brings identifiers and a wide vocabulary.
Each fact joins the start of one sentence to the end of another.
"""

import random
import re
import sysconfig
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from evals import sets

PROJECTS = [f"project-{number}" for number in range(10)]
SUPERSEDED_SHARE = 0.1


@cache
def _collections() -> list[sets.Json]:
    paths = [path for path in sets.standard_paths().values() if path.exists()]
    return [collection for path in paths for collection in sets.read(path)["collections"]]


@cache
def _sources() -> list[list[list[str]]]:
    prose = set()
    for path in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        if "site-packages" not in path.parts:
            for docstring in re.findall(r'"""([^"]{40,})"""', path.read_text("utf-8", "replace")):
                prose.update(re.findall(r"[A-Z][a-z][^>=|]{30,300}?\.(?= |$)", " ".join(docstring.split())))
    stored = [fact["text"] for collection in _collections() for fact in collection["facts"]]
    return [[sentence.split() for sentence in source] for source in (stored, sorted(prose))]


def sentences(count: int, seed: int = 0) -> list[str]:
    chance = random.Random(seed)
    made: dict[str, None] = {}
    while len(made) < count:
        start, end = chance.choices(chance.choice(_sources()), k=2)
        made[" ".join(start[: len(start) // 2 + 1] + end[len(end) // 2 :])[:2000].strip()] = None
    return list(made)


def questions(count: int) -> list[str]:
    """Real questions from the sets, and as many runs of words from the library's prose."""
    chance = random.Random(1)
    asked = [question["q"] for collection in _collections() for question in collection["questions"]]
    return [
        chance.choice(asked) if number % 2 else " ".join(chance.choice(_sources()[1])[:8]) for number in range(count)
    ]


@cache
def _vocabulary() -> list[str]:
    """Each sentence's longer words, so that a common word is as much likelier a keyword."""
    return [
        word for source in _sources() for sentence in source for word in sentence if len(word) > 4 and word.isalpha()
    ]


def keywords(seed: int) -> Iterator[list[str]]:
    """Endless lists of 5 to 10, of which one in three is a phrase of two words."""
    chance = random.Random(seed)
    while True:
        lengths = chance.choices((1, 1, 2), k=chance.randint(5, 10))
        yield [" ".join(chance.choices(_vocabulary(), k=length))[:64] for length in lengths]


def with_keywords(first_version: sets.Json, *, own_words: bool = True) -> sets.Json:
    """In version 3. Every fact has keywords, and a fifth cite a file. `own_words` adds a hash or a ticket."""
    chance, facts = random.Random(7), []
    for number, (fact, words) in enumerate(zip(first_version["facts"], keywords(5), strict=False)):
        own_word = f"{chance.getrandbits(40):010x}" if number % 2 else f"OPS-{100_000 + number}"
        cited = {"files": [f"src/module_{number % 500}.py"]} if number % 5 == 0 else {}
        text = f"{fact['text'][:1980]} ({own_word})" if own_words else fact["text"]
        facts.append(fact | {"text": text, "keywords": words} | cited)
    return {"schema_version": 3, "facts": facts}


def export(count: int) -> sets.Json:
    """A version 1 export, which 0.0.1 reads too: three years of facts, in projects, some superseded."""
    chance = random.Random(2)
    facts = []
    for number, text in enumerate(sentences(count), 1):
        day = (date(2023, 1, 1) + timedelta(number * 1095 // count)).isoformat()
        project = chance.choice(PROJECTS)
        if number > 100 and chance.random() < SUPERSEDED_SHARE:
            old = facts[-chance.randint(1, 100)]
            old["superseded_by"], project = old["superseded_by"] or number, old["project"]
        stamp = f"{day}T12:00:00Z"
        facts.append(
            {"id": number, "text": text, "date": day, "project": project, "created_at": stamp, "superseded_by": None}
        )
    return {"schema_version": 1, "facts": facts}
