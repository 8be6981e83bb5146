"""From the ids that a person gives to the files that they would make, or why they make none."""

import sqlite3
from typing import NamedTuple

from cms import clock
from cms.code.guard import book
from cms.code.guard.places import Site
from cms.errors import CmsError
from cms.memory import records
from cms.memory.records import Memory, is_address
from cms.memory.shared import contents, folder
from cms.memory.shared.notation import Fields
from cms.service.code import guarding
from cms.service.ids import MIN_PREFIX, resolve
from cms.service.memory.access import Home
from cms.service.sharing import rules
from cms.store.checkouts import is_outside


class Chosen(NamedTuple):
    path: str
    fields: Fields
    memory: Memory | None = None


def choose(db: sqlite3.Connection, home: Home, id: str) -> Chosen:
    named = [rule for rule in book.load().sound().rules if guarding.is_id_of(id, rule)]
    try:
        table, n = resolve(db, id)
    except CmsError:
        if not named:
            raise
        table, n = "", 0
    if len({rule.id for rule in named}) + bool(table) > 1:
        raise CmsError(f"Several ids begin with {id}. Give more of it.")
    if named:
        if not Site(home.root).has(rule := named[0]):
            raise _refusal(id, f"it is a rule for {rule.shown_path()}, outside this repository")
        if rule.shared_as:
            raise _refusal(id, f"it came from {folder.path_of(folder.RULES, rule.shared_as)}")
        fields = {name: value for name, value in rules.fields_of(rule).items() if value}
        return Chosen(folder.path_of(folder.RULES, rule.id), fields)
    if table == "memories":
        return _memory(home, id, records.at_row(db, n))
    if table == "instincts":
        return _instinct(db, home, id, n)
    raise _refusal(id, "it is history. `cms remember` states what is to be learned from it")


def _memory(home: Home, id: str, memory: Memory) -> Chosen:
    _refuse_unfit(home, id, memory.project, memory.status)
    if memory.has_expired(clock.now()):
        raise _refusal(id, "it has expired")
    if memory.task or memory.log:
        raise _refusal(id, "a task or a work log is one person's. `cms handoff` passes those on")
    if not is_address(memory.attached) and is_outside(memory.attached):
        raise _refusal(id, f"{memory.attached} is outside the repository")
    for file in files_named(home.root, memory.id):
        if file.folder == folder.INSTINCTS:
            raise _refusal(id, f"it is an instinct that came from {file.path}. Edit that file")
    return Chosen(folder.path_of(folder.MEMORIES, memory.id), contents.fields_of(memory), memory)


def _instinct(db: sqlite3.Connection, home: Home, id: str, n: int) -> Chosen:
    from cms.context.shared import fields_of

    row = db.execute("SELECT * FROM instincts WHERE n = ?", (n,)).fetchone()
    _refuse_unfit(home, id, row["project"], row["status"])
    if row["kind"] == "milestone":
        raise _refusal(id, "a milestone is history, which git has already")
    return Chosen(folder.path_of(folder.INSTINCTS, row["id"]), fields_of(db, row))


def _refuse_unfit(home: Home, id: str, project: int, status: str) -> None:
    if not project:
        raise _refusal(id, "it is your own, for every project. State it in this one to share it")
    if project != home.project:
        raise _refusal(id, "it belongs to another project")
    if status in ("candidate", "quarantined"):
        raise _refusal(id, f"its status is {status}. `cms review` promotes it")
    if status != "active":
        raise _refusal(id, f"it is {status}")


def _refusal(id: str, reason: str) -> CmsError:
    return CmsError(f"{id} cannot be shared: {reason}.")


def files_named(root: str, id: str) -> list[folder.File]:
    """By the start of their own id, or of that of the memory which they arrive as."""
    id = id.strip().strip("[]")
    return [
        file
        for file in (folder.scan(root) if len(id) >= MIN_PREFIX else ())
        if file.path.endswith(folder.ENDING)
        and (file.id.startswith(id) or contents.local_id(file).startswith(id))
    ]
