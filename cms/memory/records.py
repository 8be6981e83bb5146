"""A stated memory, and its row. Tasks, work logs and attachments are memories too."""

import json
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields

from cms.beliefs.lifecycle import CONFIRMED, CONFIRMED_CONFIDENCE
from cms.code.claims.claim import PATH_EXISTS, Claim, pack
from cms.settings import MEMORY_KINDS
from cms.store.checkouts import is_outside
from cms.store.failures import damage
from cms.store.ids import stable_key

KINDS = MEMORY_KINDS
# These tell of a moment, so today's code cannot contradict them.
OF_A_MOMENT = ("resolved_blocker", "task", "work_session", "message")
# What these kinds of instinct become when they travel without their ledger.
KIND_OF_INSTINCT = {"rule": "preference", "decision": "decision", "fact": "note", "place": "note"}
SEVERITIES = ("info", "low", "medium", "high", "critical")
SLOTS = ("objective", "summary")  # a project has one of each
USER, AGENT = "user", "agent"
UPKEEP = "cms"  # it changes memories, and states none
CURRENT, OPEN, PARKED, BLOCKED, DONE = TASK_STATES = "current", "open", "parked", "blocked", "done"
LIVE = ("active", "candidate")  # the statuses of what has not been put aside
SHARED, IMPORTED = "shared", "import"  # sources
REDACTED = "redacted"  # a change in its history
EVERYWHERE = 0  # in place of a project

USUAL_SALIENCE = 3
MAX_TEXT_CHARS = 20_000
MAX_ITEM_CHARS = 1000  # of one entry in a list
MAX_ITEMS = 200  # in a list


@dataclass
class Phase:
    title: str
    done: bool = False


@dataclass
class Task:
    state: str = OPEN
    moved_at: int = 0  # when it last went onto, or up, the stack
    returned: bool = False  # it is current only because what interrupted it is done
    blocker: str = ""
    steps: list[str] = field(default_factory=list)  # those taken, oldest first
    phases: list[Phase] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    next: list[str] = field(default_factory=list)


@dataclass
class Log:
    task: str = ""
    files: list[str] = field(default_factory=list)
    next: list[str] = field(default_factory=list)


@dataclass
class Change:
    at: int
    what: str  # "edited", "promoted", "merged", ...
    by: str  # USER, AGENT or UPKEEP
    text: str = ""  # as it was before, if it changed


def new_id() -> str:
    return os.urandom(7).hex()


@dataclass
class Memory:
    id: str
    project: int
    kind: str
    text: str
    status: str = "active"  # one of lifecycle.STATUSES; "stale" is found on reading, never stored
    reason: str = ""  # for a status other than active
    branch: str = ""  # it holds on this branch alone
    role: str = ""  # it reaches this type of subagent alone
    path: str = ""  # of the file or folder that it is anchored to, from the root
    line: int = 0
    line_mark: int = 0  # a checksum of that line, by which it is found again
    tags: list[str] = field(default_factory=list)
    salience: int = USUAL_SALIENCE
    severity: str = ""
    confidence: float = CONFIRMED_CONFIDENCE
    evidence: list[str] = field(default_factory=list)  # ids, paths, addresses or words
    expires_at: int = 0
    stated_by: str = USER
    author: str = ""  # a person's name, or a client's
    decision: str = ""  # a person's verdict on it: lifecycle.CONFIRMED or REJECTED
    source: str = ""  # if it was not stated here: "plan:ID", "file:PATH", SHARED or IMPORTED
    parent: str = ""  # the memory that it is attached to, or the work log that it came from
    replaces: str = ""  # it supersedes that one from the moment that it is active
    superseded_by: str = ""
    slot: str = ""
    attached: str = ""  # a URL, a path from the root, or an absolute path
    task: Task | None = None
    log: Log | None = None
    history: list[Change] = field(default_factory=list)
    revision: int = 1
    created_at: int = 0
    at: int = 0  # of its last change

    @property
    def is_a_persons_word(self) -> bool:
        return self.stated_by == USER or self.decision == CONFIRMED

    @property
    def reach(self) -> tuple[int, str, str, str, int]:
        """Two memories can repeat or contradict each other only if this is the same."""
        return self.project, self.branch, self.role, self.path, self.line

    @property
    def is_plain(self) -> bool:
        """Whether its text is all that there is to it."""
        return not (self.task or self.log or self.attached or self.slot)

    @property
    def is_bare_plan(self) -> bool:
        """Picked up from a transcript, and not worked with since. Only then may cms close it."""
        return self.source.startswith("plan:") and all(c.by == UPKEEP for c in self.history)

    @property
    def is_redacted(self) -> bool:
        return any(change.what == REDACTED for change in self.history)

    def has_expired(self, now: int) -> bool:
        return 0 < self.expires_at <= now


