"""A project's status page, whose length is bounded, and the index."""

from collections.abc import Iterator

from cms.beliefs.lifecycle import DOMAINS
from cms.context.items import SHORT_ID
from cms.memory import records, tasks
from cms.memory.records import CURRENT, Memory
from cms.service.vault.days import day_link
from cms.service.vault.entries import (
    facts,
    instinct_line,
    memory_line,
    section,
    session_title,
)
from cms.service.vault.lists import TOPICS, domain_title
from cms.service.vault.markup import code, inline
from cms.service.vault.registry import HOME
from cms.service.vault.sources import INDEX, Link, Page, Project, Store, day_of
from cms.text.strings import count

LISTED = 5  # in each of nine sections, which keeps a status page under 100 lines


def status(project: Project) -> Iterator[Page]:
    page = project.page("status", lambda link: "\n".join(_status(project, link)))
    page.project = None  # or it would link to itself
    yield page


def _status(project: Project, link: Link) -> list[str]:
    def stated(condition: str) -> list[str]:
        return [memory_line(each, link) for each in _active(project, condition)]

    def mined(condition: str) -> list[str]:
        return list(map(instinct_line, project.instincts(condition)[:LISTED]))

    stack = tasks.stack(project.db, project.n, now=0)  # the sync has retired what has expired
    proven = "status = 'active' AND kind"
    sections = {
        "Objective": stated("kind = 'summary' AND slot != ''"),
        "Open tasks": [memory_line(each, link) for each in stack[:LISTED]],
        "Next": _next_actions(stack),
        "Latest work": stated("kind = 'work_session'")[:2],
        "Latest sessions": _sessions(project, link),
        "Decisions": stated("kind = 'decision'")
        + mined(f"status IN {records.LIVE} AND kind = 'decision'"),
        "Preferences and constraints": stated("kind IN ('constraint', 'preference', 'guidance')")
        + mined(f"{proven} IN ('rule', 'fact')"),
        "Known issues": stated("kind = 'risk'") + mined(f"{proven} = 'fix'"),
        "Commands that work": mined(f"{proven} = 'recipe'"),
    }
    topics = [*(topic.name for topic in TOPICS), "sessions"]
    pages = [_if_there(link, project.page_id(name), name.capitalize()) for name in topics]
    lines = [f"# {inline(project.name)}", "", facts(code(project.folder), *_extent(project)), ""]
    lines += [facts(*pages, link(INDEX, "Index"))]
    return lines + [
        line for name, found in sections.items() for line in section(name, found[:LISTED])
    ]


def _active(project: Project, condition: str) -> Iterator[Memory]:
    order = f"ORDER BY slot, salience DESC, created_at DESC, id LIMIT {LISTED}"
    query = f"project = ? AND status = 'active' AND {condition} {order}"
    return records.select(project.db, query, project.n)


def _next_actions(stack: list[Memory]) -> list[str]:
    if not stack or (task := tasks.task_of(stack[0])).state != CURRENT:
        return []
    actions = task.next or [phase.title for phase in task.phases if not phase.done]
    return [f"- {facts(inline(each), code(stack[0].id[:SHORT_ID]))}" for each in actions]


def _sessions(project: Project, link: Link) -> list[str]:
    rows = project.db.execute(
        f"""SELECT * FROM sessions WHERE project = ? AND started_at
            AND title || asked || changed != '' ORDER BY ended_at DESC, id LIMIT {LISTED}""",
        (project.n,),
    )
    return [
        "- "
        + facts(
            session_title(row),
            day_link(project, day_of(row["started_at"]), link),
            code(row["id"][:SHORT_ID]),
        )
        for row in rows
    ]


def _extent(project: Project) -> list[str]:
    found = []
    if sessions := sum(map(len, project.days.values())):
        first, last = min(project.days), max(project.days)
        span = f"on {first}" if first == last else f"from {first} to {last}"
        found.append(f"{count(sessions, 'session')} {span}")
    return found + [count(sum(project.kinds.values()), "memory")] * bool(project.kinds)


def _if_there(link: Link, id: str, label: str) -> str:
    return found if (found := link(id, label)) != label else ""


def index(store: Store) -> Iterator[Page]:
    def body(link: Link) -> str:
        own, *projects = store.projects
        projects.sort(key=lambda each: max(each.days, default="9"), reverse=True)
        domains = (_if_there(link, f"rules-{each}", domain_title(each)) for each in sorted(DOMAINS))
        personal = _if_there(link, own.page_id("memories"), "Personal memories")
        lines = [
            "# Memory",
            "",
            "cms writes these pages from what your coding sessions showed and what was stated.",
            "To change a memory, follow its id to its note and edit that. Other pages are not read "
            "back, and `cms show ID` opens the source of any entry.",
            *section("Projects", (f"- {facts(p.link(link), *_extent(p))}" for p in projects)),
            *section("In every project", [f"- {personal}"] * bool(personal)),
            *section("Learned rules", (f"- {each}" for each in domains if each)),
        ]
        return "\n".join(lines)

    yield Page(INDEX, f"{HOME}/Memory index", {"kind": "index"}, body)
