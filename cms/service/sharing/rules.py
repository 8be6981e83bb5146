"""Keep the guard's shared rules as their files say. The user's own are never touched."""

import os

from cms import clock
from cms.code.guard.book import Book
from cms.code.guard.braces import expand_braces
from cms.code.guard.entries import EXCLUDE, PROTECT, Rule, Trust
from cms.code.guard.places import Site
from cms.memory.shared import folder
from cms.memory.shared.contents import Record
from cms.memory.shared.notation import Fields
from cms.service.scope import Json
from cms.service.sharing import states
from cms.service.sharing.commits import Commits
from cms.service.sharing.states import State
from cms.store import tombstones
from cms.store.ids import stable_id
from cms.text.globs import is_glob
from cms.text.strings import MARK


def fields_of(rule: Rule) -> Fields:
    """A rule of the user's own is shared where its path is now."""
    path = rule.path if rule.shared_as else [rule.path, *rule.moved_to][-1]
    return {"kind": rule.kind, "path": path, "reason": rule.reason, "hops": rule.hops}


def take_rules(kept: Book, trust: Trust, found: dict[str, Record], commits: Commits) -> list[Json]:
    if folder.NAME in found:  # it cannot be read
        return []
    is_forgotten = tombstones.load().holds
    for fields in (record.fields for record in found.values() if record.fields):
        fields["reason"] = MARK if is_forgotten(fields["reason"]) else fields["reason"]
    taken = {
        folder.path_of(folder.RULES, rule.shared_as): rule
        for rule in kept.rules
        if rule.shared_as and rule.root == trust.root
    }
    listed = [
        states.as_json(record, _take(kept, trust, record, taken.pop(path, None), commits))
        for path, record in found.items()
    ]
    for path, rule in taken.items() if f"{folder.NAME}/{folder.RULES}" not in found else ():
        if objection := commits.objection(path, None, weakens=True):
            gone = Record(folder.File(trust.root, path, b""), fields=fields_of(rule))
            listed.append(states.as_json(gone, (states.WAITING, f"It was deleted. {objection}")))
        else:
            kept.rules.remove(rule)
    return listed


def _take(kept: Book, trust: Trust, record: Record, rule: Rule | None, commits: Commits) -> State:
    file, fields = record.file, record.fields
    if record.flaw:
        return states.SKIPPED, record.flaw
    if record.withdrawn:
        if rule and (objection := commits.objection(file.path, file, weakens=True)):
            return states.WAITING, f"It was withdrawn. {objection}"
        kept.rules[:] = [each for each in kept.rules if each is not rule]
        return states.WITHDRAWN, ""
    is_there = os.path.lexists(f"{file.root}/{fields['path']}")
    if not is_there and len(expand_braces(fields["path"])) > 1:
        return states.SKIPPED, 'Its field "path" has a choice in braces. Give each path a file.'
    if rule and fields_of(rule) == fields:
        return states.USED, ""
    site = Site(trust.root)
    own = next((r for r in kept.rules if r.id == file.id and not r.shared_as and site.has(r)), None)
    is_own = own is not None and fields_of(own) == fields
    if is_own and not rule:
        return states.OWN, ""
    if file.id in trust.declined:
        return states.DECLINED, "It was lifted here"
    if objection := commits.objection(file.path, file, weakens=_weakens(rule, fields)):
        return states.WAITING, objection
    kept.rules[:] = [each for each in kept.rules if each is not rule]
    if is_own:
        return states.OWN, ""
    is_taken = any(each.id == file.id for each in kept.rules)
    new = Rule(
        **fields, id=stable_id(file.id, trust.root)[:8] if is_taken else file.id, root=trust.root,
        glob=is_glob(fields["path"]) and not is_there, moved_to=[], created_at=clock.now(),
        remote="", first_commit=site.first_commit,
        shared_as=file.id, shared_by=record.author or "a teammate",
    )  # fmt: skip
    if rule and rule.path == new.path:
        new.moved_to, new.created_at = rule.moved_to, rule.created_at
    kept.rules.append(new)
    return (states.EDITED, "Your own rule differs, and both hold") if own else (states.USED, "")


def _weakens(rule: Rule | None, fields: Fields) -> bool:
    if not rule:
        return False
    reads = (rule.kind, fields["kind"]) == (EXCLUDE, PROTECT)
    return reads or fields["hops"] < rule.hops or fields["path"] not in (rule.path, *rule.moved_to)
