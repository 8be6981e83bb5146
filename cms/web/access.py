"""Only the owner gets in. Every request passes here before any route sees it."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cms.service.serving import loopback
from cms.web.errors import refusal

# These hold no data. Every other path needs the token.
PUBLIC = ("/", "/docs", "/openapi.json")
PUBLIC_FOLDER = "/static/"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    # With trusted types, the browser refuses to take any string as markup.
    "Content-Security-Policy": f"{POLICY}; require-trusted-types-for 'script'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Keys:
    """The ways in to one server."""

    def __init__(self, token: str, hosts: list[str]) -> None:
        self.token = token
        self.hosts = hosts
        # A browser sends a cookie to every port of its host, so it is good for this run alone.
        self.cookie_name = f"cms-{hosts[0].rpartition(':')[2]}"
        self.cookie = secrets.token_urlsafe(32)
        self._tickets: list[str] = []

    def new_ticket(self) -> str:
        """Good for one visit. Other users can read the command line that opens a browser."""
        self._tickets.append(secrets.token_urlsafe(32))
        return self._tickets[-1]

    def redeems(self, given: str) -> bool:
        for ticket in self._tickets:
            if loopback.is_same(given, ticket):
                self._tickets.remove(ticket)
                return True
        return loopback.is_same(given, self.token)


class OwnerOnly:
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self.app = app
        self.keys = keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._answer(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send_guarded)

    def _answer(self, request: Request) -> Response | None:
        """None lets the request through."""
        headers, keys, path = request.headers, self.keys, request.scope["path"]
        host = ",".join(headers.getlist("host")).lower()
        if host not in keys.hosts:
            return refusal(403, f"The Host header must be {' or '.join(keys.hosts)}.")
        if any(origin not in self._origins() for origin in headers.getlist("origin")):
            return refusal(403, "Requests from another origin are refused.")
        if path == "/" and "token" in request.query_params:
            return self._sign_in(request.query_params["token"])
        if path in PUBLIC or path.startswith(PUBLIC_FOLDER):
            return None
        if loopback.bears(headers.get("authorization", ""), keys.token):
            return None
        # To a cookie, a page on another local port is the same site.
        is_own_page = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if is_own_page and loopback.is_same(request.cookies.get(keys.cookie_name, ""), keys.cookie):
            return None
        advice = "Send the token that `cms ui` printed, after `Bearer` in the Authorization header."
        return refusal(401, advice, headers={"WWW-Authenticate": "Bearer"})

    def _origins(self) -> list[str]:
        return [f"http://{host}" for host in self.keys.hosts]

    def _sign_in(self, given: str) -> Response:
        """The redirect takes the token out of the address bar. The page tells of a wrong one."""
        response = RedirectResponse("/", status_code=303)
        if self.keys.redeems(given):
            response.set_cookie(
                self.keys.cookie_name, self.keys.cookie, httponly=True, samesite="strict"
            )
        return response
