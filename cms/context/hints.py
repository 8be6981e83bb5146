"""Read the hints that sync has published. Every lookup is bounded."""

from cms.store.readonly import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HINTS_PER_CUE = 150
DOCUMENT_CUE = "doc:"  # before a chunk's stems, so that thousands of chunks crowd out no other hint
# The user's own hints have project 0.
_CUE = """SELECT * FROM (SELECT hint, weight, stem FROM cues WHERE project = {} AND stem = ?
                         ORDER BY weight DESC, hint DESC LIMIT {})"""


class Hint:
    """A row of `hints`. (A named tuple would cost the hook an import.)"""

    key: str
    project: int
    kind: str
    type: str
    id: str
    domain: str
    text: str
    line: str
    command: str
    folder: str
    purpose: str
    program: str
    avoid: str
    doing: str
    files: str
    active: int
    passed: int
    confidence: float
    sessions: int
    at: int
    claims: str
    # Only a stated memory has these. Its `line` says who stated it, and `purpose` a task's state.
    branch: str
    role: str
    expires_at: int
    anchor: str  # see cms/memory/anchors.py
    salience: int

    def __init__(self, row: "tuple[Any, ...]") -> None:
        vars(self).update(zip(_NAMES, row, strict=True))

    def quotation(self) -> str:
        """The user's words in it, or else all of its text."""
        return self.text.partition('"')[2].rpartition('"')[0] or self.text

    def weighted_files(self) -> dict[str, float]:
        pairs = (line.partition(" ") for line in self.files.splitlines())
        return {path: float(weight) for weight, _, path in pairs if path}


_NAMES = list(Hint.__annotations__)
COLUMNS = ", ".join(_NAMES)


def cued(
    db: Connection, project: int, stems: list[str], limit: int = HINTS_PER_CUE
) -> list[tuple[int, int, str]]:
    """For each stem, its heaviest cues: the hint's number, the weight and the stem."""
    query = f"{_CUE.format(int(project), limit)} UNION ALL {_CUE.format(0, limit)}"
    return [row for stem in stems for row in db.execute(query, (stem, stem))]


def cues_of(db: Connection, numbers: list[int], stems: list[str]) -> list[tuple[int, int, str]]:
    listed, places = ",".join(map(str, numbers)), ",".join("?" * len(stems))
    query = f"SELECT hint, weight, stem FROM cues WHERE hint IN ({listed}) AND stem IN ({places})"
    return db.execute(query, stems).fetchall()


def load(db: Connection, numbers: list[int]) -> dict[int, Hint]:
    listed = ",".join(map(str, numbers))
    rows = db.execute(f"SELECT n, {COLUMNS} FROM hints WHERE n IN ({listed})")
    return {row[0]: Hint(row[1:]) for row in rows}


def triggered(db: Connection, project: int, events: list[str], limit: int = 40) -> list[Hint]:
    """The best-proven first."""
    found = load(db, [hint for hint, _, _ in cued(db, project, events, limit)]).values()
    return sorted(found, key=lambda hint: (-hint.confidence, -hint.at, hint.key))


def heaviest(db: Connection, project: int, events: list[str], limit: int) -> list[Hint]:
    """By the weight of their cues, and then the latest first."""
    cues = sorted(cued(db, project, events, limit), key=lambda cue: (-cue[1], -cue[0]))
    numbers = list(dict.fromkeys(hint for hint, _, _ in cues))[:limit]
    found = load(db, numbers)
    return [found[n] for n in numbers if n in found]


def has_documents(db: Connection, project: int) -> bool:
    query = (
        "SELECT 1 FROM cues WHERE project IN (0, ?1) AND stem BETWEEN ?2 AND ?2 || char(1114111)"
    )
    return bool(db.execute(query, (project, DOCUMENT_CUE)).fetchone())


def has_remedy(db: Connection, fix: Hint) -> bool:
    """Whether a fix, of any program, names a command for one of this one's errors."""
    query = """SELECT 1 FROM hints AS own CROSS JOIN cues AS error ON error.hint = own.n
               CROSS JOIN cues AS same ON (same.project, same.stem) = (error.project, error.stem)
               CROSS JOIN hints AS other ON other.n = same.hint
               WHERE own.key = ? AND other.command != '' AND error.stem GLOB 'error:*' """
    return bool(db.execute(query, (fix.key,)).fetchone())


def by_keys(db: Connection, keys: list[str]) -> list[Hint]:
    query = f"SELECT {COLUMNS} FROM hints WHERE key = ?"
    return [Hint(row) for key in keys for row in db.execute(query, (key,))]


def key_is_of(id: str) -> str:
    """SQL for a `key` of the belief that `id` gives. A memory's goes on with a dot and revision."""
    return f"key >= {id} AND key < {id} || '/'"


def of_belief(db: Connection, id: str) -> list[Hint]:
    query = f"SELECT {COLUMNS} FROM hints WHERE {key_is_of('?1')}"
    return [Hint(row) for row in db.execute(query, (id,))]
