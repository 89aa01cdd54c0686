"""Cutting a note into the passages that search returns."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mini_tars.vault.notes.markdown import Heading, Markdown

LONGEST_PASSAGE = 2_500  # characters; a longer section is cut at paragraphs
LONGEST_LINE = 7_500  # a longer line is cut at words

_FIRST_LINE_WITH_TEXT = re.compile(r"(?m)^[^\S\n]*\S")


class Chunk(NamedTuple):
    start: int
    prose: int  # where its own heading ends
    end: int
    line: int  # its first line in the file, counted from 1
    trail: str  # the headings above it, as `H2 > H3`


def cut(markdown: Markdown, headings: list[Heading], body: int) -> list[Chunk]:
    """Cut a note into chunks.

    There is at least one, so that even an empty note is found by its name.
    """
    text, chunks, line, counted = markdown.text, [], 1, 0
    for section in _sections(text, headings, body):
        for start, end in _passages(markdown, section.start, section.end):
            line, counted = line + text.count("\n", counted, start), start
            chunks.append(
                Chunk(start, max(start, min(section.prose, end)), end, line, section.trail)
            )
    if chunks:
        return chunks
    # the frontmatter is all there is to show
    return [Chunk(0, body, min(body, LONGEST_PASSAGE), 1, "")]


def _sections(text: str, headings: list[Heading], body: int) -> list[Chunk]:
    """Split the body at H2 and H3.

    An empty heading gets no section of its own, yet its words can still be found.
    """
    cuts = [heading for heading in headings if heading.level in (2, 3)]
    ends = [heading.start for heading in cuts] + [len(text)]
    opening = text[body : ends[0]].strip()
    only_a_title = (
        headings and headings[0].level == 1 and opening.startswith("# ") and "\n" not in opening
    )
    sections = [] if not opening or (cuts and only_a_title) else [Chunk(body, body, ends[0], 0, "")]
    parent = ""
    for heading, end, following in zip(cuts, ends[1:], [*cuts[1:], None], strict=False):
        parent = heading.text if heading.level == 2 else parent
        trail = f"{parent} > {heading.text}" if heading.level == 3 and parent else heading.text
        if text[heading.end : end].strip():
            sections.append(Chunk(heading.start, heading.end, end, 0, trail))
        elif following and following.level > heading.level:
            continue  # it lives on in the trail of the next one
        elif sections:
            sections[-1] = sections[-1]._replace(end=end)
        else:
            sections.append(Chunk(heading.start, heading.end, end, 0, trail))
    return sections


def _passages(markdown: Markdown, start: int, end: int) -> Iterator[tuple[int, int]]:
    text = markdown.text
    while start < end:
        if not start or text[start - 1] == "\n":
            if not (first := _FIRST_LINE_WITH_TEXT.search(text, start, end)):
                return
            start = first.start()
        stop = end if end - start <= LONGEST_PASSAGE else _break(markdown, start, end)
        if passage := text[start:stop].rstrip():
            # the last line keeps its trailing spaces
            line_end = text.find("\n", start + len(passage), stop)
            yield start, stop if line_end < 0 else line_end
        start = stop


def _break(markdown: Markdown, start: int, end: int) -> int:
    """Return where to cut a long passage: after a paragraph outside code, else after a line, else
    after a word.
    """
    text, earliest, latest = markdown.text, start + LONGEST_PASSAGE // 8, start + LONGEST_PASSAGE
    paragraph = max(
        markdown.outside_blocks.rfind(gap, earliest, latest) for gap in ("\n\n", "\n\r\n")
    )
    far = min(start + LONGEST_LINE, end)
    for place in (paragraph, text.rfind("\n", earliest, latest), text.find("\n", latest, far)):
        if place >= 0:
            return place + 1
    return (
        end
        if far == end
        else text.rfind("\n", start, far) + 1 or text.rfind(" ", latest, far) + 1 or far
    )
