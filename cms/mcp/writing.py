"""The tools that write. A docstring here is what the model is told of its tool."""

from typing import Annotated, Literal

from pydantic import Field, WithJsonSchema

from cms.errors import UsageError
from cms.mcp import shapes
from cms.mcp.answers import NOTICE, first, picked
from cms.mcp.arguments import MAX_LIMIT, NextActions, Project, Texts
from cms.memory.records import SEVERITIES
from cms.service.code import changing
from cms.service.code.withholding import Veil
from cms.service.graph import jobs
from cms.service.memory import remembering, stacking, worklog
from cms.service.scope import Json
from cms.settings import MEMORY_KINDS
from cms.text.strings import one_line

LISTED_DEPENDENTS = 10
_HELD = "It is not offered to any agent until the user approves it with `cms review`."


def remember(
    content: str,
    kind: Annotated[str, Field(json_schema_extra={"enum": list(MEMORY_KINDS)})] = "",
    on: Annotated[str, Field(description="PATH or PATH:LINE that it should come up with")] = "",
    replaces: Annotated[str, Field(description="The id of a memory that it supersedes")] = "",
    tags: Texts = (),
    evidence: Annotated[Texts, Field(description="Ids, paths or URLs that back it")] = (),
    expires: Annotated[str, Field(description="3d, 2w or 2027-01-31")] = "",
    scope: Annotated[str, Field(json_schema_extra={"enum": list(remembering.SCOPES)})] = "",
    branch: Annotated[str, Field(description="Only on this branch")] = "",
    role: Annotated[str, Field(description="Only for this type of subagent")] = "",
    salience: Annotated[int, Field(description="1-5; 3 is usual")] = 0,
    severity: Annotated[str, Field(json_schema_extra={"enum": list(SEVERITIES)})] = "",
    confidence: Annotated[
        float | None, WithJsonSchema({"type": "number"}), Field(description="0-1")
    ] = None,
    propose: Annotated[bool, Field(description="Hold it for the user's review")] = False,
    project: Project = "",
) -> Json:
    """Store one thing that a later session needs and the code does not say: a decision with its
    reason, a trap, a blocker's solution. A rule for agents waits for the user's review."""
    veil = Veil(project or None)
    veil.refuse_path(on)
    found = remembering.remember(
        content,
        kind=kind or None,
        on=on or None,
        replaces=replaces or None,
        tags=tags,
        evidence=evidence,
        expires=expires or None,
        scope=scope or None,
        branch=branch or None,
        role=role or None,
        salience=salience or None,
        severity=severity or None,
        confidence=confidence,
        propose=propose,
        project=project or None,
    )
    return picked(found, "id kind status reason verdict scope replaces similar") | {
        "text": one_line(found["text"], shapes.TEXT_CHARS),
        "merged": found["merged"] or None,
        "warnings": found["warnings"] + [_HELD] * (found["status"] == "candidate"),
    }


def log_work_session(
    summary: str,
    decisions: Texts = (),
    resolved_blockers: Annotated[Texts, Field(description="Each with its solution")] = (),
    files: Texts = (),
    next: NextActions = (),
    task: Annotated[str, Field(description="Its title; by default the current one")] = "",
    project: Project = "",
) -> Json:
    """Log a stretch of work before stopping or handing off. Decisions and resolved blockers
    become memories of their own. For a blocker that is still open, use `task`."""
    veil = Veil(project or None)
    found = worklog.log_work(
        summary,
        task=task or None,
        decisions=decisions,
        blockers=resolved_blockers,
        files=files,
        next=next,
        project=project or None,
    )
    parts = [picked(part, "id kind status reason verdict") for part in veil.sift(found["parts"])]
    return picked(found, "id kind") | {"task": found["log"]["task"], "parts": parts}


def contextualize(
    count: Annotated[int, Field(ge=1, description="Of the newest unlinked memories")] = 1,
    id: Annotated[str, Field(description="This memory or document instead")] = "",
    wait: bool = True,
    job_id: Annotated[str, Field(description="Only report on this job")] = "",
    project: Project = "",
) -> Json:
    """Link memories to the files, symbols and packages that they mention, so that
    find_related_code finds them. Without `wait` it returns a job_id at once."""
    if sum((count > 1, bool(id), bool(job_id))) > 1:
        raise UsageError("Give only one of `count`, `id` and `job_id`.")
    veil, folder = Veil(project or None), project or None
    if job_id:
        job = jobs.status(job_id, project=folder)
    else:
        job = jobs.contextualize(count, id=id or None, project=folder, wait=wait)
    items = [
        picked(item, "id text result error")
        | {"links": [link["id"] for link in item["links"] if not veil.covers(link["id"])]}
        for item in veil.sift(job["items"])
    ]
    return picked(job, "job_id status error total linked") | {"items": items}


