"""The supported clients: where each keeps the user's files, their shape, and what turns us off."""

import os
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mini_tars.assistants import dialects
from mini_tars.assistants.setup.loaded_rules import Place, Rules, geminis_names
from mini_tars.common import environment
from mini_tars.opening import PROJECT_FOLDER_VARIABLE

Shell = Literal["sh", "powershell", "sh or powershell", "cmd"]
Approval = Literal["claude permissions", "codex tools", "gemini policy"]

NAME = "mini-tars"
HOOK = "mini-tars-hook"
HOOK_MODULE = "mini_tars.hook"
HOOK_SECONDS = 10


class Cap(NamedTuple):
    """The most that a client passes on from a hook."""

    encoding: str
    most_bytes: int


DEFAULT_CAP = Cap("utf-8", 9_900)


class Hooks(NamedTuple):
    """How a client declares hooks: in which file, for which events, and in what shape."""

    file: Place
    events: Mapping[str, str | None]  # each with the tools that it is limited to; a start is first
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
        hook: dict[str, Any] = {"command": command, "timeout": self.timeout}
        if self.is_typed:
            hook = {"type": "command", **hook}
        entry = {"hooks": [hook]} if self.is_nested else hook
        entries = {}
        for event, tools in self.events.items():
            matcher = {"matcher": tools} if tools else {}
            entries[event] = {**matcher, **entry}
        return entries


class Switch(NamedTuple):
    """A client's setting that can turn the server or the hooks off."""

    file: Place
    key: str  # with a dot between levels
    off_when: Literal["true", "false", "lists us", "omits us"]

    def is_off(self, value: object) -> bool:
        """Tell whether this value of the setting turns us off."""
        if self.off_when == "true":
            return value is True
        if self.off_when == "false":
            return value is False
        if not isinstance(value, list):
            return False
        if self.off_when == "lists us":
            return NAME in value
        return NAME not in value


class Client(NamedTuple):
    """How a client's files declare an MCP server and hooks, and what it passes on to its model."""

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
    server_defaults: Mapping[str, object] = {}  # for the server's entry, unless the user has others
    file_defaults: Mapping[str, object] = {}  # likewise, at the top of its file
    switches: tuple[Switch, ...] = ()
    approval: Approval | None = None  # the setting by which it calls a tool without asking
    has_project: bool = True
    owns_server_file: bool = False  # it rewrites that as it runs, so only its command may edit it
    engine: str = ""  # another client, whose files it reads too
    rules: Rules = Rules()
    cap: Cap = DEFAULT_CAP
    shows_instructions: bool = True  # the server's
    dialect: dialects.Dialect = dialects.CLAUDE

    def all_switches(self) -> list[Switch]:
        """Return its own switches, after the two that any server's entry may have."""
        entry = f"{self.servers_key}.{NAME}"
        return [
            Switch(self.server_file, f"{entry}.enabled", "false"),
            Switch(self.server_file, f"{entry}.disabled", "true"),
            *self.switches,
        ]


def flags_in(words: Sequence[str]) -> dict[str, str]:
    """Return the values of the flags in one of our commands, by the names of their settings."""
    parts = []
    for word in words:
        if word.startswith("--"):
            parts += word.split("=", 1)
        else:
            parts.append(word)
    values = {}
    for flag, value in pairwise(parts):
        if flag.startswith("--"):
            name = flag.removeprefix("--").replace("-", "_")
            values[name] = value
    return values


# Where the clients' files are


def _home(*parts: str) -> Path:
    return Path(environment.with_home("~"), *parts)


def _folder(variable: str, default: Path) -> Path:
    """Return the folder that a variable names, or else the default one."""
    chosen = environment.variables().get(variable, "").strip()
    if not chosen:
        return default
    return Path(os.path.abspath(environment.located(chosen)))


def _applications() -> Path:
    """Return the folder where desktop applications keep their settings."""
    if sys.platform == "darwin":
        return _home("Library", "Application Support")
    if sys.platform == "win32":
        return _folder("APPDATA", _home("AppData", "Roaming"))
    return _folder("XDG_CONFIG_HOME", _home(".config"))


def _claude_desktop() -> Path:
    """Return Claude Desktop's settings file.

    As a Windows package, it prefers a private copy of %APPDATA%.
    """
    folders = [_applications() / "Claude"]
    if sys.platform == "win32":
        packages = _folder("LOCALAPPDATA", _home("AppData", "Local")) / "Packages"
        private_copies = sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude"))
        folders = private_copies + folders
    files = [folder / "claude_desktop_config.json" for folder in folders]
    for file in files:
        if file.exists():
            return file
    return files[0]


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
    commented = plain.with_suffix(".jsonc")
    if commented.exists() and not plain.exists():
        return commented
    return plain


def _geminis_rule_names(root: Path) -> list[str]:
    return geminis_names(root / ".gemini" / "settings.json", _gemini())


def _here(name: str) -> Place:
    """Return the place of a project's own settings file."""
    return lambda: Path(name).absolute()


# The clients

_OUR_TOOLS = "mcp_.*mini.tars.*"

