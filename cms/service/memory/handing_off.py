"""Gather what another model or runtime needs to carry on with a project."""

import sqlite3
from contextlib import closing

from cms import clock, paths
from cms.beliefs.lifecycle import USERS_WORDS
from cms.code.claims.places import present
from cms.code.guard.places import Site
from cms.code.guard.rules import Rules
from cms.code.index.tree import open_tree
from cms.context import briefing, hints
from cms.context.items import hint_item
from cms.errors import no_project
from cms.memory import packet, records, tasks
from cms.memory.wording import speaker
from cms.service import freshness, reading, verdicts
from cms.service.memory import auditing, views
from cms.service.memory.access import Home, home_of
from cms.service.outputs import write_output
from cms.service.scope import Json
from cms.service.sessions import TITLE
from cms.store import generated
from cms.store.checkouts import branch_at
from cms.store.git import ask_git
from cms.store.identity import project_folder
from cms.text import triggers
from cms.text.clean import clean

SESSIONS = 3
GIT_LINE_CAP = 200


def handoff(
    *, output: str | None = None, strict: bool = False, project: str | None = None, limit: int = 20
) -> Json:
    """`limit` is for each section. With `strict`, `ok` is false if the audit finds anything."""
    with reading.opened() as db:
        home = home_of(db, project)
        if not (home.project or home.root):
            raise no_project()
        if home.root:
            freshness.freshen(db, home.root)
        text = packet.render(_gather(db, home), limit)
        findings = auditing.audit(db, home.project, home.root or None) if strict else []
        if output:
            output = paths.absolute(output)
            write_output(db, output, text.encode(errors="replace"), generated.HANDOFF)
    return {"text": text, "path": output, "ok": not findings, "audit": findings}


def _gather(db: sqlite3.Connection, home: Home) -> packet.Packet:
    now, branch = clock.now(), branch_at(home.root)
    active = list(
        records.select(
            db,
            """project IN (?, 0) AND status = 'active' AND kind != 'task' AND role = ''
           AND branch IN ('', ?) ORDER BY salience DESC, at DESC""",
            home.project,
            branch,
        )
    )
    checked = zip(active, views.shown(db, active, home.root), strict=True)
    rules = Rules().all if home.root else []
    return packet.Packet(
        folder=home.root or project_folder(db, home.project),
        time=clock.iso(now),
        branch=branch,
        commit=_git(home.root, "log", "-1", "--format=%h %s")[:1] if home.root else [],
        uncommitted=_git(home.root, "status", "--short") if home.root else [],
        tasks=tasks.stack(db, home.project, now),
        memories=[row | {"speaker": speaker(memory)} for memory, row in checked],
        instincts=verdicts.checked(db, _instincts(db, home.project, now), home.root or None),
        sessions=_sessions(db, home),
        rules=[rule.as_json() for rule in rules if Site(home.root).has(rule)],
    )


def _git(root: str, *arguments: str) -> list[str]:
    lines = (ask_git(root, "-c", "core.quotePath=false", *arguments) or "").splitlines()
    return [clean(line, GIT_LINE_CAP) for line in lines[: packet.MAX_UNCOMMITTED + 1]]


def _instincts(db: sqlite3.Connection, project: int, now: int) -> list[Json]:
    """Those that a briefing would draw on."""
    events = [*map(triggers.in_briefing, (*USERS_WORDS, "recipe", "fix"))]
    standing = hints.triggered(db, project, events, briefing.CANDIDATES)
    overruled = {hint.key for hint in hints.triggered(db, project, [triggers.OVERRULED])}
    best, further = briefing.commands([hint for hint in standing if hint.kind == "recipe"])
    others = [hint for hint in standing if hint.kind != "recipe" and hint.key not in overruled]
    items = [hint_item(hint, now, "", in_briefing=True) for hint in (*others, *best, *further)]
    return [
        {"id": item.id, "kind": item.hint and item.hint.kind, "text": item.text, "status": "active"}
        for item in items
    ]


def _sessions(db: sqlite3.Connection, home: Home) -> list[Json]:
    """With the files that they changed under today's names."""
    rows = db.execute(
        f"""SELECT id, {TITLE} AS title, branch, changed, ending, ended_at
            FROM sessions WHERE project = ? AND changed != '' ORDER BY ended_at DESC
            LIMIT {SESSIONS}""",
        (home.project,),
    )
    found = [dict(row) | {"time": clock.iso(row["ended_at"])} for row in rows]
    if home.root:
        with closing(open_tree(home.root, db, home.project)) as tree:
            for each in found:
                names = (present(path, tree) or path for path in each["changed"].splitlines())
                each["changed"] = "\n".join(dict.fromkeys(names))
    return found
