"""Finding the git repository that a folder is in, and its name, remote, age and commits."""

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
_STEERING_VARIABLES = ("GIT_", "PATH", "HOME")  # the starts of those that can change git's answers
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
        self.name = name  # of its folder, or its main worktree's; "" for the home folder
        self.root = root  # of this worktree; None outside a repository
        self.parent = parent  # of a submodule
        self.main_root = main_root or root
        self.folder = folder  # the same for all its worktrees; None for the home folder

    @cached_property
    def stamp(self) -> int:
        """When git made it, in nanoseconds, or 0."""
        return stamp_of(self.folder) if self.root and self.folder else 0

    @cached_property
    def head(self) -> str:
        """The commit that was checked out when this was first asked, or ""."""
        return self._git("rev-parse", "--verify", "--quiet", "HEAD").strip()

    def has_commit(self, commit: str, *, may_be_first: bool = True) -> bool:
        """Tell whether it has a commit. Unless `may_be_first`, that must have a parent."""
        if not commit.isalnum():
            return False
        wanted = f"{commit}^0" if may_be_first else f"{commit}^1"
        return bool(self._git("rev-parse", "--verify", "--quiet", wanted))

    @property
    def roots(self) -> list[Path | None]:
        """The roots that a cited path may start from: a submodule may use its parent's project."""
        if not self.parent:
            return [self.root]
        return [self.root, *self.parent.roots]

    @property
    def pinned_name(self) -> str:
        """The value of `git config mini-tars.project`, or ""."""
        return dict(self._settings).get("mini-tars.project", "").strip()

    @cached_property
    def remote(self) -> str | None:
        """The plain address of `origin`, else of the first remote."""
        if not self._urls:
            return None
        return self._plain(self._rewritten(self._urls[0]))

    def is_known_as(self, remote: str) -> bool:
        """Tell whether a plain address is this repository's, or that of one it was copied from.

        The host does not count.
        """
        return short_name(remote) in self._short_names

    @cached_property
    def sources(self) -> list["Repository"]:
        """The repositories on this machine that are among its remotes."""
        folders = [Path(address) for address in self._addresses if os.path.isabs(address)]
        return [around(folder) for folder in folders if _git_folder(folder)]

    @cached_property
    def _short_names(self) -> set[str]:
        addresses = set(self._addresses)
        for source in self.sources:
            try:
                addresses |= source._addresses
            except RepositoryRefusedError:
                continue  # git refuses that one, which is no reason to refuse this one
        return {short_name(address) for address in addresses}

    @cached_property
    def _addresses(self) -> set[str]:
        """The plain address of each remote, as it is written and as git rewrites it."""
        addresses = set()
        for url in self._urls:
            addresses.add(self._plain(url))
            addresses.add(self._plain(self._rewritten(url)))
        return addresses

    @property
    def _urls(self) -> list[str]:
        """The address of each remote as it is written, with `origin` first."""
        remotes = [(key, url) for key, url in self._settings if key.startswith("remote.") and url]
        remotes.sort(key=lambda remote: remote[0] != "remote.origin.url")
        return [url for _, url in remotes]

    def _rewritten(self, url: str) -> str:
        has_instead_of = any(key.startswith("url.") for key, _ in self._settings)
        if not has_instead_of:
            return url
        return self._git("ls-remote", "--get-url", "--", url).strip() or url

    def _plain(self, address: str) -> str:
        return _plain_address(address, self.main_root or Path())

    @cached_property
    def _settings(self) -> list[tuple[str, str]]:
        """Git's settings for it.

        Raises if git will not read them: a guess would file facts under another name.
        """
        settings = []
        for entry in self._git("config", "-z", "--get-regexp", _SETTINGS).split("\0"):
            key, _, value = entry.partition("\n")
            settings.append((key, value))
        if self.root and _IN_EVERY_REPOSITORY not in dict(settings):
            _refuse_if_git_does(self.root)
        return settings

    def _git(self, *arguments: str) -> str:
        if not self.root:
            return ""
        return git.run(self.root, *arguments, seconds=_GIT_SECONDS, offline=True).output


def _refuse_if_git_does(root: Path) -> None:
    answer = git.run(root, "rev-parse", "--git-dir", seconds=_GIT_SECONDS)
    if "safe.directory" in answer.complaint:
        refusal = refused(
            "repository_refused",
            "git refuses the repository in {root}, which another account owns, so its project "
            "cannot be told. If you trust it, run: git config --global --add safe.directory "
            "{folder}",
            root=root,
            folder=shlex.quote(root.as_posix()),
        )
        raise RepositoryRefusedError(refusal.code, refusal.message)


def stamp_of(folder: Path) -> int:
    """Return when git made the repository in a folder, in nanoseconds, or 0 if that is unknown.

    Git writes `description` once, and moving a folder keeps its files' times. So nothing has to be
    written there. A user's own template may lack that file; `objects/info` seldom changes either.
    """
    git_folder = _git_folder(folder) or folder
    for made_at_the_start in ("description", "objects/info"):
        try:
            return (git_folder / made_at_the_start).stat().st_mtime_ns
        except (OSError, ValueError):
            continue
    return 0


