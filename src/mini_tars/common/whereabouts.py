"""What has become of a missing path: it has moved, it is gone, or that cannot be told.

"Gone" is a claim, and needs evidence. What git ignores, has not checked out or did not answer about
is not gone.
"""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from mini_tars.common import globs
from mini_tars.common.renames import Departure, Departures, Record, Renames
from mini_tars.common.staged import Entry, Staged
from mini_tars.common.text import nfc
from mini_tars.common.working_tree import WorkingTree

_MOST_COMPARED = 200  # untracked files whose content is compared with a missing one's
_LARGEST_COMPARED = 1_000_000  # bytes
_MOST_HOPS = 20


class Fate(NamedTuple):
    moved_to: str = ""
    is_gone: bool = False


UNKNOWN = Fate()
GONE = Fate(is_gone=True)


class Whereabouts:
    """Traces the missing paths of one working tree. Threads may share it."""

    def __init__(self, tree: WorkingTree) -> None:
        self._tree = tree
        self._renames = Renames(tree)
        self._staged: tuple[str, Staged | None] = "", None  # with the state in which it was read

    def moves(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the present path of each of these files, folders or globs that was renamed."""
        inquiry = self._inquiry()
        moves = {}
        for path in paths:
            if not self._may_have_moved(path):
                continue
            fate = inquiry.traced(path)
            if fate.moved_to:
                moves[path] = fate.moved_to
        return moves

    def fate_of(self, path: str) -> Fate:
        """Tell what became of a missing file or folder, or of a glob that matches nothing."""
        return self._inquiry().fate_of(path)

    def _inquiry(self) -> "_Inquiry":
        return _Inquiry(self._tree, self._renames, self._current_index)

    def _current_index(self) -> Staged | None:
        state = self._tree.state_with_index()
        known_state, staged = self._staged
        if known_state != state or not staged:
            staged = Staged.read(self._tree)
            self._staged = state, staged
        return staged

    def _may_have_moved(self, path: str) -> bool:
        if globs.is_negation(path):
            return False
        return not os.path.lexists(f"{self._tree.root}/{globs.fixed_part(path)}")


class _Inquiry:
    """One look at a working tree.

    What is not staged can change at any moment, so nothing here is kept.
    """

    def __init__(
        self, tree: WorkingTree, renames: Renames, read_index: Callable[[], Staged | None]
    ) -> None:
        self._tree = tree
        self._renames = renames
        self._read_index = read_index

    def fate_of(self, path: str) -> Fate:
        fate = self.traced(path)
        is_ours_to_ignore = not self._submodule_of(path)
        if fate.is_gone and is_ours_to_ignore and self._is_ignored(path):
            return UNKNOWN
        return fate

    def traced(self, path: str) -> Fate:
        """Tell a path's fate as if git ignored nothing."""
        submodule = self._submodule_of(path)
        if submodule:
            return self._fate_in_submodule(submodule, path.removeprefix(f"{submodule}/"))
        fixed = globs.fixed_part(path)
        if fixed != path and self._exists(fixed):
            return self._fate_of_glob(path, fixed)
        fate = self._followed(fixed)
        if not fate.moved_to:
            return fate
        return Fate(fate.moved_to + path.removeprefix(fixed))

    def _fate_in_submodule(self, submodule: str, path: str) -> Fate:
        if not self._exists(f"{submodule}/.git"):  # it is not checked out
            return UNKNOWN
        fate = Whereabouts(WorkingTree(self._tree.root / submodule)).fate_of(path)
        return Fate(f"{submodule}/{fate.moved_to}") if fate.moved_to else fate

    def _fate_of_glob(self, glob: str, folder: str) -> Fate:
        """Tell what became of a glob that matches nothing, in a folder that is there.

        It is gone unless it could match in another checkout.
        """
        if self._index is None:
            return UNKNOWN
        is_left_out = any(
            entry.is_left_out and globs.matches(glob, entry.path)
            for entry in self._entries_at(folder)
        )
        return UNKNOWN if is_left_out else GONE

    def _followed(self, path: str) -> Fate:
        """Follow a path through its renames, to where it is now or where the trail ends."""
        for _ in range(_MOST_HOPS):
            fate = self._next_hop(path)
            if not fate.moved_to or self._exists(fate.moved_to):
                return fate
            path = fate.moved_to
        return UNKNOWN

    def _next_hop(self, path: str) -> Fate:
        record = self._record
        departures = record.departures
        if self._index is None:
            return UNKNOWN
        entries = self._entries_at(path)
        if entries:
            return self._fate_of_tracked(path, entries)

        at = departures.last_of(path)
        new = _destination(path, departures, at)
        if new and new != path:
            return Fate(new)
        if not record.is_answered:
            return UNKNOWN
        places = departures.below(path) if at is None else [at]
        if places:
            return self._fate_of_deleted(path, departures.listed[places[-1]])

        new = self._untracked_namesake(path)
        if new:
            return Fate(new)
        return GONE if record.reaches_the_start else UNKNOWN

    def _fate_of_tracked(self, path: str, entries: list[Entry]) -> Fate:
        """Tell what became of a path that the index still has: it may have moved without git."""
        if any(entry.is_left_out for entry in entries) or self._untracked is None:
            return UNKNOWN
        moves = [Departure("", entry.path, self._untracked_twin(entry)) for entry in entries]
        departures = Departures(moves)
        new = _destination(path, departures, departures.last_of(path))
        return Fate(new) if new else GONE

    def _fate_of_deleted(self, path: str, departure: Departure) -> Fate:
        """Tell what became of a path that git shows as deleted.

        That may be a rename with an edit, which the record of a partial clone does not show.
        """
        if not departure.commit:
            new = self._untracked_namesake(path)
            return Fate(new) if new else GONE
        if not self._tree.is_partial():
            return GONE

        changes, were_compared = self._renames.in_commit(departure.commit)
        added = [change.new for change in changes if not change.old]
        if not were_compared:
            changes = [
                change._replace(new=change.new or _only_namesake(change.old, added))
                for change in changes
            ]
        departures = Departures(changes)
        new = _destination(path, departures, departures.last_of(path))
        if new:
            return Fate(new)
        added_nothing = changes and not added
        return GONE if were_compared or added_nothing else UNKNOWN

    def _untracked_twin(self, entry: Entry) -> str:
        """Return the one untracked file with a missing file's content, or else its name; or ""."""
        same_content = self._untracked_by_blob.get(entry.blob, [])
        if len(same_content) == 1:
            return same_content[0]
        return _only_namesake(entry.path, same_content or self._untracked or [])

    def _untracked_namesake(self, path: str) -> str:
        return _only_namesake(path, self._untracked or [])

    def _entries_at(self, path: str) -> list[Entry]:
        """Return the index's entry for a file, or those below a folder."""
        return self._index.at(path) if self._index else []

    def _submodule_of(self, path: str) -> str | None:
        if not self._index:
            return None
        for folder in self._index.submodules:
            if path.startswith(f"{folder}/"):
                return folder
        return None

    def _is_ignored(self, path: str) -> bool:
        """Tell whether git ignores a file, or a folder of that name. No answer counts as yes."""
        answer = self._tree.git(
            "check-ignore", "--", f"./{path}", f"./{path}/", literal_paths=False
        )
        return answer.status != 1

    def _exists(self, path: str) -> bool:
        return os.path.lexists(f"{self._tree.root}/{path}")

    @cached_property
    def _index(self) -> Staged | None:
        """What the index has, or None if git did not answer."""
        return self._read_index()

    @cached_property
    def _record(self) -> Record:
        return self._renames.record()

    @cached_property
    def _untracked(self) -> list[str] | None:
        """The files that are neither tracked nor ignored, or None if git did not answer."""
        listed = self._tree.git("ls-files", "-z", "--others", "--exclude-standard")
        if listed.status != 0:
            return None
        return nfc(listed.output).split("\0")[:-1]

    @cached_property
    def _untracked_by_blob(self) -> dict[str, list[str]]:
        untracked = self._untracked or []
        paths = [path for path in untracked[:_MOST_COMPARED] if self._is_comparable(path)]
        if not paths:
            return {}
        blobs = self._tree.git("hash-object", "--no-filters", "--", *paths).output.split()
        by_blob: dict[str, list[str]] = {}
        for path, blob in zip(paths, blobs, strict=False):
            by_blob.setdefault(blob, []).append(path)
        return by_blob

    def _is_comparable(self, path: str) -> bool:
        """Tell whether a file is small enough to hash. An empty one is like any other empty one."""
        file = self._tree.root / path
        return file.is_file() and 0 < file.stat().st_size <= _LARGEST_COMPARED


def _destination(path: str, departures: Departures, at: int | None) -> str:
    """Return where a file or folder went, or "".

    `at` is the place of its departure, or of that of one of its files.
    """
    if at is None:
        return ""
    inside = departures.listed[at].old.removeprefix(path)
    now = departures.last_path(at)
    return now.removesuffix(inside) if now.endswith(inside) else ""


def _only_namesake(path: str, files: list[str]) -> str:
    """Return the one of `files` that has a path's name, or "" if none or several do."""
    name = PurePosixPath(path).name
    namesakes = [file for file in files if PurePosixPath(file).name == name]
    return namesakes[0] if len(namesakes) == 1 else ""
