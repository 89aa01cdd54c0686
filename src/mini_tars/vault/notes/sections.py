"""A note's sections: finding one, replacing its body, and adding text, headings or list items."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product, takewhile
from typing import NamedTuple

from mini_tars.common.markdown_marks import LIST_MARK
from mini_tars.common.text import nfc, shorten
from mini_tars.messages import phrases, refused
from mini_tars.vault.notes import endings
from mini_tars.vault.notes.markdown import Heading, Markdown, Span
from mini_tars.vault.notes.note import body_start, is_blank
from mini_tars.vault.notes.properties import line_break

_ITEM = re.compile(
    rf"(?m)^ {{0,3}}{LIST_MARK}(?:[ \t].*|\r?)(?:\n|\Z)"  # its first line
    r"(?:(?:[ \t\r]*\n)*[ \t]+\S.*(?:\n|\Z))*"  # its indented lines, even after blank ones
)
_OPENS_AN_ITEM = re.compile(rf"[ \t]*{LIST_MARK}(?:\s|\Z)")
_PLACEHOLDER = re.compile(r"_[^_\n]+_|\*[^*\n]+\*")  # one phrase in italics
_HEADING_MARKS = re.compile(r"\A#{1,6}(?= )")
# A heading; or, after a blank line, a line at the margin that is no list item.
_ANOTHER_BLOCK = re.compile(rf"\n(?:#{{1,6}} |[ \t\r]*\n(?!{LIST_MARK}\s)\S)")
_QUOTE_MARKS = re.compile(r"(?: {0,3}> ?)+")
_BLOCK_ID = re.compile(r"(?<=\s)\^[A-Za-z\d-]+\Z")
# The rule before a Kanban board's archive, or the board's settings.
_BOARD_ENDING = re.compile(r"(?m)^(?:\*\*\*\s*\Z|%% kanban:settings\b)")

_KEYCAP = re.compile(r"[\d#*]\ufe0f?\u20e3")

_Comparison = Callable[[str, str], bool]  # of two titles

_DEEPEST_LEVEL = 6
_LONGEST_SHOWN = 120  # characters of a heading, in a refusal
_MOST_SHOWN = 40  # headings, in a refusal


@dataclass(slots=True)
class _Section:
    trail: tuple[Heading, ...]  # the headings above it, then its own
    end: int  # after its subsections


class _Step(NamedTuple):
    """One heading of a name such as `Parent > ## Title`."""

    title: str
    level: int  # 0 if the name gives none

    def names(self, heading: Heading, is_same: _Comparison) -> bool:
        return is_same(self.title, heading.text) and self.level in (0, heading.level)


def span_of(text: str, heading: str, path: str) -> Span:
    """Return the span that `span_if_any` finds, or refuse a heading that the note lacks."""
    span = span_if_any(text, heading, path)
    if span:
        return span
    headings = _headings(text)
    if not headings:
        raise refused("invalid_argument", "{path} has no headings. Leave `heading` out.", path=path)
    raise refused(
        "invalid_argument",
        "{path} has no heading {heading}. Use one of these: {headings}",
        path=path,
        heading=shorten(heading, _LONGEST_SHOWN),
        headings=_joined([_shown(present) for present in headings]),
    )


def span_if_any(text: str, heading: str, path: str) -> Span | None:
    """Return a section's span, from its heading to the end of its last subsection, or else None.

    `heading` is `Title`, `## Title` or `Parent > Title`, in any case, and with or without its
    emoji. One that fits several sections is refused. `path` is only named in refusals.
    """
    sections = _outline(text)
    as_one_title = [_step(heading)]
    as_a_trail = [_step(part) for part in heading.split(" > ")]
    for is_same, steps in product((_is_same, _is_same_but_for_emoji), (as_one_title, as_a_trail)):
        fitting = [section for section in sections if _fits(section.trail, steps, is_same)]
        if len(fitting) > 1:
            trails = [" > ".join(map(_shown, section.trail)) for section in fitting]
            raise refused(
                "invalid_argument",
                "{heading} names several headings in {path}: {headings}. Name one as "
                "`Parent > Child`, or leave `heading` out.",
                path=path,
                heading=shorten(heading, _LONGEST_SHOWN),
                headings=_joined(trails),
            )
        if fitting:
            section = fitting[0]
            return section.trail[-1].start, section.end
    return None


def _headings(text: str) -> list[Heading]:
    return Markdown(text, body_start(text)).headings()


def _heading_at(text: str, start: int) -> Heading:
    return next(heading for heading in _headings(text) if heading.start == start)


def _outline(text: str) -> list[_Section]:
    """Return a section for each heading, in order."""
    sections: list[_Section] = []
    still_open: list[_Section] = []
    for heading in _headings(text):
        while still_open and still_open[-1].trail[-1].level >= heading.level:
            closed = still_open.pop()
            closed.end = heading.start
        above = still_open[-1].trail if still_open else ()
        section = _Section((*above, heading), len(text))
        still_open.append(section)
        sections.append(section)
    return sections


def _step(name: str) -> _Step:
    name = name.strip()
    title = _HEADING_MARKS.sub("", name)
    return _Step(title, level=len(name) - len(title))


def _fits(trail: tuple[Heading, ...], steps: list[_Step], is_same: _Comparison) -> bool:
    """Tell whether the last step names a section, and the others name headings above it."""
    if len(steps) > len(trail) or not steps[-1].names(trail[-1], is_same):
        return False
    # Each step uses up the headings as far as its own, so they must come in order.
    above = iter(trail[:-1])
    return all(any(step.names(heading, is_same) for heading in above) for step in steps[:-1])


def _key(title: str) -> str:
    plain = title.replace("\ufe0f", "")  # which only asks for an emoji's coloured form
    return " ".join(nfc(plain).casefold().split())


def _is_same(title: str, other: str) -> bool:
    return _key(title) == _key(other)


def _is_same_but_for_emoji(title: str, other: str) -> bool:
    """Tell whether two titles are the same, or one only lacks the other's emoji."""
    if _is_same(title, other):
        return True
    return _key(title) == _key_without_emoji(other) or _key_without_emoji(title) == _key(other)


