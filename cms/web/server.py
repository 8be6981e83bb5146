"""Listen, say where, and serve until interrupted."""

import socket
from collections.abc import Callable

import uvicorn

from cms.service import loopback
from cms.web.access import Keys, OwnerOnly
from cms.web.app import create_app

NAME = "ui"  # of its token's file


def serve(listener: socket.socket, *, watch: bool, on_ready: Callable[[Keys], None]) -> None:
    keys = Keys(loopback.read_token(NAME), loopback.own_hosts(listener))
    config = uvicorn.Config(
        OwnerOnly(create_app(), keys), log_level="warning", ws="none", timeout_graceful_shutdown=2
    )
    on_ready(keys)
    uvicorn.Server(config).run([listener])
