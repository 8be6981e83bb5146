from typing import Annotated

from cms.cli import screen
from cms.cli.options import AsJson, Project
from cms.cli.parameters import Argument, Option
from cms.service.scope import Json

# What was done to a file, and what a dry run would do.
_WORDS = {
    "created": ("Created", "Would create"),
    "added": ("Added the block to", "Would add the block to"),
    "updated": ("Updated the block in", "Would update the block in"),
    "removed": ("Removed the block from", "Would remove the block from"),
    "deleted": ("Deleted", "Would delete"),
    "unchanged": ("Up to date:", "Up to date:"),
}


def init(
    agents: Annotated[
        list[str] | None,
        Argument(
            metavar="[AGENT]...",
            help="claude, codex, gemini, cursor, copilot, aider, opencode, antigravity, kiro, all, "
            "or auto (the default): those that have files in the project.",
        ),
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Take the block out again.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the changes, and write nothing.")
    ] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Teach an agent to use cms, with a short marked block in its instruction file."""
    from cms.service.instructing import requests

    done = requests.init(agents or (), remove=remove, dry_run=dry_run, project=project)
    if as_json:
        screen.print_json(done)
        return
    for file in done["files"]:
        _print_file(file, dry_run)
    if not done["files"]:
        screen.line(f"There is no such block to remove in {done['project']}.")
    for warning in done["warnings"]:
        screen.note(warning)


def _print_file(file: Json, dry_run: bool) -> None:
    from cms.cli.beside_screen import print_diff

    link = f" (a link to {file['target']})" * bool(file["target"])
    readers = f"  for {', '.join(file['agents'])}" * bool(file["agents"])
    screen.line(
        f"{_WORDS[file['action']][dry_run]} ", (file["name"], "cyan"), link, (readers, "dim")
    )
    if dry_run:
        print_diff(file["diff"])
