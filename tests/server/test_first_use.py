"""A new user's first minutes, with the installed programs, in a folder whose name has a space and an accent.

It needs neither git nor a shell, so it is also the short check of the Windows build.
"""

import json
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, IS_WINE, over_stdio, run, snapshot

FACT = "A manutenção do forno é às terças."
PATIENCE = {"read_timeout_seconds": 60}  # a server that hangs fails the test


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "Área de trabalho" / "olaria"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("MINI_TARS_DB", str(folder.parent / "memória" / "memory.db"))
    return folder


def test_a_client_saves_a_fact_with_accents_and_finds_it(folder):
    with over_stdio(**PATIENCE) as client:
        assert client.call("remember", text=FACT) == {"id": 1}
        assert client.texts("search", query="manutencao") == [FACT]


def test_the_demo_ends_well(folder):
    assert "#4 Production deploys moved to Tuesdays" in run("demo", process=True).out


def test_backup_restore_and_forget_work_beside_a_running_server(folder):
    with over_stdio(**PATIENCE) as client:
        client.call("remember", text=FACT)
        backup = json.loads(run("backup", "--json", process=True).out)["path"]
        client.call("remember", text="O esmalte seca em dois dias.")
        run("restore", backup, process=True)
        assert client.texts("search", query="forno esmalte") == [FACT]
        run("forget", 1, process=True)
        assert client.texts("search", query="forno") == []
    assert [name for name, data in snapshot(folder.parent).items() if b"do forno" in data] == []


def test_the_hook_takes_a_path_as_the_system_writes_it(folder):
    run("remember", FACT, "--project", "olaria", "--files", "fornos/elétrico.py")
    read = {"tool_name": "Read", "tool_input": {"file_path": str(folder / "fornos" / "elétrico.py")}}
    event = json.dumps({"hook_event_name": "PostToolUse", "cwd": str(folder), **read}, ensure_ascii=False)
    output = subprocess.check_output([Path(COMMAND).with_name("mini-tars-hook")], input=event.encode(), timeout=60)
    assert FACT in json.loads(output)["hookSpecificOutput"]["additionalContext"]


def test_doctor_is_content_after_setup(folder):
    run("remember", FACT)
    # Hooks run through PowerShell on Windows, and Wine's runs nothing. OpenCode has only the server.
    client, part = ("opencode", "server") if IS_WINE else ("codex", "hook")
    run("setup", client, "--write", process=True)
    report = run("doctor", process=True).out
    assert f"{client} {part}: " in report and "No problems found" in report


def test_a_client_writes_a_note_and_finds_it(folder):
    with over_stdio("--vault", folder, **PATIENCE) as client:
        client.call("vault_write_note", path="Queimas/Manutenção.md", content=FACT)
        client.call("vault_edit_note", path="Manutenção", append="Trocar a resistência.")
        assert "Queimas/Manutenção.md" in client.call("vault_search", query="resistencia")
    assert FACT in (folder / "Queimas" / "Manutenção.md").read_text("utf-8")
