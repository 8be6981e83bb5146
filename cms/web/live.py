"""Tell each open page what has changed. Its other half is static/js/core/live.js."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from cms.service.serving import sync_requests
from cms.service.serving.topics import Changes

LOOK_SECONDS = 0.4
# A page loads what it shows before it listens, so it is told of what changed just before.
REPLAY_SECONDS = 2
HEARTBEAT_SECONDS = 25
RETRY_MS = 1000


class Live:
    def __init__(self) -> None:
        self._changes = Changes()
        self._changed_at: dict[str, float] = {}
        self._state = "live"
        self._news = asyncio.Event()
        self._is_closed = False

    async def follow(self) -> None:
        while not self._is_closed:
            await asyncio.sleep(LOOK_SECONDS)
            topics = await asyncio.to_thread(self._changes.take)
            state = "syncing" if sync_requests.is_syncing() else "live"
            if topics or state != self._state:
                self._changed_at |= dict.fromkeys(topics, time.monotonic())
                self._state = state
                self._wake()

    def close(self) -> None:
        """Every stream ends, or the server would wait for the pages to go."""
        self._is_closed = True
        self._wake()

    async def stream(self) -> AsyncIterator[str]:
        """Nothing piles up for a slow reader: it gets the topics since its last event."""
        told_until, told_state = time.monotonic() - REPLAY_SECONDS, ""
        yield f"retry: {RETRY_MS}\n\n"
        while not self._is_closed:
            news, events = self._news, ""
            if self._state != told_state:
                told_state = self._state
                events += _event("state", state=told_state)
            if topics := sorted(t for t, at in self._changed_at.items() if at > told_until):
                told_until = max(self._changed_at.values())
                events += _event("change", topics=topics)
            yield events or ":\n\n"
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), HEARTBEAT_SECONDS)

    def _wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()


def _event(name: str, **data: object) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
