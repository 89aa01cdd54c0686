"""One event of one conversation, with all that answering it takes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mini_tars.assistants.choosing import Chooser, Reader
from mini_tars.assistants.dialects import Event
from mini_tars.assistants.session import Session
from mini_tars.assistants.setup.clients import Client
from mini_tars.common import repositories
from mini_tars.common.paths import cited_as, expand
from mini_tars.config import Settings
from mini_tars.facts.usage import Deed
from mini_tars.opening import AUTO, Memory, default_project, working_folder, worktree
from mini_tars.service import Service


class Workplace(NamedTuple):
    """A repository's memory, and where in that repository the client works."""

    service: Service
    folder: Path
    client: Client | None

    @property
    def root(self) -> Path:
        return self.service.root or self.folder

    def chooser(self, files: Sequence[Path] | None = None) -> Chooser:
        """Return the facts as this client should get them, at work on these files or else on any in
        its folder.
        """
        paths = cited_as([self.any_file] if files is None else files, self.root)
        if not self.client:
            return Chooser(self.service, Reader(paths=paths))
        rules = self.client.rules

        def has_loaded(name: str) -> bool:
            return rules.loads(self.root / name, self.root, self.folder)

        return Chooser(self.service, Reader(has_loaded, paths))

    @property
    def any_file(self) -> Path:
        return self.folder / "_"


class Visit:
    """The memory is opened only if a moment asks for it."""

    def __init__(
        self,
        event: Event,
        client: Client | None,
        settings: Settings,
        session: Session,
        memory: Callable[[], Memory],
    ) -> None:
        self.event, self.client, self.settings, self.session = event, client, settings, session
        self._memory = memory
        self.deeds: list[Deed] = []  # for the record of activity
        self._others: dict[Path, Workplace] = {}

    @cached_property
    def home(self) -> Path:
        """The folder of the conversation's own project."""
        return worktree(self.event.folder)

    @cached_property
    def here(self) -> Workplace:
        return self._workplace(self.home)

    @cached_property
    def files(self) -> list[Path]:
        """The files that the event's tool reads or edits."""
        start = expand(self.event.folder or working_folder())
        return [expand(start / path) for path in self.event.tool.paths]

    def workplace_of(self, folder: Path, start: Path) -> Workplace:
        """Return the memory that holds in a folder which a call reaches from `start`."""
        own, found = repositories.around(self.home), repositories.around(folder)
        is_own_repository = found.root and found.root == own.root
        is_own_plain_folder = not found.root and (
            folder.is_relative_to(self.home) or folder == start
        )
        if is_own_repository or is_own_plain_folder:
            return self.here
        key = found.root or folder
        if key not in self._others:
            self._others[key] = self._workplace(
                key, is_anothers=not found.root or found.main_root != own.main_root
            )
        return self._others[key]

    def _workplace(self, folder: Path, *, is_anothers: bool = False) -> Workplace:
        """Open the memory of the repository in `folder`.

        A project that is set does not hold in another's.
        """
        project = AUTO if is_anothers else default_project(self.settings) or AUTO
        service = self._memory().service(self.settings, project, folder)
        said = expand(self.event.folder or folder)
        is_inside = service.root and said.is_relative_to(service.root)
        return Workplace(service, said if is_inside else folder, self.client)
