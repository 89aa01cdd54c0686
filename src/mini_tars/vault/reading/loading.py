"""A vault's first load, from the cache where it can."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mini_tars.messages import Message
from mini_tars.vault.notes.note import Note
from mini_tars.vault.reading.cache import Cache, nothing
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.indexing import NoteIndex

_QUICK_SWITCH = 0.000_2  # seconds


def load(catalog: Catalog, index: NoteIndex) -> None:
    cache = Cache(catalog.root)
    with _as_a_long_job():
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


@contextmanager
def _as_a_long_job() -> Iterator[None]:
    """Other threads get their turn at once, and nothing is collected, since nearly all that is made is kept."""
    usual, was_collecting = sys.getswitchinterval(), gc.isenabled()
    sys.setswitchinterval(_QUICK_SWITCH)
    gc.disable()
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
        if was_collecting:
            gc.enable()
