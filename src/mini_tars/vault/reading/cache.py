"""The cache of a vault's parsed notes and their index, so that a start need not redo them.

It is a zip of plain arrays and JSON in the user's cache folder, with checksums and no pickles. It
only saves work: a note is taken from it if the file's bytes are the same, and a cache that cannot
be read or written is skipped.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mini_tars import __version__
from mini_tars.common import files
from mini_tars.messages import Message, phrases
from mini_tars.search.collection import Frozen
from mini_tars.vault.notes.chunks import Chunk
from mini_tars.vault.notes.note import Note
from mini_tars.vault.reading import disk
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.indexing import NoteIndex

_FORMAT = 2  # raise it when parsing or analysis changes between two releases
_WRITTEN_BY = [_FORMAT, __version__, *sys.version_info[:2]]  # Python brings its own Unicode tables


class Saved(NamedTuple):
    """The contents of a cache file: the parsed notes and their index."""

    records: dict[str, list[Any]]  # by path, as `_record` gives them
    # The notes in `frozen`, in its order, each with its number of passages.
    indexed: list[tuple[str, int]]
    frozen: Frozen | None

    def take_note(self, path: str, data: bytes, problem: Message | None) -> Note | None:
        """Take out the saved note, as `parse` would give it.

        Returns None unless it was parsed from this very text.
        """
        record = self.records.pop(path, None)
        if not record or record[0] != _digest(data, problem):
            return None
        _, body, properties, title, tags, aliases, targets, code, chunks, has_broken_yaml = record
        if has_broken_yaml and not problem:
            problem = phrases.PROBLEM_YAML
        return Note(
            path=path,
            data=data,
            body=body,
            properties=properties,
            title=title,
            tags=tuple(tags),
            aliases=tuple(aliases),
            targets=tuple(map(sys.intern, targets)),
            code=tuple(map(tuple, code)),
            chunks=tuple(map(Chunk._make, chunks)),
            problem=problem,
        )


def _nothing_saved() -> Saved:
    return Saved({}, [], None)


class Cache:
    """The cache file of one vault."""

    def __init__(self, root: Path) -> None:
        self._file = disk.cache_files(root).notes
        real_file = Path(os.path.realpath(self._file))
        self._is_in_the_vault = real_file.is_relative_to(os.path.realpath(root))

    def read(self) -> Saved:
        """Return what is saved: nothing, if the file is missing, damaged or another version's."""
        try:
            with open(self._file, "rb") as file:
                arrays = dict(np.load(file, allow_pickle=False))
            written_by, indexed, terms = _unpacked(arrays.pop("about"))
            if written_by != _WRITTEN_BY:
                return _nothing_saved()
            records = _unpacked(arrays.pop("notes"))
        except Exception:  # a damaged file raises many kinds of error
            return _nothing_saved()
        return Saved(records, indexed, Frozen(terms, arrays))

    def write(self, notes: Iterable[Note], indexed: list[tuple[str, int]], index: Frozen) -> None:
        """Save the notes and their index, unless the file would lie in the vault."""
        if self._is_in_the_vault:
            return
        records = {note.path: _record(note) for note in notes}
        arrays: dict[str, Any] = {
            "notes": _packed(records),
            "about": _packed([_WRITTEN_BY, indexed, index.terms]),
            **index.arrays,
        }
        with suppress(OSError):  # without a cache, the next start is only slower
            self._replace_file(arrays)

    def _replace_file(self, arrays: dict[str, Any]) -> None:
        folder = self._file.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # What is there is a half-written file, or a cache that may hold a deleted note.
        for old in folder.iterdir():
            old.unlink(missing_ok=True)
        unfinished = files.temporary_beside(self._file)
        files.create(unfinished)
        with open(unfinished, "r+b") as file:
            np.savez(file, **arrays)
        os.replace(unfinished, self._file)


def _packed(value: object) -> Any:
    """Return a value's JSON as an array of bytes."""
    text = json.dumps(value, separators=(",", ":"), check_circular=False)
    return np.frombuffer(text.encode(), np.uint8)


def _unpacked(array: Any) -> Any:
    return json.loads(array.tobytes())


def _record(note: Note) -> list[Any]:
    """Return what is saved of a note, in the order that `Saved.take_note` reads."""
    has_broken_yaml = note.problem is phrases.PROBLEM_YAML
    return [
        _digest(note.data, note.problem),
        note.body,
        note.properties,
        note.title,
        note.tags,
        note.aliases,
        note.targets,
        note.code,
        note.chunks,
        has_broken_yaml,
    ]


def _digest(data: bytes, problem: Message | None) -> str:
    """Return the digest of a note's text, marked if its file is not valid UTF-8.

    A foreign encoding is reported in place of broken YAML, so the same text in UTF-8 is another
    note.
    """
    mark = "*" if problem is phrases.PROBLEM_ENCODING else ""
    return hashlib.sha256(data).hexdigest()[:32] + mark


def load(catalog: Catalog, index: NoteIndex) -> None:
    """Fill the catalog and the index through the cache, and rewrite it if any note changed."""
    cache = Cache(catalog.root)
    saved = cache.read()
    saved_count = len(saved.records)
    unchanged: set[str] = set()

    def parsed_before(path: str, data: bytes, problem: Message | None) -> Note | None:
        note = saved.take_note(path, data, problem)
        if note:
            unchanged.add(path)
        return note

    with catalog.current(parsed_before):
        unchanged -= catalog.hidden.keys()
        if saved.frozen:
            index.thaw(saved.indexed, saved.frozen, unchanged)
        else:
            index.catch_up()
        saved = _nothing_saved()  # or its memory would be held while the new one is made
        is_up_to_date = saved_count == len(unchanged) == len(catalog.sources)
        if not is_up_to_date:
            indexed, frozen = index.freeze()
            cache.write(catalog.sources.values(), indexed, frozen)
