"""Git's record of the files that have left their paths, brought up to date from one `HEAD` to the
next.
"""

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
# the second needs no file's content, which a partial clone lacks
_ALIKE, _IDENTICAL = "-M", "-M100%"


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
    """Departures, oldest first, that can be looked up by path and by folder."""

    def __init__(self, listed: Sequence[Departure]) -> None:
        self.listed = listed
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, departure in enumerate(listed):
            self._places[departure.old].append(at)
            # taken again, so the earlier move says nothing of what is there now
            if departure.new in self._places:
                self._places[departure.new].append(at)
        self._paths = sorted(self._places)

    def last_of(self, path: str) -> int | None:
        """Return the place of the departure that tells where a file, or else a folder, last went."""
        return self._places[path][-1] if path in self._places else self._last_below(path)

    def below(self, folder: str) -> list[int]:
        """Return the places of the departures of a folder's files."""
        # "0" sorts just after "/"
        start, stop = (bisect_left(self._paths, folder + mark) for mark in "/0")
        places = {at for path in self._paths[start:stop] for at in self._places[path]}
        return sorted(at for at in places if self.listed[at].old.startswith(f"{folder}/"))

    def followed(self, at: int) -> str:
        """Return the last path that the file of one departure was given, or "" if it was deleted
        there.
        """
        path = self.listed[at].new
        while path:
            later = [
                each for each in self._places.get(path, ()) if each > at and self.listed[each].new
            ]
            if not later:
                break
            at = later[0]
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
            by_destination[listed[at].new.removesuffix(inside)].append(at)
        return next(
            (each[-1] for each in by_destination.values() if 2 * len(each) > len(voters)), None
        )


class Record(NamedTuple):
    """The departures that git has told of, and how far it can be relied on that there are no
    others.
    """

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
            answer = self._kept()
            if not answer.holds_for(state):
                answer = self._asked(answer)._replace(state=state, asked_at=time.time())
                self._tree.keep("moves", answer)
            departures = Departures(answer.departures)
            self._known = answer, departures
        return Record(
            departures, not answer.failures, not answer.is_cut_short and not self._tree.is_shallow()
        )

    def in_commit(self, commit: str) -> tuple[list[Departure], bool]:
        """Return one commit's departures and new files, and whether git could compare the files'
        content.
        """
        for likeness in (_ALIKE, _IDENTICAL):
            shown = self._tree.git(
                *PLAIN_LOG, "-n1", "--format=>%H", likeness, *_DEPARTURES, commit, "--"
            )
            if shown.status == 0:
                return [
                    each._replace(commit=commit) for each in _departures_in(shown.output)
                ], likeness == _ALIKE
        return [], False

    def _kept(self) -> _Answer:
        try:
            answer = _Answer(*self._tree.kept("moves"))
            return answer._replace(departures=[Departure(*each) for each in answer.departures])
        except TypeError:  # there is none, or it is not ours
            return _Answer()

    def _asked(self, known: _Answer) -> _Answer:
        """Ask git about the commits that differ between the known `HEAD` and this one, and about
        what is staged.
        """
        tree = self._tree
        parsed = tree.git("rev-parse", "--verify", "--quiet", "HEAD")
        head = parsed.output.strip()
        if not head:
            has_no_commit = parsed.status == 1
            return _Answer(failures=0 if has_no_commit else known.failures + 1)

        likeness = _IDENTICAL if tree.is_partial() else _ALIKE
        log = (
            *PLAIN_LOG,
            f"-n{MOST_COMMITS}",
            "--topo-order",
            "--left-right",
            "--format=%m%H",
            likeness,
            *_DEPARTURES,
        )
        can_continue = known.head.isalnum() and not known.failures and known.depth == tree.depth()
        logged = tree.git(*log, f"{known.head}...{head}", "--") if can_continue else None
        if not logged or logged.status:  # the known `HEAD` may have been pruned
            known = _Answer(failures=known.failures)
            logged = tree.git(*log, head, "--")
        staged = tree.git("diff", "--cached", likeness, *_DEPARTURES)

        departures = _updated(known.departures, logged.output, staged.output)
        is_full = (
            len(departures) > MOST_DEPARTURES or logged.output.count("\0>") + 1 >= MOST_COMMITS
        )
        return _Answer(
            head=head,
            depth=tree.depth(),
            departures=departures[-MOST_DEPARTURES:],
            is_cut_short=known.is_cut_short or is_full,
            failures=0 if logged.status == staged.status == 0 else known.failures + 1,
        )


def _updated(known: Sequence[Departure], log: str, staged: str) -> list[Departure]:
    """Return the departures as they now stand.

    Git marks a commit "<" if only the known `HEAD` has it, else ">".
    """
    listed = list(_departures_in(log))
    left_behind = {"", *(each.commit[1:] for each in listed if each.commit.startswith("<"))}
    kept = [each for each in known if each.commit not in left_behind]
    new = [
        each._replace(commit=each.commit[1:])
        for each in reversed(listed)
        if each.commit.startswith(">")
    ]
    changes = [*kept, *new, *_departures_in(staged)]
    left = {each.old for each in changes}
    return [each for each in changes if each.old or each.new in left]


def _departures_in(output: str) -> Iterator[Departure]:
    """Read git's list of additions, renames and deletions, each after its commit.

    It may have been cut short.
    """
    words = iter(nfc(output).split("\0")[:-1])
    commit = ""
    for word in map(str.strip, words):
        if word.startswith(("<", ">")):
            commit = word
        elif word == "A":
            yield Departure(commit, "", next(words, ""))
        elif word.startswith("R"):
            yield Departure(commit, next(words, ""), next(words, ""))
        elif word:
            yield Departure(commit, next(words, ""), "")
