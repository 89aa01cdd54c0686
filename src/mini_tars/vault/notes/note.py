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
from mini_tars.vault.notes.markdown import Markdown, Span, hide
from mini_tars.vault.notes.resolver import marked, target_name

MAX_TAGS = 64
MAX_TAG = 128
_RECENT_NOTES = 8

_TAG = r"(?:[\w/-]|[^\x00-\xbf\s\u2000-\u200c\u200e-\u206f\u3000-\u303f])+"
_INLINE_TAG = re.compile(rf"#(?<!\S#)({_TAG})")
# As Syncthing names them; and Dropbox, Nextcloud and Obsidian Sync.
_CONFLICT_MARK = re.compile(
    r"(?i)(?:\.sync-conflict-\d{8}-\d{6}[\w-]*| \([^/]*(?:conflicted copy|cópia em "
    r"conflito)[^/]*\))(?=(?:\.md)?\Z)"
)
_DRAWING = re.compile(r"\n##? Drawing\s+```(?:compressed-)?json")


@dataclass(frozen=True, slots=True, eq=False)
class Note:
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
        """Return the links with their positions.

        They are parsed again, not kept, since few notes are ever asked.
        """
        return _parse_again(self)

    @property
    def linked_names(self) -> set[str]:
        return set(map(target_name, self.targets))

    def value(self, *keys: str) -> str:
        """Return the first of these properties that is plain text, or "" if none is."""
        return next(
            (value for key in keys if isinstance(value := self.properties.get(key), str) and value),
            "",
        )

    @property
    def tipo(self) -> str:
        return self.value("tipo", "type")


def stem(path: str) -> str:
    name = nfc(path.rpartition("/")[2])
    return name[:-3] if name.lower().endswith(".md") else name


def original_of(path: str) -> str | None:
    """Return the path of the note of which this is a sync program's conflict copy, or None if it is
    no such copy.
    """
    original, marks = _CONFLICT_MARK.subn("", nfc(path)) if "onfli" in path else (path, 0)
    return original if marks else None


def lines_in(text: str | None) -> set[str]:
    """Return the lines that are not blank, without their line endings."""
    return {line for line in (text or "").removeprefix("\ufeff").splitlines() if line.strip()}


def is_blank(text: str) -> bool:
    return not text.strip()


def body_start(text: str) -> int:
    block = frontmatter.find(text)
    return block.end() if block else 0


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


@lru_cache(maxsize=_RECENT_NOTES)
def _decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def parse(path: str, text: str, problem: Message | None = None) -> Note:
    return _with_links(path, text, problem)[0]


@lru_cache(maxsize=_RECENT_NOTES)
def _parse_again(note: Note) -> tuple[Link, ...]:
    return _with_links(note.path, note.text, None)[1]


def _with_links(path: str, text: str, problem: Message | None) -> tuple[Note, tuple[Link, ...]]:
    if path.endswith((".canvas", ".base")):
        held = tuple(links.in_base(text) if path.endswith(".base") else links.in_canvas(text))
        return Note(path, encoded(text), title=stem(path), targets=_targets(held)), held
    block = frontmatter.find(text)
    body = block.end() if block else 0
    parsed = frontmatter.parse(block[1]) if block else frontmatter.Parsed({}, [])
    properties = parsed.values
    markdown = Markdown(
        _without_drawing(text) if "excalidraw-plugin" in (properties or ()) else text, body
    )
    headings, prose, comments = markdown.headings(), markdown.outside_code, markdown.comments
    found = (
        *(links.in_frontmatter(text, block.span(1), parsed) if block else ()),
        *links.in_body(text, prose, comments),
    )
    inline = (tag for tag in _INLINE_TAG.findall(hide(prose, comments)) if not tag.isdigit())
    listed = (
        tag.lstrip("#") for tag in _listed(properties or {}, "tags", "tag", split=r",|\s(?=#)")
    )
    tags: dict[str, str] = {}
    for tag in (*listed, *inline):
        if tag and len(tags) < MAX_TAGS:
            tags.setdefault(tag_key(tag), tag[:MAX_TAG])
    note = Note(
        path=path,
        data=encoded(text),
        body=body,
        properties=properties or {},
        title=next(
            (heading.text for heading in headings if heading.level == 1 and heading.text),
            stem(path),
        ),
        tags=tuple(tags.values()),
        aliases=tuple(_listed(properties or {}, "aliases", "alias", split=",")),
        targets=_targets(found),
        code=tuple(markdown.code),
        chunks=tuple(chunks.cut(markdown, headings, body)),
        problem=problem or (phrases.PROBLEM_YAML if properties is None else None),
    )
    return note, found


def _without_drawing(text: str) -> str:
    """Cut off the drawing data that ends an Excalidraw note.

    It is most of the file, and has no words of its own.
    """
    if (drawing := _DRAWING.search(text)) and (closing := text.find("\n```", drawing.end())) >= 0:
        # else text that someone added below would be lost
        is_last = not text[closing:].strip("`% \t\r\n")
        return text[: drawing.start() + 1] if is_last else text
    return text


def valid_tag(tag: str) -> str:
    """Return the nearest tag that Obsidian accepts, or "" if nothing is left of it."""
    spelled = re.sub(
        r"(?<=[\w+])[+#](?!\w)", lambda sign: " plus " if sign[0] == "+" else " sharp ", tag
    )
    joined = "-".join(re.findall(_TAG, spelled))[:MAX_TAG]
    return f"_{joined}"[:MAX_TAG] if joined.isdigit() else joined


def tags_from(value: object) -> list[str]:
    """Return the distinct tags in a `tags` argument, without `#`.

    Too many or too long ones are refused.
    """
    tags = list(
        dict.fromkeys(
            tag.lstrip("#") for tag in coerce.strings("tags", value or []) if tag.lstrip("#")
        )
    )
    if len(tags) > MAX_TAGS:
        raise phrases.TOO_MANY(name="tags", limit=MAX_TAGS)
    return [coerce.at_most("tags", tag, MAX_TAG) for tag in tags]


def object_from(name: str, value: object) -> dict[str, Any]:
    """Return the properties and values in an argument, which is an object or its JSON."""
    if coerce.absent(value):
        return {}
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not isinstance(value, dict | None):
        raise phrases.NOT_OBJECT(name=name)
    return dict(value or {})


def tag_key(tag: str) -> str:
    return nfc(tag).lstrip("#").casefold()


def _targets(found: tuple[Link, ...]) -> tuple[str, ...]:
    return tuple(map(sys.intern, dict.fromkeys(map(marked, found))))


def _listed(properties: dict[str, Any], *keys: str, split: str) -> Iterator[str]:
    for key, value in properties.items():
        if key.lower() in keys:
            items = (
                re.split(split, value)
                if isinstance(value, str)
                else value
                if isinstance(value, list)
                else []
            )
            yield from (
                item.strip()
                for item in items
                if isinstance(item, str) and item.strip() not in ("", "null", "~")
            )


def texts_in(value: Any) -> Iterator[str]:
    """Yield every piece of text in a property's value, however nested."""
    if isinstance(value, str):
        yield value
    else:
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
