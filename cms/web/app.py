"""The routes and the page's files, put together."""

import asyncio
from pathlib import Path

from fastapi import FastAPI
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from cms import __version__
from cms.service.watching import Watcher
from cms.web.errors import explain_errors
from cms.web.live import Live
from cms.web.routes import agents, code, events, graph, history, memory, overview, tasks, telemetry

STATIC = Path(__file__).with_name("static")


def create_app(watcher: Watcher | None = None) -> FastAPI:
    """Without its guard: see access.py."""
    app = FastAPI(title="cms", version=__version__, docs_url=None, redoc_url=None)
    app.state.turn, app.state.live, app.state.watcher = asyncio.Lock(), Live(), watcher
    explain_errors(app)
    for subject in (agents, overview, history, memory, tasks, code, graph, telemetry, events):
        app.include_router(subject.router)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    return app
