from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Limit, Project
from cms.cli.parameters import Argument, Option
from cms.service.scope import Json
from cms.service.vault import keeping


def vault(
    folder: Annotated[
        str | None, Argument(metavar="[DIR]", help="A new folder, or a vault of your own.")
    ] = None,
    off: Annotated[bool, Option("--off", help="Stop keeping it current. The files stay.")] = False,
    project: Project = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """Keep an Obsidian vault of the memory. With no DIR, refresh it and say where it is."""
    if off and project is not None:
        raise typer.BadParameter("--off takes no project.")
    if off:
        report = keeping.turn_off(folder, on_wait=_waiting)
    else:
        report = keeping.keep(folder, project=project, limit=limit, on_wait=_waiting)
    if as_json:
        screen.print_json(report)
    else:
        _print(report)
    if not report["ok"]:
        raise typer.Exit(1)


def _waiting() -> None:
    screen.note("Waiting for the sync that is running.")


def _print(report: Json) -> None:
    if report["folder"]:
        pages, notes = screen.count(report["pages"], "page"), screen.count(report["notes"], "note")
        changes = [f"{report[name]:,} {name}" for name in ("written", "removed") if report[name]]
        screen.field("Vault", report["folder"])
        screen.field("Holds", f"{pages} and {notes}, of {report['project'] or 'every project'}")
        screen.field("Files", ", ".join(changes) or "none had to change")
        if report["index"]:
            screen.field("Start at", report["index"])
    else:
        screen.line("No vault is being kept. `cms vault DIR` sets one.")
    if report["read_back"]:
        screen.field("Read back", ", ".join(id[:8] for id in report["read_back"]))
    for folder in report["former"]:
        screen.field("Earlier", folder, ("  left as it is, but for what you forget", "dim"))
    for problem in report["problems"]:
        screen.field("Left as is", problem["path"], (f"  {problem['reason']}", "yellow"))
    if left := report["problem_count"] - len(report["problems"]):
        screen.note(f"{left:,} more are left as they are. -n lists them.")
    if report["problems"]:
        screen.note("Mend such a file, or keep what you typed elsewhere and delete it.")
    for message in (*report["errors"], *report["warnings"]):
        screen.note(message)
