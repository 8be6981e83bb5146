"""Instincts, memories, their review, and tasks."""

from typing import Annotated, Literal

from pydantic import Field

from cms.service.erasing import requests
from cms.service.memory import browsing, deciding, relating, sifting, stacking
from cms.service.scope import Json
from cms.web.asked import Line, Lines, Query, Text
from cms.web.routing import Body, Name, Paging, Project, new_router

router = new_router("Memory")

Waiting = Literal["candidate", "stale", "quarantined"] | None
Revision = Annotated[int | None, Field(ge=1, description="Refuse if the memory is at another.")]


class Decision(Body):
    id: Name
    revision: Revision = None
    seen: Query | None = Field(None, description="Refuse if the instinct has another text.")

    def on(self) -> deciding.Seen:
        return deciding.Seen(self.id, self.revision, self.seen)


class Succession(Decision):
    text: Text
    kind: Name | None = None


class Forgetting(Decision):
    dry_run: bool = False


class Edit(Body):
    id: Name
    revision: Revision = None
    text: Text | None = None
    kind: Name | None = None
    on: Annotated[Line | None, Field(description="PATH or PATH:LINE; empty clears it.")] = None
    tags: Lines | None = None
    salience: Annotated[int | None, Field(ge=1, le=5)] = None
    project: Name | None = None


class Plan(Body):
    phases: Lines = Field([], description="Added to its phases.")
    checks: Lines = Field([], description="Added to its acceptance checks.")
    next: Lines = Field([], description="In place of its next actions.")


class NewTask(Plan):
    project: Name
    title: Text


class Which(Body):
    project: Name
    task: Name | None = Field(None, description="Its id, or words of its title; else the top one.")


class Step(Which, Plan):
    text: Line = ""
    phase_done: bool = False


class Block(Which):
    reason: Line


@router.get("/review")
def review(page: Paging, project: Project = None, query: Line = "", status: Waiting = None) -> Json:
    """What waits for a person, as `cms review`. `total` counts all of it, whatever the filters."""
    rows, total = sifting.queue(query, status=status, project=project)
    return page.of(rows) | {"total": total}


@router.get("/instincts")
def instincts(
    page: Paging,
    project: Project = None,
    query: Line = "",
    domain: Name = "all",
    status: Name | None = None,
) -> Json:
    """Active ones first, then by confidence. Each holds every word of `query`."""
    return page.of(sifting.instincts(query, domain=domain, status=status, project=project))


@router.get("/memories")
def memories(
    page: Paging,
    project: Project = None,
    query: Line = "",
    kind: Name | None = None,
    status: Name | None = None,
) -> Json:
    """The latest first, in any status unless one is given. Each holds every word of `query`."""
    rows = browsing.memories(
        words=query,
        kind=kind,
        status=status,
        every_status=True,
        project=project,
        everywhere=project is None,
        limit=page.reach,
    )
    return page.of([{"type": "memory"} | row for row in rows])


@router.get("/memories/wording")
def wording(id: Name) -> Json:
    """A memory's own words, to which no remark on code that has moved is added."""
    return browsing.as_stored(id)


@router.get("/related")
def related(id: Name) -> Json:
    """What a memory or an instinct replaces, contradicts, resembles and cites."""
    return relating.related(id)


@router.post("/review/promote")
def promote(decision: Decision) -> Json:
    """Vouch for a memory or an instinct. That also brings back one that was retired."""
    return deciding.promote(decision.on())


@router.post("/review/reject")
def reject(decision: Decision) -> Json:
    """Retire a memory or an instinct, so that it is offered no more."""
    return deciding.reject(decision.on())


@router.post("/review/supersede")
def supersede(decision: Succession) -> Json:
    """State a memory in place of another, or of an instinct, which is then rejected."""
    return deciding.supersede(decision.on(), decision.text, decision.kind)


@router.post("/memories/edit")
def edit(change: Edit) -> Json:
    """Change the fields that are given, as `cms memories edit`."""
    return {"type": "memory"} | browsing.edit(**change.model_dump())


@router.post("/forget")
def forget(decision: Forgetting) -> Json:
    """Erase a record for good, with what was derived from it. A dry run shows what would go."""
    return deciding.forget(decision.on(), dry_run=decision.dry_run)


@router.post("/snapshots/scrub")
def scrub_snapshots() -> Json:
    """Clear all that was forgotten from the snapshots that still hold it."""
    return {"snapshots": requests.scrub_snapshots()}


@router.get("/tasks")
def tasks(page: Paging, project: Project = None, query: Line = "", done: bool = False) -> Json:
    """Each project's stack from its top; with `done`, then the finished ones."""
    return page.of(sifting.tasks(query, with_done=done, project=project))


@router.post("/tasks/start")
def start(task: NewTask) -> Json:
    """Begin a task. The current one is parked beneath it."""
    return stacking.start(**task.model_dump())


@router.post("/tasks/step")
def step(step: Step) -> Json:
    """Note progress, complete the phase at hand, or add to the plan."""
    return stacking.step(**step.model_dump())


@router.post("/tasks/block")
def block(block: Block) -> Json:
    """Mark a task as blocked, until it is resumed."""
    return stacking.block(**block.model_dump())


@router.post("/tasks/park")
def park(which: Which) -> Json:
    """Set a task aside."""
    return stacking.park(**which.model_dump())


@router.post("/tasks/resume")
def resume(which: Which) -> Json:
    """Go back to a task, also one that is done. The current one is parked beneath it."""
    return stacking.resume(**which.model_dump())


@router.post("/tasks/done")
def done(which: Which) -> Json:
    """Finish a task, and return to the one that it interrupted."""
    return stacking.done(**which.model_dump())
