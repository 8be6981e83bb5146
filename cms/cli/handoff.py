from typing import Annotated

import typer

from cms.cli import screen
from cms.cli.options import AsJson, Project, Strict
from cms.cli.parameters import Option
from cms.service.memory import handing_off


def handoff(
    output: Annotated[
        str | None, Option("-o", "--output", metavar="FILE", help="Write it to this file.")
    ] = None,
    strict: Strict = False,
    project: Project = None,
    limit: Annotated[
        int, Option("-n", "--limit", min=0, metavar="N", help="The most in each section.")
    ] = 20,
    as_json: AsJson = False,
) -> None:
    """Write the Markdown packet with which another model or runtime can carry on."""
    output = None if output == "-" else output
    found = handing_off.handoff(output=output, strict=strict, project=project, limit=limit)
    if as_json:
        screen.print_json(found)
    else:
        screen.line(f"Wrote {found['path']}." if output else found["text"].rstrip("\n"))
        for each in found["audit"]:
            screen.note(f"{each['check']}: {each['id'][:8]}: {each['detail']}")
    raise typer.Exit(not found["ok"])
