"""The reading of the markup around a rule file's Markdown: comments, XML-like tags around sections,
pasted bullets.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from mini_tars.common.markdown_marks import LIST_MARK, Fences, with_code_hidden

_VALUE = r"""(?>(?:"[^"]*"|'[^']*')(?=[\s/>])|[^\s>]+)"""
_TAG = rf"<(/?)([A-Za-z][\w:-]*+(?: [a-z]+){{0,4}}?)((?:\s+[\w:-]+={_VALUE})*)\s*(/?)>"
_WRAPPED = re.compile(r"([ \t]*)<([A-Za-z][\w-]*+)[^<>]*>(.*)</\2>[ \t]*")
_TYPED_BULLET = re.compile(r"^([ \t]*)[•◦▪][ \t]+")
_MARKS = re.compile(rf"^\s*(?:(?:{LIST_MARK}|[•◦▪]|#{{1,6}})\s+)?")
_VOID = frozenset("br hr img source".split())
_AROUND_PICTURES = frozenset("a center div p picture".split())
# their names say nothing
_LAYOUT = _AROUND_PICTURES | frozenset("details ol section span sub sup ul".split())
_LONGEST_LEAD_IN = 200
_DEEPEST = 20


class Section(NamedTuple):
    """A stretch of Markdown between tags."""

    tags: tuple[str, ...]  # the names of the tags around it, as words
    text: str


def sections(text: str) -> Iterator[Section]:
    """Yield the Markdown between tags, without comments, and without the indentation that the tags
    gave it.
    """
    stack: list[tuple[str, str]] = []  # each open tag's name, and its words
    lines: list[str] = []
    for line, is_code in _without_comments(text):
        tags = [] if is_code else _only_tags(line.strip())
        if not tags:
            lines.append(line if is_code else _with_plain_marks(_unwrapped(line)))
            continue
        opens_text = (
            len(tags) == 1 and _opens(tags[0]) and tags[0][1].lower() not in _AROUND_PICTURES
        )
        lead_in = _take_lead_in(lines) if opens_text and len(stack) < _DEEPEST else ""
        yield Section(
            tuple(words for _, words in stack if words), textwrap.dedent("\n".join(lines))
        )
        lines = []
        for tag in tags:
            closes, name, attributes, _ = tag
            names = [each for each, _ in stack]
            if closes and name in names:
                del stack[len(names) - 1 - names[::-1].index(name) :]
            elif _opens(tag) and len(stack) < _DEEPEST:
                values = re.findall(r"""=["']([^"']+)""", attributes)
                own = (
                    ""
                    if name.lower() in _LAYOUT
                    else " ".join([re.sub(r"[-_]", " ", name), *values])
                )
                stack.append((name, " > ".join(filter(None, (lead_in, own)))))
    yield Section(tuple(words for _, words in stack if words), textwrap.dedent("\n".join(lines)))


def _opens(tag: tuple[str, str, str, str]) -> bool:
    closes, name, _, closes_itself = tag
    return not (closes or closes_itself or name.lower() in _VOID)


def _take_lead_in(lines: list[str]) -> str:
    """Remove and return a last line such as "Never:", which belongs to what the next tag holds."""
    while lines and not lines[-1].strip():
        lines.pop()
    last = lines[-1].strip() if lines else ""
    leads_in = last[:1].isupper() and last.endswith(":") and len(last) <= _LONGEST_LEAD_IN
    return lines.pop().strip(" :") if leads_in else ""


def _with_plain_marks(line: str) -> str:
    """Replace the "•" bullets, and the no-break spaces around marks, of text pasted from a page or
    a word processor.
    """
    return _TYPED_BULLET.sub(r"\1- ", _MARKS.sub(lambda marks: marks[0].replace("\xa0", " "), line))


def _only_tags(line: str) -> list[tuple[str, str, str, str]]:
    is_candidate = line.startswith("<") and len(line) < 1_000
    return re.findall(_TAG, line) if is_candidate and not re.sub(_TAG, "", line).strip() else []


def _unwrapped(line: str) -> str:
    """Turn a line inside one tag into Markdown: `<rule>Text</rule>` into an item, `<summary>` or
    `<h2>` a heading.
    """
    if (
        not (line.lstrip().startswith("<") and (found := _WRAPPED.fullmatch(line)))
        or f"</{found[2]}>" in found[3]
    ):
        return line
    indent, name, inner = found.groups()
    if re.fullmatch(r"h[1-6]", name):
        return f"\n{indent}{'#' * int(name[1])} {inner.strip()}\n"
    if name == "summary":
        return f"\n{indent}**{re.sub(r'</?(?:b|strong)>', '', inner).strip(' *')}**\n"
    if name.lower() in ("li", "rule", "item"):
        return f"{indent}- {inner.strip()}"
    label = "" if name.lower() in _LAYOUT else f"{re.sub(r'[-_]', ' ', name)}: "
    return f"\n{indent}{label}{inner.strip()}\n"


def _without_comments(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each line without its comments, and whether it is code.

    A comment that is never closed is text.
    """
    fences, in_comment, position, last_end = Fences(), False, 0, text.rfind("-->")
    for whole in text.split("\n"):
        position += len(whole) + 1
        if not in_comment and fences.holds(whole):
            yield whole, True
            continue
        parts, at, prose = [], 0, with_code_hidden(whole) if "<!--" in whole else whole
        while at < len(whole):
            if in_comment:
                end = whole.find("-->", at)
                in_comment, at = end < 0, len(whole) if end < 0 else end + 3
            else:
                start = prose.find("<!--", at)
                in_comment = start >= 0 and position - len(whole) + start <= last_end
                parts.append(whole[at : start if in_comment else None])
                at = start + 4 if in_comment else len(whole)
        # a comment on its own line splits nothing
        if (kept := "".join(parts).rstrip()) or not whole.strip():
            yield kept, False
