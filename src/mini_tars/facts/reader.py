"""The part of `Service` that hooks use. It stands apart so that they load nothing that writes."""

import threading
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars.common import dates
from mini_tars.facts import brief, fields, projects
from mini_tars.facts.repository import CurrentRepository
from mini_tars.models import Fact, Scope

if TYPE_CHECKING:
    from mini_tars.facts.index import FactIndex
    from mini_tars.search.weights import Weights
    from mini_tars.storage.backups import Backup
    from mini_tars.store import ProjectCount, Store


class Reader:
    def __init__(
        self,
        store: "Store",
        zone: tzinfo,
        *,
        default_project: str | None = None,
        clock: Callable[[], datetime] | None = None,
        weights: "Weights | None" = None,
        repository: CurrentRepository | None = None,
    ) -> None:
        self._store = store
        self._named_project = self._project(default_project)
        self._zone = zone
        self._clock = clock or (lambda: datetime.now(UTC))
        self._weights = weights
        self._repository = repository or CurrentRepository(store)
        self._made_index: FactIndex | None = None
        self._making = threading.Lock()

    @property
    def default_project(self) -> str | None:
        return (self._repository.project() or None) if self._repository.gives_project else self._named_project

    @property
    def root(self) -> Path | None:
        """Of the repository at hand."""
        return self._repository.root

    def foremost(self, limit: int) -> brief.Foremost:
        """For a brief. Few will be shown, so they are not yet `served`."""
        return brief.foremost(self._store, self._unasked_scope(), self.today(), limit)

    def citing(self, paths: Sequence[str], shown: Collection[int] = ()) -> list[Fact]:
        """The first few active facts that cite one of these files, apart from those already `shown`."""
        return list(map(self.served, brief.citing(self._store, self._unasked_scope(), self.today(), paths, shown)))

    def recall(self, prompt: str) -> list[Fact]:
        """The active facts that a user's prompt is clearly about; usually none."""
        scope = self._unasked_scope()
        if not self._store.has_facts_in(scope):  # as in most repositories, which then never wait for NumPy
            return []
        with self._index.current(scope):
            facts = self._store.several(self._index.recall(prompt, scope))
        return list(map(self.served, facts))

    def projects(self) -> list["ProjectCount"]:
        return self._store.project_counts(self.today())

    def backup_to_restore(self) -> "Backup | None":
        """If the database has no facts at all, the newest backup that does."""
        return self._store.newest_backup() if self._store.is_empty() else None

    @property
    def _index(self) -> "FactIndex":
        """Not a `cached_property`, which from Python 3.12 lets two threads each make their own."""
        with self._making:
            if self._made_index is None:
                from mini_tars.facts.index import FactIndex  # NumPy is slow to load, and only searches need it

                self._made_index = FactIndex(self._store, self._scope(None), self.today, self._weights)
            return self._made_index

    def today(self) -> date:
        return dates.read_day(self._clock(), self._zone)

    def served(self, fact: Fact) -> Fact:
        """With what only today can tell."""
        if not (fact.seen or fact.expires):
            return fact
        expired = bool(fact.expires and fact.expires < str(self.today()))
        return fact._replace(stale=self._repository.staleness(fact), expired=expired)

    def _project(self, value: object) -> str | None:
        """A name past the limit is still accepted if an early release stored it."""
        name = fields.any_project(value)
        is_legacy = name and len(name) > fields.MAX_PROJECT and name in projects.Spellings(self._store)
        return name if is_legacy else fields.project(name)

    def _scope(self, project: str | None) -> Scope:
        return projects.scope(self._project(project), self.default_project)

    def _unasked_scope(self) -> Scope:
        """What is offered unasked never comes from another project, even when there is no default one."""
        default = self.default_project
        return projects.scope(None, default) if default else projects.with_general_facts(None)