def _key_without_emoji(title: str) -> str:
    """Return a title's key without its emoji, unless it has nothing else."""
    kept = [
        character for character in _KEYCAP.sub("", title) if not _is_part_of_an_emoji(character)
    ]
    return _key("".join(kept)) or _key(title)


def _is_part_of_an_emoji(character: str) -> bool:
    is_a_symbol = unicodedata.category(character) in ("So", "Sk") and not character.isascii()
    return is_a_symbol or character in "\u200d\ufe0e\ufe0f\u20e3"  # joiners and selectors


def _shown(heading: Heading) -> str:
    marks = "#" * heading.level
    return f"{marks} {shorten(heading.text, _LONGEST_SHOWN)}"


def _joined(headings: list[str]) -> str:
    shown = headings[:_MOST_SHOWN]
    if len(headings) > _MOST_SHOWN:
        shown.append(phrases.AND_MORE(count=len(headings) - _MOST_SHOWN))
    return ", ".join(shown)


def with_heading(text: str, heading: str, path: str) -> str:
    """Return `text` with the missing headings of `Parent > Title` added.

    Each goes at the end of the section above it.
    """
    names = heading.split(" > ", _DEEPEST_LEVEL - 1)
    parent_end = len(text)
    parent_level = 1
    for count, name in enumerate(names, 1):
        trail = " > ".join(names[:count])
        if not span_if_any(text, trail, path):
            marks = "#" * min(parent_level + 1, _DEEPEST_LEVEL)
            line = name if _HEADING_MARKS.match(name) else f"{marks} {name}"
            text = with_appended(text, line, parent_end)
        parent = span_of(text, trail, path)
        parent_end = end_of_text(text, parent)
        parent_level = _heading_at(text, parent[0]).level
    return text


def end_of_text(text: str, section: Span) -> int:
    """Return where a reader sees a section end: before any closing rule, or footnotes."""
    start, end = section
    end = _end_of_lane(text, text, end)
    pieces = endings.pieces_in(Markdown(text, body_start(text)), (start, end))
    closing = endings.closing(text, pieces, end)
    return closing[0].start if closing else end


def with_body(text: str, section: Span, body: str) -> str:
    """Return `text` with a section's text replaced. `body` may repeat the section's heading.

    What closes the section stays, and so does a footnote that another section cites, unless `body`
    has them itself.
    """
    eol = line_break(text)
    start, end = section
    heading = _heading_at(text, start)
    end = _end_of_lane(text, text, end)
    body = _without_repeated_heading(body, heading)
    body = body[: _end_of_lane(text, body, len(body))]
    blocks = [] if is_blank(body) else [_as_block(body, eol)]

    pieces = endings.pieces_in(Markdown(text, body_start(text)), (heading.end, end))
    closing = endings.closing(text, pieces, end)
    in_body = _names_of_pieces(body)
    if closing and in_body.isdisjoint(piece.name for piece in closing):
        end = closing[0].start  # so they keep their very bytes
        pieces = pieces[: -len(closing)]
    for piece in pieces:
        stays = piece in closing or endings.is_cited_outside(text, piece, section)
        if stays and piece.name not in in_body:
            blocks.append(_as_block(text[piece.start : piece.end], eol))

    before = text[: heading.end].removesuffix("\n").removesuffix("\r") + eol
    after = eol + text[end:] if end < len(text) else ""
    if not blocks:
        return before + after
    old_first_line = text[heading.end : end].partition("\n")[0]
    gap = eol if is_blank(old_first_line) else ""
    return before + gap + eol.join(blocks) + after


