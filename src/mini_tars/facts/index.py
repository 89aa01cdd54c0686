"""The search index of the facts, kept in step with a store that other processes also write."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple, Self

from mini_tars.common.text import fold
from mini_tars.facts.pairs import ScoredPair
from mini_tars.facts.projects import with_general_facts
from mini_tars.models import (
    RULES,
    Fact,
    Filters,
    Hit,
    Labels,
    Outlook,
    Scope,
    label_keys,
    read_list,
)
from mini_tars.search.collection import Collection, Document, Only, Succession, Weights, Within
from mini_tars.search.prompts import Background
from mini_tars.store import Cursor, Ending, IndexRow, Store

_FIELD_WEIGHTS = (1.0, 0.5)  # of the text, and of the keywords and tags
_QUICK_ROWS = 500  # so many are indexed without leaving the transaction that read them
_PAGE = 25_000  # new rows at a time, since Python keeps most of the memory that it once needed
_USUAL_LIMIT = 3
_MOST_ASKED = 1_000  # facts that one look for pairs asks `similar` about


class Found(NamedTuple):
    """What a search found. The last two are filled only when no hit is strong."""

    results: list[tuple[Fact, Hit]]
    retired: list[int]  # superseded facts that would be strong
    suggestions: list[str]


class _News(NamedTuple):
    """What has changed in the store since the index last looked."""

    cursor: Cursor
    last_id: int
    rows: list[IndexRow]  # of new and changed facts
    gone: set[int]  # deleted, or moved to a project that is not covered
    endings: list[Ending]


class FactIndex:
    """A `Collection` of the facts of the `covered` projects.

    Ask it only inside `current`, which first reads what has changed.
    """

    def __init__(self, store: Store, covered: Scope, weights: Weights | None = None) -> None:
        self._store = store
        self._covered = covered
        self._outlook = Outlook(date.min)  # of the caller whose turn it is
        self._weights = weights
        self._turn = threading.Lock()
        self._clear()

    def _clear(self) -> None:
        self._cursor: Cursor | None = None
        self._last_id = 0
        self._collection = Collection(_FIELD_WEIGHTS, self._weights, keywords_field=1)

    def covers(self, scope: Scope) -> bool:
        """Tell whether it has the facts of all these projects."""
        if self._covered is None:
            return True
        return scope is not None and scope <= self._covered

    # Keeping in step

    @contextmanager
    def current(self, outlook: Outlook) -> Iterator[Self]:
        """Catch up with every earlier commit. Inside, index and store show the same moment."""
        with self._turn:
            self._outlook = outlook
            while True:
                with self._store.reading():
                    news = self._read_news()
                    if len(news.rows) <= _QUICK_ROWS:
                        self._apply(news)
                        yield self
                        return
                # Many rows are indexed with the file unlocked, or others would wait to write.
                self._apply(news)

    def _read_news(self) -> _News:
        cursor = self._store.cursor()
        changed = self._changed_ids(cursor)
        if changed is None or (changed and self._collection.is_mostly_dead):
            self._clear()
            changed = set()
        last_id = self._store.next_id() - 1
        if last_id <= self._last_id and not changed:
            return _News(cursor, last_id, rows=[], gone=set(), endings=[])

        rows = self._store.index_rows(
            self._covered, after_id=self._last_id, most=_PAGE, also=changed
        )
        row_ids = [row[0] for row in rows]
        is_a_full_page = len(rows) >= _PAGE and row_ids[-_PAGE] > self._last_id
        if is_a_full_page:  # there may be more
            last_id = row_ids[-1]

        relinked = set(changed)
        if changed:  # a fact is superseded from its successor's date, which may be what changed
            relinked.update(self._collection.predecessors(changed))
        new_ids = range(self._last_id + 1, last_id + 1)
        endings = self._store.endings(relinked, new_ids=new_ids, today=self._outlook.today)
        return _News(cursor, last_id, rows, changed.difference(row_ids), endings)

    def _changed_ids(self, cursor: Cursor) -> set[int] | None:
        """Return the facts that have changed since the last look, or None if that is not known."""
        if cursor == self._cursor:
            return set()
        if not self._cursor:
            return None
        return self._store.changed_since(self._cursor)

    def _apply(self, news: _News) -> None:
        self._cursor = None  # if anything below fails, the next call starts again from nothing
        if news.rows or news.gone or news.endings:
            self._collection.hide(news.gone)
            self._collection.add(_documents(news.rows))
            self._collection.link([Succession(*ending) for ending in news.endings])
        self._last_id = news.last_id
        self._cursor = news.cursor

    # Asking

    def _within(self, scope: Scope) -> Within:
        outlook = self._outlook
        return Within(
            scope, today=outlook.today, without=outlook.absent, unretired=outlook.reinstated
        )

    def search(
        self,
        text: str,
        scope: Scope,
        filters: Filters,
        *,
        limit: int,
        history: bool,
        as_of: date | None,
        keywords: Sequence[str] = (),
    ) -> Found:
        """Rank the facts for a query. A likely correction of the best one comes right after it."""
        labels = filters.keys | _importance_keys(filters.min_importance)
        only = Only(labels, filters.since, filters.until)
        within = self._within(scope)._replace(history=history, as_of=as_of)
        query = self._collection.read(text, self._outlook.today, keywords)
        ranking = self._collection.search(query, within, limit, only)

        facts = self._store.facts_by_id([match.id for match in ranking.matches])
        results = [(fact, Hit(*match)) for fact, match in zip(facts, ranking.matches, strict=True)]
        if limit > 1 and results:
            successor = self._unlinked_successor(facts, within, only)
            if successor:
                results = _with_second(successor, results)
        return Found(results[:limit], ranking.retired, ranking.suggestions)

    def _unlinked_successor(self, ranked: list[Fact], within: Within, only: Only) -> Fact | None:
        """Return a fact that `similar` would offer as a correction of the best one.

        Returns None if that fact is among the first already.
        """
        best = ranked[0]
        newer_id = self._collection.later_change_to(best.text, best.id, within, only)
        first_ids = [fact.id for fact in ranked[:_USUAL_LIMIT]]
        if newer_id is None or newer_id in first_ids:
            return None
        newer = self._store.get(newer_id)
        return newer if best.id in self._similar(newer, within) else None

    def similar(self, fact: Fact, scope: Scope) -> list[int]:
        """Return the ids of the facts that this one may repeat or contradict."""
        return self._similar(fact, self._within(scope))

    def _similar(self, fact: Fact, within: Within) -> list[int]:
        other_words = (*fact.keywords, *fact.tags)
        return self._collection.similar(fact.text, other_words, within, without=fact.id)

    def pairs(self, facts: Sequence[Fact]) -> list[ScoredPair]:
        """Return the pairs of which `similar` offers one for the other, the highest score first."""
        views = {fact.id: self._within(with_general_facts(fact.project)) for fact in facts}
        ids_by_view: dict[Within, list[int]] = {}
        for fact_id, within in views.items():
            ids_by_view.setdefault(within, []).append(fact_id)
        closeness = self._collection.closeness(ids_by_view)
        asked = sorted(facts, key=lambda fact: -closeness[fact.id])[:_MOST_ASKED]
        asked.sort(key=lambda fact: fold(fact.project or ""))  # so that each view is made once

        scores: dict[tuple[int, int], float] = {}
        for fact in asked:
            other_words = (*fact.keywords, *fact.tags)
            similar = self._collection.similar_scores(
                fact.text, other_words, views[fact.id], without=fact.id
            )
            for similar_id, score in similar.items():
                ids = min(fact.id, similar_id), max(fact.id, similar_id)
                scores[ids] = max(score, scores.get(ids, 0))
        best_first = sorted(scores, key=lambda ids: (-scores[ids], ids))
        return [ScoredPair(*ids, scores[ids]) for ids in best_first]

    def recall(
        self, prompt: str, scope: Scope, hidden: Iterable[int], ignored: str, bar: float
    ) -> list[Fact]:
        """Return the facts that a prompt is clearly about. The last three are a `Background`'s."""
        background = Background(self._headings_and_bodies, set(hidden), ignored, bar)
        ids = self._collection.mentioned_in(prompt, self._within(scope), background)
        return self._store.facts_by_id(ids)

    def _headings_and_bodies(self, ids: list[int]) -> list[tuple[str, str]]:
        return [_heading_and_body(fact) for fact in self._store.facts_by_id(ids)]

    def best_for_task(
        self, prompt: str, scope: Scope, hidden: Iterable[int], most: int
    ) -> list[int]:
        """Return the ids of the facts that match a task best, however faintly."""
        return self._collection.best_for_task(prompt, self._within(scope), hidden, most)

    def alike(self, text: str, scope: Scope, hidden: Iterable[int], most: int) -> list[int]:
        """Return the ids of the facts that the text of an edit or a file is clearly about."""
        return self._collection.alike(text, self._within(scope), hidden, most)


