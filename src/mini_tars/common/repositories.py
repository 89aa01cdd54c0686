"""Finding the git repository that a folder is in, and what it can be known by: its name, remote,
age and commits.
"""

import os
import re
import shlex
import time
from functools import cached_property, lru_cache
from pathlib import Path

from mini_tars.common import environment, files, git, globs
from mini_tars.common.paths import MAX_PATH_LENGTH, clean_path, expand
from mini_tars.errors import RepositoryRefusedError
from mini_tars.messages import refused

_IN_EVERY_REPOSITORY = "core.repositoryformatversion"
_SETTINGS = (
    r"^(core\.repositoryformatversion|mini-tars\.project|remote\..+\.url|url\..+\.insteadof)$"
)
_GIT_SECONDS = 3
_REMEMBERED_SECONDS = 60


class Repository:
    """A repository, or a plain folder.

    Git is started only when the remote or the pinned name is asked for.
    """

    def __init__(
        self,
        name: str,
        root: Path | None = None,
        *,
        main_root: Path | None = None,
        parent: "Repository | None" = None,
        folder: Path | None = None,
    ) -> None:
        # of its folder, or for a worktree of the main one's; "" for the home folder
        self.name = name
        self.root = root  # of this worktree; None outside a repository
        self.parent = parent  # of a submodule
        self.main_root = main_root or root
        self.folder = folder  # the same for all its worktrees; None for the home folder

    @cached_property
    def stamp(self) -> int:
        return stamp_of(self.folder) if self.root and self.folder else 0

    @cached_property
    def head(self) -> str:
        """The commit that was checked out when this was first asked, or ""."""
        return self._git("rev-parse", "--verify", "--quiet", "HEAD").strip()

    def has_commit(self, commit: str, *, may_be_first: bool = True) -> bool:
        if not commit.isalnum():
            return False
        wanted = f"{commit}^0" if may_be_first else f"{commit}^1"
        return bool(self._git("rev-parse", "--verify", "--quiet", wanted))

    @property
    def roots(self) -> list[Path | None]:
        """The roots that a cited path may start from: a submodule may use its parent's project."""
        return [self.root, *(self.parent.roots if self.parent else ())]

    @property
    def pinned_name(self) -> str:
        """The value of `git config mini-tars.project`, or ""."""
        return dict(self._settings).get("mini-tars.project", "").strip()

    @cached_property
    def remote(self) -> str | None:
        """The plain address of `origin`, else of the first remote."""
        return self._plain(self._rewritten(self._urls[0])) if self._urls else None

    def is_known_as(self, remote: str) -> bool:
        """Tell whether a plain address, on any host, is this repository's or that of one that it
        was copied from.
        """
        return short_name(remote) in self._short_names

    @cached_property
    def sources(self) -> list["Repository"]:
        """The repositories on this machine that are among its remotes."""
        folders = map(Path, filter(os.path.isabs, self._addresses))
        return [around(folder) for folder in folders if _git_folder(folder)]

    @cached_property
    def _short_names(self) -> set[str]:
        addresses = set(self._addresses)
        for source in self.sources:
            try:
                addresses |= source._addresses
            except (
                RepositoryRefusedError
            ):  # git refuses that one, which is no reason to refuse this one
                continue
        return set(map(short_name, addresses))

    @cached_property
    def _addresses(self) -> set[str]:
        """The plain address of each remote, as it is written and as git rewrites it."""
        return {
            self._plain(address) for url in self._urls for address in (url, self._rewritten(url))
        }

    @property
    def _urls(self) -> list[str]:
        remotes = [(key, url) for key, url in self._settings if key.startswith("remote.") and url]
        return [
            url for _, url in sorted(remotes, key=lambda remote: remote[0] != "remote.origin.url")
        ]

    def _rewritten(self, url: str) -> str:
        has_instead_of = any(key.startswith("url.") for key, _ in self._settings)
        return (has_instead_of and self._git("ls-remote", "--get-url", "--", url).strip()) or url

    def _plain(self, address: str) -> str:
        return plain_address(address, self.main_root or Path())

    @cached_property
    def _settings(self) -> list[tuple[str, str]]:
        """Git's settings for it.

        Raises if git will not read them: a guess would file facts under another name.
        """
        listed = self._git("config", "-z", "--get-regexp", _SETTINGS)
        entries = (entry.partition("\n") for entry in listed.split("\0"))
        settings = [(key, value) for key, _, value in entries]
        if self.root and _IN_EVERY_REPOSITORY not in dict(settings):
            _refuse_if_git_does(self.root)
        return settings

    def _git(self, *arguments: str) -> str:
        return (
            git.run(self.root, *arguments, seconds=_GIT_SECONDS, offline=True).output
            if self.root
            else ""
        )


def _refuse_if_git_does(root: Path) -> None:
    answer = git.run(root, "rev-parse", "--git-dir", seconds=_GIT_SECONDS)
    if "safe.directory" in answer.complaint:
        remedy = refused(
            "repository_refused",
            "git refuses the repository in {root}, which another account owns, so its project "
            "cannot be told. If you trust it, run: git config --global --add safe.directory "
            "{folder}",
            root=root,
            folder=shlex.quote(root.as_posix()),
        )
        raise RepositoryRefusedError(remedy.code, remedy.message)


