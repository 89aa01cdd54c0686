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
from mini_tars.tools.tool import Argument, Reply, Tool

# Above the largest note, 5 MiB, with every byte of it written as a six-character JSON escape.
MAX_MESSAGE_BYTES = 32 * 2**20

# Reads, writes and the transport each have their own threads, so that waiting writes can never take
# them all.
_READING_THREADS = 32
_WRITING_THREADS = 8

_UNNAMED_CLIENT = "mcp"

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
    tools_by_name = {tool.name: tool for tool in tools}
    prompts_by_name = {prompt.name: prompt for prompt in prompts}
    readers = anyio.CapacityLimiter(_READING_THREADS)
    writers = anyio.CapacityLimiter(_WRITING_THREADS)

    async def initialized(_context: ServerRequestContext[Any], _params: object) -> None:
        on_greeted()

    async def list_tools(
        _context: ServerRequestContext[Any], _params: object
    ) -> types.ListToolsResult:
        on_greeted()  # newer versions of the protocol have no handshake
        return types.ListToolsResult(tools=[_describe_tool(tool) for tool in tools])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        tool = _tool_named(params.name, tools_by_name)
        threads = readers if tool.effect == "reads" else writers
        return await _call_tool(tool, params.arguments or {}, _client_name(context), threads)

    async def list_prompts(
        _context: ServerRequestContext[Any], _params: object
    ) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_describe_prompt(prompt) for prompt in prompts])

    async def get_prompt(
        _context: ServerRequestContext[Any], params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        prompt = _prompt_named(params.name, prompts_by_name)
        return await _get_prompt(prompt, params.arguments or {}, readers)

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


def _tool_named(name: str, tools: dict[str, Tool]) -> Tool:
    if name in tools:
        return tools[name]
    refusal = refused(
        "invalid_argument",
        "There is no tool `{name}`. The tools are: {known}.",
        name=shorten(name, 40),
        known=", ".join(tools),
    )
    raise MCPError(types.INVALID_PARAMS, str(refusal))


def _prompt_named(name: str, prompts: dict[str, Tool]) -> Tool:
    if name in prompts:
        return prompts[name]
    refusal = refused(
        "invalid_argument",
        "There is no prompt `{name}`. The prompts are: {known}.",
        name=shorten(name, 40),
        known=", ".join(prompts),
    )
    raise MCPError(types.INVALID_PARAMS, str(refusal))


def _client_name(context: ServerRequestContext[Any]) -> str:
    greeting = context.session.client_params
    if not greeting:  # an older client on stateless HTTP has none
        return _UNNAMED_CLIENT
    return shorten(greeting.client_info.name, 100)


async def _call_tool(
    tool: Tool, arguments: dict[str, Any], client: str, threads: anyio.CapacityLimiter
) -> types.CallToolResult:
    """Return a tool's reply. A refusal or a bug is a result too, which is marked as an error."""
    try:
        reply = await _run(tool, arguments, client, threads)
        if isinstance(reply, str):
            return types.CallToolResult(content=[_text(reply)])
        return types.CallToolResult(content=[_text(to_json(reply))], structured_content=reply)
    except DomainError as error:
        failure = error
    except Exception as error:
        failure = logs.crash(error)
        log.error(failure)
    return types.CallToolResult(content=[_text(str(failure))], is_error=True)


async def _get_prompt(
    prompt: Tool, arguments: dict[str, Any], threads: anyio.CapacityLimiter
) -> types.GetPromptResult:
    """Return a prompt's text. A refusal or a bug is raised, as an error of the protocol."""
    try:
        text = str(await _run(prompt, arguments, _UNNAMED_CLIENT, threads))
    except DomainError as error:
        is_callers_mistake = error.code in ("invalid_argument", "invalid_project")
        code = types.INVALID_PARAMS if is_callers_mistake else types.INTERNAL_ERROR
        raise MCPError(code, str(error)) from None
    except Exception as error:
        failure = logs.crash(error)
        log.error(failure)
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
    arguments = [_describe_argument(argument) for argument in prompt.arguments]
    return types.Prompt(name=prompt.name, description=prompt.description(), arguments=arguments)


def _describe_argument(argument: Argument) -> types.PromptArgument:
    return types.PromptArgument(
        name=argument.name, description=argument.help(), required=argument.required
    )


def _describe_tool(tool: Tool) -> types.Tool:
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
