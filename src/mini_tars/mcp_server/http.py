"""The HTTP transport: stateless, and guarded by token or account, Origin and Host."""

import hmac
import ipaddress
import socket
import sys
from typing import Any
from urllib.parse import urlsplit

import anyio.to_thread
import uvicorn
from mcp.server import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from mini_tars.mcp_server import MAX_MESSAGE_BYTES
from mini_tars.mcp_server.own_account import OwnAccount
from mini_tars.messages import refused, say


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Return a listening socket. A host that is not loopback is refused unless there is a token."""
    if not token and not _is_loopback(host):
        raise refused(
            "invalid_argument",
            "Host {host} is reachable from other machines. Set MINI_TARS_TOKEN, or use --host "
            "127.0.0.1.",
            host=host,
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        # The protocol is named because asyncio turns off Nagle's delay only then.
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        if sys.platform != "win32":  # there, this option would let two servers share the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen()
    except (OSError, TypeError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or type(error).__name__
        raise refused(
            "invalid_argument",
            "Cannot listen on {host}, port {port} ({reason}). Stop what uses it, or change --host "
            "or --port.",
            host=host,
            port=port,
            reason=reason,
        ) from error
    return listener


def build_app(server: Server[Any], host: str, port: int, token: str | None) -> ASGIApp:
    """Return the server as an ASGI app that first checks each request's Host, Origin, and token or
    else account.
    """
    app = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=MAX_MESSAGE_BYTES,
        # The guards below replace the SDK's, which trust a page on any other local port.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    def objection(headers: Headers) -> PlainTextResponse | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if token and not (
            scheme.lower() == "bearer"
            and hmac.compare_digest(given.strip().encode("latin-1"), token.encode())
        ):
            return PlainTextResponse(
                say("Send the server's token as `Authorization: Bearer TOKEN`."),
                401,
                {"WWW-Authenticate": "Bearer"},
            )
        if _is_loopback(host) and not _is_loopback(
            _address(f"http://{headers.get('host', '')}")[0]
        ):
            return PlainTextResponse(
                say("Foreign Host. Call this server as 127.0.0.1 or localhost."), 421
            )
        for name, number in map(_address, headers.getlist("origin")):
            if number != port or not (name == host or _is_loopback(name)):
                return PlainTextResponse(
                    say("Foreign Origin. Web pages may not call this server; use an MCP client."),
                    403,
                )
        return None

    account = OwnAccount()

    async def is_from_a_stranger(scope: Scope) -> bool:
        return not token and not await anyio.to_thread.run_sync(
            account.has_connection, scope["client"], scope["server"]
        )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        response = None
        if scope["type"] == "http":
            response = objection(Headers(scope=scope))
            if not response and await is_from_a_stranger(scope):
                response = PlainTextResponse(
                    say(
                        "This server answers only the account that runs it. For any other client, "
                        "set MINI_TARS_TOKEN and send that token."
                    ),
                    403,
                )
        await (response or app)(scope, receive, send)

    return guarded


def serve_http(app: ASGIApp, listener: socket.socket) -> None:
    settings = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=1,
        proxy_headers=False,  # or a header could say where a connection comes from
    )
    uvicorn.Server(settings).run([listener])


def _address(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit(url)
        return parts.hostname or "", parts.port or 80
    except ValueError:
        return "", 0


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
