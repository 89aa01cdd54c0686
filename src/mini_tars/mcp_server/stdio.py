"""The stdio transport: the SDK's, with a limit on size and a second chance to initialize."""

import json
import os
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, BinaryIO, NamedTuple, cast

import anyio
import anyio.to_thread
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from mini_tars.mcp_server import MAX_MESSAGE_BYTES
from mini_tars.messages import refused

_SKIPPED_BYTES = 2**20  # read at a time, of a line that is over the limit
# Clients write a request's id either before its parameters or after them, so it is near one end of
# the line.
_END_BYTES = 1024
_JSON_INTEGER = rb"-?[1-9]\d*|0"
_ASCII_STRING = rb'"[ !#-\[\]-~]*"'  # printable, and with no escapes
_ID = rb'"id"\s*:\s*(%b|%b)\s*' % (_JSON_INTEGER, _ASCII_STRING)
_PLAIN_MEMBER = rb'"\w+"\s*:\s*"[^"\\]*"\s*'  # such as "jsonrpc": "2.0"
_ID_AT_START = re.compile(rb"\s*\{\s*(?:%b,\s*)*%b," % (_PLAIN_MEMBER, _ID))
_ID_AT_END = re.compile(rb",\s*%b(?:,\s*%b)*\}\s*\Z" % (_ID, _PLAIN_MEMBER))


class _TooLong(NamedTuple):
    """A line that was over the size limit, with its request's id if that could be found."""

    request_id: int | str | None


def serve_stdio(server: Server[Any], on_end_of_input: Callable[[], object]) -> None:
    """Serve until the input ends.

    A client that has closed our output has left too, which counts as that end.
    """
    try:
        anyio.run(_serve_stdio, server, on_end_of_input)
    except* OSError:  # not only a broken pipe: Windows says "invalid argument"
        on_end_of_input()


async def _serve_stdio(server: Server[Any], on_end_of_input: Callable[[], object]) -> None:
    """Pass messages to the server, opening a new connection for each `initialize`.

    The SDK lets a connection's first request fix its protocol era, and so would refuse a client
    that probes with `server/discover` and then falls back to `initialize`.
    """

    async def refuse(line: _TooLong) -> None:
        await outgoing.send(_refusal_of(line))

    # The SDK asks for a file, but only iterates over it.
    lines = cast("anyio.AsyncFile[str]", _lines(_take_standard_input(), refuse))
    async with (
        stdio_server(lines) as (incoming, outgoing),
        anyio.create_task_group() as connections,
    ):
        connection = None
        async for item in incoming:
            if connection is None or _is_initialize(item):
                connection, receiver = anyio.create_memory_object_stream[Any]()
                options = server.create_initialization_options()
                connections.start_soon(server.run, receiver, outgoing.clone(), options)
            await connection.send(item)
        on_end_of_input()


def _is_initialize(item: SessionMessage | Exception) -> bool:
    if isinstance(item, Exception):  # a line that the SDK could not parse
        return False
    return getattr(item.message, "method", None) == "initialize"


def _refusal_of(line: _TooLong) -> SessionMessage:
    refusal = refused(
        "text_too_long",
        "The message is over the limit of {megabytes} MiB. Send its content in smaller parts.",
        megabytes=MAX_MESSAGE_BYTES // 2**20,
    )
    error = types.ErrorData(code=types.INVALID_REQUEST, message=str(refusal))
    return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=line.request_id, error=error))


def _take_standard_input() -> BinaryIO:
    """Move standard input to a private descriptor, as the SDK does when it reads for itself.

    On Windows, importing NumPy deadlocks while another thread is reading descriptor 0.
    """
    # It is never closed, since a thread may still be reading it at exit.
    private = os.fdopen(os.dup(sys.stdin.fileno()), "rb", closefd=False)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return private


async def _lines(
    source: BinaryIO, refuse: Callable[[_TooLong], Awaitable[None]]
) -> AsyncIterator[str]:
    """Yield the lines within the limit.

    The SDK's own reader holds a line of any length, and cannot be cancelled.
    """
    while True:
        line = await anyio.to_thread.run_sync(_read_line, source, abandon_on_cancel=True)
        if line == "":
            return
        if isinstance(line, _TooLong):
            await refuse(line)
        else:
            yield line


def _read_line(source: BinaryIO) -> str | _TooLong:
    """Read one line, or "" at the end of the input.

    Of a line over the limit, only the request's id is kept.
    """
    part = source.readline(MAX_MESSAGE_BYTES + 1)
    if len(part) <= MAX_MESSAGE_BYTES or part.endswith(b"\n"):
        return part.decode("utf-8", "replace")

    start = part[:_END_BYTES]
    end = part[-_END_BYTES:]
    while part and not part.endswith(b"\n"):
        part = source.readline(_SKIPPED_BYTES)
        end = (end + part)[-_END_BYTES:]
    match = _ID_AT_START.match(start) or _ID_AT_END.search(end)
    request_id = json.loads(match[1]) if match else None
    return _TooLong(request_id)
