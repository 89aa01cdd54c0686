"""The catalog of a vault's notes and the links between them, kept in step with the disk."""

import re
import threading
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from mini_tars.common.text import nfc, shorten
from mini_tars.messages import Message, phrases
from mini_tars.vault.notes.note import Note, encoded, original_of, parse
from mini_tars.vault.notes.resolver import Resolver
from mini_tars.vault.reading import disk, layout
from mini_tars.vault.reading.graph import Graph
from mini_tars.vault.reading.hiding import Exclusions

_STRAY_BYTE = re.compile(rb"\xed[\xb2\xb3]")  # how `encoded` spells a byte that was not UTF-8

Recall = Callable[[str, bytes, Message | None], Note | None]  # stands in for `parse`, where it can

_PROBLEM_UNREADABLE = Message("it cannot be read")


class Catalog:
    """A vault's parsed notes, link graph, layout and file problems.

    What the user hides is in `hidden` alone. Read its attributes only inside `current()`.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.exclusions = Exclusions()
        self._lock = threading.RLock()
        self._clear()

    def _clear(self) -> None:
        self._watcher = disk.Watcher(self.root)
        self.sources: dict[str, Note] = {}  # notes, canvases and bases, by path
        self.notes: dict[str, Note] = {}
        self.hidden: dict[str, Note] = {}  # only to refuse them by name, and to mind their links
        self.graph = Graph(self.sources)
        self.revision = object()  # a new one whenever a note has changed
        self._problems: dict[str, Message] = {}
        self._cut_from: dict[str, Note] = {}  # what each note that has been cut short was before

    @contextmanager
    def current(self, parsed_before: Recall | None = None) -> Iterator[Self]:
        """Lock the catalog, and yield it once the changed files and the layout are read again."""
        with self._lock:
            try:
                self._refresh(parsed_before)
            except OSError as error:
                self._clear()
                raise phrases.ERROR_UNAVAILABLE(reason=error.strerror) from error
            except BaseException:
                self._clear()  # half a refresh would hide changes from the next one
                raise
            self.layout = layout.load(self.root, ChainMap(self.notes, self.hidden))
            yield self

    @property
    def resolver(self) -> Resolver:
        return self.graph.resolver

    @property
    def files(self) -> set[str]:
        return self._watcher.files

    @property
    def linked_folders(self) -> list[str]:
        return self._shown_folders(self._watcher.linked_folders)

    def _shown_folders(self, folders: list[str]) -> list[str]:
        return [folder for folder in folders if not self.exclusions.cover(f"{folder}/")]

    def is_hidden(self, path: str) -> bool:
        """Tell whether the user hides the file at `path`, which may be of any kind."""
        return path in self.hidden or self.exclusions.cover(path)

    def refuse_if_hidden(self, path: str, asked_as: str) -> None:
        """Refuse a note that the user hides, or a conflict copy of one."""
        for candidate in (path, original_of(path) or path):
            note = self.hidden.get(candidate)
            text = note.text if note else ""
            refusal = self.exclusions.refusal(candidate, text, asked_as=asked_as)
            if refusal:
                raise refusal

    def note(self, path: str) -> Note:
        """Return the note at `path`, or refuse the path. Names and aliases are not tried."""
        if path in self.notes:
            return self.notes[path]
        wanted = nfc(path.removeprefix("./"))
        for path_on_disk, note in self.notes.items():
            if nfc(path_on_disk) == wanted:
                return note
        self.refuse_if_hidden(path, path)
        problem = self.problem_with(path)
        if problem:
            raise phrases.PATH_UNREADABLE(path=path, reason=problem())
        raise phrases.UNKNOWN_NOTE(path=shorten(path, 300))

    def last_whole(self, path: str) -> str:
        """Return a note's text, or "" for an unknown note.

        An editor that saves in place first empties the file. So while a note is only the start of
        what it was, this gives that earlier text.
        """
        note = self._cut_from.get(path) or self.sources.get(path)
        return note.text if note else ""

    def problem_with(self, path: str) -> Message | None:
        return self._problems.get(path)

    def problems(self) -> list[tuple[str, Message]]:
        """Return the paths that have a problem, each with it.

        Templates are left out, since they need not be valid.
        """
        of_folders = dict.fromkeys(self._closed_folders, _PROBLEM_UNREADABLE)
        problems = self._problems | of_folders
        return [(path, problems[path]) for path in sorted(problems) if self.layout.searches(path)]

    def unread(self) -> list[str]:
        """Return the files and folders that could not be read, whose links are thus not known."""
        unread_files = [path for path in self._problems if path not in self.sources]
        return unread_files + self._closed_folders

    @property
    def _closed_folders(self) -> list[str]:
        return self._shown_folders(self._watcher.closed_folders)

    def _refresh(self, parsed_before: Recall | None) -> None:
        exclusions = self.exclusions.read_again(self.root)
        if exclusions != self.exclusions:
            self.exclusions = exclusions
            self._clear()

        stale, came_or_went = self._watcher.look()
        for path in stale | came_or_went:
            known = self.sources.get(path)
            note, problem = None, None  # if it is not stale, it is gone or is an attachment
            if path in stale:
                note, problem = self._read(path, known, parsed_before)
            self._problems.pop(path, None)
            self.hidden.pop(path, None)
            if note and exclusions.refusal(path, note.text):
                self.hidden[path] = note
                note = None
            if problem and not self.is_hidden(path):
                self._problems[path] = problem
            if note is not known:
                self._replace(path, known, note)
        if stale and self.hidden:
            self._hide_conflict_copies()
        if came_or_went:
            self.graph.set_files(self.files)

    def _hide_conflict_copies(self) -> None:
        """Hide the copies of hidden notes, which may be from before they were marked."""
        for path, note in list(self.sources.items()):
            if original_of(path) in self.hidden:
                self._replace(path, note, None)
                self._problems.pop(path, None)
                self.hidden[path] = note

    def _replace(self, path: str, old: Note | None, new: Note | None) -> None:
        whole = self._cut_from.pop(path, old)
        if whole and new and disk.is_cut_short(new.text, whole.text):
            self._cut_from[path] = whole
        self.sources.pop(path, None)
        self.notes.pop(path, None)
        if new:
            self.sources[path] = new
            if path.endswith(".md"):
                self.notes[path] = new
        self.graph.replace(path, old, new)
        self.revision = object()

    def _read(
        self, path: str, known: Note | None, parsed_before: Recall | None
    ) -> tuple[Note | None, Message | None]:
        """Return the note, parsed again only if its text differs, and what is wrong with it."""
        try:
            text, encoding = disk.decode(disk.read(f"{self.root}/{path}"))
        except disk.Unreadable as error:
            return None, error.args[0]
        except FileNotFoundError:
            return None, None
        except OSError:
            return None, _PROBLEM_UNREADABLE

        data = encoded(text)
        is_foreign = encoding.codec != "utf-8" or bool(_STRAY_BYTE.search(data))
        if known and known.data == data:
            was_foreign = known.problem is phrases.PROBLEM_ENCODING
            if is_foreign == was_foreign:
                return known, known.problem

        problem = phrases.PROBLEM_ENCODING if is_foreign else None
        note = parsed_before(path, data, problem) if parsed_before else None
        if not note:
            note = parse(path, text, problem)
        return note, note.problem
