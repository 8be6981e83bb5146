"""Write events into the ledger. Writing the same ones again changes nothing."""

import sqlite3
from collections.abc import Iterable, Sequence

import orjson

from cms.store.database import insert_rows
from cms.store.ids import anchor_of, stable_id, stable_key
from cms.store.packing import packed, unpacked
from cms.sync.events import Call, Events, Observation, Origin, Result, answered, judged

_CALL_COLUMNS = ", ".join(Call._fields)
_STORED_CALL = _CALL_COLUMNS.replace("command", "text").replace("output", "unpacked(output)")
_CALL_CONTENT = ", ".join(f"{name} = ?" for name in Call._fields[4:])
_NO_ORIGIN = Origin("", "", "", "")


def touch_sessions(db: sqlite3.Connection, sessions: Iterable[int]) -> None:
    """Have every later stage look at these sessions again."""
    revision = db.execute("SELECT max(revision) + 1 FROM sessions").fetchone()[0]
    db.executemany(
        "UPDATE sessions SET revision = ? WHERE n = ?", [(revision, n) for n in sessions]
    )


def rejudge(db: sqlite3.Connection) -> None:
    """Recompute every outcome from what the ledger keeps."""
    changes, sessions = [], set()
    for run in db.execute("SELECT * FROM runs"):
        outcomes = judged(run["command"], run["status"], unpacked(run["output"]))
        if outcomes != (run["outcome"], run["step_outcomes"]):
            changes.append((*outcomes, run["n"]))
            sessions.add(run["session"])
    db.executemany("UPDATE calls SET outcome = ?, step_outcomes = ? WHERE n = ?", changes)
    touch_sessions(db, sessions)


def _content(call: Call) -> tuple[object, ...]:
    """The columns from `tool` on."""
    key = None if call.command is None else stable_key(call.command)
    return (call.tool, call.action, key, *call[7:12], packed(call.output), *call[13:])


