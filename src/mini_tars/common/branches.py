"""Whether a checkout has the work that a fact was saved with: see docs/adr/0010-merged-branches.md.

That work is the branch's commit at the time, if it was the branch's own, and else its next one. A
checkout has it if it has a *witness*: that commit, a later one of the branch, or a copy that a
rebase or a squash made.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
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
_ALL_BRANCHES = ("refs/heads", "refs/remotes")
# A merge's commit and its subject, as git or GitHub words it, up to the branch's name.
_MERGE_OF = r"(?m)^(\w+) Merge (?:branch '|pull request #\d+ from [^/ ]+/)"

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
        """The commit that the branch stood at, whether or not it was its own; or ""."""
        base = self.commit.removeprefix(_SHARED)
        return base if base.isalnum() else ""


class _Names(NamedTuple):
    current: str | None
    default: str | None
    tips: dict[str, str]  # of each branch, here or else in a remote

    @property
    def default_tip(self) -> str:
        return self.tips.get(self.default or "", "HEAD")


class _Commit(NamedTuple):
    id: str
    authorship: str  # a hash of its time and subject, which a rebase keeps
    changes: Changes


@dataclass
class _Evidence:
    """What has been learnt of one piece of work.

    It is kept, since a branch and its logs may be deleted.
    """

    names: list[str] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)  # the branch's own, oldest first
    copies: list[str] = field(default_factory=list)
    changes: dict[str, Changes] = field(default_factory=dict)  # that a copy would make
    authorship: str = ""  # of the first commit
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
        """Return where a fact would be saved now, or None on the default branch or on none."""
        names = self._names()
        if not names.current or names.default in (None, names.current):
            return None
        head = names.tips[names.current]
        listed = self._git(
            "for-each-ref", "--format=%(refname)", "--contains", head, *_ALL_BRANCHES
        )
        holders = {_branch_of(reference) for reference in listed.output.split()}
        is_its_own = holders == {names.current}
        return Work(names.current, head if is_its_own else _SHARED + head)

    def unmerged(self, works: Mapping[Work, float]) -> dict[Work, bool]:
        """Return the works that this checkout lacks, with whether each one's branch is gone.

        `works` has their times.
        """
        state = self._tree.state_with_branches()
        kept: tuple[str, dict[str, str]] = self._tree.kept("unmerged") or ("", {})
        known_state, verdicts = kept
        if known_state != state or not all(work.key in verdicts for work in works):
            verdicts, is_sure = self._verdicts_on(works)
            if is_sure:
                self._tree.keep("unmerged", (state, verdicts))
        return {work: verdicts[work.key] == "gone" for work in works if verdicts[work.key]}

    def _verdicts_on(self, works: Mapping[Work, float]) -> tuple[dict[str, str], bool]:
        """Return "", "unmerged" or "gone" by each work's key, and whether git always answered."""
        kept = self._tree.kept("work", for_all_worktrees=True) or {}
        evidence = {work: _Evidence(**kept.get(work.key, {})) for work in works}
        names = self._names()

        waiting = self._without_witness(works, evidence)
        on_this_branch = [work for work in works if work.branch == names.current]
        to_learn = dict.fromkeys(waiting + on_this_branch)
        lives = reflogs.lives(self._tree) if to_learn else []
        for work in to_learn:
            self._learn(work, works[work], evidence[work], lives)

        waiting = [
            work
            for work in self._without_witness(waiting, evidence)
            if names.current not in (work.branch, *evidence[work].names)
        ]
        is_sure = self._find_copies({work: evidence[work] for work in waiting})
        waiting = self._without_witness(waiting, evidence)

        learnt = {work.key: asdict(evidence[work]) for work in works}
        if any(kept.get(key) != learnt[key] for key in learnt):
            self._tree.keep("work", kept | learnt, for_all_worktrees=True)
        verdicts = {work.key: "" for work in works}
        for work in waiting:
            verdicts[work.key] = _verdict_without_witness(work, evidence[work], names)
        return verdicts, is_sure and bool(names.tips)

    def _without_witness(
        self, works: Collection[Work], evidence: Mapping[Work, _Evidence]
    ) -> list[Work]:
        witnesses = {work: {*evidence[work].commits, *evidence[work].copies} for work in works}
        all_witnesses = set[str]().union(*witnesses.values())
        here = self._ancestors_among(sorted(all_witnesses))
        return [work for work in works if here.isdisjoint(witnesses[work])]

    def _ancestors_among(self, commits: list[str]) -> set[str]:
        """Return those of these commits that `HEAD` has."""
        ancestors: set[str] = set()
        for start in range(0, len(commits), _MOST_ARGUMENTS):
            batch = commits[start : start + _MOST_ARGUMENTS]
            listed = self._git("rev-list", "--no-walk", "--ignore-missing", *batch, "--")
            existing = listed.output.split()
            if not existing:
                continue
            beyond = self._git("rev-list", *existing, "--not", "HEAD", "--")
            if beyond.status == 0:
                ancestors |= set(existing).difference(beyond.output.split())
        return ancestors

    def _learn(
        self, work: Work, saved_at: float, evidence: _Evidence, lives: list[reflogs.Life]
    ) -> None:
        """Add the commits that the branch has made, and what a copy of them would change."""
        commits = self._commits_since(work, saved_at, evidence, lives)
        was_on_its_own_commit = work.base and work.commit == work.base
        if was_on_its_own_commit:
            commits = [work.base, *commits]
        new = [commit for commit in dict.fromkeys(commits) if commit not in evidence.commits]
        if not new:
            return

        if not evidence.commits:
            shown = self._git(*PLAIN_LOG, "-n1", _COMMIT, *_CHANGES, new[0])
            for first in _commits_in(shown.output):
                evidence.authorship = first.authorship
                evidence.changes["first"] = _first_files(first.changes)
        for tip in new[-_LATEST_TIPS:]:
            diff = self._git("diff", *_CHANGES, f"{self._names().default_tip}...{tip}")
            evidence.changes[tip] = _first_files(_changes_in(diff.output))
        evidence.commits += new
        evidence.scanned_to = ""

    def _commits_since(
        self, work: Work, saved_at: float, evidence: _Evidence, lives: list[reflogs.Life]
    ) -> list[str]:
        """Return the branch's commits since the fact was saved, and note the names it has had."""
        for life in lives:
            if work.branch not in life.names:
                continue
            commits = life.work_from(work.base, saved_at, self._names().default or "")
            if commits is not None:
                evidence.names = list(dict.fromkeys(life.names))
                return commits
        if evidence.commits:
            return []
        return self._commits_by_tip(work, saved_at)

    def _commits_by_tip(self, work: Work, saved_at: float) -> list[str]:
        """Guess the work from the branch alone.

        This is for where no log tells: as on another machine, or for an early fact.
        """
        names = self._names()
        tip = names.tips.get(work.branch)
        if not tip:
            return []
        since = work.base or names.default_tip
        log = self._git(
            *PLAIN_LOG, "--reverse", "--first-parent", "--format=%H %at", f"{since}..{tip}", "--"
        )
        commits = [line.split() for line in log.output.splitlines()]
        before_saving = [commit for commit, at in commits if int(at) <= saved_at and not work.base]
        return [commit for commit, _ in commits if commit not in before_saving[:-1]]

    def _find_copies(self, waiting: Mapping[Work, _Evidence]) -> bool:
        """Look for copies among the commits that each work has not been compared with.

        Tells whether git answered.
        """
        if not waiting:
            return True
        head = self._git("rev-parse", "--verify", "--quiet", "HEAD").output.strip()
        by_start: dict[str, dict[Work, _Evidence]] = defaultdict(dict)
        for work, evidence in waiting.items():
            if evidence.scanned_to != head:
                by_start[evidence.scanned_to][work] = evidence
        answered = [self._scan(start, head, group) for start, group in by_start.items()]
        return all(answered)

    def _scan(self, start: str, head: str, group: Mapping[Work, _Evidence]) -> bool:
        """Look for copies among the commits from `start` to `head`. Tells whether git answered."""
        start = start or self._common_ancestor(head, group)
        span = [f"-n{_MOST_SCANNED}", "--ignore-missing", head]
        if start:
            span.append(f"^{start}")

        is_answered = True
        paths = _changed_paths(group.values())
        if paths:
            log = self._git(*PLAIN_LOG, _COMMIT, *_CHANGES, *span, "--", *paths[:_MOST_ARGUMENTS])
            is_answered = log.status is not None
            _note_copies(log.output, group.values())
        self._find_merges(span, group)
        if is_answered:
            for evidence in group.values():
                evidence.scanned_to = head
        return is_answered

    def _common_ancestor(self, head: str, group: Mapping[Work, _Evidence]) -> str:
        """Return the last commit that `head` shares with all these works, or ""."""
        firsts = []
        for work, evidence in group.items():
            first = evidence.commits[0] if evidence.commits else work.base
            if first:
                firsts.append(first)
        return self._git("merge-base", "--octopus", head, *firsts).output.strip()

    def _find_merges(self, span: list[str], group: Mapping[Work, _Evidence]) -> None:
        """Take a merge that names a branch for a witness, where nothing else is left of it."""
        vanished = [work for work in group if self._has_left_no_trace(work, group[work])]
        if not vanished:
            return
        log = self._git(*PLAIN_LOG, "--merges", "--format=%H %s", *span, "--")
        for work in vanished:
            its_merge = rf"{_MERGE_OF}{re.escape(work.branch)}(?:'|$)"
            group[work].copies += re.findall(its_merge, log.output)

    def _has_left_no_trace(self, work: Work, evidence: _Evidence) -> bool:
        if not work.base or evidence.commits or evidence.names:
            return False
        return work.branch not in self._names().tips

    def _names(self) -> _Names:
        state = self._tree.state_with_branches()
        known_state, names = self._known_names
        if known_state == state:
            return names
        layout = "--format=%(refname) %(objectname) %(HEAD)%(symref)"
        listed = self._git("for-each-ref", layout, *_ALL_BRANCHES)
        names = _names_in(listed.output)
        answered_state = state if listed.status == 0 else ""
        self._known_names = answered_state, names
        return names


