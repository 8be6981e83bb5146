from typing import Annotated

from cms.beliefs.upkeep import DECAY_DAYS
from cms.cli import screen, unknown_project
from cms.cli.instincts import print_by_project
from cms.cli.options import AsJson, Project
from cms.cli.parameters import Option
from cms.service import steering
from cms.service.scope import Json

DryRun = Annotated[bool, Option("--dry-run", help="Show what would change; change nothing.")]
SHOWN = 20


def decay(
    days: Annotated[
        int, Option(min=1, metavar="N", help="Days of the project's work without use.")
    ] = DECAY_DAYS,
    dry_run: DryRun = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Weaken the instincts that have gone unused. This also runs by itself, once a day."""
    found = steering.decay(days=days, project=project, dry_run=dry_run)
    unknown_project.remarked(project)
    _print(found, "Would weaken" if dry_run else "Weakened", as_json)


def prune(dry_run: DryRun = False, project: Project = None, as_json: AsJson = False) -> None:
    """Remove instincts under 15 % that were never applied. This also runs by itself."""
    found = steering.prune(project=project, dry_run=dry_run)
    unknown_project.remarked(project)
    _print(found, "Would remove" if dry_run else "Removed", as_json)


def _print(found: Json, done: str, as_json: bool) -> None:
    if as_json:
        screen.print_json(found)
        return
    instincts = found["instincts"]
    print_by_project(instincts[:SHOWN])
    more = f"; these are the strongest {SHOWN}, and -j lists all" * (len(instincts) > SHOWN)
    screen.line(f"{done} {screen.count(len(instincts), 'instinct')}{more}.")
