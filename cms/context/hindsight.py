"""Replay a history: which of its repeated failures and rediscoveries could have been spared.

Each failure is met with what the sightings before it allowed, so nothing is known too early.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from cms.beliefs import lifecycle
from cms.context.publishing import hint_of, is_offered
from cms.context.reactions import remedy_among
from cms.patterns import fixes
from cms.patterns.mining import family_sightings
from cms.patterns.remedies import PASSES, UNSOLVED
from cms.patterns.troubles import cause
from cms.patterns.weighing import Scales, Weighed
from cms.patterns.wording import error_excerpt
from cms.text import triggers
from cms.text.signatures import signature, signatures


class Repeat(NamedTuple):
    """The first time that a session met an error which an earlier session had met."""

    project: int
    signature: str
    error: str
    run: str
    warned: bool  # it was active, and fit for the briefing, when the session began
    offered: str  # the text of the fix that would have followed the failure
    verdict: str  # of that fix: 'right', 'wrong' or 'untried'


def repeats(db: sqlite3.Connection, project: int | None) -> Iterator[Repeat]:
    past = _Past(db)
    met: dict[tuple[int, str], set[int]] = defaultdict(set)
    for run in db.execute(
        """SELECT runs.id, at, command, status, unpacked(output) AS output, runs.project, session,
                  started_at
           FROM runs JOIN sessions ON sessions.n = session
           WHERE outcome = 'failed' AND (:project IS NULL OR runs.project = :project)
           ORDER BY at, runs.id""",
        {"project": project},
    ).fetchall():
        line = cause(run["output"])
        sessions = met[run["project"], signature(line)]
        if line and sessions and run["session"] not in sessions:
            yield _met_again(past, run, line)
        sessions.add(run["session"])


def _met_again(past: "_Past", run: sqlite3.Row, line: str) -> Repeat:
    errors = signatures(run["output"])

    def remedy(at: int) -> Weighed | None:
        known = {each.id: each for each in past.fixes_at(at, run["project"], errors)}
        hints = sorted(map(hint_of, known.values()), key=lambda hint: (-hint.confidence, -hint.at))
        best = remedy_among(hints, run["command"], run["status"] != "ok")
        return known[best.key] if best else None

    early, late = remedy(run["started_at"]), remedy(run["at"])
    offer = early.belief.offer if early and early.status == "active" else None
    return Repeat(
        run["project"],
        signature(line),
        error_excerpt(line),
        run["id"],
        offer is not None and triggers.BRIEFING in offer.triggers,
        late.belief.text if late else "",
        past.verdict(late, run["project"], run["session"], errors) if late else "",
    )


class _Past:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.scales = Scales(db, as_mined=True)
        self.families: dict[tuple[int, str], dict[int, list[Any]]] = defaultdict(dict)
        query = "SELECT DISTINCT family FROM sightings WHERE miner = ?"
        for (family,) in db.execute(query, (fixes.MINER.name,)).fetchall():
            sightings = family_sightings(db, family)[1]
            for each in sightings:
                if each.facts.signature:
                    self.families[each.project, each.facts.signature][family] = sightings

    def _bearing_on(self, project: int, errors: list[str]) -> list[list[Any]]:
        found = {k: v for error in errors for k, v in self.families[project, error].items()}
        return list(found.values())

    def fixes_at(self, at: int, project: int, errors: list[str]) -> Iterator[Weighed]:
        wanted = set(map(triggers.on_error, errors))
        for sightings in self._bearing_on(project, errors):
            beliefs = list(fixes.conclude([each for each in sightings if each.at < at]))
            for each in filter(is_offered, self.scales.weigh(beliefs)):
                if each.belief.offer and wanted.intersection(each.belief.offer.triggers):
                    yield each

    def verdict(self, offered: Weighed, project: int, session: int, errors: list[str]) -> str:
        """By what the session really did: wrong if that remedy failed or only another worked."""
        remedy = offered.belief.evidence[0].facts[:2]
        tried = [
            (each.facts[:2] == remedy, lifecycle.holds(each.signal))
            for sightings in self._bearing_on(project, errors)
            for each in sightings
            if each.session == session
            and each.facts.signature in errors
            and each.facts.how not in (PASSES, UNSOLVED)
        ]
        if (True, True) in tried:
            return "right"
        return "wrong" if (True, False) in tried or (False, True) in tried else "untried"


def rediscoveries(db: sqlite3.Connection, project: int | None) -> list[sqlite3.Row]:
    """Instincts that later sessions found or were told again, though they were proven by then."""
    return db.execute(
        f"""SELECT id, kind, text, sessions - {lifecycle.KINDS["recipe"]} AS again FROM instincts
            WHERE status = 'active' AND kind IN ('recipe', 'rule', 'fact', 'lint') AND again > 0
            AND (:project IS NULL OR project IN (:project, 0)) ORDER BY again DESC, id""",
        {"project": project},
    ).fetchall()
