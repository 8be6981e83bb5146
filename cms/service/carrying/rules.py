"""The guard's rules in a bundle. An import adds rules, and never changes or lifts one."""

import os
from typing import TYPE_CHECKING

from cms.code.guard import book
from cms.code.guard.entries import Rule
from cms.code.guard.places import Site
from cms.memory.portable import exact_time
from cms.service.carrying.repositories import Repository
from cms.service.code.guarding import tidied
from cms.service.scope import Json
from cms.store.checkouts import is_outside
from cms.store.ids import stable_id

if TYPE_CHECKING:
    from cms.memory.bundle_shapes import RuleRecord


def as_record(rule: Rule, project_id: str) -> Json:
    kept = {name: getattr(rule, name) for name in "kind path glob hops reason moved_to".split()}
    kept |= {"first_commit": rule.first_commit or None, "time": exact_time(rule.created_at)}
    return {"id": rule.id, "project": project_id} | kept


def as_rule(record: "RuleRecord", root: str, repository: Repository) -> Rule:
    """Where the checkout is not here yet, the rule finds it by its remote or its commit."""
    if os.path.isdir(root):
        remote = Site(root).remote
    else:
        remote = min(repository.remotes, key=lambda each: (is_outside(each), each), default="")
    return Rule(
        **record.model_dump(exclude={"project", "time", "reason", "first_commit"}),
        reason=tidied(record.reason),
        root=root,
        remote=remote,
        first_commit=record.first_commit or "",
        created_at=record.time,
    )


def add_missing(arriving: list[Rule], *, dry_run: bool) -> int:
    if not arriving:
        return 0
    if dry_run:
        return _add(book.load().sound().rules, arriving)
    with book.Editing() as edited:
        return _add(edited.rules, arriving)


def _add(rules: list[Rule], arriving: list[Rule]) -> int:
    before, ids = len(rules), {rule.id for rule in rules}
    ruled = {
        root: {path for r in filter(Site(root).has, rules) for path in (r.path, *r.moved_to)}
        for root in {rule.root for rule in arriving}
    }
    for rule in arriving:
        if rule.path not in ruled[rule.root]:
            rule.id = stable_id(rule.id, rule.root)[:8] if rule.id in ids else rule.id
            ruled[rule.root].add(rule.path)
            rules.append(rule)
    return len(rules) - before
