"""Which project a command works in."""

import os
from collections.abc import Sequence
from pathlib import Path

from mini_tars.common import coerce, places
from mini_tars.common.paths import expand
from mini_tars.common.text import nfc
from mini_tars.config import Settings

AUTO = "auto"


def default_project(settings: Settings) -> str | None:
    """As it is set. `opened` works out `auto`, which needs the database."""
    return coerce.trimmed("project", settings.text("project"))


def working_folder(said: str | None = None) -> Path:
    """`said` is what a hook's client gave."""
    given = os.environ.get("CLAUDE_PROJECT_DIR", "").strip()
    if "${" in given:  # a placeholder that the client did not fill in
        given = ""
    return expand(given or said or os.curdir)


def worktree(said: str | None) -> Path:
    """The project's folder; or where the assistant is, if that is another worktree of the same project."""
    project, current = working_folder(said), expand(said) if said else None
    if current and current != project and places.look(current).name == places.look(project).name:
        return current
    return project


def cited_as(paths: Sequence[str], said: str | None, root: Path | None) -> list[str]:
    """A client's `paths` from the repository's root, or with no repository, from the project's folder."""
    start, base = expand(said) if said else working_folder(), root or working_folder(said)
    files = (expand(start / path) for path in paths)
    return [nfc(file.relative_to(base).as_posix()) for file in files if file.is_relative_to(base)]
