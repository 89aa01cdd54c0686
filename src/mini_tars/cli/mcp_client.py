"""The MCP client with which `demo` and `doctor` start a real server and call it."""

import os
from pathlib import Path
from typing import Any, TextIO

import anyio
from mcp import Client, StdioServerParameters, stdio_client

from mini_tars.assistants.setup.install import Command
from mini_tars.cli.serve import TRIAL
from mini_tars.cli.setup_launch import executable
from mini_tars.messages import language
from mini_tars.opening import PROJECT_FOLDER_VARIABLE

_TRIAL_SECONDS = 60


def own_server(database: Path, repository: Path | None = None) -> Command:
    """Return the command of a server on `database`, without the user's vault or project."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("VAULT_PATH", "MINI_TARS_PROJECT"))
    }
    # The settings file may name them too, so the server is sent to look for it where there is none.
    nowhere = str(database.absolute().with_name(f"{database.name}.no-settings"))
    variables |= {
        "XDG_CONFIG_HOME": nowhere,
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": nowhere,
        "MINI_TARS_LANG": language(),
    }
    words = [*executable(), "serve", "--db", str(database)]
    if repository:
        words += ["--project", "auto"]
        variables[PROJECT_FOLDER_VARIABLE] = str(repository)
    else:
        words += ["--project", "*"]
    return Command(words, variables)


def connect(server: Command, errors: TextIO | None = None) -> Client:
    """Return a client that starts the server, whose standard error goes to `errors`."""
    parameters = StdioServerParameters(
        command=server.words[0], args=server.words[1:], env=server.variables
    )
    if errors:
        return Client(stdio_client(parameters, errors))
    return Client(parameters)


async def try_search(server: Command, query: str, errors: TextIO | None = None) -> dict[str, Any]:
    """Search through a server that is told to create and upgrade nothing."""
    on_trial = server._replace(variables=server.variables | {TRIAL: "1"})
    with anyio.fail_after(_TRIAL_SECONDS):
        async with connect(on_trial, errors) as client:
            return await call(client, "search", query=query)


async def call(client: Client, tool: str, **arguments: Any) -> dict[str, Any]:
    """Return the tool's reply, or `{"error": text}`."""
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        return {"error": getattr(result.content[0], "text", "")}
    return dict(result.structured_content)
