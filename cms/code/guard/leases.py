"""Announced changes that are under way, and what an approved one lets through."""

from cms.code.guard import book
from cms.code.guard.entries import APPROVED
from cms.code.guard.entries import Lease as Lease
from cms.code.guard.places import below, joined, spellings
from cms.store.checkouts import real

# What a call can do to a path. A change that is no removal is a write.
READ, WRITE, MOVE, DELETE = "read", "write", "move", "delete"


def open_leases(root: str) -> list[Lease]:
    """This working tree's leases that have not expired, pending ones too. Oldest first."""
    root = real(root)
    return [lease for lease in book.load().leases if lease.root == root and not lease.has_expired()]


def effects(lease: Lease) -> list[tuple[str, str]]:
    """What the change does, and to which absolute path."""
    path = joined(lease.root, lease.path)
    if lease.action == "move":
        return [(MOVE, path), (WRITE, joined(lease.root, lease.destination))]
    return [(DELETE if lease.action == "delete" else WRITE, path)]


def permits(lease: Lease, effect: str, path: str, destination: str = "") -> bool:
    """`destination` is where a move takes the path."""
    if lease.status != APPROVED or lease.has_expired():
        return False
    for leased_effect, leased in effects(lease):
        if leased_effect == effect and (rest := _way_down(leased, path, effect)) is not None:
            agreed = joined(lease.root, "/".join((lease.destination, *rest)))
            return effect != MOVE or agreed in spellings(destination or path, follow=False)
    return False


def _way_down(leased: str, path: str, effect: str) -> list[str] | None:
    tops, places = (spellings(each, follow=effect == WRITE) for each in (leased, path))
    ways = (below(top, place) for top in tops for place in places)
    return next((way for way in ways if way is not None), None)
