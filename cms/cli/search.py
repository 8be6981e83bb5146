from typing import Annotated, Literal

from cms.cli import screen, unknown_project
from cms.cli.options import AsJson, Branch, Client, Exact, Failed, Limit, Project, Since
from cms.cli.parameters import Argument, Option
from cms.service import searching
from cms.service.scope import Json

INDENT = " " * 10


def search(
    query: Annotated[list[str], Argument(help="Any text. Put -- before one that starts with -.")],
    type: Annotated[
        Literal["command", "observation", "instinct", "memory", "document", "session", "all"],
        Option(
            "-t",
            "--type",
            metavar="TYPE",
            help="command, observation, instinct, memory, document, session or all.",
        ),
    ] = "all",
    project: Project = None,
    limit: Limit = 20,
    since: Since = None,
    failed: Failed = False,
    branch: Branch = None,
    agent: Client = None,
    exact: Exact = False,
    as_json: AsJson = False,
) -> None:
    """Search commands, conversations, instincts, memories, documents and sessions."""
    result = searching.search(
        " ".join(query),
        type=type,
        project=project,
        limit=limit,
        since=since,
        failed=failed,
        branch=branch,
        exact=exact,
        agent=agent,
    )
    if result.warning:
        screen.note(result.warning)
    is_unknown = not result.hits and unknown_project.remarked(project)
    if as_json:
        screen.print_json(result.hits)
        return
    if not result.hits:
        if not is_unknown:
            screen.note(result.reason)
        return
    for typed, meant in result.corrections.items():
        screen.note(f'Read "{typed}" as "{meant}".')
    for hit in result.hits:
        print_hit(hit, result.matched_words)


def print_hit(hit: Json, matched: set[str]) -> None:
    from cms.search.snippets import matching_words, snippet

    def highlighted(text: str, style: str) -> list[screen.Part]:
        segments = snippet(text, matched, screen.width() - len(INDENT) - 4)
        return [(part, "bold yellow" if match else style) for part, match in segments]

    text = (
        ["$ ", *highlighted(screen.joined(hit["text"]), "")]
        if hit["type"] == "command"
        else highlighted(hit["text"], "")
    )
    screen.line(screen.short_id(hit["id"]), *text, wrap=False)
    is_document = hit["type"] == "document"  # its context is its heading, which is cited below
    elsewhere = matching_words(hit["context"], matched) - matching_words(hit["text"], matched)
    if elsewhere and not is_document:
        screen.line(INDENT, *highlighted(screen.joined(hit["context"]), "dim"), wrap=False)
    general = (hit["status"] or is_document) and hit["project"] is None
    facts = [
        screen.EVERYWHERE if general else screen.project_name(hit["project"]),
        screen.age(hit["time"]),
    ]
    if hit["type"] == "command":
        label = screen.outcome(hit["outcome"])
        runs = screen.count(hit["count"], "run")
        facts.append(f"{hit['passes']} of {runs} passed" if hit["count"] > 1 else runs)
    elif hit["type"] == "instinct":
        label = (f"{hit['status']} instinct", "magenta")
        facts.append(screen.count(hit["count"], "session"))
        facts.append(hit.get("reason", ""))
    elif hit["type"] == "memory":
        label = (f"{hit['status']} {hit['kind'].replace('_', ' ')}", "magenta")
        facts.append(hit.get("reason", ""))
    elif is_document:
        label = (hit["source"], "blue")
    else:
        label = ((hit["kind"] or "session").replace("_", " "), "blue")
    if hit["likeness"] and not elsewhere and not matching_words(hit["text"], matched):
        facts.append("by meaning alone")
    screen.line(INDENT, label, ("".join(f" · {fact}" for fact in facts if fact), "dim"), wrap=False)
