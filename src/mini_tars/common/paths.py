"""Paths as people write them."""

import os
from pathlib import Path


def expand(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))