def _with_second(second: Fact, results: list[tuple[Fact, Hit]]) -> list[tuple[Fact, Hit]]:
    """Put a fact right after the best of the results, with the same score."""
    best, *rest = [(fact, hit) for fact, hit in results if fact.id != second.id]
    _, best_hit = best
    return [best, (second, best_hit._replace(id=second.id)), *rest]


def _heading_and_body(fact: Fact) -> tuple[str, str]:
    """Split off the heading of an imported rule, or of any text that starts as "Setup > Node"."""
    first_line, _, rest = fact.text.partition("\n")
    if not rest:
        return "", fact.text
    is_a_rules_heading = fact.source == RULES and not first_line.endswith((".", ":", "!"))
    if is_a_rules_heading or " > " in first_line:
        return first_line, rest
    return "", fact.text


def _documents(rows: list[IndexRow]) -> list[Document]:
    # Projects and records repeat a great deal, so each is read once.
    projects = {project for _, _, _, project, _, _ in rows}
    metas = {meta for _, _, _, _, meta, _ in rows}
    shelves = {project: fold(project or "") for project in projects}
    labels = {meta: Labels.from_json(meta) for meta in metas}
    keys = {meta: _keys_of(labels[meta]) for meta in metas}

    documents = []
    for fact_id, text, day, project, meta, keywords in rows:
        shelf = shelves[project]
        other_words = " ".join((*read_list(keywords), *labels[meta].tags))
        group = shelf, day
        documents.append(Document(fact_id, (text, other_words), group, shelf, day, keys[meta]))
    return documents


def _keys_of(labels: Labels) -> frozenset[str]:
    return label_keys(labels.kind, labels.tags) | _importance_keys(labels.importance)


def _importance_keys(importance: int) -> frozenset[str]:
    """Return a key for each level reached above 1, so that "at least 2" is a label like any."""
    return frozenset(f"importance:{level}" for level in range(2, importance + 1))
