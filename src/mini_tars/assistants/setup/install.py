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
from mini_tars.opening import PROJECT_FOLDER_VARIABLE

_OF_A_REMOTE_SERVER = ("type", "url", "httpUrl", "serverUrl", "headers")
_OUR_VARIABLES = {*VARIABLES.values(), PROJECT_FOLDER_VARIABLE}
# Forgetting a variable on a second run must not make a vault writable.
_REPLACED_VARIABLES = _OUR_VARIABLES - {VARIABLES["vault_read_only"]}


class Command(NamedTuple):
    """A program's words, and the variables that it is given."""

    words: list[str]
    variables: dict[str, str]


class Launch(NamedTuple):
    """The commands with which a client starts the server and the hook."""

    server: Command
    hook: str


def edited_files(
    client: Client, launch: Launch | None, read: Callable[[Path], ClientFile]
) -> list[ClientFile]:
    """Return the client's files with `launch` in them or, if it is None, with nothing of ours.

    Nothing is saved.
    """
    server_paths = [] if client.owns_server_file else [client.server_file()]
    hook_paths = client.hooks.files if client.hooks else []
    opened = {path: read(path) for path in server_paths + hook_paths}
    for path in server_paths:
        if launch:
            set_server(opened[path], client, launch.server)
        else:
            _drop_server(opened[path], client)
    if client.hooks:
        _edit_hooks([opened[path] for path in hook_paths], client.hooks, launch)
    return list(opened.values())


def has_plugin(file: ClientFile) -> bool:
    """Tell whether Claude Code's settings turn our plugin on."""
    plugins = file.value("enabledPlugins")
    if not isinstance(plugins, dict):
        return False
    return any(is_on and name.startswith(f"{NAME}@") for name, is_on in plugins.items())


# The server


def server_in(file: ClientFile, client: Client) -> Mapping[str, Any]:
    """Return the file's entry for the mini-tars server, which is empty if there is none."""
    for keys in _places_of_servers(file, client):
        entry = file.value(*keys, NAME)
        if isinstance(entry, Mapping):
            return entry
    return {}


def _places_of_servers(file: ClientFile, client: Client) -> list[tuple[str, ...]]:
    """Return the keys of each table of servers that the file has, the one in force first."""
    usual = (client.servers_key,)
    newer = (client.servers_key, client.newer_servers_key)
    table = file.value(*newer)
    if isinstance(table, Mapping) and all(isinstance(entry, Mapping) for entry in table.values()):
        return [newer, usual]
    return [usual]


def command_in(file: ClientFile, client: Client) -> Command:
    """Return the command that starts the file's mini-tars server.

    It has no words if there is none.
    """
    entry = server_in(file, client)
    words = []
    for part in (entry.get("command"), entry.get("args")):
        if isinstance(part, list):
            words += [str(word) for word in part]
        elif part:
            words.append(str(part))
    variables = entry.get(client.variables_key)
    if not isinstance(variables, dict):
        return Command(words, {})
    return Command(words, {name: str(value) for name, value in variables.items()})


def set_server(file: ClientFile, client: Client, command: Command) -> None:
    """Add the server's entry, or bring the one that is there up to date."""
    for key, value in client.file_defaults.items():
        file.set_default(key, value)
    before = server_in(file, client)
    places = _places_of_servers(file, client)
    places_with_ours = [keys for keys in places if file.value(*keys, NAME)]
    keys = places_with_ours[0] if places_with_ours else places[0]
    wanted = _wanted_entry(file, client, command, before)
    if not before:
        file.add_table(*keys, NAME, values=wanted)
        return

    # Key by key, so that the user's own keys and comments stay.
    entry = file.table(*keys, NAME)
    for key in (*_OF_A_REMOTE_SERVER, client.variables_key):
        if key in entry and key not in wanted and entry[key] != "stdio":
            del entry[key]
    changes = {key: value for key, value in wanted.items() if entry.get(key) != value}
    entry.update(changes)


def _wanted_entry(
    file: ClientFile, client: Client, command: Command, before: Mapping[str, Any]
) -> dict[str, Any]:
    """Return what the server's entry must hold, given what it held `before`."""
    wanted: dict[str, Any] = dict(client.server_fields)
    if client.has_args:
        wanted["command"] = command.words[0]
        wanted["args"] = command.words[1:]
    else:
        wanted["command"] = command.words
    for key, value in client.server_defaults.items():
        if key not in before:
            wanted[key] = value

    old_variables = before.get(client.variables_key, {})
    if not isinstance(old_variables, Mapping):
        raise phrases.WRONG_SHAPE(file=file.path, key=client.variables_key)
    kept = {name: value for name, value in old_variables.items() if name not in _REPLACED_VARIABLES}
    variables = kept | command.variables
    if variables:
        wanted[client.variables_key] = variables
    return wanted


