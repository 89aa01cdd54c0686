"""The one place where a command gets its `Service`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from mini_tars.config import Settings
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
    wait_seconds: float = WAIT_SECONDS,
) -> Iterator[Service]:
    """`project` is the default one. Unless `create`, a missing file is an empty memory, and stays missing."""
    zone, _ = settings.zone, settings.allow_secrets  # a bad value must stop us before a file is made
    if not create and not os.path.exists(settings.db):
        access = "copy"
    with Store(settings.db, access=access, wait_seconds=wait_seconds) as store:
        yield Service(store, default_project=project, settings=settings, zone=zone)
