"""Weaken the instincts that go unused, and remove the weakest."""

import sqlite3
from bisect import bisect_right
from itertools import accumulate, pairwise
from typing import NamedTuple

from cms import clock
from cms.beliefs import lifecycle
from cms.beliefs.review import reconsider

DECAY_DAYS = 30
PRUNE_BELOW = 0.15
LONGEST_BREAK = 30 * clock.DAY  # what a longer pause between two sessions counts for

# A person's word does not fade: neither their verdict, nor what they themselves keep saying.
_SUBJECT_TO_UPKEEP = f"""(:project IS NULL OR project = :project) AND decision IS NULL
    AND NOT (status = 'active' AND kind IN {lifecycle.USERS_WORDS}) AND kind != 'milestone'"""
_WITH_PERIODS = """SELECT id, project, confidence, at, coalesce(periods, 0) AS periods
    FROM instincts LEFT JOIN weakenings ON instinct = id AND held_at >= at"""


class Weakening(NamedTuple):
    id: str
    held_at: int
    periods: int
    confidence: float  # afterwards


class ProjectClock:
    """It runs while the project is worked on, and stops at its latest session."""

    def __init__(self, db: sqlite3.Connection, project: int) -> None:
        ends = "SELECT ended_at FROM sessions WHERE ? IN (project, 0) AND ended_at ORDER BY 1"
        self.moments = [row[0] for row in db.execute(ends, (project,))]
        gaps = (min(later - earlier, LONGEST_BREAK) for earlier, later in pairwise(self.moments))
        self.readings = list(accumulate(gaps, initial=0))

    def since(self, at: int) -> int:
        """From the end of the first session that ended then or later."""
        place = bisect_right(self.moments, at - 1)
        return self.readings[-1] - self.readings[place] if place < len(self.moments) else 0


def due_to_decay(db: sqlite3.Connection, project: int | None, days: int) -> list[Weakening]:
    """Each period unused counts once, so a second run finds nothing."""
    clocks: dict[int, ProjectClock] = {}
    due = []
    for row in db.execute(f"{_WITH_PERIODS} WHERE {_SUBJECT_TO_UPKEEP}", {"project": project}):
        if row["project"] not in clocks:
            clocks[row["project"]] = ProjectClock(db, row["project"])
        periods = clocks[row["project"]].since(row["at"]) // (days * clock.DAY)
        if periods > row["periods"]:
            weaker = row["confidence"] * lifecycle.WEAKENING ** (periods - row["periods"])
            due.append(Weakening(row["id"], row["at"], periods, round(weaker, 3)))
    return due


def due_to_prune(db: sqlite3.Connection, project: int | None) -> list[Weakening]:
    rows = db.execute(
        f"""{_WITH_PERIODS} WHERE {_SUBJECT_TO_UPKEEP} AND confidence < {PRUNE_BELOW}
            AND NOT EXISTS (SELECT 1 FROM offers WHERE key = id
                            AND result IN {lifecycle.APPLIED})""",
        {"project": project},
    )
    return [Weakening(row["id"], row["at"], row["periods"], row["confidence"]) for row in rows]


def apply(db: sqlite3.Connection, due: list[Weakening], *, pruned: bool) -> None:
    rows = [(each.id, each.held_at, each.periods, pruned) for each in due]
    db.executemany("REPLACE INTO weakenings VALUES (?, ?, ?, ?)", rows)
    reconsider(db, [each.id for each in due])
