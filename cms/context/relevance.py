"""Choose the hints that bear on a prompt. Most prompts get none."""

from cms.context.items import HINT_COLUMNS, Item, hint_item
from cms.context.topics import topics
from cms.store.readonly import Connection
from cms.text.prompts import typed_part

# These bound the hook's work, whatever the size of the prompt and of the history.
PROMPT_CHARS = 2000
MAX_TOPICS = 40
HINTS_PER_TOPIC = 400
MAX_CANDIDATES = 24

MAX_ITEMS = 3
# The gate is the cosine between the prompt's topics and a hint's cues, which needs no statistics.
MIN_SIMILARITY = 0.3
LONE_TOPIC_SIMILARITY = 0.4  # one shared word is more often chance
LONG_PROMPT_TOPICS = 16  # a prompt counts as no longer than this
NEAR_BEST = 0.8
PROOF_BOOST = 0.5


def relevant_items(
    db: Connection, project: int, prompt: str, said: set[str], now: int
) -> list[Item]:
    asked = topics(typed_part(prompt)[:PROMPT_CHARS], MAX_TOPICS)
    if not asked:
        return []
    cues = """SELECT * FROM (SELECT hint, weight FROM cues WHERE project = ? AND stem = ?
                             ORDER BY weight DESC LIMIT ?)"""
    candidates = db.execute(
        f"""SELECT hint, sum(weight), count(*) FROM ({" UNION ALL ".join([cues] * len(asked))})
            GROUP BY hint ORDER BY 2 DESC LIMIT {MAX_CANDIDATES}""",
        [value for stem in asked for value in (project, stem, HINTS_PER_TOPIC)],
    )
    length = 100 * min(len(asked), LONG_PROMPT_TOPICS) ** 0.5
    passing = [
        (weight / length, hint)
        for hint, weight, shared in candidates
        if weight / length >= (MIN_SIMILARITY if shared > 1 else LONE_TOPIC_SIMILARITY)
    ]
    ranked = []
    for similarity, n in passing:
        hint = db.execute(f"SELECT {HINT_COLUMNS} FROM hints WHERE n = ?", (n,)).fetchone()
        sessions, at = hint[7:9]
        ranked.append((similarity * (1 + PROOF_BOOST * (1 - 1 / sessions)), at, tuple(hint)))
    ranked.sort(reverse=True)
    # What was said keeps its place: when the best answer is known, the second best is noise.
    best = [hint for score, _, hint in ranked[:MAX_ITEMS] if score >= NEAR_BEST * ranked[0][0]]
    return [hint_item(hint, now) for hint in best if hint[0] not in said]
