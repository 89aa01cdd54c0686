"""The variables and the working folder that the work in hand goes by.

They are this process's own, except while a server answers a hook: then they are the hook's, on that
thread alone.
"""

import json
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import tzlocal
from platformdirs import PlatformDirs

_FOLDERS = PlatformDirs("mini-tars", appauthor=False)
_MOVING_VARIABLES = (
    "HOME",
    "USERPROFILE",
    "TZ",
    "XDG_DATA",
    "XDG_CONFIG_HOME",
    "XDG_CACHE",
    "WIN_PD_",
    "LOCALAPPDATA",
)
_ASKING_SECONDS = 10
_ZONE_SECONDS = 60  # for which the machine's zone is remembered: a laptop travels


class _Machine(NamedTuple):
    """What the libraries make of a set of variables."""

    folders: dict[str, str]
    zone: str | None
    offset_seconds: float


class _Borrowed(NamedTuple):
    variables: Mapping[str, str]
    folder: str
    machine: _Machine | None  # None if it is the same as for this process


_borrowed: ContextVar[_Borrowed | None] = ContextVar("environment", default=None)


@contextmanager
def borrowed(variables: Mapping[str, str], folder: str) -> Iterator[None]:
    """Go by another process's variables and working folder inside the block."""
    theirs = _moving(variables)
    machine = None if theirs == _moving(os.environ) else _machine_under(theirs)
    token = _borrowed.set(_Borrowed(variables, folder, machine))
    try:
        yield
    finally:
        _borrowed.reset(token)


def variables() -> Mapping[str, str]:
    lender = _borrowed.get()
    return lender.variables if lender else os.environ


def located(path: str | os.PathLike[str]) -> str:
    """Return a path with its `~` expanded, as this process must write it to reach the same file."""
    lender = _borrowed.get()
    working_folder = lender.folder if lender else ""
    return os.path.join(working_folder, with_home(path))


def with_home(path: str | os.PathLike[str]) -> str:
    """Return a path with its `~` expanded."""
    text = os.fspath(path)
    machine = _borrowed_machine()
    if machine and text[:2] in ("~", "~/", f"~{os.sep}"):
        return machine.folders["home"] + text[1:]
    return os.path.expanduser(text)


def folder(kind: str) -> str:
    """Return the user's "data", "config" or "cache" folder for mini-tars."""
    machine = _borrowed_machine()
    if machine:
        return machine.folders[kind]
    return str(getattr(_FOLDERS, f"user_{kind}_dir"))


def named_zone() -> tzinfo | None:
    """Return the machine's time zone, or None if it has no name."""
    machine = _borrowed_machine()
    if machine:
        return ZoneInfo(machine.zone) if machine.zone else None
    return _own_zone(os.environ.get("TZ"), time.monotonic() // _ZONE_SECONDS)


@lru_cache(maxsize=1)
def _own_zone(_variable: str | None, _period: float) -> tzinfo | None:
    try:
        # tzlocal warns of a machine with no zone set, and gives UTC.
        with warnings.catch_warnings(action="ignore"):
            return tzlocal.reload_localzone()
    except (LookupError, ValueError, OSError):
        return None


def present_offset() -> timezone:
    """Return the machine's offset from UTC, as a zone."""
    machine = _borrowed_machine()
    if machine:
        return timezone(timedelta(seconds=machine.offset_seconds))
    return timezone(datetime.now().astimezone().utcoffset() or timedelta())


def _borrowed_machine() -> _Machine | None:
    lender = _borrowed.get()
    return lender.machine if lender else None


def _moving(variables: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    """Return the variables that move the user's folders or zone."""
    return frozenset(
        (name, value) for name, value in variables.items() if name.startswith(_MOVING_VARIABLES)
    )


@lru_cache(maxsize=32)
def _machine_under(moving: frozenset[tuple[str, str]]) -> _Machine:
    """Ask a new process, once, what the libraries make of these variables.

    They read only those of the process that they run in.
    """
    others = {
        name: value for name, value in os.environ.items() if not name.startswith(_MOVING_VARIABLES)
    }
    answer = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        env=others | dict(moving),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_ASKING_SECONDS,
        check=True,
    )
    return _Machine(*json.loads(answer.stdout))


def _own_machine() -> _Machine:
    folders = {"home": with_home("~")}
    for kind in ("data", "config", "cache"):
        folders[kind] = folder(kind)
    zone = getattr(named_zone(), "key", None)
    if zone == "local":  # as tzlocal calls a zone that it read from a file
        zone = None
    offset = present_offset().utcoffset(None)
    return _Machine(folders, zone, offset.total_seconds())


if __name__ == "__main__":
    print(json.dumps(_own_machine()))
