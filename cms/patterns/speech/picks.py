"""Recognise a short prompt that picks an alternative from the question that ended a reply."""

import re

from cms.patterns.speech.choices import main_clause
from cms.patterns.speech.claims import terms
from cms.patterns.speech.questions import Answered, read_answer
from cms.patterns.speech.rule_wording import without_preamble
from cms.patterns.speech.sentences import SENTENCE_CHARS, split_sentences

_PICK_CHARS = 60
_PICK_WORDS = 7
_OPTION_WORDS = 3
_PICKING = re.compile(r"(?:(?:let'?s|we'?ll|i'?d) )?(?:go with|use|prefer|take) ", re.IGNORECASE)
_REFUSING = re.compile(r"\b(?:not|no|never|neither|or|and)\b|n't\b")
# "Should I use A or B" asks for a design, where "should I commit or wait" asks what to do next.
_OFFER_TO_USE = re.compile(
    r"\b(?:should i|shall i|(?:do you want|would you like|want) me to) (?=use |go with |store )",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r",? or |, |: | [-–—]+ ")
_SCOPE = re.compile(r"(?<=\w) (?:for|in|as|to|on|when|with|here)\b")
_LEAD_IN = re.compile(r"(?:for|in|as|on|when|so|one|quick|which|what|how|where)\b")


def may_pick(prompt: str) -> bool:
    """A quick test, which spares most replies from being unpacked."""
    is_short = len(prompt) <= _PICK_CHARS and prompt.count(" ") < _PICK_WORDS
    return is_short and "?" not in prompt and not prompt.startswith("/")


def read_pick(reply: str, prompt: str) -> Answered | None:
    ending = reply[-SENTENCE_CHARS:].replace("**", "").rstrip()
    if not ending.endswith("?") or " or " not in ending:
        return None
    question = split_sentences(ending.rpartition("\n")[2])[-1]
    question = _OFFER_TO_USE.sub("should we ", question)
    answer = without_preamble(prompt.strip()).rstrip(".! ")
    if picking := _PICKING.match(answer):
        answer = answer[picking.end() :]
    named = main_clause(answer.lower()).partition(". ")[0]
    picked = set(terms(named).split())
    if not picked or " or " not in question or _REFUSING.search(named):
        return None
    options = _options(question.lower().rstrip("?"), len(picked))
    matching = [option for option in options if picked & set(option)]
    if len(matching) > 1:  # "Redis streams or Redis lists"
        matching = [option for option in matching if picked <= set(option)]
    if len(matching) != 1 or not picked <= set(terms(question).split()):
        return None
    if not (answered := read_answer(question, answer)):
        return None
    # Without its alternatives it is the same question when asked again with others.
    offered = {word for option in options for word in option}
    asked = " ".join(word for word in answered.asked.split() if word not in offered)
    chosen = " ".join(word for word in matching[0] if word in picked)
    return answered._replace(asked=asked or answered.asked, chosen=chosen)


def _options(question: str, least: int) -> list[list[str]]:
    """The terms of each. Nothing marks where the first begins, so it is as long as the last."""
    before, _, after = question.rpartition(" or ")
    last = terms(_SCOPE.split(_SEPARATOR.split(after)[0], maxsplit=1)[0]).split()
    options = [last]
    for piece in reversed(_SEPARATOR.split(before.rstrip(","))):
        if len(options) > 1 and _LEAD_IN.match(piece):
            break
        options.append(terms(piece).split()[-max(len(last), least) :])
        if len(piece.split()) > _OPTION_WORDS:
            break
    return options