def _names_of_pieces(body: str) -> set[str]:
    """Return the labels of a new body's footnotes, and the name of a rule if one closes it."""
    pieces = endings.pieces_in(Markdown(body), (0, len(body)))
    closing = endings.closing(body, pieces, len(body))
    return {piece.name for piece in pieces if piece in closing or piece.name != endings.RULE}


def _without_repeated_heading(body: str, heading: Heading) -> str:
    headings = Markdown(body).headings()
    if not headings:
        return body
    first = headings[0]
    is_the_same = _Step(first.text, first.level).names(heading, _is_same_but_for_emoji)
    if is_the_same and is_blank(body[: first.start]):
        return body[first.end :]
    return body


def with_appended(text: str, addition: str, end: int) -> str:
    """Return `text` with `addition` after the last line of text before `end`.

    The addition is a block of its own, unless it continues a list, a table or a callout.
    """
    eol = line_break(text)
    end = _end_of_lane(text, text, end)
    block = _as_block(addition, eol)
    if is_blank(text[:end]):
        return text + block

    # Only the addition's first block can continue anything.
    second_block = _ANOTHER_BLOCK.search(block)
    cut = second_block.start() + 1 if second_block else len(block)
    continued = _with_continuation(text, _as_block(block[:cut], eol), end)
    if not continued:
        return _with_block(text, block, end)
    if not second_block:
        return continued
    new_end = end + len(continued) - len(text)
    return _with_block(continued, _as_block(block[cut:], eol), new_end)


def _with_continuation(text: str, block: str, end: int) -> str | None:
    """Return `text` with `block` joined to the list, table or callout before `end`.

    Returns None if it does not fit one.
    """
    eol = line_break(text)
    body = body_start(text)
    written = text[:end].rstrip()

    # An id that names the whole list or table must stay after it.
    at = _end_before_block_id(written)
    if at is not None:
        continuation = _continuation(text[body:at], block)
        if continuation:
            return text[:at] + eol + continuation.removesuffix(eol) + text[at:]

    continuation = _continuation(written[body:], block)
    if not continuation:
        return None
    return _with_lines_at(text, _after_last_line(text, end), continuation, eol)


def _end_before_block_id(text: str) -> int | None:
    """Return where the last block ends, if an `^id` of its own follows it, or else None."""
    block_id = _BLOCK_ID.search(text)
    if not block_id:
        return None
    above = text[: block_id.start()]
    names_the_whole_block = above.rstrip(" \t").endswith(("\n", "|"))
    return len(above.rstrip()) if names_the_whole_block else None


def _continuation(body: str, block: str) -> str | None:
    """Return `block` as it would continue the list, table or callout that ends `body`, or None."""
    lines = body.split("\n")
    quote_marks = _QUOTE_MARKS.match(lines[-1])
    if quote_marks:
        return _quote_continuation(lines, quote_marks[0], block)
    if block.startswith("|"):
        return block if lines[-1].startswith("|") else None
    if _OPENS_AN_ITEM.match(block) and _ends_in_a_list(lines):
        return block
    return None


def _quote_continuation(lines: list[str], marks: str, block: str) -> str | None:
    """Return `block` as it would continue a quote whose last line starts with `marks`, or None."""
    if block.startswith(">"):
        return None if _opens_a_callout(block) else block
    quoted = list(takewhile(_QUOTE_MARKS.match, reversed(lines)))
    quoted.reverse()
    is_only_a_title = len(quoted) == 1 and _opens_a_callout(quoted[0])
    starts_its_list = is_only_a_title and _OPENS_AN_ITEM.match(block)
    inside = "\n".join(line.removeprefix(marks) for line in quoted)
    if starts_its_list or _continuation(inside, block):
        return "".join(f"{marks.rstrip()} {line}" for line in block.splitlines(keepends=True))
    return None


def _opens_a_callout(quote: str) -> bool:
    return quote.lstrip("> ").startswith("[!")