class Ledger:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def write(self, events: Events) -> None:
        sessions = self._sessions(events)
        calls = list(events.calls.values())
        origins = self._origins([*events.observations, *calls], sessions)
        self._observations(events.observations, origins)
        self._calls(calls, origins)
        self.db.executemany(
            "REPLACE INTO early_results VALUES (?, ?, ?, ?, ?, ?)",
            # A task's end is often reported twice at once; the report with its output is kept.
            sorted(events.results, key=lambda result: bool(result.output)),
        )
        self.db.executemany("REPLACE INTO titles VALUES (?, ?, ?)", events.titles)
        insert_rows(
            self.db,
            "INSERT OR IGNORE INTO anchors VALUES {}",
            [(key, sessions[id], second) for key, id, second in events.anchors],
        )
        touch_sessions(self.db, sessions.values())

    def _sessions(self, events: Events) -> dict[str, int]:
        numbers = {}
        for id, opening in events.sessions.items():
            numbers[id] = self.db.execute(
                """INSERT INTO sessions (id, client, entrypoint, opened_at, revision)
                   VALUES (?, ?, ?, ?, 0) ON CONFLICT DO UPDATE
                   SET entrypoint = max(entrypoint, excluded.entrypoint),
                       opened_at = min(opened_at, excluded.opened_at)
                   RETURNING n""",
                (id, *opening),
            ).fetchone()["n"]
            anchor = (anchor_of(id), numbers[id])
            self.db.execute("INSERT OR IGNORE INTO anchors VALUES (?, ?, 0)", anchor)
        return numbers

    def _origins(
        self, rows: Sequence[Observation | Call], sessions: dict[str, int]
    ) -> dict[Origin, int]:
        times: dict[Origin, list[int]] = {}
        for row in rows:
            times.setdefault(row.origin, []).append(row.at)
        return {
            origin: self.db.execute(
                """INSERT INTO origins (session, agent, cwd, branch, first_at, last_at)
                   VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                   SET first_at = min(first_at, excluded.first_at),
                       last_at = max(last_at, excluded.last_at)
                   RETURNING n""",
                (sessions[origin.session], *origin[1:], min(moments), max(moments)),
            ).fetchone()["n"]
            for origin, moments in times.items()
        }

    def _known(
        self, table: str, rows: Sequence[Observation | Call], origins: dict[Origin, int]
    ) -> set[str]:
        """The ids that are stored already. Those stored under another origin are copies."""
        ids = orjson.dumps([row.id for row in rows]).decode()
        query = f"SELECT id, origin FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
        stored = dict(map(tuple, self.db.execute(query, (ids,))))
        self.db.executemany(
            "INSERT OR IGNORE INTO copies VALUES (?, ?)",
            [
                (row.id, origin)
                for row in rows
                if row.id in stored and stored[row.id] != origins[row.origin]
                for origin in (stored[row.id], origins[row.origin])
            ],
        )
        return set(stored)

    def _observations(self, rows: list[Observation], origins: dict[Origin, int]) -> None:
        known = self._known("observations", rows, origins)
        insert_rows(
            self.db,
            """INSERT INTO observations (id, origin, at, kind, text) VALUES {}
               ON CONFLICT DO UPDATE SET kind = excluded.kind, text = excluded.text
               WHERE (kind, text) != (excluded.kind, excluded.text)""",
            [(row.id, origins[row.origin], row.at, row.kind, packed(row.text)) for row in rows],
        )
        self._touch_holders("observations", known)

    def _calls(self, calls: list[Call], origins: dict[Origin, int]) -> None:
        known = self._known("calls", calls, origins)
        commands = {call.command for call in calls if call.command is not None}
        insert_rows(
            self.db,
            "INSERT OR IGNORE INTO commands VALUES {}",
            [(stable_key(c), c) for c in commands],
        )
        insert_rows(
            self.db,
            f"INSERT OR FAIL INTO calls ({_CALL_COLUMNS}) VALUES {{}}",
            [
                (call.id, origins[call.origin], call.at, call.call_id, *_content(call))
                for call in calls
                if call.id not in known
            ],
        )
        for call in calls:
            if call.id in known:
                self._refresh(call)

    def _refresh(self, call: Call) -> None:
        """Take a new reading of a stored call, without losing a result that it lacks."""
        stored = self._stored("id = ?", call.id)
        assert stored is not None
        merged = Call(*call[:9], *stored[9:])
        if call.status != "pending":
            result = Result(
                call.call_id, call.task or "", 0, call.status, call.exit_code, call.output
            )
            merged = answered(merged, result)
        self._update(stored, merged)

    def match_early_results(self) -> None:
        """Pair waiting results with their calls, then the ends of tasks with what started them."""
        waiting = self.db.execute("SELECT * FROM early_results ORDER BY call_id = '', at")
        for result in [Result(*row) for row in waiting]:
            if result.call_id:
                call = self._stored("id = ?", stable_id(result.call_id))
            else:
                started = "task = ? AND action = 'run' AND at / 1000 <= ? / 1000 ORDER BY at DESC"
                call = self._stored(started, result.task, result.at)
            if call:
                self._update(call, answered(call, result))
                self.db.execute(
                    "DELETE FROM early_results WHERE (call_id, task, at) = (?, ?, ?)", result[:3]
                )

    def _stored(self, condition: str, *values: object) -> Call | None:
        row = self.db.execute(
            f"""SELECT {_STORED_CALL}
                FROM calls LEFT JOIN commands ON key = command WHERE {condition}""",
            values,
        ).fetchone()
        return Call(row["id"], _NO_ORIGIN, *row[2:]) if row else None

    def _update(self, stored: Call, call: Call) -> None:
        if stored[4:] == call[4:]:
            return
        self.db.execute(
            f"UPDATE calls SET {_CALL_CONTENT} WHERE id = ?", (*_content(call), call.id)
        )
        if stored.command not in (None, call.command):
            self.db.execute(
                """DELETE FROM commands WHERE key = ?
                   AND NOT EXISTS (SELECT 1 FROM calls WHERE command = key)""",
                (stable_key(stored.command or ""),),
            )
        self._touch_holders("calls", [call.id])

    def _touch_holders(self, table: str, ids: Iterable[str]) -> None:
        query = f"""SELECT DISTINCT session FROM {table} JOIN origins ON origins.n = origin
                    WHERE id IN (SELECT value FROM json_each(?))"""
        if ids := list(ids):
            holders = self.db.execute(query, (orjson.dumps(ids).decode(),)).fetchall()
            touch_sessions(self.db, [row["session"] for row in holders])
