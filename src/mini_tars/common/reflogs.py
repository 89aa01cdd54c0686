"""The commits that were made on a branch, from git's reflogs.

`HEAD`'s log outlives a branch that is deleted.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from mini_tars.common.working_tree import PLAIN_LOG, WorkingTree

_MOST_ENTRIES = 20_000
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
        """Return the commits that the branch gained after it stood at `commit`, or None if it never
        stood there.
        """
        places = [at for at, step in enumerate(self.steps) if step.commit == commit]
        if not places:
            return None
        before_saving = [at for at in places if self.steps[at].at <= saved_at]
        start = before_saving[-1] if before_saving else places[0]
        work: list[str] = []
        for step in self.steps[start + 1 :]:
            if _is_work(step.what, default):
                work.append(step.commit)
        return work


def _is_work(what: str, default: str) -> bool:
    """Tell whether a move gave a branch something of its own, and did not just bring it up to date
    with the default.
    """
    action = what.partition(":")[0]
    if action.startswith(("commit", "cherry-pick", "revert")):
        return True
    is_from_the_default = re.search(rf"[ /]{re.escape(default)}\b", action)
    return action.startswith(("merge", "pull")) and not is_from_the_default and "(" not in action


def lives(tree: WorkingTree) -> list[Life] | None:
    """Return the lives of the branches, first by their own logs and then by each `HEAD`'s; None if
    git did not say.
    """
    layout = ("--date=unix", "--format=%gD%x00%H%x00%gs")
    logged = tree.git(*PLAIN_LOG, "--walk-reflogs", "--all", f"-n{_MOST_ENTRIES}", *layout)
    if logged.status != 0:
        return None
    logs = defaultdict(list)
    for line in reversed(logged.output.split("\n")):
        if found := re.fullmatch(r"(.+)@\{(\d+)\}\0(\w+)\0(.*)", line):
            logs[found[1]].append(Step(found[3], int(found[2]), found[4]))
    own = [_life_of(name, steps) for name, steps in logs.items() if name.startswith("refs/heads/")]
    return own + [
        life for name, steps in logs.items() if name.endswith("HEAD") for life in _lives_in(steps)
    ]


def _life_of(reference: str, steps: list[Step]) -> Life:
    renames = filter(None, (re.fullmatch(_RENAMED, step.what) for step in steps))
    return Life([*(rename[1] for rename in renames), reference.removeprefix("refs/heads/")], steps)


def _lives_in(steps: list[Step]) -> list[Life]:
    """Split `HEAD`'s log by branch.

    A name that is found elsewhere than it was left is taken for a new branch.
    """
    current = Life([], [])
    found, by_name = [current], dict[str, Life]()
    for step in steps:
        if switched := re.fullmatch(_SWITCHED, step.what):
            left, entered = switched.groups()
            if not current.names:
                current.names.append(left)
            by_name[left] = current
            earlier = by_name.get(entered)
            if earlier and earlier.steps and earlier.steps[-1].commit == step.commit:
                current = earlier
                continue
            current = Life([entered], [])
            found.append(current)
        elif renamed := re.fullmatch(_RENAMED, step.what):
            current.names.extend(renamed.groups())
        current.steps.append(step)
    return found
