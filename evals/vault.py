"""The shipped vault ranking, beside a model of vault-mcp 0.3.0's written from a description of it."""

import math
import re
from collections import Counter

from evals import sets
from mini_tars.common.text import fold
from mini_tars.messages import phrases
from mini_tars.search.language.words import STOP_WORDS
from mini_tars.vault.notes.note import Note
from mini_tars.vault.vault import Vault

VAULT = sets.SHARED / "vaults" / "tasks-docs"
LIMIT = 6

_SPELLED_OUT = {"c++": "cpp", "c#": "csharp", "f#": "fsharp", "node.js": "nodejs", ".net": "dotnet"}


def _terms(text: str) -> list[str]:
    text = re.sub(
        rf"(?<!\w)(?:{'|'.join(map(re.escape, _SPELLED_OUT))})(?!\w)", lambda name: _SPELLED_OUT[name[0]], fold(text)
    )
    words = (word.strip("-") for word in re.split(r"[^a-z0-9-]+", text))
    return [word for word in words if 2 <= len(word) <= 64 and word not in STOP_WORDS]


def _chunks(note: Note):
    """(weighted term counts, characters) for the text before the first ## or ###, and after each."""
    sections, trail, position = [("", [])], ["", ""], note.body
    for line in note.text[note.body :].splitlines(keepends=True):
        in_code = any(start <= position < end for start, end in note.code)
        position += len(line)
        if not in_code and (heading := re.match(r"(##|###) (.*)", line)):
            trail = [heading[2], ""] if heading[1] == "##" else [trail[0], heading[2]]
            sections.append((" ".join(trail), [(line, 0)]))
        else:
            sections[-1][1].append((line, 0.5 if in_code else 1))
    for heading, lines in sections:
        if text := "".join(line for line, _ in lines).strip():
            counts = Counter()
            for field, weight in ((heading, 3), (" ".join(note.tags), 2), *lines):
                for term in _terms(field) if weight else ():
                    counts[term] += weight
            yield counts, len(text)


class Peer:
    """BM25 over unstemmed chunks, the top 8, one hop at 0.4, and 8,000 characters. It is given our stop words
    and our link graph. Its damping of maps, daily notes and the archive has nothing to apply to in this vault."""

    def __init__(self, catalog) -> None:
        self._neighbours = {path: catalog.graph.neighbours(path) for path in catalog.notes}
        self._chunks = [(path, *chunk) for path in sorted(catalog.notes) for chunk in _chunks(catalog.notes[path])]
        self._having = Counter(term for _, counts, _ in self._chunks for term in counts)
        self._lengths = [counts.total() for _, counts, _ in self._chunks]

    def search(self, query: str) -> list[str]:
        total, average, scores = len(self._chunks), sum(self._lengths) / len(self._lengths), Counter()
        for term in _terms(query[:1024])[:64]:
            idf = math.log(1 + (total - self._having[term] + 0.5) / (self._having[term] + 0.5))
            for at, (_, counts, _) in enumerate(self._chunks):
                if count := counts.get(term):
                    scores[at] += idf * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * self._lengths[at] / average))
        direct = dict(scores.most_common(8))
        found = dict(direct)
        for source, score in direct.items():
            for at, (path, _, _) in enumerate(self._chunks):
                if path in self._neighbours[self._chunks[source][0]]:
                    found[at] = max(found.get(at, 0), 0.4 * score)
        paths, room = [], 8_000
        for at in sorted(found, key=lambda at: (-found[at], at))[:LIMIT]:
            room -= self._chunks[at][2]
            if room < 0 and paths:
                break
            paths.append(self._chunks[at][0])
        return paths


def scores() -> dict[str, list[tuple[int, int]]]:
    """For each engine, how often a passage of a right note is among the first 1, 3 and 6."""
    vault = Vault(VAULT)
    with vault.catalog.current() as catalog:
        peer = Peer(catalog)

    def ours(query: str) -> list[str]:
        return re.findall(r"(?m)^(?!> )(.+?\.md):\d+ ", vault.search(query, limit=LIMIT))

    questions = [question for question in _questions() if question["gold"]]
    measured = {}
    for name, search in (("mini-tars", ours), ("vault-mcp 0.3.0, modelled", peer.search)):
        answers = [(search(question["q"]), set(question["gold"])) for question in questions]
        measured[name] = [
            (sum(not gold.isdisjoint(paths[:k]) for paths, gold in answers), len(answers)) for k in (1, 3, 6)
        ]
    return measured


def doubts() -> list[tuple[int, int]]:
    """How often nothing is strong: for questions with no answer, then for those whose answer is among the first 3."""
    vault, flagged, false_alarms = Vault(VAULT), [], []
    for question in _questions():
        firsts = re.findall(r"(?m)^(?!> )(.+?\.md):\d+ (.*)", vault.search(question["q"], limit=LIMIT))
        all_weak = all(phrases.FACT_WEAK() in line for _, line in firsts)
        if not question["gold"]:
            flagged.append(all_weak)
        elif any(path in question["gold"] for path, _ in firsts[:3]):
            false_alarms.append(all_weak)
    return [(sum(outcomes), len(outcomes)) for outcomes in (flagged, false_alarms)]


def _questions() -> list[dict]:
    return sets.read(sets.DATA / "vault-questions.json")["questions"]
