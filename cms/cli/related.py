from typing import Annotated

from cms.cli import screen
from cms.cli.options import AsJson, Limit, Project
from cms.cli.parameters import Argument
from cms.service.graph import relating
from cms.service.scope import Json

_TAKEN = {
    "words": "by its words",
    "spelling": "the nearest spelling",
    "search": "the best search hit for these words",
}
_COUNTED = {"edit": "edit", "run": "run", "install": "install", "text": "mention"}
_WORTH_SAYING = {"words": "in other words", "spelling": "misspelt", "anchor": "anchored"}


def related(
    words: Annotated[
        list[str],
        Argument(metavar="X", help="A path, a symbol, an id, a package, a command or words."),
    ],
    project: Project = None,
    limit: Limit = 10,
    as_json: AsJson = False,
) -> None:
    """Show what is known around a file, a symbol or a decision."""
    found = relating.related(query := " ".join(words), project=project, limit=limit)
    if as_json:
        screen.print_json(found)
        return
    if not (subject := found["subject"]):
        elsewhere = "" if found["project"] else " This folder is no project; -p selects one."
        screen.note(f"Nothing here is known as {query!r}.{elsewhere}")
        return
    screen.line(*_parts(subject, "bold", _TAKEN.get(subject["how"], "")), wrap=False)
    for group in found["groups"]:
        screen.line()
        shown = len(group["items"])
        more = f"  {shown} of {group['total']:,}; -n lists more" * (shown < group["total"])
        screen.line((group["label"].capitalize(), "bold"), (more, "dim"))
        for item in group["items"]:
            screen.line("  ", *_parts(item, "", *_link(item)), hang=12)
    if not found["groups"]:
        screen.note("Nothing is linked to it.")
    if found["alternatives"]:
        screen.line()
        screen.line(("It may also mean", "bold"))
        for each in found["alternatives"]:
            named = _parts(each, "") if "time" in each else [(each["id"], "cyan")]
            screen.line("  ", *named, wrap=False)


def _parts(node: Json, style: str, *remarks: str) -> list[screen.Part]:
    is_item = "time" in node
    status = node.get("status") not in (None, "active") and node["status"]
    place = ":".join(str(each) for each in (node["path"], node.get("line")) if each)
    facts = [
        node["type"] != "file" and place,
        node.get("page") and f"page {node['page']}",
        node.get("heading"),
        node.get("exists") is False and "gone",
        node.get("branch") and f"branch {node['branch']}",
        node.get("role") and f"for {node['role']}",
        status and status + f", as {node.get('reason')}" * bool(node.get("reason")),
        node["type"] == "session" and node["time"] and screen.age(node["time"]),
        *remarks,
    ]
    verdict = node.get("verdict") if node.get("verdict") in ("verified", "moved", "refuted") else ""
    kind = (node.get("kind") or node["type"]).replace("_", " ")
    return [
        screen.short_id(node.get("chunk") or node["id"]) if is_item else (f"{kind:<10}", "blue"),
        (f"{kind}: " * is_item, "blue"),
        (node["text"] or "(no title)", style),
        (f" · {verdict}", screen.VERDICT_STYLES[verdict]) if verdict else "",
        ("".join(f" · {fact}" for fact in facts if fact), "dim"),
    ]


def _link(item: Json) -> list[str]:
    how, via = item["how"], (item["via"] or "").partition(":")[2].rpartition("::")[2]
    is_counted = how in _COUNTED and (item["type"] == "session" or how == "edit")
    return [
        screen.count(item["count"], _COUNTED[how]) if is_counted else _WORTH_SAYING.get(how, ""),
        f"via {via}" if via and via not in item["text"] else "",
    ]
