"""Following the files that own facts.

Each call gets the `Outlook` of its checkout, after rows are added for what the files newly say.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from mini_tars import lifecycle
from mini_tars.common.repositories import stamp_of
from mini_tars.common.text import fold
from mini_tars.facts import removal
from mini_tars.facts.holding import Holding
from mini_tars.facts.imported_files import FileReader, ImportedFile, TeamFolder, uids_in
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.sightings import Survey, digests_at, followed_file
from mini_tars.facts.staleness import Checkout
from mini_tars.facts.write import WriteContext
from mini_tars.messages import refused
from mini_tars.models import ImportRecord, Outlook, Scope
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
    on_branches: list[OnBranch]


class _Stored(NamedTuple):
    """Those projects by their folded names, as of a cursor."""

    cursor: object
    projects: dict[str, _Project]


class Following:
    """Works out which facts hold for a call. Threads may share it.

    An outlook is kept while the database and the files that it rests on stay the same.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored = _Stored(None, {})
        self._outlooks: dict[object, tuple[object, Outlook]] = {}  # each after what it rests on

    def outlook(self, scope: Scope, lookout: Lookout) -> Outlook:
        """Return which facts of these projects hold.

        Call it outside any transaction, since it may write.
        """
        keys = {*self._now_stored().projects, fold(lookout.repository.working_project)}
        if scope is not None:
            keys &= scope
        outlooks = []
        for key in sorted(keys):
            outlook = self._outlook_of(key, lookout)
            if _says_more_than_the_day(outlook):
                outlooks.append(outlook)
        if not outlooks:
            return Outlook(lookout.today)
        return reduce(Outlook.joined, outlooks)

    def _now_stored(self) -> _Stored:
        cursor = self._store.cursor()
        if self._stored.cursor != cursor:
            self._stored = _Stored(cursor, self._read_projects())
        return self._stored

    def _read_projects(self) -> dict[str, _Project]:
        projects: dict[str, _Project] = defaultdict(lambda: _Project([], [], []))
        for record in self._store.imports():
            project = projects[fold(record.project)]
            if record.is_a_team_file:
                project.team.append(record)
            else:
                project.imported.append(record)
        for row in self._store.on_branches():
            project_name = row[1] or ""
            projects[fold(project_name)].on_branches.append(row)
        return dict(projects)

    def _outlook_of(self, key: str, lookout: Lookout) -> Outlook:
        """Return the outlook of the project with this folded name."""
        cursor, projects = self._now_stored()
        project = projects.get(key, _Project([], [], []))
        is_here = bool(key) and key == fold(lookout.repository.working_project)
        root = lookout.repository.root if is_here else self._last_root_of(key)
        checkout = lookout.repository.checkout_at(root) if root else None
        folder = lookout.reader.team_folder(root) if root and lookout.reader else None
        has_team_files = folder and (folder.digests or folder.problems)
        if key not in projects and not has_team_files:
            return Outlook(lookout.today)

        grounds = cursor, lookout.today, folder, _state_of(project, checkout)
        known_grounds, known_outlook = self._outlooks.get((key, root), (None, None))
        if known_outlook and known_grounds == grounds:
            return known_outlook

        outlook, unrecorded = self._work_out(key, project, checkout, folder, lookout)
        is_elsewhere = root and not is_here  # its files are for its own calls to record
        if not unrecorded or is_elsewhere:
            self._outlooks[key, root] = grounds, outlook
            return outlook
        was_recorded = lookout.record(unrecorded) if lookout.record else False
        if was_recorded:
            return self._outlook_of(key, lookout._replace(record=None))
        return outlook

    def _work_out(
        self,
        key: str,
        project: _Project,
        checkout: Checkout | None,
        folder: TeamFolder | None,
        lookout: Lookout,
    ) -> tuple[Outlook, list[ImportedFile]]:
        """Return a project's outlook, and the files whose records are out of date."""
        records = [*project.imported, *project.team]
        ids = self._store.ids_by_identity(uids_in(records))
        survey = Survey(lookout.reader, checkout, ids.keys() | self._store.forgotten())
        survey.look_at_imported(project.imported)
        survey.look_at_team(project.team, folder, lookout.repository.working_project)
        holding = Holding(self._store, key, records, ids, survey.sightings, checkout)
        return holding.outlook(lookout.today, project.on_branches), survey.sightings.unrecorded

    def _last_root_of(self, key: str) -> Path | None:
        """Return the working tree that last used a project, by which it is judged from outside."""
        for place in reversed(self._store.places()):
            if fold(place.project) != key:
                continue
            root = Path(place.folder)
            if place.stamp == stamp_of(root) and (root / ".git").exists():
                return root
        return None


def _says_more_than_the_day(outlook: Outlook) -> bool:
    _today, *differences = outlook
    return any(differences)


def _state_of(project: _Project, checkout: Checkout | None) -> object:
    """Return a value that changes with a project's imported files and the commits bearing on it."""
    files = []
    for record in project.imported:
        file, is_tracked = followed_file(record, checkout)
        digests = digests_at(file, record) if file else None
        files.append((file, is_tracked, digests))
    if checkout and (project.team or project.on_branches):
        return files, checkout.tree.state_with_branches()
    return files, None


def stop_following(store: Store, path: Path, context: WriteContext) -> list[str]:
    """Stop following the imported files at or below a path, inside a write. Returns their names.

    The facts that they give in this checkout become the person's own. Their other versions are
    retired, unless a file that is still followed has had them too.
    """
    stopped, staying = _split_at(path, store.imports(), context.repository)
    if not stopped:
        raise refused(
            "invalid_argument",
            "No imported file is followed at {path}. Name the file as it was imported.",
            path=path,
        )
    absent = context.outlook.absent
    uids = uids_in(stopped)
    ids_in_no_other_file = set(store.ids_by_identity(uids - uids_in(staying)).values())
    removal.retire(store, sorted(ids_in_no_other_file & absent), context.now, context.today)
    present_ids = set(store.ids_by_identity(uids).values()) - absent
    for fact in store.facts_by_id(sorted(present_ids)):
        store.update(lifecycle.marked(fact, lifecycle.OWNED, context.now))
    for record in stopped:
        store.drop_import(record)
    return [record.name for record in stopped]


def _split_at(
    path: Path, records: Iterable[ImportRecord], repository: CurrentRepository
) -> tuple[list[ImportRecord], list[ImportRecord]]:
    """Return the records of the imported files at or below a path, and then all the others."""
    checkout = repository.checkout_at(repository.root) if repository.root else None
    below = []
    others = []
    for record in records:
        is_here = fold(record.project) == fold(repository.working_project)
        file, _ = followed_file(record, checkout if is_here else None)
        if file and file.is_relative_to(path) and not record.is_a_team_file:
            below.append(record)
        else:
            others.append(record)
    return below, others
