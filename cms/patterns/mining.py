"""Keep sightings in step with the ledger, and conclude anew from those that changed."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import orjson

from cms.patterns import fixes, lint, places, recipes
from cms.patterns.milestones import events as milestones
from cms.patterns.miner import Belief, Miner, Sighting
from cms.patterns.session import Session
from cms.patterns.speech import decisions, facts, rules, statements
from cms.store import journal
from cms.store.database import insert_rows
from cms.store.ids import stable_key
from cms.store.packing import packed, unpacked

PACKED_FROM_CHARS = 400  # paths and commands repeat, so these pack better than prose
MINERS: dict[str, Miner[Any]] = {
    module.MINER.name: module.MINER
    for module in (recipes, fixes, rules, decisions, facts, lint, places, milestones, statements)
}
In = TypeVar("In")
Out = TypeVar("Out")


def observe(db: sqlite3.Connection, n: int, parts: Iterable[Session]) -> None:
    """Store what the miners see in a session now, and note the families in which that differs."""
    found: dict[tuple[int, str], list[object]] = defaultdict(list)
    for session in parts:
        for miner in MINERS.values():
            scope = "" if miner.across_projects else session.project_id
            for each in _guarded(miner, miner.observe, session):
                family = stable_key(f"{miner.name}\0{scope}\0{each.family}")
                row = (*each[:4], tuple(each.facts), session.project, each.times)
                found[family, miner.name].append(row)
    new = {
        (family, n, name, packed(orjson.dumps(seen).decode(), PACKED_FROM_CHARS))
        for (family, name), seen in found.items()
    }
    old = set(map(tuple, db.execute("SELECT * FROM sightings WHERE session = ?", (n,))))
    gone = [row[:2] for row in old - new]
    db.executemany("DELETE FROM sightings WHERE family = ? AND session = ?", gone)
    insert_rows(db, "INSERT INTO sightings VALUES {}", list(new - old))
    insert_rows(db, "INSERT OR IGNORE INTO unconcluded VALUES {}", [row[:1] for row in old ^ new])


def family_sightings(
    db: sqlite3.Connection, family: int
) -> tuple[Miner[Any] | None, list[Sighting[Any]]]:
    """Oldest first, with their miner."""
    miner, found = None, []
    for name, session, seen in db.execute(
        "SELECT miner, session, seen FROM sightings WHERE family = ?", (family,)
    ):
        miner = MINERS[name]
        found += [
            Sighting(group, at, source, signal, miner.facts(*facts), session, project, times)
            for group, at, source, signal, facts, project, times in orjson.loads(unpacked(seen))
        ]
    return miner, sorted(found, key=lambda each: (each.at, each.source))


def conclusions(db: sqlite3.Connection, limit: int) -> Iterator[tuple[int, list[Belief]]]:
    """The next families that are out of date, each with what is to be believed now."""
    due = db.execute(
        """DELETE FROM unconcluded WHERE family IN (SELECT family FROM unconcluded LIMIT ?)
           RETURNING family""",
        (limit,),
    )
    for (family,) in due.fetchall():
        miner, sightings = family_sightings(db, family)
        yield family, _guarded(miner, miner.conclude, sightings) if miner else []


def _guarded(miner: Miner[Any], step: Callable[[In], Iterable[Out]], given: In) -> list[Out]:
    """One odd session must not stop every sync from now on. `cms doctor` shows the fault."""
    try:
        return list(step(given))
    except Exception as error:
        journal.record_error(f"mining {miner.name}", error)
        return []
