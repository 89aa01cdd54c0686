"""The part of `doctor` about clients: whether the server and the hooks run by the very commands in
their files.
"""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from typing import Any, TextIO, cast

import anyio

from mini_tars.assistants.answering import DOCTOR_KEY
from mini_tars.assistants.setup.clients import HOOK, HOOK_SECONDS, flags_in
from mini_tars.assistants.setup.command_lines import without_fail_safe, words_of
from mini_tars.assistants.setup.install import Command
from mini_tars.assistants.setup.installed import Installed
from mini_tars.cli import mcp_client
from mini_tars.common.files import program
from mini_tars.config import VARIABLES, Settings
from mini_tars.messages import Message, Refusal, say
from mini_tars.opening import AUTO, working_folder

_SH, _POWERSHELL = ["sh", "-c"], ["powershell", "-NoProfile", "-Command"]
_CODE = r"(?m)^\[(\w+)\] "

_DOCTOR_RAN = Message("{program} ran well")
_DOCTOR_NO_ANSWER = Message("no answer that the client would understand")
_PROGRAM_FAILED = Refusal(
    "client_error",
    "{program} failed ({reason}). If mini-tars or its database has moved, run `mini-tars setup "
    "{client} --write`. To take it out, run `mini-tars setup {client} --remove`.",
)
_DOCTOR_SAME_FAULT = Message("{program} ran, and met the problem above ({code})")


class Trials:
    """Runs clients' commands.

    One that meets a fault in `known_faults`, already reported, is no further problem.
    """

    def __init__(self, known_faults: Collection[str]) -> None:
        self._known_faults = known_faults
        self._served: list[Command] = []  # most clients start the same one

    def server(self, installed: Installed, server: Command) -> str:
        """Start the server and search through it, in the way that changes no database."""
        name, folder = server.words[0], str(working_folder())
        words = [word.replace("${workspaceFolder}", folder) for word in server.words]
        variables = {
            key: value.replace("${workspaceFolder}", folder)
            for key, value in server.variables.items()
        }
        command = Command(words, _environment(installed) | variables)
        if command in self._served:
            return _DOCTOR_RAN(program=name)
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as file:
            errors = cast(TextIO, file)  # on Windows it is a wrapper around one
            try:
                failure = anyio.run(mcp_client.try_search, command, "mini-tars", errors).get(
                    "error", ""
                )
            except OSError as error:
                failure = error.strerror or type(error).__name__
            except Exception:
                errors.seek(0)
                failure = errors.read().strip().rpartition("\n")[2] or _DOCTOR_NO_ANSWER()
        if not failure:
            self._served.append(command)
        elif not (coded := re.search(_CODE, failure)) or coded[1] not in self._known_faults:
            raise _PROGRAM_FAILED(program=name, reason=failure, client=installed.name)
        else:
            return _DOCTOR_SAME_FAULT(program=name, code=coded[1])
        return _DOCTOR_RAN(program=name)

    def hook(self, installed: Installed, hook: Mapping[str, Any]) -> str:
        """Run a hook as at the start of a session that has no id, so that no real session's record
        is used up.
        """
        words = words_of(hook) or [HOOK]
        reason, code = _run_hook(installed, hook)
        if code in self._known_faults:
            return _DOCTOR_SAME_FAULT(program=words[0], code=code)
        if (
            reason := say(
                "it cannot read the memory with the settings that it was given: {code}", code=code
            )
            if code
            else reason
        ):
            raise _PROGRAM_FAILED(program=words[0], reason=reason, client=installed.name)
        return _DOCTOR_RAN(program=words[0])


def overrides(installed: Installed, settings: Settings) -> list[str]:
    """Return a line for each setting that a client's files give mini-tars in place of the one in
    force here.
    """
    if not installed.is_set_up:
        return []
    commands = [
        *installed.servers,
        *(Command(words_of(hook), {}) for hook in installed.hook_commands),
    ]
    # the flag or variable, by the key and value that it gives
    given: dict[tuple[str, str], str] = {}
    for command in commands:
        flags = flags_in(command.words)
        for key, variable in VARIABLES.items():
            if key in flags:
                given.setdefault((key, flags[key]), f"--{key}")
            elif key != "token" and variable in command.variables:
                given.setdefault((key, command.variables[variable]), variable)
    warnings = []
    for (key, value), origin in given.items():
        in_force = settings.text(key) or say("the default")
        if value not in (in_force, AUTO, str(settings.db)):
            warnings.append(
                say(
                    "{client} runs mini-tars with {origin}={value}, from its own files, in place "
                    "of {in_force}. To drop that: mini-tars setup {client} --write",
                    client=installed.name,
                    origin=origin,
                    value=value,
                    in_force=in_force,
                )
            )
    return warnings


def _run_hook(installed: Installed, hook: Mapping[str, Any]) -> tuple[str, str]:
    """Return why the hook did not run or answer, and the code of the failure that it told of.

    Either may be "".
    """
    assert installed.hooks
    words, shell = words_of(hook), installed.hooks.shell
    event = {
        "hook_event_name": next(iter(installed.hooks.events)),
        "cwd": str(working_folder()),
        DOCTOR_KEY: True,
    }
    uses_sh = shell == "sh" or (shell == "sh or powershell" and program("sh"))
    in_shell = [*(_SH if uses_sh else _POWERSHELL), without_fail_safe(hook["command"])]
    command = words if "args" in hook else in_shell
    try:
        done = subprocess.run(
            command,
            input=json.dumps(event).encode(),
            capture_output=True,
            env=_environment(installed),
            timeout=HOOK_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return type(error).__name__, ""
    if done.returncode:
        return say("exit status {status}", status=done.returncode), ""
    answer = _answer_in(done.stdout)
    is_understood = answer.keys() & {"failure", "additional_context", "hookSpecificOutput"}
    return "" if is_understood else _DOCTOR_NO_ANSWER(), answer.get("failure", "")


def _environment(installed: Installed) -> dict[str, str]:
    """Return the variables that the client would pass on.

    Only Claude Code is sure to give those of this shell.
    """
    ours = () if installed.name == "claude-code" else ("MINI_TARS_", "VAULT_")
    return {key: value for key, value in os.environ.items() if not key.startswith(ours)}


def _answer_in(output: bytes) -> dict[str, Any]:
    try:
        answer = json.loads(output)
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}
