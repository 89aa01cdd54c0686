"""Which project a process works in."""

import os
from pathlib import Path

from mini_tars import config
from mini_tars.common import coerce, git

AUTO = "auto"


def default(flag: str | None, *, otherwise: str | None = None, folder: str | None = None) -> str | None:
    """The flag, else MINI_TARS_PROJECT, else `otherwise`; `auto` is worked out from the folder."""
    name = config.setting("MINI_TARS_PROJECT", flag) or otherwise
    if name != AUTO:
        return coerce.project(name, name="--project" if flag else "MINI_TARS_PROJECT")
    given = config.setting("CLAUDE_PROJECT_DIR")
    if given and "${" in given:  # a placeholder that the client did not fill in
        given = None
    found = _name_of(config.expand(given or folder or os.curdir))
    return coerce.project(os.fsencode(found).decode("utf-8", "replace")[: coerce.MAX_PROJECT])


def _name_of(folder: Path) -> str:
    home = config.expand("~")
    if folder == home:
        return ""
    places = git.run(folder, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir", seconds=3)
    if places.status != 0 or len(lines := places.output.splitlines()) != 3:
        return folder.name
    top, own, common = (config.expand(folder / line) for line in lines)
    if top == home:  # a repository of dotfiles does not make everything below it one project
        return folder.name
    if chosen := git.run(folder, "config", "--local", "mini-tars.project", seconds=3).output.strip():
        return chosen
    if own == common:
        return top.name
    return common.parent.name if common.name.startswith(".") else common.name.removesuffix(".git")  # a worktree
