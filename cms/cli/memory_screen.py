"""Print memories, in a list or one in full."""

from cms.cli import screen
from cms.service.scope import Json
from cms.text.strings import one_line

LISTED_CHARS = 300
_STATUS_STYLES = {"active": "green", "candidate": "yellow", "quarantined": "yellow", "stale": "red"}


def report(done: str, memory: Json) -> None:
    screen.line(f"{done} ", screen.short_id(memory["id"]), *_summary(memory))


def entry(memory: Json, *, whole: bool = False) -> None:
    screen.line(screen.short_id(memory["id"]), *_summary(memory, whole), hang=10)


def _summary(memory: Json, whole: bool = False) -> list[screen.Part]:
    text = memory["text"].partition("\n")[0] if memory.get("task") else memory["text"]
    attached = memory.get("attached") not in (None, memory["text"])
    facts = [attached and f"at {memory['attached']}", *reach(memory), *_tags(memory)]
    if memory["status"] != "active":
        facts.append(memory["status"] + f", as {memory['reason']}" * bool(memory["reason"]))
    return [
        (f"{kind(memory)}: ", "blue"),
        one_line(text, len(text) if whole else LISTED_CHARS),
        ("".join(f" · {fact}" for fact in facts if fact), "dim"),
    ]


def kind(memory: Json) -> str:
    if memory.get("type") == "instinct":
        return "instinct"
    name = "attachment" if memory.get("attached") else memory.get("slot") or memory["kind"]
    return str(name).replace("_", " ")


def place_of(memory: Json) -> list[str]:
    line = f":{memory['line']}" if memory.get("line") else ""
    return [f"on {memory['path']}{line}"] if memory.get("path") else []


def reach(memory: Json) -> list[str]:
    facts = [
        *place_of(memory),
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
        for name, text in plan_of(memory["task"]):
            screen.field(name, text)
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


def plan_of(task: Json, *, brief: bool = False) -> list[tuple[str, str]]:
    """Its lines, each with a label if it is the first of its kind."""
    phases = [f"[{'x' if each['done'] else ' '}] {each['title']}" for each in task["phases"]]
    parts = {"Phases": phases, "Done when": task["checks"], "Steps": task["steps"]}
    parts = {"Blocked by": [task["blocker"]] * bool(task["blocker"])} | ({} if brief else parts)
    parts["Next"] = task["next"] * (task["state"] != "done")
    return [
        ("" if place else name, text)
        for name, texts in parts.items()
        for place, text in enumerate(texts)
    ]


def fields(name: str, texts: list[str]) -> None:
    for place, text in enumerate(texts):
        screen.field("" if place else name, text)
