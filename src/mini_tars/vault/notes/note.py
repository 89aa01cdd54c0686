"""The parsed `Note` and its parser, with helpers for names, tags and properties."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from mini_tars.common import coerce, frontmatter
from mini_tars.common.text import nfc
from mini_tars.messages import Message, phrases
from mini_tars.vault.notes import chunks, links
from mini_tars.vault.notes.chunks import Chunk
from mini_tars.vault.notes.links import Link
from mini_tars.vault.notes.markdown import Heading, Markdown, Span, hide
from mini_tars.vault.notes.resolver import marked, target_name

MAX_TAGS = 64
MAX_TAG = 128  # characters
_RECENT_NOTES = 8  # how many keep their decoded text and their links at hand

_TAG = r"(?:[\w/-]|[^\x00-\xbf\s\u2000-\u200c\u200e-\u206f\u3000-\u303f])+"
_INLINE_TAG = re.compile(rf"#(?<!\S#)({_TAG})")
_CLOSING_SIGN = re.compile(r"(?<=[\w+])[+#](?!\w)")  # as in `C++` and `C#`
_SIGN_NAMES = {"+": " plus ", "#": " sharp "}

_SYNCTHING_MARK = r"\.sync-conflict-\d{8}-\d{6}[\w-]*"
# As Dropbox, Nextcloud and Obsidian Sync write it.
_BRACKETED_MARK = r" \([^/]*(?:conflicted copy|cópia em conflito)[^/]*\)"
_CONFLICT_MARK = re.compile(rf"(?i)(?:{_SYNCTHING_MARK}|{_BRACKETED_MARK})(?=(?:\.md)?\Z)")

_DRAWING = re.compile(r"\n##? Drawing\s+```(?:compressed-)?json")


@dataclass(frozen=True, slots=True, eq=False)
class Note:
    """A parsed note. A canvas or a base is one too, with only a text, a title and links."""

    path: str  # as spelled on disk
    data: bytes = b""  # its text in UTF-8: as a string, one emoji would make it four times the size
    body: int = 0  # where the body begins in `text`
    properties: dict[str, Any] = field(default_factory=dict)
    title: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()  # its links' targets, each once, as `resolver.marked` gives them
    code: tuple[Span, ...] = ()
    chunks: tuple[Chunk, ...] = ()
    problem: Message | None = None

    @property
    def text(self) -> str:
        return _decoded(self.data)

    @property
    def links(self) -> tuple[Link, ...]:
        """The links with their positions.

        They are parsed again, not kept, since few notes are ever asked.
        """
        return _links_of(self)

    @property
    def linked_names(self) -> set[str]:
        return {target_name(target) for target in self.targets}

    def value(self, *keys: str) -> str:
        """Return the first of these properties that is plain text, or "" if none is."""
        for key in keys:
            value = self.properties.get(key)
            if value and isinstance(value, str):
                return value
        return ""

    @property
    def tipo(self) -> str:
        return self.value("tipo", "type")


def stem(path: str) -> str:
    """Return a path's file name, without `.md`."""
    name = nfc(path.rpartition("/")[2])
    return name[: -len(".md")] if name.lower().endswith(".md") else name


def original_of(path: str) -> str | None:
    """Return the path of the note that a sync program's conflict copy is of, or else None."""
    if "onfli" not in path:  # which every mark has; this spares the pattern for most paths
        return None
    original, marks = _CONFLICT_MARK.subn("", nfc(path))
    return original if marks else None


def lines_in(text: str | None) -> set[str]:
    """Return the lines that are not blank, without their line endings."""
    lines = (text or "").removeprefix("\ufeff").splitlines()
    return {line for line in lines if line.strip()}


def is_blank(text: str) -> bool:
    return not text.strip()


def body_start(text: str) -> int:
    """Return where a note's body begins, after any frontmatter."""
    block = frontmatter.find(text)
    return block.end() if block else 0


def encoded(text: str) -> bytes:
    """Return a text as `Note.data` holds it."""
    return text.encode("utf-8", "surrogatepass")


@lru_cache(maxsize=_RECENT_NOTES)
def _decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def parse(path: str, text: str, problem: Message | None = None) -> Note:
    """Parse a note, a canvas or a base. `problem` is what is known to be wrong with its file."""
    note, _ = _parse_with_links(path, text, problem)
    return note


@lru_cache(maxsize=_RECENT_NOTES)
def _links_of(note: Note) -> tuple[Link, ...]:
    _, its_links = _parse_with_links(note.path, note.text, None)
    return tuple(its_links)


def _parse_with_links(path: str, text: str, problem: Message | None) -> tuple[Note, list[Link]]:
    if path.endswith(".canvas"):
        its_links = list(links.in_canvas(text))
    elif path.endswith(".base"):
        its_links = list(links.in_base(text))
    else:
        return _parse_markdown(path, text, problem)
    return Note(path, encoded(text), title=stem(path), targets=_targets(its_links)), its_links


