"""An instinct on its way to a teammate, who is offered it at the same moments as its miner is."""

import re
import sqlite3

from cms.code.claims.claim import pack
from cms.context import hints
from cms.context.cueing import Draft, write_hints
from cms.context.stated import publish_memories
from cms.memory.records import LIVE, Memory
from cms.memory.shared.contents import Record
from cms.memory.shared.notation import Fields
from cms.memory.shared.shapes import MAX_WORD_WEIGHT, MOMENTS
from cms.memory.wording import speaker
from cms.patterns.grounds import grounds_of
from cms.patterns.miner import Belief, Offer
from cms.patterns.wording import brief_label, purpose_word
from cms.store.checkouts import is_outside
from cms.store.ids import stable_key
from cms.text import triggers
from cms.text.stems import stems
from cms.text.topics import topic_words

MIN_CUE = 20  # a lighter one is a stray word from somebody's prompt
_THE_USER = re.compile(r'^The user\b|(?<=", )the user(?= chose)')
_AS_OFFERED = ("command", "folder", "purpose", "program", "avoid")


def fields_of(db: sqlite3.Connection, instinct: sqlite3.Row) -> Fields:
    fields: Fields = {"kind": instinct["kind"], "text": _for_others(instinct["text"])}
    for hint in hints.by_keys(db, [instinct["id"]]):
        label = brief_label(hint.purpose, hint.command, hint.line) or "Run"
        fields["text"] = label if hint.kind == "recipe" else _for_others(hint.text)
        fields |= {name: getattr(hint, name) for name in _AS_OFFERED}
        fields["files"] = [path for path in hint.weighted_files() if not is_outside(path)]
        query = "SELECT stem, weight FROM cues JOIN hints ON n = hint WHERE key = ? ORDER BY stem"
        cues = dict(map(tuple, db.execute(query, (hint.key,))))
        heavy = {stem: each for stem, each in cues.items() if ":" not in stem and each >= MIN_CUE}
        said = f"{purpose_word(hint.purpose, hint.command)} {hint.text} {hint.line}"
        word_of = _unstemmed([*heavy, *hint.doing.split()], said)
        fields["doing"] = sorted({word_of[stem] for stem in hint.doing.split()})
        fields["words"] = {word_of[s]: round(MAX_WORD_WEIGHT * w / 100) for s, w in heavy.items()}
        in_briefing = triggers.in_briefing(hint.kind)
        moments = (triggers.BRIEFING if cue == in_briefing else cue for cue in cues)
        fields["when"] = [cue for cue in moments if cue.startswith(MOMENTS)]
    fields |= {"domain": instinct["domain"], "sessions": instinct["sessions"]}
    return {name: value for name, value in fields.items() if value}


def _for_others(text: str) -> str:
    """Without the call that a rule objected to, which is a piece of a transcript."""
    text = "".join(text.partition('", of `')[:2]).removesuffix(", of `")
    return _THE_USER.sub(lambda found: "a teammate" if found.start() else "A teammate", text)


def _unstemmed(wanted: list[str], text: str) -> dict[str, str]:
    """A word for each stem. A stem's own stem may be shorter still, which an ending prevents."""
    words = [*topic_words(text), *wanted, *(f"{stem}e" for stem in wanted)]
    stem_of = stems(words)
    return {stem: next((w for w in words if stem_of[w] == stem), stem) for stem in wanted}


def is_mined_here(db: sqlite3.Connection, project: int, record: Record) -> bool:
    """Then the user's own evidence and verdict count, whichever way they point."""
    fields = record.fields
    if fields["command"]:
        same = """SELECT 1 FROM hints WHERE project = :project AND kind = :kind AND digest != 0
                  AND command = :command AND folder = :folder
                  AND (kind = 'recipe' OR program = :program)"""
        if db.execute(same, fields | {"project": project}).fetchone():
            return True
    rivals = db.execute(
        """SELECT id, text, status FROM instincts WHERE project IN (0, ?) AND kind = ?
           AND (status NOT IN ('candidate', 'quarantined') OR id IN (SELECT key FROM hints))""",
        (project, fields["kind"]),
    )
    for id, text, status in rivals:
        is_same = id == record.file.id or _for_others(text) == fields["text"]
        # With another command than the one that is offered here, the file has something to add.
        if is_same and (not fields["command"] or status not in LIVE):
            return True
    return False


def offer_as_instinct(db: sqlite3.Connection, memory: Memory, fields: Fields) -> None:
    """Put an instinct's hint, and its claims, in place of the memory's plain ones."""
    key = f"{memory.id}.{memory.revision}"
    if any(hint.type == "instinct" for hint in hints.by_keys(db, [key])):
        return
    files = dict.fromkeys(fields["files"], 1.0)
    offer = Offer(command=fields["command"], folder=fields["folder"], files=files)
    claims = pack(grounds_of(Belief(fields["kind"], "", "", fields["text"], [], offer)))
    db.execute("UPDATE memories SET claims = ? WHERE id = ?", (claims, memory.id))
    publish_memories(db)
    row: dict[str, object] = {name: fields[name] for name in (*_AS_OFFERED, "kind", "domain")}
    row |= {
        "key": key,
        "project": memory.project,
        "type": "instinct",
        "id": memory.id,
        "text": f"{memory.text.rstrip('.')}, {speaker(memory)}",
        "line": f"{_line(fields)}, {speaker(memory)}",
        "doing": " ".join(fields["doing"]),
        "files": "\n".join(f"{weight} {path}" for path, weight in files.items()),
        "active": True,
        "passed": fields["purpose"] in ("test", "lint", "build"),
        "confidence": memory.confidence,
        "sessions": fields["sessions"],
        "at": memory.at,
        "claims": claims,
    }
    moments = [
        triggers.in_briefing(fields["kind"]) if each == triggers.BRIEFING else each
        for each in fields["when"] + [triggers.CLAIMS] * bool(claims)
    ]
    about = [(word, weight / MAX_WORD_WEIGHT) for word, weight in fields["words"].items()]
    about = about if about or fields["when"] else [(memory.text, 1)]
    events = dict.fromkeys(moments, max(round(100 * memory.confidence), 1))
    write_hints(db, [Draft(stable_key(memory.id), 0, row, about, events)])


def _line(fields: Fields) -> str:
    """A recipe's label, or a fix's remedy."""
    text: str = fields["text"]
    return (text.partition("; ")[2] if fields["kind"] == "fix" else "") or text
