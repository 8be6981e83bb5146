"""The memories as one role sees them: the shared ones and its own. '' is no role."""

from collections.abc import Callable

from cms.errors import CmsError, UsageError, checked_limit
from cms.memory.limits import tidy
from cms.memory.records import EVERYWHERE, Memory
from cms.service.memory.access import find_memory
from cms.service.scope import Json
from cms.store import database


def as_stored(role: str) -> str:
    """On one line, and in the case in which roles are compared."""
    return role and tidy(Memory("", EVERYWHERE, "note", "-", role=role)).role.casefold()


def sees(role: str, memory: Json) -> bool:
    return (memory["role"] or "").casefold() in ("", role)


def sees_hit(role: str, hit: Json) -> bool:
    """Nor does it see a belief that is not active."""
    if hit["status"] not in (None, "active"):
        return False
    if hit["type"] != "memory":
        return True
    with database.opened() as db:
        row = db.execute("SELECT role FROM memories WHERE id = ?", (hit["id"],)).fetchone()
    return row is not None and sees(role, dict(row))


def first_seen(
    fetch: Callable[[int], list[Json]], is_seen: Callable[[Json], bool], limit: int
) -> list[Json]:
    """What is hidden takes up no place in a list. `fetch` is given the most to bring."""
    most = checked_limit(limit)
    while True:
        found = fetch(most)
        seen = list(filter(is_seen, found))
        if len(seen) >= limit or len(found) < most:
            return seen[:limit]
        most *= 4


def seen_id(role: str, id: str) -> str:
    """The whole id of a memory, unless it is another role's."""
    return _seen(role, id).id


def _seen(role: str, id: str) -> Memory:
    with database.opened() as db:
        memory = find_memory(db, id)
    if not sees(role, vars(memory)):
        raise CmsError(f"{id} is private to another role.")
    return memory


def for_stating(role: str, *, private: bool, kind: str | None, replaces: str | None) -> str | None:
    """The role to give a new memory. A replacement keeps that of the one that it replaces."""
    if private and not role:
        raise UsageError("A private memory belongs to a role. Give the client one.")
    old = _seen(role, replaces) if replaces else None
    if private and old and not old.role:
        raise UsageError(f"{replaces} is shared, so a private memory cannot replace it.")
    if kind == "task" and (private or (old and old.role)):
        raise UsageError("A task cannot be private: a project has one stack of them.")
    return role if private else None