def stamp_of(folder: Path) -> int:
    """Return when git made the repository in a folder, in nanoseconds, or 0 if there is none or it
    cannot be told.

    Git writes `description` once, and moving a folder keeps its files' times. So nothing has to be
    written there.
    """
    description = (_git_folder(folder) or folder) / "description"
    try:
        return description.stat().st_mtime_ns
    except (OSError, ValueError):
        return 0


def around(folder: Path) -> Repository:
    """Return the repository that holds `folder`, which is absolute and has no links in it."""
    home = expand("~")
    root = next((each for each in (folder, *folder.parents) if _git_folder(each)), None)
    if folder == home:
        return Repository("")
    if not root or root == home:  # a repository of dotfiles does not make all below it one project
        return Repository(folder.name, folder=folder)
    own, common = git_folders(root)
    shared = common.parent if common.name == ".git" else common
    if own != common:  # a worktree goes by the name of the main one
        name = (
            common.parent.name if common.name.startswith(".") else common.name.removesuffix(".git")
        )
        return Repository(name, root, main_root=common.parent, folder=shared)
    outer = around(root.parent) if "modules" in own.parts and own.parent != root else None
    return Repository(
        root.name, root, parent=outer if outer and outer.root else None, folder=shared
    )


def recently_around(folder: Path) -> Repository:
    """Return the repository that holds `folder`, with what git has said of it while its settings
    stay the same.

    A file that those settings include is not watched, so git is asked again after a minute in any
    case.
    """
    found = around(folder)
    if not found.root:
        return found
    own, common = git_folders(found.root)
    variables = environment.variables()
    users = Path(variables.get("XDG_CONFIG_HOME") or expand("~/.config"))
    settings = (
        common / "config",
        own / "config.worktree",
        expand("~/.gitconfig"),
        users / "git" / "config",
    )
    signatures = tuple(map(files.signature_of, settings))
    if not all(signature.has_settled() for signature in signatures if signature):
        return found
    steering = frozenset(
        item for item in variables.items() if item[0].startswith(("GIT_", "PATH", "HOME"))
    )
    return _remembered(found.root, (signatures, steering, time.monotonic() // _REMEMBERED_SECONDS))


@lru_cache(maxsize=64)
def _remembered(root: Path, _state: object) -> Repository:
    return around(root)


def cited(path: str, root: Path | None, start: Path | None = None) -> str:
    """Return a path as a fact cites it.

    One in another worktree of the same repository starts from that worktree.

    A relative path is from `start` if there is such a file there, or the folder of such a glob, and
    else from the root.
    """
    if root and len(path) <= MAX_PATH_LENGTH and path.isprintable():
        written = path.strip().replace("\\", "/")
        before_a_glob = globs.fixed_part(written)
        if (
            start
            and start.is_relative_to(root)
            and before_a_glob
            and os.path.lexists(start / before_a_glob)
        ):
            path = written = os.path.normpath(start / written)
        file = Path(os.path.normpath(root / written))
        holder = around(expand(file.parent))
        if holder.root != root and holder.root and holder.main_root == around(root).main_root:
            return clean_path(str(file), holder.root)
    return clean_path(path, root)


def git_folders(root: Path) -> tuple[Path, Path]:
    """Return a working tree's own git folder, and the one that all the repository's worktrees
    share.
    """
    own = _git_folder(root) or root / ".git"
    return own, expand(own / read(own / "commondir").strip())


def _git_folder(folder: Path) -> Path | None:
    """Return `.git`, or the folder that it points to in a worktree or a submodule."""
    entry = folder / ".git"
    if os.path.isfile(entry):
        entry = expand(folder / read(entry).removeprefix("gitdir:").strip())
    return entry if os.path.isfile(entry / "HEAD") else None


def read(file: Path) -> str:
    """Return the text of one of git's small files, or ""."""
    try:
        return file.read_text("utf-8", "replace") if os.path.isfile(file) else ""
    except (OSError, ValueError):
        return ""


def short_name(remote: str) -> str:
    """Return the last two parts of a plain address: `owner/name`."""
    return "/".join(remote.split("/")[-2:])


def plain_address(address: str, root: Path) -> str:
    """Reduce a remote's address to what every way of reaching it shares, with no user, password or
    token.
    """
    if "://" in address and not address.startswith("file://"):
        host, _, path = re.split(r"[?#]", address.partition("://")[2].rpartition("@")[2])[
            0
        ].partition("/")
        plain = f"{host.partition(':')[0]}/{path}".lower()
    elif re.match(r"[^/\\]{2,}:(?!//)", address):  # as scp writes it
        plain = address.rpartition("@")[2].replace(":", "/", 1).lower()
    else:
        plain = expand(root / address.removeprefix("file://")).as_posix()
    return re.sub("/+", "/", plain).rstrip("/").removesuffix(".git").rstrip("/")
