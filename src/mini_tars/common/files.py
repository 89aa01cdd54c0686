"""Writing files so that a crash leaves the old content or the new, never a mixture."""

import os
from contextlib import suppress
from pathlib import Path

PRIVATE = 0o600


def create(path: Path, data: bytes = b"", *, mode: int = PRIVATE) -> None:
    """Write a new file through to the disk. Fails if the name is taken."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def publish(finished: Path, path: Path) -> None:
    """Give a finished file its name, durably."""
    os.replace(finished, path)
    with suppress(OSError):  # Windows, and some network drives, cannot sync a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def temporary_beside(path: Path) -> Path:
    return path.with_name(f".mini-tars-{os.urandom(6).hex()}.tmp")


def write_private(path: Path, data: bytes) -> None:
    temporary = temporary_beside(path)
    try:
        create(temporary, data)
        publish(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