def _verdict_without_witness(work: Work, evidence: _Evidence, names: _Names) -> str:
    """Return "gone" or "unmerged", or "" if there is nothing to go by."""
    is_gone = names.tips.keys().isdisjoint([work.branch, *evidence.names])
    if is_gone:
        return "gone" if work.base else ""
    return "unmerged" if work.base or evidence.commits else ""


def _names_in(listing: str) -> _Names:
    current = default = None
    tips: dict[str, str] = {}
    for line in listing.splitlines():
        reference, commit, *mark = line.split()
        if reference == "refs/remotes/origin/HEAD" and mark:
            default = _branch_of(mark[0])
        elif mark == ["*"]:
            current = _branch_of(reference)
        tips.setdefault(_branch_of(reference), commit)
    if not default:
        default = next((name for name in _USUAL_DEFAULTS if name in tips), None)
    return _Names(current, default, tips)


def _branch_of(reference: str) -> str:
    return re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", reference)


def _changed_paths(group: Iterable[_Evidence]) -> list[str]:
    paths: set[str] = set()
    for evidence in group:
        for changes in evidence.changes.values():
            paths.update(changes)
    return sorted(paths)


def _note_copies(log: str, group: Collection[_Evidence]) -> None:
    for commit in _commits_in(log):
        for evidence in group:
            if _is_a_copy(commit, evidence) and commit.id not in evidence.copies:
                evidence.copies.append(commit.id)


