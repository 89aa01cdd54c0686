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

# A fence at the margin is simple. One that is indented, quoted or in a list is not, and nor is a
# line that may be indented code: those go to the CommonMark parser, which is too slow for whole
# vaults.
# These patterns open with a literal, such as a line break in place of `^`, which `re` finds many
# times faster.
_CODE_START = re.compile(
    rf"\n(?:(?P<fence>{FENCE})"
    r"|[-*+>\d.) \t]{1,60}(?:```|~~~)"
    # indented, after what is no paragraph
    r"|(?:(?:[-=*_> \t]*|#.*)\n|(?<=[`~]\n)|(?<=[`~] \n))(?: {4}|\t)"
    r"|(?:> ?)+(?: {4}|\t))",
    re.MULTILINE,
)
_HEADING = re.compile(r"\n {0,3}(#{1,6})(?:[ \t]+(.*))?\r?$", re.MULTILINE)
_UNDERLINE = re.compile(r"\n {0,3}(={2,}|-{2,})[ \t]*\r?$", re.MULTILINE)
_PROSE_LINE = re.compile(rf" {{0,3}}(?!{LIST_MARK}\s|#{{1,6}}\s|[-*_= ]+\r?$|[>|<\0]|%%|\$\$)\S")
_FRESH_START = re.compile(r"\n(?:(?=#{1,6} )|[ \t]*+\n(?=[^ \t\n]))")
_SAME_BLOCK = rf"\n(?![> \t]*(?:\r?\n|{LIST_MARK} |#+ |\||\[!))"
_INLINE_CODE = re.compile(rf"(`(?<![`\\]`)`*+)(?:[^`\n]++|{_SAME_BLOCK}|(?!\1(?!`))`++)*+\1(?!`)")
# Only a comment that opens a line may span paragraphs, or stay unclosed.
_COMMENT = re.compile(
    r"<!--(?:(?<=^<!--)|(?<=^ <!--)|(?<=^  <!--)|(?<=^   <!--)).*?(?:-->|\Z)"
    rf"|<!--(?:(?!<!--)[^\n]|{_SAME_BLOCK})*?-->|%%[^\n]*?%%|%%(?<=^%%).*?(?:%%|\Z)",
    re.DOTALL | re.MULTILINE,
)
_FOOTNOTE = re.compile(r"^\[\^[^\]\n]+\]: ?", re.MULTILINE)
HIDDEN = "\0"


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
        # The same text with its code blocks hidden. Positions and line breaks are kept.
        self.outside_blocks = hide(text, [(0, body), *self.code])

    @cached_property
    def outside_code(self) -> str:
        """The text with both code blocks and inline code hidden."""
        return _INLINE_CODE.sub(lambda found: HIDDEN * len(found[0]), self.outside_blocks)

    @cached_property
    def comments(self) -> list[Span]:
        """The spans of HTML comments and `%%` blocks.

        Obsidian does read links and tags in a one-line `%%`.
        """
        if "<!--" not in self.outside_blocks and "%%" not in self.outside_blocks:
            return []
        return [
            found.span()
            for found in _COMMENT.finditer(self.outside_code)
            if found[0][0] != "%" or "\n" in found[0]
        ]

    def headings(self) -> list[Heading]:
        """Return the headings outside code and comments."""
        text = hide(
            self.outside_blocks, (span for span in self.comments if "\n" in self.text[slice(*span)])
        )
        # The added line break shifts each match by one: from the break before its line to the one
        # after it.
        marked = [
            Heading(
                len(found[1]),
                _title(found[2] or ""),
                found.start(),
                min(found.end(), len(self.text)),
            )
            for found in _HEADING.finditer("\n" + text)
        ]
        return sorted([*marked, *_underlined(text)], key=lambda heading: heading.start)

    def outside_code_and_comments(self) -> str:
        return _COMMENT.sub(lambda found: HIDDEN * len(found[0]), self.outside_code)


def _underlined(text: str) -> Iterator[Heading]:
    """Yield the setext headings: a line of prose that stands alone, over a line of `=` or `-`."""
    last_end = 0
    for underline in _UNDERLINE.finditer(text):
        start = text.rfind("\n", 0, underline.start()) + 1
        above = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
        stands_alone = (
            start == last_end or not above.strip(f"{HIDDEN} \t\r\n") or _HEADING.match(f"\n{above}")
        )
        if stands_alone and _PROSE_LINE.match(title := text[start : underline.start()]):
            last_end = min(underline.end() + 1, len(text))
            yield Heading(1 if underline[1][0] == "=" else 2, title.strip(), start, last_end)


def _title(text: str) -> str:
    bare = text.strip().rstrip("#")
    return bare.strip() if not bare or bare[-1] in " \t" else text.strip()


def hide(text: str, spans: Iterable[Span]) -> str:
    """Return `text` with each span blotted out as one line, so that every position stays the same."""
    parts, position = [], 0
    for start, end in spans:
        if end > start:
            parts += [text[position:start], HIDDEN * (end - start - 1), "\n"]
            position = end
    return "".join([*parts, text[position:]])


def code_blocks(text: str) -> Iterator[Span]:
    """Yield the spans of fenced and indented code, in whole lines, by CommonMark's rules."""
    lead = "\n\n"  # the blank line lets the first line be indented code
    text, position = lead + text.replace("\r", " "), 1
    while found := _CODE_START.search(text, position - 1):
        if fence := found["fence"]:
            closing = re.compile(rf"\n {{0,3}}{fence}{fence[0]}*[ \t]*(?:\n|\Z)").search(
                text, found.end()
            )
            position = closing.end() if closing else len(text)
            yield found.start("fence") - len(lead), position - len(lead)
            continue
        # At the margin, a heading or a line after a blank one ends every list item and quote.
        # So the stretch between two of those can be parsed alone.
        earlier = [fresh.end() for fresh in _FRESH_START.finditer(text, position, found.end())]
        start = earlier[-1] if earlier else position
        spans, position = _parsed_stretch(text, start, found.end())
        yield from ((first - len(lead), last - len(lead)) for first, last in spans)


def _parsed_stretch(text: str, start: int, at_least: int) -> tuple[list[Span], int]:
    """Return the code spans from `start` up to a fresh start that is not inside a fence, and that
    start's position.
    """
    while later := _FRESH_START.search(text, at_least):
        end = later.end()
        spans = _parsed_blocks(text, start, end)
        if not spans or spans[-1][1] < end or text[spans[-1][0] : end].lstrip(" ")[:1] not in "`~":
            return spans, end
        at_least = end + (end - start)  # doubling keeps the total in proportion to the text
    return _parsed_blocks(text, start, len(text)), len(text)


def _parsed_blocks(text: str, start: int, end: int) -> list[Span]:
    part = text[start:end]
    lines = list(accumulate((len(line) + 1 for line in part.split("\n")), initial=start))
    # a footnote holds indented text, as a list item does
    tokens = _parser().parse(_FOOTNOTE.sub("-   ", part))
    blocks = (token.map for token in tokens if token.type in ("fence", "code_block") and token.map)
    return [(lines[first], min(lines[last], end)) for first, last in blocks]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "text_join", "reference"])
