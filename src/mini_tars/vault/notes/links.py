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

_LONE_BRACKET = r"\[(?!\[)|\](?!\])"  # a double one ends the search, so that no text is read twice
_TITLE = r"""(?:[ \t]+(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\([^()\n]{0,500}\)))?[ \t]*"""
_LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]|#\n]{0,500}?)"
    rf"(?:#(?:[^\[\]|\n]++|{_LONE_BRACKET})*+)?"
    rf"(?:\\{{0,2}}\|(?P<alias>(?:[^\[\]\n]++|{_LONE_BRACKET})*+))?\]\]"
    r"|\]\([ \t]*+(?!https?://)(?:<(?P<angle>[^<>#\n]{0,500})(?:#[^<>\n]{0,500})?>"
    r"|(?P<plain>(?:[^\s()#\\]|\\[^\n]|\([^\s()]{0,200}\)){0,1000}+)(?:#(?:[^\s()]|"
    r"\([^\s()]{0,200}\)){0,500}+)?)"
    rf"{_TITLE}\)"
)
_DEFINITION = re.compile(  # `[1]: Target.md`, which `[text][1]` refers to
    r"(?m)^[> \t]*+\[(?!\^)[^\[\]\n]++\]:[ \t]*+"
    r"(?:<(?P<angle>[^<>\[\]#\n\0]*+)(?:#[^<>\n]*+)?>|(?P<plain>[^\s<\[\]#\0]++)(?:#\S*+)?)"
    rf"{_TITLE}\r?$"
)
# A link in a base's formula. YAML may have escaped or doubled the quote.
_LINK_CALL = re.compile(
    r"""\b(?:link|hasLink)\([ \t]*+(?P<quote>\\?"|'{1,2})(?:\[\[)?(?P<target>[^\[\]|#\n]{1,500}?)"""
    r"(?:[#|\]][^\n]{0,500}?)?(?P=quote)[ \t]*[,)]"
)
_ESCAPED = re.compile(r"\\([^\w\s])")
_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z\d+.-]*:|//")
_JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_CARD = re.compile(rf'"(file|text)"\s*:\s*({_JSON_STRING})|{_JSON_STRING}')
_FORMULA_QUOTE = "f"  # stands for a formula's single quote, which is not escaped as YAML's is
_ESCAPED_APOSTROPHE = {"'": "''", _FORMULA_QUOTE: "\\'"}

Syntax = Literal["wiki", "plain", "angle", "card"]  # plain and angle are Markdown's two forms


class Link(NamedTuple):
    target: str  # decoded, with no anchor
    span: Span  # where the target is written
    syntax: Syntax
    alias: Span | None
    quote: str  # the quotes around it, if any, from the innermost: a formula's, YAML's or JSON's
    counts: bool  # False where Obsidian sees no link, but a move should still mend it


def in_body(text: str, outside_code: str, comments: list[Span]) -> Iterator[Link]:
    """Yield the links in a note's body. Those inside `comments` are marked as not counting."""
    remaining = iter(comments)
    comment = next(remaining, None)
    for link in _find(text, outside_code, 0, ""):
        while comment and comment[1] <= link.span[0]:
            comment = next(remaining, None)
        yield link._replace(counts=False) if comment and comment[0] <= link.span[0] else link


def in_frontmatter(text: str, span: Span, parsed: frontmatter.Parsed) -> Iterator[Link]:
    """Yield the links in the frontmatter's quoted values only: to YAML, a bare `[[Note]]` is a list
    in a list.
    """
    source, valid = text[slice(*span)], parsed.values is not None
    if not _may_hold_links(source):
        return
    for start, end in (parsed if valid else frontmatter.parse(readable(source))).quoted:
        found = _find(text, source[start:end], span[0] + start, source[end - 1])
        yield from found if valid else (link._replace(counts=False) for link in found)


def in_canvas(text: str) -> Iterator[Link]:
    for card in _CARD.finditer(text):
        start, end = card.start(2) + 1, card.end(2) - 1
        if card[1] == "file":
            yield Link(unquoted(text[start:end], '"'), (start, end), "card", None, '"', True)
        elif card[1]:  # with its line breaks made real, and every position kept
            lines = re.sub(
                r"\\.", lambda escape: " \n" if escape[0] == "\\n" else escape[0], text[start:end]
            )
            yield from _find(text, Markdown(lines).outside_code, start, '"')


def in_base(text: str) -> Iterator[Link]:
    """Yield the links in a base's formulas: `link("Target")` and `file.hasLink("Target")`.

    YAML may have quoted a formula's text once more.
    """
    values = iter(frontmatter.parse(readable(text)).quoted)
    value = next(values, None)
    for call in _LINK_CALL.finditer(text):
        while value and value[1] <= call.start():
            value = next(values, None)
        quote = '"' if call["quote"].endswith('"') else _FORMULA_QUOTE
        if value and value[0] <= call.start():
            quote += text[value[1] - 1]
        if not _EXTERNAL.match(target := unquoted(call["target"], quote)):
            yield Link(target, call.span("target"), "wiki", None, quote, True)


def _find(text: str, searched: str, offset: int, quote: str) -> list[Link]:
    """Return the links in `searched`, which is `text` from `offset` on with whatever cannot be a
    link hidden.
    """
    links = []
    for found in _LINK.finditer(searched) if _may_hold_links(searched) else ():
        at = found.start()
        if at and searched[at - 1] == "\\" and searched[max(at - 2, 0) : at] != "\\\\":
            continue  # an escaped bracket
        is_wiki = searched[at] == "["
        link = _link(text, found, "wiki" if is_wiki else _markdown_syntax(found), offset, quote)
        if link and (is_wiki or _closes_a_label(searched, at)):
            links.append(link)
    if "]:" in searched:
        defined = (
            _link(text, found, _markdown_syntax(found), offset, quote)
            for found in _DEFINITION.finditer(searched)
        )
        links = sorted([*links, *filter(None, defined)], key=lambda link: link.span)
    return links


def _may_hold_links(text: str) -> bool:
    return "]]" in text or "](" in text


def _markdown_syntax(found: re.Match[str]) -> Syntax:
    return "plain" if found["angle"] is None else "angle"


def _link(text: str, found: re.Match[str], syntax: Syntax, offset: int, quote: str) -> Link | None:
    """Return the link that was matched, or None if it leads within the note or out of the vault."""
    start, end = found.span(syntax)
    spaced = text[offset + start : offset + end]
    if not (written := spaced.strip()):
        return None
    start += offset + len(spaced) - len(spaced.lstrip())
    target, alias = unquoted(written, quote), None
    if syntax != "wiki":
        if _EXTERNAL.match(target):
            return None
        target = unquote(_ESCAPED.sub(r"\1", target))
    elif found["alias"] is not None:
        alias = (offset + found.start("alias"), offset + found.end("alias"))
    return Link(target, (start, start + len(written)), syntax, alias, quote, True)


def _closes_a_label(text: str, at: int) -> bool:
    depth = 1
    while (
        depth
        and (at := max(text.rfind(bracket, max(at - 1000, 0), at) for bracket in "[]")) >= 0
        and depth < 9
    ):
        depth += 1 if text[at] == "]" else -1
    return not depth


def unquoted(text: str, quotes: str) -> str:
    """Undo the escaping that `text` has inside `quotes`, which are listed from the innermost."""
    for quote in reversed(quotes):
        if quote != '"':
            text = text.replace(_ESCAPED_APOSTROPHE[quote], "'")
        elif "\\" in text:
            with suppress(ValueError):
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
