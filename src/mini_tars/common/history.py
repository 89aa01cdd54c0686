"""What git knows of a working tree's past: which commit removed a word, and which branches it has not merged.

Hooks ask on every file read, so git is started only when the files in `.git` show that something has changed. The
answers are kept in the cache folder.
"""

import re
from collections.abc import Callable, Sequence
from datetime import datetime

from mini_tars.common.text import nfc
from mini_tars.common.working_tree import BRANCH, PLAIN_DIFF, PLAIN_LOG, WorkingTree

_COMMITTED_WITHIN = 7 * 86_400  # seconds from saving a fact to committing the work that it tells of
_COMPARED_FILES = 100  # of a branch, in looking for a copy of its changes
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_CHANGED_LINES = ("--unified=0", "--no-renames", *PLAIN_DIFF)


class History:
    """The history of a working tree. Threads may share it: each remembered answer is set in one step."""

    def __init__(self, tree: WorkingTree) -> None:
        self._tree = tree
        self._git = tree.git
        self._unmerged: tuple[str, dict[str, float]] = "", {}  # a state, and `_unmerged_since` for each branch's tip

    def commit_that_removed(self, word: str, paths: Sequence[str], has_it: Callable[[str], bool]) -> str:
        """Return the commit since which a file lacks something, or "". `paths` are its names, the present one first."""

        def had_it(commit: str) -> bool:
            contents = (self._git("cat-file", "blob", f"{commit}:{path}") for path in paths)
            return has_it(nfc(next((each.output for each in contents if each.status == 0), "")))

        if not self._tree.is_whole() or had_it("HEAD"):  # the change is not committed
            return ""
        log = self._git(*PLAIN_LOG, "-n3", "--format=%h", "--no-textconv", "-i", f"-G{re.escape(word)}", "--", *paths)
        return next((each for each in log.output.split() if not had_it(each) and had_it(f"{each}^")), "")

    # Branches

    def side_branch(self) -> str | None:
        """Return the branch that is checked out, unless it is the repository's default one or there is none."""
        head = self._tree.head()
        if not re.fullmatch(f"ref: refs/heads/{BRANCH}", head):
            return None
        remotes_default = self._tree.read("refs/remotes/origin/HEAD").removeprefix("ref: refs/remotes/origin/")
        default = remotes_default or next(
            (name for name in _USUAL_DEFAULTS if self._tree.tip(f"refs/heads/{name}")), None
        )
        return None if default in (None, name := head.removeprefix("ref: refs/heads/")) else name

    def lacks(self, branch: str, saved_at: datetime) -> bool:
        """Tell whether a branch, here or else in `origin`, has work from around that time that this checkout has not.

        Later commits do not count by themselves, since a branch such as `develop` goes on after it is merged.
        """
        references = (f"refs/{place}/{branch}" for place in ("heads", "remotes/origin"))
        if not (tip := next(filter(None, map(self._tree.tip, references)), "")):
            return False
        return self._unmerged_since(tip) < saved_at.timestamp() + _COMMITTED_WITHIN

    def _unmerged_since(self, tip: str) -> float:
        """Return when the oldest commit was written that a branch has and this checkout lacks, or infinity."""
        state = self._tree.state()
        known_state, known = self._unmerged
        if known_state != state:
            known = self._kept_branches(state)
        if tip not in known:
            log = self._git(*PLAIN_LOG, "--format=%at", f"HEAD..{tip}", "--")
            is_merged = not log.output or self._has_changes_of(tip)
            known = known | {tip: float("inf") if is_merged else min(map(float, log.output.split()))}
            if log.status == 0:
                self._tree.keep("branches", (state, known))
        self._unmerged = state, known
        return known[tip]

    def _kept_branches(self, state: str) -> dict[str, float]:
        """Return the answers in the cache folder, if they are for this state."""
        match self._tree.kept("branches"):
            case [kept_state, dict(kept)] if kept_state == state:
                return kept
        return {}

    def _has_changes_of(self, tip: str) -> bool:
        """Tell whether commits here add and remove every line that a branch does, as after a squash or a rebase."""
        if not self._tree.is_whole():
            return False
        names = self._git("diff", "--name-only", "-z", "--no-renames", f"HEAD...{tip}", "--").output
        if not (paths := names.split("\0")[:-1][:_COMPARED_FILES]):
            return False
        ours = self._changed_lines(*PLAIN_LOG, "--format=", f"{tip}..HEAD", *_CHANGED_LINES, "--", *paths)
        theirs = self._changed_lines("diff", f"HEAD...{tip}", *_CHANGED_LINES, "--", *paths) if ours else set()
        return bool(theirs) and theirs <= ours

    def _changed_lines(self, *arguments: str) -> set[str]:
        return {line for line in self._git(*arguments).output.split("\n") if line.startswith(("+", "-"))}
