"""What git knows of a working tree's past: where its files have moved, and which branches it has not merged.

Hooks ask on every file read, so git is started only when the files in `.git` show that something has changed. The
answers are kept in the cache folder, and the renames are brought up to date from one `HEAD` to the next.
"""

import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common import files, folders, globs, repositories
from mini_tars.common.text import nfc

if TYPE_CHECKING:
    from mini_tars.common.git import GitResult

SECONDS = 4  # for git; in a very long history, the older commits then go unread
MOST_DEPARTURES = 50_000

_COMMITTED_WITHIN = 7 * 86_400  # seconds from saving a fact to committing the work that it tells of
_COMPARED_FILES = 100  # of a branch, in looking for a copy of its changes
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_BRANCH = r"(?!.*\.\.)[^\x00-\x20~^:?*\[\\.][^\x00-\x20~^:?*\[\\]*"
_PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv")
_DEPARTURES = ("-M", "-l2000", "--diff-filter=ARD", "--name-status", "-z", *_PLAIN_DIFF)
_CHANGED_LINES = ("--unified=0", "--no-renames", *_PLAIN_DIFF)
_PLAIN_LOG = ("log", "--no-show-signature", "--no-notes")


class Departure(NamedTuple):
    """A file leaving its path, or a new one taking a path that another has left."""

    commit: str  # "" if it is only staged
    old: str  # "" if it is new
    new: str  # "" if it was deleted


class _Known(NamedTuple):
    state: str = ""
    head: str = ""
    departures: Sequence[Departure] = ()  # oldest first


