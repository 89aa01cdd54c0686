"""The graph of links between notes.

Links are resolved only when they are asked for, since most never are.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from mini_tars.vault.notes.note import Note
from mini_tars.vault.notes.resolver import Resolver, name_key, target_name


class Graph:
    def __init__(self, sources: Mapping[str, Note]) -> None:
        """Start an empty graph.

        `sources` is the catalog's own table, whose every change must be told to `replace`.
        """
        self._sources = sources
        self.resolver = Resolver(())
        self._holders: dict[str, list[str]] = {}  # the paths of the notes that have each target
        # by the name that they end in
        self._targets: defaultdict[str, list[str]] = defaultdict(list)
        self._incoming: dict[str, frozenset[str]] = {}

    def replace(self, path: str, old: Note | None, new: Note | None) -> None:
        if old and new and old.targets == new.targets:
            return
        self._incoming.clear()
        for target in old.targets if old else ():
            self._holders[target].remove(path)
        for target in new.targets if new else ():
            if target not in self._holders:
                self._holders[target] = []
                self._targets[target_name(target)].append(target)
            self._holders[target].append(path)

    def set_files(self, files: Iterable[str]) -> None:
        self.resolver = Resolver(files)
        self._incoming.clear()

    def outgoing(self, path: str) -> set[str]:
        reached = (self.resolver.reach(target, path) for target in self._sources[path].targets)
        return {other for other in reached if other and other != path}

    def incoming(self, path: str) -> frozenset[str]:
        if path not in self._incoming:
            self._incoming[path] = frozenset(
                source
                for target in self._targets.get(name_key(path), ())
                for source in self._holders[target]
                if source != path and self.resolver.reach(target, source) == path
            )
        return self._incoming[path]

    def neighbours(self, path: str) -> set[str]:
        return self.outgoing(path) | self.incoming(path)
