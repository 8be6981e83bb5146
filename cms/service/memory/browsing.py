"""List memories, and edit one."""

import sqlite3
from collections.abc import Iterator, Sequence
from copy import deepcopy

from cms import clock
from cms.beliefs.lifecycle import STATUSES
from cms.errors import check_choice
from cms.memory import records, stating
from cms.memory.records import KINDS, LIVE, Memory
from cms.service import verdicts
from cms.service.memory import views
from cms.service.memory.access import Home, acting, find_memory, home_of, writing
from cms.service.memory.remembering import expiry, prepare_tree, split_tags
from cms.service.scope import Json, row_limit
from cms.store import database
from cms.text.strings import valid_unicode

PAGE = 500  # claims are checked a page at a time, until the list is full


def memories(
    query: str = "",
    *,
    words: str = "",
    kind: str | None = None,
    tags: Sequence[str] = (),
    status: str | None = None,
    salience: int = 1,
    every_status: bool = False,
    project: str | None = None,
    everywhere: bool = False,
    limit: int = 50,
) -> list[Json]:
    """The project's and the user's own: the latest first, or the best matches of a query.

    `words` only narrow the list, and leave its order alone.
    """
    check_choice("kind", kind, KINDS)
    check_choice("status", status, STATUSES)
    wanted = [status] if status else STATUSES if every_status else ["active"]
    # A stale or an expired one is stored as live.
    stored = {*wanted, *LIVE} if {"stale", "retired"}.intersection(wanted) else wanted
    tagged = {valid_unicode(tag).strip().lower() for tag in split_tags(tags)}
    found: list[Json] = []
    with database.opened() as db:
        home = Home(0, "") if everywhere else home_of(db, project)
        chosen = None if everywhere else home.project
        for page in _matches(db, query, chosen) if query.strip() else _latest(db, chosen, kind):
            fitting = [
                each
                for each in page
                if each.status in stored and kind in (None, each.kind)
                if each.salience >= salience and tagged.issubset(each.tags)
                if has_words(words, each.text, each.path, *each.tags)
            ]
            found += [m for m in views.shown(db, fitting, home.root) if m["status"] in wanted]
            if len(found) >= limit:
                break
    return found[:limit]


def has_words(words: str, *texts: str) -> bool:
    """Each of them, in any case, and also inside a word, so that a list narrows key by key."""
    whole = " ".join(texts).casefold()
    return all(word in whole for word in words.casefold().split())


def _latest(
    db: sqlite3.Connection, project: int | None, kind: str | None
) -> Iterator[list[Memory]]:
    rows = db.execute(
        """SELECT id FROM memories WHERE (?1 IS NULL OR project IN (?1, 0))
           AND (?2 IS NULL OR kind = ?2) ORDER BY at DESC, id""",
        (project, kind),
    )
    return _pages(db, [row["id"] for row in rows])


def _matches(db: sqlite3.Connection, query: str, project: int | None) -> Iterator[list[Memory]]:
    from cms.search import engine

    filters = engine.Filters("memory", project)
    hits = engine.search(db, valid_unicode(query), filters, row_limit(1 << 62), clock.now()).hits
    return _pages(db, [hit.id for hit in hits])


def _pages(db: sqlite3.Connection, ids: list[str]) -> Iterator[list[Memory]]:
    for start in range(0, len(ids), PAGE):
        yield [memory for id in ids[start : start + PAGE] if (memory := records.load(db, id))]


def as_stored(id: str) -> Json:
    """Its id, revision and own words, which a moved claim has not reworded."""
    with database.opened() as db:
        memory = find_memory(db, id)
    return {"id": memory.id, "revision": memory.revision, "text": memory.text}


def edit(
    id: str,
    *,
    revision: int | None = None,
    on: str | None = None,
    tags: Sequence[str] | None = None,
    evidence: Sequence[str] | None = None,
    expires: str | None = None,
    project: str | None = None,
    **fields: str | float | None,
) -> Json:
    """`fields` are text, kind, salience, severity, confidence, branch and role. '' clears one.

    It is refused if the memory is no longer at the `revision` that the caller saw.
    """
    act = acting()
    with database.opened() as db:
        before = find_memory(db, id)
        after = deepcopy(before)
        vars(after).update({name: value for name, value in fields.items() if value is not None})
        home = Home(before.project, "")
        if before.project:
            home = Home(before.project, verdicts.root_for(db, before.project, project))
        if on:
            from cms.service.memory.anchoring import anchor

            anchor(after, on, home, project if home == home_of(db, project) else home.root)
        elif on is not None:
            after.path, after.line, after.line_mark = "", 0, 0
        after.tags = after.tags if tags is None else split_tags(tags)
        after.evidence = after.evidence if evidence is None else list(evidence)
        after.expires_at = after.expires_at if expires is None else expiry(expires, act.now)
        with writing(db):
            now = find_memory(db, before.id)
            stating.refuse_changed(now, revision)
            stating.refuse_changed(now, before.revision)
            edited = stating.edit(db, before, after, act)
        prepare_tree(db, home, [edited])
        return views.shown(db, [edited], home.root)[0]
