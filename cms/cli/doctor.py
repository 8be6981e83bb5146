from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Project
from cms.cli.parameters import Option
from cms.service import care
from cms.service.installing.doctor import diagnose

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


def doctor(
    repair: Annotated[
        bool, Option("--repair", help="First mend a damaged database, and sync.")
    ] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Check the whole chain, from transcripts to hooks, and say how to mend it."""
    report = diagnose(project=project, repair=repair)
    if as_json:
        screen.print_json(report)
    else:
        for step in report["repaired"]:
            screen.line(step)
        for check in report["checks"]:
            status = check["status"]
            screen.line(
                (f"{status:<9}", _STYLES[status]), f"{check['name']:<14}", check["detail"], hang=23
            )
            if check["remedy"]:
                screen.line(" " * 23, (check["remedy"], "bold"), hang=23)
    raise typer.Exit(0 if report["ok"] else 1)


def integrity(as_json: AsJson = False) -> None:
    """Check the database and its full-text index."""
    report = care.check_integrity()
    if as_json:
        screen.print_json(report)
    elif report["ok"]:
        screen.line(("ok", "green"), ": the tables and the full-text index are sound.")
    else:
        for problem in report["problems"]:
            screen.line(("failed", "red"), f": {problem}")
        screen.line("`cms doctor --repair` mends it, and deletes nothing.")
    raise typer.Exit(0 if report["ok"] else 1)
