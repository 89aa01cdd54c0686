"""Git's record of the files that have left their paths, kept up to date as `HEAD` moves."""

import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mini_tars.common.text import nfc
from mini_tars.common.working_tree import PLAIN_DIFF, PLAIN_LOG, WorkingTree

MOST_COMMITS = 10_000
MOST_DEPARTURES = 50_000

_QUICK_RETRIES = 1  # after git has run out of time; later ones wait, or each call would
_RETRY_SECONDS = 600
_DEPARTURES = ("-l2000", "--diff-filter=ARD", "--name-status", "-z", *PLAIN_DIFF)
_WITH_SIDES = ("--topo-order", "--left-right", "--format=%m%H")  # see `_updated`
_ALIKE = "-M"
_IDENTICAL = "-M100%"  # needs no file's content, which a partial clone lacks


class Departure(NamedTuple):
    """A file leaving its path, or a new one taking a path that another has left."""

    commit: str  # "" if it is not committed
    old: str  # "" if it is new
    new: str  # "" if it was deleted


class _Answer(NamedTuple):
    """What git said, as the cache folder keeps it."""

    state: str = ""
    head: str = ""
    depth: str = ""
    departures: Sequence[Departure] = ()  # oldest first
    is_cut_short: bool = False  # by a limit of ours, so older commits went unread
    failures: int = 0  # how many times in a row git has not answered in full
    asked_at: float = 0

    def holds_for(self, state: str) -> bool:
        if self.state != state:
            return False
        is_waiting = self.failures > _QUICK_RETRIES and time.time() < self.asked_at + _RETRY_SECONDS
        return not self.failures or is_waiting


class Departures:
    """Departures, oldest first, that can be looked up by path and by folder.

    A departure's *place* is its index in `listed`.
    """

    def __init__(self, listed: Sequence[Departure]) -> None:
        self.listed = listed
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, departure in enumerate(listed):
            self._places[departure.old].append(at)
            # A path that is taken again: the earlier move says nothing of what is there now.
            if departure.new in self._places:
                self._places[departure.new].append(at)
        self._paths = sorted(self._places)

    def last_of(self, path: str) -> int | None:
        """Return the place of the departure that tells where a file or folder last went."""
        if path in self._places:
            return self._places[path][-1]
        return self._last_below(path)

    def below(self, folder: str) -> list[int]:
        """Return the places of the departures of a folder's files."""
        start = bisect_left(self._paths, f"{folder}/")
        stop = bisect_left(self._paths, f"{folder}0")  # "0" sorts just after "/"
        places = set()
        for path in self._paths[start:stop]:
            places.update(self._places[path])
        return sorted(at for at in places if self.listed[at].old.startswith(f"{folder}/"))

    def last_path(self, at: int) -> str:
        """Return the last path that a departure's file was given, or "" if this one deleted it."""
        path = self.listed[at].new
        while path:
            places = self._places.get(path, ())
            later_moves = [place for place in places if place > at and self.listed[place].new]
            if not later_moves:
                break
            at = later_moves[0]
            path = self.listed[at].new
        return path

    def _last_below(self, folder: str) -> int | None:
        """Return the place of a rename that shows where a folder went.

        Most files that left in its last commit must have gone to one folder; or if that was one
        file, most of all.
        """
        listed = self.listed
        left = [at for at in self.below(folder) if not listed[at].new.startswith(f"{folder}/")]
        in_last_commit = [at for at in left if listed[at].commit == listed[left[-1]].commit]
        voters = in_last_commit if len(in_last_commit) > 1 else left
        by_destination = defaultdict(list)
        for at in voters:
            inside = listed[at].old.removeprefix(folder)
            destination = listed[at].new.removesuffix(inside)
            by_destination[destination].append(at)
        for votes in by_destination.values():
            if 2 * len(votes) > len(voters):
                return votes[-1]
        return None


class Record(NamedTuple):
    """The departures that git has told of, and how sure it is that there are no others."""

    departures: Departures
    is_answered: bool
    reaches_the_start: bool


