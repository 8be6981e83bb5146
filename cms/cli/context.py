from typing import Annotated

from cms.cli import screen
from cms.cli.options import AsJson, Exact, Project
from cms.cli.parameters import Argument, Option
from cms.context.items import SHORT_ID
from cms.service import previewing
from cms.service.scope import Json

Explain = Annotated[bool, Option("--explain", help="Say why each line was chosen or held back.")]
Role = Annotated[str, Option(metavar="TYPE", help="As this type of subagent gets it.")]


def context(
    prompt: Annotated[
        list[str] | None, Argument(help="Without one, the briefing that opens a session.")
    ] = None,
    role: Role = "",
    explain: Explain = False,
    exact: Exact = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Show what the hook would inject for a prompt here, and what meaning adds."""
    words = " ".join(prompt) if prompt else None
    found = previewing.context(words, project=project, explain=explain, role=role, exact=exact)
    _show(found, explain, as_json)


def brief(
    role: Role = "",
    explain: Explain = False,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Print the briefing that opens a session."""
    _show(previewing.context(project=project, explain=explain, role=role), explain, as_json)


def _show(found: Json, explain: bool, as_json: bool) -> None:
    if found["warning"]:
        screen.note(found["warning"])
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
