"""The part of `doctor` about clients: what their files hold of ours, and whether their hooks answer."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars.assistants import install
from mini_tars.assistants.client_files import ClientFile
from mini_tars.assistants.clients import HOOK, HOOK_SECONDS, Client, Hooks
from mini_tars.assistants.command_lines import words_of
from mini_tars.cli.context import working_folder
from mini_tars.cli.hooks import DOCTOR_KEY
from mini_tars.errors import DomainError
from mini_tars.messages import cli as say

_SHELLS = {"sh": ["sh", "-c"], "powershell": ["powershell", "-NoProfile", "-Command"]}


class Installed(NamedTuple):
    summary: str
    hooks: list[Mapping[str, Any]]  # one for each different command
    warnings: list[str]


def look(name: str, client: Client) -> Installed:
    unread: list[str] = []

    def read(path: Path) -> ClientFile:
        try:
            return ClientFile.read(path)
        except DomainError:  # comments are no fault of the client's
            unread.append(say.DOCTOR_UNREAD(file=path))
            return ClientFile(path)

    has_server = bool(install.server_in(read(client.server_file()), client))
    file = read(client.hooks.file()) if client.hooks else None
    hooks = install.hooks_in(file) if file else []
    has_plugin = bool(file and install.has_plugin(file))
    parts = [say.DOCTOR_HAS_SERVER()] * has_server + ["hooks"] * bool(hooks) + ["plugin"] * has_plugin
    warnings = [say.PLUGIN_TOO()] if has_plugin and hooks else []
    if any("args" in hook for hook in hooks):
        warnings.append(say.DOCTOR_OLD_HOOKS(client=name))
    by_command = {tuple(words_of(hook)): hook for hook in [*hooks, *[{"command": HOOK}] * has_plugin]}
    summary = ", ".join([*parts, *dict.fromkeys(unread)]) or say.DOCTOR_NOT_SET_UP()
    return Installed(summary, list(by_command.values()), warnings)


def try_hook(name: str, hooks: Hooks, hook: Mapping[str, Any], known_faults: set[str]) -> str:
    """Run a hook as at the start of a session that has no id, so that no real session's record is used up.

    `known_faults` are the codes already reported: a hook that meets one is not a further problem.
    """
    words, folder = words_of(hook), str(working_folder())
    event = {"hook_event_name": next(iter(hooks.events)), "source": "startup", "cwd": folder, DOCTOR_KEY: True}
    if "args" in hook:
        command = words
    else:
        command = [*_SHELLS[hooks.shell], hook["command"]] if hooks.shell in _SHELLS else hook["command"]
    # A desktop application does not have this shell's variables.
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("MINI_TARS_", "VAULT_"))}
    try:
        done = subprocess.run(
            command,
            shell=isinstance(command, str),
            input=json.dumps(event).encode(),
            capture_output=True,
            env=os.environ if name == "claude-code" else environment,
            timeout=HOOK_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise say.HOOK_FAILED(program=words[0], reason=type(error).__name__, client=name) from None
    if done.returncode:
        raise say.HOOK_FAILED(program=words[0], reason=say.DOCTOR_STATUS(status=done.returncode), client=name)
    is_plain_text = "hook" in words[1:5]  # `mini-tars hook ...` does not answer in JSON
    answer = _answer_in(done.stdout)
    if not (is_plain_text or answer.keys() & {"failure", "additional_context", "hookSpecificOutput"}):
        raise say.HOOK_FAILED(program=words[0], reason=say.DOCTOR_NO_ANSWER(), client=name)
    if not (code := answer.get("failure")):
        return say.DOCTOR_HOOK_RAN(program=words[0])
    if code in known_faults:
        return say.DOCTOR_SAME_FAULT(program=words[0], code=code)
    raise say.HOOK_FAILED(program=words[0], reason=say.DOCTOR_OWN_FAULT(code=code), client=name)


def _answer_in(output: bytes) -> dict[str, Any]:
    try:
        answer = json.loads(output)
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}
