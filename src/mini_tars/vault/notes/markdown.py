"""The structure of a Markdown text, as positions in it: code, comments and headings."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from mini_tars.common.markdown_marks import FENCE, LIST_MARK

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Span = tuple[int, int]

HIDDEN = "\0"  # stands for each character that is blotted out

# The patterns that search a whole text open with a literal, such as a line break in place of `^`,
# which `re` finds many times faster.

# A fence at the margin is simple. One that is indented, quoted or in a list is not, and nor is a
# line that may be indented code. Only those go to the CommonMark parser, which is too slow for
# whole vaults.
_NESTED_FENCE = r"[-*+>\d.) \t]{1,60}(?:```|~~~)"
_INDENT = r"(?: {4}|\t)"
_AFTER_NO_PARAGRAPH = r"(?:(?:[-=*_> \t]*|#.*)\n|(?<=[`~]\n)|(?<=[`~] \n))"
_CODE_START = re.compile(
    rf"\n(?:(?P<fence>{FENCE})|{_NESTED_FENCE}|{_AFTER_NO_PARAGRAPH}{_INDENT}|(?:> ?)+{_INDENT})",
    re.MULTILINE,
)
# At the margin, a heading or a line after a blank one ends every list item and quote. So the
# stretch between two of those can be parsed alone.
_FRESH_START = re.compile(r"\n(?:(?=#{1,6} )|[ \t]*+\n(?=[^ \t\n]))")
_FOOTNOTE = re.compile(r"^\[\^[^\]\n]+\]: ?", re.MULTILINE)

_HEADING = re.compile(r"\n {0,3}(#{1,6})(?:[ \t]+(.*))?\r?$", re.MULTILINE)
_UNDERLINE = re.compile(r"\n {0,3}(={2,}|-{2,})[ \t]*\r?$", re.MULTILINE)
_NOT_PROSE = rf"{LIST_MARK}\s|#{{1,6}}\s|[-*_= ]+\r?$|[>|<\0]|%%|\$\$"
_PROSE_LINE = re.compile(rf" {{0,3}}(?!{_NOT_PROSE})\S")

_BREAK_WITHIN_A_BLOCK = rf"\n(?![> \t]*(?:\r?\n|{LIST_MARK} |#+ |\||\[!))"
_INLINE_CODE = re.compile(
    r"(`(?<![`\\]`)`*+)"  # a whole run of backticks, not escaped
    rf"(?:[^`\n]++|{_BREAK_WITHIN_A_BLOCK}|(?!\1(?!`))`++)*+"  # anything but a run as long
    r"\1(?!`)"
)

# Only a comment that opens a line may span paragraphs, or stay unclosed.
_HTML_BLOCK_COMMENT = r"<!--(?:(?<=^<!--)|(?<=^ <!--)|(?<=^  <!--)|(?<=^   <!--)).*?(?:-->|\Z)"
_HTML_INLINE_COMMENT = rf"<!--(?:(?!<!--)[^\n]|{_BREAK_WITHIN_A_BLOCK})*?-->"
_PERCENT_INLINE_COMMENT = rf"%%(?:[^\n]|{_BREAK_WITHIN_A_BLOCK})*?%%"
_PERCENT_BLOCK_COMMENT = r"%%(?<=^%%).*?(?:%%|\Z)"
_COMMENT = re.compile(
    f"{_HTML_BLOCK_COMMENT}|{_HTML_INLINE_COMMENT}"
    f"|{_PERCENT_INLINE_COMMENT}|{_PERCENT_BLOCK_COMMENT}",
    re.DOTALL | re.MULTILINE,
)

# Likewise, only maths that opens a line may span paragraphs.
_MATHS = re.compile(
    rf"\$\$(?:[^\n]|{_BREAK_WITHIN_A_BLOCK})*?\$\$|^[ \t>]*\$\$.*?\$\$",
    re.DOTALL | re.MULTILINE,
)


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int  # the end of its line, after the line break


class Markdown:
    """A text and the positions of its code blocks.

    `body` is where the text begins, after any frontmatter.
    """

    def __init__(self, text: str, body: int = 0) -> None:
        self.text = text
        self.code = [(start + body, end + body) for start, end in code_blocks(text[body:])]
        # The same text with its frontmatter and code blocks hidden. Positions are kept.
        self.outside_blocks = hide(text, [(0, body), *self.code])

    @cached_property
    def outside_code(self) -> str:
        """The text with both code blocks and inline code hidden."""
        return _INLINE_CODE.sub(_blotted_out, self.outside_blocks)

    @cached_property
    def comments(self) -> list[Span]:
        """The spans of HTML comments and `%%` blocks.

        Obsidian does read links and tags in a one-line `%%`.
        """
        if "<!--" not in self.outside_blocks and "%%" not in self.outside_blocks:
            return []
        return [
            comment.span()
            for comment in _COMMENT.finditer(self.outside_code)
            if comment[0].startswith("<!--") or "\n" in comment[0]
        ]

    @cached_property
    def structure(self) -> str:
        """The text with code blocks hidden, and the comments and maths of several lines."""
        text = self._without_multiline(self.outside_blocks, self.comments)
        if "$$" not in text:
            return text
        maths = [block.span() for block in _MATHS.finditer(self.outside_code_and_comments())]
        return self._without_multiline(text, maths)

    def _without_multiline(self, text: str, spans: list[Span]) -> str:
        return hide(text, [(start, end) for start, end in spans if "\n" in self.text[start:end]])

    def headings(self) -> list[Heading]:
        """Return the headings outside code, comments and maths."""
        text = self.structure
        headings = [*_marked_headings(text), *_underlined_headings(text)]
        return sorted(headings, key=lambda heading: heading.start)

    def outside_code_and_comments(self) -> str:
        """Return the text with code and every comment hidden, even a one-line `%%`."""
        return _COMMENT.sub(_blotted_out, self.outside_code)


def _blotted_out(match: re.Match[str]) -> str:
    return HIDDEN * len(match[0])


def _marked_headings(text: str) -> Iterator[Heading]:
    """Yield the headings that start with `#`."""
    # The added line break shifts each match by one: from the break before its line to the one
    # after it.
    for match in _HEADING.finditer("\n" + text):
        marks, title = match.groups("")
        end = min(match.end(), len(text))
        yield Heading(len(marks), _without_closing_marks(title), match.start(), end)


def _without_closing_marks(title: str) -> str:
    """Return a heading's title without the `#`s that may close it. `C#` keeps its own."""
    title = title.strip()
    bare = title.rstrip("#")
    if not bare or bare[-1] in " \t":
        return bare.strip()
    return title


