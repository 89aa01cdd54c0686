"""When each client last ran a hook, and whether a server answered it, as the times of empty files.

`doctor` asks.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import folders


class Run(NamedTuple):
    at: float
    by_server: bool


def note(client: str, *, by_server: bool) -> None:
    file = _file_of(client, by_server=by_server)
    with suppress(OSError):  # a hook does not fail for want of a cache folder
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(0o600)


def last(client: str) -> Run | None:
    files = {by_server: _file_of(client, by_server=by_server) for by_server in (False, True)}
    return max(
        (
            Run(file.stat().st_mtime, by_server)
            for by_server, file in files.items()
            if file.exists()
        ),
        default=None,
    )


def _file_of(client: str, *, by_server: bool) -> Path:
    return folders.cache() / "clients" / (f"{client}.by-server" if by_server else client)
