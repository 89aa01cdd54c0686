"""Updating the notes that point at knowledge: maps of content, the index and the daily note."""

import re
from bisect import bisect_left
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from mini_tars.common.markdown_marks import BULLET
from mini_tars.errors import DomainError
from mini_tars.messages import Message, phrases, say
from mini_tars.vault.notes import properties, sections, templates
from mini_tars.vault.notes.note import is_blank, parse, stem
from mini_tars.vault.notes.resolver import Resolver, relative_path
from mini_tars.vault.reading.layout import Layout
from mini_tars.vault.writing import paths
from mini_tars.vault.writing.plan import LastingWarning, Plan

_WIKI_LINK = r"\[\[.*?\]\]"
_MARKDOWN_LINK = r"\[.*?\]\((?:[^()\n]|\([^()\n]*\))*\)"
_BLANK_LINES = r"(?:[ \t\r]*\n)*"
_DEEPER_LINE = r"(?P=indent)(?: {2}|\t)[ \t]*\S.*\n?"
# A list item that opens with a link, and the lines that are indented under it.
_ITEM = re.compile(
    rf"(?P<indent>[ \t]*){BULLET}[ \t]+"
    rf"(?P<link>{_WIKI_LINK}|{_MARKDOWN_LINK})"
    r"(?P<rest>.*)\n?"
    rf"(?:{_BLANK_LINES}{_DEEPER_LINE})*"
)

_INDEX_TITLE = Message("Knowledge Index")
_MAP_TITLE = Message("Map of Content")


class MapEntry(NamedTuple):
    """A note's item in the list of a map of content."""

    start: int
    end: int
    link: str
    summary: str  # whatever follows the link, its indented lines included


class Maps:
    """An editor of maps, the index and the daily note in a plan.

    A failure only warns, and never stops the call. The answer lists the notes that were updated,
    in the words of `listed_as`.
    """

    def __init__(self, plan: Plan, layout: Layout, now: datetime, listed_as: Message) -> None:
        self._plan = plan
        self._layout = layout
        self._now = now
        self._date = now.date().isoformat()
        self._updated = plan.details.setdefault(listed_as, [])

    def list_in(
        self, domain: str, entry: str | None, *, unless_linked: tuple[str, Resolver] | None = None
    ) -> None:
        """Date a domain's map, creating it if need be, and add `entry` to its notes.

        `unless_linked` is a note and a resolver: if the map lists that note, no entry is added.
        """
        path = self._layout.map_path(domain)
        new_map = self._new_map(domain, path)

        def edit(text: str) -> str:
            text = text or new_map
            heading = self._layout.section("notes", text)
            is_listed = unless_linked and find_entry(text, path, heading, *unless_linked)
            if entry and not is_listed:
                text = sections.with_item(text, heading, entry)
            return self._dated(text)

        self._edit(path, edit)

    def unlist(self, domain: str, note: str, resolver: Resolver) -> MapEntry | None:
        """Take a note's entry out of its domain's map, and return it if there was one."""
        path = self._layout.map_path(domain)
        entry = None

        def edit(text: str) -> str | None:
            nonlocal entry
            heading = self._layout.section("notes", text)
            entry = find_entry(text, path, heading, note, resolver)
            if not entry:
                return None
            return self._dated(text[: entry.start] + text[entry.end :])

        self._edit(path, edit)
        return entry

    def add_to_index(self, domain: str, summary: str, *, create: bool) -> None:
        """Add a new domain to the knowledge index. With `create`, a missing index is started."""
        path = self._layout.index_path
        if not path:
            skipped = phrases.SKIPPED(roles=phrases.ROLE_INDEX())
            self._plan.warnings.append(LastingWarning(skipped))
            return
        target = _link_target(self._layout.map_path(domain), path)
        entry = f"- [[{target}|{domain}]]{summary}"

        def edit(text: str) -> str | None:
            if not text and not create:
                self._warn_not_updated(path, say("it does not exist."))
                return None
            heading = self._layout.section("domains", text)
            text = text or self._new_index()
            return self._dated(sections.with_item(text, heading, entry))

        self._edit(path, edit)

    def capture(self, line_for: Callable[[str], str]) -> None:
        """Add a line to today's captures. `line_for` makes it from the daily note's path."""
        path = self._layout.daily_path(self._now)
        if not path:
            return

        def edit(text: str) -> str | None:
            daily = text or new_daily_note(self._plan, self._layout, path, self._now)
            if daily is None:
                reason = say("its template needs Templater; create the note in Obsidian first.")
                self._warn_not_updated(path, reason)
                return None
            heading = self._layout.section("captures", daily)
            return sections.with_item(daily, heading, f"- {self._now:%H:%M} {line_for(path)}")

        self._edit(path, edit)

    def _edit(self, path: str, edit: Callable[[str], str | None]) -> None:
        """Plan the text that `edit` makes of a note.

        `edit` gets "" for a missing or blank note, and returns None to leave the note alone.
        """
        try:
            path = paths.guarded(self._plan.root, path)
            text = self._plan.read(path) or ""
            edited = edit("" if is_blank(text) else text)
            if edited is None:
                return
            has_changed = self._plan.write(path, edited, optional=path != self._plan.path)
        except DomainError as error:
            self._warn_not_updated(path, error.message)
            return
        if has_changed:
            self._updated.append(path)

    def _warn_not_updated(self, path: str, reason: str) -> None:
        self._plan.warnings.append(phrases.NOT_UPDATED(path=path, reason=reason))

    def _new_map(self, domain: str, path: str) -> str:
        layout = self._layout
        name = domain[:1].upper() + domain[1:]
        body = (
            f"# {name} — {layout.wording(_MAP_TITLE)}\n\n"
            f"## {layout.sections['notes']}\n\n"
            f"## {layout.sections['related']}\n"
        )
        if layout.index_path:
            label = layout.wording(_INDEX_TITLE).lower()
            body += f"\n- [[{_link_target(layout.index_path, path)}|{label}]]\n"
        values = {"tipo": "moc", "tags": [domain], "criado": self._date}
        return properties.with_defaults(body, values) or body

    def _new_index(self) -> str:
        return (
            f"---\ntipo: moc\ncriado: {self._date}\n---\n\n"
            f"# {self._layout.wording(_INDEX_TITLE)}\n\n"
            f"## {self._layout.sections['domains']}\n\n"
        )

    def _dated(self, text: str) -> str:
        return properties.with_value(text, "atualizado", self._date, after="criado") or text


