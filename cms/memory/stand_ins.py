"""A proven instinct travels without its ledger, as a memory that stands in for it."""

import sqlite3
from collections.abc import Iterator

from cms.beliefs.lifecycle import REJECTED, USERS_WORDS
from cms.memory import records
from cms.memory.limits import tidy
from cms.memory.records import AGENT, USER, Memory
from cms.store.ids import stable_id

SOURCE = "instinct:"  # and its id
# A hint's text is the one to pass on, as an instinct's own may quote a tool.
_WORDED = """SELECT instincts.*, coalesce(hints.text, instincts.text) AS wording, hints.key
             FROM instincts LEFT JOIN hints ON key = instincts.id"""


def of_proven(db: sqlite3.Connection) -> Iterator[Memory]:
    """For each instinct that the hook may offer."""
    for row in db.execute(f"{_WORDED} WHERE status = 'active' AND key IS NOT NULL").fetchall():
        # An observation waits for a prompt that calls for it.
        source, kind = SOURCE + row["id"], records.KIND_OF_INSTINCT.get(row["kind"], "observation")
        memory = Memory(stable_id(source), row["project"], kind, row["wording"], source=source)
        memory.stated_by = USER if row["kind"] in USERS_WORDS else AGENT
        memory.author, memory.tags = "cms", [row["domain"]]
        memory.confidence, memory.decision = row["confidence"], row["decision"] or ""
        memory.created_at = memory.at = row["at"]
        yield tidy(memory)


def instinct_of(memory: Memory) -> str:
    """The id of the one that it stands in for, or ''."""
    return memory.source.removeprefix(SOURCE) if memory.source.startswith(SOURCE) else ""


class Known:
    """The instincts of this store. One project can have two ids on two machines, and its
    instincts then differ in theirs, so their words count as well."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._statuses: dict[object, str] = {}
        for row in db.execute(_WORDED):
            words = (row["project"], records.fingerprint(row["wording"]))
            self._statuses[row["id"]] = self._statuses[words] = row["status"]
        aliases = "SELECT alias, status FROM instinct_aliases JOIN instincts ON id = instinct"
        self._statuses |= dict(map(tuple, db.execute(aliases)))
        rejected = db.execute("SELECT instinct FROM decisions WHERE verdict = ?", (REJECTED,))
        self._statuses |= {id: "retired" for (id,) in rejected}

    def outranks(self, memory: Memory) -> bool:
        """Whether it stands in for an instinct that has been proven or put aside here."""
        if not (id := instinct_of(memory)):
            return False
        words = (memory.project, records.fingerprint(memory.text))
        return (self._statuses.get(id) or self._statuses.get(words)) not in (None, "candidate")


def dismiss(db: sqlite3.Connection) -> None:
    """Drop those whose instinct has arrived, unless someone has changed them."""
    if untouched := list(records.select(db, "source GLOB ? AND history = '[]'", f"{SOURCE}*")):
        needless = filter(Known(db).outranks, untouched)
        db.executemany("DELETE FROM memories WHERE id = ?", [(each.id,) for each in needless])
