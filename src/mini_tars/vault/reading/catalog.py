"""The vault as it is on disk now: its notes, and the links between them."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from mini_tars.common.text import nfc, shorten
from mini_tars.messages import Message, vault
from mini_tars.vault.notes.note import Note, parse
from mini_tars.vault.notes.resolver import Resolver, name_key
from mini_tars.vault.reading import disk, layout


class Catalog:
    """Read its attributes only inside `current()`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._turn = threading.RLock()
        self._clear()

    def _clear(self) -> None:
        self._watcher = disk.Watcher(self.root)
        self.sources: dict[str, Note] = {}  # notes and canvases, by path
        self.notes: dict[str, Note] = {}
        self.resolver = Resolver(())
        self.outgoing: dict[str, set[str]] = {}
        self.incoming: defaultdict[str, set[str]] = defaultdict(set)
        self.revision = object()  # a new one whenever a note has changed
        self._problems: dict[str, Message] = {}

    @contextmanager
    def current(self) -> Iterator[Self]:
        with self._turn:
            try:
                self._refresh()
            except OSError as error:
                self._clear()
                raise vault.ERROR_UNAVAILABLE(reason=error.strerror) from error
            except BaseException:
                self._clear()  # half a refresh would hide changes from the next one
                raise
            self.layout = layout.load(self.root, has_notes=bool(self.notes))
            yield self

    @property
    def files(self) -> set[str]:
        return self._watcher.files

    @property
    def linked_folders(self) -> list[str]:
        return self._watcher.linked_folders

    def note(self, path: str) -> Note:
        """By its path alone."""
        wanted = nfc(path.removeprefix("./"))
        spelled_otherwise = (note for each, note in self.notes.items() if nfc(each) == wanted)
        if found := self.notes.get(path) or next(spelled_otherwise, None):
            return found
        if problem := self.problem_with(path):
            raise vault.PATH_UNREADABLE(path=path, reason=problem())
        raise vault.UNKNOWN_NOTE(path=shorten(path, 300))

    def problem_with(self, path: str) -> Message | None:
        return self._problems.get(path)

    def problems(self) -> list[tuple[str, Message]]:
        """Paths, each with what is wrong. Templates are not meant to be valid as they are."""
        found = self._problems | dict.fromkeys(self._watcher.closed_folders, vault.PROBLEM_UNREADABLE)
        return sorted((path, problem) for path, problem in found.items() if self.layout.searches(path))

    def unread(self) -> list[str]:
        """Files whose links are not known."""
        return [path for path in self._problems if path not in self.sources] + self._watcher.closed_folders

    def _refresh(self) -> None:
        stale, moved = self._watcher.look()
        changed = {path for path in stale | moved if self._read(path, present=path in self.files and path in stale)}
        if changed:
            self.revision = object()
        if moved:
            self.resolver = Resolver(self.files)
            names = set(map(name_key, moved))
            changed |= {path for path, note in self.sources.items() if not note.linked_names.isdisjoint(names)}
        for path in changed:
            for target in self.outgoing.pop(path, ()):
                self.incoming[target].discard(path)
            if note := self.sources.get(path):
                reached = (self.resolver.follow(link, path) for link in note.links if link.counts)
                self.outgoing[path] = {target for target in reached if target and target != path}
                for target in self.outgoing[path]:
                    self.incoming[target].add(path)

    def _read(self, path: str, *, present: bool) -> bool:
        """Parse the file again if its text differs. Returns whether anything changed."""
        known, note, problem = self.sources.get(path), None, None
        try:
            if present:
                text, encoding = disk.decode(disk.read(self.root / path))
                stray_bytes = not text.isascii() and re.search("[\udc80-\udcff]", text)
                wrong = encoding.codec != "utf-8" or bool(stray_bytes)
                if known and known.text == text and wrong == (known.problem is vault.PROBLEM_ENCODING):
                    return False
                note = parse(path, text, vault.PROBLEM_ENCODING if wrong else None)
                problem = note.problem
        except disk.Unreadable as error:
            problem = error.args[0]
        except OSError as error:
            problem = None if isinstance(error, FileNotFoundError) else vault.PROBLEM_UNREADABLE
        for table in (self.sources, self.notes, self._problems):
            table.pop(path, None)
        if problem:
            self._problems[path] = problem
        if note:
            self.sources[path] = note
            if path.endswith(".md"):
                self.notes[path] = note
        return bool(known or note)
