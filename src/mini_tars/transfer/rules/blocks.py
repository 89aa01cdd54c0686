"""Reading Markdown as blocks: headings, paragraphs, lists, code, tables and log entries."""

import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from mini_tars.common.markdown_marks import LIST_MARK, Fences
from mini_tars.fields import MAX_TEXT
from mini_tars.transfer.rules import entries, prohibitions

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

LONGEST_LABEL = 80  # characters

# A line that is all bold, maybe after an emoji, and is no sentence. Group 2 is its text.
BOLD_LINE = re.compile(r"[^\w\s*_]{0,3} ?(\*\*|__)((?:(?!\1).){1,120}?)(?<![.!])\1:?")

_TARGET = r"[(\[][^)\]\n]*[)\]]"  # of a link or a picture
_PICTURE = rf"\[?!\[[^\[\]\n]*\]{_TARGET}(?:\]{_TARGET})?"  # which may be a link too, as a badge is
_CONTENTS_MARK = r"\[\[?_?toc_?\]\]?"
DECORATION = re.compile(rf"{_PICTURE}|{_CONTENTS_MARK}|<img [^<>]*>", re.IGNORECASE)

_MARKER = re.compile(rf"[ \t]*{LIST_MARK}(?:[ \t]+|$)")

# An exhibit is a code block or a table. An entry is a log's section, without its heading.
Kind = Literal["heading", "paragraph", "bullets", "steps", "exhibit", "entry"]
LISTS = ("bullets", "steps")


class Block(NamedTuple):
    """One block at the top level of a text."""

    kind: Kind
    text: str
    items: tuple[str, ...] = ()  # of a list, with their marks
    level: int = 0  # of a heading, or the number of the first step
    is_code: bool = False


def blocks_in(text: str) -> list[Block]:
    """Return the blocks of a text, without horizontal rules and mere decoration."""
    lines = list(_with_labels_apart(text.split("\n")))
    return _with_entries_whole(list(_parse(lines)))


def says_something(text: str) -> bool:
    return any(character.isalnum() for character in text)


def ends_in_a_colon(text: str) -> bool:
    """Tell whether a text ends in a colon, maybe inside its emphasis."""
    return text.rstrip("*_ ").endswith(":")


def is_label(text: str) -> bool:
    """Tell whether a text is one short line that ends in a colon."""
    return "\n" not in text and len(text) <= LONGEST_LABEL and ends_in_a_colon(text)


def unmarked(item: str) -> str:
    """Return a list item without its mark and its indentation."""
    first, _, rest = item.partition("\n")
    marker = _MARKER.match(first)
    if marker:
        first = first[marker.end() :]
    return f"{first}\n{textwrap.dedent(rest)}".strip()


def _with_labels_apart(lines: list[str]) -> Iterator[str]:
    """Yield the lines, with each bold line or "Never:" set apart by empty ones.

    Markdown would join it to the item or the paragraph above.
    """
    fences = Fences()
    for line, following in pairwise([*lines, ""]):
        if fences.holds(line):
            yield line
        elif BOLD_LINE.fullmatch(line) and not _MARKER.match(line) and not following[:1].islower():
            yield from ("", line, "")
        elif line[:1].isupper() and is_label(line):
            yield from ("", line)
        else:
            yield line


@cache
def _parser() -> "MarkdownIt":
    """Return a parser with indented code off.

    Here, indented text is a list or prose, unless a colon or a warning announces it.
    """
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False})
    parser.enable("table")
    parser.disable(["code", "reference", "inline", "text_join"])
    return parser


def _parse(lines: list[str]) -> Iterator[Block]:
    """Yield the blocks. What the prose above says decides whether an indented one is code."""
    is_code = False  # the block is indented code
    is_announced = False  # the paragraph above ends in a colon
    is_awaited = False  # a "Never do this:" stands above, with only prose since
    is_warned = False  # that, or the paragraph above speaks against something
    for tokens in _tokens_by_block(lines):
        opening = tokens[0]
        own_lines = _lines_of(opening, lines)
        text = _dedented(own_lines)
        is_indented = own_lines[0].startswith("    ")
        if not is_indented:
            is_code = False
        elif (is_announced or is_warned) and not opening.type.endswith("list_open"):
            is_code = True

        # This comes first, since in code "# a comment" is no heading.
        if is_code or (is_announced and DECORATION.fullmatch(text)):
            yield Block("exhibit", text, is_code=is_code)
        else:
            yield from _as_markdown_reads_it(tokens, text, lines)

        is_paragraph = opening.type in ("paragraph_open", "blockquote_open")
        is_prose = is_paragraph and not is_indented
        is_announced = is_paragraph and text.endswith(":")
        is_awaited = is_prose and (is_awaited or prohibitions.announces(text))
        is_warned = is_awaited or (is_prose and prohibitions.warns(text))


