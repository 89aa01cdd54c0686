"""The one place where a command gets its `Service`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

from mini_tars.common import coerce, repositories
from mini_tars.common.paths import expand
from mini_tars.common.text import nfc
from mini_tars.config import Settings
from mini_tars.facts.reader import Reader
from mini_tars.facts.repository import CurrentRepository
from mini_tars.storage.database import WAIT_SECONDS, Access
from mini_tars.store import Store

if TYPE_CHECKING:
    from mini_tars.service import Service

AUTO = "auto"


def default_project(settings: Settings) -> str | None:
    """As it is set. `opened` works out `auto`, which needs the database."""
    return coerce.trimmed("project", settings.text("project"))


def working_folder(said: str | None = None) -> Path:
    """`said` is what a hook's client gave."""
    given = os.environ.get("CLAUDE_PROJECT_DIR", "").strip()
    if "${" in given:  # a placeholder that the client did not fill in
        given = ""
    return expand(given or said or os.curdir)


def worktree(said: str | None) -> Path:
    """The project's folder; or where the assistant is, if that is another worktree of the same project."""
    project, current = working_folder(said), expand(said) if said else None
    if current and current != project and repositories.look(current).name == repositories.look(project).name:
        return current
    return project


def cited_as(paths: Sequence[str], said: str | None, root: Path | None) -> list[str]:
    """A client's `paths` from the repository's root, or with no repository, from the project's folder."""
    start, base = expand(said) if said else working_folder(), root or working_folder(said)
    files = (expand(start / path) for path in paths)
    return [nfc(file.relative_to(base).as_posix()) for file in files if file.is_relative_to(base)]


@contextmanager
def opened(
    settings: Settings,
    access: Access,
    project: str | None = None,
    *,
    create: bool = False,
    folder: Path | None = None,
    adopt: bool = False,
    wait_seconds: float = WAIT_SECONDS,
) -> Iterator["Service"]:
    """`project` is the default one, or `auto`. Unless `create`, a missing file is an empty memory, and stays missing.

    With `adopt`, the repository in `folder` is taken to be the default project's, whatever its own name.
    """
    from mini_tars.service import Service  # here, so that `opened_for_hook` loads nothing that writes

    zone = _checked_zone(settings)
    with _store(settings, access, create, wait_seconds) as store:
        repository = _repository(store, settings, project, folder, adopt)
        yield Service(store, default_project=_named(project), settings=settings, zone=zone, repository=repository)


@contextmanager
def opened_for_hook(settings: Settings, project: str, folder: Path, wait_seconds: float) -> Iterator[Reader]:
    zone = _checked_zone(settings)
    with _store(settings, "read", False, wait_seconds) as store:
        repository = _repository(store, settings, project, folder, adopt=True)
        yield Reader(store, zone, default_project=_named(project), repository=repository)


def resolved(settings: Settings, project: str | None, folder: Path | None = None) -> str | None:
    """`project`, with `auto` worked out."""
    if project != AUTO:
        return project
    with opened(settings, "read", AUTO, folder=folder) as service:
        return service.default_project


def _checked_zone(settings: Settings) -> tzinfo:
    """A bad value in any setting of the service must stop us before a file is made."""
    zone, *_ = settings.zone, settings.allow_secrets, settings.backups
    return zone


def _store(settings: Settings, access: Access, create: bool, wait_seconds: float) -> Store:
    stays_missing = not create and not os.path.exists(settings.db)
    return Store(settings.db, access="copy" if stays_missing else access, wait_seconds=wait_seconds)


def _repository(
    store: Store, settings: Settings, project: str | None, folder: Path | None, adopt: bool
) -> CurrentRepository:
    is_standing = "project" in settings.chosen and settings.chosen["project"].origin != "--project"
    return CurrentRepository(
        store,
        lambda: repositories.look(folder or working_folder()),
        gives_project=project == AUTO,
        also_for=_named(project) if adopt or is_standing else None,
    )


def _named(project: str | None) -> str | None:
    return None if project == AUTO else project
