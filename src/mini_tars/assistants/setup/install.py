"""The edits that put the server and the hooks into a client's files, or take them out.

All else in them is kept.
"""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars.assistants.setup.client_files import ClientFile
from mini_tars.assistants.setup.clients import NAME, Client, Hooks
from mini_tars.assistants.setup.command_lines import is_ours, words_of, wraps_ours
from mini_tars.config import VARIABLES
from mini_tars.messages import phrases
from mini_tars.opening import PROJECT_FOLDER

_OF_A_REMOTE_SERVER = ("type", "url", "httpUrl", "serverUrl", "headers")
# Forgetting a variable on a second run must not make a vault writable.
_REPLACED_VARIABLES = {
    variable for key, variable in VARIABLES.items() if key != "vault_read_only"
} | {PROJECT_FOLDER}


class Command(NamedTuple):
    """A program's words, and the variables that it is given."""

    words: list[str]
    variables: dict[str, str]


class Launch(NamedTuple):
    """The commands with which a client starts the server and the hook."""

    server: Command
    hook: str


def edited(
    client: Client, launch: Launch | None, read: Callable[[Path], ClientFile]
) -> list[ClientFile]:
    """Return the client's files with `launch` in them or, if it is None, with nothing of ours.

    Nothing is saved.
    """
    server_files = [] if client.owns_server_file else [client.server_file()]
    opened = {
        path: read(path) for path in (*server_files, *(client.hooks.files if client.hooks else ()))
    }
    for path in server_files:
        if launch:
            set_server(opened[path], client, launch.server)
        else:
            _drop_server(opened[path], client)
    if client.hooks:
        places = [opened[path] for path in client.hooks.files]
        home = (
            places[-1] if any(not is_ours(hook) for hook in _all_hooks(places[-1])) else places[0]
        )
        wrapped = {event for file in places for event in wrapped_in(file)}
        for file in places:
            _set_hooks(file, client.hooks, launch if file is home else None, wrapped)
    return list(opened.values())


def server_in(file: ClientFile, client: Client) -> Mapping[str, Any]:
    """Return the file's entry for the mini-tars server, which is empty if there is none."""
    entries = (file.value(*keys, NAME) for keys in _places_of_servers(file, client))
    return next((entry for entry in entries if isinstance(entry, Mapping)), {})


def _places_of_servers(file: ClientFile, client: Client) -> list[tuple[str, ...]]:
    """Return the keys of each table of servers that the file has, the one in force first."""
    newer = client.servers_key, client.newer_servers_key
    table = file.value(*newer)
    is_a_table_of_servers = isinstance(table, Mapping) and all(
        isinstance(each, Mapping) for each in table.values()
    )
    return [newer, (client.servers_key,)] if is_a_table_of_servers else [(client.servers_key,)]


def command_in(file: ClientFile, client: Client) -> Command:
    """Return the command that starts the file's mini-tars server.

    It has no words if there is none.
    """
    entry = server_in(file, client)
    parts, variables = (entry.get("command"), entry.get("args")), entry.get(client.variables_key)
    words = [
        str(word) for part in parts if part for word in (part if isinstance(part, list) else [part])
    ]
    return Command(
        words,
        {key: str(value) for key, value in variables.items()}
        if isinstance(variables, dict)
        else {},
    )


def hooks_in(file: ClientFile) -> dict[str, list[Mapping[str, Any]]]:
    """Return, by event, the entries of the file that run mini-tars."""
    ours = {
        event: [entry for entry in entries if _ours([entry])]
        for event, entries in _events(file).items()
    }
    return {event: entries for event, entries in ours.items() if entries}


def wrapped_in(file: ClientFile) -> dict[str, list[Mapping[str, Any]]]:
    """Return, by event, the user's own hooks that run ours."""
    wrapped = {
        event: list(filter(wraps_ours, _hooks_of(entries)))
        for event, entries in _events(file).items()
    }
    return {event: hooks for event, hooks in wrapped.items() if hooks}


