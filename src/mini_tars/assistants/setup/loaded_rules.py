"""Which files of rules and notes a client gives its model by itself, so that their facts need not
be told to it.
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
    """One client's way of finding them."""

    files: tuple[str, ...] = ()  # globs, from the repository's root
    on_the_way: tuple[str, ...] = ()  # names, in the folders from the root to the working one
    # a name is passed over where the other file is in its folder
    unless_beside: Mapping[str, str] = {}
    # or where one of these is in the working folder or above it
    unless_around: Mapping[str, tuple[str, ...]] = {}
    most_bytes: int | None = None  # of a file that is loaded whole
    names_anywhere: Callable[[Path], Sequence[str]] = lambda _root: ()  # that its settings choose
    own_folder: Place | None = None  # the user's rules there hold everywhere
    # globs, from that folder, of the files that its model saves memories in
    memory: tuple[str, ...] = ()

    def loads(self, file: Path, root: Path, working: Path) -> bool:
        if not os.path.isfile(file) or self._is_passed_over(file, working):
            return False
        if self.most_bytes and os.path.getsize(file) > self.most_bytes:
            return False
        patterns = [*self.files, *(f"**/{name}" for name in self.names_anywhere(root))]
        return (
            any(globs.cite(patterns, name) for name in cited_as([file], root))
            or (file.name in self.on_the_way and working.is_relative_to(file.parent))
            or bool(self._in_own_folder(file))
        )

    def _is_passed_over(self, file: Path, working: Path) -> bool:
        if (
            file.name in self.unless_beside
            and file.with_name(self.unless_beside[file.name]).exists()
        ):
            return True
        names = self.unless_around.get(file.name, ())
        rivals = (folder / name for folder in (working, *working.parents) for name in names)
        return any(os.path.isfile(rival) and not self._in_own_folder(rival) for rival in rivals)

    def is_memory(self, file: Path) -> bool:
        return any(globs.cite(self.memory, name) for name in self._in_own_folder(file))

    def _in_own_folder(self, file: Path) -> list[str]:
        return (
            cited_as([expand(file.parent) / file.name], expand(self.own_folder()))
            if self.own_folder
            else []
        )


def geminis_names(*settings_files: Path) -> list[str]:
    """Return the names in the first of these files that sets `context.fileName`, or else the
    default one.
    """
    for file in settings_files:
        try:
            settings = json_text.loads(file.read_text("utf-8-sig"))
        except (OSError, ValueError):  # it is missing, or Gemini CLI cannot read it either
            continue
        match settings:
            case {"context": {"fileName": str(name)}}:
                return [name]
            case {"context": {"fileName": list(names)}}:
                return list(map(str, names))
    return ["GEMINI.md"]
