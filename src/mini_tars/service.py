"""`Service`, the one door to the memory.

The server, the commands and the evaluations all come through here.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mini_tars import fields, lifecycle
from mini_tars.common import coerce, dates, globs
from mini_tars.common.text import fold
from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.facts import following, merge, projects, removal, secrets, versions, write
from mini_tars.facts.draft import Batch, Draft, checked
from mini_tars.facts.following import Lookout
from mini_tars.facts.imported_files import FileReader, ImportedFile, ImportedFiles
from mini_tars.facts.merge import ImportSummary, Progress
from mini_tars.facts.ownership import Split, Ties
from mini_tars.facts.removal import Removed
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.sharing import Sharing
from mini_tars.facts.shelf import Shelf
from mini_tars.facts.usage import FOUND, Deed, Source, Usage
from mini_tars.facts.warm import Warm
from mini_tars.facts.write import Stored as Stored
from mini_tars.facts.write import WriteContext
from mini_tars.messages import phrases, refused
from mini_tars.models import (
    UNFILTERED,
    Fact,
    Filters,
    Hit,
    Outlook,
    Scope,
    SideTables,
    Snapshot,
    label_keys,
)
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
    """The memory: it checks a call's arguments, opens a transaction, and has `facts/` or the index
    do the work.

    It is safe to share between threads. Refusals are `DomainError`. docs/python.md says what is
    public.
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
        reader: FileReader | None = None,
        usage: Usage | None = None,
        adds_rows: bool = False,
        looks_once: bool = False,
    ) -> None:
        """With a `reader`, files that own facts are followed; and if it `adds_rows`, their new
        versions are stored.

        One that `looks_once` serves a single event, and does not look at the checkout again.
        """
        settings = settings or Settings.from_variables()
        self._store = store
        self._named_project = self._project(default_project)
        self._zone = zone or settings.zone
        self._clock = clock or (lambda: datetime.now(UTC))
        self.warm = warm or Warm(store, weights=weights)
        self._repository = repository or CurrentRepository(store)
        self._reader, self._adds_rows, self._looks_once = reader, adds_rows, looks_once
        self._last_outlook: Outlook | None = None
        self._usage = usage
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
        lists = {
            "keywords": keywords,
            "files": files,
            "avoid": avoid,
            "avoid_editing": avoid_editing,
        }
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
        """Return the facts that best match `query`, best first.

        `keywords` are other words that the answer may use.
        """
        filters = self.filters(
            kind=kind, tags=tags, min_importance=min_importance, since=since, until=until
        )
        answer = self.answer(
            query,
            limit,
            project,
            filters,
            history=include_superseded,
            as_of=as_of,
            keywords=keywords,
        )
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
        filters = self.filters(
            kind=kind, tags=tags, min_importance=min_importance, since=since, until=until
        )
        return self.timeline(coerce.limit(limit, default=10, most=100), project, filters)

    # Writing, for the tools and the commands

    def draft(
        self, text: str, project: str | None = None, start: Path | None = None, /, **given: object
    ) -> Draft:
        """Return what a call says about a fact.

        `given` are any of `fields.ARGUMENTS`, and are checked here.
        """
        values = fields.clean(given, fields.Surroundings(self._zone, self.root, start))
        paths = (*values.get("files", ()), *values.get("avoid_editing", ()))
        globs.refuse_complex(*paths)  # not a check of the field: an export may hold one
        return Draft(text, project, values)

    def record(self, draft: Draft, supersedes: object = None, *, source: str = "python") -> Stored:
        """Store a draft as `remember` does, and tell what that did."""
        draft = checked(draft, allow_secrets=self._allow_secrets)
        coerce.whole("text", draft.text)
        old = None if coerce.absent(supersedes) else fields.fact_id("supersedes", supersedes)
        context = self._context(source, draft.project)
        with self._store.writing():
            if named := fields.id_in(draft.text):
                return write.relabel(self._store, named, draft, old, context)
            return write.remember(self._store, draft, old, context)

    def has_absent_files(self, fact: Fact) -> bool:
        return self._repository.has_absent_files(fact)

    def edit(self, fact_id: object, changes: Draft, cleared: Collection[str] = ()) -> Fact:
        """Change a fact in place. A text of "" leaves the text as it is."""
        changes = checked(changes, allow_secrets=self._allow_secrets, needs_text=bool(changes.text))
        context = self._context("cli", fields.EVERYWHERE)
        with self._store.writing():
            fact = write.edit(self._store, fields.fact_id("id", fact_id), changes, cleared, context)
        self._outlook(None)
        return self.served(fact)

    def retire(self, ids: Iterable[object], project: str | None = None) -> Removed:
        """End facts now, and keep them as history. All or nothing."""
        outlook = self._outlook(self._scope(project))
        with self._store.writing():
            retired = removal.retire(
                self._store, self._within_reach(ids, project), self._clock(), self.today()
            )
        return retired._replace(
            facts=_with_team_files(retired.facts, outlook),
            restored=self._all_served(retired.restored),
        )

    def _within_reach(self, ids: Iterable[object], project: str | None) -> list[int]:
        """Check ids, and refuse that of a fact whose project is neither the default one nor
        `project`.
        """
        checked_ids, named, default = (
            fields.fact_ids(ids),
            self._project(project),
            self.default_project,
        )
        for fact_id in checked_ids:
            projects.refuse_if_anothers(self._store.get_even_if_undone(fact_id), named, default)
        return checked_ids

    def revive(self, ids: Iterable[object]) -> list[Fact]:
        """Make facts hold again that were retired, have expired or were superseded.

        All or nothing.
        """
        store, context = self._store, self._context("cli", fields.EVERYWHERE)
        with store.writing():
            facts = [write.revive(store, store.get(each), context) for each in fields.fact_ids(ids)]
        self._outlook(None)
        return self._all_served(facts)

    def forget_all(self, ids: Iterable[object], project: str | None = None) -> Removed:
        """Erase facts for good. All or nothing."""
        outlook = self._outlook(self._scope(project))
        with self._store.writing():
            forgotten = removal.forget(
                self._store, self._within_reach(ids, project), self._clock(), self.today()
            )
        is_pending = not self._store.erase_remnants()
        outlook_after = self._outlook(self._scope(project))
        restored = self._all_served(
            fact for fact in forgotten.restored if fact.id not in outlook_after.absent
        )
        facts = _with_team_files(forgotten.facts, outlook)
        return forgotten._replace(facts=facts, restored=restored, is_pending=is_pending)

    def rename_project(self, old: str, new: str) -> tuple[str, int]:
        """Move every fact of `old` to `new`, which may exist.

        Returns the spelling used and the count.
        """
        if not (name := fields.stored_as(fields.project(new))):
            raise refused("invalid_project", "The new name is not a project name. Give one.")
        if not self._allow_secrets:
            secrets.refuse_secrets(name)
        old = coerce.trimmed("OLD", old) or ""
        with self._store.writing():
            spellings = projects.Spellings(self._store)
            # it has no facts to move
            if old not in spellings and name in spellings and self._repository.owns(old):
                self._repository.join(name)
                return spellings.of(name), 0
            return projects.rename(self._store, old, name, self._clock(), self.today())

    def has_unclaimed_project(self) -> bool:
        return self._repository.has_unclaimed_project()

    def claim_project(self) -> None:
        """Tie the repository at hand to its project, so that it keeps it after a move, and no
        namesake takes it.
        """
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
                raise phrases.UNKNOWN_PROJECT(name=project)
            ids = {fact.id for fact in facts}
            for at, fact in enumerate(facts):
                if fact.superseded_by and fact.superseded_by not in ids:
                    facts[at] = lifecycle.cut_from_chain(
                        fact, self._store.get(fact.superseded_by).date, self.today()
                    )
            remotes = [tie for tie in self._store.ties() if fold(tie[1]) == fold(name or "")]
            places = [
                place for place in self._store.places() if fold(place.project) == fold(name or "")
            ]
            imports = [
                record
                for record in self._store.imports()
                if fold(record.project) == fold(name or "")
            ]
            return Snapshot(
                facts, self._store.next_id(), SideTables(remotes, imports=imports, places=places)
            )

    def load(self, snapshot: Snapshot) -> None:
        """Fill an empty database, keeping ids and links. All or nothing."""
        with self._store.writing():
            if not self._store.is_empty():
                raise refused(
                    "database_not_empty",
                    "{path} already has facts. Add to them with --merge, or choose a new database "
                    "with --db.",
                    path=self._store.path,
                )
            self._store.load(snapshot)

    def merge(
        self, batch: Batch, progress: Progress = iter, *, force: bool = False
    ) -> ImportSummary:
        """Add facts from elsewhere. All or nothing."""
        with self._store.writing():
            return merge.merge(self._store, batch, self.today(), progress, force=force)

    def import_files(self, imported: ImportedFiles, *, force: bool = False) -> ImportSummary:
        """Follow these files from now on. All or nothing."""
        with self._store.writing():
            summary = versions.record(
                self._store, imported.documents, self._plain_context(self._store), force=force
            )
            for project in {document.project for document in imported.documents}:
                self._repository.tie(project)
        summary.skipped = list(imported.skipped)
        summary.changed = len(summary.first_changed)
        return summary

    def stop_following(self, path: Path) -> list[str]:
        """Stop following the imported files at or below a path, and return their names.

        The facts that they give now stay as they are, and their other versions are retired.
        """
        outlook = self._outlook(None)
        with self._store.writing():
            return following.stop(self._store, path, self._context_at(outlook, "cli"))

    @contextmanager
    def sharing(self) -> Iterator[Sharing]:
        """Open a write in which facts are given team files in the repository at hand."""
        context = self._context("cli")
        with self._store.writing():
            yield Sharing(self._store, context)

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
            min_importance=1
            if coerce.absent(min_importance)
            else fields.importance("min_importance", min_importance),
            since=self._day(since) or date.min,
            until=self._day(until) or date.max,
            saved_since=dates.start_of(saved_since, self._clock(), self._zone)
            if saved_since
            else "",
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
        count, history = (
            coerce.limit(limit, default=3, most=10),
            coerce.boolean("include_superseded", history),
        )
        others = coerce.keywords(keywords) or ()
        outlook = self._outlook(scope)
        with self._index(scope, outlook) as index:
            found = index.search(
                query, scope, filters, limit=count, history=history, as_of=day, keywords=others
            )
            named = self._named_in(query, scope, filters, day)
        results = [(self.served(fact), hit) for fact, hit in found.results]
        if self._usage:
            strong = [fact.id for fact, hit in results if not hit.weak_match]
            self._usage.note(Source(self.default_project), [Deed(FOUND, "search", strong)])
        if named and (history or self._store.holds(named.id, outlook, day)):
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
        with self._index(scope, self._outlook(scope)) as index:
            facts = self._store.several(index.similar(stored.fact, scope))
        return self._all_served(facts)

    def timeline(
        self, limit: int | None, project: str | None = None, filters: Filters = UNFILTERED
    ) -> list[Fact]:
        """List facts as `list_recent` does, at any length."""
        scope = self._scope(project)
        return self._all_served(self._store.recent(scope, filters, limit, self._outlook(scope)))

    def history(self, fact_id: object) -> tuple[Fact, list[Fact]]:
        """Return a fact, and its whole chain with the latest fact last."""
        self._outlook(None)
        with self._store.reading():
            fact = self._store.get(fields.fact_id("id", fact_id))
            chain = self._store.chain(fact.id)
        return self.served(fact), self._all_served(chain)

    def holds(self, fact: Fact) -> bool:
        """Tell whether a fact has not yet ended.

        A correction from a future day is served before that day too.
        """
        return self._store.holds(fact.id, self._known_outlook)

    def newest_texts(self, count: int) -> list[str]:
        """Return the texts of the newest current facts, of any project."""
        return [
            fact.text for fact in self._store.recent(None, UNFILTERED, count, Outlook(self.today()))
        ]

    def projects(self) -> list[ProjectCount]:
        return self._store.project_counts(self._outlook(None))

    def instead_of(self, project: str | None) -> list[str] | None:
        """Return the names that are near a project that no fact has, or None if it exists."""
        name, spellings = fields.stored_as(self._project(project)), projects.Spellings(self._store)
        return spellings.near(name) if name and name not in spellings else None

    def review(self, project: str | None = None) -> "Review":
        """Return what needs a look among the current facts."""
        from mini_tars.facts.review import review

        scope = self._scope(project)
        facts = self.timeline(None, project)
        outlook = self._outlook(scope)
        with self._index(scope, outlook) as index:
            pairs = index.pairs(facts) if facts else []
        return review(
            facts,
            pairs,
            self._repository,
            outlook,
            self._usage,
            minds_secrets=not self._allow_secrets,
        )

    def dismiss(self, ids: Iterable[object]) -> int:
        """Settle the review's findings about these facts, until they change, and count them.

        All or nothing.
        """
        findings, marks = self.review().findings, {}
        for fact_id in self._within_reach(ids, None):
            marks[fact_id] = [
                each.dismissal for each in findings if fact_id in (fact.id for fact in each.facts)
            ]
            if not marks[fact_id]:
                raise refused(
                    "invalid_argument",
                    "The review lists nothing about fact {id}. `mini-tars review` shows the ids.",
                    id=fact_id,
                )
        now = dates.instant(self._clock())
        with self._store.writing():
            for fact in self._store.several(list(marks)):
                self._store.update(
                    fact._replace(edits={**fact.edits, **dict.fromkeys(marks[fact.id], now)})
                )
        return len({mark for each in marks.values() for mark in each})

    def skipped_files(self) -> Sequence[tuple[str, str]]:
        """Return the followed files of the default project that cannot be read, each with the
        cause.
        """
        return self._outlook(self._hook_scope()).problems

    def shared_names(self) -> dict[str, list[str]]:
        return Ties(self._store).shared_names()

    def split_projects(self) -> list[Split]:
        return Ties(self._store).splits()

    def possible_joins(self) -> list[tuple[str, str]]:
        """Return the project of the repository at hand, paired with each other one that may be its
        own too.
        """
        return self._repository.possible_joins() if self._repository.gives_project else []

    def warm_up(self) -> None:
        """Build the index now, so that the first search need not."""
        with self._index(self._scope(None), self._outlook(self._scope(None))):
            pass

    # Reading, for hooks

    def shelf(self) -> Shelf:
        """Return the current facts that a hook may offer, in outline."""
        scope = self._hook_scope()
        return self.warm.shelf(scope, self._outlook(scope))

    def facts_by_id(self, ids: Iterable[int]) -> list[Fact]:
        """Return those of these facts that still exist, in this order.

        They are not yet `served`.
        """
        return self._store.several(list(ids))

    def current_form_of(self, fact_id: int) -> Fact | None:
        """Return a fact if it holds, or else the first of its corrections that does."""
        with self._store.reading():
            fact, passed = self._store.find(fact_id), set()
            while fact and fact.id not in passed and not self.holds(fact):
                passed.add(fact.id)
                fact = self._store.find(
                    self._known_outlook.replaced_by.get(fact.id) or fact.superseded_by or 0
                )
        return self.served(fact) if fact and fact.id not in passed else None

    def moves(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the present path of each of these that has been renamed in the repository at hand."""
        return self._repository.moves(paths)

    def recall(
        self,
        text: str,
        hidden: Collection[int] = (),
        habitual: Collection[str] = (),
        *,
        bar: float = 1,
    ) -> list[Fact]:
        """Return the current facts that a prompt or an output is clearly about; usually none, and
        never a `hidden` one.

        The project's name and the `habitual` words count for nothing. `bar` is how much more than
        usual must be shared.
        """
        scope = self._hook_scope()
        with self.warm.index(scope).current(self._outlook(scope)) as index:
            facts = index.recall(text, scope, hidden, " ".join([*(scope or ()), *habitual]), bar)
        return self._all_served(facts)

    def best_for_task(self, prompt: str, hidden: Collection[int], most: int) -> list[int]:
        """Return the ids of the current facts that match a task best, however faintly."""
        scope = self._hook_scope()
        with self.warm.index(scope).current(self._outlook(scope)) as index:
            return index.best_for_task(prompt, scope, hidden, most)

    def alike(self, text: str, hidden: Collection[int], most: int) -> list[int]:
        """Return the ids of the current facts that the text of an edit or a file is clearly about."""
        scope = self._hook_scope()
        with self.warm.index(scope).current(self._outlook(scope)) as index:
            return index.alike(text, scope, hidden, most)

    def lost(self, *, thorough: bool = False) -> int:
        """Count the facts that a backup holds and the database has lost."""
        return len(self._store.loss(thorough=thorough).facts)

    # Where and when it runs

    @property
    def default_project(self) -> str | None:
        return (
            (self._repository.project() or None)
            if self._repository.gives_project
            else self._named_project
        )

    @property
    def root(self) -> Path | None:
        """The root of the repository at hand."""
        return self._repository.root

    def today(self) -> date:
        return dates.read_day(self._clock(), self._zone)

    def served(self, fact: Fact) -> Fact:
        """Return the fact with its flags set, for today and for this checkout."""
        outlook = self._known_outlook
        is_unmerged = fact.id in outlook.unmerged
        return self._repository.checked(fact)._replace(
            expired=bool(fact.expires) and lifecycle.has_expired(fact, outlook.today),
            superseded_by=None if fact.id in outlook.reinstated else fact.superseded_by,
            unmerged=outlook.unmerged.get(fact.id),
            corrects=tuple(each.id for each in self._store.predecessors(fact.id))
            if is_unmerged
            else (),
            team_file=outlook.team_files.get(fact.id),
            is_absent=fact.id in outlook.absent,
        )

    def _outlook(self, scope: Scope) -> Outlook:
        """Look at the checkout, and return which facts of these projects hold there."""
        if self._looks_once and self._last_outlook:
            return self._last_outlook
        lookout = Lookout(
            self._repository, self.today(), self._reader, self._record if self._adds_rows else None
        )
        self._last_outlook = outlook = self.warm.following.outlook(scope, lookout)
        return outlook

    @property
    def _known_outlook(self) -> Outlook:
        """The outlook as the call in hand has seen it."""
        return self._last_outlook or Outlook(self.today())

    def _record(self, documents: Sequence[ImportedFile]) -> bool:
        """Add rows for what followed files now say.

        If the database takes no write now, a later call will.
        """
        try:
            with self._store.for_adding() as store:
                context = self._plain_context(store)
                versions.record(store, documents, context)
                context.repository.tie(self._repository.working_project)
        except DomainError:
            return False
        return True

    def _all_served(self, facts: Iterable[Fact]) -> list[Fact]:
        return list(map(self.served, facts))

    def _index(self, scope: Scope, outlook: Outlook) -> AbstractContextManager["FactIndex"]:
        """Take a turn at an up-to-date index: of the default project until a call asks for more,
        and then of all.
        """
        own = self._scope(None)
        is_own = own is not None and scope is not None and scope <= own
        return self.warm.index(own if is_own else None).current(outlook)

    def _project(self, value: object) -> str | None:
        """Check a project's name.

        One past the limit is still accepted if an early release stored it.
        """
        name = coerce.trimmed("project", value)
        is_legacy = (
            name and len(name) > fields.MAX_PROJECT and name in projects.Spellings(self._store)
        )
        return name if is_legacy else fields.project(name)

    def _scope(self, project: str | None) -> Scope:
        return projects.scope(self._project(project), self.default_project)

    def _hook_scope(self) -> Scope:
        """Return what a hook may offer from: never another project, even when there is no default
        one.
        """
        default = self.default_project
        return projects.scope(None, default) if default else projects.with_general_facts(None)

    def _day(self, value: object) -> date | None:
        return None if coerce.absent(value) else dates.read_day(value, self._zone)

    def _context(self, source: str, project: str | None = None) -> WriteContext:
        """Return the context of a write to the default project or to `project`.

        Get it before the write.
        """
        own, named = self._scope(None), self._scope(project)
        return self._context_at(
            self._outlook(None if own is None or named is None else own | named), source
        )

    def _context_at(self, outlook: Outlook, source: str) -> WriteContext:
        return WriteContext(source, self.default_project, self._clock(), outlook, self._repository)

    def _plain_context(self, store: Store) -> WriteContext:
        """Return the context for adding what files say, which is the same in every checkout."""
        return WriteContext(
            "", None, self._clock(), Outlook(self.today()), self._repository.through(store)
        )

    def _named_in(
        self, query: str, scope: Scope, filters: Filters, as_of: date | None
    ) -> Fact | None:
        """Return the fact that a query such as `#7` names, if this search may see it."""
        if not (fact_id := fields.id_in(query)) or not (fact := self._store.find(fact_id)):
            return None
        in_scope = scope is None or fold(fact.project or "") in scope
        in_time = str(filters.since) <= fact.date <= str(min(filters.until, as_of or date.max))
        return fact if in_scope and in_time and filters.admit(fact.labels) else None


def _with_team_files(facts: list[Fact], outlook: Outlook) -> list[Fact]:
    return [fact._replace(team_file=outlook.team_files.get(fact.id)) for fact in facts]
