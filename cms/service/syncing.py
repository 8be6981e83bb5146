"""Run a sync's stages: ingest, settle, mine, publish, index the text and the code.

Each can stop and go on later.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict

from cms import clock, paths, settings
from cms.context.offers import take_offers
from cms.errors import CmsError
from cms.hook.session import prune_sessions
from cms.patterns.commits import read_git_logs
from cms.search import index
from cms.service import clients, forgetting, freshness, learning, safekeeping
from cms.service.documents import stage as documents
from cms.service.graph import stage as graph
from cms.service.meaning import embedding
from cms.service.memory import upkeep
from cms.service.scope import Json, select_project
from cms.service.sharing import stage as sharing
from cms.store import database, failures, journal, lock
from cms.store.database import meta, set_meta, transaction
from cms.sync.barring import Barrier
from cms.sync.ingest import Progress as Progress
from cms.sync.ingest import ingest, rewind
from cms.sync.ledger import rejudge
from cms.sync.projects import assign_projects, drop_empty_projects
from cms.sync.sessions import settle_sessions
from cms.text import outcomes

DERIVE_BYTES = (6 << 20, 100 << 20)  # the least and the most to read between two derivations


def sync(
    *,
    force: bool = False,
    project: str | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    on_wait: Callable[[], None] = lambda: None,
    announce: Callable[[str], None] = lambda message: None,
) -> Json:
    """Bring the store up to date with the transcripts, after any sync that is running."""
    with exclusive(on_wait):
        if project is None:
            lock.take_request()
        report = run_stages(force, project, on_progress, every_tree=True)
    if safekeeping.is_wanted():
        with suppress(OSError):
            lock.request_sync()
    report["warnings"] += embedding.keep_up(announce)
    return report


@contextmanager
def exclusive(on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Keep every sync out meanwhile."""
    with failures.explained():
        if (held := lock.try_lock()) is None:
            on_wait()
            held = lock.wait_for_lock()
    try:
        yield
    finally:
        lock.release(held)


def run_stages(
    force: bool = False,
    project: str | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    *,
    every_tree: bool = False,
) -> Json:
    """The caller holds the lock. Without `every_tree`, only those in use are indexed."""
    started, progress = time.monotonic(), Progress()
    exclude = settings.load().exclude
    with database.opened() as db:
        db.execute("PRAGMA cache_size = -32000")  # kB
        db.execute("PRAGMA wal_autocheckpoint = 4000")  # pages; each checkpoint waits for the disk
        barrier = Barrier(forgetting.resume(db))
        if force:
            with transaction(db):
                rewind(db, exclude)
                for stage in ("outcomes", "mining", "graph"):
                    db.execute("DELETE FROM meta WHERE key = ?", (f"{stage}_version",))
        _follow_versions(db)
        _revive_unexpired(db)
        prefixes = ("",) if project is None else _transcript_folders(db, project)
        with closing(ingest(db, exclude, progress, prefixes, barrier)) as commits:
            derived_up_to = 0
            for _ in commits:
                on_progress(progress)
                # Done while the workers read on: soon at first, and often near the end.
                left = progress.bytes_due - progress.bytes_read
                step = max(min(derived_up_to // 2, left // 4, DERIVE_BYTES[1]), DERIVE_BYTES[0])
                if progress.bytes_read - derived_up_to >= step:
                    derived_up_to = progress.bytes_read
                    _derive(db)
        forgetting.follow_sessions(db, barrier.stones, barrier.later)
        _derive(db, last=True)
        documents.keep_up(db, exclude, asked=every_tree, anew=force)
        if force:  # last, so that no word of a text that was replaced stays behind
            index.rebuild_index(db)
        shared = sharing.keep_up(db, exclude)  # their trees have new claims to answer
        chosen = select_project(db, project)
        for root in freshness.due_trees(db, exclude, every_tree, chosen, shared):
            progress.tree = root
            on_progress(progress)
            try:
                freshness.index_tree(db, root, exclude, anew=force)
            except Exception as error:  # one odd tree must not stop every sync from now on
                if not isinstance(error, CmsError):
                    journal.record_error("indexing", error)
                progress.unreadable[root] = str(error).rstrip(".")
        forgetting.sweep_code_history(db, barrier.stones)
        warnings = _keep_vault(db, exclude)
        warnings += clients.withheld_notice(db) if exclude and progress.files else []
        graph.keep_up(db, exclude)
        set_meta(db, "synced_at", clock.now())
        safekeeping.keep_up(db)
    prune_sessions(time.time())
    report = asdict(progress)
    del report["bytes_due"], report["tree"]
    seconds = round(time.monotonic() - started, 2)
    folders = clients.transcript_folders()
    return report | {
        "folder": paths.transcripts(),
        "folders": folders,
        "seconds": seconds,
        "warnings": warnings,
    }


def _keep_vault(db: sqlite3.Connection, exclude: list[str]) -> list[str]:
    if not os.path.exists(paths.vaults()):
        return []
    from cms.service.vault.stage import keep_up

    return keep_up(db, exclude)


def _follow_versions(db: sqlite3.Connection) -> None:
    """Recompute from the ledger what another version of the code derived."""
    if meta(db, "outcomes_version") != outcomes.VERSION:
        with transaction(db):
            rejudge(db)
            set_meta(db, "outcomes_version", outcomes.VERSION)
    if meta(db, "index_version") != index.VERSION:
        with transaction(db):
            index.rebuild_index(db)
            set_meta(db, "index_version", index.VERSION)


def _revive_unexpired(db: sqlite3.Connection) -> None:
    """What expired only because the clock was ahead holds again once it has been set right."""
    if meta(db, "compacted_at") > (now := clock.now()):
        from cms.memory.compaction import revive_unexpired
        from cms.service.memory.access import writing

        with writing(db):
            revive_unexpired(db, now)
            set_meta(db, "compacted_at", 0)


def _derive(db: sqlite3.Connection, *, last: bool = False) -> None:
    """Conclusions wait for the last round, as each new session would overturn them."""
    assign_projects(db)
    with transaction(db):
        settle_sessions(db)
        if last:
            take_offers(db)
    if last:
        read_git_logs(db)
    learning.observe_sessions(db)
    if last:
        learning.conclude(db)
        learning.keep_up(db, clock.now())
        upkeep.keep_up(db)
        drop_empty_projects(db)
    index.update_index(db)


def _transcript_folders(db: sqlite3.Connection, folder: str) -> tuple[str, ...]:
    """How the names of a project's transcript folders begin. Others may begin so too."""
    project = select_project(db, folder)
    folder = paths.absolute(folder)
    roots = db.execute("SELECT DISTINCT root FROM origins WHERE project = ?", (project,))
    return tuple(paths.as_file_name(path) for (path,) in [(folder,), *roots])
