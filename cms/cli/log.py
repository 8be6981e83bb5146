from typing import Annotated

from cms.cli import memory_screen, screen
from cms.cli.options import AsJson, Limit, NextActions, Project
from cms.cli.parameters import Argument, Option
from cms.errors import UsageError


def log(
    summary: Annotated[
        list[str] | None, Argument(help="What was done. Without it, the log is listed.")
    ] = None,
    task: Annotated[
        str | None,
        Option(metavar="TEXT", help="What it was for; by default the current task."),
    ] = None,
    decisions: Annotated[
        list[str] | None, Option("--decision", metavar="TEXT", help="One that was made.")
    ] = None,
    blockers: Annotated[
        list[str] | None,
        Option("--resolved-blocker", "--blocker", metavar="TEXT", help="With its solution."),
    ] = None,
    files: Annotated[
        list[str] | None, Option("--file", metavar="PATH", help="One that was changed.")
    ] = None,
    next: NextActions = None,
    project: Project = None,
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """Log a stretch of work. Its decisions and resolved blockers become memories."""
    if not summary:
        if task or decisions or blockers or files or next:
            raise UsageError("Give a summary of the work too.")
        _list(project, limit, as_json)
        return
    from cms.service.memory import worklog

    found = worklog.log_work(
        " ".join(summary),
        task=task,
        decisions=decisions or (),
        blockers=blockers or (),
        files=files or (),
        next=next or (),
        project=project,
    )
    if as_json:
        screen.print_json(found)
        return
    for row in (found, *found["parts"]):
        memory_screen.entry(row)


def _list(project: str | None, limit: int, as_json: bool) -> None:
    from cms.service.memory import browsing

    rows = browsing.memories(kind="work_session", project=project, limit=limit)
    if as_json:
        screen.print_json(rows)
        return
    for row in rows:
        task = f"{row['log']['task']}: " if row["log"] and row["log"]["task"] else ""
        when = (f"{screen.local_time(row['created'])}  ", "dim")
        screen.line(screen.short_id(row["id"]), when, (task, "blue"), row["text"], hang=28)
    if not rows:
        screen.note("No work is logged here. `cms log SUMMARY` logs some.")
