"""Announced changes: open a lease, have it approved, and close it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cms import clock
from cms.code.guard import book, hops, terms
from cms.code.guard.entries import APPROVED, OPEN, PENDING, Lease
from cms.code.guard.leases import effects
from cms.code.guard.places import Site, below, joined
from cms.code.guard.rules import Rules, follow_moves
from cms.errors import CmsError, NotFound
from cms.service.code import files, lifelines, trees
from cms.service.code.guarding import is_id_of, new_id, tidied
from cms.service.code.standpoint import Standpoint
from cms.service.scope import Json, only_a_person
from cms.store import failures

NAMED_DEPENDENTS = 5


def announce(
    action: str,
    typed: str,
    reason: str,
    *,
    destination: str | None = None,
    expires: str = terms.DEFAULT_DURATION,
    project: str | None = None,
) -> Json:
    """Open a lease. It never waits: where a rule protects the path, the lease is pending."""
    reason, duration = terms.explaining(tidied(reason)), terms.duration(expires)
    here = Standpoint(project)
    root, path = here.place(typed)
    lease = Lease(
        id=new_id(), root=root, path=path, action=action, reason=reason, status=OPEN,
        destination=_destination(here, root, path, destination or "") if action == "move" else "",
        created_at=clock.now(), expires_at=clock.now() + duration, duration=duration,
    )  # fmt: skip
    rules = Rules(book.load().sound().rules)
    if in_the_way := terms.rules_against(lease, rules):
        lease.status = PENDING
    terms.check_existence(lease)
    ask = f"Wait: ask the user to run `cms change approve {lease.id}`. It is under their"
    warnings = [f"{ask} {rule.quoted()}" for rule in in_the_way]
    # Earlier changes are noted first, so that they do not get this one's reason.
    _with_history(root, warnings, lambda: lifelines.observe(root, {}, {}))
    with _leases() as leases:
        warnings += [
            f'Lease {other.id} is open on {other.path} too: {other.action}, "{other.reason}"'
            for other in leases
            if _overlap(lease, other)
        ]
        leases.append(lease)
    report: Json = {"notes": [], "attachments": [], "dependents": []}

    def look_up() -> None:
        _record(lease, "leased", reason)
        report.update(files.before_changing(root, path))

    _with_history(root, warnings, look_up)
    if action in ("move", "delete") and (dependents := report["dependents"]):
        more = " and others" * (len(dependents) > NAMED_DEPENDENTS)
        warnings.append(f"{path} is imported by {', '.join(dependents[:NAMED_DEPENDENTS])}{more}.")
    warnings += hops.leaned_on(rules, root, path)
    against = [rule.as_json() for rule in in_the_way]
    return lease.as_json() | report | {"rules": against, "warnings": warnings}


def approve(given: str | None = None, *, project: str | None = None) -> Json:
    only_a_person("approve a change")
    here = Standpoint(project)
    with _leases() as leases:
        lease = _choose(leases, here, given, lambda each: each.status == PENDING, "pending")
        terms.rules_against(lease, Rules())  # it may have been excluded since
        is_news = lease.status != APPROVED
        lease.status, lease.expires_at = APPROVED, clock.now() + lease.duration
    if is_news:
        _with_history(lease.root, [], lambda: _record(lease, "approved", lease.reason))
    return lease.as_json()


def close(
    given: str | None = None, *, done: bool, reason: str = "", project: str | None = None
) -> Json:
    here = Standpoint(project)

    def is_own(lease: Lease) -> bool:  # not another worktree's
        return lease.root == here.root or Site(lease.root).main_root != here.site.main_root

    with _leases() as leases:
        lease = _choose(leases, here, given, is_own, "open")
        if done and lease.status == PENDING:
            raise CmsError(
                f"Lease {lease.id} was never approved. Ask the user to run "
                f"`cms change approve {lease.id}`, or abandon it."
            )
        leases.remove(lease)
    warnings: list[str] = []
    moved = bool(lease.destination) and os.path.lexists(joined(lease.root, lease.destination))
    if done and moved:
        follow_moves(lease.root, [(lease.path, lease.destination, clock.now())])

    def note() -> None:
        if done:
            reasons = dict.fromkeys(filter(None, (lease.path, lease.destination)), lease.reason)
            lifelines.observe(lease.root, reasons, {lease.path: lease.destination} if moved else {})
        event, path = (
            "released" if done else "abandoned",
            lease.destination if moved else lease.path,
        )
        why = tidied(reason) or lease.reason
        lifelines.record_event(lease.root, path, event, why, lease=lease.id)

    _with_history(lease.root, warnings, note)
    if done and os.path.lexists(joined(lease.root, lease.path)) != (
        lease.action in ("edit", "create")
    ):
        warnings.append(f"The {lease.action} of {lease.path} does not seem to have been made.")
    return lease.as_json() | {"status": "done" if done else "abandoned", "warnings": warnings}


def list_leases(*, project: str | None = None, everywhere: bool = False, limit: int) -> list[Json]:
    """Oldest first."""
    here = None if everywhere else Standpoint(project)
    with _leases() as leases:
        return [lease.as_json() for lease in leases if not here or _is_near(lease, here)][:limit]


@contextmanager
def _leases() -> Iterator[list[Lease]]:
    """Those that are in force, to change. Expired ones leave here, and are noted as abandoned."""
    with failures.explained():
        with book.Editing() as edited:
            expired = [lease for lease in edited.leases if lease.has_expired()]
            edited.leases[:] = [lease for lease in edited.leases if lease not in expired]
        for lease in expired:
            _note_expiry(lease)
        with book.Editing() as edited:
            yield edited.leases


def _note_expiry(lease: Lease) -> None:
    why = f"the lease expired at {clock.iso(lease.expires_at)}"
    _with_history(lease.root, [], lambda: _record(lease, "abandoned", why))


def _record(lease: Lease, event: str, reason: str) -> None:
    lifelines.record_event(lease.root, lease.path, event, reason, lease=lease.id)


def _with_history(root: str, warnings: list[str], work: Callable[[], None]) -> None:
    """A lease works without the database, and where cms keeps no history."""
    try:
        trees.refuse_unfit(root)
        work()
    except CmsError as error:
        if (warning := f"The file's notes and history are left out. {error}") not in warnings:
            warnings.append(warning)


def _choose(
    leases: list[Lease],
    here: Standpoint,
    given: str | None,
    is_likely: Callable[[Lease], bool],
    adjective: str,
) -> Lease:
    if exact := [lease for lease in leases if lease.id == given]:
        return exact[0]  # before any whose path is spelt like that id
    found = [lease for lease in leases if _is_near(lease, here)]
    if given is not None:
        path = here.place(given)[1]
        found = [lease for lease in found if path in (lease.path, lease.destination)]
        found = found or [lease for lease in leases if is_id_of(given, lease)]
    if given is None or len(found) > 1:
        found = list(filter(is_likely, found))
    if len(found) == 1:
        return found[0]
    if found:
        choices = ", ".join(f"{lease.id} ({lease.action} {lease.path})" for lease in found)
        raise CmsError(f"Several leases are {adjective}: {choices}. Give an id.")
    which = f"for {given}" if given else "here"
    raise NotFound(f"No lease is {adjective} {which}. It may have expired; see `cms change list`.")


def _is_near(lease: Lease, here: Standpoint) -> bool:
    return here.adjoins(lease) or Site(lease.root).main_root == here.site.main_root


def _overlap(one: Lease, other: Lease) -> bool:
    pairs = [(a, b) for _, a in effects(one) for _, b in effects(other)]
    return any(below(a, b) is not None or below(b, a) is not None for a, b in pairs)


def _destination(here: Standpoint, root: str, path: str, typed: str) -> str:
    """As for `mv`, a folder means the same name in it."""
    other_root, destination = here.place(typed)
    if other_root != root:
        raise CmsError(f"{typed} is outside {root}. Announce a delete here and a create there.")
    if os.path.isdir(joined(root, destination)) or typed.endswith("/"):
        return f"{destination}/{os.path.basename(path)}".removeprefix("./")
    return destination
