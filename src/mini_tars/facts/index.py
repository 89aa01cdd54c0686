"""The search index of the facts, kept in step with a store that other processes also write."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

import numpy as np

from mini_tars.common.text import fold
from mini_tars.models import UNFILTERED, Fact, Filters, Labels, Scope, label_keys
from mini_tars.search.column import Array, Column
from mini_tars.search.index import Index
from mini_tars.search.language.query import parse
from mini_tars.search.overlap import same_subject
from mini_tars.search.prompts import mentioned_in
from mini_tars.search.ranking import Ranking, rank
from mini_tars.search.view import View
from mini_tars.store import Cursor, IndexRow, Link, Store

_STILL_HOLDS = np.iinfo(np.int32).max
_KEPT_VIEWS = 16
_QUICK_ROWS = 500


class _News(NamedTuple):
    cursor: Cursor
    last_id: int
    rows: list[IndexRow]
    changed: set[int]
    links: list[Link]


class FactIndex:
    def __init__(self, store: Store, covered: Scope) -> None:
        """Only the `covered` projects are loaded, until a search asks for another."""
        self._store = store
        self._covered = covered
        self._turn = threading.Lock()
        self._clear()

    def _clear(self) -> None:
        self._cursor: Cursor | None = None
        self._last_id = 0
        self._index = Index()
        self._exists = Column(np.bool_)
        self._until = Column(np.int32)  # the day of the fact's successor
        self._successors = Column(np.intp)
        self._projects = Column(np.int32)
        self._project_codes: dict[str, int] = {}
        self._importance = Column(np.int8)
        self._labelled: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))  # slots, by kind or tag
        self._views: dict[object, View] = {}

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
        if changed is None:
            self._clear()
        last_id = self._store.next_id() - 1
        rows = self._store.index_rows(self._covered, after_id=self._last_id) if last_id > self._last_id else []
        links = self._store.links(changed or (), superseded_after_id=self._last_id) if rows or changed else []
        return _News(cursor, last_id, rows, changed or set(), links)

    def _take_in(self, news: _News) -> None:
        self._cursor = None  # if anything below fails, the next call starts again from nothing
        if news.rows:
            self._add(news.rows)
        if news.changed or news.links:
            self._relink(news.changed, news.links)
        if news.rows or news.changed:
            self._views.clear()
        self._cursor, self._last_id = news.cursor, news.last_id

    def _add(self, rows: list[IndexRow]) -> None:
        ids, texts, days, projects, metas = zip(*rows, strict=True)
        codes = {
            name: self._project_codes.setdefault(fold(name or ""), len(self._project_codes)) for name in set(projects)
        }
        project_codes = [codes[name] for name in projects]
        sittings = [code << 32 | day for code, day in zip(project_codes, days, strict=True)]
        self._index.add(ids, texts, days=days, groups=sittings)
        self._exists.extend(np.ones(len(rows)))
        self._until.extend(np.full(len(rows), _STILL_HOLDS))
        self._successors.extend(np.arange(len(self._index) - len(rows), len(self._index)))
        self._projects.extend(project_codes)
        read = {meta: Labels.from_json(meta) for meta in set(metas)}
        keys = {meta: label_keys(labels.kind, labels.tags) for meta, labels in read.items()}
        self._importance.extend([read[meta].importance for meta in metas])
        for slot, meta in enumerate(metas, len(self._index) - len(rows)):
            for key in keys[meta]:
                self._labelled[key].append(slot)

    def _relink(self, changed: set[int], links: list[Link]) -> None:
        deleted = self._slots(list(changed - {link.id for link in links}))
        self._exists.values[deleted[deleted >= 0]] = False
        slots = self._slots([link.id for link in links])
        until = np.array([link.successor_day if link.successor else _STILL_HOLDS for link in links])
        self._until.values[slots[slots >= 0]] = until[slots >= 0]
        successors = self._slots([link.successor or 0 for link in links])
        self._successors.values[slots[slots >= 0]] = np.where(successors >= 0, successors, slots)[slots >= 0]

    def _slots(self, fact_ids: list[int]) -> Array:
        """The slot of each id, or -1. Slots are in id order."""
        ids = self._index.ids.values
        if not len(ids):
            return np.full(len(fact_ids), -1)
        slots = np.minimum(np.searchsorted(ids, np.array(fact_ids, np.int64)), len(ids) - 1)
        return np.where(ids[slots] == fact_ids, slots, -1)

    def search(
        self, text: str, scope: Scope, filters: Filters, *, today: date, limit: int, history: bool, as_of: date | None
    ) -> Ranking:
        view = self._view(scope, history=history, as_of=as_of)
        return rank(self._index, parse(text, today), view, limit, eligible=self._admitted(filters))

    def similar(self, fact: Fact, scope: Scope) -> list[int]:
        return same_subject(self._index, fact.text, self._view(scope), without=fact.id)

    def recall(self, prompt: str, scope: Scope) -> list[int]:
        return mentioned_in(self._index, prompt, self._view(scope))

    def _admitted(self, filters: Filters) -> Array | None:
        if filters == UNFILTERED:
            return None
        days = self._index.days.values
        admitted: Array = (days >= filters.since.toordinal()) & (days <= filters.until.toordinal())
        admitted &= self._importance.values >= filters.min_importance
        for key in filters.keys:
            labelled = np.zeros_like(admitted)
            labelled[np.array(self._labelled.get(key, ()), np.intp)] = True
            admitted &= labelled
        return admitted

    def _view(self, scope: Scope, *, history: bool = False, as_of: date | None = None) -> View:
        key = scope, history, as_of
        if key not in self._views:
            if len(self._views) >= _KEPT_VIEWS:
                self._views.clear()
            day = as_of.toordinal() if as_of else _STILL_HOLDS - 1
            present = self._exists.values & (self._index.days.values <= day)
            if scope is not None:
                codes = [self._project_codes.get(name, -1) for name in scope]
                present &= np.logical_or.reduce([self._projects.values == code for code in codes])
            retired = np.zeros_like(present) if history else present & (self._until.values <= day)
            self._views[key] = View(
                self._index, present & ~retired, retired=retired, successors=self._successors.values
            )
        return self._views[key]
