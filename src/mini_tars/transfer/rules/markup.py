"""Reading the markup around a rule file's Markdown: comments, XML-like tags and pasted bullets."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from mini_tars.common.markdown_marks import LIST_MARK, Fences, with_code_hidden

_NAME = r"[A-Za-z][\w:-]*+(?: [a-z]+){0,4}?"  # which may be several words
_VALUE = r"""(?>(?:"[^"]*"|'[^']*')(?=[\s/>])|[^\s>]+)"""
_ATTRIBUTES = rf"(?:\s+[\w:-]+={_VALUE})*"
_TAG = rf"<(/?)({_NAME})({_ATTRIBUTES})\s*(/?)>"
_WRAPPED = re.compile(r"([ \t]*)<([A-Za-z][\w-]*+)[^<>]*>(.*)</\2>[ \t]*")
_TYPED_BULLET = re.compile(r"^([ \t]*)[•◦▪][ \t]+")
_MARKS = re.compile(rf"^\s*(?:(?:{LIST_MARK}|[•◦▪]|#{{1,6}})\s+)?")

_COMMENT_START = "<!--"
_COMMENT_END = "-->"
_VOID = frozenset("br hr img source".split())
_AROUND_PICTURES = frozenset("a center div p picture".split())
# The tags whose names say nothing.
_LAYOUT = _AROUND_PICTURES | frozenset("details ol section span sub sup ul".split())
_LONGEST_LEAD_IN = 200
_LONGEST_LINE_OF_TAGS = 999
_DEEPEST = 20


class Section(NamedTuple):
    """A stretch of Markdown between tags."""

    tags: tuple[str, ...]  # the names of the tags around it, as words
    text: str


class _Tag(NamedTuple):
    """A tag as it is written: the groups of `_TAG`."""

    slash_before: str
    name: str
    attributes: str
    slash_after: str

    @property
    def opens(self) -> bool:
        return not (self.slash_before or self.slash_after or self.name.lower() in _VOID)

    @property
    def words(self) -> str:
        """What its name and the values of its attributes say."""
        if self.name.lower() in _LAYOUT:
            return ""
        values = re.findall(r"""=["']([^"']+)""", self.attributes)
        return " ".join([_as_words(self.name), *values])


class _OpenTag(NamedTuple):
    name: str
    words: str  # with its lead-in


def sections(text: str) -> Iterator[Section]:
    """Yield the Markdown between tags, without comments or the indentation that tags gave it."""
    open_tags: list[_OpenTag] = []
    lines: list[str] = []
    for line, is_code in _without_comments(text):
        if is_code:
            lines.append(line)
            continue
        tags = _only_tags(line.strip())
        if not tags:
            lines.append(_with_plain_marks(_unwrapped(line)))
            continue

        lead_in = ""
        if _opens_text(tags) and len(open_tags) < _DEEPEST:
            lead_in = _take_lead_in(lines)
        yield _section(open_tags, lines)
        lines = []
        for tag in tags:
            if tag.slash_before:
                _close(tag.name, open_tags)
            elif tag.opens and len(open_tags) < _DEEPEST:
                words = " > ".join(part for part in (lead_in, tag.words) if part)
                open_tags.append(_OpenTag(tag.name, words))
    yield _section(open_tags, lines)


def _section(open_tags: list[_OpenTag], lines: list[str]) -> Section:
    words = tuple(tag.words for tag in open_tags if tag.words)
    return Section(words, textwrap.dedent("\n".join(lines)))


def _close(name: str, open_tags: list[_OpenTag]) -> None:
    """Close the innermost open tag of this name, if there is one, and those inside it."""
    for at in reversed(range(len(open_tags))):
        if open_tags[at].name == name:
            del open_tags[at:]
            return


def _only_tags(line: str) -> list[_Tag]:
    """Return the tags of a line that has nothing else."""
    if not line.startswith("<") or len(line) > _LONGEST_LINE_OF_TAGS:
        return []
    if re.sub(_TAG, "", line).strip():
        return []
    return [_Tag(*groups) for groups in re.findall(_TAG, line)]


def _opens_text(tags: list[_Tag]) -> bool:
    """Tell whether a line's tags are a single opening one, of a kind that holds text."""
    return len(tags) == 1 and tags[0].opens and tags[0].name.lower() not in _AROUND_PICTURES


def _take_lead_in(lines: list[str]) -> str:
    """Remove and return a last line such as "Never:", which belongs to what the next tag holds."""
    while lines and not lines[-1].strip():
        lines.pop()
    last = lines[-1].strip() if lines else ""
    leads_in = last[:1].isupper() and last.endswith(":") and len(last) <= _LONGEST_LEAD_IN
    if not leads_in:
        return ""
    return lines.pop().strip(" :")


def _with_plain_marks(line: str) -> str:
    """Replace the "•" bullets, and the no-break spaces around marks, of pasted text."""
    with_plain_spaces = _MARKS.sub(lambda marks: marks[0].replace("\xa0", " "), line)
    return _TYPED_BULLET.sub(r"\1- ", with_plain_spaces)


def _unwrapped(line: str) -> str:
    """Turn a line inside one tag into Markdown.

    `<rule>Text</rule>` becomes an item, and `<summary>` or `<h2>` a heading.
    """
    if not line.lstrip().startswith("<"):
        return line
    wrapped = _WRAPPED.fullmatch(line)
    if not wrapped:
        return line
    indent, name, inner = wrapped.groups()
    if f"</{name}>" in inner:  # there are several side by side
        return line

    if re.fullmatch(r"h[1-6]", name):
        marks = "#" * int(name[1])
        return f"\n{indent}{marks} {inner.strip()}\n"
    if name == "summary":
        plain = re.sub(r"</?(?:b|strong)>", "", inner).strip(" *")
        return f"\n{indent}**{plain}**\n"
    if name.lower() in ("li", "rule", "item"):
        return f"{indent}- {inner.strip()}"
    label = "" if name.lower() in _LAYOUT else f"{_as_words(name)}: "
    return f"\n{indent}{label}{inner.strip()}\n"


def _as_words(tag_name: str) -> str:
    return re.sub(r"[-_]", " ", tag_name)


def _without_comments(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each line without its comments, and whether it is code."""
    last_end = text.rfind(_COMMENT_END)
    fences = Fences()
    in_comment = False
    next_start = 0
    for line in text.split("\n"):
        start = next_start
        next_start += len(line) + 1
        if not in_comment and fences.holds(line):
            yield line, True
            continue
        kept, in_comment = _outside_comments(line, in_comment, last_end - start)
        is_only_a_comment = line.strip() and not kept
        if not is_only_a_comment:  # which leaves no empty line, and so splits nothing
            yield kept, False


def _outside_comments(line: str, in_comment: bool, last_end: int) -> tuple[str, bool]:
    """Return a line's text outside comments, and whether the line ends inside one.

    `last_end` is the place of the file's last `-->`, counted from the line's start. A comment that
    opens after that is never closed, and so is text.
    """
    prose = with_code_hidden(line) if _COMMENT_START in line else line
    parts = []
    at = 0
    while at < len(line):
        if in_comment:
            end = line.find(_COMMENT_END, at)
            if end < 0:
                break
            in_comment = False
            at = end + len(_COMMENT_END)
        else:
            start = prose.find(_COMMENT_START, at)
            if start < 0 or start >= last_end:
                parts.append(line[at:])
                break
            parts.append(line[at:start])
            in_comment = True
            at = start + len(_COMMENT_START)
    return "".join(parts).rstrip(), in_comment
