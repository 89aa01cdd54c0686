"""What git knows of the past: which commit removed a word, and which team files have ended."""

import re
from collections.abc import Callable, Sequence

from mini_tars.common.text import nfc
from mini_tars.common.working_tree import PLAIN_DIFF, PLAIN_LOG, WorkingTree

_REVISION_LINE = r"""(?m)^([-+])\s*revision\s*=\s*["'](\w+)["']"""
_OLDEST_FIRST = ("--topo-order", "--reverse")
_CHANGED_LINES = ("--format=%x00", "--unified=0", "--no-renames", *PLAIN_DIFF)


class History:
    """The history of a working tree."""

    def __init__(self, tree: WorkingTree) -> None:
        self._tree = tree
        self._git = tree.git

    def commit_that_removed(
        self, word: str, paths: Sequence[str], has_it: Callable[[str], bool]
    ) -> str:
        """Return the commit since which a file lacks something, or "".

        `paths` are its names, the present one first.
        """

        def had_it(commit: str) -> bool:
            return has_it(self._content_at(commit, paths))

        if not self._tree.is_whole():
            return ""
        if had_it("HEAD"):  # the change is not committed
            return ""
        touching_the_word = ("--no-textconv", "-i", f"-G{re.escape(word)}")
        log = self._git(*PLAIN_LOG, "-n3", "--format=%h", *touching_the_word, "--", *paths)
        for commit in log.output.split():
            if not had_it(commit) and had_it(f"{commit}^"):
                return commit
        return ""

    def _content_at(self, commit: str, paths: Sequence[str]) -> str:
        """Return the text of the first of these files that a commit has, or ""."""
        for path in paths:
            blob = self._git("cat-file", "blob", f"{commit}:{path}")
            if blob.status == 0:
                return nfc(blob.output)
        return ""

    def ended_revisions(self, folder: str) -> set[str]:
        """Return the revisions that commits took out of the files in `folder`, and none put back.

        Only this checkout's commits count. The answer is kept, and brought up to date from one
        `HEAD` to the next.
        """
        state = f"{self._tree.state()} {self._tree.depth()}"
        known_state, known_head, ended = self._tree.kept("revisions") or ("", "", [])
        if known_state == state:
            return set(ended)

        head = self._git("rev-parse", "--verify", "--quiet", "HEAD").output.strip()
        if self._is_an_ancestor(known_head):
            commits = f"{known_head}..{head}"
            revisions = set(ended)
        else:
            commits = head
            revisions = set()
        log = self._git(*PLAIN_LOG, *_OLDEST_FIRST, *_CHANGED_LINES, commits, "--", folder)
        if log.status != 0:  # oldest first, so a part of it may end what a later commit put back
            return revisions

        for commit in log.output.split("\0"):
            lines = re.findall(_REVISION_LINE, commit)
            revisions |= {revision for sign, revision in lines if sign == "-"}
            revisions -= {revision for sign, revision in lines if sign == "+"}
        # A shallow clone may gain earlier commits.
        read_up_to = head if self._tree.is_whole() else ""
        self._tree.keep("revisions", (state, read_up_to, sorted(revisions)))
        return revisions

    def _is_an_ancestor(self, commit: str) -> bool:
        if not commit.isalnum():
            return False
        return self._git("merge-base", "--is-ancestor", commit, "HEAD").status == 0
