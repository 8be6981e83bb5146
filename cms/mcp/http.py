"""Streamable HTTP, on loopback alone, for those who can read the token's file."""

import socket

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from cms.mcp.server import Server
from cms.service.serving import loopback

NAME = "mcp"  # of its token's file


def address(listener: socket.socket) -> str:
    return f"http://{loopback.own_hosts(listener)[0]}/mcp"


def serve(server: Server, listener: socket.socket, token: str) -> None:
    own = loopback.own_hosts(listener)
    security = TransportSecuritySettings(
        allowed_hosts=own, allowed_origins=[f"http://{host}" for host in own]
    )
    app = server.streamable_http_app(
        json_response=True, stateless_http=True, transport_security=security
    )
    config = uvicorn.Config(
        _with_token(app, token), log_level="warning", ws="none", timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])


def _with_token(app: ASGIApp, token: str) -> ASGIApp:
    refusal = PlainTextResponse(
        "Send `Authorization: Bearer TOKEN`, with the token in the file that `cms mcp` named.\n",
        status_code=401,
        headers={"WWW-Authenticate": "Bearer"},
    )

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        is_let_in = scope["type"] == "lifespan" or loopback.bears(
            Headers(scope=scope).get("authorization", ""), token
        )
        await (app if is_let_in else refusal)(scope, receive, send)

    return checked
