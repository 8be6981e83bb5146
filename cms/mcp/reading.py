"""The tools that change no memory. A docstring here is what the model is told of its tool."""

from typing import Annotated, Literal

from pydantic import Field

from cms.errors import CmsError, UsageError
from cms.mcp import shapes
from cms.mcp.answers import NOTICE, page, picked
from cms.mcp.arguments import MAX_LIMIT, Limit, Project
from cms.mcp.errors import REMEDIES
from cms.memory.graph.nodes import NAMED
from cms.service import previewing, recent, searching, showing
from cms.service.code import claims
from cms.service.code.withholding import Veil
from cms.service.graph import relating
from cms.service.scope import Json

PAGE_CHARS = 5000
CONCEPT_WORDS = 4
SHORTEST_WORD = 4
_UNSHOWN = "call_id command revision salience decision file"
_SEVERITY = ("refuted", "moved", "uncheckable", "verified")


def recall(
    query: str,
    type: Literal[
        "all", "memory", "instinct", "command", "observation", "document", "session"
    ] = "all",
    since: Annotated[str, Field(description="3d, 2w or 2026-01-31")] = "",
    failed: Annotated[bool, Field(description="Only failed commands")] = False,
    branch: str = "",
    agent: Annotated[str, Field(description="claude, codex or gemini")] = "",
    exact: Annotated[bool, Field(description="By words, not meaning")] = False,
    everywhere: Annotated[bool, Field(description="In every project")] = False,
    limit: Limit = 8,
    project: Project = "",
) -> Json:
    """Search memories, learned fixes, documents and the history of every agent's sessions
    (commands, errors, conversations). Use it before redoing work or when an error looks familiar.
    Best first; do not rely on a hit that is stale, superseded or refuted."""
    if not query.strip():
        raise UsageError("Give `query` some words, a command, a path or an error message.")
    veil = Veil(project or None)
    result = searching.search(
        query,
        type=type,
        project=None if everywhere else project or ".",
        limit=min(limit, MAX_LIMIT),
        since=since or None,
        failed=failed,
        branch=branch or None,
        agent=agent or None,
        exact=exact,
    )
    hits = [
        shapes.hit(hit, result.matched_words, with_project=everywhere)
        for hit in veil.sift(result.hits)
    ]
    if not hits:
        wider = " `everywhere` searches every project." * (not everywhere)
        wider += " `type` memory also finds what is unreviewed or retired." * (type == "all")
        reason = "No history is known here." if result.reason.endswith(" for ..") else result.reason
        return {"hits": [], "reason": reason + wider}
    remarks = {"corrections": result.corrections, "warning": result.warning}
    return {"notice": NOTICE, "hits": hits} | remarks


def build_context(
    query: Annotated[str, Field(description="The task at hand")] = "",
    role: Annotated[str, Field(description="A type of subagent")] = "",
    project: Project = "",
) -> Json:
    """The few remembered lines that bear on a task, checked against the code. Without a query,
    the project's briefing. Call it when work begins, unless a cms-memory block has come already."""
    found = previewing.context(query.strip() or None, project=project or None, role=role)
    items = list(map(shapes.context_line, found["items"]))
    if not items:
        reason = found["reason"] or "nothing that was learned here bears on it"
        return {"reason": f"{REMEDIES.reworded(reason)}. `recall` searches more widely."}
    return {"notice": NOTICE, "items": items, "warning": found["warning"]}


def find_related_code(
    query: Annotated[str, Field(description="A symbol, a path, an id or a concept")],
    limit: Limit = 5,
    project: Project = "",
) -> Json:
    """Memories and code around a symbol, path or concept: decisions and notes on it, where it is
    defined, what it depends on, what needs it, and the sessions that changed it."""
    veil = Veil(project or None)
    if not query.strip().isidentifier():  # a bare word is a name
        veil.refuse_path(query)
    found = relating.related(query, project=project or None, limit=min(limit, MAX_LIMIT))
    veil = Veil(found["project"])  # an id leads to its own project
    if not found["subject"] or veil.hides(found["subject"]):
        return _near(query, limit, project)
    groups = [
        {"relation": group["label"], "total": group["total"], "items": list(map(shapes.node, kept))}
        for group in found["groups"]
        if (kept := veil.sift(group["items"]))
    ]
    return {
        "notice": NOTICE,
        "subject": shapes.node(found["subject"]),
        "groups": groups,
        "alternatives": list(map(shapes.node, veil.sift(found["alternatives"]))),
    }


