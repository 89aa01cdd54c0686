"""The MCP server, which offers tools and prompts to a client over the Model Context Protocol."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from mini_tars import __version__
from mini_tars.common import current_call, logs
from mini_tars.common.text import shorten, to_json
from mini_tars.errors import DomainError
from mini_tars.messages import refused
from mini_tars.tools.tool import Reply, Tool

# Above the largest note, 5 MiB, with every byte of it written as a six-character JSON escape.
MAX_MESSAGE_BYTES = 32 * 2**20

log = logging.getLogger(__name__)


def build_server(
    tools: Sequence[Tool],
    instructions: str,
    *,
    prompts: Sequence[Tool] = (),
    on_greeted: Callable[[], object] = lambda: None,
) -> Server[Any]:
    """Build a server for any transport.

    It calls `on_greeted` when a client ends its handshake or lists the tools.
    """
    by_name = {tool.name: tool for tool in tools}
    # Reads, writes and the transport each have their own threads, so that waiting writes can never
    # take them all.
    readers, writers = anyio.CapacityLimiter(32), anyio.CapacityLimiter(8)

    async def initialized(_context: ServerRequestContext[Any], _params: object) -> None:
        on_greeted()

    async def list_tools(
        _context: ServerRequestContext[Any], _params: object
    ) -> types.ListToolsResult:
        on_greeted()  # newer versions of the protocol have no handshake
        return types.ListToolsResult(tools=[_describe(tool) for tool in tools])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if not (tool := by_name.get(params.name)):
            refusal = refused(
                "invalid_argument",
                "There is no tool `{name}`. The tools are: {known}.",
                name=shorten(params.name, 40),
                known=", ".join(by_name),
            )
            raise MCPError(types.INVALID_PARAMS, str(refusal))
        try:
            greeting = context.session.client_params  # an older client on stateless HTTP has none
            client = shorten(greeting.client_info.name, 100) if greeting else "mcp"
            reply = await _run(
                tool, params.arguments or {}, client, readers if tool.effect == "reads" else writers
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

    async def list_prompts(
        _context: ServerRequestContext[Any], _params: object
    ) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_describe_prompt(prompt) for prompt in prompts])

    async def get_prompt(
        _context: ServerRequestContext[Any], params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        return await _get_prompt(prompts, params, readers)

    server: Server[Any] = Server(
        "mini-tars",
        version=__version__,
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts if prompts else None,
        on_get_prompt=get_prompt if prompts else None,
    )
    server.middleware.clear()  # the SDK's default is OpenTelemetry tracing
    server.add_notification_handler(
        "notifications/initialized", types.NotificationParams, initialized
    )
    return server


async def _get_prompt(
    prompts: Sequence[Tool], params: types.GetPromptRequestParams, threads: anyio.CapacityLimiter
) -> types.GetPromptResult:
    by_name = {prompt.name: prompt for prompt in prompts}
    if not (prompt := by_name.get(params.name)):
        refusal = refused(
            "invalid_argument",
            "There is no prompt `{name}`. The prompts are: {known}.",
            name=shorten(params.name, 40),
            known=", ".join(by_name),
        )
        raise MCPError(types.INVALID_PARAMS, str(refusal))
    try:
        text = str(await _run(prompt, params.arguments or {}, "mcp", threads))
    except DomainError as error:
        is_the_callers = error.code in ("invalid_argument", "invalid_project")
        raise MCPError(
            types.INVALID_PARAMS if is_the_callers else types.INTERNAL_ERROR, str(error)
        ) from None
    except Exception as error:
        log.error(failure := logs.crash(error))
        raise MCPError(types.INTERNAL_ERROR, str(failure)) from None
    message = types.PromptMessage(role="user", content=_text(text))
    return types.GetPromptResult(description=prompt.description(), messages=[message])


async def _run(
    tool: Tool, arguments: dict[str, Any], client: str, threads: anyio.CapacityLimiter
) -> Reply | str:
    """Call the tool on a thread, so that waiting for the database never stalls the protocol."""
    call = current_call.Call()

    def work() -> Reply | str:
        current_call.current.set(call)
        return tool.call(arguments, client)

    try:
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=threads)
    except anyio.get_cancelled_exc_class():
        call.cancelled = True
        raise


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)


def _describe_prompt(prompt: Tool) -> types.Prompt:
    arguments = [
        types.PromptArgument(name=each.name, description=each.help(), required=each.required)
        for each in prompt.arguments
    ]
    return types.Prompt(name=prompt.name, description=prompt.description(), arguments=arguments)


def _describe(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description(),
        input_schema=tool.schema(),
        _meta={"anthropic/alwaysLoad": True} if tool.always_loaded else None,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "destroys",
            idempotent_hint=tool.effect == "reads",
            open_world_hint=False,
        ),
    )
