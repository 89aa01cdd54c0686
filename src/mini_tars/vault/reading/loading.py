"""A vault's first load, from the cache where it can."""

from mini_tars.messages import Message
from mini_tars.vault.notes.note import Note
from mini_tars.vault.reading.cache import Cache, nothing
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.indexing import NoteIndex


def load(catalog: Catalog, index: NoteIndex) -> None:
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
