"""Read a plain order as the reason why the user stopped a command."""

import re

from cms.patterns.speech.choices import is_for_now, main_clause
from cms.patterns.speech.claims import terms
from cms.patterns.speech.domains import domain_of
from cms.patterns.speech.rule_wording import Rule, is_imperative, without_preamble
from cms.patterns.speech.tools import TOOLS
from cms.text.words import STOPWORDS

REASON_CHARS = 200  # a longer message is a new brief
_REASON_WORDS = 14
_OPENER = re.compile(
    r"(?:you (?:should|must|need to|have to|forgot to) )?(?:(?P<forbids>don'?t|do not) )?"
    r"(?:only |first,? |just )?"
)
# These steer the conversation, and say nothing of how the command should have been run.
_STEERING = re.compile(
    r"(?:wait|hold|hang|continue|proceed|resume|carry|retry|cancel|abort|pause|undo|revert|let'?s?"
    r"|sorry|thanks?|never ?mind|nvm|oops|hmm+|maybe|explain|tell|give|looks?|move on|start over"
    r"|go (?:on|ahead|back)|keep going|(?:skip|leave|ignore|drop) (?:it|that|this))\b"
    r"|.*\b(?:again|later|now|tomorrow|myself|something else)\b"
)
_STATEMENT = re.compile(r"(?:\S+ ){1,2}(?:is|are|was|were|has|does|did|will|should|can)(?:n'?t)?\b")
_MANNER = re.compile(r"\b(?:instead|first|only|through|via|before|without|rather)\b")
_OPTION = re.compile(r"(?<![^\s`])--?[a-z]")
_TASK_VERBS = frozenset(
    """add fix implement refactor write rewrite create build make update change rename remove delete
    move investigate debug review read find show summarize summarise help work focus""".split()
)
_WAYS_OF_WORKING = ("git", "testing", "code_style", "deployment", "best_practice")


def read_reason(sentence: str, command: str, denial: bool) -> Rule | None:
    """A denial's reason answers the call. The prompt after an interruption may be anything."""
    words = without_preamble(sentence).rstrip(".!, ")
    lower = words.lower()
    opener = _OPENER.match(lower)
    assert opener  # it can be empty
    order = main_clause(lower[opener.end() :])
    if not _is_order(order) or is_for_now(lower) or not (said := terms(order)):
        return None
    if not _bears_on(command, lower, order, denial):
        return None
    return Rule(words, ("", said, "") if opener["forbids"] else (said, "", ""), standing=False)


def sets_task(sentence: str) -> bool:
    order = without_preamble(sentence).lower()
    return order.partition(" ")[0] in _TASK_VERBS


def _is_order(order: str) -> bool:
    verb = order.partition(" ")[0]
    is_gerund = verb.endswith("ing") and len(verb) > len("bring")
    if not is_imperative(order) or is_gerund or (verb in STOPWORDS and verb != "do"):
        return False
    is_short = len(order.split()) <= _REASON_WORDS
    return is_short and not _STEERING.match(order) and not _STATEMENT.match(order)


def _bears_on(command: str, lower: str, order: str, denial: bool) -> bool:
    verb, _, rest = order.partition(" ")
    is_task = verb in _TASK_VERBS
    said = set(terms(rest if is_task else order).split())
    if _OPTION.search(order) or not TOOLS.isdisjoint(said - {"go", "make"}):
        return True
    shares_a_word = not said.isdisjoint(terms(command).split())
    answers = denial or bool(_MANNER.search(lower))
    if is_task:  # "create a branch first", but not "fix the footer first"
        return answers and (shares_a_word or domain_of(rest) in _WAYS_OF_WORKING)
    return shares_a_word or (answers and bool(rest)) or rest.startswith("it ")
