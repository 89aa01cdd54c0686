"""`setup` for every client at once, what it keeps of their files, and what `doctor` says of them."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COMMAND, posix_only, run, snapshot

from mini_tars.assistants.setup import json_text


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, own_environment):
    """A home folder on a machine whose PATH has a shell and no assistant."""
    (programs := tmp_path / "bin").mkdir()
    if os.name == "posix":
        (programs / "sh").symlink_to("/bin/sh")
    monkeypatch.setenv("PATH", str(programs))
    return tmp_path / "home"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def load(path):
    return (tomllib if path.suffix == ".toml" else json_text).loads(path.read_text("utf-8"))


def problems(**options):
    return [line for line in run("doctor", status=1, **options).out.splitlines() if line.startswith("!")]


COMMENTED = """// top
{
    "theme": "a // b", // why
    /* servers */
    "mcpServers": {
        // none yet
    },
    "big": 0.12345678901234567890123,
    "hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]},],}, // last
}
"""
CODEX = """model = "x" # mine

[mcp_servers.other]
command = "x"

# About the hooks
[[hooks.Stop]]
[[hooks.Stop.hooks]]
type = "command"
command = "say done"

[[hooks.SessionStart]]
[[hooks.SessionStart.hooks]]
type = "command"
command = "say hello"

