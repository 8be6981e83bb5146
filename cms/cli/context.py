from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Project
from cms.service import previewing


def context(
    prompt: Annotated[
        list[str] | None, typer.Argument(help="Without one, the briefing that opens a session.")
    ] = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Show what the hook would inject for a prompt in this project."""
    found = previewing.context(" ".join(prompt) if prompt else None, project=project)
    if as_json:
        screen.print_json(found)
    elif found["text"]:
        screen.line(found["text"])
    else:
        screen.note(f"The hook would stay silent: {found['reason']}.")
