"""SQLite FTS5 with Porter stems: what a memory server gets with no work."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from evals.retrieval import Answer
from evals.sets import Json


class Fts5:
    def __init__(self, texts: Iterable[str]) -> None:
        self._connection = sqlite3.connect(":memory:")
        self._connection.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize='porter unicode61')")
        self._connection.executemany("INSERT INTO t (rowid, text) VALUES (?, ?)", enumerate(texts))

    def search(self, query: str, limit: int) -> list[int]:
        """Positions of the best texts that have any word of the query."""
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'
        rows = self._connection.execute("SELECT rowid FROM t WHERE t MATCH ? ORDER BY rank LIMIT ?", (words, limit))
        return [position for (position,) in rows]

    def close(self) -> None:
        self._connection.close()


def ask_fts5(collection: Json) -> Iterator[Answer]:
    facts = collection["facts"]
    texts = {fact["id"]: fact["text"] for fact in facts}
    superseded = {fact.get("supersedes") for fact in facts}
    with closing(Fts5(texts.values())) as engine:
        for question in collection["questions"]:
            found = [facts[position]["id"] for position in engine.search(question["q"], 10 + len(superseded))]
            found = [fact_id for fact_id in found if question.get("history") or fact_id not in superseded][:10]
            rank = next((rank for rank, fact_id in enumerate(found, 1) if fact_id in question["gold"]), None)
            returned, gold = ([texts[fact_id] for fact_id in ids] for ids in (found, question["gold"]))
            yield Answer(question, rank, not found, returned, gold)
