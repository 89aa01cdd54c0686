"""Whether a checkout has the work that a fact was saved with: see docs/adr/0010-merged-branches.md.

That work is the branch's commit at the time, if it was the branch's own, and else its next one. A
checkout has it if it has a *witness*: that commit, a later one of the branch, or a copy that a
rebase or a squash made.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from typing import NamedTuple

from mini_tars.common import reflogs
from mini_tars.common.working_tree import PLAIN_DIFF, PLAIN_LOG, WorkingTree

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_SHARED = "after "  # before a commit that other branches had too
_LATEST_TIPS = 5  # of a branch, whose changes a squash may have copied
_COMPARED_FILES = 20  # of each change
_MOST_SCANNED = 5_000  # commits
_MOST_ARGUMENTS = 500  # commits or paths, in one command
_CHANGES = ("--unified=0", "--no-renames", "--no-prefix", *PLAIN_DIFF)
_COMMIT = "--format=%x00%H %at %s"

Changes = dict[str, int]  # a hash of the lines that were added and removed, by file


class Work(NamedTuple):
    """Where a fact was saved. Facts from before database version 5 have no commit."""

    branch: str
    commit: str

    @property
    def key(self) -> str:
        return f"{self.branch} {self.commit}"

    @property
    def base(self) -> str:
        base = self.commit.removeprefix(_SHARED)
        return base if base.isalnum() else ""


class _Names(NamedTuple):
    current: str | None
    default: str | None
    tips: dict[str, str]  # of each branch, here or else in a remote


@dataclass
class _Evidence:
    """What has been learnt of one piece of work.

    It is kept, since a branch and its logs may be deleted.
    """

    names: list[str] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)  # the branch's own, oldest first
    copies: list[str] = field(default_factory=list)
    changes: dict[str, Changes] = field(default_factory=dict)  # that a copy would make
    authorship: str = ""  # the first commit's time and subject, which a rebase keeps
    scanned_to: str = ""


class Branches:
    """The branches of one working tree.

    Threads may share it: each remembered answer is set in one step.
    """

    def __init__(self, tree: WorkingTree) -> None:
        self._tree = tree
        self._git = tree.git
        self._known_names = "", _Names(None, None, {})

    def work_in_hand(self) -> Work | None:
        """Return where a fact would be saved now, unless that is the default branch, or no branch."""
        names = self._names()
        if not names.current or names.default in (None, names.current):
            return None
        head = names.tips[names.current]
        holders = self._git(
            "for-each-ref", "--format=%(refname)", "--contains", head, "refs/heads", "refs/remotes"
        )
        is_its_own = {_branch_of(reference) for reference in holders.output.split()} == {
            names.current
        }
        return Work(names.current, head if is_its_own else _SHARED + head)

    def unmerged(self, works: Mapping[Work, float]) -> dict[Work, bool]:
        """Return those that this checkout lacks, with whether each one's branch is gone.

        `works` has their times.
        """
        state = self._tree.state_with_branches()
        kept: tuple[str, dict[str, str]] = self._tree.kept("unmerged") or ("", {})
        known_state, known = kept
        if known_state != state or not all(work.key in known for work in works):
            known, is_sure = self._worked_out(works)
            if is_sure:
                self._tree.keep("unmerged", (state, known))
        return {work: known[work.key] == "gone" for work in works if known[work.key]}

    def _worked_out(self, works: Mapping[Work, float]) -> tuple[dict[str, str], bool]:
        """Return "", "unmerged" or "gone" by each one's key, and whether git answered all that it
        was asked.
        """
        kept = self._tree.kept("work", for_all_worktrees=True) or {}
        evidence = {work: _Evidence(**kept.get(work.key, {})) for work in works}
        names, lives = self._names(), cache(partial(reflogs.lives, self._tree))
        on_it = [work for work in works if names.current == work.branch]
        waiting = self._without_witness(works, evidence)
        for work in dict.fromkeys([*waiting, *on_it]):
            self._learn(work, works[work], evidence[work], lives() or [])
        waiting = self._without_witness(waiting, evidence)
        waiting = [
            work for work in waiting if names.current not in (work.branch, *evidence[work].names)
        ]
        is_sure = self._find_copies({work: evidence[work] for work in waiting})
        waiting = self._without_witness(waiting, evidence)

        learnt = {work.key: asdict(each) for work, each in evidence.items()}
        if any(kept.get(key) != each for key, each in learnt.items()):
            self._tree.keep("work", kept | learnt, for_all_worktrees=True)
        verdicts = dict.fromkeys((work.key for work in works), "")
        for work in waiting:
            is_gone = names.tips.keys().isdisjoint([work.branch, *evidence[work].names])
            # or else there is nothing to go by
            if work.base or (not is_gone and evidence[work].commits):
                verdicts[work.key] = "gone" if is_gone else "unmerged"
        return verdicts, is_sure and bool(names.tips)

    def _without_witness(
        self, works: Collection[Work], evidence: Mapping[Work, _Evidence]
    ) -> list[Work]:
        witnesses = {work: {*evidence[work].commits, *evidence[work].copies} for work in works}
        here = self._among_ancestors(sorted(set().union(*witnesses.values())))
        return [work for work in works if here.isdisjoint(witnesses[work])]

    def _among_ancestors(self, commits: list[str]) -> set[str]:
        found: set[str] = set()
        for start in range(0, len(commits), _MOST_ARGUMENTS):
            some = commits[start : start + _MOST_ARGUMENTS]
            existing = self._git(
                "rev-list", "--no-walk", "--ignore-missing", *some, "--"
            ).output.split()
            beyond = self._git("rev-list", *existing, "--not", "HEAD", "--") if existing else None
            if beyond and beyond.status == 0:
                found |= set(existing).difference(beyond.output.split())
        return found

    def _learn(
        self, work: Work, saved_at: float, evidence: _Evidence, lives: list[reflogs.Life]
    ) -> None:
        """Add the commits that the branch has made, and what a copy of them would change."""
        commits = [work.base] if work.commit == work.base and work.base else []
        later = None
        for life in lives:
            if later is None and work.branch in life.names:
                later = life.work_from(work.base, saved_at, self._names().default or "")
                if later is not None:
                    evidence.names = list(dict.fromkeys(life.names))
        if later is None and not evidence.commits:
            later = self._commits_by_tip(work, saved_at)
        new = [
            commit
            for commit in dict.fromkeys([*commits, *(later or [])])
            if commit not in evidence.commits
        ]
        if not new:
            return
        if not evidence.commits:
            for _, authorship, changes in _commits_in(
                self._git(*PLAIN_LOG, "-n1", _COMMIT, *_CHANGES, new[0]).output
            ):
                evidence.authorship, evidence.changes["first"] = authorship, _first_files(changes)
        for tip in new[-_LATEST_TIPS:]:
            start = self._names().tips.get(self._names().default or "", "HEAD")
            evidence.changes[tip] = _first_files(
                _changes_in(self._git("diff", *_CHANGES, f"{start}...{tip}").output)
            )
        evidence.commits += new
        evidence.scanned_to = ""

    def _commits_by_tip(self, work: Work, saved_at: float) -> list[str]:
        """Guess the work from the branch alone, where no log tells: as on another machine, or for
        an early fact.
        """
        names = self._names()
        tip = names.tips.get(work.branch)
        if not tip:
            return []
        since = work.base or names.tips.get(names.default or "", "HEAD")
        log = self._git(
            *PLAIN_LOG, "--reverse", "--first-parent", "--format=%H %at", f"{since}..{tip}", "--"
        )
        commits = [line.split() for line in log.output.splitlines()]
        before_saving = [commit for commit, at in commits if int(at) <= saved_at and not work.base]
        return [commit for commit, _ in commits if commit not in before_saving[:-1]]

    def _find_copies(self, waiting: Mapping[Work, _Evidence]) -> bool:
        """Look for copies among the commits that each has not been compared with.

        Tells whether git answered.
        """
        head = (
            self._git("rev-parse", "--verify", "--quiet", "HEAD").output.strip() if waiting else ""
        )
        by_start = defaultdict(list)
        for work, evidence in waiting.items():
            if evidence.scanned_to != head:
                by_start[evidence.scanned_to].append((work, evidence))
        answered = [self._scan(start, head, dict(group)) for start, group in by_start.items()]
        return all(answered)

    def _scan(self, start: str, head: str, group: Mapping[Work, _Evidence]) -> bool:
        if not start:
            firsts = [
                evidence.commits[0] if evidence.commits else work.base
                for work, evidence in group.items()
            ]
            start = self._git("merge-base", "--octopus", head, *filter(None, firsts)).output.strip()
        span = (f"-n{_MOST_SCANNED}", "--ignore-missing", head, *([f"^{start}"] if start else []))
        paths = sorted(
            {
                path
                for each in group.values()
                for changes in each.changes.values()
                for path in changes
            }
        )
        log = (
            self._git(*PLAIN_LOG, _COMMIT, *_CHANGES, *span, "--", *paths[:_MOST_ARGUMENTS])
            if paths
            else None
        )
        for commit, authorship, changes in _commits_in(log.output if log else ""):
            for evidence in group.values():
                if _is_a_copy(authorship, changes, evidence) and commit not in evidence.copies:
                    evidence.copies.append(commit)
        self._find_merges(
            span, {work: each for work, each in group.items() if work.base and not each.commits}
        )
        if log and log.status is None:
            return False
        for evidence in group.values():
            evidence.scanned_to = head
        return True

    def _find_merges(self, span: tuple[str, ...], unknown: Mapping[Work, _Evidence]) -> None:
        """Take a merge that names a branch for a witness, where nothing else is left of that
        branch.
        """
        gone = {
            work: each
            for work, each in unknown.items()
            if work.branch not in self._names().tips and not each.names
        }
        log = (
            self._git(*PLAIN_LOG, "--merges", "--format=%H %s", *span, "--").output if gone else ""
        )
        for work, evidence in gone.items():
            naming = (
                r"(?m)^(\w+) Merge (?:branch '|pull request #\d+ from [^/ "
                rf"]+/){re.escape(work.branch)}(?:'|$)"
            )
            evidence.copies += re.findall(naming, log)

    def _names(self) -> _Names:
        state = self._tree.state_with_branches()
        known_state, names = self._known_names
        if known_state != state:
            layout = "--format=%(refname) %(objectname) %(HEAD)%(symref)"
            listed = self._git("for-each-ref", layout, "refs/heads", "refs/remotes")
            names = _names_in(listed.output)
            self._known_names = state if listed.status == 0 else "", names
        return names


def _names_in(listing: str) -> _Names:
    current = default = None
    tips: dict[str, str] = {}
    for reference, commit, *mark in map(str.split, listing.splitlines()):
        if reference == "refs/remotes/origin/HEAD" and mark:
            default = _branch_of(mark[0])
        elif mark == ["*"]:
            current = _branch_of(reference)
        tips.setdefault(_branch_of(reference), commit)
    return _Names(
        current, default or next((name for name in _USUAL_DEFAULTS if name in tips), None), tips
    )


def _branch_of(reference: str) -> str:
    return re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", reference)


def _is_a_copy(authorship: str, changes: Changes, evidence: _Evidence) -> bool:
    """Tell whether a commit makes all the changes of the work, or is its first commit with a
    conflict resolved.
    """
    first = evidence.changes.get("first", {})
    if first and authorship == evidence.authorship and first.keys() <= changes.keys():
        return True
    return any(wanted and wanted.items() <= changes.items() for wanted in evidence.changes.values())


def _commits_in(log: str) -> Iterator[tuple[str, str, Changes]]:
    """Yield each commit of a log, with a hash of its time and subject, and its changes."""
    for entry in log.split("\0")[1:]:
        heading, _, diff = entry.partition("\n")
        commit, _, authorship = heading.partition(" ")
        yield commit, str(_hash(authorship)), _changes_in(diff)


def _changes_in(diff: str) -> Changes:
    changes = {}
    for part in re.split(r"(?m)^diff --git ", diff)[1:]:
        both_names, _, body = part.partition("\n")
        lines = [line for line in body.split("\n") if line.startswith(("+", "-", "Binary"))]
        changes[both_names[len(both_names) // 2 + 1 :]] = _hash("\n".join(lines))
    return changes


def _first_files(changes: Changes) -> Changes:
    """Return the first few, without those whose names git has quoted."""
    return dict(
        [(path, lines) for path, lines in changes.items() if not path.startswith('"')][
            :_COMPARED_FILES
        ]
    )


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())
