"""What the agent concluded. Wording alone proves little, so these start in quarantine."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, zip_longest

from cms.beliefs import lifecycle
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.session import Said, Session
from cms.patterns.speech.domains import domain_of
from cms.patterns.speech.grouping import Group, grouped
from cms.patterns.speech.remarks import Remark, read_remarks

_PER_SESSION = 6
_KINDS = ("reply", "thinking")
_RECENT_RUNS = 3
_ECHO_CHARS = 40  # a statement that ends as an earlier text does was copied from it
_TESTED_BY_WORK = ("cause", "decision")


def observe(session: Session) -> Iterator[Sighting[Remark]]:
    for said, remark in islice(_remarks(session), _PER_SESSION):
        yield Sighting(remark.form, said.at, said.id, lifecycle.AGENT_SAID, remark)
        if remark.form in _TESTED_BY_WORK and (signal := _outcome(session, said)):
            yield Sighting(remark.form, said.at, said.id, signal, remark)


def _remarks(session: Session) -> Iterator[tuple[Said, Remark]]:
    spoken = _worth_reading(session)
    seen = set()
    for place, remark in read_remarks([said.text for said in spoken]):
        key = remark.terms, remark.negated
        if key not in seen and not _is_echo(session, spoken[place], remark):
            yield spoken[place], remark
        seen.add(key)


def _worth_reading(session: Session) -> list[Said]:
    """Long thinking, which is stored packed, tries ideas out. Only what led to an edit counts."""
    spoken = [said for said in session.said if said.kind in _KINDS and not said.agent]
    thoughts = [said for said in spoken if said.kind == "thinking"]
    idle = {
        thought.id
        for thought, following in zip_longest(thoughts, thoughts[1:])
        if isinstance(thought.stored_text, bytes)
        and not _edited(session, thought.at, following.at if following else None)
    }
    return [said for said in spoken if said.id not in idle] if idle else spoken


def _edited(session: Session, start: int, end: int | None) -> list[str]:
    first = bisect_left(session.edits, start, key=lambda edit: edit.at)
    last = None if end is None else bisect_left(session.edits, end, key=lambda edit: edit.at)
    return [edit.path for edit in session.edits[first:last]]


def _is_echo(session: Session, said: Said, remark: Remark) -> bool:
    ending = remark.words.partition(" ")[2][-_ECHO_CHARS:]
    end = bisect_left(session.runs, said.at, key=lambda run: run.at)
    if any(ending in run.output for run in session.runs[max(end - _RECENT_RUNS, 0) : end]):
        return True
    given = (each for each in session.said if each.kind in ("prompt", "plan", "denial"))
    return any(each.at < said.at and ending in each.text for each in given)


def _outcome(session: Session, said: Said) -> str:
    """What became of the edits made on the strength of it, before the user spoke again."""
    prompts = (each.at for each in session.said if each.kind == "prompt" and each.at > said.at)
    files = _edited(session, said.at, next(prompts, None))
    signal = session.sequel(said.at, files) if files else ""
    return "" if signal == lifecycle.BUILD_OK else signal  # a wrong diagnosis compiles too


def conclude(sightings: list[Sighting[Remark]]) -> list[Belief]:
    groups = grouped(sightings, lambda r: ("", r.terms, "") if r.negated else (r.terms, "", ""))
    beliefs = {group: _belief(group) for group in groups}
    ranks = {group: (_support(group), group.latest) for group in groups}
    for group, belief in beliefs.items():
        strongest = max((group, *group.opponents), key=ranks.__getitem__)
        belief.superseded_by = None if strongest is group else beliefs[strongest]
    return list(beliefs.values())


def _support(group: Group[Remark]) -> float:
    signals: dict[int, list[str]] = {}
    for sighting in group.sightings:
        signals.setdefault(sighting.session, []).append(sighting.signal)
    return lifecycle.confidence([lifecycle.vote(each) for each in signals.values()])


def _belief(group: Group[Remark]) -> Belief:
    sightings = group.sightings
    remark = sightings[-1].facts
    if remark.form in ("cause", "warning"):
        domain = "known_issue"
    else:
        domain = domain_of(
            remark.words, "best_practice" if remark.form == "rule" else "architecture"
        )
    text = f'The agent noted: "{remark.words}"'
    offer = Offer(about=[(remark.words, 1.0)])
    merged = [(project, f"{remark.form} {subject}") for project, subject in group.merged]
    subject = f"{remark.form} {group.subject}"
    return Belief("statement", subject, domain, text, sightings, offer, merged=merged)


MINER = Miner("statements", Remark, observe, conclude)
