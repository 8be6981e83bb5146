"""One belief for each merge and release. The newest of each supersedes the rest."""

import re

from cms.beliefs import lifecycle
from cms.patterns.milestones.commands import (
    Milestone,
    commands,
)
from cms.patterns.milestones.merges import merges
from cms.patterns.milestones.releases import deleted_tags, releases
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.session import Run, Session
from cms.text import triggers

_MERGES, _RELEASES = "merges", "releases"
_RELEASING = r"[ :.](?:publish|release)(?![\w./])"


def observe(session: Session) -> list[Sighting[Milestone]]:
    found: list[tuple[str, Milestone, Run]] = []
    for run in filter(_may_matter, session.runs):
        for command in commands(run):
            if withdrawn := deleted_tags(command):
                found = [each for each in found if each[1].text not in withdrawn]
            found += [(_MERGES, merge, run) for merge in merges(command, session)]
            found += [(_RELEASES, release, run) for release in releases(command)]
    tagged = {milestone.subject for family, milestone, _ in found if family == _RELEASES}
    sightings = []
    for family, milestone, run in found:
        if family == _MERGES:
            # A branch can be merged again, and a fork numbers its pull requests anew.
            milestone = milestone._replace(subject=f"{milestone.subject} {run.id}")
        elif (version := milestone.subject.rpartition("@")[2]) in tagged:
            milestone = milestone._replace(subject=version)  # a package and its tag are one event
        sightings.append(Sighting(family, run.at, run.id, lifecycle.SEEN, milestone))
    # A call that both makes a tag and pushes it is one sighting.
    return list({(each.source, each.facts.subject): each for each in sightings}.values())


def _may_matter(run: Run) -> bool:
    command = run.command
    if not run.step_outcomes and "git " not in command:  # it only looks at things
        return False
    if " push" in command and ("gem push" in command or "[new tag]" in run.output):
        return True
    if " merge" in command or " tag " in command or "twine" in command:
        return True
    # These two are common in paths and in prose.
    return ("publish" in command or "release" in command) and bool(re.search(_RELEASING, command))


def conclude(sightings: list[Sighting[Milestone]]) -> list[Belief]:
    events: dict[str, list[Sighting[Milestone]]] = {}
    # One call can show several events, whose order must not depend on how they were stored.
    for sighting in sorted(sightings, key=lambda each: (each.at, each.source, each.facts)):
        events.setdefault(sighting.facts.subject, []).append(sighting)
    beliefs = [_belief(evidence) for evidence in events.values()]
    for belief in beliefs[:-1]:
        belief.superseded_by = beliefs[-1]
    beliefs[-1].offer = Offer(triggers=[triggers.BRIEFING])
    return beliefs


def _belief(evidence: list[Sighting[Milestone]]) -> Belief:
    family, first = evidence[0].family, evidence[0].facts
    title = next((each.facts.title for each in evidence if each.facts.title), "")
    return Belief(
        kind="milestone",
        subject=f"{family} {first.subject}",
        domain="git" if family == _MERGES else "deployment",
        text=f"{first.text}: {title}" if title else first.text,
        evidence=list(evidence),
    )


MINER = Miner("milestones", Milestone, observe, conclude)
