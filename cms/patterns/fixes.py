"""Fixes, prerequisites and dead ends: what one program's failures and their remedies teach."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from cms.beliefs import lifecycle
from cms.patterns import remedies
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.remedies import EDIT, FIRST, INSTEAD, PASSES, RETRY, UNSOLVED, Attempt
from cms.patterns.wording import purpose_word, quoted
from cms.text import triggers
from cms.text.dead_ends import is_dead_end
from cms.text.shapes import has_placeholder

NEEDS_A_PERSON = "it destroys something or bypasses a check"
MAX_SIGNATURES = 6
DEAD_END_SESSIONS = 2

Evidence = list[Sighting[Attempt]]


def conclude(sightings: Evidence) -> Iterator[Belief]:
    groups: dict[tuple[str, str], Evidence] = defaultdict(list)
    for each in sightings:
        groups[each.facts.how, each.facts.key].append(each)
    passes = groups.pop((PASSES, ""), [])
    beliefs = []
    for (how, _), evidence in groups.items():
        if how == UNSOLVED:
            head = evidence[0].facts.head
            passed_at = max((each.at for each in passes if each.facts.head == head), default=0)
            evidence = [each for each in evidence if each.at > passed_at]
        held = [each for each in evidence if lifecycle.holds(each.signal)]
        # One session's trouble, or one of several changes, may be chance.
        enough = 2 if how in (UNSOLVED, RETRY) or not any(e.facts.sure for e in held) else 1
        if _sessions(held) >= enough:
            beliefs.append((_belief(evidence, held, passes), held))
    for belief, held in beliefs:
        belief.superseded_by = _better_rival(held, beliefs)
        yield belief


def _sessions(evidence: Evidence) -> int:
    return len({each.session for each in evidence})


def _better_rival(held: Evidence, beliefs: list[tuple[Belief, Evidence]]) -> Belief | None:
    """A remedy for the same errors that held in more sessions. Any remedy beats none."""
    errors = {each.facts.signature for each in held}
    unsolved = held[0].facts.how == UNSOLVED
    rivals = [
        (_sessions(theirs), theirs[-1].at, rival.subject, rival)
        for rival, theirs in beliefs
        if theirs[0].facts.how != UNSOLVED
        and not rival.quarantine
        and (unsolved or _sessions(theirs) > _sessions(held))
        and "" not in errors
        and errors <= {each.facts.signature for each in theirs}
    ]
    return max(rivals, key=lambda rival: rival[:3])[3] if rivals else None


def _belief(evidence: Evidence, held: Evidence, passes: Evidence) -> Belief:
    last, program = held[-1].facts, held[-1].family
    failing = _common([each.facts.failing for each in held if each.facts.head == last.head])
    if last.how != INSTEAD and (program == "git" or has_placeholder(failing) or len(failing) > 60):
        failing = last.head
    error = Counter(each.facts.error for each in held).most_common(1)[0][0]
    fails = f"{quoted(failing)} fails" + (f' with "{error}"' if error else "")
    # As the hook will see it written: `docker-compose` also stands for `docker compose`.
    written = program if program in last.failing else triggers.program_of(" ".join(last.failing))
    offer = Offer(purpose=last.purpose, folder=last.folder, program=written)
    domain = "error_fix"
    if last.how == INSTEAD:
        offer.command = _common([each.facts.remedy for each in held])
        offer.line = f"use {quoted(offer.command, last.folder)}"
        text = f"{fails}; {offer.line}"
        offer.avoid = _dead_end(held, offer.command, passes)
        domain = "known_issue" if offer.avoid and program not in offer.command.split() else domain
    elif last.how == FIRST:
        commands = Counter(" ".join(each.facts.remedy) for each in held)
        offer.command = min(commands, key=lambda text: (-commands[text], len(text), text))
        offer.line = f"run {quoted(offer.command, last.folder)} first"
        text = f"If {fails}, {offer.line}"
        # Installing or removing what the error names mends it for good; the rest recur.
        names_it = set(offer.command.lower().split()[2:]) & set(last.signature.split())
        domain = domain if names_it or last.risky else "prerequisite"
    elif last.how == EDIT:
        path, change = last.remedy
        offer.files = {path: 1}
        offer.line = f"an edit of {path} fixed it" + (f" ({quoted(change)})" if change else "")
        text = f"When {fails.replace(' fails', ' failed', 1)}, {offer.line}"
    elif last.how == RETRY:
        offer.line = "it has passed on an unchanged retry"
        domain, text = (
            "known_issue",
            f"{fails.replace(' fails', ' sometimes fails', 1)}; {offer.line}",
        )
    else:
        offer.line = "nothing that was tried made it pass"
        domain, text = "known_issue", f"{fails}, and {offer.line}"
    signatures = dict.fromkeys(each.facts.signature for each in reversed(held))
    offer.triggers = [triggers.on_error(each) for each in signatures if each][:MAX_SIGNATURES]
    offer.triggers.append(triggers.on_run(program))
    offer.when_unproven = True
    if last.how in (INSTEAD, FIRST, UNSOLVED):  # these can be heeded before the failure
        offer.triggers.append(triggers.BRIEFING)
        offer.doing = f"{purpose_word(last.purpose, failing)} {last.head}"
        offer.about = [(offer.doing, 1.2), (last.description, 0.7)]
    risky = any(each.facts.risky for each in held)
    subject = f"{program} {last.how} {last.key}"
    return Belief("fix", subject, domain, text, evidence, offer, quarantine=NEEDS_A_PERSON * risky)


def _common(commands: list[Sequence[str]]) -> str:
    """The latest, without the words that any of the others lacks."""
    return " ".join(word for word in commands[-1] if all(word in other for other in commands))


def _dead_end(held: Evidence, instead: str, passes: Evidence) -> str:
    """The words by which to know the failing form, if it has not worked since it kept failing."""
    last = held[-1].facts
    if held[-1].family == "git" or last.folder:  # these depend on the moment or the place
        return ""
    failing = _common([each.facts.failing for each in held]).split()
    if last.dropped:
        known = {*last.head.split(), *last.dropped}
        failing = [word for at, word in enumerate(failing) if word in known or not at]
    avoid = " ".join(word for word in failing if not has_placeholder(word))
    worked = (each.at for each in passes if is_dead_end(each.facts.failing, avoid, instead))
    worked_at = max(worked, default=0)
    since = [each for each in held if each.facts.failed_at > worked_at]
    return avoid if _sessions(since) >= DEAD_END_SESSIONS else ""


MINER = Miner("fixes", Attempt, remedies.observe, conclude)
