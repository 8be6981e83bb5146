"""The user's corrections and preferences."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cms.beliefs import lifecycle
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.session import Session
from cms.patterns.speech.choices import names_its_place
from cms.patterns.speech.corrections import Correction, corrections
from cms.patterns.speech.domains import domain_of
from cms.patterns.speech.grouping import Group, grouped
from cms.patterns.speech.rule_wording import ruled_out
from cms.patterns.speech.sentences import LINE_CHARS
from cms.patterns.speech.tools import rivals
from cms.patterns.wording import quoted
from cms.text import triggers
from cms.text.strings import MARK, one_line

_COMMAND_CHARS = 50
_COMMANDS = 4  # of those that a rule answered, the newest bring it to mind
_FRAME_CHARS = 45  # the longest wording around the user's words
_PATH = re.compile(r"[\w.~]/(?!or\b)|/\w+/|\w\.[a-z]{2,5}\b|\d\.\d+\.\d")


class Stated(NamedTuple):
    words: str
    wanted: str
    unwanted: str
    scope: str
    standing: bool
    command: str  # what the words answered, if they lean on it
    avoid: str


def observe(session: Session) -> Iterator[Sighting[Stated]]:
    for correction in corrections(session):
        said = correction.said
        yield Sighting("", said.at, said.id, lifecycle.USER_SAID, _stated(correction))


def _stated(correction: Correction) -> Stated:
    rule = correction.rule
    wanted, unwanted, scope = rule.parts
    rejected = rule.choice.rejected if rule.choice else ""
    step = correction.answered
    if rule.choice and not rejected and correction.objections:
        step = correction.objections[-1].step
        if step[0] in rivals(wanted):
            rejected = unwanted = step[0]
    avoid = ruled_out(rule, rejected)
    return Stated(rule.words, wanted, unwanted, scope, rule.standing, _shown(step), avoid)


def _shown(step: tuple[str, ...]) -> str:
    command = " ".join(step)
    if len(command) > _COMMAND_CHARS or MARK in command or "\n" in command:
        return one_line(" ".join(step[:2]), _COMMAND_CHARS)
    return command


def conclude(sightings: list[Sighting[Stated]]) -> list[Belief]:
    groups = grouped(sightings, lambda facts: (facts.wanted, facts.unwanted, facts.scope))
    shares = {group: _by_project(group) for group in groups}
    common = {group for group in groups if len(shares[group]) > 1 and _travels(group)}
    # Of two opposite habits the newer is the user's. The older stays where it was not revoked.
    common -= {g for g in common if any(o in common and o.latest > g.latest for o in g.opponents)}
    found: list[Belief] = []
    beliefs: dict[tuple[Group[Stated], int], Belief] = {}
    for group in groups:
        if group in common:
            found.append(_belief(group, everywhere=True, except_in=_dissenting(group, shares)))
        for project, share in shares[group].items():
            if group not in common:
                found.append(_belief(share, exception=not common.isdisjoint(group.opponents)))
            beliefs[group, project] = found[-1]
    for (group, project), belief in beliefs.items():
        here = [each for each in (group, *group.opponents) if project in shares[each]]
        newest = max(here, key=lambda each: shares[each][project].latest)
        if newest is not group and not belief.everywhere:
            belief.superseded_by = beliefs[newest, project]
    return found


def _dissenting(
    group: Group[Stated], shares: dict[Group[Stated], dict[int, Group[Stated]]]
) -> list[int]:
    """The projects in which the user last said the opposite."""
    agreeing = shares[group]
    return sorted(
        project
        for opponent in group.opponents
        for project, share in shares[opponent].items()
        if project not in agreeing or share.latest > agreeing[project].latest
    )


def _by_project(group: Group[Stated]) -> dict[int, Group[Stated]]:
    shares: defaultdict[int, Group[Stated]] = defaultdict(Group)
    for member in group.members:
        shares[member[0].project].members.append(member)
    return dict(shares)


def _travels(group: Group[Stated]) -> bool:
    return any(_is_general(sighting.facts) for sighting in group.sightings)


def _is_general(facts: Stated) -> bool:
    return not _PATH.search(facts.words) and not names_its_place(facts.words.lower())


def _belief(
    group: Group[Stated],
    everywhere: bool = False,
    exception: bool = False,
    except_in: Sequence[int] = (),
) -> Belief:
    sightings = group.sightings
    wordings = [s.facts for s in reversed(sightings) if not everywhere or _is_general(s.facts)]
    # The newest of the wordings that say the most by themselves.
    best = max(wordings, key=lambda f: (not f.scope, bool(f.unwanted), not f.command, f.standing))
    answered = f", of {quoted(best.command)}" if best.command else ""
    words = one_line(best.words, LINE_CHARS - _FRAME_CHARS - len(answered))
    speaker = "For this project, the user" if exception else "The user"
    text = f'{speaker} said "{words}"{answered}' if answered else f'{speaker} said: "{words}"'
    commands = list(dict.fromkeys(f.command for f in wordings if f.command))[:_COMMANDS]
    offer = Offer(
        about=[(" ".join((best.words, *commands)), 1.0)],
        triggers=[triggers.BRIEFING, *[triggers.FORBIDS] * bool(best.avoid)],
        avoid=best.avoid,
        except_in=list(except_in),
        when_unproven=any(sighting.facts.standing for sighting in sightings),
    )
    domain = domain_of(f"{best.words} {best.avoid}")
    merged = group.merged
    if everywhere:  # the first project's own belief is taken in as well
        merged.insert(0, (sightings[0].project, group.subject))
    return Belief("rule", group.subject, domain, text, sightings, offer, everywhere, merged)


MINER = Miner("rules", Stated, observe, conclude, across_projects=True)
