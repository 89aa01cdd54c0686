"""The checks of a note that is written or edited: of the arguments, and of the damage done."""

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

# What follows a link's target if the link has an anchor, by the link's syntax.
_WIKI_ANCHOR = re.compile(r"[ \t]*#([^\]|\n]{1,500})")
_MARKDOWN_ANCHORS = {
    "plain": re.compile(r"#((?:[^\s()]|\([^\s()]*\)){1,500})"),
    "angle": re.compile(r"#([^>\n]{1,500})"),
}


def _page_mark_pattern() -> re.Pattern[str]:
    """Return the pattern of the lines that mark a part of a longer note, in any language."""
    openings = []
    for mark in (phrases.CUT, phrases.SLICE, phrases.SECTION):
        for wording in mark.in_every_language():
            before_the_number = wording.partition("{")[0]
            openings.append(re.escape(before_the_number))
    any_opening = "|".join(openings)
    return re.compile(rf"(?m)^[ \t>]*(?:{any_opening})\d")


_PAGE_MARK = _page_mark_pattern()


def text_from(name: str, value: object) -> str:
    """Return the checked text in an argument."""
    return coerce.refuse_leaked_markup(name, coerce.string(name, value))


def properties_from(name: str, value: object) -> dict[str, Any]:
    """Return the checked properties in an argument: an object, or its JSON.

    A value of None removes its key.
    """
    values = object_from(name, value)
    if len(values) > MAX_PROPERTIES:
        raise phrases.TOO_MANY(name=name, limit=MAX_PROPERTIES)
    if not all(_is_one_line_of_text(key) for key in values):
        raise refused(
            "invalid_argument",
            "`{name}` has a key that is blank or is not one line of text. Name each property.",
            name=name,
        )
    if values.get("tags") is not None:
        values["tags"] = tags_from(values["tags"])
    return values


def _is_one_line_of_text(key: object) -> bool:
    if not isinstance(key, str) or not key.strip():
        return False
    return key.splitlines() == [key]


def refuse_partial_page(name: str, text: str, *, replacing: str = "") -> None:
    """Refuse a text that is marked as a part of a longer note.

    It may have as many marks as the text that it replaces, so a note with one can be written back.
    """
    if len(_PAGE_MARK.findall(text)) > len(_PAGE_MARK.findall(replacing)):
        raise refused(
            "invalid_argument",
            "`{name}` has the line that marks a part of a longer note, so the rest would be lost. "
            "Change only the passage, with vault_edit_note and without that line.",
            name=name,
        )


def refuse_one_section(planning: Planning, old: str, new: str) -> None:
    """Refuse to replace a whole note by the one section of it that was just read."""
    section = planning.shown.only_section(planning.plan.path)
    if not section:
        return
    other_lines = lines_in(old[body_start(old) :]) - lines_in(section)
    kept = other_lines & lines_in(new)
    lost = other_lines - kept
    keeps_at_most_the_title = all(line.startswith("# ") for line in kept)
    if lost and keeps_at_most_the_title:
        raise refused(
            "invalid_argument",
            "Only one section of {path} was read, so the rest would be lost. Use "
            "vault_edit_note with `heading` and `new_text`, or read the whole note first.",
            path=planning.plan.path,
        )


def warn_of_damage(planning: Planning, before: str, after: str) -> None:
    """Warn of broken frontmatter, an ended recurring task, and lost headings that are linked to."""
    warnings = planning.plan.warnings
    reason = properties.why_invalid(after)
    if reason:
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
    kept = _headings_by_key(after)
    lost = {key: title for key, title in _headings_by_key(before).items() if key not in kept}
    if not lost:
        return {}
    sources_by_heading = defaultdict(list)
    for source, anchor in _anchors_into(catalog, path):
        title = lost.get(_anchor_key(anchor))
        if title:
            sources_by_heading[title].append(source)
    return sources_by_heading


def _headings_by_key(text: str) -> dict[str, str]:
    headings = Markdown(text, body_start(text)).headings()
    return {_anchor_key(heading.text): heading.text for heading in headings}


def _anchor_key(title: str) -> str:
    """Return a heading's title without punctuation or case, since a link to it ignores both."""
    words = re.findall(r"\w+", nfc(title).casefold())
    return " ".join(words) or title.strip()


def _anchors_into(catalog: Catalog, path: str) -> Iterator[tuple[str, str]]:
    """Yield each note that links to a heading in `path`, with that heading as the link has it."""
    for source in sorted(catalog.graph.incoming(path)):
        note = catalog.sources[source]
        for link in note.links:
            pattern = _MARKDOWN_ANCHORS.get(link.syntax, _WIKI_ANCHOR)
            anchor = pattern.match(note.text, link.span[1])
            if not anchor or not link.counts or catalog.resolver.follow(link, source) != path:
                continue
            for step in unquote(anchor[1]).split("#"):
                names_a_block = step.startswith("^")
                if not names_a_block:
                    yield source, step
