"""Which project a repository or a plain folder owns: see docs/adr/0007-which-project.md.

A project is tied to the places that have used it, and to their remotes. A name alone joins a
repository only to a project that is tied to nothing.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mini_tars import fields
from mini_tars.common.repositories import Repository, short_name, stamp_of
from mini_tars.common.text import fold, readable
from mini_tars.models import Place, SideTables
from mini_tars.store import Store

_ROOM_FOR_A_NUMBER = 10  # characters at the end of a project's name


class Owner(NamedTuple):
    """A project, and the repository or folder that owns it. A submodule's may be its parent."""

    project: str
    repository: Repository


class Split(NamedTuple):
    """Two projects that one remote is tied to. Renaming `old` to `new` joins them."""

    remote: str
    old: str
    new: str


class Ties:
    """The projects that have facts or follow files, with their remotes and places, as of now."""

    def __init__(self, store: Store) -> None:
        self._store = store
        with store.reading():
            names = [*store.spellings(), *store.projects_with_files()]
            remotes = store.remotes()
            places = store.places()
        self._spellings = {fold(name): name for name in reversed(names)}
        self._remotes = [(remote, name) for remote, name in remotes if self.has_facts(name)]
        self._places = [place for place in places if self.has_facts(place.project)]

    def has_facts(self, project: str) -> bool:
        return fold(project) in self._spellings

    # Choosing a project

    def owner(self, repository: Repository) -> Owner:
        """Choose a repository's project. It may be one that has no facts yet."""
        if repository.pinned_name or not repository.name:
            return Owner(_as_project(repository.pinned_name), repository)
        project = self._existing_project(repository)
        if project:
            return Owner(project, repository)
        if repository.parent:
            return self.owner(repository.parent)
        return Owner(self._free_name(repository), repository)

    def _existing_project(self, repository: Repository) -> str | None:
        """Return the project with facts that a repository belongs to, if any.

        That is the one it has used, else that of its name if it may have that, else its remote's.
        """
        place = self._place_of(repository)
        if place and not self._has_left_its_template(place, repository):
            return place.project
        name = _as_project(repository.name)
        if self.has_facts(name) and not self._is_tied(name):
            return name
        candidates = [project for remote, project in self._remotes if remote == repository.remote]
        if not candidates and self.has_facts(name):
            candidates = self._projects_of_originals(repository)
        if not candidates:
            return None
        return name if _is_among(name, candidates) else candidates[0]

    def _has_left_its_template(self, place: Place, repository: Repository) -> bool:
        """Tell whether a clone has taken a remote of its own name, and the original has not."""
        old_name = place.remote.rpartition("/")[2]
        new_name = (repository.remote or "").rpartition("/")[2]
        has_taken_its_own_name = old_name != new_name and Path(place.folder).name == new_name
        if not has_taken_its_own_name or repository.is_known_as(place.remote):
            return False
        return any(
            Path(sibling.folder).name == old_name and _is_still_there(sibling)
            for sibling in self._others_with_remote_of(place)
        )

    def _others_with_remote_of(self, place: Place) -> list[Place]:
        return [other for other in self._places if other != place and other.remote == place.remote]

    def _projects_of_originals(self, repository: Repository) -> list[str]:
        """Return the projects of the repositories that this is a fork, mirror or local clone of."""
        projects = [project for remote, project in self._remotes if repository.is_known_as(remote)]
        for source in repository.sources:
            place = self._place_of(source)
            if place:
                projects.append(place.project)
        return projects

    def _free_name(self, repository: Repository) -> str:
        """Return the first of `name`, `owner/name`, `owner/name-2`... that is tied to nothing."""
        address = repository.remote
        if not address:
            address = Path(repository.main_root or repository.folder or "").as_posix()
        longer_name = _as_project(short_name(address))
        for name in (_as_project(repository.name), longer_name):
            if not self._is_tied(name):
                return name
        stem = longer_name[: fields.MAX_PROJECT - _ROOM_FOR_A_NUMBER]
        number = 2
        while self._is_tied(f"{stem}-{number}"):
            number += 1
        return f"{stem}-{number}"

    def _is_tied(self, project: str) -> bool:
        with_a_remote = [name for _, name in self._remotes]
        with_a_place = [place.project for place in self._places]
        return _is_among(project, with_a_remote + with_a_place)

    def _place_of(self, repository: Repository) -> Place | None:
        """Return the record of this very repository or folder, even if moved or copied since."""
        for is_same in (_is_where_it_was, _has_moved, _has_gained_git, _was_copied_and_deleted):
            for place in reversed(self._places):
                if is_same(place, repository):
                    return place
        return None

    def likely_kin(self, owner: Owner) -> list[str]:
        """Return the other projects that may be this repository's own, though nothing proves it."""
        repository = owner.repository
        if repository.pinned_name or not repository.name:
            return []
        kin = []
        name = _as_project(repository.name)
        if self.has_facts(name):
            kin.append(self._spellings[fold(name)])
        departed = [place for place in self._places if not _is_still_there(place)]
        kin += [place.project for place in departed if repository.has_commit(place.commit)]
        kin += [place.project for place in self._places if _is_where_it_was(place, repository)]
        return [project for project in dict.fromkeys(kin) if fold(project) != fold(owner.project)]

    # Tying

    def is_up_to_date(self, owner: Owner) -> bool:
        """Tell whether tying would add nothing by which the repository could be found."""
        repository = owner.repository
        if not self.has_facts(owner.project) or not _exists(repository):
            return True
        key = fold(owner.project)
        remotes = [remote for remote, project in self._remotes if fold(project) == key]
        if repository.remote and repository.remote not in remotes:
            return False
        if repository.pinned_name:
            return True
        place = self._place_of(repository)
        if not place or not _is_where_it_was(place, repository):
            return False
        return repository.remote in (None, place.remote)

    def tie(self, owner: Owner) -> None:
        """Record, inside a write, that a repository uses a project that has facts.

        A pinned name gets no place, so that removing the pin undoes it.
        """
        repository = owner.repository
        if not self.has_facts(owner.project) or not _exists(repository):
            return
        project = self._spellings[fold(owner.project)]
        if repository.remote:
            self._store.add_side_entries(SideTables(remotes=[(repository.remote, project)]))
        if repository.pinned_name:
            return
        earlier = self._place_of(repository)
        earlier_remote = earlier.remote if earlier else ""
        remote = repository.remote or earlier_remote
        place = Place(project, _folder_of(repository), repository.stamp, remote, repository.head)
        if place == earlier:
            return
        if earlier:
            self._store.drop_place(earlier)
            self._drop_abandoned_remote(earlier, repository)
        self._store.add_side_entries(SideTables(places=[place]))

    def _drop_abandoned_remote(self, earlier: Place, repository: Repository) -> None:
        """Untie an address that the repository has left.

        It may be a template's, which others will be cloned from.
        """
        has_left = repository.remote and not repository.is_known_as(earlier.remote)
        if has_left and not self._others_with_remote_of(earlier):
            self._store.drop_remote(earlier.remote, earlier.project)

    # What may need mending

    def shared_names(self) -> dict[str, list[str]]:
        """Return the projects that several remotes go by, each with those remotes."""
        by_project: dict[str, set[str]] = {}
        for remote, project in self._remotes:
            name = self._spellings[fold(project)]
            by_project.setdefault(name, set()).add(remote)
        return {name: sorted(remotes) for name, remotes in by_project.items() if len(remotes) > 1}

    def splits(self) -> list[Split]:
        """Return the projects that hold one remote's facts between them, as after some merges.

        One that also holds another repository's facts is left out, since a rename would mix them
        further.
        """
        mixed = set()
        for name, remotes in self.shared_names().items():
            repositories = {short_name(remote) for remote in remotes}
            if len(repositories) > 1:
                mixed.add(name)

        first_by_remote: dict[str, str] = {}
        splits = {}
        for remote, project in self._remotes:
            name = self._spellings[fold(project)]
            if name in mixed:
                continue
            first = first_by_remote.setdefault(remote, name)
            if name != first:
                splits[name] = Split(remote, name, first)
        return list(splits.values())