_FIELDS = [each.name for each in fields(Memory)]
_AS_JSON = ("tags", "evidence", "task", "log", "history")
_COLUMNS = [*_FIELDS, "claims", "fingerprint"]
_UPSERT = f"""INSERT INTO memories ({", ".join(_COLUMNS)}) VALUES ({",".join("?" * len(_COLUMNS))})
    ON CONFLICT DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS[1:])}"""


def save(db: sqlite3.Connection, memory: Memory) -> None:
    """As it is. `stating.revise` also notes the change in its history."""
    values = [
        json.dumps(value, ensure_ascii=False, default=asdict) if name in _AS_JSON else value
        for name, value in ((name, getattr(memory, name)) for name in _FIELDS)
    ]
    db.execute(_UPSERT, (*values, pack(claims_of(memory)), fingerprint(memory.text)))


def select(db: sqlite3.Connection, condition: str, *values: object) -> Iterator[Memory]:
    """`condition` is SQL, and may go on with an order and a limit."""
    query = f"SELECT {', '.join(_FIELDS)} FROM memories WHERE {condition}"
    return map(_from_row, db.execute(query, values).fetchall())


def load(db: sqlite3.Connection, id: str) -> Memory | None:
    return next(select(db, "id = ?", id), None)


def at_row(db: sqlite3.Connection, n: int) -> Memory:
    return next(select(db, "n = ?", n))


def parts_of(db: sqlite3.Connection, id: str) -> list[Memory]:
    """Its attachments, or a work log's decisions and blockers."""
    return list(select(db, "parent = ? AND parent != ''", id))  # the last lets the index serve


def _from_row(row: sqlite3.Row) -> Memory:
    values = dict(zip(_FIELDS, row, strict=True))
    try:
        values |= {name: json.loads(values[name]) for name in _AS_JSON}
        if task := values["task"]:
            values["task"] = Task(**task | {"phases": [Phase(**each) for each in task["phases"]]})
        values["log"] = values["log"] and Log(**values["log"])
        values["history"] = [Change(**each) for each in values["history"]]
    except (KeyError, TypeError, ValueError) as error:
        raise damage("a memory cannot be read") from error
    return Memory(**values)


def claims_of(memory: Memory) -> list[Claim]:
    """No project's tree judges the user's own memories."""
    if memory.project == EVERYWHERE:
        return []
    paths = [memory.path, "" if is_address(memory.attached) else memory.attached]
    inside = [path for path in paths if path not in ("", ".") and not is_outside(path)]
    claims = [Claim(PATH_EXISTS, "", path, folder=".") for path in inside]
    if memory.kind in OF_A_MOMENT or memory.attached or memory.slot == "objective":
        return claims
    from cms.code.claims.prose import claims_in

    return claims + [found.claim for found in claims_in(memory.text)]


def is_address(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


def fingerprint(text: str) -> int:
    """Order, numbers and symbols count, and so does the case of an option."""
    words = (word.rstrip(".,;:!").strip("`\"'") for word in text.split())
    kept = (word if word[:1] == "-" else word.casefold() for word in words)
    return stable_key(" ".join(word for word in kept if word not in ("", "the")))
