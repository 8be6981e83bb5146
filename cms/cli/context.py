from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Project
from cms.context.items import SHORT_ID
from cms.service import previewing
from cms.service.scope import Json


def context(
    prompt: Annotated[
        list[str] | None, typer.Argument(help="Without one, the briefing that opens a session.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say why each line was chosen or held back.")
    ] = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Show what the hook would inject for a prompt in this project."""
    found = previewing.context(
        " ".join(prompt) if prompt else None, project=project, explain=explain
    )
    if as_json:
        screen.print_json(found)
        return
    if found["text"]:
        screen.line(found["text"])
    else:
        screen.note(f"The hook would stay silent: {found['reason']}.")
    if explain:
        _explain("Chosen", found["items"])
        _explain("Held back", found["held_back"])


def _explain(title: str, items: list[Json]) -> None:
    if items:
        screen.line()
        screen.line((title, "bold"))
    for item in items:
        text = item["text"].removesuffix(f" [{item['id'][:SHORT_ID]}]")
        screen.line(screen.short_id(item["id"]), text, wrap=False)
        screen.line(" " * 10, (item["why"], "dim"), hang=10)
