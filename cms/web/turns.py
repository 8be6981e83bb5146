"""The service takes one operation at a time. Requests wait their turn in the order they came."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette

from cms.service.scope import ONE_AT_A_TIME

_RETRY_SECONDS = 0.01


@asynccontextmanager
async def in_turn(app: Starlette) -> AsyncIterator[None]:
    async with app.state.turn:
        while not ONE_AT_A_TIME.acquire(blocking=False):  # a job's thread has it
            await asyncio.sleep(_RETRY_SECONDS)
        gc.disable()  # a search makes many objects and no cycles
        try:
            yield
        finally:
            gc.enable()
            ONE_AT_A_TIME.release()
