"""`Service`, the one door to the memory. The server, the commands and the evaluations all come through here."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mini_tars import fields, lifecycle
from mini_tars.common import coerce, dates, globs
from mini_tars.common.text import fold
from mini_tars.config import Settings
from mini_tars.facts import merge, projects, reimport, removal, secrets, shared_file, write
from mini_tars.facts.draft import Batch, Draft, checked
from mini_tars.facts.imported_files import ImportedFile, ImportedFiles, SharedItem, changed_files
from mini_tars.facts.merge import ImportSummary, Progress
from mini_tars.facts.ownership import Split, Ties
from mini_tars.facts.removal import Removed
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.shelf import Shelf
from mini_tars.facts.warm import Warm
from mini_tars.facts.write import Stored as Stored
from mini_tars.facts.write import WriteContext
from mini_tars.messages import facts as say
from mini_tars.models import UNFILTERED, Fact, Filters, Hit, Scope, SideTables, Snapshot, label_keys
from mini_tars.storage.backups import Backup
from mini_tars.store import ProjectCount, Store, UndoPoint

if TYPE_CHECKING:  # these load NumPy, which `Warm` leaves until the first search
    from mini_tars.facts.index import FactIndex
    from mini_tars.facts.review import Review
    from mini_tars.search.weights import Weights

Day = str | date | None


class Answer(NamedTuple):
    """What a search found, and what else to try if nothing was strong."""

    results: list[tuple[Fact, Hit]]
    superseded: list[int]  # hidden facts that match
    suggestions: list[str]


class Service:
    """The memory: it checks a call's arguments, opens a transaction, and has `facts/` or the index do the work.

    It is safe to share between threads. Refusals are `DomainError`. docs/python.md says what is public.
    """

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
        warm: Warm | None = None,
    ) -> None:
        settings = settings or Settings.from_variables()
        self._store = store
        self._named_project = self._project(default_project)
        self._zone = zone or settings.zone
        self._clock = clock or (lambda: datetime.now(UTC))
        self.warm = warm or Warm(store, weights=weights)
        self._repository = repository or CurrentRepository(store)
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
        avoid: Iterable[str] | None = None,
        avoid_editing: Iterable[str] | None = None,
    ) -> int:
        """Store a fact and return its id, or the id of the active fact that it repeats and adds to."""
        labels = {"kind": kind, "tags": tags, "importance": importance}
        lists = {"keywords": keywords, "files": files, "avoid": avoid, "avoid_editing": avoid_editing}
        draft = self.draft(text, project, date=date, expires=expires, **labels, **lists)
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
        """Return the facts that best match `query`, best first. `keywords` are other words that the answer may use."""
        filters = self.filters(kind=kind, tags=tags, min_importance=min_importance, since=since, until=until)
        answer = self.answer(query, limit, project, filters, history=include_superseded, as_of=as_of, keywords=keywords)
        return answer.results

    def forget(self, id: int, project: str | None = None) -> Removed:
        """Erase a fact for good. Its predecessors pass to its successor, or become current again.

        With a default project, a fact of another one is refused unless `project` names that.
        """
        return self.forget_all([id], project)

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
        """Return current facts by date, then by creation, newest first."""
        filters = self.filters(kind=kind, tags=tags, min_importance=min_importance, since=since, until=until)
        return self.timeline(coerce.limit(limit, default=10, most=100), project, filters)

    # Writing, for the tools and the commands

    def draft(self, text: str, project: str | None = None, start: Path | None = None, /, **given: object) -> Draft:
        """Return what a call says about a fact. `given` are any of `fields.ARGUMENTS`, and are checked here."""
        values = fields.clean(given, fields.Surroundings(self._zone, self.root, start))
        paths = (*values.get("files", ()), *values.get("avoid_editing", ()))
        globs.refuse_complex(*paths)  # not a check of the field: an export may hold one
        return Draft(text, project, values)

    def record(self, draft: Draft, supersedes: object = None, *, source: str = "python") -> Stored:
        """Store a draft as `remember` does, and tell what that did."""
        draft = checked(draft, allow_secrets=self._allow_secrets)
        coerce.whole("text", draft.text)
        old = None if coerce.absent(supersedes) else fields.fact_id("supersedes", supersedes)
        with self._store.writing():
            context = self._context(source)._replace(notes_branch=True)
            if named := fields.id_in(draft.text):
                return write.relabel(self._store, named, draft, old, context)
            return write.remember(self._store, draft, old, context)

    def has_absent_files(self, fact: Fact) -> bool:
        return self._repository.has_absent_files(fact)

    def edit(self, fact_id: object, changes: Draft, cleared: Collection[str] = ()) -> Fact:
        """Change a fact in place. A text of "" leaves the text as it is."""
        changes = checked(changes, allow_secrets=self._allow_secrets, needs_text=bool(changes.text))
        with self._store.writing():
            fact = write.edit(self._store, fields.fact_id("id", fact_id), changes, cleared, self._context("cli"))
        return self.served(fact)

    def retire(self, ids: Iterable[object], project: str | None = None) -> Removed:
        """End facts now, and keep them as history. All or nothing."""
        with self._store.writing():
            retired = removal.retire(self._store, self._within_reach(ids, project), self._clock(), self.today())
        return retired._replace(restored=self._all_served(retired.restored))

    def _within_reach(self, ids: Iterable[object], project: str | None) -> list[int]:
        """Check ids, and refuse that of a fact whose project is neither the default one nor `project`."""
        checked_ids, named, default = fields.fact_ids(ids), self._project(project), self.default_project
        for fact_id in checked_ids:
            projects.refuse_if_anothers(self._store.get_even_if_undone(fact_id), named, default)
        return checked_ids

    def revive(self, ids: Iterable[object]) -> list[Fact]:
        """Make facts hold again that were retired, have expired or were superseded. All or nothing."""
        store, context = self._store, self._context("cli")
        with store.writing():
            facts = [write.revive(store, store.get(each), context, by_hand=True) for each in fields.fact_ids(ids)]
        return self._all_served(facts)

    def forget_all(self, ids: Iterable[object], project: str | None = None) -> Removed:
        """Erase facts for good. All or nothing."""
        with self._store.writing():
            forgotten = removal.forget(self._store, self._within_reach(ids, project), self._clock(), self.today())
        is_pending = not self._store.erase_remnants()
        return forgotten._replace(restored=self._all_served(forgotten.restored), is_pending=is_pending)

    def rename_project(self, old: str, new: str) -> tuple[str, int]:
        """Move every fact of `old` to `new`, which may exist. Returns the spelling used and the count."""
        if not (name := fields.stored_as(fields.project(new))):
            raise say.NO_PROJECT_NAME()
        if not self._allow_secrets:
            secrets.refuse_secrets(name)
        old = coerce.trimmed("OLD", old) or ""
        with self._store.writing():
            spellings = projects.Spellings(self._store)
            if old not in spellings and name in spellings and self._repository.owns(old):  # it has no facts to move
                self._repository.join(name)
                return spellings.of(name), 0
            return projects.rename(self._store, old, name, self._clock(), self.today())

    def has_unclaimed_project(self) -> bool:
        return self._repository.has_unclaimed_project()

    def claim_project(self) -> None:
        """Tie the repository at hand to its project, so that it keeps it after a move, and no namesake takes it."""
        if self.has_unclaimed_project():
            with self._store.writing():
                self._repository.tie(self.default_project)

    def back_up(self, *, rotate: bool = True) -> Backup:
        return self._store.back_up(self.today(), rotate=rotate)

    def catch_up_backups_soon(self) -> None:
        self._store.catch_up_backups_soon()

    def is_backed_up(self) -> bool:
        return self._store.is_backed_up()

    def close(self) -> None:
        self._store.close()

    def undo_point(self) -> UndoPoint | None:
        return self._store.undo_point()

    def keep_if_changed(self, point: UndoPoint) -> bool:
        return self._store.keep_if_changed(point)

    def accept_loss(self) -> int:
        return self._store.accept_loss()

    def export(self) -> Snapshot:
        return self._store.snapshot()

    def export_project(self, project: str) -> Snapshot:
        """Return one project's facts, or with `*` those that have none.

        One whose correction is in another project leaves unlinked, and ends on the same day.
        """
        name = fields.stored_as(self._project(project))
        with self._store.reading():
            if not (facts := self._store.of_project(fold(name or ""))):
                raise say.UNKNOWN_PROJECT(name=project)
            ids = {fact.id for fact in facts}
            for at, fact in enumerate(facts):
                if fact.superseded_by and fact.superseded_by not in ids:
                    facts[at] = lifecycle.cut_from_chain(fact, self._store.get(fact.superseded_by).date, self.today())
            remotes = [tie for tie in self._store.ties() if fold(tie[1]) == fold(name or "")]
            places = [place for place in self._store.places() if fold(place.project) == fold(name or "")]
            return Snapshot(facts, self._store.next_id(), SideTables(remotes, places=places))

    def load(self, snapshot: Snapshot) -> None:
        """Fill an empty database, keeping ids and links. All or nothing."""
        with self._store.writing():
            if not self._store.is_empty():
                raise say.DATABASE_NOT_EMPTY(path=self._store.path)
            self._store.load(snapshot)

    def merge(self, batch: Batch, progress: Progress = iter, *, force: bool = False) -> ImportSummary:
        """Add facts from elsewhere. All or nothing."""
        with self._store.writing():
            return merge.merge(self._store, batch, self.today(), progress, force=force)

    def import_files(self, imported: ImportedFiles, *, force: bool = False) -> ImportSummary:
        """Bring the facts in step with these files. All or nothing."""
        with self._store.writing():
            return reimport.import_files(self._store, imported, self._context("cli"), force=force)

    def shared_items(self, project: str) -> list[SharedItem]:
        """Return a project's current facts, as a shared file should hold them."""
        with self._store.reading():
            current = [fact for fact in self.export_project(project).facts if self.holds(fact)]
            return shared_file.items_for(self._store, current)

    def note_shared(self, written: ImportedFile, items: Iterable[SharedItem]) -> None:
        """Record the file that these items were exported to, for its next import to compare with."""
        with self._store.writing():
            shared_file.note_written(self._store, written, items)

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
        labels = fields.clean({"kind": kind, "tags": tags}, fields.Surroundings(self._zone))
        return Filters(
            keys=label_keys(labels.get("kind"), labels.get("tags", ())),
            min_importance=1 if coerce.absent(min_importance) else fields.importance("min_importance", min_importance),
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
        """Search as `search` does, and also tell what else to try when nothing strong was found."""
        query, scope, day = fields.query(query), self._scope(project), self._day(as_of)
        count, history = coerce.limit(limit, default=3, most=10), coerce.boolean("include_superseded", history)
        others = coerce.keywords(keywords) or ()
        with self._index(scope) as index:
            found = index.search(query, scope, filters, limit=count, history=history, as_of=day, keywords=others)
            named = self._named_in(query, scope, filters, day)
        results = [(self.served(fact), hit) for fact, hit in found.results]
        if named and (history or self._store.holds(named.id, self.today(), day)):
            score = max((hit.score for _, hit in results), default=1.0)
            results = [
                (self.served(named), Hit(named.id, score, False)),
                *(each for each in results if each[0].id != named.id),
            ]
        elif named:
            return Answer(results, [named.id], found.suggestions)
        return Answer(results[:count], found.retired, found.suggestions)

    def similar(self, stored: Stored) -> list[Fact]:
        """Return the current facts, of a new fact's project or of none, that it may contradict."""
        if stored.duplicate:
            return []
        scope = projects.with_general_facts(stored.fact.project)
        with self._index(scope) as index:
            facts = self._store.several(index.similar(stored.fact, scope))
        return self._all_served(facts)

    def timeline(self, limit: int | None, project: str | None = None, filters: Filters = UNFILTERED) -> list[Fact]:
        """List facts as `list_recent` does, at any length."""
        return self._all_served(self._store.recent(self._scope(project), filters, limit, self.today()))

    def history(self, fact_id: object) -> tuple[Fact, list[Fact]]:
        """Return a fact, and its whole chain with the latest fact last."""
        with self._store.reading():
            fact = self._store.get(fields.fact_id("id", fact_id))
            chain = self._store.chain(fact.id)
        return self.served(fact), self._all_served(chain)

    def holds(self, fact: Fact) -> bool:
        """Tell whether a fact has not yet ended. A correction from a future day is served before that day too."""
        return self._store.holds(fact.id, self.today())

    def newest_texts(self, count: int) -> list[str]:
        """Return the texts of the newest current facts, of any project."""
        return [fact.text for fact in self._store.recent(None, UNFILTERED, count, self.today())]

    def projects(self) -> list[ProjectCount]:
        return self._store.project_counts(self.today())

    def instead_of(self, project: str | None) -> list[str] | None:
        """Return the names that are near a project that no fact has, or None if it exists."""
        name, spellings = fields.stored_as(self._project(project)), projects.Spellings(self._store)
        return spellings.near(name) if name and name not in spellings else None

    def review(self, project: str | None = None) -> "Review":
        """Return what needs a look among the current facts."""
        from mini_tars.facts.review import review

        scope = self._scope(project)
        facts = self.timeline(None, project)
        with self._index(scope) as index:
            pairs = index.pairs(facts) if facts else []
        found = review(facts, pairs, self._repository, minds_secrets=not self._allow_secrets)
        return found._replace(changed_files=self._changed_files(scope))

    def _changed_files(self, scope: Scope) -> list[tuple[Path, str]]:
        records = (record for record in self._store.imports() if scope is None or fold(record.project) in scope)
        return list(changed_files(records, self._repository))

    def shared_names(self) -> dict[str, list[str]]:
        return Ties(self._store).shared_names()

    def split_projects(self) -> list[Split]:
        return Ties(self._store).splits()

    def possible_joins(self) -> list[tuple[str, str]]:
        """Return the project of the repository at hand, paired with each other one that may be its own too."""
        return self._repository.possible_joins() if self._repository.gives_project else []

    def warm_up(self) -> None:
        """Build the index now, so that the first search need not."""
        with self._index(self._scope(None)):
            pass

    # Reading, for hooks

    def shelf(self) -> Shelf:
        """Return the current facts that a hook may offer, in outline."""
        return self.warm.shelf(self._hook_scope(), self.today())

    def facts_by_id(self, ids: Iterable[int]) -> list[Fact]:
        """Return those of these facts that still exist, in this order. They are not yet `served`."""
        return self._store.several(list(ids))

    def current_form_of(self, fact_id: int) -> Fact | None:
        """Return a fact if it holds, or else the first of its corrections that does."""
        with self._store.reading():
            fact, passed = self._store.find(fact_id), set()
            while fact and fact.id not in passed and not self.holds(fact):
                passed.add(fact.id)
                fact = self._store.find(fact.superseded_by or 0)
        return self.served(fact) if fact and fact.id not in passed else None

    def moves(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the present path of each of these that has been renamed in the repository at hand."""
        return self._repository.moves(paths)

    def files_to_import(self) -> list[Path]:
        """Return the shared files and imported rule files that have changed since they were last seen."""
        return [file for file, _ in self._changed_files(self._hook_scope()) if file.is_file()]

    def recall(
        self, text: str, hidden: Collection[int] = (), habitual: Collection[str] = (), *, bar: float = 1
    ) -> list[Fact]:
        """Return the current facts that a prompt or an output is clearly about; usually none, and never a `hidden` one.

        The project's name and the `habitual` words count for nothing. `bar` is how much more than usual must be shared.
        """
        scope = self._hook_scope()
        with self.warm.index(scope).current(self.today()) as index:
            facts = index.recall(text, scope, hidden, " ".join([*(scope or ()), *habitual]), bar)
        return self._all_served(facts)

    def best_for_task(self, prompt: str, hidden: Collection[int], most: int) -> list[int]:
        """Return the ids of the current facts that match a task best, however faintly."""
        scope = self._hook_scope()
        with self.warm.index(scope).current(self.today()) as index:
            return index.best_for_task(prompt, scope, hidden, most)

    def alike(self, text: str, hidden: Collection[int], most: int) -> list[int]:
        """Return the ids of the current facts that the text of an edit or a file is clearly about."""
        scope = self._hook_scope()
        with self.warm.index(scope).current(self.today()) as index:
            return index.alike(text, scope, hidden, most)

    def lost(self, *, thorough: bool = False) -> int:
        """Count the facts that a backup holds and the database has lost."""
        return len(self._store.loss(thorough=thorough).facts)

    # Where and when it runs

    @property
    def default_project(self) -> str | None:
        return (self._repository.project() or None) if self._repository.gives_project else self._named_project

    @property
    def root(self) -> Path | None:
        """The root of the repository at hand."""
        return self._repository.root

    def today(self) -> date:
        return dates.read_day(self._clock(), self._zone)

    def served(self, fact: Fact) -> Fact:
        """Return the fact with its flags set, for today and for this checkout."""
        if not (fact.seen or fact.expires or fact.branch):
            return fact
        fact = self._repository.checked(fact)._replace(expired=lifecycle.has_expired(fact, self.today()))
        predecessors = self._store.predecessors(fact.id) if fact.unmerged else ()
        return fact._replace(corrects=tuple(each.id for each in predecessors))

    def _all_served(self, facts: Iterable[Fact]) -> list[Fact]:
        return list(map(self.served, facts))

    def _index(self, scope: Scope) -> AbstractContextManager["FactIndex"]:
        """Take a turn at an up-to-date index: of the default project until a call asks for more, and then of all."""
        own = self._scope(None)
        is_own = own is not None and scope is not None and scope <= own
        return self.warm.index(own if is_own else None).current(self.today())

    def _project(self, value: object) -> str | None:
        """Check a project's name. One past the limit is still accepted if an early release stored it."""
        name = coerce.trimmed("project", value)
        is_legacy = name and len(name) > fields.MAX_PROJECT and name in projects.Spellings(self._store)
        return name if is_legacy else fields.project(name)

    def _scope(self, project: str | None) -> Scope:
        return projects.scope(self._project(project), self.default_project)

    def _hook_scope(self) -> Scope:
        """Return what a hook may offer from: never another project, even when there is no default one."""
        default = self.default_project
        return projects.scope(None, default) if default else projects.with_general_facts(None)

    def _day(self, value: object) -> date | None:
        return None if coerce.absent(value) else dates.read_day(value, self._zone)

    def _start_of(self, period: str) -> str:
        """Return the timestamp at which a day began, or that of a number of days ago: `7d`."""
        if days := re.fullmatch(r"\s*([0-9]{1,4})\s*[dD]\s*", period):
            return dates.timestamp(self._clock() - timedelta(int(days[1])))
        day = max(dates.read_day(period, self._zone), date(1970, 1, 1))
        return dates.timestamp(datetime.combine(day, time(), self._zone))

    def _context(self, source: str) -> WriteContext:
        return WriteContext(source, self.default_project, self._clock(), self.today(), self._repository)

    def _named_in(self, query: str, scope: Scope, filters: Filters, as_of: date | None) -> Fact | None:
        """Return the fact that a query such as `#7` names, if this search may see it."""
        if not (fact_id := fields.id_in(query)) or not (fact := self._store.find(fact_id)):
            return None
        in_scope = scope is None or fold(fact.project or "") in scope
        in_time = str(filters.since) <= fact.date <= str(min(filters.until, as_of or date.max))
        return fact if in_scope and in_time and filters.admit(fact.labels) else None
