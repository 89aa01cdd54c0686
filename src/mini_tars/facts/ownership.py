"""Which project a repository or a plain folder owns: see docs/adr/0007-which-project.md.

A project is tied to the places that have used it, and to their remotes. A name alone joins a
repository only to a project that is tied to nothing.
"""

import itertools
import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mini_tars import fields
from mini_tars.common.repositories import Repository, short_name, stamp_of
from mini_tars.common.text import fold, readable
from mini_tars.models import Place, SideTables

if TYPE_CHECKING:
    from mini_tars.store import Store


class Owner(NamedTuple):
    """A project, and the repository or folder that owns it: for a submodule, that may be its
    parent.
    """

    project: str
    repository: Repository


class Split(NamedTuple):
    """Two projects that one remote is tied to. Renaming `old` to `new` joins them."""

    remote: str
    old: str
    new: str


class Ties:
    """The projects that have facts or follow files, with their remotes and places, at one moment."""

    def __init__(self, store: "Store") -> None:
        self._store = store
        with store.reading():
            names = [*store.spellings(), *store.projects_with_files()]
            self._spellings = {fold(name): name for name in reversed(names)}
            self._remotes = [
                (remote, project) for remote, project in store.ties() if self.has_facts(project)
            ]
            self._places = [place for place in store.places() if self.has_facts(place.project)]

    def has_facts(self, project: str) -> bool:
        return fold(project) in self._spellings

    def owner(self, repository: Repository) -> Owner:
        """Choose a repository's project. It may be one that has no facts yet."""
        if repository.pinned_name or not repository.name:
            return Owner(_as_project(repository.pinned_name), repository)
        if project := self._existing_project(repository):
            return Owner(project, repository)
        if repository.parent:
            return self.owner(repository.parent)
        return Owner(self._free_name(repository), repository)

    def _existing_project(self, repository: Repository) -> str | None:
        """Return the project that it has used, else that of its name if it may have that, else its
        remote's.
        """
        place = self._place_of(repository)
        if place and not self._has_left_its_template(place, repository):
            return place.project
        name = _as_project(repository.name)
        of_its_remote = [
            project for remote, project in self._remotes if remote == repository.remote
        ]
        if self.has_facts(name) and not self._is_tied(name):
            return name
        if fold(name) in map(fold, of_its_remote):
            return name
        if of_its_remote:
            return of_its_remote[0]
        if not self.has_facts(name):
            return None
        originals = self._projects_of_originals(repository)
        return name if fold(name) in map(fold, originals) else next(iter(originals), None)

    def _has_left_its_template(self, place: Place, repository: Repository) -> bool:
        """Tell whether a clone has taken a remote of its own name, while the original goes on under
        the old one.
        """
        old_name, new_name = (
            remote.rpartition("/")[2] for remote in (place.remote, repository.remote or "")
        )
        if (
            old_name == new_name
            or Path(place.folder).name != new_name
            or repository.is_known_as(place.remote)
        ):
            return False
        siblings = (
            other for other in self._places if other != place and other.remote == place.remote
        )
        return any(
            Path(other.folder).name == old_name and _is_still_there(other) for other in siblings
        )

    def _projects_of_originals(self, repository: Repository) -> list[str]:
        """Return the projects of the repositories that this one is a fork, a mirror or a local
        clone of.
        """
        by_remote = [project for remote, project in self._remotes if repository.is_known_as(remote)]
        by_place = [place.project for place in map(self._place_of, repository.sources) if place]
        return by_remote + by_place

    def _free_name(self, repository: Repository) -> str:
        """Return the first of `name`, `owner/name`, `owner/name-2` and so on that no other
        repository has.
        """
        address = (
            repository.remote or Path(repository.main_root or repository.folder or "").as_posix()
        )
        longer = _as_project(short_name(address))
        numbered = (
            f"{longer[: fields.MAX_PROJECT - 10]}-{number}" for number in itertools.count(2)
        )
        names = itertools.chain([_as_project(repository.name), longer], numbered)
        return next(name for name in names if not self._is_tied(name))

    def _is_tied(self, project: str) -> bool:
        tied = [*(name for _, name in self._remotes), *(place.project for place in self._places)]
        return fold(project) in map(fold, tied)

    def _place_of(self, repository: Repository) -> Place | None:
        """Return the record of this very repository or folder, though it may have moved or been
        copied since.
        """
        for is_it in (_is_where_it_was, _has_moved, _has_gained_git, _was_copied_and_deleted):
            for place in reversed(self._places):
                if is_it(place, repository):
                    return place
        return None

    def likely_kin(self, owner: Owner) -> list[str]:
        """Return the other projects that may be this repository's own, though nothing proves it."""
        repository = owner.repository
        if repository.pinned_name or not repository.name:
            return []
        namesakes = [
            self._spellings[key]
            for key in self._spellings
            if key == fold(_as_project(repository.name))
        ]
        departed = [place for place in self._places if not _is_still_there(place)]
        related = [place.project for place in departed if repository.has_commit(place.commit)]
        used_before = [
            place.project for place in self._places if _is_where_it_was(place, repository)
        ]
        return [
            name
            for name in dict.fromkeys([*namesakes, *related, *used_before])
            if fold(name) != fold(owner.project)
        ]

    def is_up_to_date(self, owner: Owner) -> bool:
        """Tell whether tying would add nothing by which the repository could be found."""
        repository = owner.repository
        if not self.has_facts(owner.project) or not _exists(repository):
            return True
        remotes = [
            remote for remote, project in self._remotes if fold(project) == fold(owner.project)
        ]
        if repository.remote and repository.remote not in remotes:
            return False
        if repository.pinned_name:
            return True
        place = self._place_of(repository)
        return (
            place is not None
            and _is_where_it_was(place, repository)
            and repository.remote in (None, place.remote)
        )

    def tie(self, owner: Owner) -> None:
        """Record, inside a write, that a repository uses a project that has facts.

        A pinned name gets no place, so that removing the pin undoes it.
        """
        repository = owner.repository
        if not self.has_facts(owner.project) or not _exists(repository):
            return
        project = self._spellings[fold(owner.project)]
        if repository.remote:
            self._store.note(SideTables(remotes=[(repository.remote, project)]))
        if repository.pinned_name:
            return
        earlier = self._place_of(repository)
        remote = repository.remote or (earlier.remote if earlier else "")
        place = Place(project, _folder_of(repository), repository.stamp, remote, repository.head)
        if place == earlier:
            return
        if earlier:
            self._store.drop_place(earlier)
            self._drop_abandoned_remote(earlier, repository)
        self._store.note(SideTables(places=[place]))

    def _drop_abandoned_remote(self, earlier: Place, repository: Repository) -> None:
        """Untie an address that the repository has left.

        It may be a template's, which others will be cloned from.
        """
        has_left = repository.remote and not repository.is_known_as(earlier.remote)
        is_used_elsewhere = any(
            place.remote == earlier.remote for place in self._places if place != earlier
        )
        if has_left and not is_used_elsewhere:
            self._store.drop_remote(earlier.remote, earlier.project)

    def shared_names(self) -> dict[str, list[str]]:
        """Return the projects that several remotes go by, each with those remotes."""
        remotes: dict[str, set[str]] = {}
        for remote, project in self._remotes:
            remotes.setdefault(self._spellings[fold(project)], set()).add(remote)
        return {project: sorted(each) for project, each in remotes.items() if len(each) > 1}

    def splits(self) -> list[Split]:
        """Return the projects that hold one remote's facts between them, as a merge can leave them.

        One that also holds another repository's facts is left out, since a rename would mix them
        further.
        """
        mixed = {
            name
            for name, remotes in self.shared_names().items()
            if len(set(map(short_name, remotes))) > 1
        }
        first_of: dict[str, str] = {}
        splits = {}
        for remote, project in self._remotes:
            name = self._spellings[fold(project)]
            if name in mixed:
                continue
            first = first_of.setdefault(remote, name)
            if name != first:
                splits[name] = Split(remote, name, first)
        return list(splits.values())


