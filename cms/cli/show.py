from textwrap import indent
from typing import Annotated

from cms.cli import memory_screen, screen
from cms.cli.options import AsJson
from cms.cli.parameters import Argument, Option
from cms.context.items import SHORT_ID
from cms.service import showing
from cms.service.scope import Json
from cms.text.strings import one_line


def show(
    id: Annotated[str, Argument(help="From a search, a list or an injection; its start will do.")],
    limit: Annotated[
        int | None, Option("-n", "--limit", min=0, metavar="N", help="Entries of context.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Open a run, a message, an instinct, a memory, a document or a session in its context."""
    found = showing.show(id, limit=limit)
    if as_json:
        screen.print_json(found)
    elif found["type"] == "session":
        _session(found)
    elif found["type"] == "instinct":
        _instinct(found)
    elif found["type"] == "memory":
        memory_screen.in_full(found)
    elif found["type"] == "document":
        _document(found)
    else:
        _in_context(found)


def _place(found: Json) -> None:
    branch = found.get("branch")
    screen.field("Project", found["project"] or "?", (f" on {branch}" if branch else "", "dim"))


def _session(found: Json) -> None:
    screen.line((found["title"] or "Untitled session", "bold"))
    screen.field("Session", found["id"])
    _place(found)
    screen.field(
        "When", f"{screen.local_time(found['started'])} to {screen.local_time(found['ended'])}"
    )
    summary = {
        "Asked": found["asked"],
        "Changed": ", ".join(found["changed"]),
        "Milestones": "; ".join(found["milestones"]),
        "Ended": found["ending"],
    }
    for name, text in summary.items():
        if text:
            screen.field(name, text)
    screen.line()
    _entries(found["timeline"])
    if hidden := found["entries"] - len(found["timeline"]):
        screen.note(f"{hidden:,} more entries; `-n {found['entries']}` lists them all.")


def _instinct(found: Json) -> None:
    screen.line((found["text"], "bold"))
    screen.field("Project", found["project"] or screen.EVERYWHERE)
    status = f"{found['status']} in {found['domain']}, confidence {found['confidence']:.0%}"
    screen.field("Status", status, (f"; {found['reason']}" * bool(found["reason"]), "dim"))
    for claim in found["claims"]:
        screen.field("Claim", screen.verdict(claim["verdict"]), *screen.claim(claim))
    if found["superseded_by"]:
        screen.field("Replaced by", screen.short_id(found["superseded_by"]))
    if found["offered"]:
        offered = screen.count(found["offered"], "time")
        screen.field("Offered", f"{offered}, applied {screen.count(found['applied'], 'time')}")
    screen.field("Evidence", f"held in {screen.count(found['sessions'], 'session')}; newest first:")
    for each in found["evidence"]:
        screen.line(
            screen.short_id(each["run"]),
            (f"{screen.local_time(each['time'])}  ", "dim"),
            (f"{each['signal'].replace('_', ' '):<13} ", "green" if each["holds"] else "red"),
            (one_line(each["session_title"], 100), "dim"),
            wrap=False,
        )
    if found["status"] == "quarantined":
        short = found["id"][:SHORT_ID]
        screen.note(f"It is never injected until `cms instincts confirm {short}`.")


def _document(found: Json) -> None:
    screen.line((found["title"], "bold"))
    screen.field("Source", found.get("source") or found["path"])
    screen.field("Project", found["project"] or screen.EVERYWHERE)
    about = f"{screen.count(found['chunks'], 'chunk')}, changed {screen.age(found['time'])}"
    screen.field("Document", screen.short_id(found.get("document") or found["id"]), about)
    if found["memory"]:
        screen.field("Attached by", screen.short_id(found["memory"]))
    screen.line()
    if found["kind"] == "document":
        _chunks(found["contents"])
        if hidden := found["chunks"] - len(found["contents"]):
            screen.note(f"{hidden:,} more chunks; `-n {found['chunks']}` lists them all.")
        return
    screen.line(found["text"])
    if beside := found["before"] + found["after"]:
        screen.line()
        screen.line(("Around it:", "dim"))
        _chunks(beside)


def _chunks(chunks: list[Json]) -> None:
    for each in chunks:
        place = f"page {each['page']}" if each["page"] else f"line {each['line']}"
        heading = (each["heading"] or "").rpartition(" > ")[2]
        screen.line(
            screen.short_id(each["id"]),
            (f"{place:<10} ", "blue"),
            (heading and f"{heading}: ", "bold"),
            one_line(each["text"], 80),
            wrap=False,
        )


def _in_context(found: Json) -> None:
    screen.field("Session", screen.short_id(found["session"]), one_line(found["session_title"], 90))
    _place(found)
    by = f" by subagent {found['agent']}" if found["agent"] else ""
    screen.field("When", f"{screen.local_time(found['time'])}, {screen.age(found['time'])}{by}")
    screen.line()
    _entries(found["before"])
    screen.line()
    if found["type"] == "command":
        _run(found)
    else:
        screen.line(screen.short_id(found["id"]), (found.get("kind") or found["tool"], "bold"))
        _block("\n".join(filter(None, map(found.get, ("text", "detail", "output")))), "")
    screen.line()
    _entries(found["after"])


def _run(found: Json) -> None:
    screen.line(screen.short_id(found["id"]), (f"$ {found['command']}", "bold"))
    facts = [
        found["exit_code"] and f"exit code {found['exit_code']}",
        found["status"] not in ("ok", "error") and found["status"],
        found["description"],
        f"in {found['cwd']}",
        found["count"] > 1 and f"{found['count']} runs, last {screen.age(found['last_used'])}",
    ]
    about = "".join(f" · {fact}" for fact in facts if fact)
    screen.line(" " * 10, screen.outcome(found["outcome"]), (about, "dim"), hang=10)
    _block(found["output"], "dim")


def _block(text: str, style: str) -> None:
    if text:
        screen.line((indent(text, " " * 10), style))


def _entries(entries: list[Json]) -> None:
    for entry in entries:
        notable = entry["outcome"] and (entry["kind"] == "command" or entry["outcome"] != "passed")
        word, style = screen.outcome(entry["outcome"]) if notable else ("", "")
        screen.line(
            screen.short_id(entry["id"]),
            (f"{entry['kind']:<8} ", "blue"),
            (word and f"{word}: ", style),
            one_line(screen.joined(entry["text"]), screen.width()),
            wrap=False,
        )
