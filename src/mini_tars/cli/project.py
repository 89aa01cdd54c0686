"""Which project a process works in."""

import os
from pathlib import Path

from mini_tars.common import git
from mini_tars.common.paths import expand
from mini_tars.config import Settings
from mini_tars.facts import fields
from mini_tars.facts.workplace import Repository

AUTO = "auto"


def default_project(settings: Settings, *, otherwise: str | None = None, folder: str | None = None) -> str | None:
    """The one that is set, else `otherwise`; `auto` is worked out from the folder."""
    name = settings.text("project") or otherwise
    return project_of(folder) if name == AUTO else fields.any_project(name)


def project_of(folder: str | None = None) -> str | None:
    return _name(_look(_working_folder(folder))[0])


def repository_of(folder: str | None = None) -> Repository | None:
    name, root = _look(_working_folder(folder))
    return Repository(_name(name) or "", root) if root else None


def _working_folder(folder: str | None) -> Path:
    given = os.environ.get("CLAUDE_PROJECT_DIR", "").strip()
    if "${" in given:  # a placeholder that the client did not fill in
        given = ""
    return expand(given or folder or os.curdir)


def _name(found: str) -> str | None:
    return fields.project(os.fsencode(found).decode("utf-8", "replace")[: fields.MAX_PROJECT])


def _look(folder: Path) -> tuple[str, Path | None]:
    """The project's name, and the root of the worktree if there is one."""
    home = expand("~")
    if folder == home:
        return "", None
    places = git.run(folder, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir", seconds=3)
    if places.status != 0 or len(lines := places.output.splitlines()) != 3:
        return folder.name, None
    top, own, common = (expand(folder / line) for line in lines)
    if top == home:  # a repository of dotfiles does not make everything below it one project
        return folder.name, None
    if chosen := git.run(folder, "config", "--local", "mini-tars.project", seconds=3).output.strip():
        return chosen, top
    if own == common:
        return top.name, top
    return common.parent.name if common.name.startswith(".") else common.name.removesuffix(".git"), top  # a worktree