def _parse_markdown(path: str, text: str, problem: Message | None) -> tuple[Note, list[Link]]:
    body = 0
    properties: dict[str, Any] = {}
    its_links: list[Link] = []
    block = frontmatter.find(text)
    if block:
        body = block.end()
        parsed = frontmatter.parse(block[1])
        its_links += links.in_frontmatter(text, block.span(1), parsed)
        if parsed.values is not None:
            properties = parsed.values
        elif not problem:
            problem = phrases.PROBLEM_YAML

    is_a_drawing = "excalidraw-plugin" in properties
    markdown = Markdown(_without_drawing(text) if is_a_drawing else text, body)
    headings = markdown.headings()
    its_links += links.in_body(text, markdown.outside_code, markdown.comments)
    note = Note(
        path=path,
        data=encoded(text),
        body=body,
        properties=properties,
        title=_title(path, headings),
        tags=_tags(properties, markdown),
        aliases=tuple(_listed(properties, "aliases", "alias", separator=",")),
        targets=_targets(its_links),
        code=tuple(markdown.code),
        chunks=tuple(chunks.cut(markdown, headings, body)),
        problem=problem,
    )
    return note, its_links


def _without_drawing(text: str) -> str:
    """Cut off the drawing data that ends an Excalidraw note.

    It is most of the file, and has no words of its own.
    """
    drawing = _DRAWING.search(text)
    if not drawing:
        return text
    closing = text.find("\n```", drawing.end())
    if closing < 0:
        return text
    if text[closing:].strip("`% \t\r\n"):  # someone added text below, which would be lost
        return text
    return text[: drawing.start() + 1]


def _title(path: str, headings: list[Heading]) -> str:
    for heading in headings:
        if heading.level == 1 and heading.text:
            return heading.text
    return stem(path)


def _tags(properties: dict[str, Any], markdown: Markdown) -> tuple[str, ...]:
    """Return the tags of the frontmatter and then of the body, each as it is first spelled."""
    listed = _listed(properties, "tags", "tag", separator=r",|\s(?=#)")
    prose = hide(markdown.outside_code, markdown.comments)
    written = [tag.lstrip("#") for tag in listed]
    written += [tag for tag in _INLINE_TAG.findall(prose) if not tag.isdigit()]
    by_key: dict[str, str] = {}
    for tag in written:
        if tag and len(by_key) < MAX_TAGS:
            by_key.setdefault(tag_key(tag), tag[:MAX_TAG])
    return tuple(by_key.values())


def _targets(its_links: list[Link]) -> tuple[str, ...]:
    distinct = dict.fromkeys(map(marked, its_links))
    return tuple(map(sys.intern, distinct))


def _listed(properties: dict[str, Any], *keys: str, separator: str) -> Iterator[str]:
    """Yield the items of these properties: a list's, or a text's between the `separator`s."""
    for key, value in properties.items():
        if key.lower() not in keys:
            continue
        items = re.split(separator, value) if isinstance(value, str) else value
        if not isinstance(items, list):
            continue
        for item in items:
            if isinstance(item, str) and item.strip() not in ("", "null", "~"):
                yield item.strip()


def texts_in(value: Any) -> Iterator[str]:
    """Yield every piece of text in a property's value, however nested."""
    if isinstance(value, str):
        yield value
        return
    items = value.values() if isinstance(value, dict) else value
    for item in items:
        yield from texts_in(item)


def tag_key(tag: str) -> str:
    """Return the form in which tags are compared."""
    return nfc(tag).lstrip("#").casefold()


def valid_tag(tag: str) -> str:
    """Return the nearest tag that Obsidian accepts, or "" if nothing is left of it."""
    spelled_out = _CLOSING_SIGN.sub(lambda sign: _SIGN_NAMES[sign[0]], tag)
    joined = "-".join(re.findall(_TAG, spelled_out))[:MAX_TAG]
    if joined.isdigit():
        return f"_{joined}"[:MAX_TAG]
    return joined


def tags_from(value: object) -> list[str]:
    """Return the distinct tags in a `tags` argument, without `#`.

    Too many or too long ones are refused.
    """
    bare = [tag.lstrip("#") for tag in coerce.strings("tags", value or [])]
    tags = [tag for tag in dict.fromkeys(bare) if tag]
    if len(tags) > MAX_TAGS:
        raise phrases.TOO_MANY(name="tags", limit=MAX_TAGS)
    return [coerce.at_most("tags", tag, MAX_TAG) for tag in tags]


def object_from(name: str, value: object) -> dict[str, Any]:
    """Return the properties and values in an argument, which is an object or its JSON."""
    if coerce.is_absent(value):
        return {}
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):  # it stays a text, which is refused below
            value = json.loads(value)
    if not isinstance(value, dict | None):
        raise phrases.NOT_OBJECT(name=name)
    return dict(value or {})
