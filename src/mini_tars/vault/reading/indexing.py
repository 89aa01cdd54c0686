"""The search index of a vault's passages, and the texts and weights that go into it."""

import re
from bisect import bisect_left
from collections.abc import Container
from typing import NamedTuple

from mini_tars.search.collection import Collection, Document, Frozen, Weights, Within
from mini_tars.vault.notes.chunks import Chunk
from mini_tars.vault.notes.note import Note, original_of, stem, texts_in
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.layout import Layout

FIELD_WEIGHTS = {"names": 3.0, "trail": 3.0, "tags": 2.0, "folders": 1.0, "prose": 1.0, "code": 0.5}
# Passages repeat their words and differ in length far more than facts do, and a long one has some
# synonym by chance.
WEIGHTS = Weights(k1=1.2, b=0.75, synonym=0.35, member=0.35, kind=0.15)

# What the scores of some notes are multiplied by.
STRUCTURAL = 0.3  # a map's or a daily note's short line would beat the note that it points to
ARCHIVED = 0.4  # also for a conflict copy

# The index's two shelves.
_RAW = "raw"  # the notes in the raw folder
_WRITTEN = "written"  # all other notes

_BATCH = 2_500  # notes at a time, since Python keeps most of the memory that it once needed
_LONGEST_LABEL = 1_000  # characters of names or headings, which every passage repeats
_INDEXED_APART = ("tags", "tag", "aliases", "alias")  # properties that go into other fields
_MARKUP = '[]()<>|="?'  # never part of a term
_ADDRESS = re.compile(r"://\S+")


def searched_texts(note: Note) -> list[tuple[str, ...]]:
    """Return the texts to index for each chunk in turn, one for each field of `FIELD_WEIGHTS`."""
    names = " ".join(names_of(note))[:_LONGEST_LABEL]
    tags = " ".join(note.tags)
    folders = " ".join(note.path.split("/")[:-1])
    properties = property_text(note)
    texts: list[tuple[str, ...]] = []
    for chunk in note.chunks:
        trail = chunk.trail[:_LONGEST_LABEL]
        prose, code = _prose_and_code(note, chunk)
        prose = _in_pieces(f"{properties} {prose}")
        texts.append((names, trail, tags, folders, prose, code))
        folders = properties = ""  # they go with the opening passage alone
    return texts


def names_of(note: Note) -> list[str]:
    """Return a note's file name, title and aliases, each once."""
    return list(dict.fromkeys((stem(note.path), note.title, *note.aliases)))


def property_text(note: Note) -> str:
    """Return the values of a note's properties as one text, without its tags and aliases."""
    values = [value for key, value in note.properties.items() if key.lower() not in _INDEXED_APART]
    return " ".join(texts_in(values))


def _prose_and_code(note: Note, chunk: Chunk) -> tuple[str, str]:
    """Return a chunk's text after its heading, parted into prose and code blocks."""
    text = note.text
    prose = []
    code = []
    position = chunk.prose
    # The last block that starts before the chunk may reach into it.
    first_block = max(bisect_left(note.code, (position, 0)) - 1, 0)
    for index in range(first_block, len(note.code)):
        block_start, block_end = note.code[index]
        if block_start >= chunk.end:
            break
        if block_end <= position:
            continue
        start = max(block_start, position)
        end = min(block_end, chunk.end)
        prose.append(text[position:start])
        code.append(text[start:end])
        position = end
    prose.append(text[position : chunk.end])
    return " ".join(prose), " ".join(code)


def _in_pieces(text: str) -> str:
    """Split links and addresses into their parts, which repeat far more often than the whole does.

    That saves work, since the index analyses each distinct run of text once.
    """
    for sign in _MARKUP:
        text = text.replace(sign, " ")
    return _ADDRESS.sub(lambda address: address[0].replace("/", " "), text)


class _Entry(NamedTuple):
    """What the index knows of one note."""

    note: Note
    ids: range  # its passages' ids; none, if it is not searched
    prior: float  # what its scores are multiplied by
    is_raw: bool


