"""The supported clients: where each keeps its user-level files, their shape, and the events that the hook serves."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

Shell = Literal["sh", "powershell", "cmd"]

NAME = "mini-tars"
HOOK = "mini-tars-hook"
HOOK_MODULE = "mini_tars.cli.hooks"
HOOK_SECONDS = 10


class Hooks(NamedTuple):
    """How a client declares hooks: in which file, for which events, and in what shape."""

    file: Callable[[], Path]
    events: Mapping[str, str | None]  # each with the tools that it is limited to; a session's start comes first
    is_nested: bool = True  # an event lists groups of hooks, and not hooks
    is_typed: bool = True
    timeout: int = HOOK_SECONDS
    required: Mapping[str, object] = {}  # at the top of the file
    windows_shell: Shell = "powershell"

    @property
    def shell(self) -> Shell:
        return self.windows_shell if os.name == "nt" else "sh"

    def declared(self, command: str) -> dict[str, dict[str, Any]]:
        """Return, for each event, the entry to add to its list so that it runs `command`."""
        hook = {**({"type": "command"} if self.is_typed else {}), "command": command, "timeout": self.timeout}
        entry = {"hooks": [hook]} if self.is_nested else hook
        return {event: {**({"matcher": tools} if tools else {}), **entry} for event, tools in self.events.items()}


class Client(NamedTuple):
    """Where and how a client's files declare an MCP server and hooks."""

    server_file: Callable[[], Path]
    hooks: Hooks | None
    servers_key: str = "mcpServers"
    server_fields: Mapping[str, str] = {}
    server_variables: Mapping[str, str] = {}
    has_project: bool = True
    owns_server_file: bool = False  # it rewrites the file as it runs, so only its own command may edit it


def _home(*parts: str) -> Path:
    return Path.home().joinpath(*parts)


def _folder(variable: str, default: Path) -> Path:
    chosen = os.environ.get(variable, "").strip()
    return Path(os.path.abspath(os.path.expanduser(chosen))) if chosen else default


def _applications() -> Path:
    """Return the folder where desktop applications keep their settings."""
    folders = {
        "darwin": _home("Library", "Application Support"),
        "win32": _folder("APPDATA", _home("AppData", "Roaming")),
    }
    return folders.get(sys.platform) or _folder("XDG_CONFIG_HOME", _home(".config"))


def _claude_desktop() -> Path:
    """Return Claude Desktop's settings file. As a Windows package, it prefers a private copy of %APPDATA%."""
    name = "claude_desktop_config.json"
    packages = _folder("LOCALAPPDATA", _home("AppData", "Local")) / "Packages"
    private = sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude")) if sys.platform == "win32" else []
    candidates = [folder / name for folder in (*private, _applications() / "Claude")]
    return next((file for file in candidates if file.exists()), candidates[0])


def _codex(name: str) -> Path:
    return _folder("CODEX_HOME", _home(".codex")) / name


def _gemini() -> Path:
    return _home(".gemini", "settings.json")


_WORKSPACE = {"CLAUDE_PROJECT_DIR": "${workspaceFolder}"}  # an editor's working directory need not be the project's

CLIENTS = {
    "claude-code": Client(
        lambda: _folder("CLAUDE_CONFIG_DIR", _home()) / ".claude.json",
        Hooks(
            lambda: _folder("CLAUDE_CONFIG_DIR", _home(".claude")) / "settings.json",
            {
                "SessionStart": None,
                "SubagentStart": None,
                "UserPromptSubmit": None,
                "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit",
            },
            windows_shell="sh",  # Git Bash
        ),
        owns_server_file=True,
    ),
    "claude-desktop": Client(_claude_desktop, None, has_project=False),
    "cursor": Client(
        lambda: _home(".cursor", "mcp.json"),
        Hooks(
            lambda: _home(".cursor", "hooks.json"),
            dict.fromkeys(("sessionStart", "beforeSubmitPrompt", "postToolUse", "preCompact")),
            is_nested=False,
            is_typed=False,
            required={"version": 1},
        ),
        server_variables=_WORKSPACE,
    ),
    "vscode": Client(
        lambda: _applications() / "Code" / "User" / "mcp.json",
        Hooks(
            lambda: _home(".copilot", "hooks", "mini-tars.json"),
            dict.fromkeys(("SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact")),
            is_nested=False,
        ),
        servers_key="servers",
        server_fields={"type": "stdio"},
        server_variables=_WORKSPACE,
    ),
    "codex": Client(
        lambda: _codex("config.toml"),
        Hooks(
            lambda: _codex("hooks.json"),
            {"SessionStart": None, "UserPromptSubmit": None, "PostToolUse": "apply_patch"},
            windows_shell="cmd",
        ),
        servers_key="mcp_servers",
    ),
    "gemini": Client(
        _gemini,
        Hooks(
            _gemini,
            {
                "SessionStart": None,
                "BeforeAgent": None,
                "AfterTool": "read_file|write_file|replace",
                "PreCompress": None,
            },
            timeout=HOOK_SECONDS * 1000,  # it counts in milliseconds
        ),
    ),
}
