"""Paths as people write them: expanding a user's, and cleaning those that a fact cites."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from mini_tars.common import environment
from mini_tars.common.text import nfc
from mini_tars.messages import Refusal, refused

MAX_PATH_LENGTH = 500

_CONTROL_CHARACTER = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
_HOME_OR_DRIVE = r"~|[A-Za-z]:"

_NOT_A_PATH = Refusal(
    "invalid_path",
    "'{path}' names no file, or has a control character. Give a path such as src/app.py.",
)
_PATH_OUTSIDE = Refusal(
    "invalid_path",
    "{path} is not inside the repository. Give a path relative to its root, such as src/app.py.",
)


def expand(path: str | os.PathLike[str]) -> Path:
    """Return the absolute path, with `~` and links followed."""
    return Path(os.path.realpath(environment.located(path)))


def cited_as(files: Iterable[Path], root: Path) -> list[str]:
    """Return the files that are below `root`, as a fact would cite them."""
    return [nfc(file.relative_to(root).as_posix()) for file in files if file.is_relative_to(root)]


def clean_path(path: str, root: Path | None) -> str:
    """Return a cited path or glob as it is stored: from the repository's `root`, with `/`.

    Raises `invalid_path`.
    """
    if len(path) > MAX_PATH_LENGTH:
        raise refused(
            "invalid_path",
            "A path has {length} characters, and the limit is {limit}. Cite its folder or a glob "
            "instead.",
            length=len(path),
            limit=MAX_PATH_LENGTH,
        )
    if re.search(_CONTROL_CHARACTER, path):
        raise _NOT_A_PATH(path=path)

    relative = path.strip().replace("\\", "/")
    if root and os.path.isabs(relative):
        relative = _below(root, relative)
    parts = [part for part in nfc(relative).split("/") if part not in ("", ".")]
    cleaned = "/".join(parts)

    is_absolute = relative.startswith("/") or re.match(_HOME_OR_DRIVE, cleaned)
    if is_absolute or ".." in parts:
        raise _PATH_OUTSIDE(path=path)
    if not parts:
        raise _NOT_A_PATH(path=path)
    if any(part.lower() == ".git" for part in parts):
        raise refused(
            "invalid_path",
            "{path} belongs to git itself. Cite a file of the project instead.",
            path=path,
        )
    if root and not is_inside(os.path.realpath(root), os.path.join(root, cleaned)):
        raise _PATH_OUTSIDE(path=path)
    return cleaned


def _below(root: Path, absolute: str) -> str:
    """Return the part of a path below `root`, however it names that folder, or else all of it."""
    real_root = Path(os.path.realpath(root))
    path = Path(absolute)
    for folder in [*reversed(path.parents), path]:
        if Path(os.path.realpath(folder)) == real_root:
            return path.relative_to(folder).as_posix()
    return absolute


def is_inside(real_root: str, path: str) -> bool:
    """Tell whether a path, with its links followed, is in the repository and outside its `.git`."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(real_root) and ".git" not in real.relative_to(real_root).parts
