"""Whether a hint bears on a prompt. It compares their words and needs no statistics."""

from cms.context.hints import Hint
from cms.text.stems import stems
from cms.text.topics import is_routine, topic_words
from cms.text.words import words

MAX_TOPICS = 40
OPENING_CHARS = 240
OPENING_WORDS = 20  # where a prompt asks for a command, if it does
MIN_PROMPT_COVERED = 0.75
MIN_HINT_COVERED = 0.45
MIN_HINT_COVERED_IF_SEEN_ONCE = 0.6
MIN_VERB_COVERED = 0.15
FEW_TOPICS = 3
# Similarity is the cosine between the prompt's topics and the hint's cues.
MIN_SIMILARITY = 0.38
MIN_SIMILARITY_IF_ASKED = 0.25
SAME_REQUEST_SIMILARITY = 0.6
MIN_STATED_SIMILARITY = 0.25
MIN_STATED_COVERED = 0.2
MIN_SUBJECT_COVERED = 0.14
RARE = 5  # the most hints that a word may lead to, for it to be enough by itself
COMMONNESS = 0.1
# Every threshold of likeness is multiplied by this.
DEMAND = {"loose": 0.75, "normal": 1.0, "strict": 1.25}

_ASKING = frozenset(("run", "rerun", "execute", "how"))
_CHECKING = frozenset(("check", "verify"))
# People speak of tests and builds all day. One of these shows that they want them run.
_TROUBLE = frozenset(
    "fail fails failing failed failure failures broken pass passing error errors".split()
)
_CLAUSE_ENDS = str.maketrans(dict.fromkeys(",.;:?!", "\n"))
_JOINING = frozenset(("and", "then", "please", "lets"))
_BEFORE_A_VERB = frozenset(
    """can-you could-you can-we let-s need-to want-to time-to you-to how-to going-to""".split()
)
_PREAMBLE = frozenset(
    """ok okay yes yeah so now also just first next can could would should shall will you we i me
    do go ahead let s try to re hey claude great quickly finally want need like d""".split()
)
# A prompt that names one of these wants that one: staging's deploy is no answer for production.
_VARIANTS = frozenset(("production", "staging", "e2e", "integration"))


class Overlap:
    def __init__(self) -> None:
        self.weights: dict[str, float] = {}  # of the hint's cues that the prompt has

    def covered(self) -> float:
        """The share of the hint."""
        return sum(weight * weight for weight in self.weights.values())


