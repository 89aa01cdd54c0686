"""The part of `doctor` that runs the server and the hooks by the commands in clients' files."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, TextIO, cast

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

_SH = ["sh", "-c"]
_POWERSHELL = ["powershell", "-NoProfile", "-Command"]
_ERROR_CODE = re.compile(r"^\[(\w+)\] ", re.MULTILINE)
_KEYS_OF_AN_ANSWER = {"failure", "additional_context", "hookSpecificOutput"}

_RAN_WELL = Message("{program} ran well")
_SAME_FAULT = Message("{program} ran, and met the problem above ({code})")
_NO_ANSWER = Message("no answer that the client would understand")
_CANNOT_READ = Message("it cannot read the memory with the settings that it was given: {code}")
_PROGRAM_FAILED = Refusal(
    "client_error",
    "{program} failed ({reason}). If mini-tars or its database has moved, run `mini-tars setup "
    "{client} --write`. To take it out, run `mini-tars setup {client} --remove`.",
)
_OVERRIDE = Message(
    "{client} runs mini-tars with {origin}={value}, from its own files, in place of {in_force}. To "
    "drop that: mini-tars setup {client} --write"
)


class _Failure(NamedTuple):
    """Why a command did not work."""

    reason: str
    code: str = ""  # of our own error, if it told of one


class Trials:
    """Runs clients' commands.

    One that meets a fault in `known_faults`, already reported, is no further problem.
    """

    def __init__(self, known_faults: Collection[str]) -> None:
        self._known_faults = known_faults
        self._sound_servers: list[Command] = []  # most clients start the same one

    def server(self, installed: Installed, server: Command) -> str:
        """Start the server and search through it, in the way that changes no database."""
        command = _as_started_by(installed, server)
        failure = None
        if command not in self._sound_servers:
            failure = _try_server(command)
            if not failure:
                self._sound_servers.append(command)
        return self._verdict(installed, server.words[0], failure)

    def hook(self, installed: Installed, hook: Mapping[str, Any]) -> str:
        """Run a hook as at the start of a session.

        The session has no id, so that no real session's record is used up.
        """
        words = words_of(hook) or [HOOK]
        return self._verdict(installed, words[0], _try_hook(installed, hook))

    def _verdict(self, installed: Installed, name: str, failure: _Failure | None) -> str:
        """Say how the program of this name ran, or raise if it met a new problem."""
        if not failure:
            return _RAN_WELL(program=name)
        if failure.code in self._known_faults:
            return _SAME_FAULT(program=name, code=failure.code)
        raise _PROGRAM_FAILED(program=name, reason=failure.reason, client=installed.name)


def _as_started_by(installed: Installed, server: Command) -> Command:
    """Return a server's command with the folder and the variables that the client would give it."""
    folder = str(working_folder())
    words = [word.replace("${workspaceFolder}", folder) for word in server.words]
    variables = _environment(installed)
    for name, value in server.variables.items():
        variables[name] = value.replace("${workspaceFolder}", folder)
    return Command(words, variables)


def _environment(installed: Installed) -> dict[str, str]:
    """Return the variables that the client would pass on.

    Only Claude Code is sure to give those of this shell.
    """
    if installed.name == "claude-code":
        return dict(os.environ)
    ours = ("MINI_TARS_", "VAULT_")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


def _try_server(command: Command) -> _Failure | None:
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as file:
        errors = cast(TextIO, file)  # on Windows it is a wrapper around one
        try:
            reply = anyio.run(mcp_client.try_search, command, "mini-tars", errors)
            reason = reply.get("error", "")
        except OSError as error:
            reason = error.strerror or type(error).__name__
        except Exception:
            errors.seek(0)
            last_line = errors.read().strip().rpartition("\n")[2]
            reason = last_line or _NO_ANSWER()
    if not reason:
        return None
    coded = _ERROR_CODE.search(reason)
    return _Failure(reason, code=coded[1] if coded else "")


def _try_hook(installed: Installed, hook: Mapping[str, Any]) -> _Failure | None:
    assert installed.hooks
    first_event = next(iter(installed.hooks.events))
    event = {"hook_event_name": first_event, "cwd": str(working_folder()), DOCTOR_KEY: True}
    command = _hook_command(hook, installed.hooks.shell)
    try:
        done = subprocess.run(
            command,
            input=json.dumps(event).encode(),
            capture_output=True,
            env=_environment(installed),
            timeout=HOOK_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return _Failure(type(error).__name__)
    if done.returncode:
        return _Failure(say("exit status {status}", status=done.returncode))
    answer = _answer_in(done.stdout)
    code = answer.get("failure")
    if code:
        return _Failure(_CANNOT_READ(code=code), code)
    if _KEYS_OF_AN_ANSWER.isdisjoint(answer):
        return _Failure(_NO_ANSWER())
    return None


def _hook_command(hook: Mapping[str, Any], shell: str) -> list[str]:
    """Return the words that run a hook as its client does, but with no failure hidden."""
    if "args" in hook:
        return words_of(hook)
    uses_sh = shell == "sh" or (shell == "sh or powershell" and program("sh"))
    shell_words = _SH if uses_sh else _POWERSHELL
    return [*shell_words, without_fail_safe(hook["command"])]


def _answer_in(output: bytes) -> dict[str, Any]:
    try:
        answer = json.loads(output)
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}


def override_warnings(installed: Installed, settings: Settings) -> list[str]:
    """Return a warning for each setting that a client's files give in place of the one in force."""
    if not installed.is_set_up:
        return []
    warnings = []
    for (key, value), origin in _settings_given_by(installed).items():
        in_force = settings.text(key) or say("the default")
        if value not in (in_force, AUTO, str(settings.db)):
            warnings.append(
                _OVERRIDE(client=installed.name, origin=origin, value=value, in_force=in_force)
            )
    return warnings


def _settings_given_by(installed: Installed) -> dict[tuple[str, str], str]:
    """Return each flag or variable in a client's commands, by the key and value that it gives."""
    servers = installed.servers
    hooks = [Command(words_of(hook), {}) for hook in installed.hook_commands]
    origins: dict[tuple[str, str], str] = {}
    for command in servers + hooks:
        flags = flags_in(command.words)
        for key, variable in VARIABLES.items():
            if key in flags:
                origins.setdefault((key, flags[key]), f"--{key}")
            elif key != "token" and variable in command.variables:
                origins.setdefault((key, command.variables[variable]), variable)
    return origins
