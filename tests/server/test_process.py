"""The command and the server as processes: settings, streams, signals and logs."""

import json
import os
import signal
import subprocess
import sys

import pytest
from support import posix_only, refused, run, serve

from evals.pipe import Pipe
from mini_tars import __version__, config

SAMPLE = "Índice → ação 🌱"


def patched_server(code, **options):
    """The real server, after `code` has run in its process."""
    return Pipe([sys.executable, "-c", f"{code}\nfrom mini_tars.cli import main\nmain(['serve'])"], **options)


def test_version_and_wrong_usage():
    assert run("--version", process=True).out == f"mini-tars {__version__}\n"
    assert "usage:" in run("no-such-command", status=2).err
    assert "usage:" in run("export", status=2).err


@pytest.mark.parametrize(("language", "current"), [("en", "moved to Tuesdays"), ("pt", "passou para as terças")])
@pytest.mark.slow
def test_the_demo_corrects_a_fact_and_leaves_the_users_memory_alone(db, language, current):
    third_step = run("demo", MINI_TARS_LANG=language).out.split("\n\n")[3]
    assert current in third_step
    assert "#1 " not in third_step
    assert not db.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the data folder there does not follow HOME")
def test_the_database_is_in_the_data_folder_unless_a_variable_or_flag_says_otherwise(tmp_path):
    empty = b'{"schema_version": 1, "facts": []}'
    run("import", "-", stdin=empty, MINI_TARS_DB="")
    run("import", "-", stdin=empty, MINI_TARS_DB="~/Memória nova/m.db")
    run("import", "-", "--db", "~/flag?#%.db", stdin=empty, MINI_TARS_DB="~/unused.db")
    folder = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    made = {path.relative_to(tmp_path / "home").as_posix() for path in tmp_path.rglob("*.db")}
    assert made == {f"{folder}/mini-tars/memory.db", "Memória nova/m.db", "flag?#%.db"}


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("MINI_TARS_TZ", "Mars/Olympus"),
        ("MINI_TARS_TZ", "../x"),
        ("MINI_TARS_PORT", "http"),
        ("MINI_TARS_PORT", "70000"),
    ],
)
def test_a_bad_setting_stops_the_start_by_name(db, variable, value):
    assert variable in refused("invalid_argument", "serve", **{variable: value})
    assert not db.exists()


def test_http_defaults_to_loopback():
    assert (config.Settings.read().host, config.Settings.read().port) == ("127.0.0.1", 8765)


def test_the_server_exits_when_its_input_closes():
    with serve() as server:
        server.handshake()
        assert server.end(30) == 0


@posix_only
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_the_server_exits_quietly_on_a_signal_while_its_input_is_open(ending):
    with serve(stderr=subprocess.PIPE) as server:
        server.handshake()
        server.process.send_signal(ending)
        assert server.process.wait(30) == 0
        assert server.process.stderr.read() == b""


def test_a_first_run_with_debug_logging_prints_only_json_rpc_and_logs_no_text(old_db):
    with patched_server("import logging; logging.basicConfig(level=logging.DEBUG)", stderr=subprocess.PIPE) as server:
        server.handshake()  # each reply is parsed as JSON
        server.process.stdin.write(b"zebrafish is not JSON\n")
        server.call("remember", text="zebrafish live here")
        assert server.call("search", query="zebrafish")["results"]
        assert "error" in server.request("tools/call", {"name": "search", "arguments": "zebrafish"})
        rest, log = server.process.communicate()
    assert rest == b""
    assert b"memory.db.bak-v1" in log
    assert b"zebrafish" not in log


def test_a_crash_in_a_tool_leaks_no_text_and_the_server_goes_on():
    fault = "from mini_tars.service.reads import Reads\nReads.answer = lambda self, query, *_, **__: int(query)"
    with patched_server(fault, stderr=subprocess.PIPE) as server:
        server.handshake()
        with pytest.raises(RuntimeError, match=r"^\[internal_error\].*ValueError") as failure:
            server.call("search", query="zebrafish")
        assert server.call("list_recent")["results"] == []
        _, log = server.process.communicate()
    assert b"ValueError" in log
    assert "zebrafish" not in log.decode() + str(failure.value)


@posix_only  # on Windows, asyncio connects a socket pair to itself
@pytest.mark.slow
def test_the_server_makes_no_connection():
    watch = (
        "import os, sys\n"
        "outgoing = ('socket.connect', 'socket.sendto', 'socket.getaddrinfo', 'socket.gethostbyname')\n"
        "sys.addaudithook(lambda event, _: event in outgoing and os._exit(9))"
    )
    with patched_server(watch) as server:
        server.handshake()
        server.call("remember", text="local only")
        server.call("search", query="local")
        server.call("forget", id=1)
        server.process.communicate()
        assert server.process.returncode == 0


@pytest.mark.slow
def test_the_handshake_does_not_wait_for_the_index(service):
    service.remember("found once the index is there")
    blocked = "import sys; sys.modules['numpy'] = None"  # no index can be built in this process
    with patched_server(blocked, stderr=subprocess.DEVNULL) as server:
        assert server.handshake()["serverInfo"]["name"] == "mini-tars"
        assert server.call("list_recent")["results"]
    with serve() as server:
        server.handshake()
        assert server.call("search", query="index")["results"][0]["id"] == 1


@pytest.mark.parametrize(
    "variables",
    [{"PYTHONIOENCODING": "cp1252"}, {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}],
)
@pytest.mark.slow
def test_text_is_unchanged_under_any_locale(monkeypatch, variables):
    with serve(env=os.environ | variables) as server:
        server.handshake()
        server.call("remember", text=SAMPLE)
        assert server.call("search", query="ação")["results"][0]["data"]["text"] == SAMPLE
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert json.loads(run("export", "-", process=True).out)["facts"][0]["text"] == SAMPLE


@pytest.mark.slow
def test_initialize_works_after_a_discover_probe():
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    with serve() as server:
        assert "2026-07-28" in server.request("server/discover", {"_meta": envelope})["result"]["supportedVersions"]
        assert server.handshake()["protocolVersion"] == "2025-11-25"
        assert server.call("remember", text="works") == {"id": 1}
