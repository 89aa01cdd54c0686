"""The one place where a command gets its `Service`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mini_tars.cli.project import AUTO, working_folder
from mini_tars.common import places
from mini_tars.config import Settings
from mini_tars.facts.workplace import Workplace
from mini_tars.service import Service
from mini_tars.storage.database import WAIT_SECONDS, Access
from mini_tars.store import Store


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
) -> Iterator[Service]:
    """`project` is the default one, or `auto`. Unless `create`, a missing file is an empty memory, and stays missing.

    With `adopt`, the repository in `folder` is taken to be the default project's, whatever its own name.
    """
    zone, *_ = settings.zone, settings.allow_secrets, settings.backups  # a bad value must stop us before a file is made
    if not create and not os.path.exists(settings.db):
        access = "copy"
    is_standing = "project" in settings.chosen and settings.chosen["project"].origin != "--project"
    named = None if project == AUTO else project
    with Store(settings.db, access=access, wait_seconds=wait_seconds) as store:
        workplace = Workplace(
            store,
            lambda: places.look(folder or working_folder()),
            gives_project=project == AUTO,
            also_for=named if adopt or is_standing else None,
        )
        yield Service(store, default_project=named, settings=settings, zone=zone, workplace=workplace)


def resolved(settings: Settings, project: str | None, folder: Path | None = None) -> str | None:
    """`project`, with `auto` worked out."""
    if project != AUTO:
        return project
    with opened(settings, "read", AUTO, folder=folder) as service:
        return service.default_project
