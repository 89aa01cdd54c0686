"""The notes that point at knowledge: a domain's map of content, the knowledge index and the daily note."""

import posixpath
import re
from collections.abc import Callable
from datetime import datetime

from mini_tars.messages import say
from mini_tars.models import DomainError
from mini_tars.vault import notes, paths, properties, sections, templates
from mini_tars.vault.layout import Layout
from mini_tars.vault.plan import Plan
from mini_tars.vault.resolver import Resolver


class Maps:
    """A failure on one of these notes is a warning, and never stops the call."""

    def __init__(self, plan: Plan, layout: Layout, now: datetime, listed_as: str) -> None:
        self._plan, self._layout, self._now = plan, layout, now
        self._date = now.date().isoformat()
        self._updated = plan.details.setdefault(listed_as, [])

    def list_in(self, domain: str, entry: str | None, *, unless_linked: tuple[str, Resolver] | None = None) -> None:
        """Date a domain's map, creating it if need be, and add `entry` to its notes."""
        path, names = self._layout.map_path(domain), self._layout.sections
        index = self._layout.index_path
        related = f"\n- [[{_relative(index, path)}|índice de conhecimento]]\n" if index else ""
        title = f"{domain[:1].upper()}{domain[1:]} — Mapa de Conteúdo"
        body = f"# {title}\n\n## {names['notes']}\n\n## {names['related']}\n{related}"
        fresh = properties.with_defaults(body, {"tipo": "moc", "tags": [domain], "criado": self._date}) or body

        def edit(text: str) -> str:
            text = text or fresh
            listed = unless_linked and find_entries(text, path, names["notes"], *unless_linked)
            return self._dated(sections.with_item(text, names["notes"], entry) if entry and not listed else text)

        self._edit(path, edit)

    def unlist(self, domain: str, note: str, resolver: Resolver) -> str:
        """Take a note's entry out of its domain's map, and return what followed the link there."""
        path, summary = self._layout.map_path(domain), ""

        def edit(text: str) -> str | None:
            nonlocal summary
            entries = find_entries(text, path, self._layout.sections["notes"], note, resolver)
            if not entries:
                return None
            start, end, summary = entries[0]
            return self._dated(text[:start] + text[end:])

        self._edit(path, edit)
        return summary

    def announce(self, domain: str, summary: str, *, create: bool) -> None:
        """Add a new domain to the knowledge index."""
        if not (path := self._layout.index_path):
            self._plan.warnings.append(say("vault.skipped", roles=say("vault.role.index")))
            return
        title = self._layout.sections["domains"]
        fresh = f"---\ntipo: moc\ncriado: {self._date}\n---\n\n# Índice de Conhecimento\n\n## {title}\n\n"
        entry = f"- [[{_relative(self._layout.map_path(domain), path)}|{domain}]]{summary}"

        def edit(text: str) -> str | None:
            if not text and not create:
                self._plan.warnings.append(say("vault.not_updated", path=path, reason=say("vault.absent")))
                return None
            return self._dated(sections.with_item(text or fresh, title, entry))

        self._edit(path, edit)

    def capture(self, line: Callable[[str], str]) -> None:
        """Add a line, made for the daily note's path, to today's captures."""
        layout, title = self._layout, self._layout.sections["captures"]
        path = posixpath.join(layout.folders["daily"], templates.moment(layout.daily_format, self._now) + ".md")

        def edit(text: str) -> str:
            if not text and layout.structured:
                text = f"---\ntipo: daily\ncriado: {self._date}\n---\n\n# {self._date}\n\n## {title}\n\n"
            elif not text and layout.daily_template:
                template = self._plan.read(self._plan.locate(layout.daily_template.removesuffix(".md") + ".md"))
                text = templates.render(template or "", notes.stem(path), self._now) or ""
            return sections.with_item(text, title, f"- {self._now:%H:%M} {line(path)}")

        self._edit(path, edit)

    def _edit(self, path: str, edit: Callable[[str], str | None]) -> None:
        """`edit` gets "" for a missing or blank note, and returns None to leave it alone."""
        try:
            path = paths.guarded(self._plan.root, path)
            text = self._plan.read(path) or ""
            edited = edit("" if notes.is_blank(text) else text)
            if edited is not None and self._plan.write(path, edited, optional=path != self._plan.path):
                self._updated.append(path)
        except DomainError as error:
            self._plan.warnings.append(say("vault.not_updated", path=path, reason=error.message))

    def _dated(self, text: str) -> str:
        return properties.with_value(text, "atualizado", self._date, after="criado") or text


def find_entries(text: str, path: str, title: str, note: str, resolver: Resolver) -> list[tuple[int, int, str]]:
    """Items under `title` that open with a link to `note`: each line's start and end, and what follows the link."""
    _, section = sections.find(text, title)
    found = []
    for link in notes.parse(path, text).links if section else ():
        if section and section[0] <= link.span[0] < section[1] and link.counts and resolver.follow(link, path) == note:
            entry = _ENTRY.match(text, text.rfind("\n", 0, link.span[0]) + 1)
            if entry and link.span[0] < entry.start(1):
                found.append((*entry.span(), entry[1].rstrip()))
    return found


_ENTRY = re.compile(r"[ \t]*[-*+][ \t]+(?:\[\[.*?\]\]|\[.*?\]\(.*?\))(.*)\n?")


def _relative(path: str, source: str) -> str:
    return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{source}")).removesuffix(".md")
