"""The routes and the page's files, put together."""

import asyncio

from fastapi import FastAPI, Request, Response

from cms import __version__
from cms.service.scope import Json
from cms.service.serving.watching import Watcher
from cms.web import document
from cms.web.access import POLICY
from cms.web.assets import STATIC, Assets, asset
from cms.web.errors import explain_errors
from cms.web.live import Live
from cms.web.routes import agents, code, events, graph, history, memory, overview, telemetry


class _App(FastAPI):
    def openapi(self) -> Json:
        return document.completed(super().openapi())


def create_app(watcher: Watcher | None = None) -> FastAPI:
    """Without its guard: see access.py."""
    app = _App(
        title="cms",
        version=__version__,
        description=document.DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.turn, app.state.live, app.state.watcher = asyncio.Lock(), Live(), watcher
    explain_errors(app)
    for subject in (agents, overview, history, memory, code, graph, telemetry, events):
        app.include_router(subject.router)
    app.mount("/static", Assets())

    @app.get("/", include_in_schema=False)
    async def page(request: Request) -> Response:
        return asset(STATIC / "index.html", request.scope)

    @app.get("/docs", include_in_schema=False)
    async def docs(request: Request) -> Response:
        response = asset(STATIC / "docs.html", request.scope)
        response.headers["Content-Security-Policy"] = POLICY  # Swagger UI knows no trusted types
        return response

    return app
