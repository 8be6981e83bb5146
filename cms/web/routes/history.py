"""Search, and the sessions that it leads to."""

from typing import Annotated, Literal

from fastapi import Query

from cms.service import searching, sessions, showing
from cms.service.scope import Json
from cms.service.timeline import entries, outline
from cms.web.routing import MAX_LIMIT, Name, Paging, Project, new_router

router = new_router("History")

MAX_QUERY_CHARS = 4000
MAX_HITS = 1000  # over all pages, as each page ranks those before it too
SNIPPET_CHARS = 220

Words = Annotated[str, Query(max_length=MAX_QUERY_CHARS)]
Type = Literal["all", "command", "observation", "instinct", "memory", "document", "session"]
Since = Annotated[Name | None, Query(description="A span such as 12h, 3d or 2w, or a date.")]
Agent = Annotated[Name | None, Query(description="claude, codex or gemini.")]


@router.get("/search")
def search(
    query: Words,
    page: Paging,
    type: Type = "all",
    project: Project = None,
    since: Since = None,
    failed: bool = False,
    agent: Agent = None,
    branch: Name | None = None,
    exact: Annotated[bool, Query(description="By the words alone, not by meaning.")] = False,
    typing: Annotated[bool, Query(description="The last word may be half typed.")] = False,
) -> Json:
    """The best 1,000 hits of `cms search`, with snippets as lists of `[text, matched]`."""
    found = searching.search(
        query,
        type=type,
        project=project,
        limit=min(page.reach, MAX_HITS),
        since=since,
        failed=failed,
        branch=branch,
        exact=exact,
        agent=agent,
        typing=typing,
    )
    answer = page.of(found.hits)
    hits = [searching.with_snippets(h, found.matched_words, SNIPPET_CHARS) for h in answer["items"]]
    remarks = {"corrections": found.corrections, "warning": found.warning}
    return answer | remarks | {"items": hits, "reason": None if hits else found.reason}


@router.get("/session")
def read_session(
    page: Paging,
    id: Name | None = None,
    at: Annotated[Name | None, Query(description="An entry on which to centre the page.")] = None,
    only: outline.Only = "all",
    query: Words = "",
) -> Json:
    """A page of a session's timeline, by `id` or `at` an entry. `query` gives `words` to mark."""
    return entries.timeline(id, at=at, only=only, query=query, limit=page.limit, offset=page.offset)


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