def _as_markdown_reads_it(tokens: list["Token"], text: str, lines: list[str]) -> Iterator[Block]:
    """Yield the block that these tokens make, or none for a horizontal rule or mere decoration."""
    opening = tokens[0]
    if opening.type == "heading_open":
        yield _heading_or_paragraph(opening, tokens[1].content)
    elif opening.type in ("bullet_list_open", "ordered_list_open"):
        yield _list(tokens, text, lines)
    elif opening.type in ("fence", "table_open"):
        yield Block("exhibit", text, is_code=opening.type == "fence")
    elif opening.type != "hr" and says_something(DECORATION.sub("", text)):
        yield Block("paragraph", text)


def _tokens_by_block(lines: list[str]) -> list[list["Token"]]:
    """Return the parser's tokens, in a list for each block at the top level."""
    tokens = _parser().parse("\n".join(lines))
    starts = [at for at, token in enumerate(tokens) if token.level == 0 and token.map]
    return [tokens[start:end] for start, end in pairwise([*starts, len(tokens)])]


def _lines_of(token: "Token", lines: list[str]) -> list[str]:
    start, end = token.map or (0, 0)
    return lines[start:end]


def _dedented(lines: list[str]) -> str:
    return textwrap.dedent("\n".join(lines)).strip("\n")


def _heading_or_paragraph(opening: "Token", text: str) -> Block:
    """Return a heading, unless it is a paragraph that a horizontal rule under it has made one."""
    is_underlined_sentence = opening.markup == "-" and text.endswith(".")
    if "\n" in text or len(text) > MAX_TEXT or is_underlined_sentence:
        return Block("paragraph", text)
    return Block("heading", text, level=int(opening.tag[1]))


def _list(tokens: list["Token"], text: str, lines: list[str]) -> Block:
    items = []
    for token in tokens:
        if token.type == "list_item_open" and token.level == 1:
            items.append(_dedented(_lines_of(token, lines)))
    opening = tokens[0]
    kind: Kind = "bullets" if opening.type == "bullet_list_open" else "steps"
    first_number = int(opening.attrGet("start") or 1)
    return Block(kind, text, tuple(items), first_number)


def _with_entries_whole(blocks: list[Block]) -> list[Block]:
    """Make one block of each entry of a log, without its fields.

    An entry is a section that has metadata.
    """
    entry_starts = _entry_starts(blocks)
    joined = []
    entry_end = 0
    for at, block in enumerate(blocks):
        if at < entry_end:
            continue
        joined.append(block)
        if at in entry_starts:
            entry_end = _section_end(blocks, at)
            joined.append(Block("entry", _prose_of_entry(blocks[at + 1 : entry_end])))
    return joined


def _entry_starts(blocks: list[Block]) -> set[int]:
    """Return the places of the headings whose sections have metadata, as a subsection or a list."""
    starts = set()
    headings: list[int] = []  # the places of those so far
    for at, block in enumerate(blocks):
        if block.kind == "heading":
            if entries.is_metadata_heading(block.text):
                outer = [place for place in headings if blocks[place].level < block.level]
                if outer:
                    starts.add(outer[-1])
            headings.append(at)
        elif headings and _is_a_list_of_fields(block):
            nearest = headings[-1]
            if not entries.is_metadata_heading(blocks[nearest].text):
                starts.add(nearest)
    return starts


def _is_a_list_of_fields(block: Block) -> bool:
    if block.kind != "bullets":
        return False
    return entries.are_metadata([unmarked(item) for item in block.items])


def _section_end(blocks: list[Block], start: int) -> int:
    """Return the place just past the section whose heading is at `start`."""
    for at in range(start + 1, len(blocks)):
        if blocks[at].kind == "heading" and blocks[at].level <= blocks[start].level:
            return at
    return len(blocks)


def _prose_of_entry(blocks: list[Block]) -> str:
    lines = []
    in_metadata = False
    for block in blocks:
        if block.kind == "heading":
            in_metadata = entries.is_metadata_heading(block.text)
            if not in_metadata:
                lines.append(f"{block.text}:")
        elif not in_metadata:
            for line in block.text.split("\n"):
                if block.is_code or not entries.is_a_field(line):
                    lines.append(line)
    return "\n".join(lines)
