"""A server whose database another process has locked."""

import sqlite3
import sys
import threading
from contextlib import closing, contextmanager

import pytest
from support import serve, sql

from evals.pipe import Pipe

WRITES = 60  # more than there are worker threads


@contextmanager
def locked(db, kind="IMMEDIATE"):
    with closing(sqlite3.connect(db, isolation_level=None)) as other:
        other.execute(f"BEGIN {kind}")
        yield


def start_writes(server):
    for number in range(WRITES):
        call = {"name": "remember", "arguments": {"text": f"fact {number}"}}
        server.write({"id": f"write {number}", "method": "tools/call", "params": call})


@pytest.mark.slow
def test_a_search_overtakes_waiting_writes_and_the_cancelled_ones_are_dropped(db):
    kept = range(1, WRITES, 2)
    with serve() as server:
        server.handshake()
        server.call("remember", text="plums")
        with locked(db):
            start_writes(server)
            assert server.call("search", query="plums")["results"][0]["id"] == 1
            for number in range(0, WRITES, 2):
                server.write({"method": "notifications/cancelled", "params": {"requestId": f"write {number}"}})
            assert server.call("search", query="plums")["results"][0]["id"] == 1
        assert {server.receive()["id"] for _ in kept} == {f"write {number}" for number in kept}
        server.call("remember", text="last")
    stored = {text for (text,) in sql(db, "SELECT text FROM facts")}
    assert stored == {"plums", "last", *(f"fact {number}" for number in kept)}


@pytest.mark.parametrize("kind", ["IMMEDIATE", "EXCLUSIVE"])
@pytest.mark.slow
def test_every_queued_write_gives_up_30_seconds_after_it_arrived(db, tmp_path, kind):
    late = tmp_path / "late"  # once this exists, the server's clock stands at 30 seconds; until then, at 0
    code = (
        "import os, time, types\n"
        "from mini_tars.cli import main\n"
        "from mini_tars.common import current_call\n"
        "from mini_tars.storage import database\n"
        f"clock = lambda: 30 * os.path.exists({str(late)!r})\n"
        "current_call.time = database.time = types.SimpleNamespace(monotonic=clock, sleep=time.sleep)\n"
        "main(['serve'])"
    )
    with Pipe([sys.executable, "-c", code]) as server:
        watchdog = threading.Timer(60, server.process.kill)  # a wait counted from later on would never end
        watchdog.daemon = True
        server.handshake()
        watchdog.start()
        with locked(db, kind):
            start_writes(server)
            assert server.request("ping", {})["result"] == {}
            assert server.request("ping", {})["result"] == {}
            late.touch()
            replies = [server.receive()["result"] for _ in range(WRITES)]
        assert all(reply["isError"] and "locked" in reply["content"][0]["text"] for reply in replies)
        assert server.call("remember", text="free again")["id"] == 1
