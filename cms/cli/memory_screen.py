"""Print memories, in a list or one in full."""

from cms.cli import screen
from cms.service.scope import Json
from cms.text.strings import one_line

LISTED_CHARS = 300
_STATUS_STYLES = {"active": "green", "candidate": "yellow", "quarantined": "yellow", "stale": "red"}


def report(done: str, memory: Json) -> None:
    screen.line(f"{done} ", screen.short_id(memory["id"]), *_summary(memory))


def entry(memory: Json) -> None:
    screen.line(screen.short_id(memory["id"]), *_summary(memory), hang=10)


def _summary(memory: Json) -> list[screen.Part]:
    text = memory["text"].partition("\n")[0] if memory.get("task") else memory["text"]
    attached = memory.get("attached") not in (None, memory["text"])
    facts = [attached and f"at {memory['attached']}", *reach(memory), *_tags(memory)]
    if memory["status"] != "active":
        facts.append(memory["status"] + f", as {memory['reason']}" * bool(memory["reason"]))
    return [
        (f"{kind(memory)}: ", "blue"),
        one_line(text, LISTED_CHARS),
        ("".join(f" · {fact}" for fact in facts if fact), "dim"),
    ]


def kind(memory: Json) -> str:
    name = "attachment" if memory.get("attached") else memory.get("slot") or memory["kind"]
    return str(name).replace("_", " ")


def reach(memory: Json) -> list[str]:
    line = f":{memory['line']}" if memory.get("line") else ""
    facts = [
        memory.get("path") and f"on {memory['path']}{line}",
        memory.get("branch") and f"branch {memory['branch']}",
        memory.get("role") and f"for {memory['role']}",
        memory["project"] is None and "every project",
    ]
    return [fact for fact in facts if fact]


def _tags(memory: Json) -> list[str]:
    return [" ".join(f"#{tag}" for tag in memory.get("tags", ()))]


def in_full(memory: Json) -> None:
    screen.line((memory["text"], "bold"))
    screen.field(
        "Memory", memory["id"], (f"  {kind(memory)}, revision {memory['revision']}", "dim")
    )
    where = ", ".join(fact for fact in reach(memory) if fact != "every project")
    screen.field("Project", memory["project"] or screen.EVERYWHERE, (f"  {where}", "dim"))
    screen.field(
        "Status",
        (memory["status"], _STATUS_STYLES.get(memory["status"], "dim")),
        f", salience {memory['salience']}, confidence {memory['confidence']:.0%}",
        f", severity {memory['severity']}" * bool(memory["severity"]),
        (f"; {memory['reason']}" * bool(memory["reason"]), "dim"),
    )
    author = f" ({memory['author']})" * bool(memory["author"])
    source = f"; source: {memory['source']}" * bool(memory["source"])
    screen.field(
        "Stated", f"{screen.age(memory['created'])} by {memory['stated_by']}{author}{source}"
    )
    single = {
        "Tags": ", ".join(memory["tags"]),
        "Points to": memory["attached"],
        "Expires": memory["expires"] and screen.local_time(memory["expires"]),
        "Belongs to": memory["parent"],
        "Replaces": memory["replaces"],
        "Replaced by": memory["superseded_by"],
        "Offered": memory.get("offered") and screen.count(memory["offered"], "time"),
    }
    for name, text in single.items():
        if text:
            screen.field(name, text)
    for claim in memory["claims"]:
        screen.field("Claim", screen.verdict(claim["verdict"]), *screen.claim(claim))
    fields("Evidence", memory["evidence"])
    if memory["task"]:
        screen.field("State", memory["task"]["state"])
        plan(memory["task"])
    if log := memory["log"]:
        fields("Task", [log["task"]] * bool(log["task"]))
        fields("Files", log["files"])
        fields("Next", log["next"])
    for part in (*memory["attachments"], *memory["parts"]):
        screen.field("With it", screen.short_id(part["id"]), *_summary(part))
    for change in memory["history"]:
        was = f"; it was: {one_line(change['was'], LISTED_CHARS)}" if change["was"] else ""
        when = screen.local_time(change["time"])
        screen.field("History", (f"{when}  ", "dim"), f"{change['change']} by {change['by']}{was}")


def plan(task: Json) -> None:
    fields("Blocked by", [task["blocker"]] * bool(task["blocker"]))
    fields(
        "Phases", [f"[{'x' if each['done'] else ' '}] {each['title']}" for each in task["phases"]]
    )
    fields("Done when", task["checks"])
    fields("Steps", task["steps"])
    fields("Next", task["next"])


def fields(name: str, texts: list[str]) -> None:
    for place, text in enumerate(texts):
        screen.field("" if place else name, text)
