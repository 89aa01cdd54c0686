"""The rules of the memory. The server, the commands and the evaluations all come through here."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta, tzinfo
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common import coerce, dates
from mini_tars.common.text import fold
from mini_tars.config import Settings
from mini_tars.facts import fields, projects, removal, secrets, write
from mini_tars.facts.draft import Batch, Draft, Export, Progress, checked
from mini_tars.facts.reader import Reader
from mini_tars.facts.removal import Forgotten
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.staleness import Checkout
from mini_tars.facts.write import Stored as Stored
from mini_tars.facts.write import WriteContext
from mini_tars.messages import refusals
from mini_tars.models import UNFILTERED, Fact, Filters, Hit, Scope, SideTables, label_keys
from mini_tars.store import Store

if TYPE_CHECKING:
    from mini_tars.facts.imported_files import ImportedFiles
    from mini_tars.facts.merge import ImportSummary
    from mini_tars.facts.review import Review
    from mini_tars.search.weights import Weights
    from mini_tars.storage.backups import Backup

Day = str | date | None


class Answer(NamedTuple):
    results: list[tuple[Fact, Hit]]
    superseded: list[int]  # hidden facts that match
    suggestions: list[str]


class Service(Reader):
    """Safe to share between threads. Refusals are `DomainError`. docs/python.md says what is public."""

    def __init__(
        self,
        store: Store,
        *,
        default_project: str | None = None,
        settings: Settings | None = None,
        zone: tzinfo | None = None,
        clock: Callable[[], datetime] | None = None,
        weights: "Weights | None" = None,
        repository: CurrentRepository | None = None,
    ) -> None:
        settings = settings or Settings.from_variables()
        super().__init__(
            store,
            zone or settings.zone,
            default_project=default_project,
            clock=clock,
            weights=weights,
            repository=repository,
        )
        self._allow_secrets = settings.allow_secrets
        if settings.backups:
            store.keep_backups(self.today)

    # Public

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
        keywords: Iterable[str] | None = None,
        files: Iterable[str] | None = None,
        expires: Day = None,
    ) -> int:
        """Store a fact and return its id, or the id of the active fact that it repeats and adds to."""
        labels = fields.labels(kind=kind, tags=tags, importance=importance)
        draft = self.draft(text, project, labels, keywords=keywords, files=files, date=date, expires=expires)
        return self.record(draft, supersedes).fact.id

    def search(
        self,
        query: str,
        limit: int = 3,
        project: str | None = None,
        include_superseded: bool = False,
        *,
        keywords: Iterable[str] | None = None,
        as_of: Day = None,
        kind: str | None = None,
        tags: Iterable[str] | None = None,
        min_importance: int | None = None,
        since: Day = None,
        until: Day = None,
    ) -> list[tuple[Fact, Hit]]:
        """The facts that best match `query`, best first. `keywords` are other words that the answer may use."""
        filters = self.filters(kind=kind, tags=tags, min_importance=min_importance, since=since, until=until)
        answer = self.answer(query, limit, project, filters, history=include_superseded, as_of=as_of, keywords=keywords)
        return answer.results

    def forget(self, id: int) -> Forgotten:
        """Erase a fact for good. Its predecessors pass to its successor, or become current again."""
        return self.forget_all([id])

    def list_recent(
        self,
        limit: int = 10,
        project: str | None = None,
        *,
        kind: str | None = None,
        tags: Iterable[str] | None = None,
        min_importance: int | None = None,
        since: Day = None,
        until: Day = None,
    ) -> list[Fact]:
        """Active facts by date, then by creation, newest first."""
        filters = self.filters(kind=kind, tags=tags, min_importance=min_importance, since=since, until=until)
        return self.timeline(coerce.limit(limit, default=10, most=100), project, filters)

    # Writing, for the tools and the commands

    def draft(
        self,
        text: str,
        project: str | None,
        labels: fields.NamedLabels,
        *,
        keywords: object = None,
        files: object = None,
        date: object = None,
        expires: object = None,
    ) -> Draft:
        lists = coerce.keywords(keywords), fields.files(files)
        return Draft(text, project, labels, None, *lists, self._day(date), self._day(expires))

    def record(self, draft: Draft, supersedes: object = None, *, source: str = "python") -> Stored:
        """As `remember`. It also says what the call did."""
        draft = checked(draft, allow_secrets=self._allow_secrets)
        coerce.whole("text", draft.text)
        old = None if coerce.absent(supersedes) else fields.fact_id("supersedes", supersedes)
        with self._store.writing():
            return write.record(self._store, draft, old, self._context(source))

    def edit(self, fact_id: object, changes: Draft, cleared: frozenset[str] = frozenset()) -> Fact:
        """A text of "" leaves the text as it is."""
        changes = checked(changes, allow_secrets=self._allow_secrets, needs_text=bool(changes.text))
        with self._store.writing():
            fact = write.edit(self._store, fields.fact_id("id", fact_id), changes, cleared, self._context("cli"))
        return self.served(fact)

    def retire(self, ids: Iterable[object]) -> list[Fact]:
        """End facts now, and keep them as history. All or nothing."""
        with self._store.writing():
            return removal.retire(self._store, fields.fact_ids(ids), self.today())

    def forget_all(self, ids: Iterable[object]) -> Forgotten:
        """All or nothing."""
        with self._store.writing():
            forgotten = removal.forget(self._store, fields.fact_ids(ids), self.today())
        is_pending = not self._store.erase_remnants()
        return forgotten._replace(restored=list(map(self.served, forgotten.restored)), is_pending=is_pending)

    def rename_project(self, old: str, new: str) -> tuple[str, int]:
        """Move every fact of `old` to `new`, which may exist. Returns the spelling used and the count."""
        if not (name := fields.stored_as(fields.project(new))):
            raise refusals.NO_PROJECT_NAME()
        if not self._allow_secrets:
            secrets.refuse_secrets(name)
        with self._store.writing():
            return projects.rename(self._store, fields.any_project(old, name="OLD") or "", name, self._context("cli"))

    def back_up(self) -> "Backup":
        return self._store.back_up(self.today())

    def export(self) -> Export:
        with self._store.reading():
            return Export(self._store.all(), self._store.next_id(), self._store.side_tables())

    def export_project(self, project: str) -> Export:
        """`*` is the facts that have none. One that a fact of another project replaced leaves as retired."""
        name = fields.stored_as(self._project(project))
        with self._store.reading():
            if not (facts := self._store.of_project(fold(name or ""))):
                raise refusals.UNKNOWN_PROJECT(name=project)
            ids = {None, *(fact.id for fact in facts)}
            for at, fact in enumerate(facts):
                if fact.superseded_by and fact.superseded_by not in ids:
                    ended = fact.retired or self._store.get(fact.superseded_by).date
                    facts[at] = fact._replace(superseded_by=None, retired=ended)
            remotes = [tie for tie in self._store.ties() if fold(tie[1]) == fold(name or "")]
            return Export(facts, self._store.next_id(), SideTables(remotes))

    def restore(self, export: Export, progress: Progress = iter) -> None:
        """Fill an empty database, keeping ids and links. All or nothing."""
        with self._store.writing():
            if not self._store.is_empty():
                raise refusals.DATABASE_NOT_EMPTY(path=self._store.path)
            self._store.restore(progress(export.facts), export.next_id, export.side_tables)

    def merge(self, batch: Batch, progress: Progress = iter) -> "ImportSummary":
        """Add facts from elsewhere. All or nothing."""
        from mini_tars.facts import merge

        with self._store.writing():
            return merge.merge(self._store, batch, progress)

    def import_files(self, imported: "ImportedFiles") -> "ImportSummary":
        """Bring the facts in step with these files. All or nothing."""
        from mini_tars.facts import reimport

        with self._store.writing():
            return reimport.import_files(self._store, imported, self._context("cli"))

    # Reading, for the tools and the commands

    def filters(
        self,
        *,
        kind: object = None,
        tags: object = None,
        min_importance: object = None,
        since: object = None,
        until: object = None,
        saved_since: str | None = None,
        source: str | None = None,
    ) -> Filters:
        named = fields.labels(kind=kind, tags=tags)
        return Filters(
            keys=label_keys(named.kind, named.tags or ()),
            min_importance=fields.importance_level("min_importance", min_importance) or 1,
            since=self._day(since) or date.min,
            until=self._day(until) or date.max,
            saved_since=self._start_of(saved_since) if saved_since else "",
            source=fold(source or "").strip(),
        )

    def answer(
        self,
        query: str,
        limit: object = None,
        project: str | None = None,
        filters: Filters = UNFILTERED,
        *,
        history: object = False,
        as_of: Day = None,
        keywords: object = None,
    ) -> Answer:
        """As `search`, with what else to try when nothing strong was found."""
        query, scope, day = fields.query(query), self._scope(project), self._day(as_of)
        count, history = coerce.limit(limit, default=3, most=10), coerce.boolean("include_superseded", history)
        others = coerce.keywords(keywords) or ()
        with self._index.current(scope):
            found = self._index.search(query, scope, filters, limit=count, history=history, as_of=day, keywords=others)
            named = self._named_in(query, scope, filters, day)
        results = [(self.served(fact), hit) for fact, hit in found.results]
        if named and (history or self._store.holds(named.id, day or self.today())):
            score = max((hit.score for _, hit in results), default=1.0)
            results = [
                (self.served(named), Hit(named.id, score, False)),
                *(each for each in results if each[0].id != named.id),
            ]
        elif named:
            return Answer(results, [named.id], found.suggestions)
        return Answer(results[:count], found.retired, found.suggestions)

    def similar(self, stored: Stored) -> list[Fact]:
        """Active facts, of a new fact's project or of none, that it may contradict."""
        if stored.duplicate:
            return []
        scope = projects.with_general_facts(stored.fact.project)
        with self._index.current(scope):
            facts = self._store.several(self._index.similar(stored.fact, scope))
        return list(map(self.served, facts))

    def timeline(self, limit: int | None, project: str | None = None, filters: Filters = UNFILTERED) -> list[Fact]:
        """As `list_recent`, at any length."""
        return list(map(self.served, self._store.recent(self._scope(project), filters, limit, self.today())))

    def history(self, fact_id: object) -> tuple[Fact, list[Fact]]:
        """A fact, and its whole chain with the current fact last."""
        with self._store.reading():
            fact = self._store.get(fields.fact_id("id", fact_id))
            chain = self._store.chain(fact.id)
        return self.served(fact), list(map(self.served, chain))

    def instead_of(self, project: str | None) -> list[str] | None:
        """If no fact has that project, the names that are near it. Otherwise None."""
        name, spellings = fields.stored_as(self._project(project)), projects.Spellings(self._store)
        return spellings.near(name) if name and name not in spellings else None

    def review(self, project: str | None = None) -> "Review":
        """What needs a look among the active facts."""
        from mini_tars.facts import reimport
        from mini_tars.facts.review import review

        scope = self._scope(project)
        facts = self.timeline(None, project)
        with self._index.current(scope):
            pairs = self._index.pairs(facts) if facts else []
        changed = reimport.changed_files(self._store, self._context("cli"))
        files = [(file, record.project) for record, file in changed if scope is None or fold(record.project) in scope]
        return review(facts, pairs, self.checkout_of)._replace(changed_files=files)

    def checkout_of(self, fact: Fact) -> Checkout | None:
        """The repository at hand, if the fact is one of its own."""
        return self._repository.checkout_of(fact)

    def shared_names(self) -> dict[str, list[str]]:
        return self._repository.shared_names()

    def warm_up(self) -> None:
        """Build the index now, so that the first search need not."""
        with self._index.current(self._scope(None)):
            pass

    def _day(self, value: object) -> date | None:
        return None if coerce.absent(value) else dates.read_day(value, self._zone)

    def _start_of(self, period: str) -> str:
        """The timestamp at which a day began, or that of a number of days ago: `7d`."""
        if days := re.fullmatch(r"\s*([0-9]{1,4})\s*[dD]\s*", period):
            return dates.timestamp(self._clock() - timedelta(int(days[1])))
        day = max(dates.read_day(period, self._zone), date(1970, 1, 1))
        return dates.timestamp(datetime.combine(day, time(), self._zone))

    def _context(self, source: str) -> WriteContext:
        return WriteContext(source, self.default_project, self._clock(), self.today(), self._repository)

    def _named_in(self, query: str, scope: Scope, filters: Filters, as_of: date | None) -> Fact | None:
        """The fact that a query such as `#7` names, if this search may see it."""
        if not (fact_id := fields.id_in(query)) or not (fact := self._store.find(fact_id)):
            return None
        in_scope = scope is None or fold(fact.project or "") in scope
        in_time = str(filters.since) <= fact.date <= str(min(filters.until, as_of or date.max))
        return fact if in_scope and in_time and filters.admit(fact.labels) else None
