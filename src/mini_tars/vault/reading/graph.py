"""The graph of links between notes.

Links are resolved only when they are asked for, since most never are.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from mini_tars.vault.notes.note import Note
from mini_tars.vault.notes.resolver import Resolver, name_key, target_name


class Graph:
    """The links between the notes in `sources`. It starts empty.

    `sources` is the catalog's own table, whose every change must be told to `replace`.
    """

    def __init__(self, sources: Mapping[str, Note]) -> None:
        self._sources = sources
        self.resolver = Resolver(())
        self._holders: dict[str, list[str]] = {}  # the paths of the notes that have each target
        self._targets_by_name: defaultdict[str, list[str]] = defaultdict(list)
        self._incoming: dict[str, frozenset[str]] = {}  # kept until a link or a file changes

    def replace(self, path: str, old: Note | None, new: Note | None) -> None:
        """Take note that a note was added, changed or removed."""
        old_targets = old.targets if old else ()
        new_targets = new.targets if new else ()
        if old and new and old_targets == new_targets:
            return
        self._incoming.clear()
        for target in old_targets:
            self._holders[target].remove(path)
        for target in new_targets:
            if target not in self._holders:
                self._holders[target] = []
                self._targets_by_name[target_name(target)].append(target)
            self._holders[target].append(path)

    def set_files(self, files: Iterable[str]) -> None:
        """Set the files that links can lead to."""
        self.resolver = Resolver(files)
        self._incoming.clear()

    def outgoing(self, path: str) -> set[str]:
        """Return the other files that a note links to."""
        reached = (self.resolver.reach(target, path) for target in self._sources[path].targets)
        return {file for file in reached if file and file != path}

    def incoming(self, path: str) -> frozenset[str]:
        """Return the other notes that link to a file."""
        if path not in self._incoming:
            self._incoming[path] = frozenset(self._sources_linking_to(path))
        return self._incoming[path]

    def _sources_linking_to(self, path: str) -> Iterator[str]:
        for target in self._targets_by_name.get(name_key(path), ()):
            for source in self._holders[target]:
                if source != path and self.resolver.reach(target, source) == path:
                    yield source

    def neighbours(self, path: str) -> set[str]:
        return self.outgoing(path) | self.incoming(path)
