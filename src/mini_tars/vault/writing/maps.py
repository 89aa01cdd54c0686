"""Updating the notes that point at knowledge: a domain's map of content, the knowledge index and
the daily note.
"""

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

_ITEM = re.compile(
    rf"(?P<indent>[ \t]*){BULLET}[ \t]+(?P<link>\[\[.*?\]\]|\[.*?\]\((?:[^()\n]|"
    r"\([^()\n]*\))*\))(?P<rest>.*)\n?"
    r"(?:(?:[ \t\r]*\n)*(?P=indent)(?: {2}|\t)[ \t]*\S.*\n?)*"
)

_INDEX_TITLE = Message("Knowledge Index")
_MAP_TITLE = Message("Map of Content")


class MapEntry(NamedTuple):
    start: int
    end: int
    link: str
    summary: str  # whatever follows the link, its indented lines included


class Maps:
    """An editor of maps, the index and the daily note in a plan.

    A failure only warns, and never stops the call.
    """

    def __init__(self, plan: Plan, layout: Layout, now: datetime, listed_as: Message) -> None:
        self._plan, self._layout, self._now = plan, layout, now
        self._date = now.date().isoformat()
        self._updated = plan.details.setdefault(listed_as, [])

    def list_in(
        self, domain: str, entry: str | None, *, unless_linked: tuple[str, Resolver] | None = None
    ) -> None:
        """Date a domain's map, creating it if need be, and add `entry` to its notes."""
        path, names = self._layout.map_path(domain), self._layout.sections
        index = self._layout.index_path
        label = self._layout.wording(_INDEX_TITLE).lower()
        related = f"\n- [[{_relative(index, path)}|{label}]]\n" if index else ""
        title = f"{domain[:1].upper()}{domain[1:]} — {self._layout.wording(_MAP_TITLE)}"
        body = f"# {title}\n\n## {names['notes']}\n\n## {names['related']}\n{related}"
        fresh = (
            properties.with_defaults(body, {"tipo": "moc", "tags": [domain], "criado": self._date})
            or body
        )

        def edit(text: str) -> str:
            text = text or fresh
            heading = self._layout.section("notes", text)
            listed = unless_linked and find_entry(text, path, heading, *unless_linked)
            return self._dated(
                sections.with_item(text, heading, entry) if entry and not listed else text
            )

        self._edit(path, edit)

    def unlist(self, domain: str, note: str, resolver: Resolver) -> MapEntry | None:
        """Take a note's entry out of its domain's map."""
        path, entry = self._layout.map_path(domain), None

        def edit(text: str) -> str | None:
            nonlocal entry
            entry = find_entry(text, path, self._layout.section("notes", text), note, resolver)
            return self._dated(text[: entry.start] + text[entry.end :]) if entry else None

        self._edit(path, edit)
        return entry

    def announce(self, domain: str, summary: str, *, create: bool) -> None:
        """Add a new domain to the knowledge index."""
        if not (path := self._layout.index_path):
            self._plan.warnings.append(LastingWarning(phrases.SKIPPED(roles=phrases.ROLE_INDEX())))
            return
        title, heading = self._layout.wording(_INDEX_TITLE), self._layout.sections["domains"]
        fresh = f"---\ntipo: moc\ncriado: {self._date}\n---\n\n# {title}\n\n## {heading}\n\n"
        entry = f"- [[{_relative(self._layout.map_path(domain), path)}|{domain}]]{summary}"

        def edit(text: str) -> str | None:
            if not text and not create:
                self._plan.warnings.append(
                    phrases.NOT_UPDATED(path=path, reason=say("it does not exist."))
                )
                return None
            return self._dated(
                sections.with_item(text or fresh, self._layout.section("domains", text), entry)
            )

        self._edit(path, edit)

    def capture(self, line: Callable[[str], str]) -> None:
        """Add a line, made for the daily note's path, to today's captures."""
        layout = self._layout
        if not (path := layout.daily_path(self._now)):
            return

        def edit(text: str) -> str | None:
            if (started := text or new_daily_note(self._plan, layout, path, self._now)) is None:
                self._plan.warnings.append(
                    phrases.NOT_UPDATED(
                        path=path,
                        reason=say(
                            "its template needs Templater; create the note in Obsidian first."
                        ),
                    )
                )
                return None
            return sections.with_item(
                started, layout.section("captures", started), f"- {self._now:%H:%M} {line(path)}"
            )

        self._edit(path, edit)

    def _edit(self, path: str, edit: Callable[[str], str | None]) -> None:
        """Plan the result of `edit`, which gets "" for a missing or blank note and returns None to
        leave it alone.
        """
        try:
            path = paths.guarded(self._plan.root, path)
            text = self._plan.read(path) or ""
            edited = edit("" if is_blank(text) else text)
            if edited is not None and self._plan.write(
                path, edited, optional=path != self._plan.path
            ):
                self._updated.append(path)
        except DomainError as error:
            self._plan.warnings.append(phrases.NOT_UPDATED(path=path, reason=error.message))

    def _dated(self, text: str) -> str:
        return properties.with_value(text, "atualizado", self._date, after="criado") or text


def find_entry(text: str, path: str, title: str, note: str, resolver: Resolver) -> MapEntry | None:
    """Return the first list item under the heading `title` that is about `note` alone, if there is
    one.

    It opens with a link to the note. Any other link is in its summary, and not beside that link or
    in an item below.
    """
    _, section = sections.find(text, title)
    if not section:
        return None
    links = {link.span[0]: link for link in parse(path, text).links if link.counts}
    places = sorted(place for place in links if section[0] <= place < section[1])
    tried_until = 0  # a line is tried once, however many links it has
    for place in places:
        if place < tried_until or resolver.follow(links[place], path) != note:
            continue
        tried_until = text.find("\n", place) + 1 or len(text)
        item = _ITEM.match(text, text.rfind("\n", 0, place) + 1, section[1])
        if item and place < item.end("link") and not _has_other_subjects(item, places):
            summary = text[item.end("link") : item.end()].replace("\r\n", "\n").rstrip()
            return MapEntry(
                *item.span(), item["link"], summary.replace("\n" + item["indent"], "\n")
            )
    return None


def _has_other_subjects(item: re.Match[str], link_places: list[int]) -> bool:
    """Tell whether an item has a link after its first one and outside its summary.

    `link_places` must be sorted.
    """
    has_summary = re.match(r"\s*[—–:-]", item["rest"])
    start = item.end("rest" if has_summary else "link")
    return bisect_left(link_places, start) < bisect_left(link_places, item.end())


def _relative(path: str, source: str) -> str:
    return relative_path(path, source).removesuffix(".md")


def new_daily_note(plan: Plan, layout: Layout, path: str, now: datetime) -> str | None:
    """Return the text that a new daily note starts with, or None if the user's template needs
    Templater.

    Once the note exists, Obsidian would never apply that template.
    """
    if layout.structured:
        date = now.date().isoformat()
        return (
            f"---\ntipo: daily\ncriado: {date}\n---\n\n# {date}\n\n## "
            f"{layout.sections['captures']}\n\n"
        )
    if not layout.daily_template:
        return ""
    template = plan.read(plan.locate(layout.daily_template.removesuffix(".md") + ".md"))
    return templates.render(template or "", stem(path), now, layout.formats)
