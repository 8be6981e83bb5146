"""The options that several commands share."""

from typing import Annotated

from cms.cli.parameters import Option

AsJson = Annotated[bool, Option("-j", "--json", help="Print one JSON value and nothing else.")]
Limit = Annotated[int, Option("-n", "--limit", min=0, metavar="N", help="The most to list.")]
Project = Annotated[
    str | None, Option("-p", "--project", metavar="PATH", help="A project's folder, or its name.")
]
Since = Annotated[
    str | None, Option(metavar="WHEN", help="Only from then on: 12h, 3d, 2w, 6mo or 2026-01-31.")
]
Everywhere = Annotated[bool, Option("--everywhere", help="In every project.")]
# For the commands that have no statuses to add, which is what --all means on the others.
EverywhereOrAll = Annotated[bool, Option("--everywhere", "--all", help="In every project.")]
NextActions = Annotated[
    list[str] | None,
    Option(
        "--next",
        metavar="TEXT",
        help="A next action, in place of the earlier ones; repeat it.",
    ),
]
Failed = Annotated[bool, Option("--failed", help="Only failed runs.")]
Branch = Annotated[str | None, Option(metavar="NAME", help="Only what happened on this branch.")]
Client = Annotated[
    str | None,
    Option("--agent", metavar="NAME", help="Only this agent's sessions: claude, codex or gemini."),
]
Strict = Annotated[bool, Option("--strict", help="Exit 1 if the memory audit finds anything.")]
Yes = Annotated[bool, Option("-y", "--yes", help="Do it without asking.")]

# What a memory is given, as it is stated or edited.
Kind = Annotated[
    str | None,
    Option(
        "-k",
        "--kind",
        metavar="KIND",
        help="note, decision, preference, constraint, guidance, claim, observation, "
        "architecture_note, resolved_blocker, risk, artifact, task, summary, work_session or "
        "message.",
    ),
]
Anchor = Annotated[
    str | None, Option("--on", metavar="PATH[:LINE]", help="It comes up with this file or folder.")
]
Tags = Annotated[
    list[str] | None,
    Option("--tag", "--tags", "-t", metavar="TAG", help="Repeat it, or use commas."),
]
Salience = Annotated[
    int | None,
    Option("--salience", "--importance", metavar="1-5", help="Its importance; 3 is usual."),
]
Severity = Annotated[
    str | None, Option(metavar="LEVEL", help="info, low, medium, high or critical.")
]
Confidence = Annotated[float | None, Option(metavar="0-1", help="How sure it is.")]
Evidence = Annotated[
    list[str] | None, Option(metavar="TEXT", help="An id, path, URL or words that back it.")
]
Expires = Annotated[
    str | None, Option(metavar="WHEN", help="It lapses then: 12h, 3d, 2w, 2027-01-31 or never.")
]
Exact = Annotated[bool, Option("--exact", help="Go by the words alone, and not by meaning.")]
