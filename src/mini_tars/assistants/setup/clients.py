"""The supported clients, one record each: where it keeps its user-level files, their shape, and
what turns us off.
"""

import os
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mini_tars.assistants import dialects
from mini_tars.assistants.setup.loaded_rules import Place, Rules, geminis_names
from mini_tars.common import environment
from mini_tars.opening import PROJECT_FOLDER

Shell = Literal["sh", "powershell", "sh or powershell", "cmd"]
Approval = Literal["claude permissions", "codex tools", "gemini policy"]

NAME = "mini-tars"
HOOK = "mini-tars-hook"
HOOK_MODULE = "mini_tars.hook"
HOOK_SECONDS = 10
# the most that a client passes on from a hook: an encoding, and bytes in it
DEFAULT_CAP = ("utf-8", 9_900)


class Hooks(NamedTuple):
    """How a client declares hooks: in which file, for which events, and in what shape."""

    file: Place
    # each with the tools that it is limited to; a session's start comes first
    events: Mapping[str, str | None]
    other_file: Place | None = None  # ours go there instead if the user's own hooks are there
    is_nested: bool = True  # an event lists groups of hooks, and not hooks
    is_typed: bool = True
    timeout: int = HOOK_SECONDS
    required: Mapping[str, object] = {}  # at the top of the file
    windows_shell: Shell = "powershell"
    silence: str = ""  # what a hook must print to say nothing
    needs_trust: bool = False  # the user must approve a new or changed hook

    @property
    def shell(self) -> Shell:
        return self.windows_shell if os.name == "nt" else "sh"

    @property
    def files(self) -> list[Path]:
        return [place() for place in (self.file, self.other_file) if place]

    def declared(self, command: str) -> dict[str, dict[str, Any]]:
        """Return, for each event, the entry to add to its list so that it runs `command`."""
        hook = {
            **({"type": "command"} if self.is_typed else {}),
            "command": command,
            "timeout": self.timeout,
        }
        entry = {"hooks": [hook]} if self.is_nested else hook
        return {
            event: {**({"matcher": tools} if tools else {}), **entry}
            for event, tools in self.events.items()
        }


class Switch(NamedTuple):
    """A client's setting that can turn the server or the hooks off."""

    file: Place
    key: str  # with a dot between levels
    off_when: Literal["true", "false", "lists us", "omits us"]

    def is_off(self, value: object) -> bool:
        if isinstance(value, list):
            return self.off_when == ("lists us" if NAME in value else "omits us")
        return isinstance(value, bool) and self.off_when == str(value).lower()


class Client(NamedTuple):
    """Where and how a client's files declare an MCP server and hooks, and what it passes on to its
    model.
    """

    program: str  # it is installed if this is on PATH, or if `mark` exists
    mark: Place
    server_file: Place
    hooks: Hooks | None = None
    servers_key: str = "mcpServers"
    newer_servers_key: str = ""  # under that one, used instead where the file has it
    needs_servers_key: bool = False  # even with no server in it
    variables_key: str = "env"
    has_args: bool = True  # or else `command` is the list of all the words
    server_fields: Mapping[str, str] = {}
    server_variables: Mapping[str, str] = {}
    # written in the server's entry, unless the user has set them
    server_defaults: Mapping[str, object] = {}
    file_defaults: Mapping[str, object] = {}  # likewise, at the top of its file
    switches: tuple[Switch, ...] = ()
    approval: Approval | None = None  # the setting by which it calls a tool without asking
    has_project: bool = True
    # it rewrites the file as it runs, so only its own command may edit it
    owns_server_file: bool = False
    engine: str = ""  # another client, whose files it reads too
    rules: Rules = Rules()
    cap: tuple[str, int] = DEFAULT_CAP
    shows_instructions: bool = True  # the server's
    dialect: dialects.Dialect = dialects.CLAUDE

    def all_switches(self) -> list[Switch]:
        entry = f"{self.servers_key}.{NAME}"
        in_entry = (
            Switch(self.server_file, f"{entry}.enabled", "false"),
            Switch(self.server_file, f"{entry}.disabled", "true"),
        )
        return [*in_entry, *self.switches]


def flags_in(words: Sequence[str]) -> dict[str, str]:
    """Return the values of the flags in one of our commands."""
    parts = [
        part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])
    ]
    return {
        flag[2:].replace("-", "_"): value
        for flag, value in pairwise(parts)
        if flag.startswith("--")
    }


def _home(*parts: str) -> Path:
    return Path(environment.with_home("~"), *parts)