def _is_where_it_was(place: Place, repository: Repository) -> bool:
    return (place.folder, place.stamp) == (_folder_of(repository), repository.stamp)


def _has_moved(place: Place, repository: Repository) -> bool:
    """Tell whether it is the same repository in another folder.

    If both folders hold it, one is a copy.
    """
    if not place.stamp or place.stamp != repository.stamp:
        return False
    return not (_is_still_there(place) and _exists(repository))


def _has_gained_git(place: Place, repository: Repository) -> bool:
    return not place.stamp and place.folder == _folder_of(repository)


def _was_copied_and_deleted(place: Place, repository: Repository) -> bool:
    """Tell whether it has the name and the history of one that is gone.

    A first commit may be a template's.
    """
    if not repository.root or Path(place.folder).name != repository.name or _is_still_there(place):
        return False
    has_another_remote = place.remote and repository.remote and place.remote != repository.remote
    return not has_another_remote and repository.has_commit(place.commit, may_be_first=False)


def _is_still_there(place: Place) -> bool:
    if not place.stamp:
        return os.path.isdir(place.folder)
    return stamp_of(Path(place.folder)) == place.stamp


def _exists(repository: Repository) -> bool:
    """Tell whether its folder is still there: a server outlives a move of the folder that it was
    started in.
    """
    return repository.folder is not None and os.path.isdir(repository.folder)


def _folder_of(repository: Repository) -> str:
    return readable(str(repository.folder))


def _as_project(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "replace")[: fields.MAX_PROJECT].strip()
