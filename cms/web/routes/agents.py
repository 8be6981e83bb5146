"""The routes that an agent or a script needs."""

from typing import Annotated

from fastapi import Depends, Header

from cms.errors import UsageError
from cms.service import previewing, projects, searching
from cms.service.code.withholding import Veil, veil_for
from cms.service.graph import jobs
from cms.service.memory import remembering, worklog
from cms.service.scope import Json
from cms.web import answered, asked
from cms.web.errors import REMEDIES
from cms.web.routing import AGENT_HEADER, Name, Page, Project, new_router

_AGENT = Header(alias=AGENT_HEADER, description="The caller's name, if it is an agent.")


async def _caller(agent: Annotated[str | None, _AGENT] = None) -> None:
    """For the docs alone: routing.py heeds the header on every route."""


router = new_router("Agents")
router.dependencies.append(Depends(_caller))


@router.post("/memory/remember", response_model=answered.Remembered)
def remember(body: asked.Remember) -> Json:
    """Store one thing that a later session needs. An agent's rule waits for the owner's review."""
    veil_for(body.project).refuse_path(body.on or "")
    options = body.model_dump(exclude={"content"})
    return remembering.remember(body.content, **{k: v for k, v in options.items() if v != ""})


@router.post("/memory/recall", response_model=answered.Recalled)
def recall(body: asked.Recall) -> Json:
    """Search memories, instincts, documents and history. Outside any project, in all of them."""
    if not body.query.strip():
        raise UsageError("Give `query` some words, a command, a path or an error.", field="query")
    veil, page = veil_for(body.project), Page(body.limit, body.offset)
    veil.refuse_project()
    found = searching.search(
        body.query,
        type=body.type,
        project=None if body.everywhere else body.project or projects.current_folder(),
        limit=page.reach,
        since=body.since or None,
        failed=body.failed,
        branch=body.branch or None,
        agent=body.agent or None,
        exact=body.exact,
    )
    paged = page.of(found.hits)
    items = veil.sift(paged["items"])
    return paged | {
        "items": items,
        "corrections": found.corrections,
        "reason": None if items else found.reason,
        "warning": found.warning or None,
    }


@router.post("/context/build", response_model=answered.Context)
def build_context(body: asked.BuildContext = asked.BuildContext()) -> Json:  # noqa: B008
    """The few remembered lines that bear on a task, checked against the code."""
    query = (body.query or "").strip() or None
    found = previewing.context(
        query, project=body.project or None, role=body.role or "", exact=body.exact
    )
    return found | {"reason": found["reason"] and REMEDIES.reworded(found["reason"])}


@router.post("/memory/contextualize", response_model=answered.Job)
def contextualize(body: asked.Contextualize = asked.Contextualize()) -> Json:  # noqa: B008
    """Link memories to the files, symbols and packages that they mention."""
    if body.count > 1 and body.id:
        raise UsageError("Give only one of `count` and `id`.", field="count")
    veil, project = veil_for(body.project), body.project or None
    job = jobs.contextualize(body.count, id=body.id or None, project=project, wait=body.wait)
    return _sifted(job, veil)


@router.get("/memory/contextualize/{job_id}", response_model=answered.Job)
def contextualize_status(job_id: Name, project: Project = None) -> Json:
    """How a job stands. The last 100 are kept."""
    return _sifted(jobs.status(job_id, project=project), veil_for(project))


@router.post("/memory/work-session", response_model=answered.Logged)
def log_work_session(body: asked.WorkSession) -> Json:
    """Log a stretch of work. Decisions and resolved blockers become memories of their own."""
    for name in ("decisions", "resolved_blockers"):
        if not all(map(str.strip, getattr(body, name))):
            raise UsageError(f"An entry in `{name}` is empty.", field=name)
    veil = veil_for(body.project)
    found = worklog.log_work(
        body.summary,
        task=body.task or None,
        decisions=body.decisions,
        blockers=body.resolved_blockers,
        files=body.files,
        next=body.next,
        project=body.project or None,
    )
    return found | {"parts": veil.sift(found["parts"])}


def _sifted(job: Json, veil: Veil) -> Json:
    items = [
        item | {"links": [link for link in item["links"] if not veil.covers(link["id"])]}
        for item in veil.sift(job["items"])
    ]
    return job | {"items": items}
