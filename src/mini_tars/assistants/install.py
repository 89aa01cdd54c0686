"""The edits that put the server and the hooks into a client's files, or take them out. All else in them is kept."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars.assistants.client_files import ClientFile
from mini_tars.assistants.clients import NAME, Client, Hooks
from mini_tars.assistants.command_lines import is_ours
from mini_tars.config import VARIABLES
from mini_tars.messages import assistants as say

_OF_A_REMOTE_SERVER = ("type", "url", "httpUrl", "headers")
# Forgetting a variable on a second run must not make a vault writable.
_REPLACED_VARIABLES = {variable for key, variable in VARIABLES.items() if key != "vault_read_only"}


class Launch(NamedTuple):
    """The commands and variables with which a client starts the server and the hook."""

    server: list[str]
    variables: dict[str, str]
    hook: str


def edited(client: Client, launch: Launch | None, read: Callable[[Path], ClientFile]) -> list[ClientFile]:
    """Return the client's files with `launch` in them or, if it is None, with nothing of ours. Nothing is saved."""
    opened: dict[Path, ClientFile] = {}
    if not client.owns_server_file:
        path = client.server_file()
        opened[path] = read(path)
        _set_server(opened[path], client, launch)
    if client.hooks:
        path = client.hooks.file()
        opened[path] = opened.get(path) or read(path)
        _set_hooks(opened[path], client.hooks, launch)
    return list(opened.values())


def server_in(file: ClientFile, client: Client) -> Mapping[str, Any]:
    """Return the file's entry for the mini-tars server, which is empty if there is none."""
    servers = file.content.get(client.servers_key)
    entry = servers.get(NAME) if isinstance(servers, Mapping) else None
    return entry if isinstance(entry, Mapping) else {}


def hooks_in(file: ClientFile) -> list[Mapping[str, Any]]:
    """Return the hooks in the file that run mini-tars."""
    events = file.content.get("hooks")
    lists = [entries for entries in events.values() if isinstance(entries, list)] if isinstance(events, dict) else []
    return [hook for entries in lists for hook in _ours(entries)]


def has_plugin(file: ClientFile) -> bool:
    plugins = file.content.get("enabledPlugins")
    return isinstance(plugins, dict) and any(is_on and name.startswith(f"{NAME}@") for name, is_on in plugins.items())


def _set_server(file: ClientFile, client: Client, launch: Launch | None) -> None:
    before = server_in(file, client)
    if not launch:
        if before:
            del file.table(client.servers_key)[NAME]
            if not file.table(client.servers_key):
                del file.content[client.servers_key]
        return
    servers = file.table(client.servers_key)
    variables = before.get("env", {})
    if not isinstance(variables, Mapping):
        raise say.WRONG_SHAPE(file=file.path, key="env")
    variables = {name: value for name, value in variables.items() if name not in _REPLACED_VARIABLES} | launch.variables
    wanted: dict[str, Any] = {**client.server_fields, "command": launch.server[0], "args": launch.server[1:]}
    wanted |= {"env": variables} if variables else {}
    if not before:
        servers[NAME] = wanted
        return
    entry = servers[NAME]  # key by key, so that the user's own keys and comments stay
    for key in (*_OF_A_REMOTE_SERVER, "env"):
        if key in entry and key not in wanted and entry[key] != "stdio":
            del entry[key]
    entry.update({key: value for key, value in wanted.items() if entry.get(key) != value})


def _set_hooks(file: ClientFile, hooks: Hooks, launch: Launch | None) -> None:
    if not launch and not hooks_in(file):
        return
    wanted = hooks.declared(launch.hook) if launch else {}
    for key, value in hooks.required.items() if launch else ():
        file.content.setdefault(key, value)
    events = file.table("hooks")
    for event in {**events, **wanted}:
        entries, entry = events.get(event, []), wanted.get(event)
        if not isinstance(entries, list):
            if entry:
                raise say.WRONG_SHAPE(file=file.path, key=event)
        elif not entry:
            if _ours(entries):
                events[event] = _without_ours(entries)
                if not events[event]:
                    del events[event]
        elif entry not in entries or len(_ours(entries)) > 1:
            events[event] = [*_without_ours(entries), entry]
    if not events:
        del file.content["hooks"]


def _members(entry: Any) -> list[Any]:
    """Return the hooks of an entry, which is either a group of hooks or a single one."""
    return entry["hooks"] if isinstance(entry, dict) and isinstance(entry.get("hooks"), list) else [entry]


def _ours(entries: list[Any]) -> list[Any]:
    return [hook for entry in entries for hook in _members(entry) if is_ours(hook)]


def _without_ours(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        if not _ours([entry]):
            kept.append(entry)
        elif others := [hook for hook in _members(entry) if not is_ours(hook)]:
            kept.append(entry | {"hooks": others})
    return kept
