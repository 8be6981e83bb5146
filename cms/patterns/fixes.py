"""Fixes, prerequisites and dead ends: what one program's failures and their remedies teach."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from cms.beliefs import lifecycle
from cms.patterns import remedies
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.remedies import EDIT, FIRST, INSTEAD, PASSES, RETRY, UNSOLVED, Attempt
from cms.patterns.wording import purpose_word, quoted
from cms.text import triggers
from cms.text.dead_ends import NO_WAY_ROUND, is_dead_end
from cms.text.shapes import NAME, has_placeholder

NEEDS_A_PERSON = "it destroys something or bypasses a check"
MAX_SIGNATURES = 6
MAX_RIVALS = 20
DEAD_END_SESSIONS = 2
_ADDS_A_PACKAGE = re.compile(r" (?:install|add|get|i)(?: -[-A-Za-df-qs-z]\S*)* [@A-Za-z]")
_WORDINGS = {
    INSTEAD: "{command} fails{error}; {remedy}",
    FIRST: "If {command} fails{error}, {remedy}",
    EDIT: "When {command} failed{error}, {remedy}",
    RETRY: "{command} sometimes fails{error}; {remedy}",
    UNSOLVED: "{command} keeps failing{error}; {remedy}",
}

Evidence = list[Sighting[Attempt]]


def conclude(sightings: Evidence) -> Iterator[Belief]:
    groups: dict[tuple[str, str], Evidence] = defaultdict(list)
    for each in sightings:
        groups[each.facts.how, each.facts.key].append(each)
    passes = groups.pop((PASSES, ""), [])
    passed_at = {each.facts.head: each.at for each in passes}
    beliefs = []
    for (how, _), evidence in groups.items():
        if how == UNSOLVED:
            since = passed_at.get(evidence[0].facts.head, 0)
            evidence = [each for each in evidence if each.at > since]
        held = [each for each in evidence if lifecycle.holds(each.signal)]
        # One session's trouble, or one of several changes, may be chance.
        enough = 2 if how in (UNSOLVED, RETRY) or not any(e.facts.sure for e in held) else 1
        if _sessions(held) >= enough:
            beliefs.append((_belief(evidence, held, passes), held))
    remedies_for = defaultdict(list)  # each signature's, the best-evidenced first
    for belief, held in sorted(beliefs, key=lambda pair: (-_sessions(pair[1]), -pair[1][-1].at)):
        if held[0].facts.how != UNSOLVED and not belief.quarantine:
            rival = (belief, _sessions(held), _errors(held))
            for error in rival[2] - {""}:
                remedies_for[error].append(rival)
    for belief, held in beliefs:
        # A remedy for the same errors that held in more sessions wins. Any remedy beats none.
        errors, own = _errors(held), 0 if held[0].facts.how == UNSOLVED else _sessions(held)
        for other, count, theirs in remedies_for[min(errors)][:MAX_RIVALS]:
            if count > own and errors <= theirs:
                belief.superseded_by = other
                break
        yield belief


def _sessions(evidence: Evidence) -> int:
    return len({each.session for each in evidence})


def _errors(evidence: Evidence) -> set[str]:
    return {each.facts.signature for each in evidence}


def _belief(evidence: Evidence, held: Evidence, passes: Evidence) -> Belief:
    last, program = held[-1].facts, held[-1].family
    failing = _common([each.facts.failing for each in held if each.facts.head == last.head])
    if last.how != INSTEAD and (program == "git" or has_placeholder(failing) or len(failing) > 60):
        failing = last.head
    error = Counter(each.facts.error for each in held).most_common(1)[0][0]
    offer = _offer(held, failing)
    if last.how == INSTEAD:
        offer.avoid = _dead_end(held, offer.command, passes)
        if offer.avoid:  # it may begin with a launcher, which is what the hook sees first
            offer.triggers.append(triggers.on_run(triggers.program_of(offer.avoid)))
    # The error is a tool's text, so it is shown to people and never injected.
    text, offer.text = (
        _WORDINGS[last.how].format(command=quoted(failing), error=shown, remedy=offer.line)
        for shown in (f' with "{error}"' if error else "", " here")
    )
    subject, domain = f"{program} {last.how} {last.key}", _domain(last, program, offer)
    return Belief(
        "fix", subject, domain, text, evidence, offer, quarantine=NEEDS_A_PERSON * last.risky
    )


def _offer(held: Evidence, failing: str) -> Offer:
    last, program = held[-1].facts, held[-1].family
    # As the hook will see it written: `docker-compose` also stands for `docker compose`.
    written = program if program in last.failing else triggers.program_of(" ".join(last.failing))
    offer = Offer(purpose=last.purpose, folder=last.folder, program=written, when_unproven=True)
    if last.how == INSTEAD:
        offer.command = _common([each.facts.remedy for each in held])
        offer.line = f"use {quoted(offer.command, last.folder)}"
    elif last.how == FIRST:
        commands = Counter(" ".join(each.facts.remedy) for each in held)
        offer.command = min(commands, key=lambda text: (-commands[text], len(text), text))
        offer.line = f"run {quoted(offer.command, last.folder)} first"
    elif last.how == EDIT:
        path, change = last.remedy
        offer.files = {path: 1}
        offer.line = f"an edit of {path} fixed it" + (f" ({quoted(change)})" if change else "")
    else:
        transient = last.how == RETRY
        offer.line = "it has passed on an unchanged retry" if transient else NO_WAY_ROUND
    signatures = dict.fromkeys(each.facts.signature for each in reversed(held))
    offer.triggers = [triggers.on_error(each) for each in signatures if each][:MAX_SIGNATURES]
    offer.triggers.append(triggers.on_run(program))
    if last.how in (INSTEAD, FIRST, UNSOLVED):  # these can be heeded before the failure
        offer.triggers.append(triggers.BRIEFING)
        offer.doing = f"{purpose_word(last.purpose, failing)} {last.head}"
        offer.about = [(offer.doing, 1.2), (last.description, 0.7)]
    return offer


def _domain(last: Attempt, program: str, offer: Offer) -> str:
    words = offer.command.lower().split()
    if last.how == FIRST:
        # Adding a package, or removing something, mends it for good; the rest recur.
        for_good = last.risky or _ADDS_A_PACKAGE.search(offer.command)
        return "error_fix" if for_good else "prerequisite"
    unmended = last.how in (RETRY, UNSOLVED) or (offer.avoid and program not in words)
    return "known_issue" if unmended else "error_fix"


def _common(commands: list[Sequence[str]]) -> str:
    """The latest, without the words that any of the others lacks, or with a stand-in for a name."""
    kept: list[str] = []
    for word in commands[-1]:
        if all(word in other for other in commands):
            kept.append(word)
        elif word[0] != "-" and all(len(other) == len(commands[-1]) for other in commands):
            kept += [] if kept[-1:] == [NAME] else [NAME]
    return " ".join(kept)


def _dead_end(held: Evidence, instead: str, passes: Evidence) -> str:
    """The words by which to know the failing form, if it has not worked since it kept failing."""
    last = held[-1].facts
    # These depend on the moment, on the place, or on a cause that is not known.
    if held[-1].family == "git" or last.folder or not last.signature:
        return ""
    failing = _common([each.facts.failing for each in held]).split()
    if last.dropped:
        known = {*last.head.split(), *last.dropped}
        failing = [word for at, word in enumerate(failing) if word in known or not at]
    avoid = " ".join(word for word in failing if not has_placeholder(word))
    worked = (e.at for e in reversed(passes) if is_dead_end(e.facts.failing, avoid, instead))
    worked_at = next(worked, 0) if _sessions(held) >= DEAD_END_SESSIONS else 0
    since = [each for each in held if each.facts.failed_at > worked_at]
    return avoid if _sessions(since) >= DEAD_END_SESSIONS else ""


MINER = Miner("fixes", Attempt, remedies.observe, conclude)
