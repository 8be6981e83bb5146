"""Where things are, as the user keeps having to say."""

from collections import defaultdict
from collections.abc import Iterator

from cms.beliefs import lifecycle
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.session import Session
from cms.patterns.speech.claims import terms
from cms.patterns.speech.domains import domain_of
from cms.patterns.speech.grouping import order
from cms.patterns.speech.sentences import LINE_CHARS, own_sentences, user_turns
from cms.patterns.speech.whereabouts import Whereabouts, identity, may_place, read_whereabouts
from cms.text import triggers
from cms.text.strings import one_line

_LISTED_THINGS = 6
_WORDINGS = 8
_ASKED_AS = {"address": "host address url", "port": "port", "path": "path folder"}


def observe(session: Session) -> Iterator[Sighting[Whereabouts]]:
    for said in user_turns(session):
        for sentence in own_sentences(said, may_place):
            for found in read_whereabouts(sentence):
                yield Sighting("", said.at, said.id, lifecycle.USER_SAID, found)


def conclude(sightings: list[Sighting[Whereabouts]]) -> list[Belief]:
    by_subject: defaultdict[str, list[Sighting[Whereabouts]]] = defaultdict(list)
    current: dict[tuple[str, str], str] = {}  # each thing's newest subject, by kind of value
    for sighting in sorted(sightings, key=order):
        subject = _subject(sighting.facts)
        by_subject[subject].append(sighting)
        current.update(dict.fromkeys(_keys(sighting.facts), subject))
    beliefs, successors = {}, {}
    for subject, evidence in by_subject.items():
        stated = [sighting.facts for sighting in evidence if sighting.facts.things]
        if not stated:
            continue
        things = {
            key: thing
            for facts in stated
            for key, thing in zip(_keys(facts), facts.things, strict=True)
        }
        remaining = [thing for key, thing in things.items() if current[key] == subject]
        if not remaining:
            successors[subject] = current[_keys(stated[-1])[0]]
        beliefs[subject] = _belief(subject, evidence, stated, remaining or list(things.values()))
    for subject, successor in successors.items():
        beliefs[subject].superseded_by = beliefs[successor]
    return list(beliefs.values())


def _subject(facts: Whereabouts) -> str:
    """One address is one fact, whatever is said to be there. "In Docker" is too loose for that."""
    if facts.kind == "phrase":
        return f"{identity(' '.join(facts.things))} @ {terms(facts.value)}"
    value = facts.value.rstrip("/")
    return value if facts.kind == "path" else value.lower().rpartition("://")[2]


def _keys(facts: Whereabouts) -> list[tuple[str, str]]:
    return [(identity(thing), facts.kind) for thing in facts.things]


def _belief(
    subject: str,
    evidence: list[Sighting[Whereabouts]],
    stated: list[Whereabouts],
    things: list[str],
) -> Belief:
    newest = stated[-1]
    if set(things) == set(newest.things):
        text = f'The user said: "{one_line(newest.words, LINE_CHARS - 17)}"'
    else:
        *others, last = things[-_LISTED_THINGS:]
        names = f"{', '.join(others)} and {last} are" if others else f"{last} is"
        where = f"{'on' if newest.kind == 'port' else 'at'} {newest.value}"
        text = f"The user said that {one_line(names, LINE_CHARS // 2)} {where}"
    wordings = list(dict.fromkeys(facts.words for facts in stated))[-_WORDINGS:]
    offer = Offer(
        about=[
            (" ".join(things), 1.5),
            (" ".join(wordings), 0.5),
            (_ASKED_AS.get(newest.kind, ""), 0.5),
        ],
        triggers=[triggers.BRIEFING],
        when_unproven=newest.kind != "phrase",
    )
    domain = "deployment" if domain_of(text) == "deployment" else "reminder"
    return Belief("fact", subject, domain, one_line(text, LINE_CHARS), evidence, offer)


MINER = Miner("facts", Whereabouts, observe, conclude)
