"""Choose the hints that bear on a prompt. Most prompts get none."""

from cms.context.gate import Gate
from cms.context.items import HINT_COLUMNS, Hint, Item, hint_item
from cms.store.readonly import Connection
from cms.text.prompts import typed_part

# These bound the hook's work, whatever the size of the prompt and of the history.
PROMPT_CHARS = 2000
HINTS_PER_TOPIC = 400
MAX_CANDIDATES = 40

MAX_ITEMS = 2
NEAR_BEST = 0.9
PROOF_BOOST = 0.5
_BEFORE_A_REQUEST = frozenset(("and", "then", "please", "you", "also", "now"))
REQUEST_WORDS = 4


def relevant_items(
    db: Connection, project: int, prompt: str, said: set[str], now: int
) -> list[Item]:
    text = typed_part(prompt)[:PROMPT_CHARS]
    if text.startswith("/"):  # a slash command's name is the client's word, not the user's
        text = text.partition(" ")[2]
    best = _best_hints(db, project, text)
    if not best and (request := _request_in(text)):
        best = _best_hints(db, project, request)
    # When the best answer is known already, the second best is noise.
    if best and best[0].pattern in said:
        return []
    return [hint_item(hint, now) for hint in best if hint.pattern not in said]


def _request_in(text: str) -> str:
    """The "run the tests" in a prompt that is mostly about something else."""
    spoken = text.lower().split()
    for at, word in enumerate(spoken[1:], 1):
        if word in ("run", "rerun") and spoken[at - 1].strip(",") in _BEFORE_A_REQUEST:
            return " ".join(spoken[at : at + REQUEST_WORDS])
    return ""


def _best_hints(db: Connection, project: int, text: str) -> list[Hint]:
    gate = Gate(text)
    if not (asked := gate.topics):
        return []
    cues = """SELECT * FROM (SELECT hint, weight FROM cues WHERE project = ? AND stem = ?
                             ORDER BY weight DESC LIMIT ?)"""
    candidates = db.execute(
        f"""SELECT shared, weights, squares, {HINT_COLUMNS} FROM (
                SELECT hint, count(*) shared, sum(weight) weights, sum(weight * weight) squares
                FROM ({" UNION ALL ".join([cues] * len(asked))})
                GROUP BY hint ORDER BY weights DESC LIMIT {MAX_CANDIDATES}
            ) JOIN hints ON n = hint""",
        [value for stem in asked for value in (project, stem, HINTS_PER_TOPIC)],
    )
    ranked = []
    for row in candidates:
        hint = Hint(row[3:])
        if similarity := gate.similarity(hint, *row[:3]):
            ranked.append((similarity * (1 + PROOF_BOOST * (1 - 1 / hint.sessions)), hint))
    ranked.sort(key=lambda pair: (pair[0], pair[1].at, pair[1].pattern), reverse=True)
    return [hint for score, hint in ranked[:MAX_ITEMS] if score >= NEAR_BEST * ranked[0][0]]
