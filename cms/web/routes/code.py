"""A project's files, what is known of each, and the changes that wait for a person."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from cms.code.guard.entries import MAX_HOPS
from cms.service.code import changing, guarding
from cms.service.code_view import (
    activity,
    dependencies,
    folders,
    inspecting,
    leases,
    marking,
    sources,
)
from cms.service.scope import Json
from cms.web.routing import Body, Name, Paging, Project, new_router

router = new_router("Code")

Place = Annotated[Name | None, Query(description="From the project's root, which is the default.")]
Reason = Annotated[str, Field(max_length=guarding.REASON_CHARS)]


class Protection(Body):
    path: Name
    reason: Reason
    hops: Annotated[int, Field(ge=0, le=MAX_HOPS)] | None = None
    project: Name | None = None


class Attachment(Body):
    what: Name
    path: Name
    line: Annotated[int, Field(ge=1, le=sources.MAX_LINES)] | None = None
    title: Name | None = None
    project: Name | None = None


class Chosen(Body):
    id: Name


class Refusal(Chosen):
    reason: Reason = ""


@router.get("/code/tree")
def tree(
    page: Paging,
    path: Place = None,
    query: Annotated[str, Query(max_length=200)] = "",
    project: Project = None,
) -> Json:
    """What a folder holds, deleted files too; or the files whose paths match `query`."""
    return folders.entries(path, words=query, project=project, offset=page.offset, limit=page.limit)


@router.get("/code/source")
def source(path: Name, project: Project = None) -> Json:
    """A file's lines, each a list of [kind, text], without secrets; or why they are `withheld`."""
    return sources.source(path, project=project)


@router.get("/code/inspect")
def inspect(
    path: Place = None, limit: Annotated[int, Query(ge=1, le=200)] = 20, project: Project = None
) -> Json:
    """The notes, attachments, rules, symbols, dependents and history of a file or a folder."""
    return inspecting.inspect(path, project=project, limit=limit)


@router.get("/code/activity")
def list_activity(page: Paging, path: Place = None, project: Project = None) -> Json:
    """The latest 500 commits, agents' edits and other changes in a folder, newest first."""
    return page.of(activity.activity(path, project=project, limit=page.reach))


@router.get("/code/dependencies")
def list_dependencies(path: Place = None, by_file: bool = False, project: Project = None) -> Json:
    """The imports between the parts of a folder. While `unread` is not 0, ask again for more."""
    return dependencies.dependencies(path, by_file=by_file, project=project)


@router.post("/code/attach")
def attach(body: Attachment) -> Json:
    """Tie a URL, or a PDF or text file of the project, to a folder, a file or a line."""
    return marking.attach(
        body.what, body.path, line=body.line, title=body.title, project=body.project
    )


@router.post("/code/rules/protect")
def protect(body: Protection) -> Json:
    """Allow no change to a whole file or folder without a person's approval."""
    return marking.protect(body.path, body.reason, hops=body.hops, project=body.project)


@router.post("/code/rules/remove")
def remove_rule(body: Chosen) -> Json:
    """Lift a rule of the guard."""
    return guarding.remove_rule(body.id)


@router.get("/leases")
def list_leases(page: Paging, project: Project = None) -> Json:
    """The announced changes of a project or of all, pending ones first."""
    return page.of(leases.leases(project=project, limit=page.reach))


@router.post("/leases/approve")
def approve(body: Chosen) -> Json:
    """Let a change to a protected path through the guard."""
    return changing.approve(body.id)


@router.post("/leases/decline")
def decline(body: Refusal) -> Json:
    """Close a lease without its change. The file's history keeps the reason."""
    return leases.decline(body.id, reason=body.reason)
