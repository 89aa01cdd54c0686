"""Opening the memory for a command at the shell, in the working folder's project."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from mini_tars.config import Settings
from mini_tars.errors import DomainError
from mini_tars.opening import AUTO, default_project, opened
from mini_tars.service import Service
from mini_tars.storage.database import Access

_CLAIM_WAIT_SECONDS = 1.0  # for the lock


@contextmanager
def opened_here(settings: Settings, access: Access, *, create: bool = False) -> Iterator[Service]:
    """Open the memory with the project that is set, or else that of the working folder."""
    project = default_project(settings)
    with opened(
        settings, access, project, create=create, falls_back=True, adds_rows=True
    ) as service:
        yield service
        is_unclaimed = access != "copy" and service.projects.is_own_unclaimed()
    if is_unclaimed:
        claim_project(settings)


def claim_project(settings: Settings) -> None:
    """Tie the working folder's repository to its project."""
    project = default_project(settings)

    def opened_to(access: Access) -> AbstractContextManager[Service]:
        return opened(settings, access, project, falls_back=True, wait_seconds=_CLAIM_WAIT_SECONDS)

    try:
        with opened_to("read") as service:
            if not service.projects.is_own_unclaimed():
                return
        with opened_to("write") as service:
            service.projects.claim_own()
    except DomainError:  # if the database takes no write now, a later use will claim it
        return


def write_access(arguments: Namespace) -> Access:
    """Return the access for a command that writes. With `--dry-run`, it writes to a copy."""
    return "copy" if arguments.dry_run else "write"


def named_project(arguments: Namespace) -> str | None:
    """Return the project if it was named and is not `auto`. Only such a one moves a correction."""
    return None if arguments.project == AUTO else arguments.project


def resolved_project(
    settings: Settings, project: str | None, folder: Path | None = None
) -> str | None:
    """Return `project`, with `auto` worked out."""
    if project != AUTO:
        return project
    with opened(settings, "read", AUTO, folder=folder) as service:
        return service.default_project
