"""Letting a client save and recall without asking.

Three tools are approved, each by name, and never against the user's own rule.
"""

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from mini_tars.assistants.setup.client_files import ClientFile
from mini_tars.assistants.setup.clients import NAME, Approval, Client
from mini_tars.assistants.setup.install import has_plugin, server_in
from mini_tars.assistants.setup.ledger import Ledger

TOOLS = ("remember", "search", "list_recent")

Read = Callable[[Path], ClientFile]  # the same path gives the same object


class _Setting(NamedTuple):
    """One client's way of approving a tool. An approval's *name* is how the ledger knows it."""

    file: Callable[[Client], Path]
    # It returns the approval's name, or None if the user has a rule for the tool.
    approve: Callable[[ClientFile, Client, str, Read], str | None]
    withdraw: Callable[[ClientFile, Client, str], None]


def approve(client: Client, read: Read, ledger: Ledger) -> list[str]:
    """Approve the tools that no rule speaks of yet, and return those. Nothing is saved."""
    if not client.approval:
        return []
    setting = _SETTINGS[client.approval]
    file = read(setting.file(client))
    recorded_names = ledger.approved.setdefault(str(file.path), [])
    approved_tools = []
    for tool in TOOLS:
        name = setting.approve(file, client, tool, read)
        if not name:
            continue
        approved_tools.append(tool)
        if name not in recorded_names:
            recorded_names.append(name)
    return approved_tools


def withdraw(client: Client, read: Read, ledger: Ledger) -> None:
    """Take back the approvals that we added. Nothing is saved."""
    if not client.approval:
        return
    setting = _SETTINGS[client.approval]
    path = setting.file(client)
    for name in ledger.approved.pop(str(path), []):
        setting.withdraw(read(path), client, name)


def _listed(value: object) -> list[Any]:
    """Return a setting that may be a list, a single value or missing, as a list."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


# Claude Code


def _claudes_file(client: Client) -> Path:
    assert client.hooks
    return client.hooks.file()


def _approve_in_claude(file: ClientFile, _client: Client, tool: str, _read: Read) -> str | None:
    server = f"mcp__plugin_{NAME}_{NAME}" if has_plugin(file) else f"mcp__{NAME}"
    name = f"{server}__{tool}"
    for verdict in ("allow", "ask", "deny"):
        rules = _listed(file.value("permissions", verdict))
        if any(rule == server or fnmatchcase(name, str(rule)) for rule in rules):
            return None
    file.append("permissions", "allow", item=name)
    return name


def _withdraw_from_claude(file: ClientFile, _client: Client, name: str) -> None:
    allowed = _listed(file.value("permissions", "allow"))
    if name in allowed:
        file.remove("permissions", "allow", allowed.index(name))
        file.drop_if_empty("permissions", "allow")
        file.drop_if_empty("permissions")


# Codex


def _codexs_file(client: Client) -> Path:
    return client.server_file()


def _approve_in_codex(file: ClientFile, client: Client, tool: str, _read: Read) -> str | None:
    keys = client.servers_key, NAME, "tools", tool
    has_a_default = "default_tools_approval_mode" in server_in(file, client)
    if has_a_default or file.value(*keys) is not None:
        return None
    file.add_table(*keys, values={"approval_mode": "approve"})
    return tool


def _withdraw_from_codex(file: ClientFile, client: Client, tool: str) -> None:
    keys = client.servers_key, NAME, "tools"
    if file.value(*keys, tool) == {"approval_mode": "approve"}:
        file.remove(*keys, tool)
        file.drop_if_empty(*keys)


# Gemini CLI


def _geminis_file(client: Client) -> Path:
    return client.server_file().parent / "policies" / f"{NAME}.toml"


def _geminis_rule(tool: str) -> dict[str, object]:
    """Return the rule that allows a tool. Any other rule outranks it."""
    return {"mcpName": NAME, "toolName": tool, "decision": "allow", "priority": 0}


def _approve_in_gemini(file: ClientFile, _client: Client, tool: str, read: Read) -> str | None:
    saved_policies = [read(path) for path in sorted(file.path.parent.glob("*.toml"))]
    for policy in (file, *saved_policies):
        rules = _listed(policy.value("rule"))
        if any(_speaks_of(rule, tool) for rule in rules):
            return None
    file.append("rule", item=_geminis_rule(tool))
    return tool


def _speaks_of(rule: object, tool: str) -> bool:
    """Tell whether a rule bears on a tool of ours, by its server or by its full name."""
    if not isinstance(rule, Mapping):
        return False
    is_of_the_server = fnmatchcase(NAME, str(rule.get("mcpName", "")))
    patterns = _listed(rule.get("toolName"))
    if not patterns:
        return is_of_the_server
    name = tool if is_of_the_server else f"mcp_{NAME}_{tool}"
    return any(fnmatchcase(name, str(pattern)) for pattern in patterns)


def _withdraw_from_gemini(file: ClientFile, _client: Client, tool: str) -> None:
    rules = _listed(file.value("rule"))
    our_rule = _geminis_rule(tool)
    if our_rule in rules:
        file.remove("rule", rules.index(our_rule))


_SETTINGS: dict[Approval, _Setting] = {
    "claude permissions": _Setting(_claudes_file, _approve_in_claude, _withdraw_from_claude),
    "codex tools": _Setting(_codexs_file, _approve_in_codex, _withdraw_from_codex),
    "gemini policy": _Setting(_geminis_file, _approve_in_gemini, _withdraw_from_gemini),
}
