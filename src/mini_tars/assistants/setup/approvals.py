"""Letting a client save and recall without asking: three tools, each by name, and never against the
user's own rule.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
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
    # returns its name, unless the user has a rule
    approve: Callable[[ClientFile, Client, str, Read], str | None]
    withdraw: Callable[[ClientFile, Client, str], None]


def approve(client: Client, read: Read, ledger: Ledger) -> list[str]:
    """Approve the tools that no rule speaks of yet, and return those. Nothing is saved."""
    if not client.approval:
        return []
    setting = _SETTINGS[client.approval]
    file = read(setting.file(client))
    names = {tool: setting.approve(file, client, tool, read) for tool in TOOLS}
    ours = ledger.approved.setdefault(str(file.path), [])
    ours += [name for name in names.values() if name and name not in ours]
    return [tool for tool in TOOLS if names[tool]]


def withdraw(client: Client, read: Read, ledger: Ledger) -> None:
    """Take back the approvals that we added. Nothing is saved."""
    if not client.approval:
        return
    setting = _SETTINGS[client.approval]
    path = setting.file(client)
    for name in ledger.approved.pop(str(path), []):
        setting.withdraw(read(path), client, name)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] * (value is not None)


# Claude Code


def _claudes_file(client: Client) -> Path:
    assert client.hooks
    return client.hooks.file()


def _approve_in_claude(file: ClientFile, _client: Client, tool: str, _read: Read) -> str | None:
    server = f"mcp__plugin_{NAME}_{NAME}" if has_plugin(file) else f"mcp__{NAME}"
    name = f"{server}__{tool}"
    rules = [
        rule
        for verdict in ("allow", "ask", "deny")
        for rule in _listed(file.value("permissions", verdict))
    ]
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


def _approve_in_codex(file: ClientFile, client: Client, tool: str, _read: Read) -> str | None:
    keys = client.servers_key, NAME, "tools", tool
    if "default_tools_approval_mode" in server_in(file, client) or file.value(*keys) is not None:
        return None
    file.add_table(*keys, values={"approval_mode": "approve"})
    return tool


def _withdraw_from_codex(file: ClientFile, client: Client, tool: str) -> None:
    keys = client.servers_key, NAME, "tools"
    if file.value(*keys, tool) == {"approval_mode": "approve"}:
        file.remove(*keys, tool)
        file.drop_if_empty(*keys)


# Gemini CLI


def _geminis_rule(tool: str) -> dict[str, object]:
    # any other rule outranks it
    return {"mcpName": NAME, "toolName": tool, "decision": "allow", "priority": 0}


def _approve_in_gemini(file: ClientFile, _client: Client, tool: str, read: Read) -> str | None:
    policies = [file, *map(read, sorted(file.path.parent.glob("*.toml")))]
    if any(_speaks_of(rule, tool) for rule in _rules_in(policies)):
        return None
    file.append("rule", item=_geminis_rule(tool))
    return tool


def _rules_in(policies: Sequence[ClientFile]) -> Iterator[Mapping[str, Any]]:
    for policy in policies:
        yield from (rule for rule in _listed(policy.value("rule")) if isinstance(rule, Mapping))


def _speaks_of(rule: Mapping[str, Any], tool: str) -> bool:
    is_of_the_server = fnmatchcase(NAME, str(rule.get("mcpName", "")))
    name = tool if is_of_the_server else f"mcp_{NAME}_{tool}"
    patterns = _listed(rule.get("toolName")) or ["*"] * is_of_the_server
    return any(fnmatchcase(name, str(pattern)) for pattern in patterns)


def _withdraw_from_gemini(file: ClientFile, _client: Client, tool: str) -> None:
    rules = _listed(file.value("rule"))
    if _geminis_rule(tool) in rules:
        file.remove("rule", rules.index(_geminis_rule(tool)))


_SETTINGS: dict[Approval, _Setting] = {
    "claude permissions": _Setting(_claudes_file, _approve_in_claude, _withdraw_from_claude),
    "codex tools": _Setting(
        lambda client: client.server_file(), _approve_in_codex, _withdraw_from_codex
    ),
    "gemini policy": _Setting(
        lambda client: client.server_file().parent / "policies" / f"{NAME}.toml",
        _approve_in_gemini,
        _withdraw_from_gemini,
    ),
}
