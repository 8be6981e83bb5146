"""Choose the hints that bear on a prompt. Most prompts get none."""

from cms.context.items import HINT_COLUMNS, Hint, Item, hint_item
from cms.context.topics import purpose_word, topic_words, topics
from cms.store.readonly import Connection
from cms.text.prompts import typed_part
from cms.text.words import words

# These bound the hook's work, whatever the size of the prompt and of the history.
PROMPT_CHARS = 2000
MAX_TOPICS = 40
HINTS_PER_TOPIC = 400
MAX_CANDIDATES = 40

MAX_ITEMS = 2
NEAR_BEST = 0.9
PROOF_BOOST = 0.5
# The gate compares the prompt's topics with a hint's cues, so it needs no statistics.
MIN_PROMPT_COVERED = 0.75
MIN_HINT_COVERED = 0.45
MIN_HINT_COVERED_IF_SEEN_ONCE = 0.6
MIN_SIMILARITY = 0.38  # their cosine
MIN_SIMILARITY_IF_ASKED = 0.25
SAME_SIMILARITY = 0.6
OPENING_WORDS = 20  # where a prompt asks for a command, if it does
_ASKING = frozenset(("run", "rerun", "execute", "how"))
# People speak of tests all day. One of these shows that they want them run.
_TEST_TROUBLE = frozenset("fail fails failing failed failure failures broken pass passing".split())
_CHECKING = frozenset(("check", "verify"))
_BEFORE_A_REQUEST = frozenset(("and", "then", "please", "you", "also", "now"))
REQUEST_WORDS = 4
# A prompt that names one of these wants that one: staging's deploy is no answer for production.
_VARIANTS = frozenset(("production", "staging", "e2e", "integration"))


class _Match:
    """What a prompt and a hint have in common."""

    __slots__ = ("hint_covered", "prompt_covered", "shared", "similarity")

    def __init__(self, topics: int, shared: int, weights: int, squares: int) -> None:
        self.shared = shared
        self.prompt_covered = shared / topics
        self.hint_covered = squares / 100**2
        self.similarity: float = weights / 100 / topics**0.5

    def is_close(self, hint: Hint, asks_for_a_command: bool) -> bool:
        """The hint must have nearly all of the prompt, or the prompt most of the hint."""
        if self.shared == 1 and hint.sessions == 1 and hint.purpose in ("other", "setup"):
            return asks_for_a_command and self.prompt_covered == 1  # one word is often chance
        if self.prompt_covered >= MIN_PROMPT_COVERED and (asks_for_a_command or self.shared > 1):
            return self.similarity >= MIN_SIMILARITY_IF_ASKED or self.shared == 1
        covered = MIN_HINT_COVERED if hint.sessions > 1 else MIN_HINT_COVERED_IF_SEEN_ONCE
        similar = MIN_SIMILARITY_IF_ASKED if asks_for_a_command else MIN_SIMILARITY
        return self.hint_covered >= covered and self.similarity >= similar

    def is_the_same_request(self) -> bool:
        return self.shared > 1 and self.prompt_covered == 1 and self.similarity >= SAME_SIMILARITY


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
    if not (asked := topics(text, MAX_TOPICS)):
        return []
    opening = set(words(text)[:OPENING_WORDS])
    asks_for_a_command = not _ASKING.isdisjoint(opening)
    variants = _VARIANTS.intersection(topic_words(text))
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
        match, hint = _Match(len(asked), *row[:3]), Hint(row[3:])
        close = match.is_close(hint, asks_for_a_command) and _fits(hint, variants)
        if close and (match.is_the_same_request() or _wants(hint, asked, opening)):
            score = match.similarity * (1 + PROOF_BOOST * (1 - 1 / hint.sessions))
            ranked.append((score, hint))
    ranked.sort(key=lambda pair: (pair[0], pair[1].at, pair[1].pattern), reverse=True)
    return [hint for score, hint in ranked[:MAX_ITEMS] if score >= NEAR_BEST * ranked[0][0]]


def _wants(hint: Hint, asked: list[str], opening: set[str]) -> bool:
    """Whether the prompt asks for what the command does, and is not just about the same things."""
    program, *rest = [
        word for word in hint.command.rpartition("&&")[2].split() if "=" not in word
    ] or [""]
    # A script's name says what it does; a tool's first words do, unless they are paths.
    verbs = [] if "/" in program else [word for word in rest[:2] if "/" not in word]
    programs = " ".join([program.rpartition("/")[2], *verbs])
    described = "".join(hint.description.lower().split()[:1])
    doing = f"{purpose_word(hint.purpose, hint.command)} {described} {programs}"
    named = set(topics(doing, MAX_TOPICS)).intersection(asked)
    if named == {"test"} and len(asked) > 2:
        return not opening.isdisjoint(_ASKING | _TEST_TROUBLE)
    if named or hint.purpose in ("test", "lint", "build", "deploy"):
        return bool(named)
    return not opening.isdisjoint(_ASKING | _CHECKING if described in _CHECKING else _ASKING)


def _fits(hint: Hint, variants: frozenset[str]) -> bool:
    about = f"{hint.command} {hint.folder} {hint.description}"
    return not variants or not variants.isdisjoint(topic_words(about))
