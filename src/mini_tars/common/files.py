"""Writing files so that a crash leaves the old content or the new, never a mixture."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

PRIVATE = 0o600

# Windows cannot replace a file while an editor, a virus scanner or a sync program has it open.
_IN_USE_ON_WINDOWS = (5, 32, 33)  # access denied, sharing violation, lock violation
_RETRY_PAUSES = (0.01, 0.04, 0.15, 0.3, 0.5)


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


def publish(finished: Path, path: Path) -> None:
    """Give a finished file its name, durably."""
    _replace(finished, path)
    with suppress(OSError):  # Windows, and some network drives, cannot sync a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            sync(folder)
        finally:
            os.close(folder)


def _replace(finished: Path, path: Path) -> None:
    for pause in _RETRY_PAUSES:
        try:
            return os.replace(finished, path)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE_ON_WINDOWS:
                raise
            time.sleep(pause)
    return os.replace(finished, path)


def temporary_beside(path: Path) -> Path:
    return path.with_name(f".mini-tars-{os.urandom(6).hex()}.tmp")


def write_private(path: Path, data: bytes) -> None:
    temporary = temporary_beside(path)
    try:
        create(temporary, data)
        publish(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
