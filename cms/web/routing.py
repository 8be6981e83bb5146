"""What all routes share: their router, the usual parameters, and paging."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, StringConstraints
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.types import Scope

from cms.service.admission.projects import refuse_unknown
from cms.service.scope import CONFINED, DECLARED_AGENT, Json
from cms.text.strings import one_line
from cms.web.bodies import with_body
from cms.web.turns import in_turn

AGENT_HEADER = "X-Cms-Agent"
MAX_LIMIT = 500
MAX_OFFSET = 100_000
MAX_NAME_CHARS = 4096
_CLIENT_IS_GONE = 499
_OPENS_CODE = frozenset({"Code", "Graph"})  # the tags of routes whose project is then watched

# An id, a path or any other name.
Name = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_NAME_CHARS, pattern=r"^[^\x00]*$")
]
Project = Annotated[Name | None, Query(description="A project's folder, or its name.")]


class Body(BaseModel):
    """A misspelt field is refused, so that nothing is dropped unnoticed."""

    model_config = ConfigDict(extra="forbid")


class _InTurn(APIRoute):
    """The service takes one operation at a time: it shares parsers and caches."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            _take_q_for_query(request.scope)
            try:
                request = await with_body(request)  # first: a slow sender must not hold the turn
            except ClientDisconnect:
                return Response(status_code=_CLIENT_IS_GONE)
            async with in_turn(request.app):
                if await request.is_disconnected():  # as a search is, once the next key is typed
                    return Response(status_code=_CLIENT_IS_GONE)
                with _as_its_caller(request):
                    response = await handle(request)
                if (watcher := request.app.state.watcher) and _OPENS_CODE.intersection(self.tags):
                    await run_in_threadpool(watcher.follow, request.query_params.get("project"))
                return response

        return answer


def _take_q_for_query(scope: Scope) -> None:
    """An alias that the document does not list. It is noted in the scope, for errors.py."""
    pairs = [pair.partition(b"=") for pair in scope["query_string"].split(b"&")]
    if {name for name, _, _ in pairs} & {b"q", b"query"} == {b"q"}:
        renamed = (b"query=" + pair[2] if pair[0] == b"q" else b"".join(pair) for pair in pairs)
        scope["query_string"], scope["given_as"] = b"&".join(renamed), {"query": "q"}


@contextmanager
def _as_its_caller(request: Request) -> Iterator[None]:
    """The header can make a call an agent's, but never a person's."""
    name = request.headers.get(AGENT_HEADER)
    agent = DECLARED_AGENT.get() if name is None else one_line(name, 100) or "an agent"
    before, confined = DECLARED_AGENT.set(agent), CONFINED.set(True)
    try:
        yield
    finally:
        DECLARED_AGENT.reset(before)
        CONFINED.reset(confined)


def _refuse_an_unknown_project(request: Request) -> None:
    """What is no name at all is left to the route, whose refusal says what one looks like."""
    given = request.scope.get("fields", request.query_params).get("project")
    if isinstance(given, str) and 0 < len(given) <= MAX_NAME_CHARS and "\0" not in given:
        refuse_unknown(given)


def new_router(tag: str) -> APIRouter:
    checks = [Depends(_refuse_an_unknown_project)]
    return APIRouter(prefix="/v1", tags=[tag], route_class=_InTurn, dependencies=checks)


class Page:
    def __init__(
        self,
        limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = 50,
        offset: Annotated[int, Query(ge=0, le=MAX_OFFSET)] = 0,
    ) -> None:
        self.limit = limit
        self.offset = offset
        self.reach = offset + limit + 1  # how many to fetch; the last tells that there are more

    def of(self, rows: list[Json]) -> Json:
        """`rows` are the first `reach` of the whole list."""
        end = self.offset + self.limit
        return {"items": rows[self.offset : end], "next_offset": end if rows[end:] else None}


Paging = Annotated[Page, Depends()]