def find_entry(
    text: str, path: str, heading: str, note: str, resolver: Resolver
) -> MapEntry | None:
    """Return the first list item under `heading` that is about `note` alone, if there is one.

    Such an item opens with a link to the note. Any other link is in its summary, and not beside
    that link or in an item below. `text` and `path` are the map's.
    """
    _, section = sections.under_h2(text, heading)
    if not section:
        return None
    section_start, section_end = section
    link_at = {link.span[0]: link for link in parse(path, text).links if link.counts}
    places = sorted(place for place in link_at if section_start <= place < section_end)
    tried_until = 0  # a line is tried once, however many links it has
    for place in places:
        if place < tried_until or resolver.follow(link_at[place], path) != note:
            continue
        line_start = text.rfind("\n", 0, place) + 1
        line_end = text.find("\n", place)
        tried_until = len(text) if line_end == -1 else line_end + 1
        item = _ITEM.match(text, line_start, section_end)
        if item and place < item.end("link") and not _has_other_subjects(item, places):
            return _as_entry(item, text)
    return None


def _has_other_subjects(item: re.Match[str], link_places: list[int]) -> bool:
    """Tell whether an item has a link after its first one and outside its summary.

    `link_places` must be sorted.
    """
    has_summary = re.match(r"\s*[—–:-]", item["rest"])
    start = item.end("rest" if has_summary else "link")
    return bisect_left(link_places, start) < bisect_left(link_places, item.end())


def _as_entry(item: re.Match[str], text: str) -> MapEntry:
    summary = text[item.end("link") : item.end()].replace("\r\n", "\n").rstrip()
    unindented = summary.replace("\n" + item["indent"], "\n")
    return MapEntry(item.start(), item.end(), item["link"], unindented)


def _link_target(path: str, source: str) -> str:
    return relative_path(path, source).removesuffix(".md")


def new_daily_note(plan: Plan, layout: Layout, path: str, now: datetime) -> str | None:
    """Return the text that a new daily note starts with, or None if its template needs Templater.

    Once the note exists, Obsidian would never apply that template.
    """
    if layout.daily_template:
        template_path = plan.locate(layout.daily_template.removesuffix(".md") + ".md")
        template = plan.read_template(template_path) or ""
        text = templates.render(template, stem(path), now, layout.formats)
        if text or not layout.is_numbered:
            return text
    if not layout.structured:
        return ""
    date = now.date().isoformat()
    frontmatter = f"---\ntipo: daily\ncriado: {date}\n---\n"
    return f"{frontmatter}\n# {date}\n\n## {layout.sections['captures']}\n\n"
