"""Close the loop: see in the ledger what came of each line that the hook injected.

An offer's result is `pending` until its session has gone on; then `passed`, `failed` or `used`
(a command that was run, with its outcome where that is known, or a file that was opened), or
`ignored`. A line that names nothing to run or open is `unmeasured`.
"""

import sqlite3

import orjson

from cms.beliefs.lifecycle import APPLIED
from cms.patterns.session import Session
from cms.patterns.steps import all_steps
from cms.text import triggers
from cms.text.dead_ends import fits


def judge_offers(db: sqlite3.Connection, parts: list[Session]) -> None:
    """Those made to one session, which has a part for each project that it worked in."""
    offers = db.execute(
        """SELECT at, key, command, files, result FROM offers
           WHERE session = ? AND result != 'unmeasured'""",
        (parts[0].id,),
    )
    for at, key, command, files, old in offers.fetchall():
        if (result := _result(parts, at, command, orjson.loads(files))) != old:
            update = "UPDATE offers SET result = ? WHERE (session, at, key) = (?, ?, ?)"
            db.execute(update, (result, parts[0].id, at, key))
            _count_neglect(db, key)


def _result(parts: list[Session], at: int, command: str, files: list[str]) -> str:
    runs = [run for part in parts for run in part.runs if run.at >= at]
    touched = {each.path for part in parts for each in (*part.reads, *part.edits) if each.at >= at}
    program = triggers.program_of(command)
    outcomes = {
        step.outcome
        for run in runs
        if command and program in run.command
        for step in all_steps(run)
        if fits(step.text.split(), command)
    }
    if outcomes - {"not_run"} or not touched.isdisjoint(files):
        return next((outcome for outcome in ("passed", "failed") if outcome in outcomes), "used")
    # A session that only talked had no use for anything.
    return "ignored" if runs or touched else "pending"


def _count_neglect(db: sqlite3.Connection, key: str) -> None:
    db.execute(
        f"""REPLACE INTO neglected SELECT :key, count(DISTINCT session) FROM offers
            WHERE key = :key AND result = 'ignored' AND at > coalesce(
                (SELECT max(at) FROM offers WHERE key = :key AND result IN {APPLIED}), 0)""",
        {"key": key},
    )