def _underlined_headings(text: str) -> Iterator[Heading]:
    """Yield the setext headings: a line of prose that stands alone, over a line of `=` or `-`."""
    last_end = 0
    for underline in _UNDERLINE.finditer(text):
        start = text.rfind("\n", 0, underline.start()) + 1
        title = text[start : underline.start()]
        stands_alone = start == last_end or _follows_a_gap_or_heading(text, start)
        if stands_alone and _PROSE_LINE.match(title):
            level = 1 if underline[1].startswith("=") else 2
            last_end = min(underline.end() + 1, len(text))
            yield Heading(level, title.strip(), start, last_end)


def _follows_a_gap_or_heading(text: str, line_start: int) -> bool:
    start_above = text.rfind("\n", 0, max(line_start - 1, 0)) + 1
    line_above = text[start_above:line_start]
    is_blank = not line_above.strip(f"{HIDDEN} \t\r\n")
    return is_blank or bool(_HEADING.match(f"\n{line_above}"))


def hide(text: str, spans: Iterable[Span]) -> str:
    """Return `text` with each span blotted out as one line. Every position stays the same."""
    parts = []
    position = 0
    for start, end in spans:
        if end > start:
            parts += [text[position:start], HIDDEN * (end - start - 1), "\n"]
            position = end
    parts.append(text[position:])
    return "".join(parts)


def code_blocks(text: str) -> Iterator[Span]:
    """Yield the spans of fenced and indented code, in whole lines, by CommonMark's rules."""
    lead = "\n\n"  # the blank line lets the first line be indented code
    text = lead + text.replace("\r", " ")
    position = 1
    while opening := _CODE_START.search(text, position - 1):
        if opening["fence"]:
            position = _end_of_fenced_block(text, opening)
            spans = [(opening.start("fence"), position)]
        else:
            stretch_start = _last_fresh_start(text, position, opening.end())
            spans, position = _parsed_stretch(text, stretch_start, opening.end())
        for start, end in spans:
            yield start - len(lead), end - len(lead)


def _end_of_fenced_block(text: str, opening: re.Match[str]) -> int:
    fence = opening["fence"]
    closing_fence = re.compile(rf"\n {{0,3}}{fence}{fence[0]}*[ \t]*(?:\n|\Z)")
    closing = closing_fence.search(text, opening.end())
    return closing.end() if closing else len(text)


def _last_fresh_start(text: str, start: int, end: int) -> int:
    """Return the last fresh start between two positions, or `start` if there is none."""
    return max((fresh.end() for fresh in _FRESH_START.finditer(text, start, end)), default=start)


def _parsed_stretch(text: str, start: int, at_least: int) -> tuple[list[Span], int]:
    """Return the code spans of the stretch from `start`, and where that stretch ends.

    It ends at a fresh start after `at_least` that is not inside a fence.
    """
    while fresh := _FRESH_START.search(text, at_least):
        end = fresh.end()
        spans = _parsed_blocks(text, start, end)
        if not _ends_inside_a_fence(text, spans, end):
            return spans, end
        at_least = end + (end - start)  # doubling keeps the total in proportion to the text
    return _parsed_blocks(text, start, len(text)), len(text)


def _ends_inside_a_fence(text: str, spans: list[Span], end: int) -> bool:
    if not spans:
        return False
    last_start, last_end = spans[-1]
    if last_end < end:
        return False
    first_mark = text[last_start:end].lstrip(" ")[:1]
    return first_mark in "`~"


def _parsed_blocks(text: str, start: int, end: int) -> list[Span]:
    """Return the code spans that the CommonMark parser finds between two positions."""
    part = text[start:end]
    line_lengths = (len(line) + 1 for line in part.split("\n"))
    line_starts = list(accumulate(line_lengths, initial=start))
    # A footnote holds indented text, as a list item does.
    tokens = _parser().parse(_FOOTNOTE.sub("-   ", part))
    blocks = [token.map for token in tokens if token.type in ("fence", "code_block") and token.map]
    return [(line_starts[first], min(line_starts[last], end)) for first, last in blocks]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "text_join", "reference"])
