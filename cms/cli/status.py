from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Project
from cms.service import overview
from cms.service.scope import Json


def status(project: Project = None, as_json: AsJson = False) -> None:
    """Show what is stored, its size, the last sync and the hook's last day."""
    found = overview.status(project=project)
    if as_json:
        screen.print_json(found)
        return
    screen.field(
        "Sessions", f"{found['sessions']:,} in {screen.count(found['projects'], 'project')}"
    )
    screen.field(
        "Runs",
        f"{found['runs']:,}, of which {found['failed_runs']:,} failed; ",
        screen.count(found["commands"], "distinct command"),
    )
    screen.field("Tool calls", f"{found['tool_calls']:,}")
    screen.field("Observations", f"{found['observations']:,}")
    screen.field(
        "Instincts", f"{found['instincts']:,}, of which {found['active_instincts']:,} active"
    )
    screen.field("Size", f"{screen.size(found['size_bytes'])} in {found['folder']}")
    if found["last_sync"]:
        skipped = f", {screen.count(found['skipped_lines'], 'line')} skipped" * bool(
            found["skipped_lines"]
        )
        files = screen.count(found["files"], "transcript")
        screen.field("Last sync", f"{screen.age(found['last_sync'])} ({files}{skipped})")
    else:
        screen.field("Last sync", ("never; run `cms install` or `cms sync`", "yellow"))
    _print_telemetry(found["telemetry"], 24)


def telemetry(
    hours: Annotated[float, typer.Option(min=0, metavar="N", help="How far back to look.")] = 24,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Show how often the hook speaks and how long it takes, from process start."""
    found = overview.telemetry(hours=hours, project=project)
    if as_json:
        screen.print_json(found)
    else:
        _print_telemetry(found, hours)


def _print_telemetry(found: Json, hours: float) -> None:
    requests = f"{screen.count(found['requests'], 'request')} in the last {hours:g} h"
    if not found["requests"]:
        screen.field("Hook", requests)
        return
    screen.field(
        "Hook", f"{requests}, {found['hit_rate']:.0%} answered, {found['chars']:,} characters"
    )
    screen.field(
        "Latency", ", ".join(f"{p} {found[f'{p}_ms']:.0f} ms" for p in ("p50", "p90", "p99"))
    )
    late = f", {found['delivered_late']:,} delivered late" * bool(found["timeouts"])
    screen.field("Timeouts", f"{found['timeouts']:,}{late}")
