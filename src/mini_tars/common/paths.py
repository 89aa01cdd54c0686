"""Paths as people write them."""

import os
from pathlib import Path, PurePath
from typing import Literal


def expand(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def sqlite_uri(path: PurePath, mode: Literal["ro", "rw"]) -> str:
    """How SQLite is told to open the file at an absolute path, and never to create it."""
    address = path.as_uri().removeprefix("file://")
    if not address.startswith("/"):  # a Windows share: SQLite refuses a host, but takes one as part of the path
        address = f"//{address}"
    return f"file://{address}?mode={mode}"
