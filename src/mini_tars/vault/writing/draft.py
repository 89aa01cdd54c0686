"""What planning a change has at hand."""

from dataclasses import dataclass
from datetime import datetime

from mini_tars.common import coerce
from mini_tars.messages import Message, vault, vault_writing
from mini_tars.vault.display import listed
from mini_tars.vault.notes.resolver import Resolver, name_key
from mini_tars.vault.reading import disk
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.finder import Finder
from mini_tars.vault.reading.layout import Layout
from mini_tars.vault.writing import paths
from mini_tars.vault.writing.history import History
from mini_tars.vault.writing.maps import Maps
from mini_tars.vault.writing.plan import Plan


@dataclass(frozen=True, slots=True)
class Draft:
    plan: Plan
    catalog: Catalog
    finder: Finder
    history: History
    now: datetime  # local

    @property
    def layout(self) -> Layout:
        return self.catalog.layout

    @property
    def date(self) -> str:
        return self.now.date().isoformat()

    def maps(self, listed_as: Message) -> Maps:
        return Maps(self.plan, self.layout, self.now, listed_as)

    def writable(self, argument: str, value: object, *, archive_too: bool = False) -> str:
        """The path in an argument, past every guard."""
        path = paths.guarded(self.plan.root, coerce.required(argument, value))
        plain = "/".join(segment.rstrip(". ") for segment in path.split("/"))
        if not archive_too and self.layout.holds("archive", plain):
            raise vault_writing.PATH_ARCHIVE(path=path)
        if self.layout.structured and self.layout.holds("templates", plain):
            raise vault_writing.PATH_HIDDEN(path=path)
        return path

    def domains(self) -> list[str]:
        """The folders directly under the wiki's, or under the root if there is no wiki."""
        parent = self.plan.root / self.layout.folders.get("wiki", "")
        folders = parent.iterdir() if parent.is_dir() else ()
        return sorted(folder.name for folder in folders if folder.is_dir() and not disk.is_hidden(folder.name))

    def existing(self, path: str) -> str:
        if (text := self.plan.read(path)) is None:
            raise vault.UNKNOWN_NOTE(path=path)
        return text

    def warn_of_unread(self) -> None:
        if unread := self.catalog.unread():
            self.plan.warnings.append(vault_writing.LINKS_UNKNOWN(files=listed(unread, most=3)))

    def resolver_with(self, path: str) -> Resolver:
        """Links as they will resolve once `path` exists. Warns of those that it would take from another note."""
        before = self.catalog.resolver
        if path in self.catalog.files:
            return before
        after, name = Resolver(self.catalog.files | {path}), name_key(path)
        taken = [
            source
            for source, note in sorted(self.catalog.sources.items())
            if name in note.linked_names
            for link in note.links
            if link.counts and before.follow(link, source, strict=True) and after.follow(link, source) == path
        ]
        if taken:
            self.plan.warnings.append(vault_writing.CAPTURED(sources=listed(taken, most=5)))
        return after
