"""List what a repository shares, and trust it or stop doing so."""

import sqlite3
from collections.abc import Container, Iterator
from contextlib import contextmanager

from cms import clock
from cms.code.guard import book
from cms.code.guard.entries import Trust
from cms.errors import CmsError
from cms.memory import records
from cms.memory.shared import contents, folder, marks
from cms.service.memory import views
from cms.service.memory.access import Home, project_home
from cms.service.memory.remembering import prepare_tree
from cms.service.scope import Json, only_a_person
from cms.service.sharing import stage, states
from cms.service.sharing import trust as trusting
from cms.service.sharing.intake import drop_trust, take_in
from cms.service.sharing.places import digest_here
from cms.store import database
from cms.store.checkouts import Checkout, find_checkout, path_key
from cms.store.identity import aliased

_SHARED = "project = ? AND source = 'shared'"


class _Everything:
    def __contains__(self, path: object) -> bool:
        return True


@contextmanager
def opened(project: str | None, *, away: bool = False) -> Iterator[tuple[sqlite3.Connection, Home]]:
    """With `away`, the project's folder need not be on this machine."""
    with database.opened() as db, trusting.one_at_a_time():
        home = project_home(db, project)
        if not (home.root or away):
            raise CmsError(f"The folder of {project} is not on this machine.")
        if home.root and not find_checkout(home.root):
            raise CmsError(f"{home.root} is no git repository, and records are shared through git.")
        if home.root and not aliased(db, path_key(home.root), "checkout"):
            from cms.sync.projects import enrol

            enrol(db, home.root)  # so that `cms forget` finds the files of a second clone
        yield db, home


def trees_around(root: str) -> list[str]:
    return list(dict.fromkeys((root, *trusting.trees_of(trusting.new_trust(Checkout(root))))))


def refresh(
    db: sqlite3.Connection, home: Home, accepted: Container[str] = (), *, dry: bool = False
) -> list[Json] | None:
    """Take in what is there, and give each file's state. None if it is not trusted."""
    trusted = book.load().sound().trusted
    if not trusting.is_trusted(home.root, trusted):
        return None
    team = stage.team_of(home.project, stage.by_project(db, trusted)[home.project])
    return take_in(db, team, accepted, dry=dry)


def status(*, project: str | None = None, limit: int = 1000, dry_run: bool = False) -> Json:
    with opened(project) as (db, home):
        return _report(db, home, refresh(db, home, dry=dry_run), limit)


def trust(*, project: str | None = None, limit: int = 1000, dry_run: bool = False) -> Json:
    """It also accepts the files as they are now, committed or not."""
    if not dry_run:
        only_a_person("trust a repository")
    with opened(project) as (db, home):
        new = trusting.new_trust(Checkout(home.root))
        if home.root not in trusting.trees_of(new):
            raise CmsError(f"{new.path} does not know {home.root}. Run `git worktree repair`.")
        if dry_run:
            others = stage.by_project(db, book.load().sound().trusted)[home.project]
            team = stage.team_of(home.project, others if _has(others, new) else [*others, new])
            listed = take_in(db, team, _Everything(), dry=True)
            return _report(db, home, listed, limit) | {"trusted": _has(others, new)}
        with book.Editing() as kept:
            if not _has(kept.trusted, new):
                for old in [t for t in kept.trusted if t.path == new.path or _has_moved(t, new)]:
                    new.declined += old.declined * _has_moved(old, new)
                    drop_trust(kept, old.path)
                kept.trusted.append(new)
        return _report(db, home, refresh(db, home, _Everything()), limit)


def _has(trusted: list[Trust], new: Trust) -> bool:
    return any((each.path, each.id) == (new.path, new.id) for each in trusted)


def _has_moved(old: Trust, new: Trust) -> bool:
    return old.id == new.id and trusting.is_away(old)


def untrust(*, project: str | None = None, dry_run: bool = False) -> Json:
    """Of every clone of the project. Gives how many memories and rules that takes out."""
    if not dry_run:
        only_a_person("stop trusting a repository, which lifts its rules")
    with opened(project, away=True) as (db, home):
        count = f"SELECT count(*) FROM memories WHERE {_SHARED}"
        memories = db.execute(count, (home.project,)).fetchone()[0]
        trusted = stage.by_project(db, (kept := book.load().sound()).trusted)[home.project]
        rules = sum(drop_trust(kept, each.path) for each in trusted)
        if not dry_run:
            with book.Editing() as edited:
                for each in trusted:
                    drop_trust(edited, each.path)
            take_in(db, stage.team_of(home.project, []))
    about = {"root": home.root or None, "trusted": dry_run and bool(trusted), "dry_run": dry_run}
    return about | {"removed": {"memories": memories, "rules": rules}}


def _report(db: sqlite3.Connection, home: Home, listed: list[Json] | None, limit: int) -> Json:
    trusted = listed is not None
    listed = _untrusted(db, home) if listed is None else listed
    in_force = {
        each["memory"]: each for each in listed if each["state"] in (states.USED, states.OWN)
    }
    copies = [copy for id in in_force if id and (copy := records.load(db, id))]
    prepare_tree(db, home, copies)
    for shown in views.shown(db, copies, home.root):
        if shown["status"] in ("stale", "retired"):
            reason = shown["reason"]
            state = "stale" if shown["status"] == "stale" else "expired"
            in_force[shown["id"]] |= {"state": state, "reason": reason[:1].upper() + reason[1:]}
    for each in listed:
        each["reason"] += "." * (each["reason"][-1:] not in ("", "."))
    return {"root": home.root, "trusted": trusted, "total": len(listed), "records": listed[:limit]}


def _untrusted(db: sqlite3.Connection, home: Home) -> list[Json]:
    own, roots, now = marks.load(db, marks.OWN), trees_around(home.root), clock.now()

    def state_of(record: contents.Record) -> states.State:
        if record.flaw or record.withdrawn:
            return states.SKIPPED if record.flaw else states.WITHDRAWN, record.flaw
        if own.get(record.file.id) != record.digest:
            return states.UNTRUSTED, ""
        copy = records.load(db, record.file.id)
        if copy and copy.status not in records.LIVE:
            return states.put_aside(copy)
        if copy and digest_here(copy, roots) != record.digest:
            return states.edited(copy)
        return states.OWN, ""

    read = (contents.read(file, home.project, now) for file in folder.scan(home.root))
    listed = [states.as_json(record, state_of(record)) for record in read]
    return sorted(listed, key=lambda each: each["path"])
