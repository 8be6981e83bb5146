"""What a session is told as it starts: the proven commands, and where the last one stopped."""

from cms import clock
from cms.context.items import HINT_COLUMNS, Hint, Item, hint_item
from cms.patterns.wording import verb
from cms.store.readonly import Connection
from cms.text.strings import MARK, one_line

CANDIDATES = 40
MAX_COMMANDS = 8
PER_VERB = {"Test": 3, "Lint": 1, "Format": 1, "Type-check": 1, "Build": 2, "Run": 1, "Deploy": 1}
# Beside a purpose's best-proven command, another needs this share of its sessions.
RUNNER_UP_SHARE = 0.1
_RUN_A_SCRIPT = ("bash", "sh", "python", "python3", "node", "ruby")
SUBJECT_CAP = 110
FILES_NAMED = 3


def briefing_items(
    db: Connection, project: int, session: str, branch: str, said: set[str], now: int
) -> list[Item]:
    items = _commands(db, project, now) + _last_session(db, project, session, branch, now)
    return [item for item in items if item.key not in said]


def _commands(db: Connection, project: int, now: int) -> list[Item]:
    rows = db.execute(
        f"""SELECT {HINT_COLUMNS} FROM hints WHERE project = ? AND type = 'instinct'
            ORDER BY sessions DESC, at DESC, pattern LIMIT ?""",
        (project, CANDIDATES),
    )
    proven = list(map(Hint, rows))
    chosen = []
    for name, most in PER_VERB.items():
        hints = _general([hint for hint in proven if verb(hint.purpose, hint.command) == name])[
            :most
        ]
        chosen += [
            (place, hint)
            for place, hint in enumerate(hints)
            if hint.sessions >= RUNNER_UP_SHARE * hints[0].sessions
        ]
    # Every purpose's best comes before any runner-up.
    kept = sorted(chosen, key=lambda pair: pair[0])[:MAX_COMMANDS]
    # Where a deploy goes is worth its words.
    return [
        hint_item(hint, now, described=hint.purpose == "deploy")
        for place, hint in chosen
        if (place, hint) in kept
    ]


def _general(hints: list[Hint]) -> list[Hint]:
    """Without those aimed at one file, lacking a secret, or adding options to a better one."""
    kept: list[Hint] = []
    for hint in hints:
        words = hint.command.split()
        operands = words[2:] if words[0] in _RUN_A_SCRIPT else words[1:]
        aimed = any("." in word.rpartition("/")[2].strip(".") for word in operands if "/" in word)
        if (
            not aimed
            and MARK not in hint.command
            and not any(hint.command.startswith(f"{k.command} ") for k in kept)
        ):
            kept.append(hint)
    return kept or hints[:1]


def _last_session(db: Connection, project: int, current: str, branch: str, now: int) -> list[Item]:
    recent = db.execute(
        """SELECT id, branch, ended_at, iif(title != '', title, asked), changed FROM sessions
           WHERE project = ? AND id != ? ORDER BY ended_at DESC LIMIT 20""",
        (project, current),
    ).fetchall()
    # A session that changed nothing left nothing to pick up.
    worked = [row for row in recent if row[3] and row[4]]
    if not worked:
        return []
    id, on, ended_at, subject, changed = next((r for r in worked if r[1] == branch), worked[0])
    files = changed.split("\n")
    named = ", ".join(files[:FILES_NAMED]) + (" and more" if len(files) > FILES_NAMED else "")
    place = f" on {on}" if on not in ("", "HEAD") else ""
    when = clock.ago(ended_at, now)
    text = f'Last work{place}, {when}: "{one_line(subject, SUBJECT_CAP)}"; changed {named}'
    return [Item("last-session", "session", id, text)]
