from typing import Annotated

from cms import paths
from cms.cli import screen
from cms.cli.options import AsJson, Project
from cms.cli.parameters import Argument, Option
from cms.errors import UsageError
from cms.service.graph import exporting, formats


def graph(
    words: Annotated[
        list[str] | None,
        Argument(metavar="[X]", help="Only what is around this, as for `cms related`."),
    ] = None,
    depth: Annotated[
        int | None, Option("--depth", "-d", metavar="1-4", help="How many links from X.")
    ] = None,
    format: Annotated[
        str | None,
        Option("--format", "-f", metavar="FORMAT", help="json or graphml; else by the name."),
    ] = None,
    output: Annotated[
        str | None, Option("-o", "--output", metavar="FILE", help="Write it here.")
    ] = None,
    project: Project = None,
    limit: Annotated[
        int | None, Option("-n", "--limit", min=0, metavar="N", help="The most nodes.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Export the knowledge graph as JSON or GraphML."""
    output = None if output == "-" else output
    format = formats.format_for(format, output)
    if as_json and format != formats.JSON and output is None:
        raise UsageError("--json prints JSON alone. Give -o for the GraphML.")
    if depth is not None and not words:
        raise UsageError("--depth counts links from something. Name it: `cms graph X --depth 2`.")
    around = " ".join(words) if words else None
    found = exporting.graph(
        around, depth=1 if depth is None else depth, project=project, limit=limit
    )
    counts = {name: len(found[name]) for name in ("nodes", "edges")}
    if found["truncated"]:
        screen.note(f"The graph was cut at {screen.count(counts['nodes'], 'node')}.")
    if output is None:
        screen.print_bytes(formats.encoded(found, format))
        return
    exporting.write(found, path := paths.absolute(output), format)
    if as_json:
        screen.print_json(
            {"path": path, "format": format, "truncated": found["truncated"]} | counts
        )
    else:
        sizes = (
            f"{screen.count(counts['nodes'], 'node')} and {screen.count(counts['edges'], 'edge')}"
        )
        screen.line(f"Wrote {sizes} to {output}.")
