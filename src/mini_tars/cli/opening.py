"""The one place where a command gets its `Service`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from mini_tars.cli.project import repository_of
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
    folder: str | None = None,
    adopt: bool = False,
    wait_seconds: float = WAIT_SECONDS,
) -> Iterator[Service]:
    """`project` is the default one. Unless `create`, a missing file is an empty memory, and stays missing.

    With `adopt`, the repository in `folder` is taken to be the default project's, whatever its own name.
    """
    zone, _ = settings.zone, settings.allow_secrets  # a bad value must stop us before a file is made
    if not create and not os.path.exists(settings.db):
        access = "copy"
    adopt |= "project" in settings.chosen and settings.chosen["project"].origin != "--project"
    workplace = Workplace(lambda: repository_of(folder), project if adopt else None)
    with Store(settings.db, access=access, wait_seconds=wait_seconds) as store:
        yield Service(store, default_project=project, settings=settings, zone=zone, workplace=workplace)
