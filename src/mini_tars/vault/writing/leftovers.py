"""Finding what a move breaks and cannot rewrite: queries, HTML and Obsidian's settings, which are
not links.
"""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from mini_tars.common.text import nfc
from mini_tars.vault.notes.markdown import Markdown
from mini_tars.vault.notes.note import Note
from mini_tars.vault.reading import layout
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.writing.relinking import Move

_QUERY_BLOCK = r"(?:```|~~~)[ \t]*(?:dataview|tasks|query|base)"
_INLINE_QUERY = r"`\$?=[^`\n]+`"
_ADDRESS = r"""\b(?:src|href)=["']([^"'#\n]+)"""
_ANY_OF_THEM = re.compile(f"{_QUERY_BLOCK}|{_INLINE_QUERY}|{_ADDRESS}".encode())
_NAME = re.compile(r'\[\[([^\[\]|#\n]+)|"([^"\n]+)"')


def after_move(catalog: Catalog, move: Move) -> list[str]:
    """Return each such place as `path:line`, or as a settings file's path."""
    places = []
    for path, note in sorted(catalog.notes.items()):
        for position in (
            sorted(_broken_in(note, catalog, move)) if _ANY_OF_THEM.search(note.data) else ()
        ):
            line = note.text.count("\n", 0, position) + 1
            places.append(f"{move.new if path == move.old else path}:{line}")
    return places + layout.settings_that_name(catalog.root, move.old)


def _broken_in(note: Note, catalog: Catalog, move: Move) -> Iterator[int]:
    text, future = note.text, move.new if note.path == move.old else note.path
    queries = [
        span for span in note.code if re.search(_QUERY_BLOCK, text[slice(*span)].partition("\n")[0])
    ]
    for start, end in (*queries, *(found.span() for found in re.finditer(_INLINE_QUERY, text))):
        for found in _NAME.finditer(text, start, end):
            target = (found[1] or found[2]).strip()
            meant_it = move.before.resolve(target, note.path, strict=True) == move.old
            if meant_it and move.after.resolve(target, future, strict=True) != move.new:
                yield found.start()
    for found in re.finditer(_ADDRESS, Markdown(text, note.body).outside_code):
        before, after = (_beside(source, unquote(found[1])) for source in (note.path, future))
        if before in catalog.files and after != (move.new if before == move.old else before):
            yield found.start()


def _beside(source: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), nfc(address)))
