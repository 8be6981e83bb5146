"""State a memory, or attach a file or an address."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing

from cms import clock
from cms.code.claims.claim import MOVED, REFUTED, VERIFIED, pack
from cms.context.kin import kin_of
from cms.errors import CmsError, UsageError, check_choice, no_project
from cms.memory import records, stating
from cms.memory.limits import tidy
from cms.memory.records import EVERYWHERE, LIVE, USER, Memory
from cms.service.ids import resolve
from cms.service.memory import views
from cms.service.memory.access import Home, acting, find_memory, home_of, writing
from cms.service.scope import Json, moment
from cms.store import database
from cms.store.checkouts import branch_at
from cms.text.strings import MARK

SCOPES = ("user", "project", "branch", "role")
LAST_MOMENT = 200 * 365 * clock.DAY
# A replacement keeps these, unless it is given its own.
_INHERITED = "project branch role path line line_mark tags salience severity slot".split()


def remember(
    text: str,
    *,
    kind: str | None = None,
    on: str | None = None,
    propose: bool = False,
    replaces: str | None = None,
    revision: int | None = None,
    tags: Sequence[str] = (),
    salience: int | None = None,
    severity: str | None = None,
    confidence: float | None = None,
    evidence: Sequence[str] = (),
    expires: str | None = None,
    scope: str | None = None,
    branch: str | None = None,
    role: str | None = None,
    project: str | None = None,
) -> Json:
    """`merged` says that it was there already; `similar` lists what it resembles or opposes.

    The memory that it `replaces` must still be at `revision`, if that is given.
    """
    act = acting()
    with database.opened() as db:
        home = Home(EVERYWHERE, "") if scope == "user" else home_of(db, project, create=True)
        memory = stating.draft(act, home.project, kind or "note", text)
        ousts_an_instinct = bool(replaces) and resolve(db, replaces or "")[0] == "instincts"
        if ousts_an_instinct and (propose or act.by != USER):
            raise CmsError(f"{replaces} is an instinct. Only a person, outright, can replace one.")
        if replaces and not ousts_an_instinct:
            _succeed(memory, find_memory(db, replaces), keeps_kind=kind is None)
        if scope or project or on:
            memory.project = home.project
        _narrow(memory, home, scope, branch, role)
        if on:
            from cms.service.memory.anchoring import anchor

            anchor(memory, on, home, project)
        memory.tags, memory.evidence = split_tags(tags) or memory.tags, list(evidence)
        memory.salience = memory.salience if salience is None else salience
        memory.confidence = memory.confidence if confidence is None else confidence
        memory.severity, memory.expires_at = severity or memory.severity, expiry(expires, act.now)
        if propose:
            memory.status, memory.reason = "candidate", "it was proposed"
        found = store(db, memory, home, act, revision)
    if replaces and ousts_an_instinct:
        from cms.service import steering

        steering.reject(replaces)
    if not memory.project and scope != "user" and not replaces:
        found["warnings"].append("This folder is no project, so it holds in every project.")
    return found


def _succeed(memory: Memory, old: Memory, *, keeps_kind: bool) -> None:
    if old.status not in LIVE:
        heir = f" by {old.superseded_by[:8]}" * bool(old.superseded_by)
        raise CmsError(f"{old.id[:8]} is {old.status}{heir} already, so it cannot be replaced.")
    for name in _INHERITED:
        setattr(memory, name, getattr(old, name))
    memory.replaces = old.id
    if keeps_kind:
        memory.kind, memory.task = old.kind, old.task


def _narrow(
    memory: Memory, home: Home, scope: str | None, branch: str | None, role: str | None
) -> None:
    check_choice("scope", scope, SCOPES)
    if scope:
        memory.branch = memory.role = ""
    if scope == "role" and not role:
        raise UsageError("Name the role, a type of subagent, with --role.")
    if scope == "project" and not home.project:
        raise no_project()
    if scope == "branch" and not branch:
        branch = branch_at(home.root)
        if branch in ("", "HEAD"):
            raise CmsError("No branch is checked out here. Name one with --branch.")
    memory.branch, memory.role = branch or memory.branch, role or memory.role


def split_tags(given: Sequence[str]) -> list[str]:
    return [tag for each in given for tag in each.split(",") if tag.strip()]


def expiry(given: str | None, now: int) -> int:
    if given is None or given.strip().lower() == "never":
        return 0
    return min(max(moment(given, now, ahead=True) or 0, 1), LAST_MOMENT)


def store(
    db: sqlite3.Connection, memory: Memory, home: Home, act: stating.Act, seen: int | None = None
) -> Json:
    """Save a draft, and say what there is to say of it. `seen` is its predecessor's revision."""
    marks = memory.text.count(MARK)
    tidy(memory)
    if memory.project == home.project:
        prepare_tree(db, home, [memory])
    with writing(db):
        if memory.replaces and seen is not None:
            stating.refuse_changed(find_memory(db, memory.replaces), seen)
        stored = stating.state(db, memory, act)
    found = views.shown(db, [stored], home.root)[0]
    merged = stored.id != memory.id
    kin = kin_of(db, stored) if stored.is_plain and not merged else []
    similar = [dict(zip(("relation", "type", "id", "text"), each, strict=True)) for each in kin]
    warnings = [
        f"{claim['claim']} is {claim['verdict']}: {claim['reason']}."
        for claim in found["claims"]
        if claim["verdict"] in (REFUTED, MOVED)
    ]
    if memory.text.count(MARK) > marks:
        warnings.append(f"What looks like a secret was replaced with {MARK}.")
    return found | {"merged": merged, "similar": similar, "warnings": warnings}


def prepare_tree(db: sqlite3.Connection, home: Home, memories: list[Memory]) -> None:
    """Index the tree, unless the hook could verify these claims with the index as it is."""
    claims = pack([claim for memory in memories for claim in records.claims_of(memory)])
    if not (claims and home.root and os.path.isdir(home.root)):
        return
    from cms.context.grounding import Ground

    ground = Ground(db, home.project, home.root)
    with closing(ground.tree):
        if ground.tree.index and all(f.verdict == VERIFIED for f in ground.findings(claims)):
            return
    from cms.service.indexing import refresh

    with database.unless_locked(db):
        refresh(db, home.root)
