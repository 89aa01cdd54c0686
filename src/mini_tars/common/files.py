"""Files on any system: writing one safely, finding a free name or a program, noticing a change."""

import itertools
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mini_tars.common import environment

PRIVATE = 0o600

# Windows cannot replace a file while an editor, a virus scanner or a sync program has it open.
_IN_USE_ON_WINDOWS = (5, 32, 33)  # access denied, sharing violation, lock violation
_RETRY_PAUSES = (0.01, 0.04, 0.15, 0.3, 0.5)
_SECOND = 1_000_000_000  # nanoseconds
_FINE_TICK = _SECOND // 20
_COARSE_TICK = _SECOND * 5 // 2  # FAT keeps times to two seconds


def create(path: Path, data: bytes = b"", *, mode: int = PRIVATE) -> None:
    """Write a new file through to the disk. Fails if the name is taken."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        sync(file.fileno())


def sync(descriptor: int) -> None:
    """Wait until an open file or folder is on the disk."""
    os.fsync(descriptor)
    if sys.platform == "darwin":  # whose fsync leaves the data in the drive's cache
        import fcntl

        with suppress(OSError):  # some file systems can do no more
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def publish(
    finished: Path, path: Path, *, after_waiting: Callable[[], None] = lambda: None
) -> None:
    """Give a finished file its name, durably.

    `after_waiting` may raise, if whoever held `path` has changed it.
    """
    _replace(finished, path, after_waiting)
    with suppress(OSError):  # Windows, and some network drives, cannot sync a folder
        _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)


def _replace(finished: Path, path: Path, after_waiting: Callable[[], None]) -> None:
    for pause in _RETRY_PAUSES:
        try:
            return os.replace(finished, path)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE_ON_WINDOWS:
                raise
            time.sleep(pause)
            after_waiting()
    return os.replace(finished, path)


def temporary_beside(path: Path) -> Path:
    """Return a hidden name in the same folder, from which a file can be renamed to `path`."""
    return path.with_name(f".mini-tars-{os.urandom(6).hex()}.tmp")


def write_private(path: Path, data: bytes) -> None:
    """Create or replace a file in one step, readable by its owner alone."""
    temporary = temporary_beside(path)
    try:
        create(temporary, data)
        publish(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def free_name(
    numbered: Callable[[int], Path], is_taken: Callable[[Path], bool] = os.path.lexists
) -> Path:
    """Return the first of `numbered(1)`, `numbered(2)` and so on that is not taken."""
    paths = (numbered(number) for number in itertools.count(1))
    return next(path for path in paths if not is_taken(path))


def program(name: str, windows_endings: Sequence[str] = (".exe",)) -> str | None:
    """Find a program in PATH's absolute entries alone.

    Windows and `shutil.which` would try the working directory first, where a cloned project can
    hold a `git.exe`.
    """
    endings = windows_endings if os.name == "nt" else [""]
    for folder in os.get_exec_path(environment.variables()):
        for ending in endings:
            path = os.path.join(folder.strip('"'), name + ending)
            if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return None


class Signature(NamedTuple):
    """What differs whenever a file has been written or replaced, if it had settled before."""

    inode: int
    size: int
    modified_ns: int
    changed_ns: int

    @staticmethod
    def of(status: os.stat_result) -> "Signature":
        return Signature(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    def has_settled(self) -> bool:
        """Tell whether the disk's clock has ticked since the last change.

        Until then, another could go unseen.
        """
        # Windows gives the creation as `ctime`.
        last_change = self.changed_ns if os.name == "posix" else self.modified_ns
        has_a_fraction = last_change % _SECOND != 0
        tick = _FINE_TICK if has_a_fraction else _COARSE_TICK
        return abs(time.time_ns() - last_change) > tick


def signature_of(file: Path) -> Signature | None:
    """Return a file's signature, or None if it cannot be reached."""
    try:
        return Signature.of(file.stat())
    except OSError:
        return None
