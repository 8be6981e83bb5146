from cms.cli import screen, unknown_project
from cms.cli.embed import summary
from cms.cli.options import AsJson, Client, Project
from cms.cli.telemetry import print_requests
from cms.service import overview
from cms.service.scope import Json

_VERDICT_STYLES = {"fine": "green", "long": "yellow", "too long": "red"}


def status(project: Project = None, agent: Client = None, as_json: AsJson = False) -> None:
    """Show what is stored, its size, the last sync, the hook's last day and sessions' health."""
    found = overview.status(project=project, agent=agent)
    unknown_project.remarked(project)
    if as_json:
        screen.print_json(found)
        return
    screen.field(
        "Sessions", f"{found['sessions']:,} in {screen.count(found['projects'], 'project')}"
    )
    for place, (name, each) in enumerate(found["agents"].items()):
        facts = screen.count(each["sessions"], "session"), screen.count(each["runs"], "run")
        screen.field("" if place else "Agents", f"{name}: {', '.join(facts)}")
    screen.field(
        "Runs",
        f"{found['runs']:,}, of which {found['failed_runs']:,} failed; ",
        screen.count(found["commands"], "distinct command"),
    )
    screen.field("Tool calls", f"{found['tool_calls']:,}")
    screen.field("Observations", f"{found['observations']:,}")
    contradicted = found["contradicted_instincts"]
    screen.field(
        "Instincts",
        f"{found['instincts']:,}, of which {found['active_instincts']:,} active",
        (f" and {contradicted:,} contradicted by the code" * bool(contradicted), "yellow"),
    )
    waiting = found["candidate_memories"]
    screen.field(
        "Memories",
        f"{found['memories']:,} active",
        (f", and {waiting:,} for `cms review`" * bool(waiting), "yellow"),
    )
    if found["documents"]:
        screen.field("Documents", f"{found['documents']:,}")
    if (meaning := found["meaning"])["enabled"]:
        screen.field(
            "Meaning", (meaning["problem"], "yellow") if meaning["problem"] else summary(meaning)
        )
    if found["sharing_notice"]:
        screen.field("Shared", (found["sharing_notice"], "yellow"))
    screen.field("Size", f"{screen.size(found['size_bytes'])} in {found['folder']}")
    if found["last_sync"]:
        skipped = f", {screen.count(found['skipped_lines'], 'line')} skipped" * bool(
            found["skipped_lines"]
        )
        files = screen.count(found["files"], "transcript")
        screen.field("Last sync", f"{screen.age(found['last_sync'])} ({files}{skipped})")
    else:
        screen.field("Last sync", ("never; run `cms install` or `cms sync`", "yellow"))
    print_requests(found["telemetry"], 24)
    _print_health(found["session_health"])


def _print_health(sessions: list[Json]) -> None:
    for place, each in enumerate(sessions):
        facts = (
            screen.count(each["messages"], "message"),
            screen.size(each["bytes"]),
            screen.count(each["compactions"], "compaction"),
        )
        screen.field(
            "" if place else "Health",
            screen.short_id(each["session"]),
            (each["verdict"], _VERDICT_STYLES[each["verdict"]]),
            f": {', '.join(facts)}",
            (f" · {screen.project_name(each['project'])}, {screen.age(each['time'])}", "dim"),
        )
    if advice := next((each["advice"] for each in sessions if each["advice"]), None):
        screen.field("", (advice, "yellow"))