def task(
    action: Literal["start", "step", "block", "park", "resume", "done", "list"],
    text: Annotated[str, Field(description="start: title; step: what was done; block: why")] = "",
    id: Annotated[str, Field(description="By default the current task")] = "",
    next: NextActions = (),
    phases: Annotated[Texts, Field(description="Added to its plan")] = (),
    checks: Annotated[Texts, Field(description="Added to its acceptance checks")] = (),
    phase_done: bool = False,
    project: Project = "",
) -> Json:
    """One stack of tasks and topics that outlives the session. `start` parks the current task,
    and `done` returns to it. `block` records an open blocker, until `resume`."""
    given: Json = {"text": text, "id": id, "next": next, "phases": phases, "checks": checks}
    given["phase_done"] = phase_done
    _refuse_unused(action, given, _TASK_ARGUMENTS.get(action, "id"))
    which, folder = id or None, project or None
    match action:
        case "list":
            found = stacking.listed(project=folder, limit=MAX_LIMIT)
            return {"notice": NOTICE, "count": len(found), "tasks": list(map(shapes.task, found))}
        case "start":
            row = stacking.start(text, phases=phases, checks=checks, next=next, project=folder)
        case "step":
            row = stacking.step(
                text,
                task=which,
                phase_done=phase_done,
                phases=phases,
                checks=checks,
                next=next,
                project=folder,
            )
        case "block":
            row = stacking.block(text, task=which, project=folder)
        case "park":
            row = stacking.park(which, next=next, project=folder)
        case "resume":
            row = stacking.resume(which, project=folder)
        case "done":
            row = stacking.done(which, project=folder)
    others = {name: shapes.task(row[name]) for name in ("parked", "resumed") if row.get(name)}
    return shapes.task(row) | others


def change(
    action: Literal["edit", "create", "move", "delete", "done", "abandon", "list"],
    path: Annotated[str, Field(description="For done and abandon, also a lease's id")] = "",
    reason: str = "",
    destination: Annotated[str, Field(description="For move")] = "",
    project: Project = "",
) -> Json:
    """Announce a change to a file, with the reason, and get its notes and warnings. Close the
    lease with `done` or `abandon`. If it is pending, the path is protected: stop and ask the
    user, who alone can approve."""
    given = {"path": path, "reason": reason, "destination": destination}
    _refuse_unused(action, given, _CHANGE_ARGUMENTS.get(action, "path reason"))
    folder = project or None
    if action == "list":
        leases = changing.list_leases(project=folder, limit=MAX_LIMIT)
        return {"count": len(leases), "leases": list(map(shapes.lease, leases))}
    if action in ("done", "abandon"):
        found = changing.close(path or None, done=action == "done", reason=reason, project=folder)
        return shapes.lease(found) | picked(found, "warnings")
    for name in ("path", "reason", *["destination"] * (action == "move")):
        if not given[name].strip():
            raise UsageError(f"`{action}` needs a `{name}`.")
    veil = Veil(folder)
    found = changing.announce(action, path, reason, destination=destination, project=folder)
    notes = list(map(shapes.memory, veil.sift(found["notes"] + found["attachments"])))
    dependents = [each for each in found["dependents"] if not veil.covers(each)]
    listed = {"notes": notes, "dependents": first(dependents, LISTED_DEPENDENTS)}
    return shapes.lease(found) | picked(found, "warnings") | listed | {"notice": notes and NOTICE}


def _refuse_unused(action: str, given: Json, used: str) -> None:
    """What an action would drop is refused, so that nothing is lost unnoticed."""
    if unused := [name for name, value in given.items() if value and name not in used.split()]:
        takes = ", ".join(used.split()) or "nothing else"
        raise UsageError(f"`{action}` has no use for {', '.join(unused)}. It takes {takes}.")


_TASK_ARGUMENTS = {
    "start": "text next phases checks",
    "step": "text id next phases checks phase_done",
    "block": "text id",
    "park": "id next",
    "list": "",
}
_CHANGE_ARGUMENTS = {"move": "path reason destination", "list": ""}

TOOLS = (remember, log_work_session, contextualize, task, change)
