"""Where and when the memory is asked: the day, the default project and the checkout."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import date, datetime, tzinfo
from typing import TYPE_CHECKING, NamedTuple

from mini_tars import fields, lifecycle
from mini_tars.common import coerce, dates
from mini_tars.errors import DomainError
from mini_tars.facts import projects, versions
from mini_tars.facts.following import Lookout
from mini_tars.facts.imported_files import FileReader, ImportedFile
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.warm import Warm
from mini_tars.facts.write import WriteContext
from mini_tars.models import Fact, Outlook, Scope
from mini_tars.store import Store

if TYPE_CHECKING:  # it loads NumPy, which `Warm` leaves until the first search
    from mini_tars.facts.index import FactIndex


class FileFollowing(NamedTuple):
    """How team files and imported rule files are followed. With no reader, they are not."""

    reader: FileReader | None = None
    adds_rows: bool = False  # what they newly say is stored, even by a call that only reads
    looks_once: bool = False  # for a single event, during which the checkout is taken not to change


class Viewpoint:
    """What all the parts of a `Service` share. It tells which facts hold here and now."""

    def __init__(
        self,
        store: Store,
        repository: CurrentRepository,
        warm: Warm,
        *,
        default_project: str | None,
        zone: tzinfo,
        clock: Callable[[], datetime],
        following: FileFollowing,
    ) -> None:
        self.store = store
        self.repository = repository
        self.warm = warm
        self.zone = zone
        self.now = clock
        self._following = following
        self._named_project = self.checked_project(default_project)
        self._last_outlook: Outlook | None = None

    def today(self) -> date:
        return dates.read_day(self.now(), self.zone)

    # Projects

    @property
    def default_project(self) -> str | None:
        if self.repository.gives_project:
            return self.repository.project() or None
        return self._named_project

    def checked_project(self, value: object) -> str | None:
        """Check a project's name. One past the limit passes if an early release stored it."""
        name = coerce.trimmed("project", value)
        if name and len(name) > fields.MAX_PROJECT and name in projects.Spellings(self.store):
            return name
        return fields.project(name)

    def scope(self, project: str | None = None) -> Scope:
        """Return the projects that a call sees if it names `project`, or none."""
        return projects.scope(self.checked_project(project), self.default_project)

    def hook_scope(self) -> Scope:
        """Return what a hook may offer from: never another project, even with no default one."""
        default = self.default_project
        if not default:
            return projects.with_general_facts(None)
        return projects.scope(None, default)

    def ids_within_reach(self, ids: Iterable[object], project: str | None) -> list[int]:
        """Check ids. Refuses a fact whose project is neither the default one nor `project`."""
        checked_ids = fields.fact_ids(ids)
        named = self.checked_project(project)
        for fact_id in checked_ids:
            fact = self.store.get_even_if_undone(fact_id)
            projects.refuse_if_anothers(fact, named, self.default_project)
        return checked_ids

    # The checkout

    def look(self, scope: Scope) -> Outlook:
        """Look at the checkout, and return which facts of these projects hold there."""
        if self._following.looks_once and self._last_outlook:
            return self._last_outlook
        add_rows = self._add_rows if self._following.adds_rows else None
        lookout = Lookout(self.repository, self.today(), self._following.reader, add_rows)
        outlook = self.warm.following.outlook(scope, lookout)
        self._last_outlook = outlook
        return outlook

    @property
    def last_outlook(self) -> Outlook:
        """What `look` last returned."""
        return self._last_outlook or Outlook(self.today())

    def _add_rows(self, documents: Sequence[ImportedFile]) -> bool:
        """Store what followed files now say. If the database takes no write, a later call will."""
        try:
            with self.store.writable() as store:
                context = self.context_for_files(store)
                versions.record(store, documents, context)
                context.repository.tie(self.repository.working_project)
        except DomainError:
            return False
        return True

    def served(self, fact: Fact) -> Fact:
        """Return a fact with its flags set, for today and for the checkout as last seen."""
        outlook = self.last_outlook
        corrected = self.store.predecessors(fact.id) if fact.id in outlook.unmerged else []
        return self.repository.checked(fact)._replace(
            expired=bool(fact.expires) and lifecycle.has_expired(fact, outlook.today),
            superseded_by=None if fact.id in outlook.reinstated else fact.superseded_by,
            unmerged=outlook.unmerged.get(fact.id),
            corrects=tuple(each.id for each in corrected),
            team_file=outlook.team_files.get(fact.id),
            is_absent=fact.id in outlook.absent,
        )

    def all_served(self, facts: Iterable[Fact]) -> list[Fact]:
        return [self.served(fact) for fact in facts]

    def index(self, scope: Scope, outlook: Outlook) -> AbstractContextManager["FactIndex"]:
        """Take a turn at an index that is up to date.

        It is of the default project until a call asks for more, and then of all.
        """
        own = self.scope()
        is_own = own is not None and scope is not None and scope <= own
        return self.warm.index(own if is_own else None).current(outlook)

    # Writing

    def write_context(self, source: str, project: str | None = None) -> WriteContext:
        """Return the context of a write to the default project or to `project`.

        Get it before the write begins, since looking at the checkout may itself write.
        """
        own, named = self.scope(), self.scope(project)
        both = None if own is None or named is None else own | named
        outlook = self.look(both)
        return WriteContext(source, self.default_project, self.now(), outlook, self.repository)

    def context_for_files(self, store: Store) -> WriteContext:
        """Return the context for adding what files say, which is the same in every checkout."""
        repository = self.repository.through(store)
        return WriteContext("", None, self.now(), Outlook(self.today()), repository)
