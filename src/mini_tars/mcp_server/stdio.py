"""The stdio transport."""

import io
import json
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, NamedTuple, cast

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from mini_tars.mcp_server import MAX_MESSAGE_BYTES, streams
from mini_tars.messages import server as messages

# Clients write a request's id either before its parameters or after them, so it is near one end of the line.
_END_BYTES = 1024
_ID = rb'"id"\s*:\s*(-?[1-9]\d*|0|"[ !#-\[\]-~]*")\s*'
_PLAIN_MEMBER = rb'"\w+"\s*:\s*"[^"\\]*"\s*'
_ID_AT_START = re.compile(rb"\s*\{\s*(?:%b,\s*)*%b," % (_PLAIN_MEMBER, _ID))
_ID_AT_END = re.compile(rb",\s*%b(?:,\s*%b)*\}\s*\Z" % (_ID, _PLAIN_MEMBER))


class _TooLong(NamedTuple):
    request_id: int | str | None


def serve_stdio(server: Server[Any], on_end_of_input: Callable[[], object]) -> None:
    """A client that has closed our output has left too, and counts as the end of the input."""
    try:
        anyio.run(_serve_stdio, server, on_end_of_input)
    except* OSError:  # not only a broken pipe: Windows says "invalid argument"
        on_end_of_input()


async def _serve_stdio(server: Server[Any], on_end_of_input: Callable[[], object]) -> None:
    """The SDK lets a connection's first request fix its protocol era, and so refuses a client that probes
    with `server/discover` and then falls back to `initialize`. Here each `initialize` opens a connection."""

    async def refuse(line: _TooLong) -> None:
        refusal = messages.MESSAGE_TOO_LARGE(megabytes=MAX_MESSAGE_BYTES // 2**20)
        error = types.ErrorData(code=types.INVALID_REQUEST, message=str(refusal))
        await outgoing.send(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=line.request_id, error=error)))

    lines = cast("anyio.AsyncFile[str]", _lines(refuse))  # the SDK only iterates over it
    output = cast("anyio.AsyncFile[str]", streams.Output())  # and only writes and flushes this
    async with stdio_server(lines, output) as (incoming, outgoing), anyio.create_task_group() as connections:
        connection = None
        async for item in incoming:
            if connection is None or getattr(getattr(item, "message", None), "method", None) == "initialize":
                connection, receiver = anyio.create_memory_object_stream[Any]()
                connections.start_soon(server.run, receiver, outgoing.clone(), server.create_initialization_options())
            await connection.send(item)
        on_end_of_input()


async def _lines(refuse: Callable[[_TooLong], Awaitable[None]]) -> AsyncIterator[str]:
    """The SDK's own reader holds a line of any length, and cannot be stopped while the input is open."""
    line, is_cut = bytearray(), False
    async for chunk in streams.chunks(sys.stdin.fileno()):
        for part in io.BytesIO(chunk):
            line += part
            if is_cut or len(line) > MAX_MESSAGE_BYTES + part.endswith(b"\n"):
                del line[_END_BYTES:-_END_BYTES]
                is_cut = True
            if part.endswith(b"\n"):
                if is_cut:
                    found = _ID_AT_START.match(line[:_END_BYTES]) or _ID_AT_END.search(line[-_END_BYTES:])
                    await refuse(_TooLong(json.loads(found[1]) if found else None))
                else:
                    yield line.decode("utf-8", "replace")
                line, is_cut = bytearray(), False
    if line and not is_cut:
        yield line.decode("utf-8", "replace")
