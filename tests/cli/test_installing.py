"""`setup --write` and `--remove`, the command lines that they and the plugin declare, and `doctor`'s view of them."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import StdioServerParameters
from support import COMMAND, IS_WINE, ROOT, connected, git, needs, posix_only, refused, repository, run, snapshot, sql

from mini_tars.assistants.setup.clients import CLIENTS
from mini_tars.assistants.setup.command_lines import is_ours, quoted, words_of

HOOK_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "vscode": ".copilot/hooks/mini-tars.json",
    "copilot": ".copilot/hooks/mini-tars.json",
}
EVENTS = {  # the start, the prompt, the file, and the rest
    "claude-code": [
        "SessionStart",
        "UserPromptSubmit",
        "PostToolUse",
        "SubagentStart",
        "PreToolUse",
        "PostToolUseFailure",
    ],
    "codex": ["SessionStart", "UserPromptSubmit", "PostToolUse", "SubagentStart", "PreToolUse"],
    "gemini": ["SessionStart", "BeforeAgent", "AfterTool", "PreCompress", "BeforeTool"],
    "cursor": [
        "sessionStart",
        "beforeSubmitPrompt",
        "postToolUse",
        "preCompact",
        "beforeShellExecution",
        "postToolUseFailure",
        "preToolUse",
    ],
    "vscode": ["SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact", "PreToolUse", "SubagentStart"],
    "copilot": ["SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact", "PreToolUse", "SubagentStart"],
}
RULE = "Invoices in billing/tax.py are rounded with banker's rounding."


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, own_environment):
    for name in ("CODEX_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def load(path):
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text("utf-8-sig"))


@posix_only
@pytest.mark.parametrize("client", [*HOOK_FILES, "plugin"])
@pytest.mark.slow
def test_each_declared_hook_answers_its_event_through_a_shell(tmp_path, home, client):
    database = tmp_path / "it's $HOME & `Memória`" / "m.db"
    shop = repository(put(tmp_path / "shop" / "billing" / "tax.py", b"").parents[1])
    run("remember", RULE, "--project", "auto", "--db", database, cwd=shop)
    environment = {"HOME": str(home), "PATH": os.defpath, "PYTHONPATH": str(ROOT / "src")}
    if client == "plugin":
        client, events = "claude-code", load(ROOT / "plugin/hooks/hooks.json")["hooks"]
        declared = CLIENTS[client].hooks.declared("mini-tars-hook --client claude-code; exit 0")
        assert events == {name: [each] for name, each in declared.items()}
        environment |= {"PATH": f"{Path(COMMAND).parent}:{os.defpath}", "MINI_TARS_DB": str(database)}
    else:
        run("setup", client, "--write", "--db", database)
        events = load(home / HOOK_FILES[client])["hooks"]
    assert events.keys() == set(EVENTS[client])
    read = {"tool_name": "Read", "tool_input": {"file_path": str(shop / "billing/tax.py")}}
    patch = {
        "tool_name": "apply_patch",
        "tool_input": {"command": "*** Begin Patch\n*** Update File: billing/tax.py\n"},
    }
    details = [{"source": "startup"}, {"prompt": "How are invoices rounded?"}, patch if client == "codex" else read, {}]
    for name, detail in zip(EVENTS[client], details, strict=False):
        [entry] = events[name]
        [hook] = [entry] if client in ("cursor", "vscode", "copilot") else entry["hooks"]
        assert hook["timeout"] == (10_000 if client == "gemini" else 10)
        place = {"session_id": name, "cwd": str(shop)}
        if client == "cursor":
            place = {"conversation_id": name, "workspace_roots": [str(shop)], "cursor_version": "2"}
        event = json.dumps({"hook_event_name": name} | place | detail).encode()
        output = subprocess.check_output(hook["command"], shell=True, input=event, env=environment, cwd=home)
        is_deferred = (client, name) == ("gemini", "SessionStart")
        if is_deferred or name in ("beforeSubmitPrompt", "PreCompress", "preCompact", "PreCompact", "PreToolUse"):
            assert output == (b"{}\n" if client == "cursor" else b"")
        elif client == "cursor":
            assert RULE in json.loads(output)["additional_context"]
        else:
            assert RULE in json.loads(output)["hookSpecificOutput"]["additionalContext"]
            assert ("additionalContext" in json.loads(output)) == (client in ("vscode", "copilot"))


@pytest.mark.parametrize("name", CLIENTS)
def test_writing_twice_changes_nothing_and_removing_leaves_what_was_there(home, name):
    client, before = CLIENTS[name], {}
    before[client.server_file()] = {"theme": "é", client.servers_key: {"other": {"command": "x"}}}
    if client.hooks:
        mine = {"command": "echo mini-tars-hook"}
        hooks = {EVENTS[name][0]: [{"hooks": [mine]} if client.hooks.is_nested else mine], "Stop": []}
        before.setdefault(client.hooks.file(), {}).update(version=1, hooks=hooks)
    toml = b'# mine\r\ntheme = "x"  # dark\r\n\r\n[mcp_servers.other]\r\ncommand = "x"\r\n\r\n[z]\r\na = 1\r\n'
    original = {path: put(path, toml if path.suffix == ".toml" else each).read_bytes() for path, each in before.items()}
    before = {path: load(path) for path in before}
    run("setup", name, "--write")
    written = snapshot(home)
    for path, data in original.items():
        if path.name == ".claude.json":
            assert path.read_bytes() == data
        else:
            assert b"mini-tars" in path.read_bytes()
            assert path.with_name(path.name + ".mini-tars-1.bak").read_bytes() == data
    assert "Nothing to change" in run("setup", name, "--write").out
    assert snapshot(home) == written
    run("setup", name, "--remove")
    assert {path: load(path) for path in before} == before
    if name == "codex":
        assert client.server_file().read_bytes().split() == toml.split()


def test_removing_what_is_not_there_makes_no_file(home):
    run("setup", "cursor", "--remove")
    refused("invalid_argument", "setup", "cursor", "--write", "--remove")
    refused("invalid_argument", "setup", "cursor", "--write", MINI_TARS_TZ="Mars")
    assert snapshot(home) == {}


@pytest.mark.parametrize(
    "data",
    [
        b'{"a": 1 "b": 2}',
        b'{"a": 1, "a": 2}',
        b'{"a": NaN}',
        b'{"a": "\xe9"}',
        b"[]",
        b'{"hooks": []}',
        b'{"hooks": {"sessionStart": {}}}',
    ],
)
def test_a_file_that_would_lose_something_stops_every_change(home, data):
    put(home / ".cursor/hooks.json", data)
    done = run("setup", "cursor", "--write", status=1)
    assert done.err.startswith("[client_error] ")
    assert '"mcpServers"' in done.out and '"sessionStart"' in done.out
    assert snapshot(home) == {".cursor/hooks.json": data}


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers.other.command = "x"\nmodel = "m"\n',
        '[mcp_servers]\nother.command = "x"\n[z]\na = 1\n',
        'mcp_servers = { other = { command = "x" } }\n',
        '[mcp_servers.other]\ncommand = "x"\n[z]\n[mcp_servers.mini-tars]\nurl = "u"\n',
        '[mcp_servers.mini-tars]\ncommand = "old"\n[mcp_servers.other]\ncommand = "x"\n[mcp_servers.mini-tars.env]\n',
    ],
)
def test_toml_in_other_styles_keeps_its_meaning(home, text):
    file, before = put(home / ".codex/config.toml", text.encode()), tomllib.loads(text)
    before["mcp_servers"].pop("mini-tars", None)
    run("setup", "codex", "--write")
    after = load(file)
    ours = after["mcp_servers"].pop("mini-tars")
    assert ours.keys() == {"command", "args", "env", "env_vars", "omit_tools_from", "tools"}
    assert after == before | {"mcp_optional_startup_grace_ms": 5000}
    run("setup", "codex", "--remove")
    assert load(file) == before


@posix_only
def test_a_link_its_permissions_and_the_layout_are_kept(tmp_path):
    real = put(tmp_path / "dotfiles/claude.json", b'\xef\xbb\xbf{\r\n\t"model": "x"\r\n}\r\n')
    real.chmod(0o640)
    (link := tmp_path / "settings.json").symlink_to(real)
    assert "claude mcp add" in run("setup", "claude-code", "--write", CLAUDE_CONFIG_DIR=str(tmp_path)).out
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert real.read_bytes().startswith(b'\xef\xbb\xbf{\r\n\t"model": "x",\r\n\t"hooks"')


def test_released_hooks_are_replaced_and_a_users_own_stay(home):
    old = {"type": "command", "command": "C:\\bin\\mini-tars.exe", "args": ["hook", "prompt", "--project", "auto"]}
    own = [{"command": each} for each in ("echo mini-tars-hook | tee log", "mini-tars export x")]
    file = put(home / HOOK_FILES["claude-code"], {"hooks": {"UserPromptSubmit": [{"hooks": [old, *own]}]}})
    run("setup", "claude-code", "--write")
    theirs, ours = load(file)["hooks"]["UserPromptSubmit"]
    assert theirs == {"hooks": own}
    assert "mini-tars-hook" in ours["hooks"][0]["command"]


@pytest.mark.slow
def test_flags_and_variables_are_carried_over_but_no_default_file_or_token(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    run("config", "tz", "Asia/Tokyo")
    (vault := tmp_path / "vault").mkdir()
    variables = {"VAULT_READ_ONLY": "1", "VAULT_AUTO_PUSH": "0", "MINI_TARS_LANG": "en"}
    flags = "--project", "shop", "--vault", "vault"
    assert "/hooks" in run("setup", "codex", "--write", *flags, cwd=tmp_path, MINI_TARS_TOKEN="sesame", **variables).err
    entry = load(tmp_path / "codex/config.toml")["mcp_servers"]["mini-tars"]
    assert entry["env"] == variables
    assert entry["args"] == ["serve", "--project", "shop", "--db", os.environ["MINI_TARS_DB"], "--vault", str(vault)]
    hooks = (tmp_path / "codex/hooks.json").read_text()
    assert "--project shop" in hooks and "--tz" not in hooks and "sesame" not in hooks
    with connected(StdioServerParameters(command=entry["command"], args=entry["args"], env=entry["env"])) as session:
        assert session.call("remember", text="works")["id"] == 1
    assert "no longer gets --vault, VAULT_AUTO_PUSH." in run("setup", "codex", "--write").out
    assert load(tmp_path / "codex/config.toml")["mcp_servers"]["mini-tars"]["env"]["VAULT_READ_ONLY"] == "1"


def test_the_packaged_claude_desktop_on_windows_has_its_own_file(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    find, name = CLIENTS["claude-desktop"].server_file, "claude_desktop_config.json"
    assert find() == home / "AppData/Roaming/Claude" / name
    assert put(home / "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude" / name, {}) == find()


@posix_only
@given(st.text(min_size=1).filter(lambda text: text.strip("();<>|&\n")))
@pytest.mark.slow
def test_a_hook_is_recognised_whatever_its_path(folder):
    words = [f"/{folder}/mini-tars-hook", "--db", folder]
    assert words_of(hook := {"command": quoted(words, "sh")}) == words
    assert is_ours(hook)


@posix_only
@pytest.mark.parametrize("shell", ["bash", "pwsh"])
def test_a_windows_command_runs_in_both_of_its_shells(tmp_path, shell):
    needs(shell)
    program = put(tmp_path / "Ana d'Ávila (2) ’x’" / "mini-tars-hook", b'#!/bin/sh\nprintf "%s|" "$@"')
    program.chmod(0o700)
    arguments = ["--db", "C:/it's $HOME & `x`/m.db", "--project", "#1 shop", "--tz=a;b"]
    command = quoted([str(program), *arguments], "sh or powershell")
    assert subprocess.check_output([shell, "-c", command], encoding="utf-8").strip() == "|".join(arguments) + "|"
    assert is_ours({"command": command})


@posix_only
@pytest.mark.slow
def test_doctor_runs_the_hooks_and_keeps_no_record(home, db):
    run("remember", RULE)
    for client in ("cursor", "gemini"):
        run("setup", client, "--write")
    before, report = snapshot(home), run("doctor").out
    assert "cursor: server, hooks\n" in report and "codex: not set up\n" in report
    assert report.count("mini-tars-hook ran well") == 2
    assert snapshot(home) == before
    put(home / HOOK_FILES["codex"], {"hooks": {"SessionStart": [{"hooks": [{"command": f"{home}/mini-tars-hook"}]}]}})
    sql(db, "PRAGMA user_version = 99")
    lines = dict(line.split(": ", 1) for line in run("doctor", status=1).out.splitlines() if ": " in line)
    assert "schema_too_new" in lines["  cursor hook"] and "schema_too_new" in lines["  gemini hook"]
    assert "exit status 127" in lines["! codex hook"]


@pytest.mark.parametrize("language", ["en", "pt"])
@pytest.mark.skipif(IS_WINE, reason="needs PowerShell, and Wine's runs nothing")
@pytest.mark.slow
def test_a_damaged_database_is_one_problem_however_many_hooks_meet_it(db, tmp_path, monkeypatch, language):
    monkeypatch.setenv("MINI_TARS_LANG", language)
    run("remember", RULE)
    for client in ("codex", "cursor"):
        run("setup", client, "--write")
    db.write_bytes(db.read_bytes()[:4096].ljust(db.stat().st_size, b"x"))
    report = run("doctor", status=1).out
    [problem] = [line for line in report.splitlines() if line.startswith("!")]
    assert "restore" in problem and "\n1 problem" in report and "--write" not in report
    elsewhere = run("doctor", "--db", tmp_path / "sound.db", status=1).out  # now only the hooks know of it
    assert "! codex hook" in elsewhere and "mini-tars doctor" not in elsewhere


def test_removing_says_where_the_facts_stay(db, tmp_path, home):
    run("setup", "cursor", "--write", "--db", tmp_path / "its own.db")
    assert run("setup", "cursor", "--remove").out.endswith(f"Your facts stay, in {tmp_path / 'its own.db'}\n")
    assert run("setup", "cursor", "--remove").out.endswith(f"Your facts stay, in {db}\n")
    run("config", "tz", "UTC")
    settings = put(next(home.rglob("config.toml")), b"db = ")
    assert f"where `db` in {settings} says" in run("setup", "cursor", "--remove", MINI_TARS_DB="").out


@posix_only
@pytest.mark.slow
def test_a_shared_name_is_a_warning(tmp_path):
    for owner in ("one", "two"):
        shop = repository(tmp_path / owner / "shop")
        git(shop, "remote", "add", "origin", f"https://example.com/{owner}/shop.git")
        run("remember", f"Owned by {owner}.", "--project", "auto", "--db", shop / "own.db", cwd=shop)
        run("import", "-", "--merge", stdin=run("export", "-", "--db", shop / "own.db").stdout)
    report = run("doctor", cwd=shop).out
    assert "example.com/one/shop" in report and "example.com/two/shop" in report


@pytest.mark.slow
def test_doctor_names_a_setting_in_a_clients_file_that_overrides_the_users():
    run("setup", "codex", "--write", MINI_TARS_TZ="Europe/Lisbon")
    run("config", "tz", "Asia/Tokyo")
    assert "codex runs mini-tars with MINI_TARS_TZ=Europe/Lisbon" in run("doctor").out
    run("setup", "codex", "--write")
    assert "Europe/Lisbon" not in run("doctor").out


@pytest.mark.slow
def test_doctor_searches_whatever_project_the_settings_file_names_and_reports_a_broken_one(home):
    run("remember", RULE, "--project", "shop")
    run("config", "project", "other")
    assert "answered with 1 result(s)" in run("doctor").out
    next(home.rglob("config.toml")).write_text("db = ")
    assert "! config.toml: " in run("doctor", status=1).out
