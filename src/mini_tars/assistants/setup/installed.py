"""What a client's files hold of mini-tars, what they lack, and which settings turn it off."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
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
from mini_tars.opening import PROJECT_FOLDER_VARIABLE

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
        self.name = name
        self.client = CLIENTS[name]
        self.parts = [self.client]  # the clients whose files it reads
        if self.client.engine:
            self.parts.append(CLIENTS[self.client.engine])
        self.hooks: Hooks | None = self.parts[-1].hooks
        self.unread: list[DomainError] = []
        self._files: dict[Path, ClientFile] = {}

    def file(self, path: Path) -> ClientFile:
        """Return one of its files, which is read only once."""
        if path not in self._files:
            try:
                self._files[path] = ClientFile.read(path)
            except DomainError as error:
                self._files[path] = ClientFile(path)
                self.unread.append(error)
        return self._files[path]

    @property
    def is_present(self) -> bool:
        """Whether the client is on this machine.

        Files that were written for another one are no sign of it.
        """
        are_files_anothers = not self.client.engine and self.hook_name != self.name
        if program(self.client.program):
            return True
        return self.client.mark().exists() and not are_files_anothers

    @property
    def is_set_up(self) -> bool:
        """Whether any of mini-tars was put in for this client."""
        has_hooks = bool(self.hook_commands)
        if self.client.engine:
            has_own_hooks = has_hooks and self._named_in_hooks in (None, self.name)
            return has_own_hooks or bool(self._entry(self.client))
        if not self.is_present:
            return False
        return has_hooks or bool(self._entry(self.client))

    @cached_property
    def has_plugin(self) -> bool:
        if not self.hooks:
            return False
        return install.has_plugin(self.file(self.hooks.file()))

    @property
    def servers(self) -> list[Command]:
        """The commands with which it starts our server."""
        servers = []
        for part in self.parts:
            command = install.command_in(self.file(part.server_file()), part)
            if command.words:
                servers.append(command)
        if self.has_plugin:
            servers.append(_PLUGINS_SERVER)
        return servers

    @cached_property
    def own_hooks(self) -> dict[str, list[Mapping[str, Any]]]:
        """Our entries in the client's own files, by event."""
        by_event = {}
        for file in self._hook_files():
            by_event.update(install.hooks_in(file))
        return by_event

    @cached_property
    def wrapped_hooks(self) -> dict[str, list[Mapping[str, Any]]]:
        """The user's own hooks that run ours, by event."""
        by_event = {}
        for file in self._hook_files():
            by_event.update(install.wrapped_in(file))
        return by_event

    def _hook_files(self) -> list[ClientFile]:
        if not self.hooks:
            return []
        return [self.file(path) for path in self.hooks.files]

    @property
    def wrapping_lines(self) -> list[str]:
        """The different commands of those hooks."""
        hooks = chain.from_iterable(self.wrapped_hooks.values())
        lines = [hook["command"] for hook in hooks]
        return list(dict.fromkeys(lines))

    @cached_property
    def hook_commands(self) -> list[Mapping[str, Any]]:
        """Our hooks, one for each different command, with the plugin's last."""
        entries = chain.from_iterable(self.own_hooks.values())
        commands = install.commands_of(entries)
        if self.has_plugin:
            commands.append({"command": f"{HOOK} --client {self.name}"})
        return commands

    @property
    def hook_name(self) -> str:
        """The name under which its hooks run, which may be that of a client that shares them."""
        return self._named_in_hooks or self.name

    @property
    def _named_in_hooks(self) -> str | None:
        if not self.hook_commands:
            return None
        words = words_of(self.hook_commands[0])
        return flags_in(words).get("client")

    @property
    def lacks(self) -> list[Lack]:
        """What `setup` would add, or bring up to date."""
        if self.has_plugin:
            return []
        lacks: list[Lack] = []
        if not self._entry(self.client):
            lacks.append("server")
        elif not all(self._is_up_to_date(part) for part in self.parts):
            lacks.append("newer server")
        if self.hooks and not (self.own_hooks or self.wrapped_hooks):
            lacks.append("hooks")
        elif self.hooks and not self._has_the_latest(self.hooks):
            lacks.append("newer hooks")
        return lacks

    def _has_the_latest(self, hooks: Hooks) -> bool:
        has_every_event = hooks.events.keys() <= {*self.own_hooks, *self.wrapped_hooks}
        lines = [hook["command"] for hook in self.hook_commands]
        are_fail_safe = all(without_fail_safe(line) != line for line in lines)
        return has_every_event and are_fail_safe

    def switched_off(self) -> Iterator[DomainError]:
        """Yield a refusal for each setting that turns the server or the hooks off."""
        for part in self.parts:
            seen = set()  # in the home folder, a project's file is the user's own
            for switch in part.all_switches():
                path = switch.file()
                identity = path, switch.key, switch.off_when
                if identity in seen:
                    continue
                seen.add(identity)
                value = self.file(path).value(*switch.key.split("."))
                if switch.is_off(value):
                    refusal = _SWITCHED_OFF[switch.off_when]
                    yield refusal(key=switch.key, file=path)

    def _entry(self, part: Client) -> Mapping[str, Any]:
        return install.server_in(self.file(part.server_file()), part)

    def _is_up_to_date(self, part: Client) -> bool:
        """Tell whether the server's entry has all that this release would write."""
        file = self.file(part.server_file())
        entry = self._entry(part)
        if not entry:
            return False
        folder = install.command_in(file, part).variables.get(PROJECT_FOLDER_VARIABLE)
        has_its_folder = folder == part.server_variables.get(PROJECT_FOLDER_VARIABLE)
        has_entry_defaults = all(key in entry for key in part.server_defaults)
        has_file_defaults = all(key in file.content for key in part.file_defaults)
        return has_its_folder and has_entry_defaults and has_file_defaults
