"""Read what a bundle or a database brings beside a ledger, validated and free of secrets."""

import sqlite3
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cms.beliefs.lifecycle import CONFIRMED, REJECTED
from cms.errors import CmsError
from cms.memory import bundle, portable, records
from cms.memory.records import EVERYWHERE, Memory
from cms.memory.shared import marks
from cms.service.carrying.repositories import Repository, repositories_in
from cms.store.checkouts import spelling
from cms.store.salvage import UNREADABLE
from cms.text.redact import redact

if TYPE_CHECKING:
    from cms.memory.bundle_shapes import RuleRecord


@dataclass
class Cargo:
    """Its records name their projects by the numbers in `projects`."""

    projects: dict[int, Repository]
    memories: list[Memory] = field(default_factory=list)
    decisions: list[tuple[str, str, int]] = field(default_factory=list)
    rules: list[tuple[int, "RuleRecord"]] = field(default_factory=list)


def of_bundle(data: bytes) -> Cargo:
    found = bundle.read(data)
    cargo = Cargo(
        {
            n: Repository(p.id, spelling(p.path), set(map(redact, p.remotes)), set(p.commits))
            for n, p in enumerate(found.projects, 1)
        }
    )
    numbers: dict[str | None, int] = {each.id: n for n, each in cargo.projects.items()}
    numbers[None] = EVERYWHERE
    for name, listed in (("memories", found.memories), ("instincts", found.instincts)):
        for index, record in enumerate(listed):
            try:
                cargo.memories.append(portable.from_shape(record, numbers[record.project]))
            except CmsError as error:
                raise CmsError(f"{bundle.naming(name, index, record.id)} {error}") from None
    cargo.decisions = [(each.id, each.verdict, each.time) for each in found.decisions]
    cargo.rules = [(numbers[each.project], each) for each in found.rules]
    return cargo


def of_database(theirs: sqlite3.Connection) -> Cargo:
    """Its memories are held to the same rules as a bundle's."""
    cargo = Cargo(repositories_in(theirs))
    received = marks.load(theirs, marks.RECEIVED)  # these travel with git, and need trust
    for index, (id,) in enumerate(theirs.execute("SELECT id FROM memories ORDER BY n").fetchall()):
        if id in received:
            continue
        try:
            memory = records.load(theirs, id)
            if not memory or (memory.project and memory.project not in cargo.projects):
                raise CmsError('Its field "project" names none of the database\'s projects.')
            cargo.memories.append(portable.from_record(portable.to_record(memory), memory.project))
        except CmsError as error:
            raise CmsError(f"{bundle.naming('memories', index, id)} {error}") from None
        except (*UNREADABLE, OverflowError, OSError):
            raise CmsError(f"{bundle.naming('memories', index, id)} Its row is damaged.") from None
    decided = "SELECT instinct, verdict, at FROM decisions WHERE verdict IN (?, ?)"
    cargo.decisions = list(map(tuple, theirs.execute(decided, (CONFIRMED, REJECTED))))
    return cargo
