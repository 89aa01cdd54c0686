"""`mini-tars setup CLIENT`: prints what to give a client, or writes it, or takes it out."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from mini_tars import fields
from mini_tars.assistants import client_files, install
from mini_tars.assistants.client_files import ClientFile
from mini_tars.assistants.clients import CLIENTS, HOOK, HOOK_MODULE, NAME, Client
from mini_tars.assistants.command_lines import quoted
from mini_tars.assistants.install import Launch
from mini_tars.cli.context import AUTO
from mini_tars.cli.output import remark
from mini_tars.config import VARIABLES, Settings, file_path
from mini_tars.errors import DomainError
from mini_tars.messages import cli as say

_HOOK_SETTINGS = ("db", "project", "tz", "lang", "vault")


def setup(arguments: Namespace, settings: Settings) -> None:
    client = CLIENTS[arguments.client]
    if arguments.write and arguments.remove:
        raise say.WRITE_OR_REMOVE()
    if arguments.remove:
        _remove(client, settings)
        return
    launch = _launch(client, settings)
    if arguments.write:
        _write(client, launch)
    else:
        _print(client, launch)
        remark("\n" + say.SETUP_OR_WRITE())
    if arguments.client == "codex":
        remark(say.SETUP_TRUST())
    if zone := settings.machine_zone_if_different():
        remark(say.OTHER_ZONE(machine=zone, zone=settings.zone))


def executable() -> list[str]:
    """Return the command of this very installation, needing no PATH. A link is kept, since it outlives an upgrade."""
    return _script(NAME, "mini_tars")


def _script(name: str, module: str) -> list[str]:
    running = Path(os.path.abspath(sys.argv[0]))
    if running.stem == NAME:
        for path in (running.with_name(name), running.with_name(f"{name}.exe")):
            if path.is_file():
                return [str(path)]
    return [sys.executable, "-P", "-m", module]  # -P: no file in the working directory stands in for a module


def _carried(settings: Settings) -> dict[str, str]:
    """Return the settings that a flag or a variable gave, but the token. The settings file is read at each start."""
    # A bad value is refused now, and not inside the client, where nobody would see it.
    _ = settings.zone, settings.allow_secrets, settings.vault_read_only, settings.vault_auto_push
    fields.project(settings.text("project"))
    whole_paths = {"db": settings.db, "vault": settings.vault}
    return {
        key: str(whole_paths.get(key, choice.value))
        for key, choice in settings.chosen.items()
        if key != "token" and not choice.from_file
    }


def _launch(client: Client, settings: Settings) -> Launch:
    carried = _carried(settings)
    flags: dict[str, str] = {key: carried[key] for key in ("db", "vault") if key in carried}
    if project := settings.chosen.get("project"):
        if project.origin == "--project":  # the variable means more, so it stays a variable
            flags = {"project": project.value} | flags
    elif client.has_project:
        flags = {"project": AUTO} | flags
    variables = {VARIABLES[key]: value for key, value in carried.items() if key not in flags}
    hook = [*_script(HOOK, HOOK_MODULE), *_as_flags({key: carried[key] for key in _HOOK_SETTINGS if key in carried})]
    if os.name == "nt":
        hook[0] = Path(hook[0]).as_posix()  # with no backslash it needs no quotes, which differ from shell to shell
    return Launch(
        server=[*executable(), "serve", *_as_flags(flags)],
        variables={**variables, **client.server_variables},
        hook=quoted(hook, client.hooks.shell) if client.hooks else "",
    )


def _as_flags(values: dict[str, str]) -> Iterator[str]:
    for key, value in values.items():
        yield from [f"--{key}={value}"] if value.startswith("-") else [f"--{key}", value]


def _print(client: Client, launch: Launch) -> None:
    parts = [say.SETUP_COMMAND(), _add_command(launch)] if client.owns_server_file else []
    for file in install.edited(client, launch, ClientFile):
        parts += [say.SETUP_FILE(file=file.path), file.as_text().strip()]
    print(*parts, sep="\n\n")


def _add_command(launch: Launch) -> str:
    options = [word for name, value in launch.variables.items() for word in ("--env", f"{name}={value}")]
    add = ["claude", "mcp", "add", "--scope", "user", *options, "--transport", "stdio", NAME, "--", *launch.server]
    return quoted(add, "cmd" if os.name == "nt" else "sh")


def _write(client: Client, launch: Launch) -> None:
    try:
        files = install.edited(client, launch, ClientFile.read)
        dropped = [] if client.owns_server_file else _dropped_settings(client, files[0])
        _save(files)
    except DomainError:
        _print(client, launch)
        raise
    if dropped:
        print(say.SETUP_DROPPED(names=", ".join(dropped)))
    if client.owns_server_file:
        _finish_by_hand(files[0], launch)
    print(say.SETUP_RESTART())


def _dropped_settings(client: Client, file: ClientFile) -> list[str]:
    """Return the flags and variables that the server had on disk, and no longer has."""

    def names(each: ClientFile) -> set[str]:
        entry = install.server_in(each, client)
        return {*entry.get("env", ()), *(word for word in _words_in(entry) if word.startswith("--"))}

    return sorted(names(ClientFile.read(file.path)) - names(file))


def _finish_by_hand(settings_file: ClientFile, launch: Launch) -> None:
    variables = settings_file.content.get("env")
    if isinstance(variables, dict) and (pinned := [name for name in VARIABLES.values() if name in variables]):
        print(say.SETUP_PINNED(file=settings_file.path, names=", ".join(pinned)))
    if install.has_plugin(settings_file):
        print(say.PLUGIN_TOO())
    print(say.SETUP_COMMAND(), _add_command(launch), sep="\n\n", end="\n\n")


def _remove(client: Client, settings: Settings) -> None:
    farewell = _where_facts_stay(client, settings)  # while the client's files still say
    try:
        _save(install.edited(client, None, ClientFile.read))
    except DomainError:
        print(say.SETUP_REMOVE_BY_HAND())
        raise
    if client.owns_server_file:
        print(say.SETUP_REMOVE_COMMAND())
    print(farewell)


def _where_facts_stay(client: Client, settings: Settings) -> str:
    """Name the database that the client's server was given, or else the one in force here."""
    with suppress(DomainError):
        for flag, value in pairwise(_words_in(install.server_in(ClientFile.read(client.server_file()), client))):
            if flag == "--db":
                return say.SETUP_FACTS_STAY(path=value)
    if settings.file_refusal and "db" not in settings.chosen:
        return say.SETUP_FACTS_STAY_UNKNOWN(file=file_path(), path=Settings({}).db)
    return say.SETUP_FACTS_STAY(path=Settings(settings.chosen).db)


def _words_in(server: Mapping[str, object]) -> list[str]:
    arguments = server.get("args")
    return list(map(str, arguments)) if isinstance(arguments, list) else []


def _save(files: list[ClientFile]) -> None:
    copies = client_files.save([file for file in files if file.is_changed])
    for file in files:
        if file.path not in copies:
            print(say.SETUP_UNCHANGED(file=file.path))
        elif copy := copies[file.path]:
            print(say.SETUP_CHANGED(file=file.path, copy=copy.name))
        else:
            print(say.SETUP_CREATED(file=file.path))