def get_recent_project_state(limit: Limit = 5, project: Project = "") -> Json:
    """Where the project stands: its objective, open blockers, tasks, and the latest summaries,
    decisions, risks and sessions. Use it to pick up earlier work."""
    veil = Veil(project or None)
    found = recent.project_state(project=project or None, limit=min(limit, MAX_LIMIT))
    tasks = {name: list(map(shapes.task, found[name])) for name in ("blockers", "tasks")}
    memories = {
        name: list(map(shapes.memory, veil.sift(found[name])))
        for name in ("summaries", "decisions", "risks")
    }
    sessions = {"sessions": list(map(shapes.session, found["sessions"]))}
    about = picked(found, "project objective summary")
    return {"notice": NOTICE} | about | tasks | memories | sessions


def show(
    id: str,
    offset: Annotated[int, Field(ge=0, description="An earlier answer's next_offset")] = 0,
) -> Json:
    """Open an id in full: a memory, a fix with its evidence, a command with its output and what
    happened around it, a document or a session."""
    if id.partition(":")[0] in NAMED:
        raise UsageError("That id names code or a command. Give it to `find_related_code`.")
    veil = Veil(None)
    found = showing.show(id)
    veil.refuse(found)
    found = {name: v for name, v in found.items() if name not in _UNSHOWN.split()}
    for name in ("before", "after", "timeline", "contents"):
        found[name] = list(map(shapes.entry, found.get(name, ())))
    for name in ("parts", "attachments"):
        found[name] = list(map(shapes.memory, veil.sift(found.get(name, ()))))
    found["claims"] = list(map(shapes.finding, found.get("claims", ())))
    paged = max(("text", "output", "detail"), key=lambda name: len(found.get(name) or ""))
    whole = found[paged] or ""
    if offset > len(whole):
        raise CmsError(f"Its {paged} has only {len(whole):,} characters. Give a smaller `offset`.")
    found[paged] = page(whole, offset, PAGE_CHARS)
    end = offset + len(found[paged])
    return {"notice": NOTICE} | found | {"next_offset": end if end < len(whole) else None}


def fact_check(text: str, project: Project = "") -> Json:
    """Check the paths, symbols and scripts that a text names against the working tree. Each claim
    is verified, moved, refuted or uncheckable. Use it on a plan, a summary or an old note."""
    found = claims.fact_check(text, project=project or None)
    if not found:
        reason = "It makes no claim about the code: no path, placed name or script."
        return {"findings": [], "reason": reason}
    found.sort(key=lambda each: _SEVERITY.index(each["verdict"]))  # a cut takes the verified first
    counts = {name: sum(each["verdict"] == name for each in found) or None for name in _SEVERITY}
    return counts | {"findings": list(map(shapes.finding, found))}


def _near(concept: str, limit: int, project: str) -> Json:
    """For words that name no one thing: the code that each of them names, and the best hits."""
    veil, words = Veil(project or None), concept.split()
    longest = sorted(dict.fromkeys(words), key=len, reverse=True)[:CONCEPT_WORDS]
    named = [
        relating.related(word, project=project or None, limit=0)["subject"]
        for word in longest
        if len(words) > 1 and len(word) >= SHORTEST_WORD
    ]
    code = {each["id"]: each for each in named if each and each["type"] in NAMED}
    return {
        "notice": NOTICE,
        "reason": "No one thing is known by that name.",
        "alternatives": list(map(shapes.node, veil.sift(code.values()))),
        "hits": recall(concept, limit=limit, project=project)["hits"],
    }


TOOLS = (recall, build_context, find_related_code, get_recent_project_state, show, fact_check)
