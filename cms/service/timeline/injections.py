"""What cms injected into a session, from the two records of it. Neither holds a line's words.

A transcript has the place and the ids that ended the lines, if its client keeps a hook's answer.
The hook's offers have the event and what came of each line, by the hook's own clock.
"""

import sqlite3
from dataclasses import dataclass, field

import orjson

from cms import clock
from cms.context.items import SHORT_ID
from cms.errors import CmsError
from cms.service.ids import resolve
from cms.service.scope import Json
from cms.service.sessions import TITLE
from cms.text.strings import one_line

ONE_ANSWER = clock.SECOND // 100  # the offers of one answer are logged within this
SAME_MOMENT = 10 * clock.SECOND  # for the hook and for its client
LINE_CHARS = 400

# Lines that stand for no stored thing, by the start of their key.
_SUBJECTS = {
    "this-session": "What this session had been doing",
    "todos": "This session's unfinished to-do items",
    "failing": "The commands that were failing",
    "last-session": "Where the last session stopped",
    "contradicted": "That the code contradicts some of what was stated",
    "consulted": "That nothing is known on the question",
    "rule": "A rule of the guard",
    "rules": "That the guard has more rules",
}
_OF_THIS_SESSION = ("this-session", "todos", "failing")
_SOURCES = {
    "memories": "SELECT 'memory', id, text, revision FROM memories",
    "instincts": "SELECT 'instinct', id, text, NULL FROM instincts",
    "chunks": "SELECT 'document', id, text, NULL FROM chunks",
    "documents": "SELECT 'document', id, title, NULL FROM documents",
    "sessions": f"SELECT 'session', id, {TITLE}, NULL FROM sessions",
    "observations": "SELECT 'observation', id, unpacked(text), NULL FROM observations",
    "calls": """SELECT iif(command IS NULL, 'call', 'command'), id, coalesce(text, target), NULL
                FROM calls LEFT JOIN commands ON key = command""",
}


@dataclass
class Line:
    source: str  # the id of what it stands for, or the start of it
    key: str = ""
    result: str | None = None  # see cms/context/uptake.py; None if the offer is not on record
    files: list[str] = field(default_factory=list)


@dataclass
class Injection:
    id: str
    at: int
    agent: str = ""
    event: str | None = None
    lines: list[Line] = field(default_factory=list)


def injections(db: sqlite3.Connection, n: int, session: str, prompts: list[int]) -> list[Injection]:
    """`prompts` are the times of the session's prompts."""
    unplaced, found = _offered(db, session), []
    for id, at, agent, text in db.execute(
        """SELECT id, at, agent, unpacked(text) FROM origins JOIN observations ON origin = origins.n
           WHERE session = ? AND kind = 'injection' ORDER BY at""",
        (n,),
    ).fetchall():
        told = text.split()
        if offered := _the_same(unplaced, at, told):
            unplaced.remove(offered)
        event, lines = (offered.event, offered.lines) if offered else (None, [])
        found.append(Injection(id, at, agent, event, _joined(lines, told)))
    for each in unplaced:
        # The hook hears a prompt before the client writes it down.
        if each.event == "UserPromptSubmit" and prompts:
            prompt = min((abs(at - each.at), at) for at in prompts)[1]
            each.at = prompt + 1 if 0 <= prompt - each.at < SAME_MOMENT else each.at
    return found + unplaced


def _offered(db: sqlite3.Connection, session: str) -> list[Injection]:
    answers: list[Injection] = []
    for at, key, event, result, files, source in db.execute(
        """SELECT offers.at, key, event, result, offers.files, hints.id
           FROM offers LEFT JOIN hints USING (key) WHERE session = ? ORDER BY offers.at""",
        (session,),
    ):
        if not answers or answers[-1].event != event or at - answers[-1].at > ONE_ANSWER:
            answers.append(Injection(f"offer-{at}", at, event=event))
        answers[-1].lines.append(
            Line(source or _named_by(key, session), key, result, orjson.loads(files))
        )
    return answers


def _named_by(key: str, session: str) -> str:
    if key in _OF_THIS_SESSION:
        return session
    return "" if _subject(key) else key.removeprefix("quote:").partition(".")[0]


def _subject(key: str) -> str:
    return _SUBJECTS.get(key.partition(":")[0], "")


def _the_same(offered: list[Injection], at: int, told: list[str]) -> Injection | None:
    """The nearest answer that names one of those ids, or else one of that very moment."""
    alike = [each for each in offered if any(line.source[:SHORT_ID] in told for line in each.lines)]
    near = alike or [each for each in offered if abs(each.at - at) < SAME_MOMENT]
    return min(near, key=lambda each: abs(each.at - at), default=None)


def _joined(lines: list[Line], told: list[str]) -> list[Line]:
    """Where an offer no longer tells its source, the transcript's spare ids do, in their order."""
    named = {line.source[:SHORT_ID] for line in lines}
    spare = [id for id in dict.fromkeys(told) if id not in named]
    for line in lines:
        had_an_id = line.source or line.key.startswith("last-session")
        if spare and had_an_id and line.source[:SHORT_ID] not in told:
            line.source = spare.pop(0)
    return lines + [Line(id) for id in spare]


def described(db: sqlite3.Connection, line: Line) -> Json:
    """With its source's present words. One that is gone, or was forgotten, has none."""
    type, id, text, revision = _source(db, line.source) or (None, None, "", None)
    return {
        "type": type,
        "id": id,
        "subject": _subject(line.key),
        "text": "" if line.key in _OF_THIS_SESSION else one_line(text, LINE_CHARS),
        "files": line.files,
        "result": line.result,
        "changed_since": bool(revision and line.key and line.key != f"{id}.{revision}"),
    }


def _source(db: sqlite3.Connection, id: str) -> sqlite3.Row | None:
    try:
        table, n = resolve(db, id)
    except CmsError:
        return None
    row: sqlite3.Row = db.execute(f"{_SOURCES[table]} WHERE n = ?", (n,)).fetchone()
    return row
