"""Where work stood: the last session's at a start, and this one's after a compaction."""

from cms import clock
from cms.beliefs.lifecycle import USERS_WORDS
from cms.context import checkpoint, hints
from cms.context.items import Item, hint_item
from cms.context.request import Request, Scene
from cms.context.sieve import Sieve
from cms.patterns.wording import quoted
from cms.text.strings import one_line

SUBJECT_CAP = 110
FILES_NAMED = 3
MAX_TOLD = 6
LATEST_KEYS = 60
COMPARED_CHARS = 100
MIN_QUOTE_CHARS = 12  # a shorter text is part of another by chance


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


class Progress:
    """What a session was doing: by its checkpoint, and by the ledger, which may be behind."""

    def __init__(self, request: Request) -> None:
        self.session = request.session
        self.began = ""
        self.requests, self.files, self.todos, self.failing = checkpoint.by_kind(request.checkpoint)

    def items(self, known: str = "") -> list[Item]:
        """`known` is what other lines of the same injection say."""
        known = _bare(f'{known} "{self.began}"')

        def news(texts: list[str]) -> list[str]:
            return [text for text in dict.fromkeys(texts) if not _is_said(text, known)]

        parts = [f'began with "{one_line(self.began, SUBJECT_CAP)}"'] * bool(self.began)
        if requests := news(self.requests):
            latest = "last" if requests[0] == self.requests[0] else "also"
            parts.append(f'was {latest} asked "{requests[0]}"')
            parts += [f'before that "{text}"' for text in requests[1:]]
        parts += [f"has {_changed(self.files, 2 * FILES_NAMED)}"] * bool(self.files)
        lines = {
            "this-session": ("This session ", parts),
            "todos": ("Its unfinished to-do items: ", news(self.todos)),
            "failing": ("Failing when last run: ", list(map(quoted, self.failing))),
        }
        why = "what the session was doing"
        return [
            Item(key, "session", self.session, opening + "; ".join(entries), why)
            for key, (opening, entries) in lines.items()
            if entries
        ]


def _bare(text: str) -> str:
    """The ledger keeps a session's first request without its Markdown."""
    return " ".join(text.casefold().replace("#", "").replace("**", "").split()).rstrip(".…")


def _is_said(text: str, known: str) -> bool:
    """All of it, or as much as a line that is cut short has room for."""
    start = _bare(text)[:COMPARED_CHARS]
    return start in known if len(start) >= MIN_QUOTE_CHARS else f'"{start}"' in known


def recap(scene: Scene, sieve: Sieve) -> None:
    """What this session was doing, and what the user and cms had told it."""
    progress = Progress(scene.request)
    query = "SELECT n, asked, changed FROM sessions WHERE id = ?"
    row = scene.db.execute(query, (progress.session,)).fetchone()
    n, progress.began, changed = row or (0, "", "")
    if scene.last_request and not progress.requests:
        progress.requests = [scene.last_request]
    progress.files = scene.present([*progress.files, *changed.splitlines()], 2 * FILES_NAMED + 1)
    told = scene.db.execute(
        f"""SELECT id, text, claims FROM pattern_evidence JOIN instincts ON id = pattern
            WHERE session = ? AND kind IN {USERS_WORDS} AND status IN ('active', 'candidate')
            ORDER BY pattern_evidence.at DESC LIMIT {MAX_TOLD}""",
        (n,),
    ).fetchall()
    known = [item.text for item in sieve.chosen] + [text for _, text, _ in told]
    for item in progress.items(" ".join(known)):
        sieve.offer(item)
    for id, text, claims in told:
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