def _drop_server(file: ClientFile, client: Client) -> None:
    for key, value in client.file_defaults.items():
        file.drop_default(key, value)
    if not server_in(file, client):
        return
    for keys in _places_of_servers(file, client):
        if file.value(*keys, NAME):
            file.remove(*keys, NAME)
    if not client.needs_servers_key:
        file.drop_if_empty(client.servers_key)
    elif not file.value(client.servers_key):
        file.drop_if_new(client.servers_key)


# The hooks. Each event has a list of entries, and an entry is a hook or a group of hooks.


def hooks_in(file: ClientFile) -> dict[str, list[Mapping[str, Any]]]:
    """Return, by event, the entries of the file that run mini-tars."""
    by_event = {}
    for event, entries in _events(file).items():
        ours = [entry for entry in entries if _our_hooks([entry])]
        if ours:
            by_event[event] = ours
    return by_event


def wrapped_in(file: ClientFile) -> dict[str, list[Mapping[str, Any]]]:
    """Return, by event, the user's own hooks that run ours."""
    by_event = {}
    for event, entries in _events(file).items():
        wrapping = [hook for hook in _hooks_of(entries) if wraps_ours(hook)]
        if wrapping:
            by_event[event] = wrapping
    return by_event


def commands_of(entries: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Return our hooks among these entries, one for each different command."""
    by_words = {tuple(words_of(hook)): hook for hook in _our_hooks(entries)}
    return list(by_words.values())


def _edit_hooks(files: list[ClientFile], hooks: Hooks, launch: Launch | None) -> None:
    """Take our hooks out of all of a client's files but one, where `launch` puts them."""
    chosen = files[-1] if _has_users_hooks(files[-1]) else files[0]
    wrapped_events: set[str] = set()
    for file in files:
        wrapped_events.update(wrapped_in(file))
    for file in files:
        if launch and file is chosen:
            _put_hooks(file, hooks, launch.hook, wrapped_events)
        else:
            _drop_hooks(file, hooks)


def _put_hooks(file: ClientFile, hooks: Hooks, command: str, wrapped_events: set[str]) -> None:
    """Put our hooks in a file. An event for which the user has wrapped our hook needs none."""
    for key, value in hooks.required.items():
        file.content.setdefault(key, value)
    declared = hooks.declared(command)
    wanted = {event: entry for event, entry in declared.items() if event not in wrapped_events}
    _replace_our_entries(file, wanted)


def _drop_hooks(file: ClientFile, hooks: Hooks) -> None:
    """Take our hooks out of a file, with the keys that were there only for them."""
    if not hooks_in(file):
        return
    _replace_our_entries(file, wanted={})
    if not hooks.required:
        file.drop_if_empty("hooks")
    elif not file.value("hooks"):
        for key in ("hooks", *hooks.required):
            file.drop_if_new(key)


def _replace_our_entries(file: ClientFile, wanted: Mapping[str, dict[str, Any]]) -> None:
    """Leave each event with its `wanted` entry, if it has one, and with no other of ours."""
    events = dict.fromkeys([*file.table("hooks"), *wanted])
    for event in events:
        entries = file.table("hooks").get(event, [])
        entry = wanted.get(event)
        if not isinstance(entries, list):
            if entry:
                raise phrases.WRONG_SHAPE(file=file.path, key=event)
            continue
        ours = _our_hooks(entries)
        is_as_wanted = entry in entries and len(ours) == 1
        if is_as_wanted:
            continue
        if ours:
            _take_ours_out(file, event)
        if entry:
            file.append("hooks", event, item=entry)


def _take_ours_out(file: ClientFile, event: str) -> None:
    """Remove our hooks from an event's list, and the groups and the list that this empties."""
    entries = file.value("hooks", event)
    if all(is_ours(hook) for hook in _hooks_of(entries)):
        file.remove("hooks", event)
        return
    # From the end, so that a removal moves none that is still to come.
    for at in reversed(range(len(entries))):
        members = _members(entries[at])
        our_places = [place for place, hook in enumerate(members) if is_ours(hook)]
        if our_places and len(our_places) == len(members):
            file.remove("hooks", event, at)
            continue
        for place in reversed(our_places):
            file.remove("hooks", event, at, "hooks", place)


def _events(file: ClientFile) -> dict[str, list[Any]]:
    """Return each event's entries. What has another shape is passed over."""
    events = file.value("hooks")
    if not isinstance(events, dict):
        return {}
    return {event: entries for event, entries in events.items() if isinstance(entries, list)}


def _has_users_hooks(file: ClientFile) -> bool:
    for entries in _events(file).values():
        if not all(is_ours(hook) for hook in _hooks_of(entries)):
            return True
    return False


def _members(entry: Any) -> list[Any]:
    """Return the hooks of an entry, which is either a group of hooks or a single one."""
    group = entry.get("hooks") if isinstance(entry, dict) else None
    return group if isinstance(group, list) else [entry]


def _hooks_of(entries: Iterable[Any]) -> list[Any]:
    hooks = []
    for entry in entries:
        hooks += _members(entry)
    return hooks


def _our_hooks(entries: Iterable[Any]) -> list[Any]:
    return [hook for hook in _hooks_of(entries) if is_ours(hook)]
