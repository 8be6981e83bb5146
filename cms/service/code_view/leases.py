"""Announced changes, as the person who decides on them sees them."""

from cms import settings
from cms.code.guard import book, terms
from cms.code.guard.entries import PENDING, Lease
from cms.code.guard.rules import Rules
from cms.errors import CmsError
from cms.service.code import changing
from cms.service.memory.access import home_of
from cms.service.scope import Json, only_a_person
from cms.store import database
from cms.store.exclusions import excluded_by


def leases(*, project: str | None = None, limit: int) -> list[Json]:
    """Of a project, or of all. Pending ones come first, with the `rules` that they wait on."""
    root = None
    if project:
        with database.opened() as db:
            if not (root := home_of(db, project).root):
                return []
    found = changing.list_leases(project=root, everywhere=not root, limit=1 << 62)
    patterns = settings.load().exclude
    found = [each for each in found if not excluded_by(each["project"], patterns)]
    found.sort(key=lambda each: each["status"] != PENDING)
    kept = book.load()
    rules, pending = Rules(kept.rules), {e.id: e for e in kept.leases if e.status == PENDING}
    return [each | {"rules": _against(pending.get(each["id"]), rules)} for each in found[:limit]]


def decline(id: str, *, reason: str = "") -> Json:
    """It goes into the file's history as abandoned."""
    only_a_person("decline a change")
    why = f"declined by the user: {reason}" if reason.strip() else "declined by the user"
    return changing.close(id, done=False, reason=why)


def _against(lease: Lease | None, rules: Rules) -> list[Json]:
    try:
        return [rule.as_json() for rule in terms.rules_against(lease, rules)] if lease else []
    except CmsError:  # it has been excluded since, as approving it will say
        return []
