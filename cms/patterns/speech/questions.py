"""Tell an answered design question from one that only steers the conversation."""

import re
from typing import NamedTuple

from cms.patterns.speech.choices import is_for_now, stands_alone
from cms.patterns.speech.claims import terms
from cms.patterns.speech.sentences import SENTENCE_CHARS, split_sentences
from cms.text.strings import MARK

_ANSWER_WORDS = 16  # a longer one is a discussion
# What to do next, what to call a thing, and how the agent should talk.
_PROCEDURAL = re.compile(
    r"\b(?:proceed|continue|ready|next|discuss|done|work on|to do\b|named?|prefix|shall i|should i"
    r"|want me|like me|can you|did you|are you|are there|look (?:good|right)|for you|any additional"
    r"|verbosity|output style|tone|(?:like|want) to (?:create|configure|set up|add|handle|start))\b"
    r"|^(?:create|configure|set up|commit|push|apply|start|run|delete|install|approve)\b"
)
_UNDECIDED = re.compile(
    r"\b(?:you decide|your (?:call|choice)|up to you|whatever|not sure|no preference|maybe|depends"
    r"|leaning|skip|later|i|me|but)\b|^(?:both|all|none|other|standard|default|done|next)\b|\?"
)
_LEAD_IN = re.compile(r"(?:Given|With|Since) [^,]{1,80}, ")
_REMARK = re.compile(r" ?\([^()]{0,200}\)")
_ADVICE = re.compile(r" ?\(Recommended[^()]{0,80}\)|^Option \w: ")
_ASKING = frozenset(
    """approach option options direction way best fits feels right kind type choose go pick many
    number handle handled happen""".split()
)


class Answered(NamedTuple):
    question: str
    answer: str
    asked: str  # the terms of each
    chosen: str


def read_answer(question: str, answer: str) -> Answered | None:
    if max(len(question), len(answer)) > SENTENCE_CHARS or MARK in question + answer:
        return None
    asked = [each for each in split_sentences(_REMARK.sub("", question)) if each.endswith("?")]
    if not asked:
        return None
    question = _LEAD_IN.sub("", asked[0], count=1)
    answer = " ".join(_ADVICE.sub("", answer).split())
    lower, reply = question.lower().rstrip("?"), answer.lower()
    if _PROCEDURAL.search(lower) or _UNDECIDED.search(reply) or is_for_now(reply):
        return None
    if len(reply.split()) > _ANSWER_WORDS or not (stands_alone(lower) and stands_alone(reply)):
        return None
    subject = " ".join(word for word in terms(lower).split() if word not in _ASKING)
    label = _REMARK.sub("", reply).partition(" - ")[0]
    first = label.replace(",", " ").partition(" ")[0]
    chosen = first if first in ("yes", "no") else terms(label)
    if not subject or not chosen or (chosen.isdigit() and lower.startswith("which")):
        return None
    return Answered(question[0].upper() + question[1:], answer, subject, chosen)
