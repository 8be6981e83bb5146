"""Bring a project's memories and rules into line with the files of its trusted repositories."""

import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import nullcontext

from cms import clock
from cms.code.guard import book
from cms.context.stated import publish_memories
from cms.memory.shared import contents
from cms.memory.shared.contents import Record
from cms.memory.shared.folder import RULES, File
from cms.service.memory.access import writing
from cms.service.scope import Json
from cms.service.sharing import stage, states
from cms.service.sharing import trust as trusting
from cms.service.sharing.commits import Commits
from cms.service.sharing.memories import Copies
from cms.service.sharing.rules import take_rules
from cms.store.database import set_meta


def take_in(
    db: sqlite3.Connection, team: stage.Team, accepted: Container[str] = (), *, dry: bool = False
) -> list[Json]:
    """Gives each file's state. The caller holds `one_at_a_time`."""
    now, roots = clock.now(), team.roots
    commits = Commits(roots, accepted)

    def records_of(files: Iterable[File]) -> dict[str, Record]:
        return {f.path: contents.read(f, team.project, now) for f in _newest(files, commits)}

    listed = []
    with nullcontext(book.load().sound()) if dry else book.Editing() as kept:
        for trust in team.trusted:
            trees = trusting.trees_of(trust)
            if trees:
                found = records_of(
                    f for f in team.files if f.root in trees and f.folder in (RULES, "")
                )
                listed += take_rules(kept, trust, found, Commits(trees, accepted))
        for trust in [each for each in kept.trusted if trusting.is_replaced(each)]:
            drop_trust(kept, trust.path)
    copies = Copies(db, team.project, roots, commits, now)
    with writing(db):
        db.execute("SAVEPOINT intake")
        if roots or not any(map(trusting.is_away, team.trusted)):
            listed += copies.take(records_of(f for f in team.files if f.folder != RULES))
        publish_memories(db)
        seen = [each["state"] for each in listed]
        # A commit changes no file, so what waits for one is looked at by every sync.
        stamp = 0 if states.WAITING in seen else stage.stamp(db, team, kept)
        set_meta(db, f"{stage.STAMP}{team.project}", stamp)
        trouble = seen.count(states.WAITING) + seen.count(states.SKIPPED)
        set_meta(db, f"{stage.TROUBLE}{team.project}", trouble)
        if dry:
            db.execute("ROLLBACK TO intake")
    return sorted({each["path"]: each for each in listed}.values(), key=lambda each: each["path"])


def _newest(files: Iterable[File], commits: Commits) -> Iterator[File]:
    """One version of each. It does not depend on which tree is in use, so no record flaps."""
    by_path = defaultdict(list)
    for file in files:
        by_path[file.path].append(file)
    for versions in by_path.values():
        differ = len({file.data for file in versions}) > 1
        yield max(versions, key=commits.recency) if differ else versions[0]


def drop_trust(kept: book.Book, git_folder: str) -> int:
    """With the rules that came from there, whose number it gives."""
    roots = [trust.root for trust in kept.trusted if trust.path == git_folder]
    lifted = [rule for rule in kept.rules if rule.shared_as and rule.root in roots]
    kept.trusted[:] = [trust for trust in kept.trusted if trust.path != git_folder]
    kept.rules[:] = [rule for rule in kept.rules if rule not in lifted]
    return len(lifted)
