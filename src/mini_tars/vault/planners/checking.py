"""Checks for writing or editing a note: its text and properties, then broken frontmatter and lost
linked headings.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from mini_tars.common import coerce
from mini_tars.common.text import nfc, shorten
from mini_tars.messages import phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes import properties, tasks
from mini_tars.vault.notes.markdown import Markdown
from mini_tars.vault.notes.note import body_start, lines_in, object_from, tags_from
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.writing.planning import Planning

MAX_PROPERTIES = 200  # in one call

_MOST_HEADINGS_NAMED = 10
_PAGE_MARK_OPENINGS = [
    wording.partition("{")[0]
    for mark in (phrases.CUT, phrases.SLICE, phrases.SECTION)
    for wording in mark.in_every_language()
]
_PAGE_MARK = re.compile(rf"(?m)^[ \t>]*(?:{'|'.join(map(re.escape, _PAGE_MARK_OPENINGS))})\d")
_WIKI_ANCHOR = re.compile(r"[ \t]*#([^\]|\n]{1,500})")
_ANCHORS = {
    "plain": re.compile(r"#((?:[^\s()]|\([^\s()]*\)){1,500})"),
    "angle": re.compile(r"#([^>\n]{1,500})"),
}


def text_from(name: str, value: object) -> str:
    return coerce.whole(name, coerce.string(name, value))


def refuse_partial_page(name: str, text: str, *, replacing: str = "") -> None:
    """Refuse text with more page marks than the text that it replaces, so a note with one can be
    written back.
    """
    if len(_PAGE_MARK.findall(text)) > len(_PAGE_MARK.findall(replacing)):
        raise refused(
            "invalid_argument",
            "`{name}` has the line that marks a part of a longer note, so the rest would be lost. "
            "Change only the passage, with vault_edit_note and without that line.",
            name=name,
        )


def refuse_one_section(planning: Planning, old: str, new: str) -> None:
    """Refuse to replace a note of which one section was just read by a text that has nothing of the
    others.
    """
    if section := planning.shown.only_section(planning.plan.path):
        others = lines_in(old[body_start(old) :]) - lines_in(section)
        kept = others & lines_in(new)
        # at most the note's title
        if others - kept and all(line.startswith("# ") for line in kept):
            raise refused(
                "invalid_argument",
                "Only one section of {path} was read, so the rest would be lost. Use "
                "vault_edit_note with `heading` and `new_text`, or read the whole note first.",
                path=planning.plan.path,
            )


def properties_from(name: str, value: object) -> dict[str, Any]:
    """Return the checked properties in an argument: an object, or its JSON.

    A value of None removes its key.
    """
    values = object_from(name, value)
    if len(values) > MAX_PROPERTIES:
        raise phrases.TOO_MANY(name=name, limit=MAX_PROPERTIES)
    if not all(
        isinstance(key, str) and key.strip() and key.splitlines() == [key] for key in values
    ):
        raise refused(
            "invalid_argument",
            "`{name}` has a key that is blank or is not one line of text. Name each property.",
            name=name,
        )
    if values.get("tags") is not None:
        values["tags"] = tags_from(values["tags"])
    return values


def warn_of_damage(planning: Planning, before: str, after: str) -> None:
    """Warn if the new text has broken frontmatter, ends a recurring task, or has lost headings that
    are linked to.
    """
    warnings = planning.plan.warnings
    if reason := properties.problem(after):
        warnings.append(
            say(
                "the frontmatter is not valid YAML, so the note has no properties until it is "
                "mended: {reason}",
                reason=reason,
            )
        )
    if tasks.ends_a_series(before, after):
        warnings.append(
            say(
                "that task recurs (🔁), and only Obsidian adds the next one. Add it as an open "
                "task, with its next date."
            )
        )
    orphaned = _links_to_lost_headings(planning.catalog, planning.plan.path, before, after)
    for heading, sources in list(orphaned.items())[:_MOST_HEADINGS_NAMED]:
        warnings.append(
            say(
                "the heading {heading} is gone, and links to it remain in: {sources}",
                heading=shorten(heading, 120),
                sources=listed(sources, most=10),
            )
        )


def _links_to_lost_headings(
    catalog: Catalog, path: str, before: str, after: str
) -> dict[str, list[str]]:
    """Return each heading that is gone, with the other notes that link to it."""
    kept = _headings(after)
    lost = {key: title for key, title in _headings(before).items() if key not in kept}
    found = defaultdict(list)
    for source, anchor in _anchors_into(catalog, path) if lost else ():
        if title := lost.get(_anchor_key(anchor)):
            found[title].append(source)
    return found


def _headings(text: str) -> dict[str, str]:
    return {
        _anchor_key(heading.text): heading.text
        for heading in Markdown(text, body_start(text)).headings()
    }


def _anchor_key(title: str) -> str:
    """Return a heading's title without punctuation or case, since a link to a heading ignores both."""
    return " ".join(re.findall(r"\w+", nfc(title).casefold())) or title.strip()


def _anchors_into(catalog: Catalog, path: str) -> Iterator[tuple[str, str]]:
    for source in sorted(catalog.graph.incoming(path)):
        note = catalog.sources[source]
        for link in note.links:
            anchor = _ANCHORS.get(link.syntax, _WIKI_ANCHOR).match(note.text, link.span[1])
            if anchor and link.counts and catalog.resolver.follow(link, source) == path:
                steps = unquote(anchor[1]).split("#")
                # ^ names a block
                yield from ((source, step) for step in steps if not step.startswith("^"))
