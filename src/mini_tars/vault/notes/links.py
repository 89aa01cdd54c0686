"""Finding links, with the exact place of each target so that it can be rewritten."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple
from urllib.parse import unquote

from mini_tars.common import frontmatter
from mini_tars.common.text import readable
from mini_tars.vault.notes.markdown import Markdown, Span

# `[[Target#Anchor|Alias]]`
_LONE_BRACKET = r"\[(?!\[)|\](?!\])"  # a double one ends the search, so that no text is read twice
_WIKI_TARGET = r"(?P<wiki>[^\[\]|#\n]{0,500}?)"
_WIKI_ANCHOR = rf"(?:#(?:[^\[\]|\n]++|{_LONE_BRACKET})*+)?"
_WIKI_ALIAS = rf"(?:\\{{0,2}}\|(?P<alias>(?:[^\[\]\n]++|{_LONE_BRACKET})*+))?"
_WIKI_LINK = rf"\[\[{_WIKI_TARGET}{_WIKI_ANCHOR}{_WIKI_ALIAS}\]\]"

# `](Target.md#anchor "Title")` or `](<Target.md#anchor>)`. The label is looked for afterwards.
_IN_ANGLES = r"<(?P<angle>[^<>#\n]{0,500})(?:#[^<>\n]{0,500})?>"
_PARENTHESES = r"\([^\s()]{0,200}\)"
_PLAIN_TARGET = rf"(?P<plain>(?:[^\s()#\\]|\\[^\n]|{_PARENTHESES}){{0,1000}}+)"
_PLAIN_ANCHOR = rf"(?:#(?:[^\s()]|{_PARENTHESES}){{0,500}}+)?"
_TITLE = r"""(?:[ \t]+(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\([^()\n]{0,500}\)))?[ \t]*"""
_MARKDOWN_LINK = (
    rf"\]\([ \t]*+(?!https?://)(?:{_IN_ANGLES}|{_PLAIN_TARGET}{_PLAIN_ANCHOR}){_TITLE}\)"
)

_LINK = re.compile(f"{_WIKI_LINK}|{_MARKDOWN_LINK}")

# `[1]: Target.md`, which `[text][1]` refers to
_DEFINED_LABEL = r"\[(?!\^)[^\[\]\n]++\]:"
_DEFINED_IN_ANGLES = r"<(?P<angle>[^<>\[\]#\n\0]*+)(?:#[^<>\n]*+)?>"
_DEFINED_PLAIN = r"(?P<plain>[^\s<\[\]#\0]++)(?:#\S*+)?"
_DEFINITION = re.compile(
    rf"(?m)^[> \t]*+{_DEFINED_LABEL}[ \t]*+(?:{_DEFINED_IN_ANGLES}|{_DEFINED_PLAIN}){_TITLE}\r?$"
)

# A link in a base's formula
_LINK_CALL = re.compile(
    r"\b(?:link|hasLink)\([ \t]*+"
    r"""(?P<quote>\\?"|'{1,2})"""  # YAML may have escaped or doubled it
    r"(?:\[\[)?(?P<target>[^\[\]|#\n]{1,500}?)"
    r"(?:[#|\]][^\n]{0,500}?)?"  # an anchor, an alias or the closing brackets
    r"(?P=quote)[ \t]*[,)]"
)

# A canvas card's file or text. Any other string is matched too, so as to pass over it whole.
_JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_CARD = re.compile(rf'"(?P<kind>file|text)"\s*:\s*(?P<value>{_JSON_STRING})|{_JSON_STRING}')

_ESCAPED = re.compile(r"\\([^\w\s])")
_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z\d+.-]*:|//")
_FORMULA_QUOTE = "f"  # stands for a formula's single quote, which is not escaped as YAML's is
_ESCAPED_APOSTROPHE = {"'": "''", _FORMULA_QUOTE: "\\'"}

_FARTHEST_BRACKET = 1000  # characters from one bracket of a label to the next
_DEEPEST_BRACKETS = 8

Syntax = Literal["wiki", "plain", "angle", "card"]  # plain and angle are Markdown's two forms


class Link(NamedTuple):
    """A link's target, and where and how it is written."""

    target: str  # decoded, with no anchor
    span: Span  # where the target is written
    syntax: Syntax
    alias: Span | None
    quote: str  # the quotes around it, if any, from the innermost: a formula's, YAML's or JSON's
    counts: bool  # False where Obsidian sees no link, but a move should still mend it


def in_body(text: str, outside_code: str, comments: list[Span]) -> Iterator[Link]:
    """Yield the links in a note's body. Those inside `comments` are marked as not counting."""
    later_comments = iter(comments)
    comment = next(later_comments, None)
    for link in _find(text, outside_code, offset=0, quote=""):
        start = link.span[0]
        while comment and comment[1] <= start:
            comment = next(later_comments, None)
        is_in_a_comment = comment and comment[0] <= start
        yield link._replace(counts=False) if is_in_a_comment else link


def in_frontmatter(text: str, span: Span, parsed: frontmatter.Parsed) -> Iterator[Link]:
    """Yield the links in the frontmatter. They count only if it is valid.

    Only quoted values are searched: to YAML, a bare `[[Note]]` is a list in a list.
    """
    block_start, block_end = span
    source = text[block_start:block_end]
    if not _may_hold_links(source):
        return
    is_valid = parsed.values is not None
    if not is_valid:
        parsed = frontmatter.parse(readable(source))
    for start, end in parsed.quoted:
        for link in _find(text, source[start:end], block_start + start, quote=source[end - 1]):
            yield link if is_valid else link._replace(counts=False)


