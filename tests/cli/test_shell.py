"""The memory at the shell."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from support import COMMAND, exported, posix_only, refused, repository, run, snapshot

HOSTILE = "red \x1b[31m bell \x07 back \r\x9b \u202e tab \t end\nsecond line"


def in_a_terminal(*arguments):
    import pty

    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "", "COLUMNS": "60"}
    with subprocess.Popen([COMMAND, *map(str, arguments)], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        output = b""
        with suppress(OSError):
            while block := os.read(ours, 4096):
                output += block
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


def test_a_fact_is_stored_corrected_shown_and_forgotten():
    first = ("Deploys happen on Friday.", "--project", "kiln", "--date", "2026-01-05", "--tags", "ops,ci")
    assert run("remember", *first).out == "Stored as #1.\n"
    second = ("Deploys", "happen", "on", "Tuesday.", "--project", "kiln", "--date", "2026-02-05")
    assert (
        "--supersedes ID:\n1\t2026-01-05\tkiln\tDeploys happen on Friday.\t#ops, #ci\n" in run("remember", *second).out
    )
    assert run("remember", *second, "--supersedes", 1).out == "Already stored as #2.\nIt supersedes #1.\n"
    assert run("search", "deploys").out == "2\t2026-02-05\tkiln\tDeploys happen on Tuesday.\t\n"
    assert run("list").out == "2\t2026-02-05\tkiln\tDeploys happen on Tuesday.\tsaved by cli\n"
    assert run("search", "deploys", "--as-of", "2026-01-31", "--tags", "OPS").out.startswith("1\t")
    shown = run("show", 2).out
    assert "  source: cli\n" in shown and "routine_id" not in shown
    assert [line.split("\t")[-1] for line in shown.splitlines()[-2:]] == ["#ops, #ci, superseded by #2", "current"]
    assert [fact["id"] for fact in json.loads(run("show", 1, "--json").out)["chain"]] == [1, 2]
    assert "Current again" in run("forget", 2).out
    refused("unknown_id", "show", 2)
    refused("invalid_argument", "list", "--limit", "many")


def test_json_is_the_tools_reply(old_db, client):
    for command, tool, arguments in (
        (["search", "horta", "--include-superseded"], "search", {"query": "horta", "include_superseded": True}),
        (["list", "--limit", 2, "--until", "2026-06-01"], "list_recent", {"limit": 2, "until": "2026-06-01"}),
        (
            ["remember", "Builds run on the shared runner.", "--project", "KILN"],
            "remember",
            {"text": "builds run on the shared runner.", "project": "kiln"},
        ),
    ):
        assert run(*command, "--json").out == client.result(tool, **arguments).content[0].text + "\n"
    assert json.loads(run("forget", 2, "--json").out)["deleted"] is True


def test_reading_creates_nothing_and_keeps_remarks_out_of_a_pipe(db):
    for command in (["list"], ["search", "x"], ["projects"]):
        done = run(*command)
        assert (done.out, done.err) == ("", "Nothing found.\n")
    refused("unknown_id", "forget", 1)
    refused("invalid_project", "projects", "rename", "a", "b")
    assert snapshot(db.parent) == {}
    refused("invalid_argument", "remember", "-", stdin=b"caf\xe9")


def test_projects_are_counted_and_renamed(old_db):
    assert run("projects").out == "\t1\t0\nHorta\t1\t2\nkiln\t1\t0\n"
    assert (
        run("projects", "--db", old_db, "rename", "HORTA", "Jardim", MINI_TARS_DB="~/x.db").out
        == "Moved 3 fact(s) to Jardim.\n"
    )
    assert "to Jardim" in run("projects", "rename", "kiln", "jardim").out
    assert "to JARDIM" in run("projects", "rename", "jardim", "JARDIM").out
    assert json.loads(run("projects", "--json").out)["projects"][1:] == [
        {"name": "JARDIM", "active": 2, "superseded": 2}
    ]
    refused("invalid_project", "projects", "rename", "horta", "x")
    refused("invalid_project", "projects", "rename", "jardim", " ")


def test_a_running_server_sees_a_rename(old_db, client):
    assert client.texts("search", query="builds", project="kiln")
    run("projects", "rename", "kiln", "forno")
    assert client.texts("search", query="builds", project="kiln") == []
    assert client.texts("search", query="builds", project="forno")


@posix_only
@pytest.mark.slow
def test_control_characters_never_reach_the_terminal():
    run("remember", "-", "--project", "p\x1b[2J", "--tags", "t\x07", "--kind", "k\x1b", stdin=HOSTILE.encode())
    for command in (["list"], ["search", "bell"], ["show", 1], ["projects"], ["list", "--json"], ["export", "-"]):
        styled = in_a_terminal(*command)
        for output in (run(*command).out, styled.replace("\x1b[1m", "").replace("\x1b[2m", "").replace("\x1b[0m", "")):
            assert not set(output) & set("\x1b\x07\r\x9b\u202e"), command
    assert json.loads(run("list", "--json").out)["results"][0]["data"]["text"] == HOSTILE


@posix_only
def test_a_terminal_gets_a_timeline_by_day(old_db):
    assert in_a_terminal("list", "--limit", 1) == (
        "\x1b[1m2026-06-21\x1b[0m\n"
        "\x1b[1m    #6\x1b[0m  A horta comunitária agora abre às 8h no inverno.\n"
        "        \x1b[2mhorta\x1b[0m\n"
        "There are more: raise --limit.\n"
    )


@posix_only
@pytest.mark.slow
def test_a_long_import_shows_progress_only_on_a_terminal(tmp_path):
    file = tmp_path / "graph.jsonl"
    file.write_text(json.dumps({"type": "entity", "name": "n", "observations": list(range(1, 2501))}))
    assert run("import", file, "--dry-run").err == ""
    assert "\rImporting 2000 of 2500" in in_a_terminal("import", file)


@posix_only
@pytest.mark.parametrize("variables", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}])
@pytest.mark.slow
def test_commands_keep_text_unchanged_under_any_locale(variables):
    run("remember", "Índice → ação 🌱", process=True, **variables)
    assert "\tÍndice → ação 🌱\t" in run("search", "ação", process=True, **variables).out
    assert exported()["facts"][0]["text"] == "Índice → ação 🌱"


def test_shell_commands_do_not_import_mcp():
    commands = [
        ["remember", "x1"],
        ["search", "x1"],
        ["list"],
        ["show", "1"],
        ["projects"],
        ["export", "-"],
        ["forget", "1"],
    ]
    code = (
        f"import sys; sys.modules['mcp'] = None; from mini_tars.cli import main; sys.exit(max(map(main, {commands})))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@posix_only
@pytest.mark.slow
def test_the_stale_mark_is_translated_only_at_a_terminal(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    (cited := tmp_path / "shop" / "tax.py").write_text("RATE = 1")
    monkeypatch.chdir(repository(cited.parent))
    monkeypatch.setenv("MINI_TARS_LANG", "pt")
    monkeypatch.setenv("MINI_TARS_PROJECT", "auto")
    run("remember", "Os impostos ficam em tax.py.")
    cited.unlink()
    assert "desatualizado: tax.py sumiu" in in_a_terminal("list")
    assert "\tstale: " in run("list").out
    assert re.search(r'"stale": ?"missing"', in_a_terminal("list", "--json"))
