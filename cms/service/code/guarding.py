"""Set, list and lift the guard's rules."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from cms import clock, paths, settings
from cms.code.guard import book, places
from cms.code.guard.braces import expand_braces
from cms.code.guard.entries import EXCLUDE, MAX_HOPS, PROTECT, Entry, Rule
from cms.code.guard.rules import Rules
from cms.errors import CmsError, NotFound, UsageError
from cms.service.code.standpoint import Standpoint
from cms.service.documents import stage as documents
from cms.service.ids import MIN_PREFIX
from cms.service.installing import wiring
from cms.service.installing.hosts import CLAUDE, HOSTS
from cms.service.scope import Json, only_a_person
from cms.store import database, failures
from cms.text.clean import clean
from cms.text.globs import is_glob
from cms.text.strings import valid_unicode

REASON_CHARS = 500


def add_rules(
    kind: str, typed: list[str], reason: str, *, hops: int | None = None, project: str | None = None
) -> Json:
    """A rule that is there already for a path is replaced, and keeps its id."""
    if not (reason := tidied(reason)):
        raise UsageError("Give a reason with --reason. The agent is shown it when it is refused.")
    if not 0 <= (hops or 0) <= MAX_HOPS:
        raise UsageError(f"--hops must be from 0 to {MAX_HOPS}.")
    here = Standpoint(project)
    targets = dict.fromkeys(_target(here, each) for word in typed for each in _choices(here, word))
    with failures.explained(), book.Editing() as edited:
        rules = [_set(edited.rules, *target, kind, reason, hops) for target in targets]
    if kind == EXCLUDE:
        _drop_excluded_documents()
    warnings = [
        f"{rule.shown_path()} matches nothing yet. The rule holds for what is made there."
        for rule, (root, path, _) in zip(rules, targets, strict=True)
        if not any(Rules([rule]).inside(root)) and not os.path.lexists(places.joined(root, path))
    ]
    listed = [rule.as_json() for rule in rules]
    return listed[0] | {"rules": listed, "warnings": warnings + _wiring_warnings(here.root)}


def _drop_excluded_documents() -> None:
    """The rule stands whatever state the store is in, and then the next sync does this."""
    if os.path.exists(paths.database()):
        with suppress(CmsError), database.opened() as db, database.unless_locked(db):
            documents.keep_up(db, settings.load().exclude)


def list_rules(*, project: str | None = None, everywhere: bool = False, limit: int) -> list[Json]:
    rules = book.load().sound().rules
    seen = rules if everywhere else list(filter(Standpoint(project).sees, rules))
    return [rule.as_json() for rule in seen[:limit]]


def remove_rule(given: str, *, project: str | None = None) -> Json:
    only_a_person("lift a rule")
    here = Standpoint(project)
    targets = [_target(here, each) for each in _choices(here, given)]
    with failures.explained(), book.Editing() as edited:
        found = [rule for rule in edited.rules if rule.id == given] or [
            rule for root, path, _ in targets for rule in _naming(edited.rules, root, path)
        ]
        if not found and len(found := [r for r in edited.rules if is_id_of(given, r)]) > 1:
            raise CmsError(f"Several rules have an id that starts with {given}. Give more of it.")
        if not found:
            covering = Rules(edited.rules).on(*targets[0][:2])
            hint = f"It falls under {covering[0].quoted()}" if covering else "See `cms guard list`."
            raise NotFound(f"No rule has the path or id {given}. {hint}")
        edited.rules[:] = [rule for rule in edited.rules if rule not in found]
        for trust in edited.trusted:  # or the next sync would take it in from its file
            site = places.Site(trust.root)
            lifted = (rule.shared_as or rule.id for rule in found if site.has(rule))
            trust.declined = sorted({*trust.declined, *lifted})
    return {"removed": [rule.as_json() for rule in found]}


def tidied(reason: str) -> str:
    return " ".join(clean(valid_unicode(reason), REASON_CHARS).split())


def new_id() -> str:
    return secrets.token_hex(4)


def is_id_of(given: str, entry: Entry) -> bool:
    return len(given) >= MIN_PREFIX and entry.id.startswith(given)


def _choices(here: Standpoint, typed: str) -> list[str]:
    return [typed] if os.path.lexists(places.joined(*here.place(typed))) else expand_braces(typed)


def _target(here: Standpoint, typed: str) -> tuple[str, str, bool]:
    """A rule's root and path, and whether that is a glob."""
    root, path = here.place(typed)
    if not is_glob(path) or os.path.lexists(places.joined(root, path)):
        return root, path, False
    folder, _, name = path.rpartition("/")
    if typed.rstrip("/") == name:  # as in a .gitignore of this folder
        return root, f"{folder}/**/{name}" if folder else name, True
    return root, path if folder else f"./{name}", True


def _naming(rules: list[Rule], root: str, path: str) -> list[Rule]:
    site = places.Site(root)
    whole = places.joined(root, path)
    return [
        rule
        for rule in rules
        if (site.has(rule) and path in (rule.path, *rule.moved_to))
        or places.joined(rule.root, rule.path) == whole
    ]


def _set(
    rules: list[Rule], root: str, path: str, glob: bool, kind: str, reason: str, hops: int | None
) -> Rule:
    # A shared rule follows its file, so the user's own stands beside it.
    for rule in _naming([each for each in rules if not each.shared_as], root, path):
        hops = rule.hops if hops is None else hops
        before, after = (rule.kind == EXCLUDE, rule.hops), (kind == EXCLUDE, hops)
        rewords = before == after and reason != rule.reason
        if (rule.kind, kind) == (EXCLUDE, PROTECT) or hops < rule.hops or rewords:
            only_a_person(f"weaken or reword {rule.quoted()}")
        rule.kind, rule.hops, rule.reason = kind, hops, reason
        return rule
    site = places.Site(root)
    # A worktree may be removed, and a bare repository has no files of its own.
    home = site.main_root if os.path.exists(f"{site.main_root}/.git") else root
    rule = Rule(
        id=new_id(), kind=kind, root=home, path=path, glob=glob, reason=reason, hops=hops or 0,
        moved_to=[], remote=site.remote, first_commit=site.first_commit, created_at=clock.now(),
    )  # fmt: skip
    rules.append(rule)
    return rule


def _wiring_warnings(root: str) -> list[str]:
    warnings: list[str] = []
    for host in [host for host in HOSTS.values() if host.is_in_use()] or [CLAUDE]:
        with suppress(CmsError):  # `cms doctor` tells of settings that cannot be read
            found = wiring.inspect_all(Path(root), host)
            remedy = f"Run `cms install{host.option()}` to have the rule enforced."
            if disabled := [each for each in found if each.disabled]:
                warnings += disabled[0].warnings
            elif host is CLAUDE and (tools := wiring.unguarded_tools(found)):
                missed = ", ".join(tools)
                warnings.append(f"Claude Code's settings do not run cms before {missed}. {remedy}")
            elif host is not CLAUDE and not any(each.wired for each in found):
                warnings.append(f"{host.title}'s settings do not run cms. {remedy}")
    return warnings
