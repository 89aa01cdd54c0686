"""Which repository a folder is in. Hooks cannot afford to start git, so its files are read instead."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from mini_tars.common.paths import expand


class Repository(NamedTuple):
    name: str  # "" for the home folder
    root: Path | None = None  # of this worktree; None outside a repository
    is_pinned: bool = False  # named by `git config mini-tars.project`
    remote: str | None = None
    parent: "Repository | None" = None  # of a submodule

    @property
    def roots(self) -> list[Path | None]:
        """Those that a cited path may start from: a submodule may use its parent's project."""
        return [self.root, *(self.parent.roots if self.parent else ())]


def look(folder: Path) -> Repository:
    """`folder` is absolute, with no links in it."""
    home = expand("~")
    root = next((each for each in (folder, *folder.parents) if _git_folder(each)), None)
    if not root or root == home or folder == home:  # a repository of dotfiles does not make all below it one project
        return Repository("" if folder == home else folder.name)
    own = _git_folder(root) or root
    common = expand(own / _read(own / "commondir").strip())
    config = _read(common / "config")
    if pinned := _pinned_name(root, config):
        return Repository(pinned, root, is_pinned=True, remote=_remote(config, root))
    if own != common:  # a worktree goes by the name of the main one
        name = common.parent.name if common.name.startswith(".") else common.name.removesuffix(".git")
        return Repository(name, root, remote=_remote(config, common.parent))
    around = look(root.parent) if "modules" in own.parts and own.parent != root else None
    return Repository(root.name, root, remote=_remote(config, root), parent=around if around and around.root else None)


def _git_folder(folder: Path) -> Path | None:
    """`.git`, or the folder that it points to in a worktree or a submodule."""
    entry = folder / ".git"
    if os.path.isfile(entry):
        entry = expand(folder / _read(entry).removeprefix("gitdir:").strip())
    return entry if os.path.isfile(entry / "HEAD") else None


def _read(file: Path) -> str:
    try:
        return file.read_text("utf-8", "replace") if os.path.isfile(file) else ""
    except (OSError, ValueError):
        return ""


def _pinned_name(root: Path, config: str) -> str:
    if "[mini-tars" not in config.lower():
        return ""
    from mini_tars.common import git

    return git.run(root, "config", "--local", "mini-tars.project", seconds=3).output.strip()


def _remote(config: str, root: Path) -> str | None:
    """`origin`, else the first remote."""
    addresses: dict[str, str] = {}
    section = ""
    for line in map(str.strip, config.splitlines()):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section.startswith('[remote "') and key.strip().lower() == "url":
            addresses.setdefault(section, value.strip().strip('"'))
    address = addresses.get('[remote "origin"]') or next(iter(addresses.values()), "")
    return plain_address(address, root) if address else None


def plain_address(address: str, root: Path) -> str:
    """The same for every way to reach one repository, and with no user, password or token in it."""
    if "://" in address and not address.startswith("file://"):
        host, _, path = re.split(r"[?#]", address.partition("://")[2].rpartition("@")[2])[0].partition("/")
        plain = f"{host.partition(':')[0]}/{path}".lower()
    elif re.match(r"[^/\\]{2,}:(?!//)", address):  # as scp writes it
        plain = address.rpartition("@")[2].replace(":", "/", 1).lower()
    else:
        plain = expand(root / address.removeprefix("file://")).as_posix()
    return re.sub("/+", "/", plain).rstrip("/").removesuffix(".git").rstrip("/")