class Renames:
    """The departures of one working tree.

    Threads may share it: the remembered answer is set in one step.
    """

    def __init__(self, tree: WorkingTree) -> None:
        self._tree = tree
        self._known = _Answer(), Departures([])

    def record(self) -> Record:
        """Return the departures in the history and in what is staged."""
        state = self._tree.state_with_index()
        answer, departures = self._known
        if not answer.holds_for(state):
            answer = self._kept_answer()
            if not answer.holds_for(state):
                answer = self._ask_git(answer)._replace(state=state, asked_at=time.time())
                self._tree.keep("moves", answer)
            departures = Departures(answer.departures)
            self._known = answer, departures
        return Record(
            departures,
            is_answered=not answer.failures,
            reaches_the_start=not answer.is_cut_short and not self._tree.is_shallow(),
        )

    def in_commit(self, commit: str) -> tuple[list[Departure], bool]:
        """Return a commit's departures and new files, and whether git could compare contents."""
        for likeness in (_ALIKE, _IDENTICAL):
            shown = self._tree.git(
                *PLAIN_LOG, "-n1", "--format=>%H", likeness, *_DEPARTURES, commit, "--"
            )
            if shown.status != 0:
                continue
            changes = [change._replace(commit=commit) for change in _departures_in(shown.output)]
            return changes, likeness == _ALIKE
        return [], False

    def _kept_answer(self) -> _Answer:
        try:
            answer = _Answer(*self._tree.kept("moves"))
            return answer._replace(departures=[Departure(*row) for row in answer.departures])
        except TypeError:  # there is none, or it is not ours
            return _Answer()

    def _ask_git(self, known: _Answer) -> _Answer:
        """Ask about what is staged, and the commits between the known `HEAD` and this one."""
        tree = self._tree
        parsed = tree.git("rev-parse", "--verify", "--quiet", "HEAD")
        head = parsed.output.strip()
        if not head:
            has_no_commit = parsed.status == 1
            return _Answer(failures=0 if has_no_commit else known.failures + 1)

        likeness = _IDENTICAL if tree.is_partial() else _ALIKE
        log = (*PLAIN_LOG, f"-n{MOST_COMMITS}", *_WITH_SIDES, likeness, *_DEPARTURES)
        can_continue = known.head.isalnum() and not known.failures and known.depth == tree.depth()
        logged = None
        if can_continue:
            logged = tree.git(*log, f"{known.head}...{head}", "--")
        if not logged or logged.status:  # the known `HEAD` may have been pruned
            known = _Answer(failures=known.failures)
            logged = tree.git(*log, head, "--")
        staged = tree.git("diff", "--cached", likeness, *_DEPARTURES)

        departures = _updated(known.departures, logged.output, staged.output)
        commit_count = logged.output.count("\0>") + 1
        is_full = len(departures) > MOST_DEPARTURES or commit_count >= MOST_COMMITS
        is_answered = logged.status == 0 and staged.status == 0
        return _Answer(
            head=head,
            depth=tree.depth(),
            departures=departures[-MOST_DEPARTURES:],
            is_cut_short=known.is_cut_short or is_full,
            failures=0 if is_answered else known.failures + 1,
        )


def _updated(known: Sequence[Departure], log: str, staged: str) -> list[Departure]:
    """Return the departures as they now stand.

    Git marks a commit "<" if only the known `HEAD` has it, else ">".
    """
    left_behind = {""}  # what was staged is read anew
    gained = []  # newest first, as in the log
    for change in _departures_in(log):
        if change.commit.startswith("<"):
            left_behind.add(change.commit[1:])
        elif change.commit.startswith(">"):
            gained.append(change._replace(commit=change.commit[1:]))
    kept = [change for change in known if change.commit not in left_behind]
    changes = [*kept, *reversed(gained), *_departures_in(staged)]
    vacated = {change.old for change in changes}
    return [change for change in changes if change.old or change.new in vacated]


def _departures_in(output: str) -> Iterator[Departure]:
    """Read git's list of additions, renames and deletions, each after its commit.

    It may have been cut short.
    """
    words = iter(nfc(output).split("\0")[:-1])
    commit = ""
    for word in words:
        mark = word.strip()
        if mark.startswith(("<", ">")):
            commit = mark
        elif mark == "A":
            yield Departure(commit, old="", new=next(words, ""))
        elif mark.startswith("R"):
            yield Departure(commit, old=next(words, ""), new=next(words, ""))
        elif mark:
            yield Departure(commit, old=next(words, ""), new="")