class History:
    """The history of the working tree at `root`. Threads may share it: each remembered answer is set in one step."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._own, self._common = repositories.git_folders(root)
        name = f"{zlib.crc32(os.fsencode(root)):08x}"
        self._renames_file, self._branches_file = (folders.cache() / kind / name for kind in ("renames", "branches"))
        self._indexed: tuple[str, list[Departure], dict[str, list[int]]] = "", [], {}
        self._unmerged: tuple[str, dict[str, float]] = "", {}  # a state, and `_unmerged_since` for each branch's tip

    # Moves

    def moves(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the present path of each of these files or folders that is gone, and has only been renamed."""
        gone = [path for path in paths if not ("*" in path or os.path.lexists(f"{self._root}/{path}"))]
        if not gone or not self._is_whole():
            return {}
        _, departures, places = self._current()
        found = {}
        for path in gone:
            if (last := places[path][-1] if path in places else _last_below(path, departures)) is not None:
                now, inside = self._followed(last, departures, places), departures[last].old.removeprefix(path)
                if now.endswith(inside) and now.removesuffix(inside):
                    found[path] = now.removesuffix(inside)
        return found

    def _followed(self, at: int, departures: list[Departure], places: dict[str, list[int]]) -> str:
        """Return where the file of one departure is now, or ""."""
        path = departures[at].new
        while later := next((each for each in places.get(path, ()) if each > at and departures[each].new), 0):
            at, path = later, departures[later].new
        return path if path and os.path.lexists(self._root / path) else ""

    def _is_whole(self) -> bool:
        """Tell whether git has the whole history at hand. In a partial clone, it would fetch the rest."""
        return not (self._common / "shallow").exists() and not any(self._common.glob("objects/pack/*.promisor"))

    def _current(self) -> tuple[str, list[Departure], dict[str, list[int]]]:
        """Return the state, all departures, and the places among them of each path."""
        if self._indexed[0] != (state := f"{self._root} {self._state()} {_signature(self._own / 'index')}"):
            if (known := self._kept_renames()).state != state:
                known = self._asked(known)._replace(state=state)
                if known.head:  # or else git could not be asked
                    _keep(self._renames_file, known)
            places = defaultdict(list)
            for at, departure in enumerate(known.departures):
                places[departure.old].append(at)
                if departure.new in places:  # taken again, so the earlier move says nothing of what is there now
                    places[departure.new].append(at)
            self._indexed = state, list(known.departures), dict(places)
        return self._indexed

    def _kept_renames(self) -> _Known:
        with suppress(OSError, ValueError, TypeError):
            state, head, departures = json.loads(self._renames_file.read_bytes())
            return _Known(state, head, list(map(Departure._make, departures)))
        return _Known()

    def _asked(self, known: _Known) -> _Known:
        """Ask git about the commits that differ between the known `HEAD` and this one, and about what is staged."""
        if not (head := self._git("rev-parse", "--verify", "--quiet", "HEAD").output.strip()):
            return _Known()
        log = (*_PLAIN_LOG, "--topo-order", "--left-right", "--format=%m%H", *_DEPARTURES)
        since = self._git(*log, f"{known.head}...{head}", "--") if known.head.isalnum() else None
        is_continued = since and since.status == 0
        listed = list(_departures_in((since if since and is_continued else self._git(*log, head, "--")).output))
        # Git marks a commit "<" if only the known `HEAD` has it, and ">" if only this one does.
        left_behind = {"", *(each.commit[1:] for each in listed if each.commit.startswith("<"))}
        kept = [each for each in known.departures if is_continued and each.commit not in left_behind]
        new = [each._replace(commit=each.commit[1:]) for each in reversed(listed) if each.commit.startswith(">")]
        staged = _departures_in(self._git("diff", "--cached", *_DEPARTURES).output)
        changes = [*kept, *new, *staged]
        left = {each.old for each in changes}
        return _Known("", head, [each for each in changes if each.old or each.new in left][-MOST_DEPARTURES:])

    def commit_that_removed(self, word: str, paths: Sequence[str], has_it: Callable[[str], bool]) -> str:
        """Return the commit since which a file lacks something, or "". `paths` are its names, the present one first."""

        def had_it(commit: str) -> bool:
            contents = (self._git("cat-file", "blob", f"{commit}:{path}") for path in paths)
            return has_it(nfc(next((each.output for each in contents if each.status == 0), "")))

        if not self._is_whole() or had_it("HEAD"):  # the change is not committed
            return ""
        log = self._git(*_PLAIN_LOG, "-n3", "--format=%h", "--no-textconv", "-i", f"-G{re.escape(word)}", "--", *paths)
        return next((each for each in log.output.split() if not had_it(each) and had_it(f"{each}^")), "")

    # Branches

    def side_branch(self) -> str | None:
        """Return the branch that is checked out, unless it is the repository's default one or there is none."""
        head = _read(self._own / "HEAD")
        if not re.fullmatch(f"ref: refs/heads/{_BRANCH}", head):
            return None
        remotes_default = _read(self._common / "refs/remotes/origin/HEAD").removeprefix("ref: refs/remotes/origin/")
        default = remotes_default or next((name for name in _USUAL_DEFAULTS if self._tip(f"refs/heads/{name}")), None)
        return None if default in (None, name := head.removeprefix("ref: refs/heads/")) else name

    def lacks(self, branch: str, saved_at: datetime) -> bool:
        """Tell whether a branch, here or else in `origin`, has work from around that time that this checkout has not.

        Later commits do not count by themselves, since a branch such as `develop` goes on after it is merged.
        """
        references = (f"refs/{place}/{branch}" for place in ("heads", "remotes/origin"))
        if not (tip := next(filter(None, map(self._tip, references)), "")):
            return False
        return self._unmerged_since(tip) < saved_at.timestamp() + _COMMITTED_WITHIN

    def _unmerged_since(self, tip: str) -> float:
        """Return when the oldest commit was written that a branch has and this checkout lacks, or infinity."""
        state = f"{self._root} {self._state()}"
        known_state, known = self._unmerged
        if known_state != state:
            known = self._kept_branches(state)
        if tip not in known:
            log = self._git(*_PLAIN_LOG, "--format=%at", f"HEAD..{tip}", "--")
            is_merged = not log.output or self._has_changes_of(tip)
            known = known | {tip: float("inf") if is_merged else min(map(float, log.output.split()))}
            if log.status == 0:
                _keep(self._branches_file, (state, known))
        self._unmerged = state, known
        return known[tip]

    def _kept_branches(self, state: str) -> dict[str, float]:
        """Return the answers in the cache folder, if they are for this state."""
        with suppress(OSError, ValueError, TypeError):
            kept_state, kept = json.loads(self._branches_file.read_bytes())
            if kept_state == state:
                return dict(kept)
        return {}

    def _has_changes_of(self, tip: str) -> bool:
        """Tell whether commits here add and remove every line that a branch does, as after a squash or a rebase."""
        if not self._is_whole():
            return False
        names = self._git("diff", "--name-only", "-z", "--no-renames", f"HEAD...{tip}", "--").output
        if not (paths := names.split("\0")[:-1][:_COMPARED_FILES]):
            return False
        ours = self._changed_lines(*_PLAIN_LOG, "--format=", f"{tip}..HEAD", *_CHANGED_LINES, "--", *paths)
        theirs = self._changed_lines("diff", f"HEAD...{tip}", *_CHANGED_LINES, "--", *paths) if ours else set()
        return bool(theirs) and theirs <= ours

    def _changed_lines(self, *arguments: str) -> set[str]:
        return {line for line in self._git(*arguments).output.split("\n") if line.startswith(("+", "-"))}

    def _tip(self, reference: str) -> str:
        """Return the commit that a reference names, or ""."""
        if not re.fullmatch(_BRANCH, reference):
            return ""
        packed = rf"(?m)^(\w+) {re.escape(reference)}$"
        tip = _read(self._common / reference) or "".join(re.findall(packed, _read(self._common / "packed-refs")))
        return tip if tip.isalnum() else ""

    def _state(self) -> str:
        """Return a text that differs whenever `HEAD` does."""
        head = _read(self._own / "HEAD")
        return f"{self._tip(head.removeprefix('ref: ')) or head} {_signature(self._own / 'reftable/tables.list')}"

    def _git(self, *arguments: str) -> "GitResult":
        from mini_tars.common import git  # here, so that a hook with a remembered answer does not load `subprocess`

        return git.run(self._root, "--literal-pathspecs", "-c", "core.fsmonitor=false", *arguments, seconds=SECONDS)


