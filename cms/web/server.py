"""Listen, say where, and serve until interrupted."""

import asyncio
import os
import socket
from collections.abc import Callable
from types import FrameType

import uvicorn

from cms.service.serving import warming
from cms.service.serving.watching import Watcher
from cms.web.access import Keys, OwnerOnly
from cms.web.app import create_app
from cms.web.turns import in_turn

NAME = "ui"  # of its token's file
FIRST_PAGE_SECONDS = 2  # the browser's first requests go before the warming up
PARTING_SECONDS = 2  # for a request that is being answered


class Server(uvicorn.Server):
    def __init__(
        self, keys: Keys, watcher: Watcher | None, on_ready: Callable[[Keys], None]
    ) -> None:
        self.keys, self.watcher, self.on_ready = keys, watcher, on_ready
        self.app = create_app(watcher)
        super().__init__(
            uvicorn.Config(
                OwnerOnly(self.app, keys),
                log_level="error",
                ws="none",
                lifespan="off",
                proxy_headers=False,
                server_header=False,
            )
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._tasks = [
            asyncio.create_task(each) for each in (self.app.state.live.follow(), self._settle_in())
        ]
        self.on_ready(self.keys)

    async def _settle_in(self) -> None:
        """After the start, which a store that is new, busy or damaged must not hold up."""
        if self.watcher:
            self.watcher.start()
            async with in_turn(self.app):
                await asyncio.to_thread(self.watcher.follow_own_project)
        await asyncio.sleep(FIRST_PAGE_SECONDS)
        steps, has_more = warming.steps(), True
        while has_more:
            async with in_turn(self.app):
                has_more = await asyncio.to_thread(next, steps, False)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """A signal is how a server is meant to end, so it is not raised again afterwards."""
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.app.state.live.close()
        try:
            async with asyncio.timeout(PARTING_SECONDS):
                await super().shutdown(sockets)
                async with in_turn(self.app):
                    for task in self._tasks:
                        task.cancel()
                    if self.watcher:
                        await asyncio.to_thread(self.watcher.stop)
        except TimeoutError:
            os._exit(0)  # a thread cannot be interrupted, and every write is all or nothing
