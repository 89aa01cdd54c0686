"""Opening the memory for a command, a server or a hook, with its folder and default project."""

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
from mini_tars.transfer.followed import Reader
from mini_tars.transfer.team_files import Folders

AUTO = "auto"
PROJECT_FOLDER_VARIABLE = "CLAUDE_PROJECT_DIR"  # the variable that names the project's folder
_HOOK_WAIT_SECONDS = 1.0  # for a lock; the user's prompt is waiting too


def default_project(settings: Settings) -> str | None:
    """Return the project as it is set. `opened` works out `auto`, which needs the database."""
    return coerce.trimmed("project", settings.text("project"))


def working_folder(said: str | None = None) -> Path:
    """Return the project's folder.

    It is what Claude Code's variable names, else what a hook's client `said`, else the current one.
    """
    given = environment.variables().get(PROJECT_FOLDER_VARIABLE, "").strip()
    if "${" in given:  # a placeholder that the client did not fill in
        given = ""
    return expand(given or said or os.curdir)


def folder_at_work(said: str | None) -> Path:
    """Return the project's folder, or the other worktree of it where the assistant is."""
    project_folder = working_folder(said)
    current_folder = expand(said) if said else project_folder
    if current_folder == project_folder:
        return project_folder
    current = repositories.around(current_folder)
    project = repositories.around(project_folder)
    is_same_project = current.name == project.name and current.main_root == project.main_root
    return current_folder if is_same_project else project_folder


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

    - `create`: without it, a missing file is an empty memory, and stays missing.
    - `falls_back`: no project means the repository's, or a plain folder's if that has facts.
    - `adopt`: the repository in `folder` is taken to be the default project's, whatever its name.
    - `adds_rows`: it is in real use. Even a read stores what followed files newly say, and a search
      is noted in the record of activity.
    """
    settings.check_for_opening()  # before a file is made
    if access == "write" and not create and not os.path.exists(settings.db):
        access = "copy"
    named = None if project == AUTO else project
    choice = settings.chosen.get("project")
    is_standing = choice is not None and choice.origin != "--project"  # not for this command alone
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
        """Open the database for reading.

        `beside` is the server's own service, whose index is used for the projects that it covers.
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
        around_folder = repositories.recently_around(folder)
        repository = CurrentRepository(
            self._store,
            lambda: around_folder,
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
