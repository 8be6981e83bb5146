"""Find the related session from a long text, beside plain FTS5.

A query is a prompt or plan of 400 characters or more. Its own session is taken out of the
results. The right answers are the two other sessions of the project whose edited files overlap
most with that session's, rare files counting for more.

usage: python benchmarks/related_sessions.py    (reads the store that CMS_HOME names)
"""

import json
import math
import re
import sqlite3
import sys
from collections import Counter, defaultdict
from collections.abc import Callable

from cms.service.searching import search
from cms.store import database

MIN_CHARS = 400
MIN_OVERLAP = 0.2
ANSWERS = 2

Case = tuple[str, str, set[str]]  # query, its own session, the right answers
Ranker = Callable[[str], list[str]]


def cases(db: sqlite3.Connection) -> list[Case]:
    edited = {
        row["id"]: {(row["project"], path) for path in row["changed"].splitlines()}
        for row in db.execute("SELECT id, project, changed FROM sessions WHERE changed != ''")
    }
    editors = Counter(path for paths in edited.values() for path in paths)

    def mass(paths: set[tuple[int, str]]) -> float:
        return sum(math.log(len(edited) / editors[path]) ** 2 for path in paths)

    def related(own: str) -> set[str]:
        overlap = {
            other: mass(paths & edited[own]) / math.sqrt(mass(paths) * mass(edited[own]))
            for other, paths in edited.items()
            if other != own
        }
        nearest = sorted(overlap, key=overlap.__getitem__, reverse=True)[:ANSWERS]
        return {other for other in nearest if overlap[other] >= MIN_OVERLAP}

    return [
        (text, session, answers)
        for session, kind, text in spoken(db)
        if kind in ("prompt", "plan") and len(text) >= MIN_CHARS and session in edited
        if (answers := related(session))
    ]


def spoken(db: sqlite3.Connection) -> list[sqlite3.Row]:
    return db.execute(
        """SELECT sessions.id, kind, unpacked(text) FROM observations
           JOIN origins ON origins.n = origin JOIN sessions ON sessions.n = session
           WHERE agent = '' AND kind IN ('prompt', 'plan', 'reply') ORDER BY at"""
    ).fetchall()


def plain_ranker(db: sqlite3.Connection) -> Ranker:
    texts = defaultdict(list)
    for session, _, text in spoken(db):
        texts[session].append(text)
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE t USING fts5(name UNINDEXED, body, tokenize=porter)")
    index.executemany("INSERT INTO t VALUES (?, ?)", [(s, "\n".join(t)) for s, t in texts.items()])

    def ranked(query: str) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in set(re.findall(r"\w+", query.lower())))
        return [n for (n,) in index.execute("SELECT name FROM t(?) ORDER BY rank LIMIT 6", [match])]

    return ranked


def cms_ranker(query: str) -> list[str]:
    return [hit["session"] for hit in search(query, type="session", limit=6).hits]


def score(found: list[Case], ranker: Ranker) -> dict[str, float]:
    results = [([s for s in ranker(query) if s != own], right) for query, own, right in found]
    hits = {k: sum(bool(right & set(ranked[:k])) for ranked, right in results) for k in (1, 5)}
    return {f"hit@{k}": round(100 * count / len(found), 1) for k, count in hits.items()}


def main() -> None:
    with database.opened() as db:
        found, plain = cases(db), plain_ranker(db)
    if not found:
        sys.exit("No long prompt has a related session: sync a larger history first.")
    scores = {"plain": score(found, plain), "cms": score(found, cms_ranker)}
    print(json.dumps({"queries": len(found)} | scores))


if __name__ == "__main__":
    main()
