"""Check instincts and memories against the working tree as they are read."""

import os
import sqlite3
from collections import defaultdict
from contextlib import closing

from cms import paths
from cms.code.claims.claim import MOVED, REFUTED, UNCHECKABLE, VERIFIED, Finding, unpack, worst
from cms.service.scope import CONFINED, Json
from cms.store.checkouts import branch_at, is_home
from cms.store.identity import find_project, find_root, project_folder

_CAN_GO_STALE = ("active", "candidate")
_CLAIMS = """SELECT project, '', claims FROM instincts WHERE id = ?1 AND claims != '' UNION ALL
             SELECT project, branch, claims FROM memories WHERE id = ?1 AND claims != '' """


def as_json(finding: Finding) -> Json:
    claim = finding.claim
    return {
        "claim": str(claim),
        "verdict": finding.verdict,
        "reason": finding.reason,
        "predicate": claim.predicate,
        "subject": claim.subject or None,
        "path": claim.path or None,
        "place": finding.place() or None,
    }


def checked(db: sqlite3.Connection, rows: list[Json], folder: str | None = None) -> list[Json]:
    """Give each belief its `verdict` and `claims`, and what follows for its status and text.

    A project's tree is the one that holds the folder, by default the current one, else its own.
    """
    groups: dict[tuple[int, str], dict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        row |= {"verdict": None, "claims": []}
        for project, branch, claims in db.execute(_CLAIMS, (row["id"],)):
            groups[project, branch][claims].append(row)
    for (project, branch), claimed in groups.items():
        findings = _findings(db, project, root_for(db, project, folder), branch, list(claimed))
        for found, alike in zip(findings, claimed.values(), strict=True):
            for row in alike:
                _apply(row, found)
    return rows


def root_for(db: sqlite3.Connection, project: int, folder: str | None) -> str:
    try:
        here = paths.absolute(folder or ".")
    except FileNotFoundError:  # the current folder has been deleted
        here = ""
    if not (os.path.isdir(here) and find_project(db, here) == project):
        here = project_folder(db, project)
    root = find_root(db, here) if os.path.isdir(here) else ""
    return "" if is_home(root) else root


def _findings(
    db: sqlite3.Connection, project: int, root: str, branch: str, claims: list[str]
) -> list[list[Finding]]:
    """The tree is indexed again only when something is not where it was."""
    if not root or (branch and branch != branch_at(root)):
        away = "the project's folder is not on this machine"
        reason = f"its branch, {branch}, is not checked out" if root else away
        return [[Finding(c, UNCHECKABLE, reason) for c in unpack(each)] for each in claims]
    from cms.context.grounding import Ground
    from cms.service.freshness import freshen

    def find() -> list[list[Finding]]:
        ground = Ground(db, project, root, parses=True, confined=CONFINED.get())
        with closing(ground.tree):
            return list(map(ground.findings, claims))

    found = find()
    if all(worst(each).verdict in (VERIFIED, UNCHECKABLE) for each in found):
        return found
    freshen(db, root)
    return find()


def _apply(row: Json, findings: list[Finding]) -> None:
    decisive = worst(findings)
    row |= {"verdict": decisive.verdict, "claims": list(map(as_json, findings))}
    if decisive.verdict == REFUTED and row["status"] in _CAN_GO_STALE:
        row |= {"status": "stale", "reason": decisive.reason}
    elif decisive.verdict == MOVED:
        from cms.code.claims.rewording import reworded

        row["text"] = reworded(row["text"], findings)
