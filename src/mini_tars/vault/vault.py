"""The `Vault` class, which is the entry point of every vault tool."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from mini_tars.vault.planners import deleting, editing, learning, moving
from mini_tars.vault.planners.lesson import read_lesson
from mini_tars.vault.reading import cache, listing
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.filters import note_filter
from mini_tars.vault.reading.finder import Finder
from mini_tars.vault.reading.read_tools import ReadTools
from mini_tars.vault.reading.shown import Shown
from mini_tars.vault.writing.writer import Writer


class Vault:
    """One vault, with a method for each tool.

    Each checks its arguments, since clients send them loosely typed.
    """

    def __init__(
        self, root: Path, *, clock: Callable[[], datetime] = datetime.now, auto_push: bool = False
    ) -> None:
        """Set up the vault at `root`. `clock` gives the local time that goes into notes."""
        self.catalog = Catalog(root)
        self.finder = Finder(self.catalog)
        self._clock = clock
        shown = Shown()
        self._reading = ReadTools(self.catalog, self.finder, shown, clock)
        self._writer = Writer(self.catalog, self.finder, shown, clock, auto_push=auto_push)

    def load(self) -> None:
        """Load the notes through the cache, and update the cache.

        This is optional, and must be the first call.
        """
        cache.load(self.catalog, self.finder)

    def search(
        self,
        query: str,
        *,
        keywords: Sequence[str] | None = None,
        limit: int | None = None,
        tipo: str | None = None,
        folder: str | None = None,
        tags: Sequence[str] | None = None,
        status: str | None = None,
        include_raw: bool = False,
    ) -> str:
        wanted = note_filter(self._clock(), tipo=tipo, folder=folder, tags=tags, status=status)
        return self._reading.search(query, keywords, limit, include_raw, wanted)

    def strong_passages(self, query: str, keywords: object, most: int) -> list[tuple[str, int]]:
        return self._reading.strong_passages(query, keywords, most)

    def get_note(self, path: str, *, offset: int = 0, heading: str | None = None) -> str:
        return self._reading.get_note(path, offset, heading)

    def list_notes(
        self,
        *,
        tipo: str | None = None,
        folder: str | None = None,
        tags: Sequence[str] | None = None,
        status: str | None = None,
        where: dict[str, object] | None = None,
        contains: str | None = None,
        tasks: str | None = None,
        due: str | None = None,
        since: str | None = None,
        sort: str | None = None,
        overview: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> str:
        wanted = note_filter(
            self._clock(), tipo=tipo, folder=folder, tags=tags, status=status, where=where
        )
        request = listing.Request(
            wanted,
            limit=limit,
            offset=offset,
            sort=sort,
            since=since,
            contains=contains,
            overview=overview,
            tasks=tasks,
            due=due,
        )
        return self._reading.list_notes(request)

    def backlinks(self, path: str) -> str:
        return self._reading.backlinks(path)

    def write_note(
        self,
        path: str,
        content: str | None = None,
        *,
        frontmatter: dict[str, object] | None = None,
        template: str | None = None,
        preview: bool = False,
    ) -> str:
        return self._writer.write(
            lambda planning: editing.write_note(planning, path, content, frontmatter, template),
            preview=preview,
        )

    def edit_note(
        self,
        path: str,
        old_text: str | None = None,
        new_text: str | None = None,
        *,
        append: str | None = None,
        heading: str | None = None,
        properties: dict[str, object] | None = None,
        preview: bool = False,
    ) -> str:
        edit = editing.Edit(old_text, new_text, append, heading, properties)
        return self._writer.write(
            lambda planning: editing.edit_note(planning, path, edit), preview=preview
        )

    def learn(
        self,
        *,
        titulo: str,
        insight: str,
        contexto: str,
        dominio: str,
        projeto: str | None = None,
        tags: Sequence[str] | None = None,
        links: Sequence[str] | None = None,
        force_new: bool = False,
        confirm_novo_dominio: bool = False,
        preview: bool = False,
    ) -> str:
        lesson = read_lesson(titulo, insight, contexto, projeto, tags, links)
        return self._writer.write(
            lambda planning: learning.learn(
                planning, lesson, dominio, confirm_novo_dominio, force_new
            ),
            preview=preview,
        )

    def move(
        self, from_: str, to: str, *, confirm_novo_dominio: bool = False, preview: bool = False
    ) -> str:
        return self._writer.write(
            lambda planning: moving.move(planning, from_, to, confirm_novo_dominio), preview=preview
        )

    def delete(self, path: str, *, confirm: bool = False, preview: bool = False) -> str:
        return self._writer.write(
            lambda planning: deleting.delete(planning, path, confirm), preview=preview
        )
