"""`setup` and `doctor`."""

import json
import os
import shlex
import subprocess
import tomllib

import pytest
from mcp import StdioServerParameters
from support import connected, posix_only, run, snapshot, sql

from mini_tars.store import Store


@pytest.mark.parametrize(
    ("client", "file", "key"),
    [
        ("claude-desktop", "claude_desktop_config.json", "mcpServers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("vscode", "Code/User/mcp.json", "servers"),
        ("codex", ".codex/config.toml", "mcp_servers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
    ],
)
@pytest.mark.slow
def test_setup_prints_a_configuration_that_starts_the_server(tmp_path, client, file, key):
    database = tmp_path / "Memória 🌱" / "m.db"
    printed = run("setup", client, "--db", database, MINI_TARS_TZ="Europe/Lisbon").out
    intro, _, text = printed.split("\n\nAdd this to ")[0].partition("\n\n")
    assert file in intro.replace(os.sep, "/")
    assert snapshot(tmp_path) == {}
    entry = (tomllib if client == "codex" else json).loads(text)[key]["mini-tars"]
    assert os.path.isabs(entry["command"])
    assert ("auto" in entry["args"]) == (client != "claude-desktop")
    assert entry["env"].items() >= {"MINI_TARS_TZ": "Europe/Lisbon", "MINI_TARS_LANG": "en"}.items()
    with connected(StdioServerParameters(command=entry["command"], args=entry["args"], env=entry["env"])) as session:
        assert session.call("remember", text="works") == {"id": 1}
    assert database.exists()


@posix_only
def test_setup_for_claude_code_prints_its_command_and_working_hooks(db):
    _, command, _, settings = run("setup", "claude-code").out.split("\n\n")
    words = shlex.split(command)
    assert words[:-1] == ["claude", "mcp", "add-json", "--scope", "user", "mini-tars"]
    assert json.loads(words[-1])["args"][-5:] == ["serve", "--project", "auto", "--db", str(db)]
    [hook] = json.loads(settings)["hooks"]["SessionStart"][0]["hooks"]
    assert "args" not in hook
    event = b'{"hook_event_name": "SessionStart"}'
    assert b"no facts here yet" in subprocess.check_output(hook["command"], shell=True, input=event)


@pytest.mark.slow
def test_doctor_is_content_with_no_database_and_creates_none(db):
    report = run("doctor", MINI_TARS_TOKEN="sesame").out
    assert f"MINI_TARS_DB: {db}\n" in report
    assert "sesame" not in report
    assert "answered with 0 result(s)" in report
    assert snapshot(db.parent) == {}


@pytest.mark.slow
def test_doctor_searches_an_old_and_a_current_database_and_changes_neither(old_db):
    old_db.chmod(0o600)
    for expected in ("version: 1; it will be backed up", "the newest good one is memory.db.bak-v1"):
        before = snapshot(old_db.parent)
        report = run("doctor").out
        assert expected in report
        assert "3 current, 2 superseded, in 2 project(s)" in report
        assert "answered with 1 result(s)" in report
        assert snapshot(old_db.parent) == before
        Store(old_db).close()


@posix_only
def test_doctor_gives_each_problem_its_remedy(old_db):
    Store(old_db).close()
    old_db.chmod(0o644)
    sql(old_db, "UPDATE facts SET superseded_by = 99 WHERE id = 1")
    problems = [line for line in run("doctor", status=1, MINI_TARS_TZ="Mars").out.splitlines() if line.startswith("!")]
    for problem, remedy in zip(
        problems, ["such as Europe/Lisbon", "mini-tars restore", f"chmod 600 {old_db}"], strict=True
    ):
        assert remedy in problem
    sql(old_db, "PRAGMA user_version = 99")
    assert "[schema_too_new]" in run("doctor", status=1).out
