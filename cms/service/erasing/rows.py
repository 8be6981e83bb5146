"""Make one database agree with the tombstones: the live one, or a snapshot. It can be repeated."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field

from cms import clock
from cms.beliefs import review
from cms.context.documents import publish_documents
from cms.context.stated import publish_memories
from cms.memory import records
from cms.memory.forgotten import Forgotten, blank, source_of
from cms.memory.records import Memory
from cms.memory.wording import title_of
from cms.service import learning
from cms.service.erasing import leftovers
from cms.service.erasing.documents import erase_documents
from cms.service.erasing.matching import (
    LEDGER,
    LISTED,
    add_project,
    add_sessions,
    column,
    holding,
    listed,
)
from cms.store.ids import stable_key
from cms.store.tombstones import Tombstone, Tombstones
from cms.sync.ledger import touch_sessions
from cms.sync.sessions import settle_sessions
from cms.text.strings import MARK

_SAID = {
    "calls": "coalesce((SELECT text FROM commands WHERE key = command), target || ' ' || detail)",
    "observations": "unpacked(text)",
}
_BLANKED = {"calls": f"detail = '{MARK}'", "observations": f"text = '{MARK}'"}


@dataclass
class Erased:
    """What lost its text: by type, each id with that text."""

    records: dict[str, dict[str, str]] = field(default_factory=dict)
    summaries: list[str] = field(default_factory=list)  # what sessions were known by before
    others: int = 0  # rows that have no id

    def __bool__(self) -> bool:
        return bool(self.others or any(self.records.values()))

    def of(self, type: str) -> dict[str, str]:
        return self.records.setdefault(type, {})

    def note(self, type: str, rows: Iterable[sqlite3.Row]) -> None:
        self.of(type).update(map(tuple, rows))


def erase(db: sqlite3.Connection, stones: Tombstones, *, from_elsewhere: bool = False) -> Erased:
    """All but the search index and the projects' own rows. The caller holds a transaction.

    Rows `from_elsewhere` may be a forgotten project's without being named by its tombstone.
    """
    erased, stone = Erased(), _spelled_out(db, stones, from_elsewhere)
    ids = db.execute("SELECT n, id FROM sessions")
    sessions = [n for n, id in ids if stone.covers_session(id)]
    add_sessions(db, stone, sessions)
    _erase_instincts(db, stone, erased)
    # Whatever changes after this is the work of forgetting, and not of a sync that was cut short.
    settle_sessions(db)
    learning.catch_up(db)
    summaries = _summaries(db)
    instincts = set(map(tuple, db.execute("SELECT id, text FROM instincts")))
    hints = set(column(db, "SELECT key FROM hints"))

    changed = _erase_ledger(db, stone, erased)
    _erase_titles(db, stone, erased)
    _erase_sessions(db, sessions, erased)
    touch_sessions(db, changed)
    settle_sessions(db)
    _erase_documents_and_memories(db, stones, stone, erased)
    _mine_anew(db, changed | set(sessions))

    instincts -= set(map(tuple, db.execute("SELECT id, text FROM instincts")))
    erased.of("instinct").update(instincts)
    erased.summaries = list(summaries - _summaries(db))
    hints -= set(column(db, "SELECT key FROM hints"))
    erased.others += leftovers.erase(db, stones, stone, hints, erased.of("command").values())
    return erased


def _spelled_out(db: sqlite3.Connection, stones: Tombstones, projects: bool) -> Tombstone:
    """With the ids of what a text or a project stands for in this database."""
    stone = Tombstone()
    stone.update(stones.all)
    if stones.holds:
        stone.update(holding(db, stones.holds))
    for n, id in db.execute("SELECT n, id FROM projects").fetchall():
        if projects and id in stone.projects:
            add_project(db, stone, n, stone.projects[id])
    return stone


def _summaries(db: sqlite3.Connection) -> set[str]:
    return {text for row in db.execute("SELECT title, asked, ending FROM sessions") for text in row}


def _erase_instincts(db: sqlite3.Connection, stone: Tombstone, erased: Erased) -> None:
    names = "SELECT id, id FROM instincts UNION SELECT instinct, alias FROM instinct_aliases"
    for id, name in db.execute(names).fetchall():
        if not stone.covers(name):
            continue
        held = "SELECT id, text FROM instincts WHERE id = ? AND (text != ? OR ?)"
        erased.note("instinct", db.execute(held, (id, MARK, name in stone.gone)))
        review.reconsider(db, [id])  # what it superseded stands again
        db.execute("DELETE FROM hints WHERE key = ?", (id,))
        db.execute("DELETE FROM instincts WHERE id = ? AND ?", (id, name in stone.gone))
        db.execute(
            """UPDATE instincts SET (text, status, reason, claims, decision, superseded_by)
               = (?, 'retired', 'it was redacted', '', NULL, NULL) WHERE id = ?""",
            (MARK, id),
        )


def _erase_ledger(db: sqlite3.Connection, stone: Tombstone, erased: Erased) -> set[int]:
    """Gives the sessions that changed."""
    gone, blanked, changed = listed(stone.gone), listed(stone.blank), set()
    for table in LEDGER:
        type = "iif(command IS NULL, 'call', 'command')" if table == "calls" else "'observation'"
        for id, text, kind, session in db.execute(
            f"""SELECT id, {_SAID[table]}, {type}, session
                FROM {table} JOIN origins ON origins.n = origin
                WHERE id IN {LISTED} OR (id IN {LISTED} AND NOT {_BLANKED[table]}) ORDER BY at""",
            (gone, blanked),
        ):
            erased.of(kind)[id] = text
            changed.add(session)
        db.execute(f"DELETE FROM {table} WHERE id IN {LISTED}", (gone,))
    db.execute(f"DELETE FROM copies WHERE id IN {LISTED}", (gone,))
    db.execute("INSERT OR IGNORE INTO commands VALUES (?, ?)", (stable_key(MARK), MARK))
    db.execute(
        f"""UPDATE calls SET command = iif(command IS NULL, NULL, ?), target = '', detail = ?,
                             output = '', step_outcomes = ''
            WHERE id IN {LISTED} AND NOT {_BLANKED["calls"]}""",
        (stable_key(MARK), MARK, blanked),
    )
    db.execute(
        f"UPDATE observations SET text = ?1 WHERE text != ?1 AND id IN {LISTED}", (MARK, blanked)
    )
    db.execute("DELETE FROM commands WHERE NOT EXISTS (SELECT 1 FROM calls WHERE command = key)")
    emptied = db.execute(
        """DELETE FROM origins WHERE NOT EXISTS (SELECT 1 FROM calls WHERE origin = origins.n)
           AND NOT EXISTS (SELECT 1 FROM observations WHERE origin = origins.n)
           AND NOT EXISTS (SELECT 1 FROM copies WHERE origin = origins.n) RETURNING session"""
    )
    return changed | {session for (session,) in emptied}


def _erase_titles(db: sqlite3.Connection, stone: Tombstone, erased: Erased) -> None:
    anchors = listed(stone.titles)
    erased.others += db.execute(f"DELETE FROM titles WHERE anchor IN {LISTED}", (anchors,)).rowcount
    # Those that another title names get it back when the sessions are settled.
    untitled = f"""UPDATE sessions SET title = '' WHERE title != ''
                   AND n IN (SELECT session FROM anchors WHERE anchor IN {LISTED}) RETURNING n"""
    touch_sessions(db, column(db, untitled, anchors))


def _erase_sessions(db: sqlite3.Connection, sessions: list[int], erased: Erased) -> None:
    among = (listed(sessions),)
    of_them = f"WHERE session IN {LISTED}"
    db.execute(f"DELETE FROM copies WHERE origin IN (SELECT n FROM origins {of_them})", among)
    db.execute(f"INSERT OR IGNORE INTO unconcluded SELECT family FROM sightings {of_them}", among)
    for table in ("sightings", "unobserved", "anchors", "origins"):
        db.execute(f"DELETE FROM {table} {of_them}", among)
    deleted = f"DELETE FROM sessions WHERE n IN {LISTED} RETURNING id, max(title, asked)"
    erased.note("session", db.execute(deleted, among))


def _erase_documents_and_memories(
    db: sqlite3.Connection, stones: Tombstones, stone: Tombstone, erased: Erased
) -> None:
    """An attached document goes with its memory."""
    erased.others += erase_documents(db, stones, erased.of("document"), erased.of("chunk"))
    attached = db.execute(
        """SELECT documents.id, path, chunks.id, text FROM documents
           JOIN chunks ON document = documents.n WHERE memory != '' """
    ).fetchall()
    _erase_memories(db, Forgotten(db, stones), stone, erased)
    kept = set(column(db, "SELECT id FROM documents"))
    for document, path, chunk, text in attached:
        if document not in kept:
            erased.of("document")[document], erased.of("chunk")[chunk] = path, text
    publish_documents(db)


def _erase_memories(
    db: sqlite3.Connection, forgotten: Forgotten, stone: Tombstone, erased: Erased
) -> None:
    memories = list(records.select(db, "true"))
    gone = {each.id for each in memories if forgotten.is_gone(each)}
    gone |= {each.id for each in memories if source_of(each) in stone.gone}
    while parts := {each.id for each in memories if each.parent in gone} - gone:
        gone |= parts
    # Not even the id stays, or a damaged copy of this database would seem to hold the memory.
    for table in ("memories", "removed_memories"):
        db.execute(f"DELETE FROM {table} WHERE id IN {LISTED}", (listed(gone),))
    losing = [each for each in memories if each.id in gone or forgotten.needs_blanking(each)]
    titles = {(each.project, title_of(each)) for each in losing if each.task}
    actions = {(each.project, step) for each in losing if each.log for step in each.log.next}
    for memory in memories:
        if memory.id in gone:
            erased.of("memory")[memory.id] = memory.text
            continue
        past = forgotten.forgotten_past(memory)
        if must_blank := forgotten.needs_blanking(memory):
            erased.of("memory")[memory.id] = memory.text
            blank(memory, clock.now())
        elif past:
            erased.of("wording")[memory.id] = past[-1].text
            for change in past:
                change.text = ""
        links = [name for name in ("replaces", "superseded_by") if getattr(memory, name) in gone]
        for name in links:
            setattr(memory, name, "")
        if _drop_copies(memory, titles, actions) or past or must_blank or links:
            records.save(db, memory)
    publish_memories(db)


def _drop_copies(
    memory: Memory, titles: set[tuple[int, str]], actions: set[tuple[int, str]]
) -> bool:
    """A work log has its task's title, and a task its log's next steps. True if it had any."""
    if memory.log and (memory.project, memory.log.task) in titles:
        memory.log.task = ""
        return True
    if task := memory.task:
        had, task.next = task.next, [a for a in task.next if (memory.project, a) not in actions]
        return had != task.next
    return False


def _mine_anew(db: sqlite3.Connection, sessions: set[int]) -> None:
    """What rested on the rows goes by itself, unless a person confirmed it."""
    among = listed(sessions)
    # Observing writes a session's situation anew, but only for the projects that it still has.
    db.execute(
        f"""DELETE FROM situations WHERE session NOT IN
            (SELECT id FROM sessions WHERE n NOT IN {LISTED})""",
        (among,),
    )
    learning.observe_sessions(db)
    db.execute(
        f"""DELETE FROM instincts WHERE decision IS NOT NULL AND family IN unconcluded
            AND id IN (SELECT pattern FROM pattern_evidence WHERE session IN {LISTED})""",
        (among,),
    )
    learning.conclude(db)
    db.execute("DELETE FROM pattern_evidence WHERE session NOT IN (SELECT n FROM sessions)")