def _is_among(project: str, names: Iterable[str]) -> bool:
    """Tell whether a project is one of these, under any spelling."""
    return fold(project) in {fold(name) for name in names}


def _is_where_it_was(place: Place, repository: Repository) -> bool:
    return (place.folder, place.stamp) == (_folder_of(repository), repository.stamp)


def _has_moved(place: Place, repository: Repository) -> bool:
    """Tell whether it is the same repository in another folder."""
    if not place.stamp or place.stamp != repository.stamp:
        return False
    is_a_copy = _is_still_there(place) and _exists(repository)
    return not is_a_copy


def _has_gained_git(place: Place, repository: Repository) -> bool:
    return not place.stamp and place.folder == _folder_of(repository)


def _was_copied_and_deleted(place: Place, repository: Repository) -> bool:
    """Tell whether it has the name and the history of one that is gone.

    A first commit proves nothing, since it may be a template's.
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
    """Tell whether its folder is still there: a server outlives a move of its own folder."""
    return repository.folder is not None and os.path.isdir(repository.folder)


def _folder_of(repository: Repository) -> str:
    return readable(str(repository.folder))


def _as_project(name: str) -> str:
    """Return a folder's or a remote's name as a project may have it: valid text, not too long."""
    text = os.fsencode(name).decode("utf-8", "replace")
    return text[: fields.MAX_PROJECT].strip()
