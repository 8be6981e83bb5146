from typing import Annotated

from cms.cli import screen, unknown_project
from cms.cli.options import AsJson, Limit, Project
from cms.cli.parameters import Option
from cms.service import overview
from cms.service.scope import Json


def telemetry(
    hours: Annotated[float, Option(min=0, metavar="N", help="How far back to look.")] = 24,
    replay: Annotated[
        bool, Option("--replay", help="Show what cms would have spared your past sessions.")
    ] = False,
    project: Project = None,
    limit: Limit = 8,
    as_json: AsJson = False,
) -> None:
    """Show how often the hook speaks, how fast, and how much of what it says is used."""
    if replay:
        found = overview.replay(project=project, limit=limit)
    else:
        found = overview.telemetry(hours=hours, project=project)
    unknown_project.remarked(project)
    if as_json:
        screen.print_json(found)
    elif replay:
        _print_replay(found)
    else:
        print_requests(found, hours)
        _print_use(found)


def print_requests(found: Json, hours: float) -> None:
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


def _print_use(found: Json) -> None:
    if not found["offered"]:
        return
    endings = f"; {found['passed']:,} then passed, {found['failed']:,} failed" * bool(found["used"])
    screen.field("Lines", f"{found['offered']:,} offered, {_used(found)} used{endings}")
    for title in ("event", "domain"):
        screen.line()
        screen.line((f"{'By ' + title:<20}{'lines':>7}{'characters':>12}  used", "dim"))
        for name, row in found[f"by_{title}"].items():
            screen.line(f"{name:<20}{row['offered']:>7,}{row['chars']:>12,}  {_used(row)}")


def _used(row: Json) -> str:
    """Of the lines that name something to run or open, in sessions that have gone on."""
    judged = row["used"] + row["ignored"]
    return f"{row['used']:,} of {judged:,} ({row['used_share']:.0%})" if judged else "none yet"


def _print_replay(found: Json) -> None:
    screen.field(
        "Repeats",
        f"{screen.count(found['repeated_errors'], 'error')} met in an earlier session too",
    )
    if found["repeated_errors"]:
        screen.field("Beforehand", f"{found['warned']:,} would have been warned of")
        screen.field(
            "Afterwards",
            f"{found['offered']:,} would have had a fix: {found['right']:,} the one that worked, "
            f"{found['wrong']:,} a wrong one, {found['untried']:,} one that was not tried",
        )
    for row in found["failures"]:
        screen.line(
            screen.short_id(row["run"]),
            f"{row['repeats']:>3} × ",
            row["fix"] or (f'"{row["error"]}"; no fix to offer', "dim"),
            (
                f"  {screen.project_name(row['project'])}, warned of {row['warned']}"
                * bool(row["fix"]),
                "dim",
            ),
            hang=16,
        )
    screen.line()
    again = screen.count(found["rediscoveries"], "time")
    screen.field(
        "Found again", f"{again}, a session ran, was told or tripped over what cms knew by then"
    )
    for row in found["rediscovered"]:
        screen.line(screen.short_id(row["id"]), f"{row['again']:>3} × ", row["text"], hang=16)
