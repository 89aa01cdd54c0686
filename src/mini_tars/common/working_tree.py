"""One working tree's git: running it, reading its state in `.git`, and keeping its slow answers."""

import json
import os
import re
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

from mini_tars.common import files, folders, git, repositories

SECONDS = 4  # for git

PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv")
PLAIN_LOG = ("log", "--no-show-signature", "--no-notes")

# The name of a reference has none of these characters, no "..", and no dot at its start.
_FORBIDDEN = r"\x00-\x20~^:?*\[\\"
_REFERENCE = rf"(?!.*\.\.)[^{_FORBIDDEN}.][^{_FORBIDDEN}]*"
_CHANGED_WITH_BRANCHES = (
    "packed-refs",
    "refs/heads",
    "refs/remotes/origin",
    "logs/refs/heads",
    "reftable/tables.list",
)


class WorkingTree:
    """The working tree at `root`. It is only read, and nothing is ever fetched for it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._own, self._common = repositories.git_folders(root)
        self._tracks = lru_cache(maxsize=256)(self._is_listed)

    def git(self, *arguments: str, literal_paths: bool = True) -> git.GitResult:
        """Run git. `check-ignore` refuses to be told to take paths literally."""
        options = ["--literal-pathspecs"] if literal_paths else []
        options += ["-c", "core.fsmonitor=false"]
        return git.run(self.root, *options, *arguments, seconds=SECONDS, offline=True)

    def tracks(self, path: str) -> bool:
        """Tell whether git's index has a file."""
        return self._tracks(path, files.signature_of(self._own / "index"))

    def _is_listed(self, path: str, _index: object) -> bool:
        return bool(self.git("ls-files", "--", path).output)

    def is_shallow(self) -> bool:
        return (self._common / "shallow").exists()

    def is_partial(self) -> bool:
        return any(self._common.glob("objects/pack/*.promisor"))

    def is_whole(self) -> bool:
        """Tell whether git has the whole history at hand."""
        return not self.is_shallow() and not self.is_partial()

    def head(self) -> str:
        return repositories.read(self._own / "HEAD").strip()

    def read(self, name: str) -> str:
        """Return the text of one of the files that all worktrees share, or ""."""
        return repositories.read(self._common / name).strip()

    def tip(self, reference: str) -> str:
        """Return the commit that a reference names, or ""."""
        if not re.fullmatch(_REFERENCE, reference):
            return ""
        tip = self.read(reference)
        if not tip:
            packed_line = rf"(?m)^(\w+) {re.escape(reference)}$"
            tip = "".join(re.findall(packed_line, self.read("packed-refs")))
        return tip if tip.isalnum() else ""

    def state(self) -> str:
        """Return a text that differs whenever `HEAD` does."""
        head = self.head()
        commit = self.tip(head.removeprefix("ref: ")) or head
        return f"{self.root} {commit} {files.signature_of(self._own / 'reftable/tables.list')}"

    def state_with_branches(self) -> str:
        """Return a text that differs whenever `HEAD` or the branch does.

        It also does when most branches come or go.
        """
        signatures = [files.signature_of(self._common / name) for name in _CHANGED_WITH_BRANCHES]
        return f"{self.state()} {self.head()} {signatures}"

    def state_with_index(self) -> str:
        """Return a text that differs whenever `HEAD`, what is staged or the `depth` does."""
        return f"{self.state()} {files.signature_of(self._own / 'index')} {self.depth()}"

    def depth(self) -> str:
        """Return a text that differs whenever a shallow clone is deepened."""
        return str(files.signature_of(self._common / "shallow"))

    def kept(self, kind: str, *, for_all_worktrees: bool = False) -> Any:
        """Return the answer of this kind that is in the cache folder, or None."""
        try:
            return json.loads(self._cache_file(kind, for_all_worktrees).read_bytes())
        except (OSError, ValueError):
            return None

    def keep(self, kind: str, answer: object, *, for_all_worktrees: bool = False) -> None:
        """Write an answer to the cache folder. One that cannot be kept is asked for again."""
        file = self._cache_file(kind, for_all_worktrees)
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            files.write_private(file, json.dumps(answer).encode())
        except OSError:
            return

    def _cache_file(self, kind: str, for_all_worktrees: bool) -> Path:
        owner = str(self.root)
        if for_all_worktrees:  # by the repository's age, which a move does not change
            owner = str(repositories.stamp_of(self._common) or self._common)
        return folders.cache() / kind / f"{zlib.crc32(os.fsencode(owner)):08x}"
