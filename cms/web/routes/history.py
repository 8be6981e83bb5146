"""Search, and the sessions that it leads to."""

from typing import Annotated

from fastapi import Query

from cms.service import sessions, showing
from cms.service.scope import Json
from cms.web.routing import MAX_LIMIT, Name, Paging, Project, new_router

router = new_router("History")

Since = Annotated[Name | None, Query(description="A span such as 12h, 3d or 2w, or a date.")]
Agent = Annotated[Name | None, Query(description="claude, codex or gemini.")]


@router.get("/sessions")
def list_sessions(
    page: Paging,
    project: Project = None,
    since: Since = None,
    failed: bool = False,
    agent: Agent = None,
    branch: Name | None = None,
) -> Json:
    """The last to end comes first. `failed` selects those in which a command failed."""
    found = sessions.latest(
        project=project,
        limit=page.limit + 1,
        offset=page.offset,
        since=since,
        failed=failed,
        agent=agent,
        branch=branch,
    )
    following = page.offset + page.limit if found[page.limit :] else None
    return {"items": found[: page.limit], "next_offset": following}


@router.get("/sessions/filters")
def filter_choices(project: Project = None) -> Json:
    """The agents and the 200 latest branches by which sessions and searches can be narrowed."""
    return sessions.filter_choices(project=project)


@router.get("/show")
def show(id: Name, limit: Annotated[int | None, Query(ge=0, le=MAX_LIMIT)] = None) -> Json:
    """Anything that has an id, as `cms show`. `limit` bounds its context or its evidence."""
    return showing.show(id, limit=limit)
