from typing import Annotated

from cms.cli import memory_screen, screen
from cms.cli.options import AsJson, Limit, Project
from cms.cli.parameters import Argument
from cms.service.code import files
from cms.service.scope import Json


def file(
    path: Annotated[str, Argument(help="It may have been moved or deleted.")],
    project: Project = None,
    limit: Limit = 10,
    as_json: AsJson = False,
) -> None:
    """Show a file's notes, rules, dependents and history, and who changed it and why."""
    found = files.file(path, project=project, limit=limit)
    for warning in found["warnings"]:
        screen.note(f"Warning: {warning}")
    if as_json:
        screen.print_json(found)
        return
    state = {None: "not on this machine", False: "not in this tree"}.get(found["exists"])
    about = [state, found["language"], found["parser"] != "none" and found["parser"], found["id"]]
    screen.line((found["path"], "bold"), (f"  {', '.join(filter(None, about))}", "dim"))
    _names("Was", found["former_paths"], limit)
    for rule in found["rules"]:
        screen.field("Rule", (f"{rule['kind']} {rule['path']}: ", "red"), rule["reason"])
    for lease in found["leases"]:
        screen.field(
            "Lease", (f"{lease['action']}, {lease['status']}: ", "yellow"), lease["reason"]
        )
    _names("Defines", [each["name"] for each in found["definitions"] if not each["scope"]], limit)
    _names("Imports", found["imports"], limit)
    _names("Dependents", found["dependents"], limit)
    parts = {"Notes": _note, "Attachments": _note, "History": _event, "Sessions": _session}
    for title, print_one in parts.items():
        if rows := found[title.lower()]:
            screen.line()
            screen.line((title, "bold"))
        for row in rows:
            print_one(row)


def _names(title: str, names: list[str], limit: int) -> None:
    if names:
        more = f" and {len(names) - limit:,} more" * (len(names) > limit)
        screen.field(title, ", ".join(names[:limit]), (more, "dim"))


def _note(note: Json) -> None:
    if note["type"] == "memory":
        memory_screen.entry(note)
        return
    state = f"stale, as {note['reason']}" if note["status"] == "stale" else note["status"]
    screen.line(screen.short_id(note["id"]), note["text"], (f"  {state}", "dim"), hang=10)


def _event(event: Json) -> None:
    screen.line(
        screen.short_id(event["commit"] or event["lease"] or event["session"] or ""),
        (f"{screen.local_time(event['time'])}  ", "dim"),
        (f"{event['event']:<10}", "blue"),
        f"from {event['from']}{': ' * bool(event['reason'])}" if event["from"] else "",
        event["reason"] or "",
        wrap=False,
    )


def _session(session: Json) -> None:
    screen.line(
        screen.short_id(session["id"]),
        (f"{screen.local_time(session['time'])}  ", "dim"),
        (f"{screen.count(session['edits'], 'edit'):<10}", "blue"),
        session["request"] or session["title"],
        wrap=False,
    )