def commands_of(entries: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Return our hooks among these entries, one for each different command."""
    return list({tuple(words_of(hook)): hook for hook in _ours(list(entries))}.values())


def has_plugin(file: ClientFile) -> bool:
    plugins = file.value("enabledPlugins")
    return isinstance(plugins, dict) and any(
        is_on and name.startswith(f"{NAME}@") for name, is_on in plugins.items()
    )


def set_server(file: ClientFile, client: Client, command: Command) -> None:
    for key, value in client.file_defaults.items():
        file.set_default(key, value)
    before = server_in(file, client)
    places = _places_of_servers(file, client)
    keys = next((keys for keys in places if file.value(*keys, NAME)), places[0])
    variables = before.get(client.variables_key, {})
    if not isinstance(variables, Mapping):
        raise phrases.WRONG_SHAPE(file=file.path, key=client.variables_key)
    kept = {name: value for name, value in variables.items() if name not in _REPLACED_VARIABLES}
    wanted: dict[str, Any] = dict(client.server_fields)
    wanted |= (
        {"command": command.words[0], "args": command.words[1:]}
        if client.has_args
        else {"command": command.words}
    )
    wanted |= {key: value for key, value in client.server_defaults.items() if key not in before}
    wanted |= {client.variables_key: kept | command.variables} if kept or command.variables else {}
    if not before:
        file.add_table(*keys, NAME, values=wanted)
        return
    entry = file.table(*keys, NAME)  # key by key, so that the user's own keys and comments stay
    for key in (*_OF_A_REMOTE_SERVER, client.variables_key):
        if key in entry and key not in wanted and entry[key] != "stdio":
            del entry[key]
    entry.update({key: value for key, value in wanted.items() if entry.get(key) != value})


def _drop_server(file: ClientFile, client: Client) -> None:
    for key, value in client.file_defaults.items():
        file.drop_default(key, value)
    if server_in(file, client):
        for keys in _places_of_servers(file, client):
            if file.value(*keys, NAME):
                file.remove(*keys, NAME)
        if not client.needs_servers_key:
            file.drop_if_empty(client.servers_key)
        elif not file.value(client.servers_key):
            file.drop_if_new(client.servers_key)


def _set_hooks(file: ClientFile, hooks: Hooks, launch: Launch | None, wrapped: set[str]) -> None:
    """Make ours the only entries of ours.

    An event for which the user has `wrapped` our hook needs none.
    """
    if not launch and not hooks_in(file):
        return
    declared = hooks.declared(launch.hook) if launch else {}
    wanted = {event: entry for event, entry in declared.items() if event not in wrapped}
    for key, value in hooks.required.items() if launch else ():
        file.content.setdefault(key, value)
    for event in {**file.table("hooks"), **wanted}:
        entries, entry = file.table("hooks").get(event, []), wanted.get(event)
        if entry and not isinstance(entries, list):
            raise phrases.WRONG_SHAPE(file=file.path, key=event)
        if not isinstance(entries, list) or (entry in entries and len(_ours(entries)) == 1):
            continue
        if _ours(entries):
            _take_ours_out(file, event)
        if entry:
            file.append("hooks", event, item=entry)
    if not (launch or hooks.required):
        file.drop_if_empty("hooks")
    elif not (launch or file.value("hooks")):
        for key in ("hooks", *hooks.required):
            file.drop_if_new(key)


def _take_ours_out(file: ClientFile, event: str) -> None:
    """Remove our hooks from an event's list, and the groups and the list that this empties."""
    entries = file.value("hooks", event)
    if all(map(is_ours, _hooks_of(entries))):
        file.remove("hooks", event)
        return
    for at, entry in reversed(list(enumerate(entries))):
        places = [place for place, hook in enumerate(_members(entry)) if is_ours(hook)]
        if places and len(places) == len(_members(entry)):
            file.remove("hooks", event, at)
        else:
            for place in reversed(places):
                file.remove("hooks", event, at, "hooks", place)


def _events(file: ClientFile) -> dict[str, list[Any]]:
    events = file.value("hooks")
    return (
        {name: each for name, each in events.items() if isinstance(each, list)}
        if isinstance(events, dict)
        else {}
    )


def _all_hooks(file: ClientFile) -> list[Any]:
    return [hook for entries in _events(file).values() for hook in _hooks_of(entries)]


def _members(entry: Any) -> list[Any]:
    """Return the hooks of an entry, which is either a group of hooks or a single one."""
    return (
        entry["hooks"]
        if isinstance(entry, dict) and isinstance(entry.get("hooks"), list)
        else [entry]
    )


def _hooks_of(entries: list[Any]) -> list[Any]:
    return [hook for entry in entries for hook in _members(entry)]


def _ours(entries: list[Any]) -> list[Any]:
    return list(filter(is_ours, _hooks_of(entries)))
