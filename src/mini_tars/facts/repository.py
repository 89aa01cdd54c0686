"""The repository that a process works in: which project it is, and which files a fact cites."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cache
from pathlib import Path

from mini_tars import fields
from mini_tars.common import globs
from mini_tars.common.repositories import Repository
from mini_tars.common.text import fold
from mini_tars.errors import RepositoryRefusedError
from mini_tars.facts import secrets
from mini_tars.facts.anchors import is_identifier, still_said
from mini_tars.facts.ownership import Owner, Ties
from mini_tars.facts.staleness import Checkout
from mini_tars.models import Fact, Seen, kind_key, staleness_of
from mini_tars.store import Store

_Held = dict[str, Sequence[str]]  # the anchors that each file holds, by its path


class CurrentRepository:
    """The repository that a process works in: its project, and the files that facts cite there.

    `look` finds the repository, and is called when that is needed. `checkout` gives the working
    tree at a root.

    If it `gives_project`, the place names the default project; but unless it `names_new_folders`,
    a plain folder gives only a project that has facts.

    `also_for` is a project that was set by name for this process: its facts may cite this
    repository's files too, and are then checked in this repository alone.
    """

    def __init__(
        self,
        store: Store,
        look: Callable[[], Repository] = lambda: Repository(""),
        *,
        gives_project: bool = False,
        names_new_folders: bool = True,
        also_for: str | None = None,
        checkout: Callable[[Path], Checkout] | None = None,
    ) -> None:
        self.gives_project = gives_project
        self.checkout_at: Callable[[Path], Checkout] = checkout or cache(Checkout)
        self._store = store
        self._look = look
        self._names_new_folders = names_new_folders
        self._also_for = also_for
        self._last_owner: Owner | None = None

    def through(self, store: Store) -> "CurrentRepository":
        """Return this repository as it is reached through another connection to the database."""
        repository = copy(self)
        repository._store = store
        return repository

    # The project

    def project(self) -> str:
        """Return the repository's project, or "". A rename may have changed it since last time."""
        ties = Ties(self._store)
        owner = ties.owner(self._look())
        is_new_folder = not owner.repository.root and not ties.has_facts(owner.project)
        self._last_owner = owner
        if is_new_folder and not self._names_new_folders:
            return ""
        return owner.project

    @property
    def _owner(self) -> Owner:
        """The owner as it was last worked out. If git refuses the repository, it has no project."""
        if self._last_owner is None:
            try:
                self._last_owner = Ties(self._store).owner(self._look())
            except RepositoryRefusedError:
                return Owner("", self._look())
        return self._last_owner

    @property
    def root(self) -> Path | None:
        return self._owner.repository.root

    @property
    def working_project(self) -> str:
        """The project that this repository's own files give facts to, or ""."""
        if not self.root:
            return ""
        return fields.stored_project(self._also_for) or self._owner.project

    def owns(self, project: str | None) -> bool:
        """Tell whether a project is this repository's own."""
        if not project:
            return False
        return fold(project) == fold(self._owner.project)

    def tie(self, project: str | None) -> None:
        """Record, inside a write, that this repository uses `project`, if that is its own."""
        if self.owns(project):
            Ties(self._store).tie(self._owner)

    def join(self, project: str) -> None:
        """Make this repository use another project from now on, inside a write."""
        Ties(self._store).tie(self._owner._replace(project=project))
        self._last_owner = None

    def has_unclaimed_project(self) -> bool:
        """Tell whether it gives the default project, and is not yet tied to it as it now stands."""
        if not self.gives_project or not self.root or not self._owner.project:
            return False
        return not Ties(self._store).is_up_to_date(self._owner)

    def possible_joins(self) -> list[tuple[str, str]]:
        """Return this repository's project, paired with each other one that may be its own too."""
        owner = self._owner
        if not owner.project:
            return []
        return [(owner.project, kin) for kin in Ties(self._store).likely_kin(owner)]

    # Its files

    def checkout_of(self, fact: Fact) -> Checkout | None:
        """Return the working tree in which to check a fact, or None if it is not of this place."""
        if not fact.project or not self.root:
            return None
        own_key = fold(self._owner.project)
        key = fold(fact.project)
        was_seen_elsewhere = fact.seen is not None and fold(fact.seen.repository) != own_key
        is_adopted = key == fold(self._also_for or "") and not was_seen_elsewhere
        if key == own_key or is_adopted:
            return self.checkout_at(self.root)
        return None

    def checked(self, fact: Fact) -> Fact:
        """Return a fact with what this checkout says of its files."""
        checkout = self.checkout_of(fact)
        if not checkout or not fact.seen:
            return fact
        evidence = checkout.check(fact.seen.held, fact.seen.exact)
        return fact._replace(stale=staleness_of(evidence), evidence=evidence)

    def cites_a_file_here(self, fact: Fact) -> bool:
        """Tell whether a fact names, in `files` or in its text, a path that this repository has."""
        if not self.root:
            return False
        checkout = self.checkout_at(self.root)
        if checkout.paths_in(fact.text):
            return True
        return any(checkout.has(path) for path in fact.files)

    def has_absent_files(self, fact: Fact) -> bool:
        """Tell whether a fact of this repository cites a file that is not here."""
        checkout = self.checkout_of(fact)
        if not checkout:
            return False
        return any(not checkout.has(path) for path in fact.files if not globs.is_negation(path))

    def moves(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the present path of each of these that was renamed."""
        if not self.root:
            return {}
        return self.checkout_at(self.root).whereabouts.moves(paths)

    def on_its_branch(self, fact: Fact) -> Fact:
        """Return a fact with the side branch that it is saved on, if any. A preference has none."""
        checkout = self.checkout_of(fact)
        if not checkout:
            return fact
        is_preference = kind_key(fact.kind) == "preference"
        work = None if is_preference else checkout.branches.work_in_hand()
        if not work or len(work.branch) > fields.MAX_BRANCH or secrets.has_secret(work.branch):
            return fact._replace(branch=None, branch_commit=None)
        return fact._replace(branch=work.branch, branch_commit=work.commit)

    def confirmed(
        self, fact: Fact, inherited: Fact | None = None, *, keeps_missing: bool = False
    ) -> Fact:
        """Return a fact with all its files, and with what they hold of it today.

        Those are its own, the paths in its text and the files of `inherited`. A file that has moved
        gets its new path. One that is gone is dropped, or if it `keeps_missing`, stays flagged.
        """
        inherited_files = inherited.files if inherited else ()
        checkout = self.checkout_of(fact)
        if not checkout:
            return fact._replace(files=_capped([*fact.files, *inherited_files]))

        held_before = held_for(inherited) | held_for(fact)
        moves = checkout.whereabouts.moves(held_before)
        absent = {path for path in held_before if path not in moves and not checkout.has(path)}
        gone = {path for path in absent if checkout.is_gone(path)}
        # What is still expected of files that are not here.
        expected: _Held = {path: still_said(held_before[path], fact.text) for path in absent - gone}
        if keeps_missing:
            expected |= {path: held_before[path] for path in fact.files if path in gone}
        dropped = gone - expected.keys()

        paths = [*fact.files, *checkout.paths_in(fact.text), *inherited_files]
        files = _capped(moves.get(path, path) for path in paths if path not in dropped)
        held = _held_today(checkout, fact.text, files)
        exact = _identifiers_in_same_case(checkout, held)
        held |= {path: expected[path] for path in files if path in expected}
        seen = Seen(self._owner.project, held, exact) if held else None
        return fact._replace(files=files, seen=seen)

    def edited(self, before: Fact, after: Fact) -> Fact:
        """Return an edited fact with its files brought in step.

        Mending a typo confirms nothing: what the files held stays expected, as far as the text
        still says it.
        """
        fresh = self._confirmed_afresh(before, after)
        held_before = held_for(before)
        held_now = held_for(fresh) if self.checkout_of(after) else {}
        held = {}
        for path in fresh.files:
            if path in held_now or path in held_before:
                still_expected = still_said(held_before.get(path, ()), after.text)
                held[path] = _distinct([*still_expected, *held_now.get(path, ())])

        records = [seen for seen in (fresh.seen, before.seen) if seen]
        if not records or not held:
            return fresh._replace(seen=None)
        exact: set[str] = set()
        for record in records:
            exact.update(name for name in record.exact if name in after.text)
        return fresh._replace(seen=Seen(records[0].repository, held, tuple(sorted(exact))))

    def _confirmed_afresh(self, before: Fact, after: Fact) -> Fact:
        """Confirm an edited fact as if it were new, with the files that the edit leaves it."""
        unseen = after._replace(seen=None)
        if after.files != before.files:  # then it has exactly the files that were named
            return self.confirmed(unseen)._replace(files=after.files)
        unsaid = [path for path in before.files if path in before.text and path not in after.text]
        kept = tuple(path for path in after.files if path not in unsaid)
        return self.confirmed(unseen._replace(files=kept))


def held_for(fact: Fact | None) -> _Held:
    """Return what each of a fact's files held of it, when it was saved or last confirmed."""
    if not fact or not fact.seen:
        return {}
    return dict(fact.seen.held)


def _held_today(checkout: Checkout, text: str, files: Iterable[str]) -> _Held:
    """Return what each of these files that is there holds of a text."""
    held: _Held = {}
    for path in files:
        anchors = checkout.held(text, path)
        if anchors is not None:
            held[path] = anchors
    return held


def _identifiers_in_same_case(
    checkout: Checkout, held: Mapping[str, Sequence[str]]
) -> tuple[str, ...]:
    """Return the identifiers that every file which holds them has in the fact's own case."""
    identifiers: set[str] = set()
    in_another_case: set[str] = set()
    for path, anchors in held.items():
        identifiers.update(anchor for anchor in anchors if is_identifier(anchor))
        in_another_case.update(checkout.in_another_case(path, anchors))
    return tuple(sorted(identifiers - in_another_case))


def _capped(paths: Iterable[str]) -> tuple[str, ...]:
    return _distinct(paths)[: fields.MAX_FILES]


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
