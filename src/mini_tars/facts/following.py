"""Following the files that own facts: each call gets the `Outlook` of its checkout, after any new
rows are added.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mini_tars import lifecycle
from mini_tars.common.repositories import stamp_of
from mini_tars.common.text import fold
from mini_tars.facts import removal
from mini_tars.facts.holding import Holding
from mini_tars.facts.imported_files import FileReader, ImportedFile, TeamFolder
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.sightings import Survey, digests_at, place_of
from mini_tars.facts.staleness import Checkout
from mini_tars.facts.write import WriteContext
from mini_tars.messages import refused
from mini_tars.models import ImportRecord, Outlook, Scope

if TYPE_CHECKING:
    from mini_tars.store import OnBranch, Store


class Lookout(NamedTuple):
    """Where a call looks from, and what it may do about a version that has no row."""

    repository: CurrentRepository
    today: date
    reader: FileReader | None
    record: Callable[[Sequence[ImportedFile]], bool] | None  # tells whether it could


class _Project(NamedTuple):
    """What the database has of one project that a checkout has a say in."""

    imported: list[ImportRecord]
    team: list[ImportRecord]
    on_branches: list["OnBranch"]


class Following:
    """Threads may share it.

    An outlook is kept while the database and the files that it rests on stay the same.
    """

    def __init__(self, store: "Store") -> None:
        self._store = store
        self._stored: tuple[object, dict[str, _Project]] = None, {}  # as of a cursor
        self._outlooks: dict[object, tuple[object, Outlook]] = {}  # each with what it rests on

    def outlook(self, scope: Scope, lookout: Lookout) -> Outlook:
        """Return which facts of these projects hold.

        Call it outside any transaction, since it may write.
        """
        keys = {*self._projects()[1], fold(lookout.repository.working_project)}
        outlooks = [
            self._of_project(key, lookout) for key in sorted(keys) if scope is None or key in scope
        ]
        plain = Outlook(lookout.today)
        return reduce(Outlook.joined, [each for each in outlooks if any(each[1:])] or [plain])

    def _projects(self) -> tuple[object, dict[str, _Project]]:
        cursor = self._store.cursor()
        if self._stored[0] != cursor:
            projects: dict[str, _Project] = defaultdict(lambda: _Project([], [], []))
            for record in self._store.imports():
                project = projects[fold(record.project)]
                (project.team if record.is_a_team_file else project.imported).append(record)
            for fact in self._store.on_branches():
                projects[fold(fact[1] or "")].on_branches.append(fact)
            self._stored = cursor, dict(projects)
        return self._stored

    def _of_project(self, key: str, lookout: Lookout) -> Outlook:
        cursor, projects = self._projects()
        project = projects.get(key, _Project([], [], []))
        is_here = bool(key) and key == fold(lookout.repository.working_project)
        root = lookout.repository.root if is_here else self._last_root_of(key)
        checkout = lookout.repository.checkout_at(root) if root else None
        folder = lookout.reader.team_folder(root) if root and lookout.reader else None
        if not any(project) and not (folder and any(folder)):
            return Outlook(lookout.today)

        grounds = cursor, lookout.today, folder, _state_of(project, checkout)
        known_grounds, outlook = self._outlooks.get((key, root), (None, None))
        if outlook and known_grounds == grounds:
            return outlook
        outlook, unrecorded = self._worked_out(key, project, checkout, folder, lookout)
        if root and not is_here:  # another repository's files are its own calls' to record
            unrecorded = []
        if unrecorded and lookout.record and lookout.record(unrecorded):
            return self._of_project(key, lookout._replace(record=None))
        if not unrecorded:
            self._outlooks[key, root] = grounds, outlook
        return outlook

    def _worked_out(
        self,
        key: str,
        project: _Project,
        checkout: Checkout | None,
        folder: TeamFolder | None,
        lookout: Lookout,
    ) -> tuple[Outlook, list[ImportedFile]]:
        records = [*project.imported, *project.team]
        ids = self._store.ids_by_identity(
            {entry.uid for record in records for entry in record.entries}
        )
        survey = Survey(lookout.reader, checkout, ids.keys() | self._store.forgotten())
        survey.look_at_imported(project.imported)
        survey.look_at_team(project.team, folder, lookout.repository.working_project)
        holding = Holding(self._store, key, records, ids, survey.found, checkout)
        return holding.outlook(lookout.today, project.on_branches), survey.found.unrecorded

    def _last_root_of(self, key: str) -> Path | None:
        """Return the working tree by which a project is judged from outside it: the last that used
        it.
        """
        for place in reversed(self._store.places()):
            root = Path(place.folder)
            if (
                fold(place.project) == key
                and place.stamp == stamp_of(root)
                and (root / ".git").exists()
            ):
                return root
        return None


def _state_of(project: _Project, checkout: Checkout | None) -> object:
    """Return what differs whenever a project's imported files, or the commits that bear on it, do."""
    files = []
    for record in project.imported:
        file, is_tracked = place_of(record, checkout)
        files.append((file, is_tracked, file and digests_at(file, record)))
    needs_git = checkout and (project.team or project.on_branches)
    return files, checkout and needs_git and checkout.tree.state_with_branches()


def stop(store: "Store", path: Path, context: WriteContext) -> list[str]:
    """Stop following the imported files at or below a path, inside a write, and return their names."""
    repository = context.repository
    checkout = repository.checkout_at(repository.root) if repository.root else None
    stopped = []
    staying: set[str] = set()
    for record in store.imports():
        is_here = fold(record.project) == fold(repository.working_project)
        file, _ = place_of(record, checkout if is_here else None)
        if file and file.is_relative_to(path) and not record.is_a_team_file:
            stopped.append(record)
        else:
            staying.update(entry.uid for entry in record.entries)
    if not stopped:
        raise refused(
            "invalid_argument",
            "No imported file is followed at {path}. Name the file as it was imported.",
            path=path,
        )
    uids = {entry.uid for record in stopped for entry in record.entries}
    ids = set(store.ids_by_identity(uids - staying).values())
    removal.retire(store, sorted(ids & context.outlook.absent), context.now, context.today)
    for fact in store.several(
        sorted(set(store.ids_by_identity(uids).values()) - context.outlook.absent)
    ):
        store.update(lifecycle.marked(fact, lifecycle.OWNED, context.now))
    for record in stopped:
        store.drop_import(record)
    return [record.name for record in stopped]