def around(folder: Path) -> Repository:
    """Return the repository that holds `folder`, which is absolute and has no links in it."""
    home = expand("~")
    if folder == home:
        return Repository("")
    root = _root_above(folder)
    if not root or root == home:  # a repository of dotfiles does not make all below it one project
        return Repository(folder.name, folder=folder)

    own, common = git_folders(root)
    shared = common.parent if common.name == ".git" else common
    is_a_worktree = own != common
    if is_a_worktree:
        return Repository(_main_name(common), root, main_root=common.parent, folder=shared)
    return Repository(root.name, root, parent=_parent_of(root, own), folder=shared)


def _root_above(folder: Path) -> Path | None:
    for candidate in (folder, *folder.parents):
        if _git_folder(candidate):
            return candidate
    return None


def _main_name(common: Path) -> str:
    """Return the name of the main worktree, or bare repository, whose git folder this is."""
    if common.name.startswith("."):
        return common.parent.name
    return common.name.removesuffix(".git")


def _parent_of(root: Path, git_folder: Path) -> Repository | None:
    """Return the repository of which the one at `root` is a submodule, if it is one."""
    is_a_submodule = "modules" in git_folder.parts and git_folder.parent != root
    if not is_a_submodule:
        return None
    outer = around(root.parent)
    return outer if outer.root else None


def recently_around(folder: Path) -> Repository:
    """Return the repository that holds `folder`, with what git has lately said of it.

    That is remembered while its settings stay the same. A file that those settings include is not
    watched, so git is asked again after a minute in any case.
    """
    repository = around(folder)
    if not repository.root:
        return repository
    signatures = tuple(files.signature_of(file) for file in _settings_files(repository.root))
    if not all(signature.has_settled() for signature in signatures if signature):
        return repository
    steering = frozenset(
        (name, value)
        for name, value in environment.variables().items()
        if name.startswith(_STEERING_VARIABLES)
    )
    period = time.monotonic() // _REMEMBERED_SECONDS
    return _remembered(repository.root, (signatures, steering, period))


def _settings_files(root: Path) -> list[Path]:
    own, common = git_folders(root)
    config_home = Path(environment.variables().get("XDG_CONFIG_HOME") or expand("~/.config"))
    return [
        common / "config",
        own / "config.worktree",
        expand("~/.gitconfig"),
        config_home / "git" / "config",
    ]


@lru_cache(maxsize=64)
def _remembered(root: Path, _state: object) -> Repository:
    return around(root)


def cited(path: str, root: Path | None, start: Path | None = None) -> str:
    """Return a path as a fact cites it.

    A relative path is from `start` if there is such a file there, or the folder of such a glob, and
    else from the root. One in another worktree of the same repository starts from that worktree.
    """
    if not root or len(path) > MAX_PATH_LENGTH or not path.isprintable():
        return clean_path(path, root)

    written = path.strip().replace("\\", "/")
    if start and start.is_relative_to(root) and _exists_from(start, written):
        path = written = os.path.normpath(start / written)
    file = Path(os.path.normpath(root / written))
    holder = around(expand(file.parent))
    is_under_another_root = holder.root and holder.root != root
    if is_under_another_root and holder.main_root == around(root).main_root:
        return clean_path(str(file), holder.root)
    return clean_path(path, root)


def _exists_from(start: Path, path: str) -> bool:
    """Tell whether a path from `start` names a file, or is a glob that starts in a folder."""
    before_a_glob = globs.fixed_part(path)
    return bool(before_a_glob) and os.path.lexists(start / before_a_glob)


def git_folders(root: Path) -> tuple[Path, Path]:
    """Return a working tree's own git folder, and the one that all the worktrees share."""
    own = _git_folder(root) or root / ".git"
    common = expand(own / read(own / "commondir").strip())
    return own, common


def _git_folder(folder: Path) -> Path | None:
    """Return `.git`, or the folder that it points to in a worktree or a submodule."""
    entry = folder / ".git"
    if os.path.isfile(entry):
        entry = expand(folder / read(entry).removeprefix("gitdir:").strip())
    return entry if os.path.isfile(entry / "HEAD") else None


def read(file: Path) -> str:
    """Return the text of one of git's small files, or ""."""
    if not os.path.isfile(file):
        return ""
    try:
        return file.read_text("utf-8", "replace")
    except (OSError, ValueError):
        return ""


def short_name(remote: str) -> str:
    """Return the last two parts of a plain address: `owner/name`."""
    return "/".join(remote.split("/")[-2:])


def _plain_address(address: str, root: Path) -> str:
    """Reduce a remote's address to what every way of reaching it shares.

    That has no user, password or token.
    """
    if "://" in address and not address.startswith("file://"):
        without_scheme = address.partition("://")[2]
        without_user = without_scheme.rpartition("@")[2]
        without_query = re.split(r"[?#]", without_user)[0]
        host_and_port, _, path = without_query.partition("/")
        host = host_and_port.partition(":")[0]
        plain = f"{host}/{path}".lower()
    elif re.match(r"[^/\\]{2,}:(?!//)", address):  # as scp writes it
        without_user = address.rpartition("@")[2]
        plain = without_user.replace(":", "/", 1).lower()
    else:
        plain = expand(root / address.removeprefix("file://")).as_posix()
    with_single_slashes = re.sub("/+", "/", plain)
    return with_single_slashes.rstrip("/").removesuffix(".git").rstrip("/")
