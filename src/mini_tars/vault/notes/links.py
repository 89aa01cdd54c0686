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

_LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]|#\n]{0,500}?)(?:#[^|\n]{0,500}?)?(?:\\{0,2}\|(?P<alias>[^\n]{0,1000}?))?\]\]"
    r"|\]\([ \t]*(?:<(?P<angle>[^<>#\n]{0,500})(?:#[^<>\n]{0,500})?>"
    r"|(?P<plain>(?:[^\s()#\\]|\\[^\n]|\([^\s()]{0,200}\)){0,1000}+)(?:#(?:[^\s()]|\([^\s()]{0,200}\)){0,500}+)?)"
    r"""(?:[ \t]+(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\([^()\n]{0,500}\)))?[ \t]*\)"""
)
_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z\d+.-]*:|//")
_JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_CARD = re.compile(rf'"(file|text)"\s*:\s*({_JSON_STRING})|{_JSON_STRING}')


class Link(NamedTuple):
    target: str  # decoded, with no anchor
    span: Span  # of the target as written
    syntax: Literal["wiki", "plain", "angle", "card"]  # plain and angle are Markdown's two
    alias: Span | None
    quote: str  # the YAML or JSON quote around it, if any
    counts: bool  # False where Obsidian sees no link, but a move should still mend it


def in_body(text: str, outside_code: str, comments: list[Span]) -> Iterator[Link]:
    remaining = iter(comments)
    comment = next(remaining, None)
    for link in _find(text, outside_code, 0, ""):
        while comment and comment[1] <= link.span[0]:
            comment = next(remaining, None)
        yield link._replace(counts=False) if comment and comment[0] <= link.span[0] else link


def in_frontmatter(text: str, span: Span, *, valid: bool) -> Iterator[Link]:
    """Only quoted ones: to YAML, a bare `[[Note]]` is a list in a list."""
    source = text[slice(*span)]
    for start, end in frontmatter.quoted_values(readable(source)) if _LINK.search(source) else ():
        found = _find(text, source[start:end], span[0] + start, source[end - 1])
        yield from (link._replace(counts=valid) for link in found)


def in_canvas(text: str) -> Iterator[Link]:
    for card in _CARD.finditer(text):
        start, end = card.start(2) + 1, card.end(2) - 1
        if card[1] == "file":
            yield Link(unquoted(text[start:end], '"'), (start, end), "card", None, '"', True)
        elif card[1]:  # with its line breaks made real, and every position kept
            lines = re.sub(r"\\.", lambda escape: " \n" if escape[0] == "\\n" else escape[0], text[start:end])
            yield from _find(text, Markdown(lines).outside_code(), start, '"')


def _find(text: str, searched: str, offset: int, quote: str) -> Iterator[Link]:
    """`searched` is the part of `text` from `offset` on, with whatever is no link hidden."""
    for found in _LINK.finditer(searched):
        at = found.start()
        syntax: Literal["wiki", "plain", "angle"] = (
            "wiki" if found["wiki"] is not None else "angle" if found["angle"] is not None else "plain"
        )
        written = text[offset + found.start(syntax) : offset + found.end(syntax)]
        if not written.strip() or (at and searched[at - 1] == "\\" and searched[max(at - 2, 0) : at] != "\\\\"):
            continue  # a link within the note, or an escaped bracket
        start = offset + found.start(syntax) + len(written) - len(written.lstrip())
        target = unquoted(written.strip(), quote)
        if syntax != "wiki":
            if _EXTERNAL.match(target) or not _closes_a_label(searched, at):
                continue
            target = unquote(re.sub(r"\\([^\w\s])", r"\1", target))
        alias = (offset + found.start("alias"), offset + found.end("alias")) if found["alias"] is not None else None
        yield Link(target, (start, start + len(written.strip())), syntax, alias, quote, True)


def _closes_a_label(text: str, at: int) -> bool:
    depth = 1
    while depth and (at := max(text.rfind(bracket, max(at - 1000, 0), at) for bracket in "[]")) >= 0 and depth < 9:
        depth += 1 if text[at] == "]" else -1
    return not depth


def unquoted(text: str, quote: str) -> str:
    if quote == '"' and "\\" in text:
        with suppress(ValueError):
            return str(json.loads(f'"{text}"'))
    return text.replace("''", "'") if quote == "'" else text


def quoted(text: str, quote: str) -> str:
    if quote == '"':
        return json.dumps(text, ensure_ascii=False)[1:-1]
    return text.replace("'", "''") if quote == "'" else text
