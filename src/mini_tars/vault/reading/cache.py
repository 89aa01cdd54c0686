"""The cache of a vault's parsed notes and their index, which a start loads so that it need not redo
them.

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

_FORMAT = 1  # raise it when parsing or analysis changes between two releases
_WRITTEN_BY = [_FORMAT, __version__, *sys.version_info[:2]]  # Python brings its own Unicode tables


class Saved(NamedTuple):
    """The contents of a cache file: the parsed notes and their index."""

    records: dict[str, list[Any]]  # by path; each starts with the digest of the note's text
    # the notes in `frozen`, in its order, each with its number of passages
    indexed: list[tuple[str, int]]
    frozen: Frozen | None

    def note(self, path: str, data: bytes, problem: Message | None) -> Note | None:
        """Take out the saved note, as `parse` would give it.

        Return None unless it was parsed from this very text.
        """
        record = self.records.pop(path, None)
        if not record or record[0] != _digest(data, problem):
            return None
        _, body, properties, title, tags, aliases, targets, code, chunks, is_broken = record
        return Note(
            path,
            data,
            body,
            properties,
            title,
            tuple(tags),
            tuple(aliases),
            tuple(map(sys.intern, targets)),
            tuple(map(tuple, code)),
            tuple(map(Chunk._make, chunks)),
            problem or (phrases.PROBLEM_YAML if is_broken else None),
        )


def nothing() -> Saved:
    return Saved({}, [], None)


class Cache:
    def __init__(self, root: Path) -> None:
        self._file = disk.cache_files(root).notes
        self._is_in_the_vault = Path(os.path.realpath(self._file)).is_relative_to(
            os.path.realpath(root)
        )

    def read(self) -> Saved:
        # a damaged file raises many kinds of error
        with suppress(Exception), open(self._file, "rb") as file:
            arrays = dict(np.load(file, allow_pickle=False))
            written_by, indexed, terms = json.loads(arrays.pop("about").tobytes())
            if written_by == _WRITTEN_BY:
                records = json.loads(arrays.pop("notes").tobytes())
                return Saved(records, indexed, Frozen(terms, arrays))
        return nothing()

    def write(self, notes: Iterable[Note], indexed: list[tuple[str, int]], index: Frozen) -> None:
        if self._is_in_the_vault:
            return
        records = {note.path: _record(note) for note in notes}
        arrays: dict[str, Any] = {
            "notes": _packed(records),
            "about": _packed([_WRITTEN_BY, indexed, index.terms]),
        }
        arrays |= index.arrays
        unfinished = files.temporary_beside(self._file)
        with suppress(OSError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # a half-written file, or a cache that may hold a deleted note
            for old in self._file.parent.iterdir():
                old.unlink(missing_ok=True)
            files.create(unfinished)
            with open(unfinished, "r+b") as file:
                np.savez(file, **arrays)
            os.replace(unfinished, self._file)


def _packed(value: object) -> Any:
    return np.frombuffer(
        json.dumps(value, separators=(",", ":"), check_circular=False).encode(), np.uint8
    )


def _record(note: Note) -> list[Any]:
    parts = (
        note.body,
        note.properties,
        note.title,
        note.tags,
        note.aliases,
        note.targets,
        note.code,
        note.chunks,
    )
    return [_digest(note.data, note.problem), *parts, note.problem is phrases.PROBLEM_YAML]


def _digest(data: bytes, problem: Message | None) -> str:
    """Return the digest of a note's text, marked if its file is not valid UTF-8.

    A foreign encoding is reported in place of broken YAML, so the same text in UTF-8 is another
    note.
    """
    return hashlib.sha256(data).hexdigest()[:32] + (
        "*" if problem is phrases.PROBLEM_ENCODING else ""
    )


def load(catalog: Catalog, index: NoteIndex) -> None:
    """Fill the catalog and the index, reusing what the cache holds, then rewrite the cache if any
    note changed.
    """
    cache = Cache(catalog.root)
    saved, unchanged = cache.read(), set[str]()
    were_saved = len(saved.records)

    def parsed_before(path: str, data: bytes, problem: Message | None) -> Note | None:
        if note := saved.note(path, data, problem):
            unchanged.add(path)
        return note

    with catalog.current(parsed_before):
        if saved.frozen:
            index.thaw(saved.indexed, saved.frozen, unchanged)
        else:
            index.catch_up()
        saved = nothing()  # or its memory would be held while the new one is made
        if not were_saved == len(unchanged) == len(catalog.sources):
            cache.write(catalog.sources.values(), *index.freeze())
