"""The commits that were made on a branch, from git's reflogs.

`HEAD`'s log outlives a branch that is deleted.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from mini_tars.common.working_tree import PLAIN_LOG, WorkingTree

_MOST_ENTRIES = 20_000
_LAYOUT = ("--date=unix", "--format=%gD%x00%H%x00%gs")
_ENTRY = r"(.+)@\{(\d+)\}\0(\w+)\0(.*)"  # the reference, the time, the commit and what happened
_RENAMED = r"Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)"
_SWITCHED = r"checkout: moving from (\S+) to (\S+)"


class Step(NamedTuple):
    """One move of a branch."""

    commit: str
    at: int
    what: str  # in git's words


class Life(NamedTuple):
    """The moves of one branch, oldest first, and the names that it has had, the latest last."""

    names: list[str]
    steps: list[Step]

    def work_from(self, commit: str, saved_at: float, default: str) -> list[str] | None:
        """Return the branch's new commits since it stood at `commit`, or None if it never did."""
        places = [place for place, step in enumerate(self.steps) if step.commit == commit]
        if not places:
            return None
        before_saving = [place for place in places if self.steps[place].at <= saved_at]
        start = before_saving[-1] if before_saving else places[0]
        return [step.commit for step in self.steps[start + 1 :] if _is_work(step.what, default)]


def _is_work(what: str, default: str) -> bool:
    """Tell whether a move gave a branch something of its own.

    Bringing it up to date with the default branch does not.
    """
    action = what.partition(":")[0]
    if action.startswith(("commit", "cherry-pick", "revert")):
        return True
    is_from_the_default = re.search(rf"[ /]{re.escape(default)}\b", action)
    return action.startswith(("merge", "pull")) and not is_from_the_default and "(" not in action


def lives(tree: WorkingTree) -> list[Life]:
    """Return the lives of the branches, first by their own logs and then by each `HEAD`'s.

    There are none if git does not answer.
    """
    logged = tree.git(*PLAIN_LOG, "--walk-reflogs", "--all", f"-n{_MOST_ENTRIES}", *_LAYOUT)
    if logged.status != 0:
        return []
    logs = defaultdict(list)
    for line in reversed(logged.output.split("\n")):
        entry = re.fullmatch(_ENTRY, line)
        if entry:
            reference, at, commit, what = entry.groups()
            logs[reference].append(Step(commit, int(at), what))

    by_own_logs = []
    by_heads = []
    for reference, steps in logs.items():
        if reference.startswith("refs/heads/"):
            by_own_logs.append(_life_of(reference, steps))
        if reference.endswith("HEAD"):
            by_heads += _lives_in(steps)
    return by_own_logs + by_heads


def _life_of(reference: str, steps: list[Step]) -> Life:
    names = []
    for step in steps:
        renamed = re.fullmatch(_RENAMED, step.what)
        if renamed:
            names.append(renamed[1])
    names.append(reference.removeprefix("refs/heads/"))
    return Life(names, steps)


def _lives_in(steps: list[Step]) -> list[Life]:
    """Split `HEAD`'s log by branch.

    A name that is found elsewhere than it was left is taken for a new branch.
    """
    current = Life([], [])
    all_lives = [current]
    by_name: dict[str, Life] = {}
    for step in steps:
        switched = re.fullmatch(_SWITCHED, step.what)
        if switched:
            left, entered = switched.groups()
            if not current.names:
                current.names.append(left)
            by_name[left] = current
            earlier = by_name.get(entered)
            if earlier and earlier.steps and earlier.steps[-1].commit == step.commit:
                current = earlier
                continue
            current = Life([entered], [])
            all_lives.append(current)
        else:
            renamed = re.fullmatch(_RENAMED, step.what)
            if renamed:
                current.names.extend(renamed.groups())
        current.steps.append(step)
    return all_lives
