"""One event of one conversation, with all that answering it takes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mini_tars.assistants.choosing import Assistant, Chooser
from mini_tars.assistants.dialects import Event
from mini_tars.assistants.session import Session
from mini_tars.assistants.setup.clients import Client
from mini_tars.common import repositories
from mini_tars.common.paths import cited_as, expand
from mini_tars.config import Settings
from mini_tars.facts.usage import Deed
from mini_tars.opening import AUTO, Memory, default_project, folder_at_work, working_folder
from mini_tars.service import Service


class Workplace(NamedTuple):
    """A repository's memory, and where in that repository the client works."""

    service: Service
    folder: Path
    client: Client | None

    @property
    def root(self) -> Path:
        return self.service.root or self.folder

    @property
    def any_file(self) -> Path:
        """A made-up file, which stands for any in the client's folder."""
        return self.folder / "_"

    def chooser(self, files: Sequence[Path] | None = None) -> Chooser:
        """Return the facts as this client should get them, while it works on these files.

        With no `files`, it may work on any in its folder.
        """
        if files is None:
            files = [self.any_file]
        assistant = Assistant(self._has_loaded, cited_as(files, self.root))
        return Chooser(self.service, assistant)

    def _has_loaded(self, rule_file: str) -> bool:
        if not self.client:
            return False
        return self.client.rules.loads(self.root / rule_file, self.root, self.folder)


class Visit:
    """An event, with its client, its settings, its conversation's record and the memory.

    The memory is opened only when it is first asked for.
    """

    def __init__(
        self,
        event: Event,
        client: Client | None,
        settings: Settings,
        session: Session,
        memory: Callable[[], Memory],
    ) -> None:
        self.event = event
        self.client = client
        self.settings = settings
        self.session = session
        self.deeds: list[Deed] = []  # for the record of activity
        self._memory = memory
        self._other_workplaces: dict[Path, Workplace] = {}

    @cached_property
    def home(self) -> Path:
        """The folder of the conversation's own project."""
        return folder_at_work(self.event.folder)

    @cached_property
    def here(self) -> Workplace:
        """The memory of the conversation's own project."""
        return self._open_workplace(self.home)

    @cached_property
    def files(self) -> list[Path]:
        """The files that the event's tool reads or edits."""
        start = expand(self.event.folder or working_folder())
        return [expand(start / path) for path in self.event.tool.paths]

    def workplace_of(self, folder: Path, start: Path) -> Workplace:
        """Return the memory that holds in a folder which a call reaches from `start`."""
        own = repositories.around(self.home)
        reached = repositories.around(folder)
        if reached.root:
            is_here = reached.root == own.root
        else:
            is_here = folder.is_relative_to(self.home) or folder == start
        if is_here:
            return self.here

        root = reached.root or folder
        if root not in self._other_workplaces:
            is_foreign = not reached.root or reached.main_root != own.main_root
            self._other_workplaces[root] = self._open_workplace(root, is_foreign=is_foreign)
        return self._other_workplaces[root]

    def _open_workplace(self, folder: Path, *, is_foreign: bool = False) -> Workplace:
        """Open the memory of the repository in `folder`.

        A project that the settings name does not hold in a foreign repository.
        """
        named_project = None if is_foreign else default_project(self.settings)
        service = self._memory().service(self.settings, named_project or AUTO, folder)
        clients_folder = expand(self.event.folder or folder)
        is_inside = service.root and clients_folder.is_relative_to(service.root)
        return Workplace(service, clients_folder if is_inside else folder, self.client)
