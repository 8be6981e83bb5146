"""The options that several commands share."""

from typing import Annotated

from typer import Option

AsJson = Annotated[bool, Option("-j", "--json", help="Print one JSON value and nothing else.")]
Limit = Annotated[int, Option("-n", "--limit", min=0, metavar="N", help="The most to list.")]
Project = Annotated[
    str | None, Option("-p", "--project", metavar="PATH", help="A project's folder, or its name.")
]
Since = Annotated[
    str | None, Option(metavar="WHEN", help="Only from then on: 12h, 3d, 2w, 6mo or 2026-01-31.")
]
Everywhere = Annotated[bool, Option("--all", help="Those of every project.")]
Failed = Annotated[bool, Option("--failed", help="Only failed runs.")]
Branch = Annotated[str | None, Option(metavar="NAME", help="Only what happened on this branch.")]
