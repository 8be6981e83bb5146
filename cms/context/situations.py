"""Note for the hook where a session stands: its open files, its request, the agent's question."""

import sqlite3

from cms.patterns.session import Session
from cms.text.strings import one_line
from cms.text.topics import topic_words

OPENED_FILES = 60
REQUEST_CAP = 200
PROPOSAL_CHARS = 240


def publish_situation(db: sqlite3.Connection, session: Session) -> None:
    touches = sorted(
        (t for t in (*session.reads, *session.edits) if not t.agent), key=lambda t: -t.at
    )
    opened = list(dict.fromkeys(touch.path for touch in touches))[:OPENED_FILES]
    spoken = [said for said in session.said if not said.agent]
    requests = {turn.id for turn in session.turns[-1:]}
    request = next((said.text for said in reversed(spoken) if said.id in requests), "")
    last = next((said for said in reversed(spoken) if said.kind in ("reply", "prompt")), None)
    ending = last.text.rstrip()[-PROPOSAL_CHARS:] if last and last.kind == "reply" else ""
    # "Shall I?" leans on the sentence before it.
    asking = ending[: ending.rfind("?") + 1].rpartition("\n")[2].split(". ")
    question = ". ".join(asking[-1:] if topic_words(asking[-1]) else asking[-2:])
    db.execute(
        "REPLACE INTO situations VALUES (?, ?, ?, ?, ?)",
        (session.id, session.project, "\n".join(opened), one_line(request, REQUEST_CAP), question),
    )
