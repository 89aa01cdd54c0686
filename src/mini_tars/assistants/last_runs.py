"""When each client last ran a hook, and whether a server answered it, for `doctor` to show.

Both are kept as the times of empty files.
"""

from pathlib import Path
from typing import NamedTuple

from mini_tars.common import folders


class Run(NamedTuple):
    at: float
    by_server: bool


def note(client: str, *, by_server: bool) -> None:
    """Record that a client is running a hook now."""
    file = _file_of(client, by_server=by_server)
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(0o600)
    except OSError:  # a hook does not fail for want of a cache folder
        return


def last(client: str) -> Run | None:
    """Return a client's latest run, or None if it has had none."""
    runs = []
    for by_server in (False, True):
        file = _file_of(client, by_server=by_server)
        if file.exists():
            runs.append(Run(file.stat().st_mtime, by_server))
    return max(runs, default=None)


def _file_of(client: str, *, by_server: bool) -> Path:
    name = f"{client}.by-server" if by_server else client
    return folders.cache() / "clients" / name
