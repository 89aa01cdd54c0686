"""What `setup` writes never blocks an assistant, asks no needless question, and can be taken back."""

import json
import shutil
import subprocess
import sysconfig
import tomllib

import pytest
from support import needs, posix_only, run, snapshot

from mini_tars.assistants.setup.clients import CLIENTS
from mini_tars.assistants.setup.command_lines import fail_safe, is_ours, quoted

WITH_HOOKS = [name for name, client in CLIENTS.items() if client.hooks]
TOOLS = ["remember", "search", "list_recent"]


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")
    return path


def load(path):
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text())


def lines_in(file):
    entries = [entry for entries in load(file)["hooks"].values() for entry in entries]
    return [hook["command"] for entry in entries for hook in entry.get("hooks", [entry])]


@posix_only
@pytest.mark.parametrize("client", WITH_HOOKS)
@pytest.mark.parametrize("script", [None, "echo Traceback >&2; exit 2"], ids=["missing", "broken"])
@pytest.mark.slow
def test_a_hook_whose_program_is_gone_or_broken_succeeds_in_silence_and_doctor_finds_it(tmp_path, client, script):
    run("setup", client, "--write")
    file, program = CLIENTS[client].hooks.file(), tmp_path / "mini-tars-hook"
    put(file, file.read_text().replace(lines_in(file)[0].split()[0], str(program)))
    if script:
        put(program, f"#!/bin/sh\n{script}").chmod(0o700)
    [line] = set(lines_in(file))
    done = subprocess.run(line, shell=True, input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"{}\n" if client == "cursor" else b"", b"")
    [problem] = [each for each in run("doctor", status=1).out.splitlines() if each.startswith(f"! {client} hook")]
    assert f"setup {client} --write" in problem and f"setup {client} --remove" in problem


@posix_only
@pytest.mark.parametrize("shell", ["bash", "pwsh"])
def test_a_windows_line_succeeds_without_its_program(tmp_path, shell):
    needs(shell)
    line = fail_safe(quoted([str(tmp_path / "Ana Lima" / "mini-tars-hook")], "powershell"), "powershell")
    assert subprocess.run([shell, "-c", line], capture_output=True).returncode == 0
    assert is_ours({"command": line})
    assert is_ours({"command": fail_safe("mini-tars-hook", "powershell", silence="{}")})


def test_codexs_hooks_are_quoted_for_powershell_on_windows():
    line = quoted(["C:/People/Ana Lima/mini-tars-hook.exe"], CLIENTS["codex"].hooks.windows_shell)
    assert line == "C:/People/Ana' 'Lima/mini-tars-hook.exe"


@pytest.mark.slow
def test_a_hook_that_is_stuck_gives_up_before_the_client_does():
    program = shutil.which("mini-tars-hook", path=sysconfig.get_path("scripts"))
    with subprocess.Popen([program, "--client", "cursor"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        assert (hook.wait(60), hook.stdout.read()) == (0, b"{}\n")


def approved(client, home):
    if client == "claude-code":
        allowed = load(home / ".claude/settings.json").get("permissions", {}).get("allow", [])
        return [name.removeprefix("mcp__mini-tars__") for name in allowed]
    if client == "codex":
        tools = load(home / ".codex/config.toml")["mcp_servers"]["mini-tars"].get("tools", {})
        return [name for name in tools if tools[name] == {"approval_mode": "approve"}]
    policy = home / ".gemini/policies/mini-tars.toml"
    return [rule["toolName"] for rule in load(policy)["rule"]] if policy.exists() else []


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_three_tools_are_approved_by_name_unless_the_user_asks_to_be_asked(home, client):
    assert "remember, search, list_recent" in run("setup", client).err
    run("setup", client, "--write", "--ask")
    assert approved(client, home) == []
    assert f"Approved in {client}" in run("setup", client, "--write").out
    assert approved(client, home) == TOOLS
    run("setup", client, "--write", "--ask")
    assert approved(client, home) == []


@pytest.mark.parametrize(
    ("client", "name", "content"),
    [
        ("claude-code", ".claude/settings.json", {"permissions": {"ask": ["mcp__mini-tars__rem*"]}}),
        ("codex", ".codex/config.toml", '[mcp_servers.mini-tars.tools.remember]\napproval_mode = "prompt"\n'),
        ("gemini", ".gemini/policies/my.toml", '[[rule]]\ntoolName = "mcp_mini-tars_remember"\ndecision = "deny"\n'),
    ],
)
def test_the_users_own_rule_stands(home, client, name, content):
    put(home / name, content)
    run("setup", client, "--write")
    assert approved(client, home) == TOOLS[1:]


def test_removing_takes_back_only_what_was_added(home):
    put(home / ".claude/settings.json", {"permissions": {"allow": ["mcp__mini-tars__search"]}})
    run("setup", "claude-code", "--write")
    run("setup", "claude-code", "--remove")
    assert approved("claude-code", home) == ["search"]


def test_under_the_plugin_the_tools_have_its_names(home):
    put(home / ".claude/settings.json", {"enabledPlugins": {"mini-tars@mini-tars": True}})
    run("setup", "claude-code", "--write")
    assert approved("claude-code", home) == [f"mcp__plugin_mini-tars_mini-tars__{tool}" for tool in TOOLS]


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("has_files", [False, True])
def test_writing_twice_and_removing_leaves_the_files_as_they_were(home, client, has_files):
    def files():
        return {name: data for name, data in snapshot(home).items() if not name.endswith(".bak")}

    record = CLIENTS[client]
    for file in [record.server_file(), *(record.hooks.files if record.hooks else ())] * has_files:
        put(file, '# Mine\nmodel = "x"\n' if file.suffix == ".toml" else {"model": "x"})
    before = files()
    for flag in ("--write", "--write", "--remove"):
        run("setup", client, flag)
    assert files() == before


def test_a_hook_that_the_user_has_wrapped_is_not_doubled_and_is_named(home):
    mine = "MINI_TARS_LANG=pt mini-tars-hook --client claude-code"
    file = put(home / ".claude/settings.json", {"hooks": {"SessionStart": [{"hooks": [{"command": mine}]}]}})
    assert mine in run("setup", "claude-code", "--write").out
    assert load(file)["hooks"]["SessionStart"] == [{"hooks": [{"command": mine}]}]
    assert len(lines_in(file)) == len(CLIENTS["claude-code"].hooks.events)
    assert mine in run("setup", "claude-code", "--remove").out
    assert lines_in(file) == [mine]


def test_vs_code_gets_no_placeholder_that_an_empty_window_cannot_fill():
    old = {"command": "mini-tars", "env": {"CLAUDE_PROJECT_DIR": "${workspaceFolder}"}}
    file = put(CLIENTS["vscode"].server_file(), {"servers": {"mini-tars": old}})
    run("setup", "vscode", "--write")
    assert "${" not in file.read_text()


def test_opencode_2_keeps_its_servers_a_level_down():
    before = {"mcp": {"servers": {"other": {"type": "local", "command": ["x"]}}}}
    file = put(CLIENTS["opencode"].server_file(), before)
    run("setup", "opencode", "--write")
    assert (list(load(file)["mcp"]), list(load(file)["mcp"]["servers"])) == (["servers"], ["other", "mini-tars"])
    run("setup", "opencode", "--remove")
    assert load(file) == before