def _ends_in_a_list(lines: list[str]) -> bool:
    for line in reversed(lines):
        if _OPENS_AN_ITEM.match(line):
            return True
        is_at_the_margin = not is_blank(line[:1])
        if is_at_the_margin:
            return False
    return False


def _after_last_line(text: str, end: int) -> int:
    """Return the position after the last line before `end` that is not blank."""
    last_text_end = len(text[:end].rstrip())
    line_end = text.find("\n", last_text_end, end)
    return end if line_end < 0 else line_end + 1


def _with_lines_at(text: str, at: int, lines: str, eol: str) -> str:
    """Return `text` with `lines` after the line that ends at `at`, even if it has no line break."""
    missing_break = "" if text[at - 1] == "\n" else eol
    return text[:at] + missing_break + lines + text[at:]


def _with_block(text: str, block: str, end: int) -> str:
    """Return `text` with `block` set apart, after the last line of text before `end`."""
    eol = line_break(text)
    if end == len(text):
        return _with_gap(text, eol) + block
    at = _after_last_line(text, end)
    rest = text[at:]
    next_line = rest.partition("\n")[0]
    # A line of prose, or of `---`, would run on from the addition.
    needs_a_gap = not is_blank(next_line) and not next_line.lstrip(" ").startswith("#")
    gap = eol if needs_a_gap else ""
    return _with_gap(text[:at], eol) + block + gap + rest


def _as_block(addition: str, eol: str) -> str:
    """Return `addition` with no blank lines around it, and with each line ending in `eol`."""
    lines = re.split(r"\r?\n", addition.rstrip())
    first = next(number for number, line in enumerate(lines) if line.strip())
    return eol.join(lines[first:]) + eol


def _end_of_lane(note: str, text: str, end: int) -> int:
    """Return `end`, or, on a Kanban board, the start of what closes the lane just before it.

    `note` tells whether this is a board. `end` is a position in `text`.
    """
    is_a_board = "kanban-plugin" in note[: body_start(note)]
    if not is_a_board:
        return end
    lane_start = text.rfind("\n## ", 0, end - 1) + 1
    ending = _BOARD_ENDING.search(text, lane_start, end)
    return ending.start() if ending else end


def under_h2(text: str, title: str) -> tuple[Markdown, Span | None]:
    """Return the parsed text, and the span under `## title` if there is one.

    The span ends at the next heading of any level.
    """
    markdown = Markdown(text, body_start(text))
    headings = markdown.headings()
    ends = [*(heading.start for heading in headings[1:]), len(text)]
    spans = {heading: (heading.end, end) for heading, end in zip(headings, ends, strict=False)}
    exact = [heading for heading in headings if nfc(heading.text) == nfc(title)]
    loose = [
        heading for heading in headings if _Step(title, 2).names(heading, _is_same_but_for_emoji)
    ]
    for heading in (*exact, *loose):
        if heading.level == 2:
            return markdown, spans[heading]
    return markdown, None


def with_item(text: str, title: str, item: str) -> str:
    """Return `text` with a list item added under `## title`, unless it is there.

    A missing section is created.
    """
    eol = line_break(text)
    item = item.replace("\n", eol)
    markdown, span = under_h2(text, title)
    if span is None:
        return f"{_with_gap(text, eol)}## {title}{eol}{eol}{item}{eol}"
    start = span[0]
    end = end_of_text(text, span)
    section = text[start:end]
    if any(line.rstrip() == item for line in section.split("\n")):
        return text

    list_end = _end_of_last_item(markdown, start, end)
    if list_end is not None:
        return _with_lines_at(text, list_end, item + eol, eol)
    is_empty = is_blank(section) or _PLACEHOLDER.fullmatch(section.strip())
    before = text[:start] if is_empty else text[:end]
    after = eol + text[end:] if end < len(text) else ""
    return _with_gap(before, eol) + item + eol + after


def _end_of_last_item(markdown: Markdown, start: int, end: int) -> int | None:
    """Return where the last list item between two positions ends, or None if there is none."""
    items = list(_ITEM.finditer(markdown.outside_blocks, start, end))
    if not items:
        return None
    # It is matched again in the text itself, where its code is indented lines.
    last_item = _ITEM.match(markdown.text, items[-1].start(), end)
    return last_item.end() if last_item else None


def _with_gap(text: str, eol: str) -> str:
    """Return `text` padded to end in a blank line."""
    if not text:
        return text
    breaks = text.count("\n", len(text.rstrip()))
    return text + eol * max(2 - breaks, 0)
