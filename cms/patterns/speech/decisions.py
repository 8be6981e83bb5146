"""What the user decided, in a prompt or in answer to the agent's question."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cms.beliefs import lifecycle
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.session import Said, Session
from cms.patterns.speech.choices import is_for_now, main_clause, read_choice, stands_alone
from cms.patterns.speech.claims import Claim, alike, contradict, equal
from cms.patterns.speech.domains import domain_of
from cms.patterns.speech.grouping import Group, grouped
from cms.patterns.speech.picks import may_pick, read_pick
from cms.patterns.speech.questions import Answered, read_answer
from cms.patterns.speech.rule_wording import read_rule
from cms.patterns.speech.sentences import (
    LINE_CHARS,
    is_quoted,
    own_sentences,
    question_and_answer,
    said_before,
    user_turns,
)
from cms.text.strings import one_line

_CUES = frozenset(
    "go going use stick sticking switch standardize standardise adopt decided agreed settled chose "
    "decision:".split()
)
_DECIDES = re.compile(
    r"\b(?:(?:let'?s|we'?ll|we will|we(?:'?re| are) going to) (?:just )?"
    r"(?:go with|use|stick with|switch to|standardi[sz]e on|adopt)"
    r"|(?:we(?:'?re| are)|i'?m) (?:going|sticking) with|i'll go with"
    r"|(?:we|i)(?:'?ve| have)? (?:decided|agreed|settled|chose)"
    r"(?: (?:to use|to go with|on|to|that|(?P<against>against|not to use|not to)))?|^decision:) "
)
_HEDGE = re.compile(r"\b(?:if|unless|maybe|whether|before|when|why|what|once)\b")
_VAGUE = re.compile(
    r"\w\b(?! \w)|[ab]\b(?! \w)|\d+\b|your |what|the (?:first|last|recommended|plan)"
)
# A session that repeats this many earlier questions is filling in a form.
_FORM_QUESTIONS = 3
_CONSTRAINS = re.compile(
    r"\b(?:requir|allow|prevent|restrict|block|must|only|never|always|workflow|convention"
    r"|language|framework|database|package manager)"
)


class Decided(NamedTuple):
    question: str  # '' if nobody asked
    words: str
    wanted: str
    unwanted: str
    scope: str


def observe(session: Session) -> Iterator[Sighting[Decided]]:
    for said in user_turns(session):
        for decided in _decisions(session, said):
            yield Sighting("", said.at, said.id, lifecycle.USER_SAID, decided)


def _decisions(session: Session, said: Said) -> list[Decided]:
    answered = _picked(session, said)
    if not answered:
        if declared := [*filter(None, map(_declared, own_sentences(said, _may_decide)))]:
            return declared
        answered = read_answer(*question_and_answer(said)) if said.kind == "answer" else None
    if not answered:
        return []
    return [Decided(answered.question, answered.answer, answered.chosen, "", answered.asked)]


def _picked(session: Session, said: Said) -> Answered | None:
    if said.kind != "prompt" or not may_pick(said.text):
        return None
    reply = said_before(session, said)
    if reply is None or reply.kind != "reply" or reply.agent:
        return None
    return read_pick(reply.text, said.text)


def _may_decide(lower: str) -> bool:
    return not _CUES.isdisjoint(lower.split())


def _declared(sentence: str) -> Decided | None:
    lower = sentence.lower()
    decides = _DECIDES.search(lower)
    if not decides or len(lower) != len(sentence) or is_quoted(lower, decides.start()):
        return None
    if _HEDGE.search(lower, 0, decides.start()) or is_for_now(lower):
        return None
    if (rule := read_rule(sentence)) and (rule.standing or rule.choice):
        return None
    clause = main_clause(lower[decides.end() :])
    wanted, unwanted, scope = read_choice(clause).parts
    if not wanted or _VAGUE.match(clause) or not stands_alone(clause):
        return None
    if decides["against"]:
        wanted, unwanted = "", wanted
    words = sentence[decides.start() : decides.end() + len(clause)]
    if lower.startswith((" because", " since"), decides.end() + len(clause)):
        words = sentence[decides.start() :].rstrip(".! ")
    return Decided("", words, wanted, unwanted, scope)


def conclude(sightings: list[Sighting[Decided]]) -> list[Belief]:
    groups = grouped(sightings, lambda facts: (facts.wanted, facts.unwanted, facts.scope), _differ)
    forms = _form_sessions(groups)
    beliefs = {group: _belief(group) for group in groups}
    for group, belief in beliefs.items():
        newest = _newest(group)
        belief.superseded_by = None if newest is group else beliefs[newest]
    kept = {group for group in groups if _is_lasting(group, forms)}
    for group in sorted(groups, key=lambda each: each.latest):
        if group in kept:  # whatever replaces a lasting decision lasts too
            kept.add(_newest(group))
    return [beliefs[group] for group in groups if group in kept]


def _newest(group: Group[Decided]) -> Group[Decided]:
    return max((group, *group.opponents), key=lambda each: each.latest)


def _differ(one: Claim, other: Claim) -> bool:
    if equal(one.scope, other.scope) and one.wanted and other.wanted:
        return not alike(one.wanted, other.wanted)
    return contradict(one, other)


def _form_sessions(groups: list[Group[Decided]]) -> set[int]:
    repeated: Counter[int] = Counter()
    for group in groups:
        sessions = {sighting.session for sighting in group.sightings if sighting.facts.question}
        if len(sessions) > 1:
            repeated.update(sessions)
    return {session for session, count in repeated.items() if count >= _FORM_QUESTIONS}


def _is_lasting(group: Group[Decided], forms: set[int]) -> bool:
    """A form that is filled in again and again configures some tool. Repetition says nothing of
    its answers' worth, so only those that constrain the work are kept."""
    if all(each.session not in forms for each in group.sightings):
        return True
    questions = {each.facts.question for each in group.sightings}
    return any(not question or _CONSTRAINS.search(question.lower()) for question in questions)


def _belief(group: Group[Decided]) -> Belief:
    sightings = group.sightings
    best = max((s.facts for s in reversed(sightings)), key=lambda facts: bool(facts.scope))
    if best.question:
        answer = one_line(best.words, LINE_CHARS // 2)
        question = one_line(best.question, LINE_CHARS - len(answer) - 26)
        text = f'Asked "{question}", the user chose: {answer}'
    else:
        text = f'The user decided: "{one_line(best.words, LINE_CHARS - 20)}"'
    words = f"{best.question} {best.words}".strip()
    offer = Offer(about=[(words, 1.0)], when_unproven=True)
    domain = domain_of(words, otherwise="architecture")
    if domain == "prerequisite":  # "before" and "access" are about the product here
        domain = "architecture"
    return Belief("decision", group.subject, domain, text, sightings, offer, merged=group.merged)


MINER = Miner("decisions", Decided, observe, conclude)
