"""What the server does with a client that leaves, or with a message that reaches no tool."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import serve

MIB = 2**20


@pytest.mark.slow
def test_the_server_exits_quietly_when_its_output_closes_while_its_input_is_open():
    with serve(stderr=subprocess.PIPE) as server:
        server.handshake()
        server.process.stdout.close()
        server.send("tools/list", {})
        assert server.process.wait(30) == 0
        assert server.process.stderr.read() == b""


@pytest.mark.slow
def test_an_unknown_tool_is_a_protocol_error_and_changes_nothing():
    with serve() as server:
        server.handshake()
        server.call("remember", text="kept")
        error = server.request("tools/call", {"name": "recall", "arguments": {}})["error"]
        assert error["code"] == -32602
        assert error["message"].startswith("[invalid_argument] There is no tool `recall`")
        assert [fact["data"]["text"] for fact in server.call("list_recent")["results"]] == ["kept"]


def send_long(server, message, megabytes):
    start, end = json.dumps(message).encode().split(b"FILLING")
    server.process.stdin.writelines([start, *[b"x" * MIB] * megabytes, end, b"\n"])
    server.process.stdin.flush()
    return server.receive()


CALL = {"method": "tools/call", "params": {"name": "remember", "arguments": {"text": "FILLING", "id": 5}}}


@pytest.mark.slow
def test_a_line_over_the_limit_is_refused_under_its_own_id_and_one_below_it_is_read():
    with serve() as server:
        server.handshake()
        for message in ({"jsonrpc": "2.0", "id": "a-1", **CALL}, {**CALL, "jsonrpc": "2.0", "id": 70}, CALL):
            reply = send_long(server, message, 32)
            assert (reply["id"], reply["error"]["code"]) == (message.get("id"), -32600)
            assert "32 MiB" in reply["error"]["message"]
        assert send_long(server, {"jsonrpc": "2.0", "id": 71, **CALL}, 31)["result"]["isError"]
        assert server.call("remember", text="still here") == {"id": 1}


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
@pytest.mark.slow
def test_a_line_of_300_megabytes_is_never_held():
    with serve() as server:
        server.handshake()
        assert send_long(server, {"jsonrpc": "2.0", "id": 9, **CALL}, 300)["error"]["code"] == -32600
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    assert int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024 < 250 * MIB
