"""The context that every planner gets, with the checks of paths and names that they share."""

import os
import posixpath
import re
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
    """What a planner works with: the plan that it fills in, the vault as it is, and the time."""

    plan: Plan
    catalog: Catalog
    finder: Finder
    history: VaultGit
    shown: Shown
    now: datetime  # local
    # A move's source and target, as far as they have been checked.
    _move_ends: list[str] = field(default_factory=list)

    @property
    def layout(self) -> Layout:
        return self.catalog.layout

    @property
    def date(self) -> str:
        return self.now.date().isoformat()

    def maps(self, listed_as: Message) -> Maps:
        return Maps(self.plan, self.layout, self.now, listed_as)

    def writable_path(self, argument: str, value: object, *, for_move: bool = False) -> str:
        """Return an argument's path, or refuse it if it may not be written.

        A move sets `for_move` for its source, and then for its target. Both may be in the archive.
        """
        given = coerce.required(argument, value)
        if not given.endswith(".md"):
            self._refuse_name_of_a_note(given)
        names_kept = {nfc(end.rpartition("/")[2]) for end in self._move_ends}
        path = paths.guarded(self.plan.root, given, names_in_use=names_kept)

        is_target_of_a_move = for_move and self._move_ends  # so an excluded archive can be filled
        if not is_target_of_a_move:
            self.catalog.refuse_if_hidden(path, path)

        # Windows ignores the dots and spaces at the end of a name.
        plain_path = "/".join(name.rstrip(". ") for name in path.split("/"))
        if not for_move and self.layout.holds("archive", plain_path):
            raise refused(
                "invalid_path",
                "{path} is in the archive. Only vault_move puts a note in or takes one out.",
                path=path,
            )
        if self.layout.structured and self.layout.holds("templates", plain_path):
            raise phrases.PATH_HIDDEN(path=path)
        if for_move:
            self._warn_of_name(path)
            self._move_ends.append(path)
        return path

    def editable_path(self, name: str) -> str:
        """Return the path of the note that a person means by `name`, if it may be written."""
        if name.endswith(".md") and os.path.lexists(self.plan.root / name):
            return self.writable_path("path", name)
        try:
            path = naming.find(self.catalog, name, self.now).path
        except DomainError:
            if _ENDS_IN_A_SUFFIX.search(name):
                self.writable_path("path", name)  # a path that could never be written is told so
            raise
        return self.writable_path("path", path)

    def existing_text(self, path: str) -> str:
        """Return the text of the note at `path`, or refuse the path if there is none."""
        text = self.plan.read(path)
        if text is not None:
            return text
        meant = self._path_of_note_named(path)
        if meant:
            raise refused(
                "unknown_note",
                "There is no note at {name}, and moving and deleting need the exact path. The "
                "note of that name is {path}",
                name=path,
                path=meant,
            )
        raise phrases.UNKNOWN_NOTE(path=path)

    def domains(self) -> list[str]:
        """Return the folders directly under the wiki's, or under the root if there is no wiki."""
        parent = self.plan.root / self.layout.folders.get("wiki", "")
        if not parent.is_dir():
            return []
        folders = [child.name for child in parent.iterdir() if child.is_dir()]
        prefix = posixpath.join(self.layout.folders.get("wiki", ""), "")
        shown = [name for name in folders if not self._is_all_hidden(f"{prefix}{name}/")]
        return sorted(name for name in shown if not disk.is_hidden(name))

    def _is_all_hidden(self, folder: str) -> bool:
        """Tell whether a folder, given with its last slash, is excluded or has nothing shown."""
        has_hidden = any(path.startswith(folder) for path in self.catalog.hidden)
        has_shown = any(path.startswith(folder) for path in self.catalog.notes)
        return self.catalog.is_hidden(folder) or (has_hidden and not has_shown)

    def warn_of_unread(self) -> None:
        unread = self.catalog.unread()
        if unread:
            self.plan.warnings.append(
                say(
                    "links in files that cannot be read were not checked: {files}",
                    files=listed(unread, most=3),
                )
            )

    def announce_note(self, path: str) -> Resolver:
        """Warn of what a note at `path` would upset, and return the resolver for when it exists.

        Its name may trouble other systems, and it may take links from another note.
        """
        self._warn_of_name(path)
        if path in self.catalog.files:
            return self.catalog.resolver
        resolver = Resolver(self.catalog.files | {path})
        sources = self._sources_of_links_taken(path, resolver)
        if sources:
            self.plan.warnings.append(
                say(
                    "links in {sources} led to another note of this name, and now lead to this "
                    "one.",
                    sources=listed(sources, most=5),
                )
            )
        return resolver

    def _sources_of_links_taken(self, path: str, after: Resolver) -> list[str]:
        """Return the notes with a link that leads elsewhere now, and to `path` once that exists."""
        before = self.catalog.resolver
        name = name_key(path)
        sources = []
        for source, note in sorted(self.catalog.sources.items()):
            if name not in note.linked_names:
                continue
            for link in note.links:
                leads_elsewhere = link.counts and before.follow(link, source, strict=True)
                if leads_elsewhere and after.follow(link, source) == path:
                    sources.append(source)
        return sources

    def _refuse_name_of_a_note(self, name: str) -> None:
        meant = self._path_of_note_named(name)
        if meant:
            raise refused(
                "invalid_path",
                "{name} is a name, and replacing, moving and deleting need a path. The note of "
                "that name is {path}",
                name=shorten(name, 300),
                path=meant,
            )

    def _path_of_note_named(self, name: str) -> str | None:
        try:
            return naming.find(self.catalog, name, self.now).path
        except DomainError:  # no note has that name, or several have
            return None

    def _warn_of_name(self, path: str) -> None:
        """Warn of a new name that would trouble a vault that is synced to other systems."""
        name = paths.unportable_name(self.plan.root, path)
        if name:
            self.plan.warnings.append(
                say(
                    "other systems, such as Windows, cannot hold the name {name}. Rename it if "
                    "this vault is synced.",
                    name=name,
                )
            )
        twin = paths.case_twin(self.plan.root, path)
        if twin and twin not in self._move_ends and not self.catalog.is_hidden(twin):
            self.plan.warnings.append(
                say(
                    "{path} already exists and differs only in case. macOS and Windows take the "
                    "two for one.",
                    path=twin,
                )
            )
