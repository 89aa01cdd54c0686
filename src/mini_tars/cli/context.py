"""What a command works on: its folder, its project, and the `Service` that is opened for them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars.assistants.clients import PROJECT_FOLDER
from mini_tars.common import coerce, repositories
from mini_tars.common.paths import expand
from mini_tars.config import Settings
from mini_tars.errors import DomainError

if TYPE_CHECKING:
    from mini_tars.service import Service
    from mini_tars.storage.database import Access

AUTO = "auto"
_CLAIM_SECONDS = 1.0  # for the lock


def default_project(settings: Settings) -> str | None:
    """Return the project as it is set. `opened` works out `auto`, which needs the database."""
    return coerce.trimmed("project", settings.text("project"))


def working_folder(said: str | None = None) -> Path:
    """Return the project's folder: Claude Code's variable, else what a hook's client `said`, else the current one."""
    given = os.environ.get(PROJECT_FOLDER, "").strip()
    if "${" in given:  # a placeholder that the client did not fill in
        given = ""
    return expand(given or said or os.curdir)


def worktree(said: str | None) -> Path:
    """Return the project's folder; or where the assistant is, if that is another worktree of the same project."""
    project, current = working_folder(said), expand(said) if said else None
    if not current or current == project:
        return project
    one, other = repositories.around(current), repositories.around(project)
    return current if (one.name, one.main_root) == (other.name, other.main_root) else project


@contextmanager
def opened(
    settings: Settings,
    access: "Access",
    project: str | None = None,
    *,
    create: bool = False,
    folder: Path | None = None,
    falls_back: bool = False,
    adopt: bool = False,
    wait_seconds: float | None = None,
    walks: bool = True,
) -> Iterator["Service"]:
    """Open the memory, with `project` as the default one, which may be `auto`.

    If it `falls_back`, no project means the repository's, or a plain folder's if that has facts.
    Unless `create`, a missing file is an empty memory, and stays missing. With `adopt`, the repository in `folder` is
    taken to be the default project's, whatever its own name. Unless it `walks`, no glob is looked for on disk.
    """
    # Here, so that a hook with nothing to say does not load them.
    from mini_tars.facts.repository import CurrentRepository
    from mini_tars.service import Service
    from mini_tars.storage.database import WAIT_SECONDS
    from mini_tars.store import Store

    zone, *_ = settings.zone, settings.allow_secrets, settings.backups  # a bad value must stop us before a file is made
    stays_missing = not create and not os.path.exists(settings.db)
    named = None if project == AUTO else project
    is_standing = "project" in settings.chosen and settings.chosen["project"].origin != "--project"
    with Store(
        settings.db, access="copy" if stays_missing else access, wait_seconds=wait_seconds or WAIT_SECONDS
    ) as store:
        repository = CurrentRepository(
            store,
            lambda: repositories.around(folder or working_folder()),
            gives_project=project == AUTO or (falls_back and project is None),
            names_new_folders=project == AUTO,
            also_for=named if adopt or is_standing else None,
            walks=walks,
        )
        yield Service(store, default_project=named, settings=settings, zone=zone, repository=repository)


@contextmanager
def opened_here(settings: Settings, access: "Access", *, create: bool = False) -> Iterator["Service"]:
    """Open the memory for a command: with the project that is set, or else that of the working folder."""
    with opened(settings, access, default_project(settings), create=create, falls_back=True) as service:
        yield service
        is_unclaimed = access != "copy" and service.has_unclaimed_project()
    if is_unclaimed:
        claim_project(settings)


def claim_project(settings: Settings) -> None:
    """Tie the working folder's repository to its project. If the database takes no write now, a later use will."""
    open_as = partial(opened, settings, project=default_project(settings), falls_back=True, wait_seconds=_CLAIM_SECONDS)
    try:
        with open_as("read") as service:
            if not service.has_unclaimed_project():
                return
        with open_as("write") as service:
            service.claim_project()
    except DomainError:
        return


def resolved(settings: Settings, project: str | None, folder: Path | None = None) -> str | None:
    """Return `project`, with `auto` worked out."""
    if project != AUTO:
        return project
    with opened(settings, "read", AUTO, folder=folder) as service:
        return service.default_project
