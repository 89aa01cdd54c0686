"""Which files of rules and notes a client gives its model by itself.

Their facts need not be told to it.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mini_tars.assistants.setup import json_text
from mini_tars.common import globs
from mini_tars.common.paths import cited_as, expand

Place = Callable[[], Path]  # asked each time, since variables can move it


class Rules(NamedTuple):
    """One client's way of finding its files of rules and notes."""

    files: tuple[str, ...] = ()  # globs, from the repository's root
    on_the_way: tuple[str, ...] = ()  # names, in the folders from the root to the working one
    # A name is passed over where the other file is in its folder.
    unless_beside: Mapping[str, str] = {}
    # A name is passed over where one of the other files is in the working folder or above it.
    unless_around: Mapping[str, tuple[str, ...]] = {}
    most_bytes: int | None = None  # of a file that is loaded whole
    names_anywhere: Callable[[Path], Sequence[str]] = lambda _root: ()  # that its settings choose
    own_folder: Place | None = None  # the user's rules there hold everywhere
    memory: tuple[str, ...] = ()  # globs, from that folder, of where its model saves memories

    def loads(self, file: Path, root: Path, working: Path) -> bool:
        """Tell whether the client loads all of a file, at work in this folder of a repository."""
        if not os.path.isfile(file) or self._is_passed_over(file, working):
            return False
        if self.most_bytes and os.path.getsize(file) > self.most_bytes:
            return False
        anywhere = [f"**/{name}" for name in self.names_anywhere(root)]
        patterns = [*self.files, *anywhere]
        if any(globs.any_covers(patterns, name) for name in cited_as([file], root)):
            return True
        if file.name in self.on_the_way and working.is_relative_to(file.parent):
            return True
        return bool(self._name_in_own_folder(file))

    def _is_passed_over(self, file: Path, working: Path) -> bool:
        sibling = self.unless_beside.get(file.name)
        if sibling and file.with_name(sibling).exists():
            return True
        for name in self.unless_around.get(file.name, ()):
            for folder in (working, *working.parents):
                rival = folder / name
                if os.path.isfile(rival) and not self._name_in_own_folder(rival):
                    return True
        return False

    def is_memory(self, file: Path) -> bool:
        """Tell whether a file is one that the client's model saves memories in."""
        name = self._name_in_own_folder(file)
        return name is not None and globs.any_covers(self.memory, name)

    def _name_in_own_folder(self, file: Path) -> str | None:
        """Return a file's path from the client's own folder, or None if it lies elsewhere."""
        if not self.own_folder:
            return None
        unfollowed = expand(file.parent) / file.name  # the file itself may be a link
        names = cited_as([unfollowed], expand(self.own_folder()))
        return names[0] if names else None


def geminis_names(*settings_files: Path) -> list[str]:
    """Return the `context.fileName` of the first of these files that sets it, or the default."""
    for file in settings_files:
        try:
            settings = json_text.loads(file.read_text("utf-8-sig"))
        except (OSError, ValueError):  # it is missing, or Gemini CLI cannot read it either
            continue
        match settings:
            case {"context": {"fileName": str(name)}}:
                return [name]
            case {"context": {"fileName": list(names)}}:
                return [str(name) for name in names]
    return ["GEMINI.md"]
