"""`Service`, the one door to the memory, for the server, the commands, the hooks and Python."""

from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars.common import coerce
from mini_tars.config import Settings
from mini_tars.facts.removal import Removed
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.usage import Usage
from mini_tars.facts.warm import Warm
from mini_tars.models import Fact, Hit
from mini_tars.service.offers import Offers
from mini_tars.service.projects import Projects
from mini_tars.service.reads import Day, Reads
from mini_tars.service.reviews import Reviews
from mini_tars.service.transfers import Transfers
from mini_tars.service.viewpoint import FileFollowing, Viewpoint
from mini_tars.service.writes import Writes
from mini_tars.store import Store

if TYPE_CHECKING:  # it loads NumPy, which `Warm` leaves until the first search
    from mini_tars.search.weights import Weights


class Service:
    """The memory. Threads may share it, and its refusals are `DomainError`.

    docs/python.md says what is public. The tools, commands and hooks also use its parts: `writes`,
    `reads`, `offers`, `projects`, `reviews`, `transfers` and `backups`.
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
        following: FileFollowing | None = None,
        usage: Usage | None = None,
    ) -> None:
        """Set up the parts. With `usage`, searches are noted in the record of activity."""
        settings = settings or Settings.from_variables()
        self.warm = warm or Warm(store, weights=weights)
        self._viewpoint = Viewpoint(
            store,
            repository or CurrentRepository(store),
            self.warm,
            default_project=default_project,
            zone=zone or settings.zone,
            clock=clock or (lambda: datetime.now(UTC)),
            following=following or FileFollowing(),
        )
        self.writes = Writes(self._viewpoint, allow_secrets=settings.allow_secrets)
        self.reads = Reads(self._viewpoint, usage)
        self.offers = Offers(self._viewpoint)
        self.projects = Projects(self._viewpoint, allow_secrets=settings.allow_secrets)
        self.reviews = Reviews(self._viewpoint, usage, allow_secrets=settings.allow_secrets)
        self.transfers = Transfers(self._viewpoint)
        self.backups = store.backups
        if settings.backups:
            self.backups.start(self.today)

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
        """Store a fact and return its id, or that of the active fact it repeats and adds to."""
        labels = {"kind": kind, "tags": tags, "importance": importance}
        lists = {
            "keywords": keywords,
            "files": files,
            "avoid": avoid,
            "avoid_editing": avoid_editing,
        }
        draft = self.writes.draft(text, project, date=date, expires=expires, **labels, **lists)
        return self.writes.record(draft, supersedes).fact.id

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
        filters = self.reads.filters(
            kind=kind, tags=tags, min_importance=min_importance, since=since, until=until
        )
        answer = self.reads.answer(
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
        return self.writes.forget([id], project)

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
        filters = self.reads.filters(
            kind=kind, tags=tags, min_importance=min_importance, since=since, until=until
        )
        return self.reads.timeline(coerce.limit(limit, default=10, most=100), project, filters)

    @property
    def default_project(self) -> str | None:
        """The project of a call that names none."""
        return self._viewpoint.default_project

    @property
    def root(self) -> Path | None:
        """The root of the repository at hand."""
        return self._viewpoint.repository.root

    def today(self) -> date:
        """Return the day that it is for the user."""
        return self._viewpoint.today()

    def served(self, fact: Fact) -> Fact:
        """Return a fact with its flags set, for today and for this checkout."""
        return self._viewpoint.served(fact)

    def close(self) -> None:
        """Close the store, having first backed up what was written."""
        self._viewpoint.store.close()
