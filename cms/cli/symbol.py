from typing import Annotated

from cms.cli import screen
from cms.cli.options import AsJson, Limit, Project
from cms.cli.parameters import Argument
from cms.service.code import symbols
from cms.service.scope import Json


def symbol(
    name: Annotated[
        str,
        Argument(metavar="NAME|PATH:LINE", help="Such as Cart.total, or shop/cart.py:42."),
    ],
    project: Project = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """Show where a name is defined and used."""
    found = symbols.symbol(name, project=project, limit=limit)
    for warning in found["warnings"]:
        screen.note(f"Warning: {warning}")
    if as_json:
        screen.print_json(found)
        return
    if not found["name"]:
        screen.note(f"No definition holds {name}.")
    elif not found["definitions"]:
        screen.note(f"Nothing here defines {name}.")
    for each in found["definitions"]:
        whole = ".".join(filter(None, (each["scope"], each["name"])))
        remarks = [
            each["kind"],
            "exported" * each["exported"],
            "by regex" * (each["parser"] == "regex"),
        ]
        screen.line((whole, "bold"), (f"  {', '.join(filter(None, remarks))}", "dim"))
        _print_places([each])
    if found["users"]:
        screen.line(("Used in", "bold"))
        _print_places(found["users"])
    if found["more"]:
        screen.note(f"These are the first {limit}; -n lists more.")


def _print_places(rows: list[Json]) -> None:
    places = [f"{row['path']}:{row['line']}" for row in rows]
    width = min(max(map(len, places)), 50)
    for place, row in zip(places, rows, strict=True):
        screen.line((f"  {place:<{width}}  ", "cyan"), row["code"] or "", wrap=False)
