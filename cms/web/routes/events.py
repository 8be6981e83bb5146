"""The stream of changes. It stays open, so it takes no turn."""

from fastapi import APIRouter, Request
from starlette.responses import StreamingResponse

router = APIRouter(prefix="/v1", tags=["Events"])


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("/events", response_class=EventStream)
async def events(request: Request) -> EventStream:
    """Server-sent events, for as long as the server runs.

    `change` has the `topics` that any process has changed: history, memory, code, guard or
    telemetry. `state` has the `state`: live or syncing.
    """
    return EventStream(request.app.state.live.stream())
