"""What every server of cms needs to serve its owner alone: a loopback socket and a token."""

import hmac
import os
import re
import secrets
import socket
import sys

from cms import paths
from cms.errors import CmsError, UsageError
from cms.text.strings import decoded

HOST = "127.0.0.1"
MAX_TOKEN_BYTES = 4096
_TOKEN = re.compile(r"[A-Za-z0-9._~+/=-]{16,512}")
_ESCAPED = frozenset("+/=")  # in a URL
_ADDRESSES = {HOST: HOST, "localhost": HOST, "::1": "::1"}


def read_token(server: str, *, for_a_url: bool = False) -> str:
    """It is made on first use and then kept, so that scripts and settings stay good."""
    path = paths.token(server)
    try:
        with open(path, "a+b", opener=paths.open_private) as file:
            if sys.platform != "win32" and os.fstat(file.fileno()).st_mode & 0o077:
                raise CmsError(f"Other users can read {path}. Delete it to get a new token.")
            if not file.tell():
                file.write(secrets.token_urlsafe(32).encode() + b"\n")
            file.seek(0)
            token = decoded(file.read(MAX_TOKEN_BYTES)).strip()
    except OSError as error:
        raise CmsError(f"Cannot use {path}: {error.strerror}.") from error
    if not _TOKEN.fullmatch(token) or (for_a_url and not _ESCAPED.isdisjoint(token)):
        raise CmsError(
            f"{path} holds no token of 16 to 512 letters and digits. Delete it to get a new one."
        )
    return token


def is_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def bears(authorization: str, token: str) -> bool:
    scheme, _, given = authorization.partition(" ")
    return scheme.lower() == "bearer" and is_same(given.strip(), token)


def listen(port: int, host: str = HOST) -> socket.socket:
    if (address := _ADDRESSES.get(host.lower())) is None:
        raise UsageError(
            f"cms serves on loopback alone ({', '.join(_ADDRESSES)}), not on {host!r}. "
            "From another machine, forward the port with `ssh -L`."
        )
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise CmsError(f"Cannot listen on {host}:{port}: {cause}. Give another --port.") from error
    # Its connections inherit this. Without it, each answer on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def own_hosts(listener: socket.socket) -> list[str]:
    """The values of a Host header that mean this socket, its address first."""
    address, port = listener.getsockname()[:2]
    return [
        f"{name}:{port}" for name in (f"[{address}]" if ":" in address else address, "localhost")
    ]