def _is_a_copy(commit: _Commit, evidence: _Evidence) -> bool:
    """Tell whether a commit makes all the changes of the work.

    The work's first commit, rebased with a conflict resolved, counts too.
    """
    first = evidence.changes.get("first", {})
    if first and commit.authorship == evidence.authorship and first.keys() <= commit.changes.keys():
        return True
    made = commit.changes.items()
    return any(wanted and wanted.items() <= made for wanted in evidence.changes.values())


def _commits_in(log: str) -> Iterator[_Commit]:
    for entry in log.split("\0")[1:]:
        heading, _, diff = entry.partition("\n")
        commit, _, authorship = heading.partition(" ")
        yield _Commit(commit, str(_hash(authorship)), _changes_in(diff))


def _changes_in(diff: str) -> Changes:
    changes = {}
    for part in re.split(r"(?m)^diff --git ", diff)[1:]:
        path_twice, _, body = part.partition("\n")
        path = path_twice[len(path_twice) // 2 + 1 :]
        lines = [line for line in body.split("\n") if line.startswith(("+", "-", "Binary"))]
        changes[path] = _hash("\n".join(lines))
    return changes


def _first_files(changes: Changes) -> Changes:
    """Return the changes of the first few files, without those whose names git has quoted."""
    unquoted = [path for path in changes if not path.startswith('"')]
    return {path: changes[path] for path in unquoted[:_COMPARED_FILES]}


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())
