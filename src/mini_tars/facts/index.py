"""The search index of the facts, kept in step with a store that other processes also write."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common.text import fold
from mini_tars.models import Fact, Filters, Hit, Labels, Scope, label_keys
from mini_tars.search.collection import Collection, Document, Only, Succession, Weights, Within

if TYPE_CHECKING:
    from mini_tars.store import Cursor, IndexRow, Link, Store

_QUICK_ROWS = 500


class Found(NamedTuple):
    hits: list[Hit]
    # When no hit is strong:
    retired: list[int]  # superseded facts that would be
    suggestions: list[str]


class _News(NamedTuple):
    cursor: "Cursor"
    last_id: int
    rows: list["IndexRow"]  # of new and changed facts
    gone: set[int]  # deleted, or moved to a project that is not covered
    links: list["Link"]


class FactIndex:
    def __init__(self, store: "Store", covered: Scope, weights: Weights | None = None) -> None:
        """Only the `covered` projects are loaded, until a search asks for another."""
        self._store = store
        self._covered = covered
        self._weights = weights
        self._turn = threading.Lock()
        self._clear()

    def _clear(self) -> None:
        self._cursor: Cursor | None = None
        self._last_id = 0
        self._collection = Collection(weights=self._weights)

    @contextmanager
    def current(self, scope: Scope) -> Iterator[None]:
        """Inside, the index and the store show the same moment, which includes every earlier commit."""
        with self._turn:
            if self._covered is not None and (scope is None or not scope <= self._covered):
                self._covered = self._cursor = None
            while True:
                with self._store.reading():
                    news = self._read_news()
                    if len(news.rows) <= _QUICK_ROWS:
                        self._take_in(news)
                        yield
                        return
                self._take_in(news)  # with the file unlocked, or every other process would wait to write

    def _read_news(self) -> _News:
        cursor = self._store.cursor()
        changed = self._store.changed_since(self._cursor) if self._cursor else None
        if changed is None or (changed and self._collection.is_mostly_dead):
            self._clear()
            changed = set()
        last_id = self._store.next_id() - 1
        if last_id <= self._last_id and not changed:
            return _News(cursor, last_id, [], set(), [])
        rows = self._store.index_rows(self._covered, after_id=self._last_id, also=changed)
        # A fact is superseded from its successor's date, which may be what changed.
        relinked = changed.union(self._collection.predecessors(changed)) if changed else changed
        links = self._store.links(relinked, superseded_after_id=self._last_id)
        return _News(cursor, last_id, rows, changed.difference(row[0] for row in rows), links)

    def _take_in(self, news: _News) -> None:
        self._cursor = None  # if anything below fails, the next call starts again from nothing
        if news.rows or news.gone or news.links:
            self._collection.hide(news.gone)
            self._collection.add(_documents(news.rows))
            self._collection.link([Succession(link.id, link.successor, link.successor_day) for link in news.links])
        self._cursor, self._last_id = news.cursor, news.last_id

    def search(
        self,
        text: str,
        scope: Scope,
        filters: Filters,
        *,
        today: date,
        limit: int,
        history: bool,
        as_of: date | None,
        keywords: Sequence[str] = (),
    ) -> Found:
        only = Only(filters.keys | _importance_keys(filters.min_importance), filters.since, filters.until)
        query = self._collection.read(text, today)
        ranking = self._collection.search(query, Within(scope, history, as_of), limit, only)
        hits = [Hit(match.id, match.score, match.weak) for match in ranking.matches]
        return Found(hits, ranking.retired, ranking.suggestions)

    def similar(self, fact: Fact, scope: Scope) -> list[int]:
        return self._collection.similar(fact.text, Within(scope), without=fact.id)

    def recall(self, prompt: str, scope: Scope) -> list[int]:
        return self._collection.mentioned_in(prompt, Within(scope))


def _documents(rows: list["IndexRow"]) -> list[Document]:
    # Projects and records repeat a great deal, so each is read once.
    shelves = {project: fold(project or "") for project in {row[3] for row in rows}}
    keys = {meta: _keys(Labels.from_json(meta)) for meta in {row[4] for row in rows}}
    return [
        Document(fact_id, (text,), (shelves[project], day), shelves[project], day, keys[meta])
        for fact_id, text, day, project, meta, _keywords in rows
    ]


def _keys(labels: Labels) -> frozenset[str]:
    return label_keys(labels.kind, labels.tags) | _importance_keys(labels.importance)


def _importance_keys(importance: int) -> frozenset[str]:
    """One for each level reached above the lowest, so that "at least 2" is a label like any other."""
    return frozenset(f"importance:{level}" for level in range(2, importance + 1))