# About the last table
[z]
a = 1
"""


def test_the_clients_that_are_found_are_listed_set_up_and_taken_out(home):
    assert "No assistant was found" in run("setup").out
    files = {put(home / ".gemini/settings.json", COMMENTED), put(home / ".codex/config.toml", CODEX)}
    (home / ".copilot").mkdir()
    before = {file: (load(file), file.read_text().split()) for file in files}
    assert run("setup").out.splitlines() == [
        f"{name}: lacks the server, the hooks." for name in ("codex", "gemini", "copilot")
    ]
    assert "Left for you:\n- copilot has no setting" in run("setup", "--write").out
    assert run("setup").out == "codex: set up.\ngemini: set up.\ncopilot: set up.\n"
    assert not (home / ".codex/hooks.json").exists()
    assert len(load(home / ".codex/config.toml")["hooks"]["SessionStart"]) == 2
    written = snapshot(home)
    run("setup", "--write")
    assert snapshot(home) == written
    run("setup", "--remove")
    assert {file: (load(file), file.read_text().split()) for file in files} == before
    assert snapshot(home / ".copilot") == snapshot(home / ".gemini/policies") == {}


def test_a_file_that_cannot_be_edited_does_not_stop_the_others(home):
    put(home / ".codex/config.toml", "model = ")
    put(home / ".gemini/settings.json", "{}")
    done = run("setup", "--write", status=1)
    assert "config.toml has a fault" in done.err and "- codex is not set up" in done.out
    assert "mini-tars" in load(home / ".gemini/settings.json")["mcpServers"]


def test_codex_keeps_the_values_that_the_user_set(home):
    mine = 'mcp_optional_startup_grace_ms = 5000\n[mcp_servers.mini-tars]\ncommand = "x"\nomit_tools_from = []\n'
    file = put(home / ".codex/config.toml", mine)
    run("setup", "codex", "--write")
    assert load(file)["mcp_servers"]["mini-tars"]["omit_tools_from"] == []
    assert "required" not in file.read_text()
    run("setup", "codex", "--remove")
    assert load(file) == {"mcp_optional_startup_grace_ms": 5000}


def test_codexs_hooks_move_to_where_the_user_has_put_theirs(home):
    run("setup", "codex", "--write")
    file = home / ".codex/config.toml"
    put(file, file.read_text() + '\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = "say done"\n')
    run("setup", "codex", "--write")
    assert not (home / ".codex/hooks.json").exists() and "SessionStart" in load(file)["hooks"]


def test_the_variables_that_move_a_clients_folder_are_followed(home, tmp_path):
    run("setup", "gemini", "--write", GEMINI_CLI_HOME=str(tmp_path / "g"))
    run("setup", "copilot", "--write", COPILOT_HOME=str(tmp_path / "c"))
    assert [name for name in snapshot(home) if "mini-tars/" not in name] == []
    assert snapshot(tmp_path).keys() >= {"g/.gemini/settings.json", "c/mcp-config.json", "c/hooks/mini-tars.json"}


@pytest.mark.slow
def test_opencode_and_antigravity_get_a_server_in_their_own_shapes(home):
    commented = put(home / ".config/opencode/opencode.jsonc", "{\n  // mine\n}\n")
    (home / ".gemini/config").mkdir(parents=True)
    run("setup", "--write")
    entry = load(commented)["mcp"]["mini-tars"]
    assert (
        entry.keys() == {"type", "command", "environment"} and entry["type"] == "local" and "serve" in entry["command"]
    )
    assert load(home / ".gemini/config/mcp_config.json")["mcpServers"]["mini-tars"]["args"][0] == "serve"
    assert not (home / ".gemini/settings.json").exists()
    assert "opencode server: " in run("doctor").out


def test_vs_code_serves_both_engines_and_shares_copilots_hooks(home):
    servers, hooks = home / ".copilot/mcp-config.json", home / ".copilot/hooks/mini-tars.json"
    put(servers, '{"mcpServers": {"mini-tars": {"command": "x", "env": {"CLAUDE_PROJECT_DIR": "/one/project"}}}}')
    run("setup", "vscode", "--write")
    assert "CLAUDE_PROJECT_DIR" not in servers.read_text() and load(hooks)["version"] == 1
    assert "--client vscode" in hooks.read_text() and run("setup").out == "vscode: set up.\n"
    for name in ("copilot", "vscode"):
        run("setup", name, "--write")
    run("setup", "vscode", "--remove")
    assert run("setup").out.startswith("copilot: set up.\nvscode: lacks the server")


@posix_only
def test_claude_code_adds_its_own_server_unless_it_has_the_plugin(home, tmp_path):
    put(tmp_path / "bin/claude", f'#!/bin/sh\necho "$*" >> {tmp_path}/calls').chmod(0o700)
    settings = put(home / ".claude/settings.json", '{"enabledPlugins": {"mini-tars@mini-tars": true}}')
    before = snapshot(tmp_path)
    assert "has the plugin" in run("setup", "--write", "--ask").out
    assert snapshot(tmp_path) == before
    put(settings, "{}")
    put(home / ".claude.json", '{"mcpServers": {"mini-tars": {"command": "old", "env": {"MINE": "1"}}}}')
    assert "Run: " not in run("setup", "--write").out
    run("setup", "--remove")
    removed, added, removed_again = (tmp_path / "calls").read_text().splitlines()
    assert removed == removed_again == "mcp remove --scope user mini-tars"
    entry = json.loads(added.removeprefix("mcp add-json --scope user mini-tars "))
    assert (entry["command"], entry["env"]["MINE"], entry["alwaysLoad"]) == (COMMAND, "1", True)
    put(tmp_path / "bin/claude", "#!/bin/sh\nexit 1")
    assert "- Run: claude mcp add" in run("setup", "--write").out


@posix_only
@pytest.mark.slow
def test_doctor_names_each_switch_that_turns_us_off(home):
    put(home / ".claude/settings.json", '{"disableAllHooks": true}')
    put(home / ".gemini/settings.json", '{"hooksConfig": {"enabled": false}, "mcp": {"allowed": ["x"]}}')
    put(home / ".codex/config.toml", "[features]\nhooks = false\n[mcp_servers.mini-tars]\nenabled = false\n")
    put(home / ".copilot/settings.json", '{"disabledMcpServers": ["mini-tars"]}')
    assert "- features.hooks in " in run("setup", "--write").out
    assert [re.sub(r"\[client_error\] | in /.*", "", line) for line in problems()] == [
        "! claude-code: It lacks the server. Run `mini-tars setup claude-code --write`.",
        "! claude-code: disableAllHooks",
        "! codex: mcp_servers.mini-tars.enabled",
        "! codex: features.hooks",
        "! gemini: hooksConfig.enabled",
        "! gemini: mcp.allowed",
        "! copilot: disabledMcpServers",
    ]


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"command": "/gone/mini-tars", "args": ["serve"]}, "/gone/mini-tars failed"),
        ({"command": str(COMMAND), "args": ["serve"], "env": {"MINI_TARS_TZ": "Mars"}}, "Mars"),
    ],
)
@pytest.mark.slow
def test_doctor_starts_the_server_by_the_clients_own_command(home, entry, reason):
    put(home / ".gemini/config/mcp_config.json", json.dumps({"mcpServers": {"mini-tars": entry}}))
    [problem] = problems()
    assert problem.startswith("! antigravity server: ") and reason in problem and "setup antigravity --write" in problem


@posix_only
@pytest.mark.slow
def test_doctor_says_when_a_hook_last_ran_and_what_an_earlier_release_left_out(home, db):
    run("setup", "gemini", "--write")
    assert "gemini last hook: never" in run("doctor").out
    [hook] = load(home / ".gemini/settings.json")["hooks"]["BeforeAgent"][0]["hooks"]
    subprocess.run(hook["command"], shell=True, input=b'{"hook_event_name": "BeforeAgent"}', check=True)
    put(home / ".codex/config.toml", f'[mcp_servers.mini-tars]\ncommand = "{COMMAND}"\nargs = ["serve"]\n')
    old = {"command": str(Path(COMMAND).with_name("mini-tars-hook"))}
    put(home / ".codex/hooks.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [old]}]}}))
    report = run("doctor", status=1).out
    assert re.search(r"gemini last hook: \d{4}-\d\d-\d\d \d\d:\d\d", report)
    assert "! codex: [client_error] It lacks this release's server" in report and "this release's hooks" in report
    assert not list(home.parent.rglob("*.db"))


VALUES = st.recursive(
    st.sampled_from([None, 2, "a", "/* é */", '"//,]']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)
DOCUMENTS = st.dictionaries(st.sampled_from("abc"), VALUES)


def test_a_member_is_removed_from_after_a_comment_and_a_leading_comma():
    assert json_text.updated('{"a": 1 // mine\n, "b": 2 }', {"a": 1}).split("\n")[0] == '{"a": 1 // mine'


@given(DOCUMENTS, DOCUMENTS, st.sampled_from([None, 2]), st.booleans())
def test_any_json_can_be_changed_into_any_other(before, after, indent, is_commented):
    text = json.dumps(before, indent=indent)
    if is_commented:
        text = re.sub(r"(?<=[^\s\[{])(?=\n *[\]}])", ",", text).replace("\n", " // note\n")
    assert json_text.loads(text) == before
    assert json_text.loads(json_text.updated(text, after)) == after
    assert json_text.updated(text, {}).count("// note") == text.count("// note")
    assert json_text.updated(json_text.updated(text, before | {"new": after}), before).count("// note") == text.count(
        "// note"
    )
