from typing import Annotated, Literal

import typer

from cms.cli import beside_screen, screen
from cms.cli.options import AsJson
from cms.cli.sync import print_report, progress_shown
from cms.service import setup
from cms.service.scope import Json

Scope = Annotated[
    Literal["user", "project"] | None,
    typer.Option(help="Your settings for every project (the default), or one project's."),
]
Folder = Annotated[
    str | None,
    typer.Option(
        "-p", "--project", metavar="PATH", help="That project's folder; implies its scope."
    ),
]
Mode = Annotated[
    Literal["bootstrap", "augment", "audit"] | None,
    typer.Option(help="With `audit`, import what CLAUDE.md and its kin say, as candidates."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change and make none.")]


def install(
    scope: Scope = None,
    project: Folder = None,
    mode: Mode = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Add the hooks to Claude Code's settings and read your history."""
    with progress_shown(quiet=as_json) as on_progress:
        report = setup.install(
            scope, project=project, mode=mode, dry_run=dry_run, on_progress=on_progress
        )
    if as_json:
        screen.print_json(report)
        return
    _print_change(report, "Added the hooks to", "The hooks are already in")
    if not dry_run:
        print_report(report["sync"])
    beside_screen.print_findings(report["existing_memory"])
    if dry_run:
        return
    found = report["status"]
    if not found["sessions"]:
        screen.line("There is no history yet. cms will learn from your next Claude Code session.")
        return
    sessions, projects, runs = (
        screen.count(found[f"{n}s"], n) for n in ("session", "project", "run")
    )
    proven = screen.count(found["active_instincts"], "proven command")
    screen.line(f"Found {sessions} in {projects}, with {runs} and {proven}.")
    for busy in found["busiest_projects"]:
        screen.line(f"{busy['sessions']:>6}  ", (busy["path"], "dim"))
    screen.line(("Your next Claude Code session starts with its project's memory.", "green"))
    screen.line("Try `cms context` in a project, or `cms search WORDS` anywhere.")


def uninstall(
    scope: Scope = None, project: Folder = None, dry_run: DryRun = False, as_json: AsJson = False
) -> None:
    """Take the hooks out of Claude Code's settings. The memory stays."""
    report = setup.uninstall(scope, project=project, dry_run=dry_run)
    if as_json:
        screen.print_json(report)
        return
    _print_change(report, "Took the hooks out of", "There are no hooks of cms in")
    if report["changed"] and not dry_run:
        screen.line(
            f"Your memory stays in {report['data_folder']}; delete that folder to erase it."
        )


def _print_change(report: Json, changed: str, unchanged: str) -> None:
    if not report["changed"]:
        screen.line(f"{unchanged} {report['path']}.")
    elif report["dry_run"]:
        beside_screen.print_diff(report["diff"])
        screen.line(f"Dry run: {report['path']} is unchanged.")
    else:
        screen.line(f"{changed} {report['path']}.")
        if report["backup"]:
            screen.line((f"The earlier file is kept as {report['backup']}.", "dim"))
    for warning in report["warnings"]:
        screen.line((warning, "yellow"))
