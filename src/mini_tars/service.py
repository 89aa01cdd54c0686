"""The rules of the memory. The server, the commands and the evaluations all come through here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, tzinfo
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars import config, dates, inputs
from mini_tars.models import Fact, Hit, refusal
from mini_tars.store import Scope, Store
from mini_tars.text import fold

if TYPE_CHECKING:
    from mini_tars.fact_index import FactIndex


@dataclass(frozen=True, slots=True)
class Answer:
    results: list[tuple[Fact, Hit]]
    superseded: list[int]  # hidden facts that match
    suggestions: list[str]


@dataclass(frozen=True, slots=True)
class Forgotten:
    fact: Fact
    restored: list[Fact]  # predecessors that are current again
    uncleaned: list[Path]  # files that may still hold the text


class Service:
    """Safe to share between threads. Refusals are `DomainError`."""

    def __init__(
        self, store: Store, *, zone: tzinfo | None = None, clock: Callable[[], datetime] | None = None
    ) -> None:
        self._store = store
        self._zone = zone or config.zone()
        self._clock = clock or (lambda: datetime.now(UTC))

    def remember(
        self,
        text: str,
        date: str | date | None = None,
        project: str | None = None,
        supersedes: int | None = None,
    ) -> int:
        """Store a fact and return its id. With `supersedes`, it replaces that fact and inherits its project."""
        text = inputs.fact_text(text)
        now = self._clock()
        day = dates.read_day(now if inputs.absent(date) else date, self._zone)
        project = inputs.project(project)
        with self._store.writing():
            old = None if inputs.absent(supersedes) else self._active(inputs.fact_id("supersedes", supersedes))
            if old and project is None:
                project = old.project
            fact = Fact(0, text, day.isoformat(), self._first_spelling(project), dates.timestamp(now))
            fact_id = self._store.insert(fact)
            if old:
                self._store.link(old.id, fact_id)
        return fact_id

    def search(
        self, query: str, limit: int = 3, project: str | None = None, include_superseded: bool = False
    ) -> list[tuple[Fact, Hit]]:
        """The facts that best match `query`, best first."""
        return self.answer(query, limit, project, include_superseded).results

    def answer(
        self, query: str, limit: int = 3, project: str | None = None, include_superseded: bool = False
    ) -> Answer:
        """As `search`, with what else to try when nothing strong was found."""
        query = inputs.query(query)
        limit = inputs.limit(limit, default=3, most=10)
        history = inputs.boolean("include_superseded", include_superseded)
        scope = self._scope(project)
        with self._index.current():
            ranking = self._index.search(
                query, scope, limit=limit, include_superseded=history, today=dates.read_day(self._clock(), self._zone)
            )
            facts = self._store.several([hit.id for hit in ranking.hits])
        return Answer(list(zip(facts, ranking.hits, strict=True)), ranking.retired, ranking.suggestions)

    def forget(self, id: int) -> Forgotten:
        """Erase a fact for good. Its predecessors pass to its successor, or become current again."""
        with self._store.writing():
            fact = self._store.get(inputs.fact_id("id", id))
            predecessors = self._store.predecessors(fact.id)
            for predecessor in predecessors:
                self._store.link(predecessor.id, fact.superseded_by)
            uncleaned = self._store.delete(fact)
        if not self._store.erase_remnants():
            uncleaned.append(self._store.path)
        restored = [] if fact.superseded_by else [replace(old, superseded_by=None) for old in predecessors]
        return Forgotten(fact, restored, uncleaned)

    def list_recent(self, limit: int = 10, project: str | None = None) -> list[Fact]:
        """Active facts by date, then by creation, newest first."""
        return self._store.recent(self._scope(project), inputs.limit(limit, default=10, most=100))

    def warm_up(self) -> None:
        """Build the index now, so that the first search need not."""
        with self._index.current():
            pass

    @cached_property
    def _index(self) -> "FactIndex":
        from mini_tars.fact_index import FactIndex  # NumPy is slow to load, and only searches need it

        return FactIndex(self._store)

    def _scope(self, project: str | None) -> Scope:
        name = inputs.project(project)
        return None if name is None else frozenset({fold(name)})

    def _first_spelling(self, project: str | None) -> str | None:
        if project is None:
            return None
        return next((name for name in self._store.spellings() if fold(name) == fold(project)), project)

    def _active(self, fact_id: int) -> Fact:
        fact = current = self._store.get(fact_id)
        seen = set()  # a file edited by hand may hold a loop
        while current.superseded_by and current.id not in seen:
            seen.add(current.id)
            current = self._store.get(current.superseded_by)
        if fact.superseded_by:
            raise refusal("already_superseded", id=fact.id, current=current.id)
        return fact
