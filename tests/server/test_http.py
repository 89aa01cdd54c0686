"""The HTTP transport and its guards, against servers that the tests start on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import anyio
import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client
from support import connected, exported, refused, repository, serve

from mini_tars.mcp_server import build_server
from mini_tars.mcp_server.http import build_app

PING = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def http_server(port, **variables):
    with serve("--http", "--port", str(port), stderr=subprocess.PIPE, env=os.environ | variables) as server:
        url = f"http://127.0.0.1:{port}/mcp"
        assert url.encode() in server.process.stderr.readline()
        yield url


def status(port, path="/mcp", body=PING, **headers):
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("POST", path, body, usual | headers)
        return connection.getresponse().status


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.slow
def test_a_real_client_uses_the_four_tools_over_http_across_a_restart(port, mode):
    first = http_server(port)
    with connected(first.__enter__(), mode=mode) as client:
        try:
            assert [tool.name for tool in client.tools()] == ["remember", "search", "forget", "list_recent"]
            assert client.call("remember", text="Deploys happen on Friday.") == {"id": 1}
        finally:
            first.__exit__(None, None, None)
        with http_server(port):
            assert client.texts("search", query="deploy") == client.texts("list_recent") != []
            assert client.call("forget", id=1)["deleted"] is True


@pytest.mark.slow
def test_a_foreign_origin_or_host_is_refused(port):
    with http_server(port):
        assert status(port) == status(port, Origin=f"http://localhost:{port}", Host=f"localhost:{port}") == 200
        for origin in ("https://site.example", f"http://site.example:{port}", "http://localhost:1", "null", "http://["):
            assert status(port, Origin=origin) == 403
        for host in (f"site.example:{port}", f"localhost.site.example:{port}", ""):
            assert status(port, Host=host) == 421


@pytest.mark.slow
def test_a_set_token_is_required_on_every_request(port):
    with http_server(port, MINI_TARS_TOKEN="sesame") as url:
        assert status(port) == status(port, "/other") == 401
        for wrong in ("Bearer sesam", "Bearer sésame", "Basic sesame", "sesame"):
            assert status(port, Authorization=wrong) == 401
        http = httpx2.AsyncClient(headers={"Authorization": "Bearer sesame"})
        with connected(streamable_http_client(url, http_client=http)) as client:
            assert client.texts("list_recent") == []
            client._portal.call(http.aclose)


@pytest.mark.slow
def test_another_interface_needs_a_token(db, port):
    assert "MINI_TARS_TOKEN" in refused("invalid_argument", "serve", "--http", "--host", "0.0.0.0", "--port", port)
    assert not db.exists()


def test_off_loopback_any_host_passes_but_token_and_origin_are_still_checked():
    app = build_app(build_server([], ""), "0.0.0.0", 8765, "sesame")  # called in process: no socket is opened

    async def get(headers):
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as http:
            return (await http.get("http://desk.example:8765/other", headers=headers)).status_code

    token = {"Authorization": "Bearer sesame"}
    cases = ({}, token, token | {"Origin": "http://desk.example:8765"})
    assert [anyio.run(get, headers) for headers in cases] == [401, 404, 403]


@pytest.mark.slow
def test_a_port_in_use_gets_one_line(db):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in refused("invalid_argument", "serve", "--http", "--port", port)
    assert not db.exists()


@pytest.mark.slow
def test_a_body_may_be_larger_than_any_note_but_not_over_the_limit(port):
    with http_server(port):
        assert status(port, body=PING + " " * 6 * 2**20) == 200
        assert status(port, **{"Content-Length": str(32 * 2**20 + 1)}) == 413


@pytest.mark.skipif(not hasattr(os, "fork") or os.geteuid() != 0, reason="needs root, to be another account")
@pytest.mark.parametrize(("token", "expected"), [("", 403), ("s3cret", 200)])
@pytest.mark.slow
def test_another_account_needs_the_token(port, token, expected):
    ask = f"""
import http.client, encodings.idna, os
os.setuid(65534)
headers = {{"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}}
connection = http.client.HTTPConnection("127.0.0.1", {port})
connection.request("POST", "/mcp", {PING!r}, headers | {{"Authorization": "Bearer {token}"}})
print(connection.getresponse().status)
"""
    with http_server(port, MINI_TARS_TOKEN=token):
        assert status(port, Authorization=f"Bearer {token}") == 200
        assert int(subprocess.run([sys.executable, "-c", ask], capture_output=True, check=True).stdout) == expected


def test_http_has_no_default_project(port, tmp_path, monkeypatch):
    monkeypatch.chdir(repository(tmp_path / "shop"))
    with http_server(port) as url, connected(url) as client:
        client.call("remember", text="Everywhere.")
    assert exported()["facts"][0]["project"] is None
