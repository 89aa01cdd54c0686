"""The stdio transport."""

from collections.abc import Callable
from typing import Any

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server


def serve_stdio(server: Server[Any], on_end_of_input: Callable[[], object]) -> None:
    anyio.run(_serve_stdio, server, on_end_of_input)


async def _serve_stdio(server: Server[Any], on_end_of_input: Callable[[], object]) -> None:
    """The SDK lets a connection's first request fix its protocol era, and so refuses a client that probes
    with `server/discover` and then falls back to `initialize`. Here each `initialize` opens a connection."""
    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as connections:
        connection = None
        async for item in incoming:
            if connection is None or getattr(getattr(item, "message", None), "method", None) == "initialize":
                connection, receiver = anyio.create_memory_object_stream[Any]()
                connections.start_soon(server.run, receiver, outgoing.clone(), server.create_initialization_options())
            await connection.send(item)
        on_end_of_input()
