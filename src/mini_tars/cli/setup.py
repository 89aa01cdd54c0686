"""`mini-tars setup CLIENT`: prints what to give a client, and edits nothing."""

import json
import os
import shlex
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from mini_tars.config import Settings
from mini_tars.messages import language
from mini_tars.messages import setup as say

_DESKTOP_FOLDERS = {"darwin": "~/Library/Application Support/Claude/", "win32": "%APPDATA%\\Claude\\"}
_FILES = {
    "claude-desktop": _DESKTOP_FOLDERS.get(sys.platform, "") + "claude_desktop_config.json",
    "cursor": "~/.cursor/mcp.json",
    "vscode": ".vscode/mcp.json",
    "codex": "~/.codex/config.toml",
    "gemini": "~/.gemini/settings.json",
}


def setup(arguments: Namespace, settings: Settings) -> None:
    client = arguments.client
    program, *prefix = executable()
    database = ["--db", str(settings.db)] if settings.text("db") else []
    project = [] if client == "claude-desktop" else ["--project", "auto"]  # Desktop has no project folder
    vault = settings.vault
    flags = [*prefix, "serve", *project, *database, *(["--vault", str(vault)] if vault else [])]
    variables = {"MINI_TARS_TZ": str(settings.zone), "MINI_TARS_LANG": language()}
    if client in ("cursor", "vscode"):  # an editor's working directory need not be the project's
        variables["CLAUDE_PROJECT_DIR"] = "${workspaceFolder}"

    if client == "claude-code":
        options = [word for name, value in variables.items() for word in ("--env", f"{name}={value}")]
        add = ["claude", "mcp", "add", "--scope", "user", *options, "--transport", "stdio", "mini-tars", "--"]
        print(say.SETUP_COMMAND(), _for_shell([*add, program, *flags]), sep="\n\n", end="\n\n")
        events = {"SessionStart": "session-start", "UserPromptSubmit": "prompt"}
        hooks = {
            event: [
                {
                    "hooks": [
                        {"type": "command", "command": program, "args": [*prefix, "hook", name, *project, *database]}
                    ]
                }
            ]
            for event, name in events.items()
        }
        print(say.SETUP_HOOKS(), _json({"env": variables, "hooks": hooks}), sep="\n\n")
    elif client == "codex":  # a JSON string, or a list of them, is valid TOML
        lines = ["[mcp_servers.mini-tars]", f"command = {_json(program)}", f"args = {_json(flags, None)}"]
        lines += ["", "[mcp_servers.mini-tars.env]", *(f"{name} = {_json(value)}" for name, value in variables.items())]
        print(say.SETUP_FILE(file=_FILES[client]), "\n".join(lines), sep="\n\n")
    else:
        entry = {"command": program, "args": flags, "env": variables}
        servers = (
            {"servers": {"mini-tars": {"type": "stdio", **entry}}}
            if client == "vscode"
            else {"mcpServers": {"mini-tars": entry}}
        )
        print(say.SETUP_FILE(file=_FILES[client]), _json(servers), sep="\n\n")


def executable() -> list[str]:
    """This very installation, by a path that needs no PATH. A link is kept, since it outlives an upgrade."""
    script = Path(os.path.abspath(sys.argv[0]))
    for path in (script, script.with_name("mini-tars.exe")):
        if path.stem == "mini-tars" and path.is_file():
            return [str(path)]
    return [sys.executable, "-P", "-m", "mini_tars"]  # -P: no file in the working directory stands in for a module


def _for_shell(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _json(value: object, indent: int | None = 2) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)