def in_canvas(text: str) -> Iterator[Link]:
    """Yield the files that a canvas shows as cards, and the links in its text cards."""
    for card in _CARD.finditer(text):
        if not card["kind"]:
            continue
        start = card.start("value") + 1  # inside the quotes
        end = card.end("value") - 1
        value = text[start:end]
        if card["kind"] == "file":
            target = unquoted(value, '"')
            yield Link(target, (start, end), "card", alias=None, quote='"', counts=True)
        else:
            markdown = Markdown(_with_real_line_breaks(value))
            yield from _find(text, markdown.outside_code, start, quote='"')


def _with_real_line_breaks(escaped: str) -> str:
    """Return a JSON string's content with its line breaks made real, and every position kept."""
    return re.sub(r"\\.", lambda escape: " \n" if escape[0] == "\\n" else escape[0], escaped)


def in_base(text: str) -> Iterator[Link]:
    """Yield the links in a base's formulas: `link("Target")` and `file.hasLink("Target")`.

    YAML may have quoted a formula's text once more.
    """
    quoted_values = iter(frontmatter.parse(readable(text)).quoted)
    value = next(quoted_values, None)
    for call in _LINK_CALL.finditer(text):
        while value and value[1] <= call.start():
            value = next(quoted_values, None)
        quote = '"' if call["quote"].endswith('"') else _FORMULA_QUOTE
        if value and value[0] <= call.start():
            quote += text[value[1] - 1]  # YAML's own, around the formula
        target = unquoted(call["target"], quote)
        if not _EXTERNAL.match(target):
            yield Link(target, call.span("target"), "wiki", alias=None, quote=quote, counts=True)


def _find(text: str, searched: str, offset: int, quote: str) -> list[Link]:
    """Return the links in `searched`, in order.

    That is `text` from `offset` on, with whatever cannot be a link hidden.
    """
    links: list[Link] = []
    if _may_hold_links(searched):
        links += _inline_links(text, searched, offset, quote)
    if "]:" in searched:
        links += _definitions(text, searched, offset, quote)
        links.sort(key=lambda link: link.span)
    return links


def _may_hold_links(text: str) -> bool:
    return "]]" in text or "](" in text


def _inline_links(text: str, searched: str, offset: int, quote: str) -> Iterator[Link]:
    for match in _LINK.finditer(searched):
        at = match.start()
        follows_a_backslash = at > 0 and searched[at - 1] == "\\"
        if follows_a_backslash and not searched.endswith("\\\\", 0, at):
            continue  # an escaped bracket
        is_wiki = searched[at] == "["
        syntax: Syntax = "wiki" if is_wiki else _markdown_syntax(match)
        link = _link(text, match, syntax, offset, quote)
        if link and (is_wiki or _closes_a_label(searched, at)):
            yield link


def _definitions(text: str, searched: str, offset: int, quote: str) -> Iterator[Link]:
    for match in _DEFINITION.finditer(searched):
        link = _link(text, match, _markdown_syntax(match), offset, quote)
        if link:
            yield link


def _markdown_syntax(match: re.Match[str]) -> Syntax:
    return "plain" if match["angle"] is None else "angle"


def _link(text: str, match: re.Match[str], syntax: Syntax, offset: int, quote: str) -> Link | None:
    """Return the link that was matched, or None if it leads within the note or out of the vault."""
    start, end = match.span(syntax)
    padded = text[offset + start : offset + end]
    written = padded.strip()
    if not written:
        return None
    padding = len(padded) - len(padded.lstrip())
    start += offset + padding

    target = unquoted(written, quote)
    alias = None
    if syntax != "wiki":
        if _EXTERNAL.match(target):
            return None
        target = unquote(_ESCAPED.sub(r"\1", target))
    elif match["alias"] is not None:
        alias = (offset + match.start("alias"), offset + match.end("alias"))
    return Link(target, (start, start + len(written)), syntax, alias, quote, counts=True)


def _closes_a_label(text: str, at: int) -> bool:
    """Tell whether the `]` at this place has a `[` to match it."""
    depth = 1
    while 0 < depth <= _DEEPEST_BRACKETS:
        earliest = max(at - _FARTHEST_BRACKET, 0)
        at = max(text.rfind("[", earliest, at), text.rfind("]", earliest, at))
        if at < 0:
            return False
        depth += 1 if text[at] == "]" else -1
    return depth == 0


def unquoted(text: str, quotes: str) -> str:
    """Undo the escaping that `text` has inside `quotes`, which are listed from the innermost."""
    for quote in reversed(quotes):
        if quote != '"':
            text = text.replace(_ESCAPED_APOSTROPHE[quote], "'")
        elif "\\" in text:
            with suppress(ValueError):  # with an escape that JSON lacks, it stays as written
                text = json.loads(f'"{text}"')
    return text


def quoted(text: str, quotes: str) -> str:
    """Escape `text` to stand inside `quotes`, which are listed from the innermost."""
    for quote in quotes:
        if quote == '"':
            text = json.dumps(text, ensure_ascii=False)[1:-1]
        else:
            text = text.replace("'", _ESCAPED_APOSTROPHE[quote])
    return text