def _departures_in(output: str) -> Iterator[Departure]:
    """Read git's list of additions, renames and deletions, each after its commit. It may have been cut short."""
    words, commit = iter(nfc(output).split("\0")[:-1]), ""
    for word in map(str.strip, words):
        if word.startswith(("<", ">")):
            commit = word
        elif word == "A":
            yield Departure(commit, "", next(words, ""))
        elif word:
            yield Departure(commit, next(words, ""), next(words, "") if word.startswith("R") else "")


def _last_below(folder: str, departures: list[Departure]) -> int | None:
    """Return the place of a rename that shows where a folder went. A name with an ending is taken for a file's.

    Most of the files that left in its last commit must have gone to one folder, or if that was one file, most of all.
    """
    if "." in folder.rpartition("/")[2] or globs.is_glob(folder):
        return None
    prefix = f"{folder}/"
    left = [at for at, each in enumerate(departures) if each.old.startswith(prefix) and not each.new.startswith(prefix)]
    at_last = [at for at in left if departures[at].commit == departures[left[-1]].commit]
    voters, by_destination = at_last if len(at_last) > 1 else left, defaultdict(list)
    for at in voters:
        by_destination[departures[at].new.removesuffix(departures[at].old.removeprefix(folder))].append(at)
    return next((each[-1] for each in by_destination.values() if 2 * len(each) > len(voters)), None)


def _keep(file: Path, answer: object) -> None:
    """Write an answer to the cache folder. One that cannot be kept is asked for again."""
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write_private(file, json.dumps(answer).encode())


def _read(file: Path) -> str:
    return repositories.read(file).strip()


def _signature(file: Path) -> files.Signature | None:
    with suppress(OSError):
        return files.Signature.of(file.stat())
    return None
