"""Tools on the Model Context Protocol."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import anyio
import anyio.to_thread
from mcp import types
from mcp.server import Server, ServerRequestContext

from mini_tars import __version__
from mini_tars.common import logs
from mini_tars.common.text import shorten, to_json
from mini_tars.errors import DomainError
from mini_tars.messages import refusals
from mini_tars.tools.tool import Tool

log = logging.getLogger(__name__)


def build_server(
    tools: Sequence[Tool], instructions: str, *, on_listed: Callable[[], object] = lambda: None
) -> Server[Any]:
    by_name = {tool.name: tool for tool in tools}

    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        on_listed()
        return types.ListToolsResult(tools=[_describe(tool) for tool in tools])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            if params.name not in by_name:
                raise refusals.UNKNOWN_TOOL(name=shorten(params.name, 40), known=", ".join(by_name))
            greeting = context.session.client_params  # an older client on stateless HTTP has none
            client = shorten(greeting.client_info.name, 100) if greeting else "mcp"
            # On a thread, so that waiting for the database never stalls the protocol.
            reply = await anyio.to_thread.run_sync(
                by_name[params.name].call, params.arguments or {}, client, abandon_on_cancel=True
            )
            if isinstance(reply, str):
                return types.CallToolResult(content=[_text(reply)])
            return types.CallToolResult(content=[_text(to_json(reply))], structured_content=reply)
        except DomainError as error:
            failure = error
        except Exception as error:
            failure = logs.crash(error)
            log.error(failure)
        return types.CallToolResult(content=[_text(str(failure))], is_error=True)

    server: Server[Any] = Server(
        "mini-tars",
        version=__version__,
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # the SDK's default is OpenTelemetry tracing
    return server


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)


def _describe(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description(),
        input_schema=tool.schema(),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "destroys",
            idempotent_hint=tool.effect == "reads",
            open_world_hint=False,
        ),
    )
