"""The search index of the facts, kept in step with a store that other processes also write."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, Self

from mini_tars.common.text import fold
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

if TYPE_CHECKING:
    from mini_tars.store import Cursor, Ending, IndexRow, Store

_FIELDS = (1.0, 0.5)  # the weights of the text, and of the keywords and tags
_QUICK_ROWS = 500
_PAGE = 25_000  # new rows at a time, since Python keeps most of the memory that it once needed
_USUAL_LIMIT = 3
_MOST_ASKED = 1_000  # facts that one look for pairs asks `similar` about


class Found(NamedTuple):
    results: list[tuple[Fact, Hit]]
    # When no hit is strong:
    retired: list[int]  # superseded facts that would be
    suggestions: list[str]


class _News(NamedTuple):
    """What has changed in the store since the index last looked."""

    cursor: "Cursor"
    last_id: int
    rows: list["IndexRow"]  # of new and changed facts
    gone: set[int]  # deleted, or moved to a project that is not covered
    endings: list["Ending"]


class FactIndex:
    """A `Collection` of the store's facts.

    Ask it only inside `current`, which first reads what has changed.
    """

    def __init__(self, store: "Store", covered: Scope, weights: Weights | None = None) -> None:
        """Only the `covered` projects are loaded."""
        self._store = store
        self._covered = covered
        self._outlook = Outlook(date.min)  # of the caller whose turn it is
        self._weights = weights
        self._turn = threading.Lock()
        self._clear()

    def _clear(self) -> None:
        self._cursor: Cursor | None = None
        self._last_id = 0
        self._collection = Collection(_FIELDS, self._weights, keywords_field=1)

    def covers(self, scope: Scope) -> bool:
        return self._covered is None or (scope is not None and scope <= self._covered)

    @contextmanager
    def current(self, outlook: Outlook) -> Iterator[Self]:
        """Catch up with every earlier commit.

        Inside, the index and the store show the same moment.
        """
        with self._turn:
            self._outlook = outlook
            while True:
                with self._store.reading():
                    news = self._read_news()
                    if len(news.rows) <= _QUICK_ROWS:
                        self._apply(news)
                        yield self
                        return
                # with the file unlocked, or every other process would wait to write
                self._apply(news)

    def _read_news(self) -> _News:
        cursor = self._store.cursor()
        changed: set[int] | None = set()
        if cursor != self._cursor:
            changed = self._store.changed_since(self._cursor) if self._cursor else None
        if changed is None or (changed and self._collection.is_mostly_dead):
            self._clear()
            changed = set()
        last_id = self._store.next_id() - 1
        if last_id <= self._last_id and not changed:
            return _News(cursor, last_id, [], set(), [])
        rows = self._store.index_rows(
            self._covered, after_id=self._last_id, most=_PAGE, also=changed
        )
        # a full page, so there may be more
        if len(rows) >= _PAGE and rows[-_PAGE][0] > self._last_id:
            last_id = rows[-1][0]
        # A fact is superseded from its successor's date, which may be what changed.
        relinked = changed.union(self._collection.predecessors(changed)) if changed else changed
        endings = self._store.endings(
            relinked, new_ids=range(self._last_id + 1, last_id + 1), today=self._outlook.today
        )
        return _News(cursor, last_id, rows, changed.difference(row[0] for row in rows), endings)

    def _apply(self, news: _News) -> None:
        self._cursor = None  # if anything below fails, the next call starts again from nothing
        if news.rows or news.gone or news.endings:
            self._collection.hide(news.gone)
            self._collection.add(_documents(news.rows))
            self._collection.link([Succession(*ending) for ending in news.endings])
        self._cursor, self._last_id = news.cursor, news.last_id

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
        only = Only(
            filters.keys | _importance_keys(filters.min_importance), filters.since, filters.until
        )
        today = self._outlook.today
        within = self._within(scope)._replace(history=history, as_of=as_of)
        ranking = self._collection.search(
            self._collection.read(text, today, keywords), within, limit, only
        )
        facts = self._store.several([match.id for match in ranking.matches])
        results = [(fact, Hit(*match)) for fact, match in zip(facts, ranking.matches, strict=True)]
        if limit > 1 and results and (newer := self._unlinked_successor(facts, within, only)):
            first, *others = (each for each in results if each[0].id != newer.id)
            results = [first, (newer, first[1]._replace(id=newer.id)), *others]
        return Found(results[:limit], ranking.retired, ranking.suggestions)

    def _unlinked_successor(self, found: list[Fact], within: Within, only: Only) -> Fact | None:
        """Return a fact that `similar` would offer as a correction of the best one, unless it is
        among the first.
        """
        newer_id = self._collection.announced_since(found[0].text, found[0].id, within, only)
        if newer_id is None or any(fact.id == newer_id for fact in found[:_USUAL_LIMIT]):
            return None
        newer = self._store.get(newer_id)
        return newer if found[0].id in self._similar(newer, within) else None

    def similar(self, fact: Fact, scope: Scope) -> list[int]:
        return self._similar(fact, self._within(scope))

    def _similar(self, fact: Fact, within: Within) -> list[int]:
        return self._collection.similar(
            fact.text, (*fact.keywords, *fact.tags), within, without=fact.id
        )

    def pairs(self, facts: Sequence[Fact]) -> list[tuple[int, int, float]]:
        """Return the pairs of ids of which `similar` offers one for the other, with their scores,
        the highest first.
        """
        sees = {fact.id: self._within(with_general_facts(fact.project)) for fact in facts}
        groups: dict[Within, list[int]] = {}
        for fact_id, within in sees.items():
            groups.setdefault(within, []).append(fact_id)
        closeness = self._collection.closeness(groups)
        asked = sorted(facts, key=lambda fact: -closeness[fact.id])[:_MOST_ASKED]
        scores: dict[tuple[int, int], float] = {}
        # each project's view is made once
        for fact in sorted(asked, key=lambda fact: fold(fact.project or "")):
            keywords = (*fact.keywords, *fact.tags)
            found = self._collection.similar_scores(
                fact.text, keywords, sees[fact.id], without=fact.id
            )
            for other, score in found.items():
                pair = min(fact.id, other), max(fact.id, other)
                scores[pair] = max(score, scores.get(pair, 0))
        return [
            (*pair, scores[pair]) for pair in sorted(scores, key=lambda pair: (-scores[pair], pair))
        ]

    def recall(
        self, prompt: str, scope: Scope, hidden: Iterable[int], ignored: str, bar: float
    ) -> list[Fact]:
        background = Background(
            lambda ids: list(map(_heading_and_body, self._store.several(ids))),
            set(hidden),
            ignored,
            bar,
        )
        return self._store.several(
            self._collection.mentioned_in(prompt, self._within(scope), background)
        )

    def best_for_task(
        self, prompt: str, scope: Scope, hidden: Iterable[int], most: int
    ) -> list[int]:
        return self._collection.best_for_task(prompt, self._within(scope), hidden, most)

    def alike(self, text: str, scope: Scope, hidden: Iterable[int], most: int) -> list[int]:
        return self._collection.alike(text, self._within(scope), hidden, most)


def _heading_and_body(fact: Fact) -> tuple[str, str]:
    """Split off the first line of an imported rule, or of any text that starts as one does: "Setup
    > Node".
    """
    first, _, rest = fact.text.partition("\n")
    is_heading = rest and (
        " > " in first or (fact.source == RULES and not first.endswith((".", ":", "!")))
    )
    return (first, rest) if is_heading else ("", fact.text)


def _documents(rows: list["IndexRow"]) -> list[Document]:
    # Projects and records repeat a great deal, so each is read once.
    shelves = {project: fold(project or "") for project in {row[3] for row in rows}}
    labels = {meta: Labels.from_json(meta) for meta in {row[4] for row in rows}}
    keys = {meta: _keys(read) for meta, read in labels.items()}
    documents = []
    for fact_id, text, day, project, meta, keywords in rows:
        shelf, other_words = shelves[project], " ".join((*read_list(keywords), *labels[meta].tags))
        documents.append(
            Document(fact_id, (text, other_words), (shelf, day), shelf, day, keys[meta])
        )
    return documents


def _keys(labels: Labels) -> frozenset[str]:
    return label_keys(labels.kind, labels.tags) | _importance_keys(labels.importance)


def _importance_keys(importance: int) -> frozenset[str]:
    """Return a key for each level reached above the lowest, so that "at least 2" is a label like
    any other.
    """
    return frozenset(f"importance:{level}" for level in range(2, importance + 1))
