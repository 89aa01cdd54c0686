"""Finding what a move breaks and cannot rewrite: queries, HTML and Obsidian's settings."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from mini_tars.common.text import nfc
from mini_tars.vault.notes.markdown import Markdown, Span
from mini_tars.vault.notes.note import Note
from mini_tars.vault.reading import obsidian
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.writing.relinking import Move

_QUERY_BLOCK = r"(?:```|~~~)[ \t]*(?:dataview|tasks|query|base)"
_INLINE_QUERY = r"`\$?=[^`\n]+`"
_HTML_ADDRESS = r"""\b(?:src|href)=["']([^"'#\n]+)"""
_QUERY_OR_HTML = re.compile(f"{_QUERY_BLOCK}|{_INLINE_QUERY}|{_HTML_ADDRESS}".encode())
_NAME_IN_QUERY = re.compile(r'\[\[(?P<linked>[^\[\]|#\n]+)|"(?P<quoted>[^"\n]+)"')


def after_move(catalog: Catalog, move: Move) -> list[str]:
    """Return each place that the move breaks, as `path:line` or as a settings file's path."""
    places = []
    for path, note in sorted(catalog.notes.items()):
        if not _QUERY_OR_HTML.search(note.data):
            continue
        positions = [*_broken_queries(note, move), *_broken_addresses(note, catalog, move)]
        for position in sorted(positions):
            line = note.text.count("\n", 0, position) + 1
            places.append(f"{move.path_after(path)}:{line}")
    return places + obsidian.settings_that_name(catalog.root, move.old)


def _broken_queries(note: Note, move: Move) -> Iterator[int]:
    """Yield the position of each name in a query that will no longer lead to the moved note."""
    text = note.text
    future_path = move.path_after(note.path)
    for start, end in _query_spans(note):
        for match in _NAME_IN_QUERY.finditer(text, start, end):
            name = (match["linked"] or match["quoted"]).strip()
            led_to_it = move.before.resolve(name, note.path, strict=True) == move.old
            if led_to_it and move.after.resolve(name, future_path, strict=True) != move.new:
                yield match.start()


def _query_spans(note: Note) -> Iterator[Span]:
    text = note.text
    for start, end in note.code:
        first_line = text[start:end].partition("\n")[0]
        if re.search(_QUERY_BLOCK, first_line):
            yield start, end
    for match in re.finditer(_INLINE_QUERY, text):
        yield match.span()


def _broken_addresses(note: Note, catalog: Catalog, move: Move) -> Iterator[int]:
    """Yield the position of each `src` or `href` that will no longer lead to its file."""
    future_path = move.path_after(note.path)
    outside_code = Markdown(note.text, note.body).outside_code
    for match in re.finditer(_HTML_ADDRESS, outside_code):
        address = unquote(match[1])
        target_before = _target_of(address, note.path)
        target_after = _target_of(address, future_path)
        if target_before in catalog.files and target_after != move.path_after(target_before):
            yield match.start()


def _target_of(address: str, source: str) -> str:
    """Return the path that an address leads to from the note `source`."""
    folder = posixpath.dirname(source)
    return posixpath.normpath(posixpath.join(folder, nfc(address)))
