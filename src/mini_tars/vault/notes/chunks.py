"""Cutting a note into the passages that search returns."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mini_tars.vault.notes.markdown import Heading, Markdown, Span

LONGEST_PASSAGE = 2_500  # characters; a longer section is cut at paragraphs
LONGEST_LINE = 7_500  # a longer line is cut at words

_FIRST_LINE_WITH_TEXT = re.compile(r"(?m)^[^\S\n]*\S")


class Chunk(NamedTuple):
    """The place of a passage in its note's text."""

    start: int
    prose: int  # where its own heading ends
    end: int
    line: int  # its first line in the file, counted from 1
    trail: str  # the headings above it, as `H2 > H3`


def cut(markdown: Markdown, headings: list[Heading], body: int) -> list[Chunk]:
    """Cut a note into chunks.

    There is at least one, so that even an empty note is found by its name.
    """
    text = markdown.text
    chunks = []
    line = 1
    counted_to = 0
    for section in _sections(text, headings, body):
        for start, end in _passages(markdown, section.start, section.end):
            line += text.count("\n", counted_to, start)
            counted_to = start
            prose = max(start, min(section.prose, end))
            chunks.append(Chunk(start, prose, end, line, section.trail))
    if chunks:
        return chunks
    # The frontmatter is all there is to show.
    return [Chunk(start=0, prose=body, end=min(body, LONGEST_PASSAGE), line=1, trail="")]


def _sections(text: str, headings: list[Heading], body: int) -> list[Chunk]:
    """Split the body at H2 and H3, into chunks whose lines are not yet counted.

    An empty heading gets no section of its own, yet its words can still be found.
    """
    cuts = [heading for heading in headings if heading.level in (2, 3)]
    opening_end = cuts[0].start if cuts else len(text)
    opening = text[body:opening_end].strip()
    title_can_go = bool(cuts) and _is_only_a_title(opening, headings[0])
    sections = []
    if opening and not title_can_go:
        sections.append(Chunk(body, body, opening_end, line=0, trail=""))

    parent = ""
    for heading, following in zip(cuts, [*cuts[1:], None], strict=False):
        trail = heading.text
        if heading.level == 2:
            parent = heading.text
        elif parent:
            trail = f"{parent} > {heading.text}"

        end = following.start if following else len(text)
        is_empty = not text[heading.end : end].strip()
        if is_empty and following and following.level > heading.level:
            continue  # it lives on in the trail of the next one
        if is_empty and sections:
            sections[-1] = sections[-1]._replace(end=end)
        else:
            sections.append(Chunk(heading.start, heading.end, end, line=0, trail=trail))
    return sections


def _is_only_a_title(opening: str, first_heading: Heading) -> bool:
    return first_heading.level == 1 and opening.startswith("# ") and "\n" not in opening


def _passages(markdown: Markdown, start: int, end: int) -> Iterator[Span]:
    """Yield a section's passages, without the blank lines around them."""
    text = markdown.text
    while start < end:
        starts_a_line = start == 0 or text[start - 1] == "\n"
        if starts_a_line:
            first_line = _FIRST_LINE_WITH_TEXT.search(text, start, end)
            if not first_line:
                return
            start = first_line.start()
        stop = _passage_end(markdown, start, end)
        passage = text[start:stop].rstrip()
        if passage:
            # The last line keeps its trailing spaces.
            line_end = text.find("\n", start + len(passage), stop)
            yield start, stop if line_end < 0 else line_end
        start = stop


def _passage_end(markdown: Markdown, start: int, end: int) -> int:
    """Return where the passage from `start` ends, in a section that goes on to `end`.

    A long one is cut after a paragraph outside code, else after a line, else after a word.
    """
    if end - start <= LONGEST_PASSAGE:
        return end
    text = markdown.text
    earliest = start + LONGEST_PASSAGE // 8
    latest = start + LONGEST_PASSAGE
    farthest = min(start + LONGEST_LINE, end)

    paragraph_end = max(
        markdown.outside_blocks.rfind("\n\n", earliest, latest),
        markdown.outside_blocks.rfind("\n\r\n", earliest, latest),
    )
    line_end = text.rfind("\n", earliest, latest)
    late_line_end = text.find("\n", latest, farthest)
    for place in (paragraph_end, line_end, late_line_end):
        if place >= 0:
            return place + 1
    if farthest == end:
        return end

    early_line_end = text.rfind("\n", start, farthest)
    word_end = text.rfind(" ", latest, farthest)
    for place in (early_line_end, word_end):
        if place >= 0:
            return place + 1
    return farthest
