"""A server process spoken to in bare JSON-RPC lines, for when a client library would be in the way."""

import itertools
import json
import shutil
import subprocess
import sysconfig
from contextlib import suppress
from typing import Any, Self

COMMAND = shutil.which("mini-tars", path=sysconfig.get_path("scripts")) or "mini-tars"


class Pipe:
    def __init__(self, command: list[Any], **options: Any) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self._ids = itertools.count(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        with suppress(OSError):
            self.process.__exit__(None, None, None)

    def end(self, seconds: float = 60) -> int:
        """Close the server's input, as a client that leaves does, and return its exit status."""
        self.process.stdin.close()
        return self.process.wait(seconds)

    def write(self, message: dict[str, Any]) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def send(self, method: str, params: dict[str, Any]) -> None:
        self.write({"id": next(self._ids), "method": method, "params": params})

    def receive(self) -> dict[str, Any]:
        if line := self.process.stdout.readline():
            return json.loads(line)
        raise EOFError("the server has closed its output")

    def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self.send(method, params)
        return self.receive()

    def handshake(self) -> dict[str, Any]:
        client = {"name": "pipe", "version": "1"}
        reply = self.request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self.write({"method": "notifications/initialized"})
        return reply["result"]

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """The structured reply, or else the text. A refusal raises `RuntimeError` with its text."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})["result"]
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return result.get("structuredContent") or result["content"][0]["text"]
