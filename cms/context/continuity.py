"""Where work stood: the last session's at a start, and this one's after a compaction."""

from cms import clock
from cms.beliefs.lifecycle import USERS_WORDS
from cms.context import hints
from cms.context.items import Item, hint_item
from cms.context.request import Scene
from cms.context.sieve import Sieve
from cms.text.strings import one_line

SUBJECT_CAP = 110
FILES_NAMED = 3
MAX_TOLD = 6
LATEST_KEYS = 60


def last_session(scene: Scene) -> Item | None:
    # A session that changed nothing left nothing to pick up.
    worked = scene.db.execute(
        """SELECT id, branch, ended_at, iif(title != '', title, asked) AS subject, changed, ending
           FROM sessions WHERE project = ? AND id != ? AND changed != '' AND subject != ''
           ORDER BY ended_at DESC LIMIT 50""",
        (scene.project, scene.request.session),
    ).fetchall()
    if not worked:
        return None
    same_branch = next((row for row in worked if row[1] == scene.branch), None)
    id, on, ended_at, subject, changed, ending = same_branch or worked[0]
    place = f" on {on}" if on not in ("", "HEAD") else ""
    text = f'Last work{place}, {clock.ago(ended_at, scene.now)}: "{one_line(subject, SUBJECT_CAP)}"'
    if files := scene.present(changed.split("\n"), FILES_NAMED + 1):
        text += f"; {_changed(files)}"
    if ending and (same_branch or not scene.branch):
        text += f'; it ended: "{one_line(ending, SUBJECT_CAP)}"'
    item = Item(
        f"last-session:{scene.project}", "session", id, text, "where the last session stopped"
    )
    item.files = files[:FILES_NAMED]
    return item


def _changed(files: list[str], most: int = FILES_NAMED) -> str:
    return f"changed {', '.join(files[:most])}{' and more' * (len(files) > most)}"


def recap(scene: Scene, sieve: Sieve) -> None:
    """What this session was doing, and what the user and cms had told it."""
    session = scene.request.session
    query = "SELECT n, asked, changed FROM sessions WHERE id = ?"
    n, asked, changed = scene.db.execute(query, (session,)).fetchone() or (0, "", "")
    if asked:
        text = f'This session began with "{one_line(asked, SUBJECT_CAP)}"'
        if scene.last_request[:40] not in asked:
            text += f'; its latest request was "{scene.last_request}"'
        files = scene.present(changed.splitlines(), 2 * FILES_NAMED + 1)
        text += f"; it has {_changed(files, 2 * FILES_NAMED)}" if files else ""
        sieve.offer(Item("this-session", "session", session, text, "what the session was doing"))
    told = scene.db.execute(
        f"""SELECT id, text, claims FROM pattern_evidence JOIN instincts ON id = pattern
            WHERE session = ? AND kind IN {USERS_WORDS} AND status IN ('active', 'candidate')
            ORDER BY pattern_evidence.at DESC LIMIT {MAX_TOLD}""",
        (n,),
    )
    for id, text, claims in told.fetchall():
        item = Item(id, "instinct", id, text, "the user said it in this session")
        item.claims = claims
        sieve.offer(item)
    # The briefing's own lines follow in any case.
    before = hints.by_keys(scene.db, scene.request.wiped[::-1][:LATEST_KEYS])
    again = [
        h
        for h in before
        if h.kind in ("fix", "lint", *USERS_WORDS)
        or (h.kind == "recipe" and not h.active)
        or (h.type == "memory" and not h.anchor)  # a file's notes come again with the file
    ]
    why = "the session was told before its compaction"
    sieve.offer_some([hint_item(hint, scene.now, why) for hint in again], MAX_TOLD)