def _folder(variable: str, default: Path) -> Path:
    chosen = environment.variables().get(variable, "").strip()
    return Path(os.path.abspath(environment.located(chosen))) if chosen else default


def _applications() -> Path:
    """Return the folder where desktop applications keep their settings."""
    folders = {
        "darwin": _home("Library", "Application Support"),
        "win32": _folder("APPDATA", _home("AppData", "Roaming")),
    }
    return folders.get(sys.platform) or _folder("XDG_CONFIG_HOME", _home(".config"))


def _claude_desktop() -> Path:
    """Return Claude Desktop's settings file.

    As a Windows package, it prefers a private copy of %APPDATA%.
    """
    name = "claude_desktop_config.json"
    packages = _folder("LOCALAPPDATA", _home("AppData", "Local")) / "Packages"
    private = (
        sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude"))
        if sys.platform == "win32"
        else []
    )
    candidates = [folder / name for folder in (*private, _applications() / "Claude")]
    return next((file for file in candidates if file.exists()), candidates[0])


def _claude(name: str = "") -> Path:
    return _folder("CLAUDE_CONFIG_DIR", _home(".claude")) / name


def _codex(name: str = "config.toml") -> Path:
    return _folder("CODEX_HOME", _home(".codex")) / name


def _gemini(name: str = "settings.json") -> Path:
    return _folder("GEMINI_CLI_HOME", _home()) / ".gemini" / name


def _copilot(name: str = "") -> Path:
    return _folder("COPILOT_HOME", _home(".copilot")) / name


def _opencode() -> Path:
    plain = _folder("XDG_CONFIG_HOME", _home(".config")) / "opencode" / "opencode.json"
    return (
        commented
        if (commented := plain.with_suffix(".jsonc")).exists() and not plain.exists()
        else plain
    )


def _here(name: str) -> Place:
    """Return the place of a project's own settings file."""
    return lambda: Path(name).absolute()