class Gate:
    def __init__(self, prompt: str, strictness: str, earlier: list[str] | None = None) -> None:
        self.prompt = prompt
        self.verbs = _verbs(prompt)
        spoken, asked = topic_words(prompt), topic_words(" ".join(self.verbs))[:MAX_TOPICS]
        stem_of = stems(spoken + asked)  # at once, since each call opens a database
        own = list(dict.fromkeys(stem_of[word] for word in spoken[:MAX_TOPICS]))
        self.topics = own + [stem for stem in earlier or () if stem not in own]
        self.routine = set(own) - {stem_of[word] for word in spoken if not is_routine(word)}
        self.borrowed = False  # its subject is that of an earlier prompt or reply
        self.counts: dict[str, int] = {}  # how many hints each topic leads to
        self.opening = set(words(prompt)[:OPENING_WORDS])
        self.asks = not _ASKING.isdisjoint(self.verbs)
        self.requested = {stem_of[word] for word in asked}
        self.variants = _VARIANTS.intersection(spoken)
        self.demand = DEMAND[strictness]

    def rarity(self, stem: str) -> float:
        """1 in a small history, and less the more hints have the word."""
        return float((1 + COMMONNESS * self.counts.get(stem, 0)) ** -0.5)

    def similarity(self, overlap: Overlap) -> float:
        return float(sum(overlap.weights.values()) / len(self.topics) ** 0.5)

    def objection(self, hint: Hint, overlap: Overlap) -> str:
        """Why the hint is to stay out, or ''."""
        shared, similarity = len(overlap.weights), self.similarity(overlap) / self.demand
        is_command = hint.kind in ("recipe", "fix")
        if hint.type == "memory":
            return "" if self._calls_for(overlap, similarity) else "that is too little of either"
        if not (
            self._is_close(hint, overlap, similarity)
            if is_command
            else self._is_about(hint, overlap, similarity)
        ):
            return "that is too little of either"
        about = f"{hint.text} {hint.line}"
        if is_command and self.variants and self.variants.isdisjoint(topic_words(about)):
            return f"the prompt is about {' and '.join(sorted(self.variants))}"
        repeated = shared == len(self.topics) > 1 and similarity >= SAME_REQUEST_SIMILARITY
        repeated = repeated and not self.requested.isdisjoint(overlap.weights)
        if is_command and not repeated and not self._wants(hint, shared):
            return "the prompt does not ask for what it does"
        return ""

    def _calls_for(self, overlap: Overlap, similarity: float) -> bool:
        """A memory was stated to be told, so it takes less than what was only overheard."""
        shared, topics = overlap.weights, len(self.topics)
        telling = [weight for stem, weight in shared.items() if stem not in self.routine]
        if len(shared) == 1:  # often chance, unless it is what both are about
            rare = all(self.counts.get(stem, 0) <= RARE for stem in shared)
            named = bool(telling) and topics < FEW_TOPICS
            asked = self.requested >= set(shared) and overlap.covered() >= MIN_VERB_COVERED
            subject = overlap.covered() >= MIN_SUBJECT_COVERED * self.demand
            return rare and subject and (named or (asked and topics <= FEW_TOPICS))
        enough = len(shared) >= topics / 2 or (telling and overlap.covered() >= MIN_STATED_COVERED)
        return bool(enough) and similarity >= MIN_STATED_SIMILARITY

    def _is_about(self, hint: Hint, overlap: Overlap, similarity: float) -> bool:
        """One word is chance, unless it is the very thing that the prompt asks to be done."""
        shared = len(overlap.weights)
        if shared == 1:
            brief = hint.kind == "rule" and len(self.topics) <= FEW_TOPICS
            asked = brief and self.requested >= set(overlap.weights)
            return asked and overlap.covered() >= MIN_VERB_COVERED
        nearly_all = shared >= MIN_PROMPT_COVERED * len(self.topics)
        return similarity >= MIN_SIMILARITY and (
            nearly_all or overlap.covered() >= MIN_HINT_COVERED
        )

    def _is_close(self, hint: Hint, overlap: Overlap, similarity: float) -> bool:
        """The hint must have nearly all of the prompt, or the prompt most of the hint."""
        shared = len(overlap.weights)
        if shared == 1 and hint.sessions == 1 and hint.purpose in ("other", "setup", "look"):
            return self.asks and len(self.topics) == 1  # one word is often chance
        if (
            shared == 1
            and len(self.topics) > FEW_TOPICS
            and (hint.purpose == "deploy" or not hint.active)
        ):
            return False
        asks = self.asks or not self.requested.isdisjoint(hint.doing.split())
        if shared >= MIN_PROMPT_COVERED * len(self.topics) and (asks or shared > 1):
            return similarity >= MIN_SIMILARITY_IF_ASKED or shared == 1
        covered = MIN_HINT_COVERED if hint.sessions > 1 else MIN_HINT_COVERED_IF_SEEN_ONCE
        similar = MIN_SIMILARITY_IF_ASKED if self.asks else MIN_SIMILARITY
        return overlap.covered() >= covered and similarity >= similar

    def _wants(self, hint: Hint, shared: int) -> bool:
        """Whether the prompt asks for what the command does, beyond being about the same things."""
        named = set(hint.doing.split()).intersection(self.topics)
        if not self.requested.isdisjoint(named):
            return True
        little_else = shared > len(self.topics) / 2
        checks = little_else and not _CHECKING.isdisjoint(self.verbs)
        if hint.purpose in ("test", "lint", "build", "deploy") or hint.kind == "fix":
            return bool(named and (self.asks or checks or _TROUBLE & self.opening))
        if checks and hint.line.partition(" ")[0].lower() in _CHECKING:
            return True
        return self.asks and (little_else or bool(named))


def _verbs(prompt: str) -> list[str]:
    """The words that stand where a request has its verb: "ok, can you DEPLOY it and RUN …"."""
    found: list[str] = []
    for clause in prompt[:OPENING_CHARS].translate(_CLAUSE_ENDS).splitlines():
        expected, before = True, ""
        for word in words(clause):
            if word in _JOINING or f"{before}-{word}" in _BEFORE_A_VERB:
                expected = True
            elif expected and word not in _PREAMBLE:
                found += [] if word.endswith("ed") and len(word) > 5 else [word]  # a report
                expected = word == "how"
            before = word
    return found
