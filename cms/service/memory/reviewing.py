"""What waits for a person's word, and giving it."""

from cms.beliefs.lifecycle import CONFIRMED, USERS_WORDS
from cms.errors import CmsError
from cms.memory import records, stating
from cms.service import reading, verdicts
from cms.service.ids import resolve
from cms.service.listing import INSTINCT_SELECT, timed
from cms.service.memory import views
from cms.service.memory.access import Home, acting, find_memory, home_of, writing
from cms.service.scope import Json, only_a_person
from cms.store import database

_IN_PROJECT = "(?1 IS NULL OR project IN (?1, 0))"


def queue(*, project: str | None = None, everywhere: bool = False, limit: int = 50) -> list[Json]:
    """Candidates, then what the code contradicts, then quarantined instincts."""
    with reading.opened() as db:
        home = Home(0, "") if everywhere else home_of(db, project)
        chosen = None if everywhere else home.project
        due = "(status = 'candidate' OR status = 'active' AND claims != '')"
        memories = records.select(db, f"{due} AND {_IN_PROJECT} ORDER BY created_at", chosen)
        rows = [{"type": "memory"} | each for each in views.shown(db, memories, home.root)]
        for row in rows:
            old = records.load(db, row["replaces"]) if row["replaces"] else None
            row["replaces_text"] = old.text if old and old.status == "active" else None
        # What was only mined comes back by itself if the code does, so it needs no one's time.
        instincts = db.execute(
            f"""{INSTINCT_SELECT} WHERE {_IN_PROJECT} AND (status = 'quarantined'
                OR status = 'active' AND claims != ''
                AND (kind IN {USERS_WORDS} OR decision = '{CONFIRMED}'))
                ORDER BY confidence DESC, at DESC""",
            (chosen,),
        )
        mined = [{"type": "instinct"} | timed(row) for row in instincts]
        rows += verdicts.checked(db, mined, home.root or None)
    order = ("candidate", "stale", "quarantined")
    return [row for status in order for row in rows if row["status"] == status][:limit]


def decide(promote: list[str], reject: list[str], *, revision: int | None = None) -> list[Json]:
    """On memories and instincts alike. One wrong id refuses them all.

    `revision` is the one that the person saw of a memory: it must still be at that.
    """
    if promote:
        only_a_person("promote a memory")
    with database.opened() as db:
        found = {id: resolve(db, id) for id in (*promote, *reject)}
    for id, (table, _) in found.items():
        if table not in ("memories", "instincts"):
            raise CmsError(f"{id} is neither a memory nor an instinct.")
    if both := [id for id in promote if found[id] in map(found.get, reject)]:
        raise CmsError(f"{both[0]} cannot be both promoted and rejected.")
    return [
        _on_memory(id, id in promote, revision)
        if table == "memories"
        else _on_instinct(id, id in promote)
        for id, (table, _) in found.items()
    ]


def _on_memory(id: str, promotes: bool, revision: int | None) -> Json:
    with database.opened() as db:
        with writing(db):
            memory = find_memory(db, id)
            stating.refuse_changed(memory, revision)
            decided = (stating.promote if promotes else stating.reject)(db, memory, acting())
        return {"type": "memory"} | views.shown(db, [decided], None)[0]


def _on_instinct(id: str, promotes: bool) -> Json:
    from cms.service import steering

    return {"type": "instinct"} | (steering.confirm if promotes else steering.reject)(id)
