"""The search index of a vault's passages, kept in step with its catalog, and the texts and weights
that go into it.
"""

import re
from bisect import bisect_left
from collections.abc import Container
from typing import NamedTuple

from mini_tars.search.collection import Collection, Document, Frozen, Weights, Within
from mini_tars.vault.notes.chunks import Chunk
from mini_tars.vault.notes.note import Note, original_of, stem, texts_in
from mini_tars.vault.reading.catalog import Catalog

FIELD_WEIGHTS = {"names": 3.0, "trail": 3.0, "tags": 2.0, "folders": 1.0, "prose": 1.0, "code": 0.5}

_LONGEST_LABEL = 1_000  # characters of names or headings, which every passage repeats
_NAMED_ELSEWHERE = ("tags", "tag", "aliases", "alias")
_MARKUP = '[]()<>|="?'  # never part of a term
_ADDRESS = re.compile(r"://\S+")


def searched_texts(note: Note) -> list[tuple[str, ...]]:
    """Return the texts to index for each chunk in turn, one for each field of `FIELD_WEIGHTS`."""
    named, tags = " ".join(names_of(note))[:_LONGEST_LABEL], " ".join(note.tags)
    folders, values = " ".join(note.path.split("/")[:-1]), property_text(note)
    texts: list[tuple[str, ...]] = []
    for chunk in note.chunks:
        prose, code = _prose_and_code(note, chunk)
        texts.append(
            (
                named,
                chunk.trail[:_LONGEST_LABEL],
                tags,
                folders,
                _in_pieces(f"{values} {prose}"),
                code,
            )
        )
        folders = values = ""  # they go with the opening passage alone
    return texts


def names_of(note: Note) -> list[str]:
    return list(dict.fromkeys((stem(note.path), note.title, *note.aliases)))


def property_text(note: Note) -> str:
    return " ".join(
        texts_in(
            [value for key, value in note.properties.items() if key.lower() not in _NAMED_ELSEWHERE]
        )
    )


def _prose_and_code(note: Note, chunk: Chunk) -> tuple[str, str]:
    text, prose, code, position = note.text, [], [], chunk.prose
    for at in range(max(bisect_left(note.code, (position, 0)) - 1, 0), len(note.code)):
        start, end = note.code[at]
        if start >= chunk.end:
            break
        if end > position:
            prose.append(text[position:start])
            position, start = min(end, chunk.end), max(start, position)
            code.append(text[start:position])
    return " ".join([*prose, text[position : chunk.end]]), " ".join(code)


def _in_pieces(text: str) -> str:
    """Split links and addresses into their parts, which repeat far more often than the whole does.

    That saves work, since the index analyses each distinct run of text once.
    """
    for sign in _MARKUP:
        text = text.replace(sign, " ")
    return _ADDRESS.sub(lambda address: address[0].replace("/", " "), text)


# Passages repeat their words and differ in length far more than facts do, and a long one has some
# synonym by chance.
WEIGHTS = Weights(k1=1.2, b=0.75, synonym=0.35, member=0.35, kind=0.15)
STRUCTURAL = 0.3  # a map's or a daily note's short line would beat the note that it points to
ARCHIVED = 0.4  # and a conflict copy
_PAGE = 2_500  # notes at a time, since Python keeps most of the memory that it once needed

_RAW, _WRITTEN = "raw", "written"  # the index's two shelves: the raw folder, and all other notes


class _Indexed(NamedTuple):
    note: Note
    ids: range  # its passages' ids; none, if it is not searched
    prior: float
    raw: bool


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
        self._notes: dict[str, _Indexed] = {}
        self._passages: dict[int, tuple[Note, Chunk]] = {}
        self._next_id = 0
        self._state: tuple[object, object] = (None, None)

    def catch_up(self) -> None:
        """Index the notes that changed.

        Start afresh if the layout changed or the index is mostly dropped passages.
        """
        catalog, layout = self._catalog, self._catalog.layout
        if self._state == (catalog.revision, layout):
            return
        if self._state[1] != layout or self._collection.is_mostly_dead:
            self._clear()
        self._state = None, None  # if anything below fails, the next call starts again from nothing
        for path in [
            path for path, held in self._notes.items() if catalog.notes.get(path) is not held.note
        ]:
            self._drop(path)
        self._index(
            [
                self._register(catalog.notes[path])
                for path in sorted(catalog.notes.keys() - self._notes.keys())
            ]
        )
        self._state = catalog.revision, layout

    def freeze(self) -> tuple[list[tuple[str, int]], Frozen]:
        """Return the indexed notes, each with its number of passages, and the index in a form that
        can be saved.
        """
        indexed = [held for held in self._notes.values() if held.ids]
        frozen = self._collection.freeze([passage for held in indexed for passage in held.ids])
        return [(held.note.path, len(held.ids)) for held in indexed], frozen

    def thaw(
        self, indexed: list[tuple[str, int]], frozen: Frozen, unchanged: Container[str]
    ) -> None:
        """Restore the index from what `freeze` returned, then index the notes that are not
        `unchanged`.

        Passages are numbered as in an index built from nothing, so that ties fall alike.
        """
        self._clear()
        fresh = {path: self._register(note) for path, note in sorted(self._catalog.notes.items())}
        documents, outdated = list[Document](), list[int]()
        for path, count in indexed:
            if path in unchanged and len(fresh[path].ids) == count:
                documents += _documents(fresh.pop(path), [()] * count)
            else:
                outdated += (spare := self._new_ids(count))
                documents += [Document(passage, (), group=None) for passage in spare]
        self._collection.thaw(frozen, documents)
        self._collection.hide(outdated)
        self._index(list(fresh.values()))
        self._state = self._catalog.revision, self._catalog.layout

    def _index(self, notes: list[_Indexed]) -> None:
        searched = [held for held in notes if held.ids]
        for start in range(0, len(searched), _PAGE):
            page = searched[start : start + _PAGE]
            self._collection.add(
                [each for held in page for each in _documents(held, searched_texts(held.note))]
            )

    def _new_ids(self, count: int) -> range:
        self._next_id += count
        return range(self._next_id - count, self._next_id)

    def _drop(self, path: str) -> None:
        ids = self._notes.pop(path).ids
        self._collection.hide(ids)
        for passage in ids:
            del self._passages[passage]

    def _register(self, note: Note) -> _Indexed:
        prior, raw = self._prior(note), self._catalog.layout.holds("raw", note.path)
        ids = self._new_ids(len(note.chunks) if prior else 0)
        self._notes[note.path] = held = _Indexed(note, ids, prior, raw)
        self._passages.update(
            (passage, (note, chunk)) for passage, chunk in zip(ids, note.chunks, strict=False)
        )
        return held

    def _prior(self, note: Note) -> float:
        layout = self._catalog.layout
        damping = (STRUCTURAL if layout.is_structural(note) else 1) * (
            ARCHIVED if layout.holds("archive", note.path) or original_of(note.path) else 1
        )
        return damping * layout.searches(note.path)


def shelves(include_raw: bool) -> Within:
    """Return the part of the index to search: all of it, or all but the notes in the raw folder."""
    return Within(None if include_raw else frozenset([_WRITTEN]))


def _documents(held: _Indexed, texts: list[tuple[str, ...]]) -> list[Document]:
    shelf = _RAW if held.raw else _WRITTEN
    return [
        Document(passage, own, group=held.note.path, shelf=shelf, prior=held.prior)
        for passage, own in zip(held.ids, texts, strict=True)
    ]
