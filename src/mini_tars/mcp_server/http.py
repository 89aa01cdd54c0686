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
    """Return the server as an ASGI app that checks each request first.

    It checks the Host and the Origin, and the token or, if there is none, the client's account.
    """
    app = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=MAX_MESSAGE_BYTES,
        # The guards below replace the SDK's, which trust a page on any other local port.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    account = OwnAccount()

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http":
            refusal = _refusal_of_headers(Headers(scope=scope), host, port, token)
            if not refusal and not token:
                refusal = await _refusal_of_account(scope, account)
        if refusal:
            await refusal(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


def _refusal_of_headers(
    headers: Headers, host: str, port: int, token: str | None
) -> PlainTextResponse | None:
    """Return the response that turns a request away for its token, Host or Origin, if any does."""
    if token and not _has_token(headers, token):
        text = say("Send the server's token as `Authorization: Bearer TOKEN`.")
        return PlainTextResponse(text, 401, {"WWW-Authenticate": "Bearer"})
    if _is_loopback(host) and not _names_loopback_as_host(headers):
        text = say("Foreign Host. Call this server as 127.0.0.1 or localhost.")
        return PlainTextResponse(text, 421)
    for origin in headers.getlist("origin"):
        if not _is_own_origin(origin, host, port):
            text = say("Foreign Origin. Web pages may not call this server; use an MCP client.")
            return PlainTextResponse(text, 403)
    return None


async def _refusal_of_account(scope: Scope, account: OwnAccount) -> PlainTextResponse | None:
    """Return the response that turns a request away, unless it comes from this account."""
    if await anyio.to_thread.run_sync(account.has_connection, scope["client"], scope["server"]):
        return None
    text = say(
        "This server answers only the account that runs it. For any other client, set "
        "MINI_TARS_TOKEN and send that token."
    )
    return PlainTextResponse(text, 403)


def _has_token(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return False
    return hmac.compare_digest(given.strip().encode("latin-1"), token.encode())


def _names_loopback_as_host(headers: Headers) -> bool:
    called_host, _ = _host_and_port("http://" + headers.get("host", ""))
    return _is_loopback(called_host)


def _is_own_origin(origin: str, host: str, port: int) -> bool:
    origin_host, origin_port = _host_and_port(origin)
    if origin_port != port:
        return False
    return origin_host == host or _is_loopback(origin_host)


def serve_http(app: ASGIApp, listener: socket.socket) -> None:
    """Serve the app on a listening socket, until the process is told to stop."""
    settings = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=1,
        proxy_headers=False,  # or a header could say where a connection comes from
    )
    uvicorn.Server(settings).run([listener])


def _host_and_port(url: str) -> tuple[str, int]:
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
