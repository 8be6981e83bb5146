"""How the rows of each table become searchable passages."""

from collections.abc import Callable, Iterator
from sqlite3 import Connection, Row
from typing import NamedTuple

from cms.search.hits import MEMORY_DETAILS
from cms.search.kinds import Kind
from cms.sync.events import runs_cms
from cms.text.strings import MARK

OBSERVATION_KINDS = {
    "prompt": Kind.PROMPT,
    "answer": Kind.PROMPT,
    "denial": Kind.PROMPT,
    "plan": Kind.REPLY,
    "reply": Kind.REPLY,
    "recap": Kind.REPLY,
    "pull_request": Kind.REPLY,
    "thinking": Kind.THINKING,
}

_COMPLAINTS = ("error", "fail", "fatal", "exception", "panic", "warning", "denied", "refused")

Passages = Iterator[tuple[Kind, str]]


def _of_call(row: Row) -> Passages:
    if row["command"] is None:
        yield Kind.EDIT, f"{row['target']}\n{row['detail']}"
    elif not runs_cms(row["command"]):
        yield Kind.COMMAND, f"{row['command']}\n{row['detail']}"
        # What a passing command prints is mostly a file or a listing, not about the command.
        whole = row["outcome"] != "passed"
        yield Kind.OUTPUT, row["output"] if whole else _complaints(row["output"])


def _complaints(output: str) -> str:
    """The lines of a log that someone may come looking for."""
    if not (found := list(filter(output.lower().__contains__, _COMPLAINTS))):
        return ""
    lines = output.split("\n")
    return "\n".join(line for line in lines if any(map(line.lower().__contains__, found)))


def _of_observation(row: Row) -> Passages:
    if kind := OBSERVATION_KINDS.get(row["kind"]):
        yield kind, row["text"]


class Source(NamedTuple):
    kinds: tuple[Kind, ...]
    select: str  # of rows with `n` and `origin`
    passages: Callable[[Row], Passages]


SOURCES = {
    "calls": Source(
        (Kind.COMMAND, Kind.OUTPUT, Kind.EDIT),
        """SELECT n, origin, text AS command, target, detail, unpacked(output) AS output, outcome
           FROM calls LEFT JOIN commands ON key = command WHERE action IN ('run', 'edit')""",
        _of_call,
    ),
    "observations": Source(
        (Kind.PROMPT, Kind.REPLY, Kind.THINKING),
        "SELECT n, origin, kind, unpacked(text) AS text FROM observations",
        _of_observation,
    ),
    "sessions": Source(
        (Kind.TITLE,),
        """SELECT n, title, (SELECT n FROM origins WHERE session = sessions.n
                             ORDER BY agent, first_at LIMIT 1) AS origin
           FROM sessions WHERE origin IS NOT NULL""",
        lambda row: iter([(Kind.TITLE, row["title"])]),
    ),
    "instincts": Source(
        (Kind.INSTINCT,),
        "SELECT n, -project AS origin, text, domain FROM instincts",
        lambda row: iter([(Kind.INSTINCT, f"{row['text']}\n{row['domain']}")]),
    ),
    "memories": Source(
        (Kind.MEMORY,),
        f"SELECT n, -project AS origin, text, {MEMORY_DETAILS} AS details FROM memories",
        lambda row: iter([(Kind.MEMORY, f"{row['text']}\n{row['details']}")]),
    ),
    "chunks": Source(
        (Kind.DOCUMENT,),
        f"""SELECT chunks.n, -project AS origin, iif(heading != '', heading, title) AS heading, text
           FROM chunks JOIN documents ON documents.n = document WHERE text != '{MARK}'""",
        lambda row: iter([(Kind.DOCUMENT, f"{row['heading']}\n{row['text']}")]),
    ),
}


def texts_after(db: Connection, number: int) -> Iterator[tuple[int, str]]:
    """Each passage after this one: its number, and its text as its row has it now."""
    later = db.execute("SELECT ref, kind, n FROM passages WHERE n > ?", (number,))
    numbers = {(ref, kind): n for ref, kind, n in later}
    for source in SOURCES.values():
        refs = str([ref for ref, kind in numbers if kind in source.kinds])
        rows = f"SELECT * FROM ({source.select}) WHERE n IN (SELECT value FROM json_each(?))"
        for row in db.execute(rows, (refs,)):
            for kind, text in source.passages(row):
                if (row["n"], kind) in numbers:
                    yield numbers[row["n"], kind], text
