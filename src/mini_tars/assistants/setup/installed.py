"""What a client's files hold of mini-tars, what they lack, and which of their settings turn it off."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from mini_tars.assistants.setup import install
from mini_tars.assistants.setup.client_files import ClientFile
from mini_tars.assistants.setup.clients import CLIENTS, HOOK, NAME, Client, Hooks, flags_in
from mini_tars.assistants.setup.command_lines import without_fail_safe, words_of
from mini_tars.assistants.setup.install import Command
from mini_tars.common.files import program
from mini_tars.errors import DomainError
from mini_tars.messages import Refusal
from mini_tars.opening import PROJECT_FOLDER

Lack = Literal["server", "hooks", "newer server", "newer hooks"]

_PLUGINS_SERVER = Command([NAME, "serve", "--project", "auto"], {})

_SWITCHED_OFF = {
    "true": Refusal(
        "client_error", "{key} in {file} turns mini-tars off. Delete it, or set it to false."
    ),
    "false": Refusal(
        "client_error", "{key} in {file} turns mini-tars off. Delete it, or set it to true."
    ),
    "lists us": Refusal(
        "client_error", '{key} in {file} turns mini-tars off. Take "mini-tars" out of that list.'
    ),
    "omits us": Refusal(
        "client_error", '{key} in {file} leaves mini-tars out. Add "mini-tars" to that list.'
    ),
}


class Installed:
    """One client's files, as they are on this machine.

    One that cannot be read counts as empty, and is `unread`.
    """

    def __init__(self, name: str) -> None:
        self.name, self.client = name, CLIENTS[name]
        self.parts = [self.client, *([CLIENTS[self.client.engine]] if self.client.engine else [])]
        self.hooks: Hooks | None = self.parts[-1].hooks
        self.unread: list[DomainError] = []
        self._files: dict[Path, ClientFile] = {}

    def file(self, path: Path) -> ClientFile:
        if path not in self._files:
            try:
                self._files[path] = ClientFile.read(path)
            except DomainError as error:
                self._files[path] = ClientFile(path)
                self.unread.append(error)
        return self._files[path]

    @property
    def is_present(self) -> bool:
        """Tell whether the client is on this machine.

        Files that were written for another one are no sign of it.
        """
        is_anothers = not self.client.engine and self.hook_name != self.name
        return bool(program(self.client.program)) or (
            self.client.mark().exists() and not is_anothers
        )

    @property
    def is_set_up(self) -> bool:
        """Tell whether any of mini-tars was put in for this client."""
        has_own_hooks = bool(self.hook_commands) and self._named_in_hooks in (None, self.name)
        if self.client.engine:
            return has_own_hooks or bool(self._entry(self.client))
        return self.is_present and bool(self.hook_commands or self._entry(self.client))

    @cached_property
    def has_plugin(self) -> bool:
        return bool(self.hooks and install.has_plugin(self.file(self.hooks.file())))

    @property
    def servers(self) -> list[Command]:
        commands = (install.command_in(self.file(part.server_file()), part) for part in self.parts)
        own = [command for command in commands if command.words]
        return [*own, _PLUGINS_SERVER] if self.has_plugin else own

    @cached_property
    def own_hooks(self) -> dict[str, list[Mapping[str, Any]]]:
        """Our entries in the client's own files, by event."""
        files = map(self.file, self.hooks.files if self.hooks else ())
        return {
            event: entries for file in files for event, entries in install.hooks_in(file).items()
        }

    @cached_property
    def wrapped_hooks(self) -> dict[str, list[Mapping[str, Any]]]:
        """The user's own lines that run our hook, by event."""
        files = map(self.file, self.hooks.files if self.hooks else ())
        return {event: hooks for file in files for event, hooks in install.wrapped_in(file).items()}

    @property
    def wrapping_lines(self) -> list[str]:
        return list(
            dict.fromkeys(
                hook["command"] for hooks in self.wrapped_hooks.values() for hook in hooks
            )
        )

    @cached_property
    def hook_commands(self) -> list[Mapping[str, Any]]:
        own = install.commands_of(entry for entries in self.own_hooks.values() for entry in entries)
        return [*own, {"command": f"{HOOK} --client {self.name}"}] if self.has_plugin else own

    @property
    def hook_name(self) -> str:
        """The name under which its hooks run, which may be that of a client that shares them."""
        return self._named_in_hooks or self.name

    @property
    def _named_in_hooks(self) -> str | None:
        return next((flags_in(words_of(hook)).get("client") for hook in self.hook_commands), None)

    @property
    def lacks(self) -> list[Lack]:
        if self.has_plugin:
            return []
        lacks: list[Lack] = []
        if not self._entry(self.client):
            lacks.append("server")
        elif not all(map(self._is_up_to_date, self.parts)):
            lacks.append("newer server")
        if self.hooks and not (self.own_hooks or self.wrapped_hooks):
            lacks.append("hooks")
        elif self.hooks and not self._has_the_latest(self.hooks):
            lacks.append("newer hooks")
        return lacks

    def _has_the_latest(self, hooks: Hooks) -> bool:
        has_every_event = hooks.events.keys() <= {*self.own_hooks, *self.wrapped_hooks}
        lines = [hook["command"] for hook in self.hook_commands]
        return has_every_event and all(without_fail_safe(line) != line for line in lines)

    def switched_off(self) -> Iterator[DomainError]:
        """Yield a refusal for each setting that turns the server or the hooks off."""
        for part in self.parts:
            # In the home folder, a project's file is the user's own.
            switches = {
                (each.file(), each.key, each.off_when): each for each in part.all_switches()
            }
            for switch in switches.values():
                if switch.is_off(self.file(switch.file()).value(*switch.key.split("."))):
                    yield _SWITCHED_OFF[switch.off_when](key=switch.key, file=switch.file())

    def _entry(self, part: Client) -> Mapping[str, Any]:
        return install.server_in(self.file(part.server_file()), part)

    def _is_up_to_date(self, part: Client) -> bool:
        file, entry = self.file(part.server_file()), self._entry(part)
        folder = install.command_in(file, part).variables.get(PROJECT_FOLDER)
        has_its_folder = folder == part.server_variables.get(PROJECT_FOLDER)
        has_defaults = (
            entry.keys() >= part.server_defaults.keys()
            and file.content.keys() >= part.file_defaults.keys()
        )
        return bool(entry) and has_defaults and has_its_folder
