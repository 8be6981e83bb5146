"""Whether a hint bears on a prompt. It compares their words and needs no statistics."""

from cms.context.items import Hint
from cms.context.topics import purpose_word, topic_words, topics
from cms.text.words import words

MAX_TOPICS = 40
OPENING_WORDS = 20  # where a prompt asks for a command, if it does
MIN_PROMPT_COVERED = 0.75
MIN_HINT_COVERED = 0.45
MIN_HINT_COVERED_IF_SEEN_ONCE = 0.6
# Similarity is the cosine between the prompt's topics and the hint's cues.
MIN_SIMILARITY = 0.38
MIN_SIMILARITY_IF_ASKED = 0.25
SAME_REQUEST_SIMILARITY = 0.6

_ASKING = frozenset(("run", "rerun", "execute", "how"))
_CHECKING = frozenset(("check", "verify"))
# People speak of tests all day. One of these shows that they want them run.
_TEST_TROUBLE = frozenset("fail fails failing failed failure failures broken pass passing".split())
# A prompt that names one of these wants that one: staging's deploy is no answer for production.
_VARIANTS = frozenset(("production", "staging", "e2e", "integration"))


class Gate:
    def __init__(self, prompt: str) -> None:
        self.topics = topics(prompt, MAX_TOPICS)
        self.opening = set(words(prompt)[:OPENING_WORDS])
        self.asks = not _ASKING.isdisjoint(self.opening)
        self.variants = _VARIANTS.intersection(topic_words(prompt))

    def similarity(self, hint: Hint, shared: int, weights: int, squares: int) -> float:
        """0 for a hint that is to stay out. The sums are over the cues that the prompt has."""
        similarity: float = weights / 100 / len(self.topics) ** 0.5
        if not (self._is_close(hint, shared, similarity, squares / 100**2) and self._fits(hint)):
            return 0
        repeated = shared == len(self.topics) > 1 and similarity >= SAME_REQUEST_SIMILARITY
        return similarity if repeated or self._wants(hint) else 0

    def _is_close(self, hint: Hint, shared: int, similarity: float, hint_covered: float) -> bool:
        """The hint must have nearly all of the prompt, or the prompt most of the hint."""
        if shared == 1 and hint.sessions == 1 and hint.purpose in ("other", "setup"):
            return self.asks and len(self.topics) == 1  # one word is often chance
        if shared >= MIN_PROMPT_COVERED * len(self.topics) and (self.asks or shared > 1):
            return similarity >= MIN_SIMILARITY_IF_ASKED or shared == 1
        covered = MIN_HINT_COVERED if hint.sessions > 1 else MIN_HINT_COVERED_IF_SEEN_ONCE
        similar = MIN_SIMILARITY_IF_ASKED if self.asks else MIN_SIMILARITY
        return hint_covered >= covered and similarity >= similar

    def _fits(self, hint: Hint) -> bool:
        about = f"{hint.command} {hint.folder} {hint.description}"
        return not self.variants or not self.variants.isdisjoint(topic_words(about))

    def _wants(self, hint: Hint) -> bool:
        """Whether the prompt asks for what the command does, beyond being about the same things."""
        described = "".join(hint.description.lower().split()[:1])
        doing = f"{purpose_word(hint.purpose, hint.command)} {described} {_program(hint.command)}"
        named = set(topics(doing, MAX_TOPICS)).intersection(self.topics)
        if named == {"test"} and len(self.topics) > 2:
            return self.asks or not _TEST_TROUBLE.isdisjoint(self.opening)
        if named or hint.purpose in ("test", "lint", "build", "deploy"):
            return bool(named)
        return self.asks or (described in _CHECKING and not _CHECKING.isdisjoint(self.opening))


def _program(command: str) -> str:
    """A script's name says what it does; a tool's first words do, unless they are paths."""
    first, *rest = [word for word in command.rpartition("&&")[2].split() if "=" not in word] or [""]
    verbs = [] if "/" in first else [word for word in rest[:2] if "/" not in word]
    return " ".join([first.rpartition("/")[2], *verbs])
