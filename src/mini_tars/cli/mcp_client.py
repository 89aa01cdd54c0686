"""The MCP client with which `demo` and `doctor` start a real server and call it."""

import os
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

from mini_tars.cli.setup import executable
from mini_tars.messages import language


def connect(database: Path, repository: Path | None = None) -> Client:
    """Return a client that starts a server on `database`, with none of the user's settings that reach beyond it."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("VAULT_PATH", "MINI_TARS_PROJECT"))
    }
    # The settings file may name a vault or a project too, so the server looks for one where there is none.
    nowhere = str(database.absolute().with_name(f"{database.name}.no-settings"))
    environment |= {"XDG_CONFIG_HOME": nowhere, "WIN_PD_OVERRIDE_LOCAL_APPDATA": nowhere, "MINI_TARS_LANG": language()}
    command = [*executable(), "serve", "--db", str(database)]
    if repository:
        command += ["--project", "auto"]
        environment["CLAUDE_PROJECT_DIR"] = str(repository)
    return Client(StdioServerParameters(command=command[0], args=command[1:], env=environment))


async def call(client: Client, tool: str, **arguments: Any) -> dict[str, Any]:
    """Return the tool's reply, or `{"error": text}`."""
    result = await client.call_tool(tool, arguments)
    return {"error": getattr(result.content[0], "text", "")} if result.is_error else dict(result.structured_content)
