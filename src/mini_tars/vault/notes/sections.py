"""List items under a heading."""

import re

from mini_tars.common.text import nfc
from mini_tars.vault.notes.markdown import Markdown, Span
from mini_tars.vault.notes.note import body_start
from mini_tars.vault.notes.properties import line_break

_ITEM = re.compile(r"(?m)^ {0,3}(?:[-*+]|\d+[.)])(?:[ \t].*|\r?)(?:\n|\Z)(?:(?:[ \t\r]*\n)*[ \t]+\S.*(?:\n|\Z))*")
_PLACEHOLDER = re.compile(r"_[^_\n]+_|\*[^*\n]+\*")


def find(text: str, title: str) -> tuple[Markdown, Span | None]:
    """What lies under `## title`, up to the next heading of any level."""
    markdown = Markdown(text, body_start(text))
    headings = markdown.headings()
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        if heading.level == 2 and nfc(heading.text) == nfc(title):
            return markdown, (heading.end, following.start if following else len(text))
    return markdown, None


def with_item(text: str, title: str, item: str) -> str:
    eol = line_break(text)
    item = item.replace("\n", eol)
    markdown, span = find(text, title)
    if span is None:
        return f"{_with_gap(text, eol)}## {title}{eol}{eol}{item}{eol}"
    start, end = span
    section = text[start:end]
    if item in map(str.rstrip, section.split("\n")):
        return text
    starts = [found.start() for found in _ITEM.finditer(markdown.outside_blocks, start, end)]
    if starts and (last := _ITEM.match(text, starts[-1], end)):  # in the text itself, its code is indented lines
        at = last.end()
        return text[:at] + ("" if text[at - 1] == "\n" else eol) + item + eol + text[at:]
    kept = "" if _PLACEHOLDER.fullmatch(section.strip()) or not section.strip() else section
    return f"{_with_gap(text[:start] + kept, eol)}{item}{eol}{eol if end < len(text) else ''}{text[end:]}"


def _with_gap(text: str, eol: str) -> str:
    """`text`, ending in a blank line."""
    breaks = text[len(text.rstrip()) :].count("\n")
    return text + eol * max(2 - breaks, 0) if text else text
