"""What stands at the end of a section without being its text: rules, footnotes and the like."""

import re
from typing import NamedTuple

from mini_tars.vault.notes.markdown import Markdown, Span
from mini_tars.vault.notes.note import is_blank

_RULE = r"(?P<mark>[-*_])(?:[ \t]*(?P=mark)){2,}[ \t]*\r?(?:\n|\Z)"
_FOOTNOTE = (
    r"(?P<label>\[\^[^\]\n]+\]):.*(?:\n|\Z)"  # its first line
    r"(?:(?:[ \t\r]*\n)*[ \t]+\S.*(?:\n|\Z))*"  # its indented lines, even after blank ones
)
_PIECE = re.compile(rf"(?m)^ {{0,3}}(?:{_RULE}|{_FOOTNOTE})")

RULE = "---"
_OPEN_COMMENT = "%%"


class Piece(NamedTuple):
    """A rule, a footnote's definition, or a comment that is never closed."""

    name: str  # `RULE`, a footnote's label such as `[^1]`, or `_OPEN_COMMENT`
    start: int
    end: int


def pieces_in(markdown: Markdown, span: Span) -> list[Piece]:
    """Return the pieces in a span, in order."""
    start, end = span
    # The underline of a heading is no rule, and nor is one drawn right below a `#` heading.
    headings = markdown.headings()
    pieces = []
    for match in _PIECE.finditer(markdown.structure, start, end):
        if match["label"]:
            pieces.append(Piece(match["label"], *match.span()))
        elif not any(heading.start < match.start() <= heading.end for heading in headings):
            pieces.append(Piece(RULE, *match.span()))
    for comment_start, comment_end in markdown.comments:
        is_closed = markdown.text[comment_start + 2 : comment_end].endswith(("%%", "-->"))
        if start <= comment_start < end and not is_closed:
            pieces.append(Piece(_OPEN_COMMENT, comment_start, comment_end))
    return pieces


def closing(text: str, pieces: list[Piece], end: int) -> list[Piece]:
    """Return the last of these pieces, after which there is no text before `end`."""
    last: list[Piece] = []
    for piece in reversed(pieces):
        if not is_blank(text[piece.end : end]):
            break
        last.insert(0, piece)
        end = piece.start
    return last


def is_cited_outside(text: str, piece: Piece, span: Span) -> bool:
    """Tell whether a piece is a footnote that the text outside a span refers to."""
    start, end = span
    is_a_footnote = piece.name.startswith("[^")
    return is_a_footnote and (piece.name in text[:start] or piece.name in text[end:])
