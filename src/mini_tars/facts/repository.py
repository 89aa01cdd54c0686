"""The repository that a process works in: which project it is, and which of its files a fact cites."""

import os
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mini_tars import fields
from mini_tars.common import globs
from mini_tars.common.dates import read_moment
from mini_tars.common.repositories import Repository, short_name
from mini_tars.common.text import fold
from mini_tars.facts import secrets
from mini_tars.facts.anchors import is_identifier, still_said
from mini_tars.facts.staleness import Checkout
from mini_tars.models import Fact, Seen, SideTables, staleness_of

if TYPE_CHECKING:
    from mini_tars.store import Store


class _Here(NamedTuple):
    project: str
    place: Repository  # the parent's, for a submodule that uses its parent's project


class Split(NamedTuple):
    """Two projects that one remote is tied to. Renaming `old` to `new` joins them."""

    remote: str
    old: str
    new: str


class CurrentRepository:
    """The repository that a process works in: its project, and the check of the files that facts cite."""

    def __init__(
        self,
        store: "Store",
        look: Callable[[], Repository] = lambda: Repository(""),
        *,
        gives_project: bool = False,
        also_for: str | None = None,
        walks: bool = True,
    ) -> None:
        """`look` is called when it is first needed. If it `gives_project`, the place names the default project.

        `also_for` is a project that was set by name for this process: its facts may cite this repository's files
        too, and are then checked in this repository alone. `walks` is as for `Checkout`.
        """
        self._store, self._look, self._checkout = store, cache(look), cache(partial(Checkout, walks=walks))
        self.gives_project, self._also_for = gives_project, also_for
        self._last: _Here | None = None

    # The project

    def project(self) -> str:
        """Return the repository's project, "" if none. A rename may have changed it since the last call."""
        with self._store.reading():
            self._last = self._resolved(self._look())
        return self._last.project

    def _resolved(self, place: Repository) -> _Here:
        """Choose the project: the repository's name if that has facts, else its remote's project, else its parent's.

        If the name is another repository's, the remote gives one: `owner/name`.
        """
        name = _as_project(place.pinned_name or place.name)
        if place.pinned_name or not (place.remote or place.parent):
            return _Here(name, place)
        stored = set(map(fold, self._store.spellings()))
        ties = [(remote, project) for remote, project in self._store.ties() if fold(project) in stored]
        tied = [project for remote, project in ties if remote == place.remote]
        remotes_of_name = {remote for remote, project in ties if fold(project) == fold(name)}
        if place.remote and remotes_of_name and place.remote not in remotes_of_name:
            if not tied and any(map(place.is_known_as, remotes_of_name)):
                return _Here(name, place)
            tied = tied or [project for remote, project in ties if place.is_known_as(remote)]
            name = _as_project(short_name(place.remote))
        elif fold(name) in stored:
            return _Here(name, place)
        if tied:
            return _Here(tied[0], place)
        return self._resolved(place.parent) if place.parent else _Here(name, place)

    @property
    def _here(self) -> _Here:
        self._last = self._last or self._resolved(self._look())
        return self._last

    @property
    def root(self) -> Path | None:
        return self._here.place.root

    def root_of(self, project: str) -> Path | None:
        """Return the root, if this is that project's repository."""
        return self.root if project and fold(project) == fold(self._here.project) else None

    def tie(self, fact: Fact) -> None:
        """Tie the remote to the project of a fact just saved, so that any clone of it finds that project."""
        if fact.project and (remote := self._here.place.remote) and fold(fact.project) == fold(self._here.project):
            self._store.note(SideTables(remotes=[(remote, fact.project)]))

    def shared_names(self) -> dict[str, list[str]]:
        """Return the projects that two remotes go by, this repository's included, each with those remotes."""
        here = [(self._here.place.remote, self._here.project)] if self._here.place.remote else []
        remotes: dict[str, tuple[str, list[str]]] = {}
        for remote, project in (*self._store.ties(), *here):
            remotes.setdefault(fold(project), (project, []))[1].append(remote)
        return {project: sorted(set(each)) for project, each in remotes.values() if len(set(each)) > 1}

    def split_projects(self) -> list[Split]:
        """Return the projects that hold one remote's facts between them, as a merge can leave them.

        One that also holds another repository's facts is left out, since a rename would mix them further.
        """
        shared = {fold(name) for name, each in self.shared_names().items() if len(set(map(short_name, each))) > 1}
        own = {fold(name): name for name in reversed(self._store.spellings()) if fold(name) not in shared}
        ties = [(remote, own[fold(project)]) for remote, project in self._store.ties() if fold(project) in own]
        first = dict(reversed(ties))
        return list({old: Split(remote, old, first[remote]) for remote, old in ties if old != first[remote]}.values())

    # Its files

    def checkout_of(self, fact: Fact) -> Checkout | None:
        """Return the working tree in which to check a fact, or None for a fact of another project or of none."""
        if not fact.project or not self.root:
            return None
        here = fold(self._here.project)
        was_seen_elsewhere = fact.seen is not None and fold(fact.seen.repository) != here
        is_adopted = fold(fact.project) == fold(self._also_for or "") and not was_seen_elsewhere
        return self._checkout(self.root) if fold(fact.project) == here or is_adopted else None

    def checked(self, fact: Fact) -> Fact:
        """Return a fact with what this checkout says of its files and its branch."""
        if not (checkout := self.checkout_of(fact)):
            return fact
        evidence = checkout.check(fact.seen.held, fact.seen.exact) if fact.seen else ()
        is_unmerged = fact.branch and checkout.history.lacks(fact.branch, read_moment(fact.created_at))
        unmerged = fact.branch if is_unmerged else None
        return fact._replace(stale=staleness_of(evidence), evidence=evidence, unmerged=unmerged)

    def moves(self, paths: Iterable[str]) -> dict[str, str]:
        return self._checkout(self.root).history.moves(paths) if self.root else {}

    def side_branch(self, fact: Fact) -> str | None:
        """Return the branch that a fact is being saved on, unless that is the default one or another project's."""
        checkout = self.checkout_of(fact)
        branch = checkout.history.side_branch() if checkout else None
        return branch if branch and len(branch) <= fields.MAX_BRANCH and not secrets.has_secret(branch) else None

    def is_on_default_branch(self, fact: Fact) -> bool:
        return bool((checkout := self.checkout_of(fact)) and not checkout.history.side_branch())

    def has_absent_files(self, fact: Fact) -> bool:
        checkout, paths = self.checkout_of(fact), (path for path in fact.files if not globs.is_negation(path))
        return checkout is not None and any(checkout.held("", path) is None for path in paths)

    def confirmed(self, fact: Fact, inherited: Fact | None = None, *, keeps_missing: bool = False) -> Fact:
        """Return a fact with the paths in its text, those that it inherits, and what today's files hold of it.

        A file that has moved gets its new path. One that is gone is dropped, or if it `keeps_missing`, stays flagged.
        """
        earlier = inherited.files if inherited else ()
        if not (checkout := self.checkout_of(fact)):
            return fact._replace(files=_capped(*fact.files, *earlier))
        were_there = {
            path: held for each in (inherited, fact) if each and each.seen for path, held in each.seen.held.items()
        }
        moves = checkout.history.moves(were_there)
        gone = {path for path in were_there if path not in moves and checkout.held("", path) is None}
        missing = {path: were_there[path] for path in fact.files if keeps_missing and path in gone}
        paths = (*fact.files, *checkout.paths_in(fact.text), *earlier)
        files = _capped(*(moves.get(path, path) for path in paths if path not in gone or path in missing))
        held = {path: anchors for path in files if (anchors := checkout.held(fact.text, path)) is not None}
        loose = {name for path in held for name in checkout.in_another_case(path, held[path])}
        exact = sorted({name for names in held.values() for name in names if is_identifier(name)} - loose)
        seen = Seen(self._here.project, held | missing, tuple(exact))
        return fact._replace(files=files, seen=seen if seen.held else None)

    def edited(self, before: Fact, after: Fact) -> Fact:
        """Return an edited fact with its files brought in step.

        Mending a typo confirms nothing: what the files held stays expected, as far as the text still says it.
        """
        if after.files == before.files:
            unsaid = [path for path in before.files if path in before.text and path not in after.text]
            kept = tuple(path for path in after.files if path not in unsaid)
            fresh = self.confirmed(after._replace(files=kept, seen=None))
        else:  # exactly the files that were named
            fresh = self.confirmed(after._replace(seen=None))._replace(files=after.files)
        earlier = before.seen.held if before.seen else {}
        now = fresh.seen.held if fresh.seen and self.checkout_of(after) else {}
        held = {
            path: tuple(dict.fromkeys((*still_said(earlier.get(path, ()), after.text), *now.get(path, ()))))
            for path in fresh.files
            if path in now or path in earlier
        }
        records = [each for each in (fresh.seen, before.seen) if each]
        exact = sorted({name for each in records for name in each.exact if name in after.text})
        return fresh._replace(seen=Seen(records[0].repository, held, tuple(exact)) if records and held else None)


def _as_project(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "replace")[: fields.MAX_PROJECT].strip()


def _capped(*paths: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))[: fields.MAX_FILES]