_CLAUDE_CODE = Client(
    program="claude",
    mark=_claude,
    server_file=lambda: _folder("CLAUDE_CONFIG_DIR", _home()) / ".claude.json",
    hooks=Hooks(
        file=lambda: _claude("settings.json"),
        events={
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
    # Without this, a busy machine sends the first request without the tools.
    server_defaults={"alwaysLoad": True},
    approval="claude permissions",
    rules=Rules(
        files=("**/CLAUDE.md", "**/CLAUDE.local.md", "**/.claude/rules/**"),
        on_the_way=("AGENTS.md",),
        unless_around={"AGENTS.md": ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")},
        own_folder=_claude,
        memory=("projects/*/memory",),
    ),
    cap=Cap("utf-16-le", 20_000),  # 10,000 characters, as JavaScript counts them
)

_CODEX = Client(
    program="codex",
    mark=lambda: _codex(""),
    server_file=_codex,
    hooks=Hooks(
        file=lambda: _codex("hooks.json"),
        events={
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
        # Without this, the tools and the instructions hide behind its tool search.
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
)

_GEMINI = Client(
    program="gemini",
    mark=_gemini,  # not its folder, which Antigravity shares
    server_file=_gemini,
    hooks=Hooks(
        file=_gemini,
        events={
            "SessionStart": None,
            "BeforeAgent": None,
            "AfterTool": (
                f"read_file|write_file|replace|run_shell_command|invoke_agent|{_OUR_TOOLS}"
            ),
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
        names_anywhere=_geminis_rule_names,
        own_folder=lambda: _gemini(""),
        memory=("tmp/*/memory", "GEMINI.md"),
    ),
    approval="gemini policy",
    dialect=dialects.GEMINI,
)

_COPILOT = Client(
    program="copilot",
    mark=_copilot,
    server_file=lambda: _copilot("mcp-config.json"),
    hooks=Hooks(
        file=lambda: _copilot("hooks/mini-tars.json"),
        events={
            "SessionStart": None,
            "SubagentStart": None,
            "UserPromptSubmit": None,
            "PostToolUse": None,
            "PreCompact": None,
            "PreToolUse": None,
        },
        is_nested=False,
        required={"version": 1},
    ),
    needs_servers_key=True,
    server_fields={"type": "stdio"},
    # It hides tools once there are 30 in all.
    server_defaults={"tools": ["*"], "deferTools": "never"},
    switches=(
        Switch(lambda: _copilot("settings.json"), "disableAllHooks", "true"),
        Switch(lambda: _copilot("config.json"), "disableAllHooks", "true"),
        Switch(lambda: _copilot("settings.json"), "disabledMcpServers", "lists us"),
    ),
    rules=Rules(
        files=(".github/copilot-instructions.md", ".github/instructions"),
        on_the_way=("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
        own_folder=_copilot,
    ),
    shows_instructions=False,
    dialect=dialects.COPILOT,
)

# It needs no `server_variables`: it starts a server in the workspace's folder, and
# `${workspaceFolder}` throws unless there is exactly one.
_VS_CODE = Client(
    program="code",
    mark=lambda: _applications() / "Code" / "User",
    server_file=lambda: _applications() / "Code" / "User" / "mcp.json",
    servers_key="servers",
    server_fields={"type": "stdio"},
    engine="copilot",  # its older engine takes the hooks from there, its newer one the server too
    rules=_COPILOT.rules,
    shows_instructions=False,
    dialect=dialects.COPILOT,
)

_CURSOR = Client(
    program="cursor",
    mark=lambda: _home(".cursor"),
    server_file=lambda: _home(".cursor", "mcp.json"),
    hooks=Hooks(
        file=lambda: _home(".cursor", "hooks.json"),
        events={
            "sessionStart": None,
            "beforeSubmitPrompt": None,
            "postToolUse": None,
            "preCompact": None,
            "postToolUseFailure": None,
            "beforeShellExecution": None,
            "preToolUse": "Write|Edit|StrReplace|Delete",
        },
        is_nested=False,
        is_typed=False,
        silence="{}",
        required={"version": 1},
    ),
    # Its working folder need not be the project's.
    server_variables={PROJECT_FOLDER_VARIABLE: "${workspaceFolder}"},
    rules=Rules(files=("**/AGENTS.md", "**/.cursor/rules/**", ".cursorrules")),
    dialect=dialects.CURSOR,
)

_OPENCODE = Client(
    program="opencode",
    mark=lambda: _opencode().parent,
    server_file=_opencode,
    servers_key="mcp",
    newer_servers_key="servers",
    variables_key="environment",
    has_args=False,
    server_fields={"type": "local"},
)

_ANTIGRAVITY = Client(
    program="agy",
    mark=lambda: _home(".gemini", "config"),
    server_file=lambda: _home(".gemini", "config", "mcp_config.json"),
)

_CLAUDE_DESKTOP = Client(
    program="claude-desktop",
    mark=lambda: _claude_desktop().parent,
    server_file=_claude_desktop,
    has_project=False,
)

CLIENTS = {
    "claude-code": _CLAUDE_CODE,
    "codex": _CODEX,
    "gemini": _GEMINI,
    "copilot": _COPILOT,
    "vscode": _VS_CODE,
    "cursor": _CURSOR,
    "opencode": _OPENCODE,
    "antigravity": _ANTIGRAVITY,
    "claude-desktop": _CLAUDE_DESKTOP,
}
