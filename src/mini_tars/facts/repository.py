"""The repository that a process works in: which project it is, and which of its files a fact cites."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from mini_tars.store import Store


class CurrentRepository:
    """The repository that a process works in: its project, and the check of the files that facts
    cite.
    """

    def __init__(
        self,
        store: "Store",
        look: Callable[[], Repository] = lambda: Repository(""),
        *,
        gives_project: bool = False,
        names_new_folders: bool = True,
        also_for: str | None = None,
        checkout: Callable[[Path], Checkout] | None = None,
    ) -> None:
        """`look` is called when it is needed.

        If it `gives_project`, the place names the default project; but unless it
        `names_new_folders`, a plain folder gives only a project that has facts.

        `also_for` is a project that was set by name for this process: its facts may cite this
        repository's files too, and are then checked in this repository alone. `checkout` gives the
        working tree at a root.
        """
        self._store, self._look = store, look
        self._checkout = checkout or cache(Checkout)
        self.gives_project, self._also_for = gives_project, also_for
        self._names_new_folders = names_new_folders
        self._last: Owner | None = None

    # The project

    def project(self) -> str:
        """Return the repository's project, "" if none.

        A rename may have changed it since the last call.
        """
        ties = Ties(self._store)
        owner = ties.owner(self._look())
        is_new_folder = not owner.repository.root and not ties.has_facts(owner.project)
        self._last = owner
        return "" if is_new_folder and not self._names_new_folders else owner.project

    @property
    def _here(self) -> Owner:
        """The owner as it was last worked out.

        If git refuses the repository, it owns no project.
        """
        if self._last is None:
            try:
                self._last = Ties(self._store).owner(self._look())
            except RepositoryRefusedError:
                return Owner("", self._look())
        return self._last

    @property
    def root(self) -> Path | None:
        return self._here.repository.root

    @property
    def working_project(self) -> str:
        """The project that this repository's own files give facts to, or ""."""
        return (fields.stored_as(self._also_for) or self._here.project) if self.root else ""

    def checkout_at(self, root: Path) -> Checkout:
        return self._checkout(root)

    def through(self, store: "Store") -> "CurrentRepository":
        """Return this repository as it is reached through another connection to the database."""
        other = copy(self)
        other._store = store
        return other

    def owns(self, project: str | None) -> bool:
        return bool(project) and fold(project or "") == fold(self._here.project)

    def tie(self, project: str | None) -> None:
        """Record, inside a write, that this repository uses its project, if that is the one given."""
        if self.owns(project):
            Ties(self._store).tie(self._here)

    def join(self, project: str) -> None:
        """Make this repository use another project from now on, inside a write."""
        Ties(self._store).tie(self._here._replace(project=project))
        self._last = None

    def has_unclaimed_project(self) -> bool:
        """Tell whether the default project is this repository's, and is not yet tied to it as it
        now stands.
        """
        if not self.gives_project or not self.root or not self._here.project:
            return False
        return not Ties(self._store).is_up_to_date(self._here)

    def possible_joins(self) -> list[tuple[str, str]]:
        """Return this repository's project, paired with each other one that may be its own too."""
        if not self._here.project:
            return []
        return [(self._here.project, other) for other in Ties(self._store).likely_kin(self._here)]

    # Its files

    def checkout_of(self, fact: Fact) -> Checkout | None:
        """Return the working tree in which to check a fact, or None for a fact of another project
        or of none.
        """
        if not fact.project or not self.root:
            return None
        here = fold(self._here.project)
        was_seen_elsewhere = fact.seen is not None and fold(fact.seen.repository) != here
        is_adopted = fold(fact.project) == fold(self._also_for or "") and not was_seen_elsewhere
        return self._checkout(self.root) if fold(fact.project) == here or is_adopted else None

    def checked(self, fact: Fact) -> Fact:
        """Return a fact with what this checkout says of its files."""
        checkout = self.checkout_of(fact)
        if not checkout or not fact.seen:
            return fact
        evidence = checkout.check(fact.seen.held, fact.seen.exact)
        return fact._replace(stale=staleness_of(evidence), evidence=evidence)

    def cites_a_file_here(self, fact: Fact) -> bool:
        """Tell whether a fact names, in `files` or in its text, something that this repository has."""
        if not self.root:
            return False
        checkout = self._checkout(self.root)
        return bool(checkout.paths_in(fact.text)) or any(
            checkout.held("", path) is not None for path in fact.files
        )

    def moves(self, paths: Iterable[str]) -> dict[str, str]:
        return self._checkout(self.root).whereabouts.moves(paths) if self.root else {}

    def on_its_branch(self, fact: Fact) -> Fact:
        """Return a fact with the side branch that it is being saved on, if any.

        A preference has none.
        """
        checkout = self.checkout_of(fact)
        if not checkout:
            return fact
        work = checkout.branches.work_in_hand() if kind_key(fact.kind) != "preference" else None
        if not work or len(work.branch) > fields.MAX_BRANCH or secrets.has_secret(work.branch):
            return fact._replace(branch=None, branch_commit=None)
        return fact._replace(branch=work.branch, branch_commit=work.commit)

    def has_absent_files(self, fact: Fact) -> bool:
        checkout, paths = (
            self.checkout_of(fact),
            (path for path in fact.files if not globs.is_negation(path)),
        )
        return checkout is not None and any(checkout.held("", path) is None for path in paths)

    def confirmed(
        self, fact: Fact, inherited: Fact | None = None, *, keeps_missing: bool = False
    ) -> Fact:
        """Return a fact with the paths in its text, those that it inherits, and what today's files
        hold of it.

        A file that has moved gets its new path. One that is gone is dropped, or if it
        `keeps_missing`, stays flagged.
        """
        earlier = inherited.files if inherited else ()
        if not (checkout := self.checkout_of(fact)):
            return fact._replace(files=_capped(*fact.files, *earlier))
        were_there = {
            path: held
            for each in (inherited, fact)
            if each and each.seen
            for path, held in each.seen.held.items()
        }
        moves = checkout.whereabouts.moves(were_there)
        absent = {
            path for path in were_there if path not in moves and checkout.held("", path) is None
        }
        gone = set(filter(checkout.is_gone, absent))
        missing = {path: were_there[path] for path in fact.files if keeps_missing and path in gone}
        missing |= {path: tuple(still_said(were_there[path], fact.text)) for path in absent - gone}
        paths = (*fact.files, *checkout.paths_in(fact.text), *earlier)
        files = _capped(
            *(moves.get(path, path) for path in paths if path not in gone or path in missing)
        )
        held = {
            path: anchors
            for path in files
            if (anchors := checkout.held(fact.text, path)) is not None
        }
        loose = {name for path in held for name in checkout.in_another_case(path, held[path])}
        exact = sorted(
            {name for names in held.values() for name in names if is_identifier(name)} - loose
        )
        seen = Seen(
            self._here.project,
            held | {path: missing[path] for path in files if path in missing},
            tuple(exact),
        )
        return fact._replace(files=files, seen=seen if seen.held else None)

    def edited(self, before: Fact, after: Fact) -> Fact:
        """Return an edited fact with its files brought in step.

        Mending a typo confirms nothing: what the files held stays expected, as far as the text
        still says it.
        """
        if after.files == before.files:
            unsaid = [
                path for path in before.files if path in before.text and path not in after.text
            ]
            kept = tuple(path for path in after.files if path not in unsaid)
            fresh = self.confirmed(after._replace(files=kept, seen=None))
        else:  # exactly the files that were named
            fresh = self.confirmed(after._replace(seen=None))._replace(files=after.files)
        earlier = before.seen.held if before.seen else {}
        now = fresh.seen.held if fresh.seen and self.checkout_of(after) else {}
        held = {
            path: tuple(
                dict.fromkeys((*still_said(earlier.get(path, ()), after.text), *now.get(path, ())))
            )
            for path in fresh.files
            if path in now or path in earlier
        }
        records = [each for each in (fresh.seen, before.seen) if each]
        exact = sorted({name for each in records for name in each.exact if name in after.text})
        return fresh._replace(
            seen=Seen(records[0].repository, held, tuple(exact)) if records and held else None
        )


def _capped(*paths: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))[: fields.MAX_FILES]
