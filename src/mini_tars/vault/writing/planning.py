"""The context that every planner gets, with the checks of paths and names that the planners share."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from mini_tars.common import coerce
from mini_tars.common.text import nfc, shorten
from mini_tars.errors import DomainError
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.vault.display import listed
from mini_tars.vault.notes.resolver import Resolver, name_key
from mini_tars.vault.reading import disk, naming
from mini_tars.vault.reading.catalog import Catalog
from mini_tars.vault.reading.finder import Finder
from mini_tars.vault.reading.layout import Layout
from mini_tars.vault.reading.shown import Shown
from mini_tars.vault.writing import paths
from mini_tars.vault.writing.maps import Maps
from mini_tars.vault.writing.plan import Plan
from mini_tars.vault.writing.vault_git import VaultGit

_ENDS_IN_A_SUFFIX = re.compile(r"\.[A-Za-z]{1,6}/?\Z")


@dataclass(frozen=True, slots=True)
class Planning:
    """The context of a planner: the plan that it fills in, the vault's catalog, search and git, and
    the time.
    """

    plan: Plan
    catalog: Catalog
    finder: Finder
    history: VaultGit
    shown: Shown
    now: datetime  # local
    # a move's source and target, as far as they were given
    _moving: list[str] = field(default_factory=list)

    @property
    def layout(self) -> Layout:
        return self.catalog.layout

    @property
    def date(self) -> str:
        return self.now.date().isoformat()

    def maps(self, listed_as: Message) -> Maps:
        return Maps(self.plan, self.layout, self.now, listed_as)

    def writable(self, argument: str, value: object, *, archive_too: bool = False) -> str:
        """Return an argument's path, if it may be written.

        A move sets `archive_too` for its source, then target.
        """
        given = coerce.required(argument, value)
        if not given.endswith(".md") and (meant := self._path_of(given)):
            raise refused(
                "invalid_path",
                "{name} is a name, and replacing, moving and deleting need a path. The note of "
                "that name is {path}",
                name=shorten(given, 300),
                path=meant,
            )
        names_kept = {nfc(source.rpartition("/")[2]) for source in self._moving}
        path = paths.guarded(self.plan.root, given, names_in_use=names_kept)
        plain = "/".join(segment.rstrip(". ") for segment in path.split("/"))
        if not archive_too and self.layout.holds("archive", plain):
            raise refused(
                "invalid_path",
                "{path} is in the archive. Only vault_move puts a note in or takes one out.",
                path=path,
            )
        if self.layout.structured and self.layout.holds("templates", plain):
            raise phrases.PATH_HIDDEN(path=path)
        if archive_too:
            self._warn_of_name(path)
            self._moving.append(path)
        return path

    def editable(self, name: str) -> str:
        """Return the path of the note that a person means by `name`, if it may be written."""
        if name.endswith(".md") and os.path.lexists(self.plan.root / name):
            return self.writable("path", name)
        try:
            path = naming.find(self.catalog, name, self.now).path
        except DomainError:
            if _ENDS_IN_A_SUFFIX.search(name):  # a path that could never be written is told so
                self.writable("path", name)
            raise
        return self.writable("path", path)

    def _path_of(self, name: str) -> str | None:
        with suppress(DomainError):
            return naming.find(self.catalog, name, self.now).path
        return None

    def _warn_of_name(self, path: str) -> None:
        """Warn of a new name that would trouble a vault that is synced to other systems."""
        if name := paths.unportable_name(self.plan.root, path):
            self.plan.warnings.append(
                say(
                    "other systems, such as Windows, cannot hold the name {name}. Rename it if "
                    "this vault is synced.",
                    name=name,
                )
            )
        if (twin := paths.twin(self.plan.root, path)) and twin not in self._moving:
            self.plan.warnings.append(
                say(
                    "{path} already exists and differs only in case. macOS and Windows take the "
                    "two for one.",
                    path=twin,
                )
            )

    def domains(self) -> list[str]:
        """Return the folders directly under the wiki's, or under the root if there is no wiki."""
        parent = self.plan.root / self.layout.folders.get("wiki", "")
        folders = parent.iterdir() if parent.is_dir() else ()
        return sorted(
            folder.name for folder in folders if folder.is_dir() and not disk.is_hidden(folder.name)
        )

    def existing(self, path: str) -> str:
        """Return the text of the note at `path`, or refuse the path if there is none."""
        if (text := self.plan.read(path)) is None:
            meant = self._path_of(path)
            raise (
                refused(
                    "unknown_note",
                    "There is no note at {name}, and moving and deleting need the exact path. The "
                    "note of that name is {path}",
                    name=path,
                    path=meant,
                )
                if meant
                else phrases.UNKNOWN_NOTE(path=path)
            )
        return text

    def warn_of_unread(self) -> None:
        if unread := self.catalog.unread():
            self.plan.warnings.append(
                say(
                    "links in files that cannot be read were not checked: {files}",
                    files=listed(unread, most=3),
                )
            )

    def resolver_with(self, path: str) -> Resolver:
        """Return the resolver for when `path` exists.

        Warn of its name, and of links that it takes from other notes.
        """
        self._warn_of_name(path)
        before = self.catalog.resolver
        if path in self.catalog.files:
            return before
        after, name = Resolver(self.catalog.files | {path}), name_key(path)
        taken = [
            source
            for source, note in sorted(self.catalog.sources.items())
            if name in note.linked_names
            for link in note.links
            if link.counts
            and before.follow(link, source, strict=True)
            and after.follow(link, source) == path
        ]
        if taken:
            self.plan.warnings.append(
                say(
                    "links in {sources} led to another note of this name, and now lead to this "
                    "one.",
                    sources=listed(taken, most=5),
                )
            )
        return after