_OUR_TOOLS = "mcp_.*mini.tars.*"
_COPILOTS_RULES = Rules(
    (".github/copilot-instructions.md", ".github/instructions"),
    on_the_way=("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    own_folder=_copilot,
)

CLIENTS = {
    "claude-code": Client(
        "claude",
        _claude,
        lambda: _folder("CLAUDE_CONFIG_DIR", _home()) / ".claude.json",
        Hooks(
            lambda: _claude("settings.json"),
            {
                "SessionStart": None,
                "SubagentStart": None,
                "UserPromptSubmit": None,
                "PostToolUse": f"Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|{_OUR_TOOLS}",
                "PreToolUse": "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|Task|Agent",
                "PostToolUseFailure": "Bash|PowerShell",
            },
            windows_shell="sh or powershell",  # Git Bash, where it is installed
        ),
        switches=(
            Switch(lambda: _claude("settings.json"), "disableAllHooks", "true"),
            Switch(_here(".claude/settings.json"), "disableAllHooks", "true"),
            Switch(_here(".claude/settings.local.json"), "disableAllHooks", "true"),
        ),
        owns_server_file=True,
        # or a busy machine sends the first request without the tools
        server_defaults={"alwaysLoad": True},
        approval="claude permissions",
        rules=Rules(
            ("**/CLAUDE.md", "**/CLAUDE.local.md", "**/.claude/rules/**"),
            on_the_way=("AGENTS.md",),
            unless_around={"AGENTS.md": ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")},
            own_folder=_claude,
            memory=("projects/*/memory",),
        ),
        cap=("utf-16-le", 20_000),  # 10,000 characters, as JavaScript counts them
    ),
    "codex": Client(
        "codex",
        lambda: _codex(""),
        _codex,
        Hooks(
            lambda: _codex("hooks.json"),
            {
                "SessionStart": None,
                "SubagentStart": None,
                "UserPromptSubmit": None,
                "PostToolUse": f"apply_patch|Bash|{_OUR_TOOLS}",
                "PreToolUse": "Bash|apply_patch|.*spawn_agent",
            },
            other_file=_codex,
            needs_trust=True,
        ),
        servers_key="mcp_servers",
        server_defaults={
            # or the tools and the instructions hide behind its tool search
            "omit_tools_from": ["deferred"],
            # Its hooks get these and its servers do not, so the two would use different databases.
            "env_vars": ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "SSH_AUTH_SOCK"],
        },
        # It waits one second by default. `required = true` would let a broken server stop it from
        # starting.
        file_defaults={"mcp_optional_startup_grace_ms": 5000},
        switches=(Switch(_codex, "features.hooks", "false"),),
        approval="codex tools",
        rules=Rules(
            on_the_way=("AGENTS.md", "AGENTS.override.md"),
            unless_beside={"AGENTS.md": "AGENTS.override.md"},
            most_bytes=32 * 1024,
            own_folder=lambda: _codex(""),
        ),
    ),
    "gemini": Client(
        "gemini",
        _gemini,  # not its folder, which Antigravity shares
        _gemini,
        Hooks(
            _gemini,
            {
                "SessionStart": None,
                "BeforeAgent": None,
                "AfterTool": f"read_file|write_file|replace|run_shell_command|invoke_agent|{_OUR_TOOLS}",
                "PreCompress": None,
                "BeforeTool": "run_shell_command|write_file|replace|invoke_agent",
            },
            timeout=HOOK_SECONDS * 1000,  # it counts in milliseconds
        ),
        switches=(
            Switch(_gemini, "hooksConfig.enabled", "false"),
            Switch(_gemini, "mcp.allowed", "omits us"),
            Switch(_gemini, "mcp.excluded", "lists us"),
            Switch(lambda: _gemini("mcp-server-enablement.json"), f"{NAME}.enabled", "false"),
        ),
        rules=Rules(
            names_anywhere=lambda root: geminis_names(
                root / ".gemini" / "settings.json", _gemini()
            ),
            own_folder=lambda: _gemini(""),
            memory=("tmp/*/memory", "GEMINI.md"),
        ),
        approval="gemini policy",
        dialect=dialects.GEMINI,
    ),
    "copilot": Client(
        "copilot",
        _copilot,
        lambda: _copilot("mcp-config.json"),
        Hooks(
            lambda: _copilot("hooks/mini-tars.json"),
            dict.fromkeys(
                (
                    "SessionStart",
                    "SubagentStart",
                    "UserPromptSubmit",
                    "PostToolUse",
                    "PreCompact",
                    "PreToolUse",
                )
            ),
            is_nested=False,
            required={"version": 1},
        ),
        needs_servers_key=True,
        server_fields={"type": "stdio"},
        # it hides them once there are 30 in all
        server_defaults={"tools": ["*"], "deferTools": "never"},
        switches=(
            Switch(lambda: _copilot("settings.json"), "disableAllHooks", "true"),
            Switch(lambda: _copilot("config.json"), "disableAllHooks", "true"),
            Switch(lambda: _copilot("settings.json"), "disabledMcpServers", "lists us"),
        ),
        rules=_COPILOTS_RULES,
        shows_instructions=False,
        dialect=dialects.COPILOT,
    ),
    "vscode": Client(
        "code",
        lambda: _applications() / "Code" / "User",
        lambda: _applications() / "Code" / "User" / "mcp.json",
        servers_key="servers",
        # It starts a server in the workspace's folder, and `${workspaceFolder}` throws unless there
        # is exactly one.
        server_fields={"type": "stdio"},
        # its older engine takes the hooks from there, and its newer one the server too
        engine="copilot",
        rules=_COPILOTS_RULES,
        shows_instructions=False,
        dialect=dialects.COPILOT,
    ),
    "cursor": Client(
        "cursor",
        lambda: _home(".cursor"),
        lambda: _home(".cursor", "mcp.json"),
        Hooks(
            lambda: _home(".cursor", "hooks.json"),
            {
                **dict.fromkeys(
                    ("sessionStart", "beforeSubmitPrompt", "postToolUse", "preCompact")
                ),
                "postToolUseFailure": None,
                "beforeShellExecution": None,
                "preToolUse": "Write|Edit|StrReplace|Delete",
            },
            is_nested=False,
            is_typed=False,
            silence="{}",
            required={"version": 1},
        ),
        # its working folder need not be the project's
        server_variables={PROJECT_FOLDER: "${workspaceFolder}"},
        rules=Rules(("**/AGENTS.md", "**/.cursor/rules/**", ".cursorrules")),
        dialect=dialects.CURSOR,
    ),
    "opencode": Client(
        "opencode",
        lambda: _opencode().parent,
        _opencode,
        servers_key="mcp",
        newer_servers_key="servers",
        variables_key="environment",
        has_args=False,
        server_fields={"type": "local"},
    ),
    "antigravity": Client(
        "agy",
        lambda: _home(".gemini", "config"),
        lambda: _home(".gemini", "config", "mcp_config.json"),
    ),
    "claude-desktop": Client(
        "claude-desktop", lambda: _claude_desktop().parent, _claude_desktop, has_project=False
    ),
}
