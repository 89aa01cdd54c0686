"""The rules of the memory. The server, the commands and the evaluations all come through here."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mini_tars import config, labels
from mini_tars.common import coerce, dates
from mini_tars.common.text import fold
from mini_tars.facts import credentials
from mini_tars.labels import Filters, Labels, default_importance, label_keys
from mini_tars.messages import refusals
from mini_tars.models import Fact, Hit
from mini_tars.store import ProjectCount, Scope, Store

if TYPE_CHECKING:
    from mini_tars.facts.index import FactIndex

Day = str | date | None


@dataclass(frozen=True, slots=True)
class Stored:
    fact: Fact
    duplicate: bool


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
    """Safe to share between threads. Refusals are `DomainError`. docs/python.md says what is public."""

    def __init__(
        self,
        store: Store,
        *,
        default_project: str | None = None,
        zone: tzinfo | None = None,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        self._store = store
        self.default_project = coerce.project(default_project)
        self._zone = zone or config.zone()
        self._clock = clock or (lambda: datetime.now(UTC))
        self._allow_secrets = config.allow_secrets()
        self._made_index: FactIndex | None = None
        self._making = threading.Lock()

    def remember(
        self,
        text: str,
        date: Day = None,
        project: str | None = None,
        supersedes: int | None = None,
        *,
        kind: str | None = None,
        tags: Iterable[str] | None = None,
        importance: int | None = None,
    ) -> int:
        """Store a fact and return its id, or the id of the active fact that it repeats."""
        return self.record(text, date, project, supersedes, kind=kind, tags=tags, importance=importance).fact.id

    def search(
        self,
        query: str,
        limit: int = 3,
        project: str | None = None,
        include_superseded: bool = False,
        *,
        as_of: Day = None,
        **filters: Any,
    ) -> list[tuple[Fact, Hit]]:
        """The facts that best match `query`, best first. Filters: kind, tags, min_importance, since, until."""
        return self.answer(query, limit, project, include_superseded, as_of=as_of, **filters).results

    def forget(self, id: int) -> Forgotten:
        """Erase a fact for good. Its predecessors pass to its successor, or become current again."""
        with self._store.writing():
            fact = self._store.get(coerce.fact_id("id", id))
            predecessors = self._store.predecessors(fact.id)
            for predecessor in predecessors:
                self._store.link(predecessor.id, fact.superseded_by)
            uncleaned = self._store.delete(fact)
        if not self._store.erase_remnants():
            uncleaned.append(self._store.path)
        restored = [] if fact.superseded_by else [replace(old, superseded_by=None) for old in predecessors]
        return Forgotten(fact, restored, uncleaned)

    def list_recent(self, limit: int = 10, project: str | None = None, **filters: Any) -> list[Fact]:
        """Active facts by date, then by creation, newest first. The filters are those of `search`."""
        return self.timeline(coerce.limit(limit, default=10, most=100), project, **filters)

    # For the tools and the commands

    def record(
        self,
        text: str,
        date: Day = None,
        project: str | None = None,
        supersedes: int | None = None,
        *,
        source: str = "python",
        **label_arguments: Any,
    ) -> Stored:
        """As `remember`. A correction inherits the project and labels that the call does not name."""
        text, project, named = coerce.fact_text(text), coerce.project(project), coerce.labels(**label_arguments)
        day = self._day(date)
        if not self._allow_secrets:
            credentials.refuse_secrets(text, project or "", named.get("kind", ""), *named.get("tags", ()))
        now = self._clock()
        with self._store.writing():
            old = None if coerce.absent(supersedes) else self._active(coerce.fact_id("supersedes", supersedes))
            home = _stored_as(project) if project else old.project if old else _stored_as(self.default_project)
            if repeated := self._repeated(text, day, home, old):
                fact = repeated
            else:
                base = (
                    labels.read(old.meta)
                    if old and old.meta
                    else Labels(importance=default_importance(named.get("kind", "")))
                )
                fact = Fact(
                    id=0,
                    text=text,
                    date=(day or dates.read_day(now, self._zone)).isoformat(),
                    project=home and self._first_spelling(home),
                    created_at=dates.timestamp(now),
                    meta=replace(base, **named).record(source),
                )
                fact = replace(fact, id=self._store.insert(fact))
            if old:
                self._store.link(old.id, fact.id)
        return Stored(fact, duplicate=repeated is not None)

    def similar(self, stored: Stored) -> list[Fact]:
        """Active facts, of a new fact's project or of none, that it may contradict."""
        if stored.duplicate:
            return []
        scope = _with_general_facts(stored.fact.project)
        with self._index.current(scope):
            return self._store.several(self._index.similar(stored.fact, scope))

    def answer(
        self,
        query: str,
        limit: int = 3,
        project: str | None = None,
        include_superseded: bool = False,
        *,
        as_of: Day = None,
        **filters: Any,
    ) -> Answer:
        """As `search`, with what else to try when nothing strong was found."""
        query, scope, day = coerce.query(query), self._scope(project), self._day(as_of)
        limit, chosen = coerce.limit(limit, default=3, most=10), self._filters(**filters)
        history = coerce.boolean("include_superseded", include_superseded)
        today = dates.read_day(self._clock(), self._zone)
        with self._index.current(scope):
            ranking = self._index.search(query, scope, chosen, today=today, limit=limit, history=history, as_of=day)
            facts = self._store.several([hit.id for hit in ranking.hits])
        return Answer(list(zip(facts, ranking.hits, strict=True)), ranking.retired, ranking.suggestions)

    def timeline(self, limit: int, project: str | None = None, **filters: Any) -> list[Fact]:
        """As `list_recent`, at any length."""
        return self._store.recent(self._scope(project), self._filters(**filters), limit)

    def foremost(self, limit: int) -> tuple[list[Fact], int]:
        """For a brief: active facts by importance, then newest first, and how many there are in all."""
        return self._store.foremost(self._unasked_scope(), limit)

    def recall(self, prompt: str) -> list[Fact]:
        """The active facts that a user's prompt is clearly about; usually none."""
        scope = self._unasked_scope()
        with self._index.current(scope):
            return self._store.several(self._index.recall(prompt, scope))

    def history(self, fact_id: object) -> tuple[Fact, list[Fact]]:
        """A fact, and its whole chain with the current fact last."""
        with self._store.reading():
            fact = self._store.get(coerce.fact_id("id", fact_id))
            return fact, self._store.chain(fact.id)

    def projects(self) -> list[ProjectCount]:
        return self._store.project_counts()

    def rename_project(self, old: str, new: str) -> tuple[str, int]:
        """Move every fact of `old` to `new`, which may exist. Returns the spelling used and the count."""
        old, name = coerce.string("OLD", old).strip(), coerce.project(new)
        if name is None or name == coerce.EVERYWHERE:
            raise refusals.NO_PROJECT_NAME()
        if not self._allow_secrets:
            credentials.refuse_secrets(name)
        with self._store.writing():
            name = name if fold(name) == fold(old) else self._first_spelling(name)
            if not old or not (count := self._store.rename_project(fold(old), name)):
                raise refusals.UNKNOWN_PROJECT(name=old)
        return name, count

    def warm_up(self) -> None:
        """Build the index now, so that the first search need not."""
        with self._index.current(self._scope(None)):
            pass

    @property
    def _index(self) -> "FactIndex":
        """Not a `cached_property`, which from Python 3.12 lets two threads each make their own."""
        with self._making:
            if self._made_index is None:
                from mini_tars.facts.index import FactIndex  # NumPy is slow to load, and only searches need it

                self._made_index = FactIndex(self._store, self._scope(None))
            return self._made_index

    def _day(self, value: object) -> date | None:
        return None if coerce.absent(value) else dates.read_day(value, self._zone)

    def _filters(
        self,
        *,
        kind: object = None,
        tags: object = None,
        min_importance: object = None,
        since: Day = None,
        until: Day = None,
    ) -> Filters:
        named = coerce.labels(kind=kind, tags=tags)
        return Filters(
            keys=label_keys(named.get("kind"), named.get("tags", ())),
            min_importance=coerce.importance_level("min_importance", min_importance) or 1,
            since=self._day(since) or date.min,
            until=self._day(until) or date.max,
        )

    def _scope(self, project: str | None) -> Scope:
        name = _stored_as(coerce.project(project) or self.default_project)
        if name is None:
            return None
        return _with_general_facts(name) if fold(name) == fold(self.default_project or "") else frozenset({fold(name)})

    def _unasked_scope(self) -> Scope:
        """What is offered unasked never comes from another project, even when there is no default one."""
        return self._scope(None) if self.default_project else _with_general_facts(None)

    def _first_spelling(self, project: str) -> str:
        return next((name for name in self._store.spellings() if fold(name) == fold(project)), project)

    def _repeated(self, text: str, day: date | None, project: str | None, old: Fact | None) -> Fact | None:
        """The fact being corrected is never a repeat, so that its spelling, date or labels can change."""
        alike = [fact for fact in self._store.worded_like(text) if fact != old and (not day or fact.date == str(day))]
        return next((fact for fact in alike if fold(fact.project or "") == fold(project or "")), None)

    def _active(self, fact_id: int) -> Fact:
        fact = self._store.get(fact_id)
        if fact.superseded_by:
            raise refusals.ALREADY_SUPERSEDED(id=fact.id, current=self._store.chain(fact.id)[-1].id)
        return fact


def _stored_as(project: str | None) -> str | None:
    return None if project == coerce.EVERYWHERE else project


def _with_general_facts(project: str | None) -> Scope:
    return frozenset({fold(project or ""), ""})
