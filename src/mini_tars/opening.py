"""Opening the memory for a command, a server or a hook: which folder it works in, and which project
is its default.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from mini_tars.common import coerce, environment, repositories
from mini_tars.common.paths import expand
from mini_tars.config import Settings
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.usage import Usage
from mini_tars.facts.warm import Warm
from mini_tars.service import Service
from mini_tars.service.viewpoint import FileFollowing
from mini_tars.storage.database import WAIT_SECONDS, Access
from mini_tars.store import Store
from mini_tars.transfer.documents import Reader
from mini_tars.transfer.team_files import Folders

AUTO = "auto"
PROJECT_FOLDER = "CLAUDE_PROJECT_DIR"  # the variable that names it
_HOOK_WAIT_SECONDS = 1.0  # for a lock; the user's prompt is waiting too


def default_project(settings: Settings) -> str | None:
    """Return the project as it is set. `opened` works out `auto`, which needs the database."""
    return coerce.trimmed("project", settings.text("project"))


def working_folder(said: str | None = None) -> Path:
    """Return the project's folder: Claude Code's variable, else what a hook's client `said`, else
    the current one.
    """
    given = environment.variables().get(PROJECT_FOLDER, "").strip()
    if "${" in given:  # a placeholder that the client did not fill in
        given = ""
    return expand(given or said or os.curdir)


def worktree(said: str | None) -> Path:
    """Return the project's folder; or where the assistant is, if that is another worktree of the
    same project.
    """
    project = working_folder(said)
    current = expand(said) if said else project
    if current == project:
        return project
    one, other = repositories.around(current), repositories.around(project)
    return current if (one.name, one.main_root) == (other.name, other.main_root) else project


@contextmanager
def opened(
    settings: Settings,
    access: Access,
    project: str | None = None,
    *,
    create: bool = False,
    folder: Path | None = None,
    falls_back: bool = False,
    adopt: bool = False,
    adds_rows: bool = False,
    wait_seconds: float = WAIT_SECONDS,
) -> Iterator[Service]:
    """Open the memory, with `project` as the default one, which may be `auto`.

    If it `falls_back`, no project means the repository's, or a plain folder's if that has facts.
    Unless `create`, a missing file is an empty memory, and stays missing. With `adopt`, the
    repository in `folder` is taken to be the default project's, whatever its own name. If it
    `adds_rows`, it is in real use: even a read stores what followed files newly say, and a search
    is noted in the record of activity.
    """
    settings.check_for_opening()  # before a file is made
    if access == "write" and not create and not os.path.exists(settings.db):
        access = "copy"
    named = None if project == AUTO else project
    is_standing = "project" in settings.chosen and settings.chosen["project"].origin != "--project"
    with Store(settings.db, access=access, wait_seconds=wait_seconds) as store:
        repository = CurrentRepository(
            store,
            cache(lambda: repositories.around(folder or working_folder())),
            gives_project=project == AUTO or (falls_back and project is None),
            names_new_folders=project == AUTO,
            also_for=named if adopt or is_standing else None,
        )
        reader = Reader(settings.zone, Folders(), allow_secrets=settings.allow_secrets)
        yield Service(
            store,
            default_project=named,
            settings=settings,
            repository=repository,
            following=FileFollowing(reader, adds_rows=adds_rows),
            usage=Usage(settings.db) if adds_rows else None,
        )


class Memory:
    """One database, held open for hooks of any folder.

    In a server, what one hook has worked out serves the next.
    """

    def __init__(self, database: Path, beside: Service | None = None) -> None:
        """`beside` is the server's own service, whose index is used for the projects that it
        covers.
        """
        self.database = database
        self._store = Store(database, access="read", wait_seconds=_HOOK_WAIT_SECONDS)
        self._warm = Warm(self._store, walks=False, lender=beside.warm if beside else None)
        self._team_folders = Folders()

    def close(self) -> None:
        self._store.close()

    def service(self, settings: Settings, project: str, folder: Path) -> Service:
        """Return the memory as a hook in `folder` sees it.

        `project` is its default one, and may be `auto`.
        """
        settings.check_for_opening()
        named = None if project == AUTO else project
        found = repositories.recently_around(folder)
        repository = CurrentRepository(
            self._store,
            lambda: found,
            gives_project=not named,
            also_for=named,
            checkout=self._warm.checkout,
        )
        reader = Reader(settings.zone, self._team_folders, allow_secrets=settings.allow_secrets)
        return Service(
            self._store,
            default_project=named,
            settings=settings,
            repository=repository,
            warm=self._warm,
            following=FileFollowing(reader, adds_rows=True, looks_once=True),
        )
