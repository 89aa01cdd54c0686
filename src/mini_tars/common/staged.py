"""What git's index has: tracked files, those that a sparse checkout leaves out, and submodules."""

from bisect import bisect_left
from operator import attrgetter
from typing import NamedTuple

from mini_tars.common.text import nfc
from mini_tars.common.working_tree import WorkingTree

_SUBMODULE = "160000"  # as a mode
_LEFT_OUT = "S"  # as a tag


class Entry(NamedTuple):
    path: str
    blob: str
    is_left_out: bool  # of a sparse checkout


class Staged(NamedTuple):
    entries: list[Entry]  # by path
    submodules: list[str]

    @staticmethod
    def read(tree: WorkingTree) -> "Staged | None":
        """Read the index, or return None if git did not answer."""
        listed = tree.git("ls-files", "-z", "-t", "--stage")
        if listed.status != 0:
            return None
        entries = []
        submodules = []
        for line in nfc(listed.output).split("\0")[:-1]:
            details, _, path = line.partition("\t")
            tag, mode, blob, _ = details.split()
            entries.append(Entry(path, blob, is_left_out=tag == _LEFT_OUT))
            if mode == _SUBMODULE:
                submodules.append(path)
        return Staged(sorted(entries), submodules)

    def at(self, path: str) -> list[Entry]:
        """Return a file's entry, or those below a folder. "" is the root."""
        if not path:
            return self.entries
        of_the_file = self._between(path, f"{path}\0")
        if of_the_file:
            return of_the_file
        return self._between(f"{path}/", f"{path}0")  # "0" sorts just after "/"

    def _between(self, first: str, beyond: str) -> list[Entry]:
        start = bisect_left(self.entries, first, key=attrgetter("path"))
        stop = bisect_left(self.entries, beyond, key=attrgetter("path"))
        return self.entries[start:stop]
