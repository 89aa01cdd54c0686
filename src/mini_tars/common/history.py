"""What git knows of the past of some files: which commit removed a word, and which team files
commits have ended.
"""

import re
from collections.abc import Callable, Sequence

from mini_tars.common.text import nfc
from mini_tars.common.working_tree import PLAIN_DIFF, PLAIN_LOG, WorkingTree

_REVISION_LINE = r"""(?m)^([-+])\s*revision\s*=\s*["'](\w+)["']"""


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
            contents = (self._git("cat-file", "blob", f"{commit}:{path}") for path in paths)
            return has_it(nfc(next((each.output for each in contents if each.status == 0), "")))

        if not self._tree.is_whole() or had_it("HEAD"):  # the change is not committed
            return ""
        log = self._git(
            *PLAIN_LOG,
            "-n3",
            "--format=%h",
            "--no-textconv",
            "-i",
            f"-G{re.escape(word)}",
            "--",
            *paths,
        )
        return next(
            (each for each in log.output.split() if not had_it(each) and had_it(f"{each}^")), ""
        )

    def ended_revisions(self, folder: str) -> set[str]:
        """Return the revisions that a commit of this checkout took out of the files in `folder`,
        and none put back.

        The answer is kept, and brought up to date from one `HEAD` to the next.
        """
        state = f"{self._tree.state()} {self._tree.depth()}"
        known_state, known_head, ended = self._tree.kept("revisions") or ("", "", [])
        if known_state == state:
            return set(ended)
        head = self._git("rev-parse", "--verify", "--quiet", "HEAD").output.strip()
        can_continue = known_head and self._is_an_ancestor(known_head)
        commits = f"{known_head}..{head}" if can_continue else head
        changes = (
            "--topo-order",
            "--reverse",
            "--format=%x00",
            "--unified=0",
            "--no-renames",
            *PLAIN_DIFF,
        )
        log = self._git(*PLAIN_LOG, *changes, commits, "--", folder)
        revisions = set(ended) if can_continue else set()
        for commit in log.output.split("\0"):
            lines = re.findall(_REVISION_LINE, commit)
            revisions |= {revision for sign, revision in lines if sign == "-"}
            revisions -= {revision for sign, revision in lines if sign == "+"}
        if log.status != 0:  # oldest first, so a part of it may end what a later commit put back
            return set(ended) if can_continue else set()
        # a shallow clone may gain earlier commits
        read_up_to = head if self._tree.is_whole() else ""
        self._tree.keep("revisions", (state, read_up_to, sorted(revisions)))
        return revisions

    def _is_an_ancestor(self, commit: str) -> bool:
        return (
            commit.isalnum()
            and self._git("merge-base", "--is-ancestor", commit, "HEAD").status == 0
        )