class NoteIndex:
    """The search index of the passages of a catalog's notes. Use it inside `catalog.current()`.

    It holds a `Collection`, the ids of each note's passages, and the note and chunk of each id. It
    starts empty or from the cache (`thaw`), `catch_up` updates it before each search, and `freeze`
    exports it for the cache.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._clear()

    def _clear(self) -> None:
        self._collection = Collection(tuple(FIELD_WEIGHTS.values()), WEIGHTS)
        self._entries: dict[str, _Entry] = {}  # by path
        self._passages: dict[int, tuple[Note, Chunk]] = {}  # by id
        self._next_id = 0
        # The catalog's revision and layout that the index is up to date with.
        self._revision: object = None
        self._layout: Layout | None = None

    def catch_up(self) -> None:
        """Index the notes that changed.

        It starts afresh if the layout changed or the index is mostly dropped passages.
        """
        catalog = self._catalog
        has_the_same_layout = self._layout == catalog.layout
        if has_the_same_layout and self._revision is catalog.revision:
            return
        if not has_the_same_layout or self._collection.is_mostly_dead:
            self._clear()
        self._layout = None  # if anything below fails, the next call starts again from nothing

        for path, entry in list(self._entries.items()):
            if catalog.notes.get(path) is not entry.note:
                self._drop(path)
        new_paths = sorted(catalog.notes.keys() - self._entries.keys())
        self._index([self._register(catalog.notes[path]) for path in new_paths])
        self._mark_up_to_date()

    def freeze(self) -> tuple[list[tuple[str, int]], Frozen]:
        """Return each indexed note's path and number of passages, and the index, fit for saving."""
        indexed = []
        ids: list[int] = []
        for path, entry in self._entries.items():
            if entry.ids:
                indexed.append((path, len(entry.ids)))
                ids += entry.ids
        return indexed, self._collection.freeze(ids)

    def thaw(
        self, indexed: list[tuple[str, int]], frozen: Frozen, unchanged: Container[str]
    ) -> None:
        """Restore the index from what `freeze` returned, and index the notes not `unchanged`.

        Passages are numbered as in an index built from nothing, so that ties fall alike.
        """
        self._clear()
        notes = self._catalog.notes
        to_index = {path: self._register(notes[path]) for path in sorted(notes)}
        documents: list[Document] = []
        outdated: list[int] = []
        for path, count in indexed:
            if path in unchanged and len(to_index[path].ids) == count:
                documents += _documents(to_index.pop(path), texts=[()] * count)
            else:  # its saved passages get spare ids, by which they are then hidden
                spare_ids = self._new_ids(count)
                outdated += spare_ids
                documents += [Document(spare_id, (), group=None) for spare_id in spare_ids]
        self._collection.thaw(frozen, documents)
        self._collection.hide(outdated)
        self._index(list(to_index.values()))
        self._mark_up_to_date()

    def _mark_up_to_date(self) -> None:
        self._revision = self._catalog.revision
        self._layout = self._catalog.layout

    def _index(self, entries: list[_Entry]) -> None:
        searched = [entry for entry in entries if entry.ids]
        for start in range(0, len(searched), _BATCH):
            documents = []
            for entry in searched[start : start + _BATCH]:
                documents += _documents(entry, searched_texts(entry.note))
            self._collection.add(documents)

    def _new_ids(self, count: int) -> range:
        first = self._next_id
        self._next_id += count
        return range(first, self._next_id)

    def _drop(self, path: str) -> None:
        ids = self._entries.pop(path).ids
        self._collection.hide(ids)
        for passage_id in ids:
            del self._passages[passage_id]

    def _register(self, note: Note) -> _Entry:
        """Give a note an entry, and its passages their ids. Their words are not yet indexed."""
        layout = self._catalog.layout
        prior = _prior(note, layout)
        chunks = note.chunks if prior else ()
        ids = self._new_ids(len(chunks))
        for passage_id, chunk in zip(ids, chunks, strict=True):
            self._passages[passage_id] = (note, chunk)
        entry = _Entry(note, ids, prior, is_raw=layout.holds("raw", note.path))
        self._entries[note.path] = entry
        return entry


def shelves(*, include_raw: bool) -> Within:
    """Return the part of the index to search: all of it, or all but the notes in the raw folder."""
    return Within(None if include_raw else frozenset([_WRITTEN]))


def _prior(note: Note, layout: Layout) -> float:
    """Return what a note's scores are multiplied by, which is 0 if it is not searched."""
    if not layout.searches(note.path):
        return 0
    prior: float = 1
    if layout.is_structural(note):
        prior *= STRUCTURAL
    if layout.holds("archive", note.path) or original_of(note.path):
        prior *= ARCHIVED
    return prior


def _documents(entry: _Entry, texts: list[tuple[str, ...]]) -> list[Document]:
    shelf = _RAW if entry.is_raw else _WRITTEN
    return [
        Document(passage_id, fields, group=entry.note.path, shelf=shelf, prior=entry.prior)
        for passage_id, fields in zip(entry.ids, texts, strict=True)
    ]
