"""Listing and renaming projects, and tying them to repositories."""

from mini_tars import fields
from mini_tars.common import coerce
from mini_tars.facts import projects, secrets
from mini_tars.facts.ownership import Split, Ties
from mini_tars.facts.projects import Spellings
from mini_tars.messages import refused
from mini_tars.service.viewpoint import Viewpoint
from mini_tars.store import ProjectCount


class Projects:
    """The projects of a database, as seen from the repository at hand."""

    def __init__(self, viewpoint: Viewpoint, *, allow_secrets: bool) -> None:
        self._here = viewpoint
        self._store = viewpoint.store
        self._repository = viewpoint.repository
        self._allow_secrets = allow_secrets

    def counts(self) -> list[ProjectCount]:
        """Count each project's current and superseded facts."""
        return self._store.project_counts(self._here.look(None))

    def near_names_if_unknown(self, project: str | None) -> list[str] | None:
        """Return the names that are near a project that no fact has, or None if it exists."""
        name = fields.stored_project(self._here.checked_project(project))
        spellings = Spellings(self._store)
        if not name or name in spellings:
            return None
        return spellings.near(name)

    def rename(self, old: str, new: str) -> tuple[str, int]:
        """Move every fact of `old` to `new`, which may exist. Returns its spelling and a count."""
        name = fields.stored_project(fields.project(new))
        if not name:
            raise refused("invalid_project", "The new name is not a project name. Give one.")
        if not self._allow_secrets:
            secrets.refuse_secrets(name)
        old = coerce.trimmed("OLD", old) or ""
        with self._store.writing():
            spellings = Spellings(self._store)
            has_no_facts = old not in spellings
            if has_no_facts and name in spellings and self._repository.owns(old):
                self._repository.join(name)
                return spellings.of(name), 0
            return projects.rename(self._store, old, name, self._here.now(), self._here.today())

    def is_own_unclaimed(self) -> bool:
        """Tell whether the repository at hand is not yet tied to its project."""
        return self._repository.has_unclaimed_project()

    def claim_own(self) -> None:
        """Tie the repository at hand to its project.

        It then keeps that project after a move, and no other of the same name takes it.
        """
        if not self.is_own_unclaimed():
            return
        with self._store.writing():
            self._repository.tie(self._here.default_project)

    def shared_names(self) -> dict[str, list[str]]:
        """Return each project that is tied to several remotes, with those remotes."""
        return Ties(self._store).shared_names()

    def splits(self) -> list[Split]:
        """Return the projects that may belong to one repository."""
        return Ties(self._store).splits()

    def possible_joins(self) -> list[tuple[str, str]]:
        """Pair the project of the repository at hand with each other that may be its own too."""
        if not self._repository.gives_project:
            return []
        return self._repository.possible_joins()
