"""The floor: a server on the same SDK whose one tool does nothing."""

from mcp.server import MCPServer

server = MCPServer("empty")


@server.tool()
def search(query: str) -> str:
    return ""


server.run()
