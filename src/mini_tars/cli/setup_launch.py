"""The commands that `setup` gives a client, by which it starts the server and the hook."""

import os
import sys
from pathlib import Path

from mini_tars import fields
from mini_tars.assistants.setup.clients import HOOK, HOOK_MODULE, NAME, Client
from mini_tars.assistants.setup.command_lines import fail_safe, quoted
from mini_tars.assistants.setup.install import Command, Launch
from mini_tars.cli.output import flag_for
from mini_tars.config import PATH_KEYS, VARIABLES, Settings
from mini_tars.opening import AUTO

_HOOK_SETTINGS = ("db", "project", "tz", "lang", "vault", "brief_size", "guards")


def refuse_bad_settings(settings: Settings) -> None:
    """Refuse a bad value now, and not inside the client, where nobody would see it."""
    settings.check(
        "tz", "brief_size", "guards", "allow_secrets", "vault_read_only", "vault_auto_push"
    )
    fields.project(settings.text("project"))


def launch(client: Client, name: str, settings: Settings) -> Launch:
    """Return a client's server and hook. `name` is what the hook is to know the client by."""
    server = _server(client, settings)
    if not client.hooks:
        return Launch(server, hook="")
    line = quoted(_hook_words(name, settings), client.hooks.shell)
    return Launch(server, fail_safe(line, client.hooks.shell, client.hooks.silence))


def _server(client: Client, settings: Settings) -> Command:
    carried = _carried(settings)
    flags = {}
    project = settings.chosen.get("project")
    if project and project.origin == "--project":  # the variable means more, so it stays a variable
        flags["project"] = project.value
    elif not project and client.has_project:
        flags["project"] = AUTO
    flags |= {key: carried[key] for key in PATH_KEYS if key in carried}

    variables = {VARIABLES[key]: value for key, value in carried.items() if key not in flags}
    variables.update(client.server_variables)
    return Command([*executable(), "serve", *_as_words(flags)], variables)


def _hook_words(client_name: str, settings: Settings) -> list[str]:
    carried = _carried(settings)
    flags = {"client": client_name}
    flags |= {key: carried[key] for key in _HOOK_SETTINGS if key in carried}
    script, *arguments = _script(HOOK, HOOK_MODULE)
    if os.name == "nt":  # with no backslash, a path seldom needs quotes
        script = Path(script).as_posix()
        flags |= {key: Path(flags[key]).as_posix() for key in PATH_KEYS if key in flags}
    return [script, *arguments, *_as_words(flags)]


def _carried(settings: Settings) -> dict[str, str]:
    """Return the settings that a flag or a variable gave, except the token.

    Those of the settings file need no carrying, since it is read at each start.
    """
    whole_paths = {"db": settings.db, "vault": settings.vault}
    carried = {}
    for key, choice in settings.chosen.items():
        if key != "token" and not choice.from_file:
            carried[key] = str(whole_paths.get(key, choice.value))
    return carried


def _as_words(flags: dict[str, str]) -> list[str]:
    words = []
    for key, value in flags.items():
        if value.startswith("-"):  # as a word of its own, it would be taken for a flag
            words.append(f"{flag_for(key)}={value}")
        else:
            words += [flag_for(key), value]
    return words


def executable() -> list[str]:
    """Return the command of this very installation, needing no PATH.

    A link is kept, since it outlives an upgrade.
    """
    return _script(NAME, "mini_tars")


def _script(name: str, module: str) -> list[str]:
    """Return the script of this name beside the running one, or else Python with its module."""
    running = Path(os.path.abspath(sys.argv[0]))
    if running.stem == NAME:
        for path in (running.with_name(name), running.with_name(f"{name}.exe")):
            if path.is_file():
                return [str(path)]
    # With -P, no file in the working directory stands in for a module.
    return [sys.executable, "-P", "-m", module]
