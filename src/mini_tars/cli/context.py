"""Opening the memory for a command at the shell, in the working folder's project."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.opening import AUTO, default_project, opened
from mini_tars.service import Service
from mini_tars.storage.database import Access

_CLAIM_SECONDS = 1.0  # for the lock


@contextmanager
def opened_here(settings: Settings, access: Access, *, create: bool = False) -> Iterator[Service]:
    """Open the memory for a command: with the project that is set, or else that of the working
    folder.
    """
    with opened(
        settings, access, default_project(settings), create=create, falls_back=True, adds_rows=True
    ) as service:
        yield service
        is_unclaimed = access != "copy" and service.projects.is_own_unclaimed()
    if is_unclaimed:
        claim_project(settings)


def claim_project(settings: Settings) -> None:
    """Tie the working folder's repository to its project.

    If the database takes no write now, a later use will.
    """
    open_as = partial(
        opened,
        settings,
        project=default_project(settings),
        falls_back=True,
        wait_seconds=_CLAIM_SECONDS,
    )
    try:
        with open_as("read") as service:
            if not service.projects.is_own_unclaimed():
                return
        with open_as("write") as service:
            service.projects.claim_own()
    except DomainError:
        return


def resolved(settings: Settings, project: str | None, folder: Path | None = None) -> str | None:
    """Return `project`, with `auto` worked out."""
    if project != AUTO:
        return project
    with opened(settings, "read", AUTO, folder=folder) as service:
        return service.default_project
