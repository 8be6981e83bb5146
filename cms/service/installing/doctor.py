"""Check each link from transcript to injection, and say how to mend the broken ones."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from cms import clock, paths, settings
from cms.code.guard import book
from cms.errors import CmsError
from cms.search.meaning import embedder
from cms.service import care, clients, forgetting, safekeeping
from cms.service.installing import wiring_checks
from cms.service.installing.finding import Finding
from cms.service.installing.hosts import CLAUDE, HOSTS
from cms.service.meaning import models
from cms.service.memory import auditing
from cms.service.scope import Json, select_project
from cms.service.sharing import stage as sharing
from cms.store import database, failures, journal, snapshots, tombstones
from cms.sync.changes import changed_files

TIMEOUT_SHARE = 0.1  # more timeouts than this deserve a warning
IDS_NAMED = 5
_NEED_THE_DATABASE = ("transcripts", "memories", "forgotten", "meaning")  # they would repeat it
_MEMORY_REMEDIES = {
    "contradicted": "Run `cms review --everywhere`.",
    "missing attachment": "Put the file back, or run `cms review --reject ID`.",
}


def diagnose(*, project: str | None = None, repair: bool = False) -> Json:
    """`project` is the folder whose own client settings are looked at as well."""
    repaired = care.repair() if repair else []
    folder = Path(project or ".").expanduser()
    others = [name for name, host in HOSTS.items() if host is not CLAUDE]
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "settings": _settings,
        "data folder": _data_folder,
        "database": _database,
        "transcripts": _transcripts,
        "memories": lambda: _memories(project),
        "forgotten": _forgotten,
        "meaning": _meaning,
        "guard": _guard,
        "hooks": lambda: wiring_checks.claude_hooks(folder),
        **{name: partial(wiring_checks.other_hooks, HOSTS[name], folder) for name in others},
        "MCP server": lambda: wiring_checks.servers(folder),
        "recent hooks": _recent_hooks,
    }
    findings = [
        {"name": name} | finding._asdict()
        for name, check in checks.items()
        for finding in _guarded(check)
    ]
    if any(f["name"] == "database" and f["status"] == "failed" for f in findings):
        findings = [f for f in findings if f["name"] not in _NEED_THE_DATABASE]
    ok = all(finding["status"] != "failed" for finding in findings)
    return {"ok": ok, "checks": findings, "repaired": repaired}


def _guarded(check: Callable[[], Iterator[Finding]]) -> Iterator[Finding]:
    try:
        with failures.explained():
            yield from check()
    except CmsError as error:
        yield Finding("failed", str(error))


def _settings() -> Iterator[Finding]:
    chosen = settings.load()
    if not chosen.enabled:
        remedy = f"Unset CMS_DISABLE, and set `enabled = true` in {paths.config()}."
        yield Finding("warning", "injection is switched off", remedy)
    else:
        yield Finding("ok", f"budget {chosen.budget_ms} ms, exclusions: {len(chosen.exclude)}")


def _data_folder() -> Iterator[Finding]:
    probe = paths.state(f"probe-{os.getpid()}")
    with open(probe, "wb", opener=paths.open_private) as file:
        file.write(bytes(4096))
    os.remove(probe)
    yield Finding("ok", f"{paths.data_folder()} can be written")


def _database() -> Iterator[Finding]:
    problems = care.check_integrity()["problems"]
    for problem in problems:
        yield Finding("failed", problem, "Run `cms doctor --repair`.")
    if damaged := care.unfinished_repair():
        detail = f"the repair of {damaged.name} was cut short"
        yield Finding("failed", detail, "Run `cms doctor --repair`.")
    elif not problems:
        yield Finding("ok", "tables and full-text index are sound")
        with database.opened() as db:
            fuller = [path for path in snapshots.automatic() if safekeeping.holds_more(db, path)]
        for path in fuller[:1]:
            detail = f"{path.name} has sessions or memories that the database has lost"
            yield Finding("warning", detail, f"Run `cms import {path}`, or delete that file.")


def _meaning() -> Iterator[Finding]:
    with database.opened() as db:
        if not (recorded := embedder.current(db)):
            return
    try:
        models.maker_of(recorded)
        yield Finding("ok", f"{recorded.model} answers, and made the stored vectors")
    except CmsError as error:
        yield Finding("warning", str(error), "`cms embed --off` searches by words alone.")


def _transcripts() -> Iterator[Finding]:
    folders = clients.transcript_folders()
    if not os.path.isdir(folders[0]):
        remedy = "Use an agent once, or set CLAUDE_CONFIG_DIR, CODEX_HOME or GEMINI_CLI_HOME."
        yield Finding("warning", f"{paths.transcripts()} does not exist", remedy)
        return
    unreadable: dict[str, str] = {}
    with database.opened() as db:
        behind = [cursor.path for cursor, _ in changed_files(db, unreadable)]
        known = db.execute("SELECT count(*) FROM indexed_files WHERE offset").fetchone()[0]
        synced_at = database.meta(db, "synced_at")
        withheld = clients.withheld_notice(db)
    yield from (Finding("warning", notice) for notice in withheld)
    for path, why in unreadable.items():
        yield Finding("warning", f"{path}: {why}", "Make it readable.")
    # A running session is always a little ahead of the last sync.
    if overdue := [p for p in behind if not synced_at or os.path.getmtime(p) < time.time() - 3600]:
        yield Finding("warning", f"{len(overdue)} transcripts are not synced", "Run `cms sync`.")
    else:
        when = clock.ago(synced_at, clock.now()) if synced_at else "never"
        yield Finding("ok", f"{known} read from {', '.join(folders)}, last synced {when}")


def _memories(project: str | None) -> Iterator[Finding]:
    with database.opened() as db:
        faults = auditing.audit(db, select_project(db, project), project)
        statuses = Counter(row["status"] for row in db.execute("SELECT status FROM memories"))
        if notice := sharing.notice(db, project or "."):
            yield Finding("warning", notice)
    for check, count in Counter(fault["check"] for fault in faults).items():
        ids = [fault["id"][:8] for fault in faults if fault["check"] == check]
        named = ", ".join(ids[:IDS_NAMED]) + " and more" * (count > IDS_NAMED)
        remedy = _MEMORY_REMEDIES.get(check, "`cms compact --everywhere` shows what it would do.")
        yield Finding("warning", f"{check}: {count:,} ({named})", remedy)
    if not faults:
        yield Finding("ok", f"{statuses['active']:,} active, {statuses['candidate']:,} to review")


def _forgotten() -> Iterator[Finding]:
    """Silent until something has been."""
    with database.opened() as db:
        stones = tombstones.load(database.meta(db, tombstones.APPLIED))
        unfinished = len(stones) > database.meta(db, tombstones.APPLIED)
        if unfinished or database.meta(db, forgetting.UNWIPED):
            remedy = "Close any program that has memory.db open, and run `cms sync`."
            yield Finding("warning", "forgotten text may still lie in the database's files", remedy)
        elif stones:
            yield Finding("ok", f"tombstones: {len(stones):,}, all applied")


def _guard() -> Iterator[Finding]:
    found = book.load().sound()
    leases = sum(not lease.has_expired() for lease in found.leases)
    yield Finding("ok", f"rules: {len(found.rules)}, open leases: {leases}")


def _recent_hooks() -> Iterator[Finding]:
    from cms.service.overview import telemetry

    now = clock.now()
    # A line from the future is from before the clock was set back.
    errors = [e for e in journal.read("errors", now - clock.DAY, 2) if int(e[0]) < now + clock.HOUR]
    if errors:
        at, source, message = errors[-1]
        last = f"The last, from the {source} {clock.ago(int(at), now)}: {message}"
        detail = f"{len(errors)} errors in 24 hours. {last}"
        yield Finding("warning", detail, f"All are in {paths.state('errors.log')}.")
    recent = telemetry()
    requests, timeouts = recent["requests"], recent["timeouts"]
    if timeouts > TIMEOUT_SHARE * requests:
        remedy = f"Raise `budget_ms` in {paths.config()}; meanwhile context arrives late."
        yield Finding("warning", f"{timeouts} of {requests} requests missed the budget", remedy)
    elif not errors:
        yield Finding("ok", f"{requests} requests and no errors in 24 hours")
