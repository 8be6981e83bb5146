from typing import Annotated

import typer

from cms.cli import memory_screen, screen
from cms.cli.groups import ListByDefault
from cms.cli.options import AsJson, Limit, NextActions, Project
from cms.cli.parameters import Argument, Option
from cms.service.memory import stacking
from cms.service.scope import Json

task = typer.Typer(cls=ListByDefault, help="One stack for tasks and topics.")

_WHICH = "Its id, or words of its title; by default the current one."
Which = Annotated[list[str] | None, Argument(metavar="[TASK]", help=_WHICH)]
Other = Annotated[str | None, Option("--task", metavar="TASK", help=_WHICH)]
Phases = Annotated[
    list[str] | None, Option("--phase", metavar="TEXT", help="Add a phase to its plan.")
]
Checks = Annotated[
    list[str] | None, Option("--check", metavar="TEXT", help="Add an acceptance check.")
]
_STYLES = {"current": "green", "blocked": "red", "parked": "yellow"}


@task.command()
def start(
    title: Annotated[list[str] | None, Argument(help="What it is about.")] = None,
    plan: Annotated[
        str | None, Option(metavar="FILE", help="Take its plan from this Markdown file.")
    ] = None,
    phases: Phases = None,
    checks: Checks = None,
    next: NextActions = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Begin a task or a side topic. The current one is parked beneath it."""
    if plan:
        from cms.service.code.claims import read_text

        plan = read_text(plan)
    found = stacking.start(
        " ".join(title or ()),
        plan=plan or "",
        phases=phases or (),
        checks=checks or (),
        next=next or (),
        project=project,
    )
    _report(found, as_json)


@task.command()
def step(
    text: Annotated[list[str] | None, Argument(help="What was done.")] = None,
    phase_done: Annotated[
        bool, Option("--phase-done", help="It completes the phase at hand.")
    ] = False,
    phases: Phases = None,
    checks: Checks = None,
    next: NextActions = None,
    which: Other = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Note progress on the current task."""
    found = stacking.step(
        " ".join(text or ()),
        task=which,
        phase_done=phase_done,
        phases=phases or (),
        checks=checks or (),
        next=next or (),
        project=project,
    )
    _report(found, as_json)


@task.command()
def block(
    reason: Annotated[list[str], Argument(help="What it waits for.")],
    which: Other = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Mark the current task as blocked, until it is resumed."""
    _report(stacking.block(" ".join(reason), task=which, project=project), as_json)


@task.command()
def park(
    which: Which = None, next: NextActions = None, project: Project = None, as_json: AsJson = False
) -> None:
    """Set the current task aside."""
    _report(stacking.park(_joined(which), next=next or (), project=project), as_json)


@task.command()
def resume(
    which: Annotated[
        list[str] | None,
        Argument(metavar="[TASK]", help="By default the one that was set aside last."),
    ] = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Go back to a task. The current one is parked beneath it."""
    _report(stacking.resume(_joined(which), project=project), as_json)


@task.command()
def done(which: Which = None, project: Project = None, as_json: AsJson = False) -> None:
    """Finish the current task, and return to the one that it interrupted."""
    _report(stacking.done(_joined(which), project=project), as_json)


@task.command("list")
def list_(
    with_done: Annotated[bool, Option("--all", help="Also those that are done.")] = False,
    project: Project = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """Show the stack from its top. `list` can be left out."""
    rows = stacking.listed(with_done=with_done, project=project, limit=limit)
    if as_json:
        screen.print_json(rows)
        return
    for row in rows:
        _print(row)
    if not rows:
        screen.note("No task is open. `cms task start TITLE` begins one.")


def _joined(words: list[str] | None) -> str | None:
    return " ".join(words) if words else None


def _report(found: Json, as_json: bool) -> None:
    if as_json:
        screen.print_json(found)
        return
    for row in filter(None, (found, found.get("parked"), found.get("resumed"))):
        _print(row)


def _print(row: Json) -> None:
    state = (f"{row['state']:<9}", _STYLES.get(row["state"], "dim"))
    planned = ", an approved plan" * (row["source"] or "").startswith("plan:")
    about = (f"  {screen.age(row['time'])}{planned}", "dim")
    screen.line(screen.short_id(row["id"]), state, row["title"], about, hang=19)
    for name, text in memory_screen.plan_of(row, brief=row["state"] != "current"):
        screen.line(" " * 19, (f"{name:<12}", "dim"), text, hang=31)
