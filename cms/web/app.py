"""The routes and the page's files, put together."""

import asyncio
from pathlib import Path

from fastapi import FastAPI
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from cms import __version__
from cms.web.errors import explain_errors
from cms.web.routes import agents, code, graph, history, memory, overview, telemetry

STATIC = Path(__file__).with_name("static")


def create_app() -> FastAPI:
    """Without its guard: see access.py."""
    app = FastAPI(title="cms", version=__version__, docs_url=None, redoc_url=None)
    app.state.turn = asyncio.Lock()
    explain_errors(app)
    for subject in (agents, overview, history, memory, code, graph, telemetry):
        app.include_router(subject.router)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    return app
