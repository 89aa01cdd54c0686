"""The part of `setup` that goes through `claude`, which alone may edit Claude Code's servers."""

import os
import re
import subprocess

from mini_tars.assistants.setup import install
from mini_tars.assistants.setup.client_files import ClientFile
from mini_tars.assistants.setup.clients import NAME
from mini_tars.assistants.setup.command_lines import quoted
from mini_tars.assistants.setup.installed import Installed
from mini_tars.cli.setup_launch import launch
from mini_tars.common.files import program
from mini_tars.common.text import to_json
from mini_tars.config import Settings
from mini_tars.messages import say

_REMOVE_SERVER = ["mcp", "remove", "--scope", "user", NAME]
_UNINSTALL_PLUGIN = ["plugin", "uninstall", f"{NAME}@{NAME}"]
_SPECIAL_TO_CMD = re.compile("[&|<>^%]")  # cmd.exe would act on these
_TIMEOUT_SECONDS = 60


def command_to_add_server(installed: Installed, settings: Settings) -> str:
    """Return the command that adds the server, for the user to type."""
    blank_file = ClientFile(installed.client.server_file())
    entry = _wanted_entry(blank_file, installed, settings)
    return _as_typed(_words_to_add(entry))


def set_server(installed: Installed, settings: Settings) -> list[str]:
    """Have Claude Code add the server, and return the steps that are left to the user."""
    file = installed.file(installed.client.server_file())
    before = dict(install.server_in(file, installed.client))
    wanted = _wanted_entry(file, installed, settings)
    if _without_empty(wanted) == _without_empty(before):
        return []
    if before:
        return _run_in_turn([_REMOVE_SERVER, _words_to_add(wanted)])
    return _run_in_turn([_words_to_add(wanted)])


def remove_server(installed: Installed) -> list[str]:
    """Have Claude Code remove the server, and return the steps that are left to the user."""
    file = installed.file(installed.client.server_file())
    if not install.server_in(file, installed.client):
        return []
    return _run_in_turn([_REMOVE_SERVER])


def step_to_uninstall_plugin() -> str:
    return _as_step(_UNINSTALL_PLUGIN)


def _wanted_entry(file: ClientFile, installed: Installed, settings: Settings) -> dict[str, object]:
    """Put the server in `file`, which is not saved, and return its entry there."""
    server = launch(installed.client, installed.name, settings).server
    install.set_server(file, installed.client, server)
    return dict(install.server_in(file, installed.client))


def _without_empty(entry: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in entry.items() if value not in ({}, [])}


def _words_to_add(entry: dict[str, object]) -> list[str]:
    return ["mcp", "add-json", "--scope", "user", NAME, to_json(entry)]


def _run_in_turn(commands: list[list[str]]) -> list[str]:
    """Run commands until one fails, and return that one and the rest as steps for the user."""
    for done, words in enumerate(commands):
        if not _run(words):
            return [_as_step(left) for left in commands[done:]]
    return []


def _run(words: list[str]) -> bool:
    """Run one of Claude Code's commands, and tell whether it succeeded."""
    path = program("claude", (".exe", ".cmd"))
    if not path:
        return False
    if path.endswith(".cmd") and _SPECIAL_TO_CMD.search(" ".join(words)):
        return False
    try:
        subprocess.run(
            [path, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return False
    print(say("Ran: {command}", command=_as_typed(words)))
    return True


def _as_step(words: list[str]) -> str:
    return say("Run: {command}", command=_as_typed(words))


def _as_typed(words: list[str]) -> str:
    return quoted(["claude", *words], "cmd" if os.name == "nt" else "sh")
