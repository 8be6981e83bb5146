"""Places: the files that a request led to, that change most, and that change together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from cms import clock
from cms.beliefs import lifecycle
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.session import Session
from cms.text import triggers
from cms.text.topics import subject_words
from cms.text.words import words

HISTORY = "history"  # the family that has each session's changes; every turn has its own
TURN_FILES = 12
TURN_TOPICS = 30
SESSION_FILES = 30
READ_SHARE = 0.4  # a file that was only read counts for this much of a changed one
IN_FILE_NAME = 0.7
RECENT_SESSIONS = 200
HALF_LIFE_SESSIONS = 12
BUSY_FILES = 40
FOCUSED_FILES = 10
GROUP_FILES = 5
FILES_PER_LEAD = 3
TOPIC_LIFT = 4  # how much likelier a topic must make a change of the file
TOGETHER_SESSIONS = 3
TOGETHER_SHARE = 0.75  # of the sessions that changed either


class Visit(NamedTuple):
    changed: list[str]  # most edited first
    read: list[str]
    topics: list[str]
    leads: Sequence[list[str]] = ()  # of a whole session: each topic, then the files it led to


def observe(session: Session) -> Iterator[Sighting[Visit]]:
    edits = [edit for edit in session.edits if _is_the_projects(edit.path)]
    changed: dict[str, Counter[str]] = defaultdict(Counter)
    read: dict[str, Counter[str]] = defaultdict(Counter)
    for touches, by_turn in ((edits, changed), (session.reads, read)):
        for touch in touches:
            # A subagent's survey of the code says little about where the answer lies.
            if (turn := session.turn_at(touch.at)) and (by_turn is changed or not touch.agent):
                by_turn[turn.id][touch.path] += 1
    ran = {turn.id for run in session.runs if run.steps and (turn := session.turn_at(run.at))}
    leads: dict[str, list[str]] = {}
    for turn in session.turns:
        mine = _most(changed[turn.id], TURN_FILES)
        seen = [path for path in _most(read[turn.id], TURN_FILES) if path not in mine]
        seen = list(filter(_is_the_projects, seen))[: TURN_FILES - len(mine)]
        if mine and len(turn.topics) <= TURN_TOPICS:
            for topic in turn.topics:
                leads.setdefault(topic, [topic, *mine[:FILES_PER_LEAD]])
        if (mine or seen or turn.id in ran) and turn.topics:
            visit = Visit(mine, seen, turn.topics[:TURN_TOPICS])
            yield Sighting(turn.id, turn.at, turn.id, lifecycle.SEEN, visit)
    if edits:
        files = _most(Counter(edit.path for edit in edits), SESSION_FILES)
        whole = Visit(files, [], [], list(leads.values()))
        signal = session.sequel(edits[0].at) or lifecycle.SEEN
        yield Sighting(HISTORY, edits[-1].at, edits[-1].id, signal, whole)


def _is_the_projects(path: str) -> bool:
    return not path.startswith((".claude/plans/", ".git/")) and "node_modules/" not in path


def _most(counts: Counter[str], limit: int) -> list[str]:
    return [path for path, _ in counts.most_common(limit)]


def conclude(sightings: list[Sighting[Visit]]) -> Iterator[Belief]:
    if sightings[0].family != HISTORY:
        yield _turn(sightings)
        return
    recent = sightings[-RECENT_SESSIONS:]
    yield _busy_files(recent)
    yield from _companions(recent)
    yield from _topics(recent)


def _turn(sightings: list[Sighting[Visit]]) -> Belief:
    visit = sightings[0].facts
    names = " ".join(path.rpartition("/")[2].partition(".")[0] for path in visit.changed)
    offer = Offer(
        [(" ".join(visit.topics), 1.0), (" ".join(subject_words(names)), IN_FILE_NAME)],
        [triggers.edited_in_turn(path) for path in visit.changed],
        files=dict.fromkeys(visit.changed, 1.0) | dict.fromkeys(visit.read, READ_SHARE),
        when_unproven=True,
    )
    return Belief("turn", sightings[0].family, "architecture", "", sightings, offer, listed=False)


def _busy_files(sessions: list[Sighting[Visit]]) -> Belief:
    """Each file with the share of sessions that changed it, the newer counting for more."""
    weights: dict[str, float] = defaultdict(float)
    total = 2.0  # so that one session of one is no certainty
    for age, each in enumerate(reversed(sessions)):
        weight = 0.5 ** (age / HALF_LIFE_SESSIONS)
        total += weight
        for path in each.facts.changed:
            weights[path] += weight
    busiest = sorted(weights, key=weights.__getitem__, reverse=True)[:BUSY_FILES]
    shares = {path: round(weights[path] / total, 3) for path in busiest}
    offer = Offer(triggers=[triggers.BUSY_FILES], files=shares, when_unproven=True)
    return Belief("files", HISTORY, "architecture", "", sessions, offer, listed=False)


def _companions(sessions: list[Sighting[Visit]]) -> Iterator[Belief]:
    counts = Counter(path for each in sessions for path in each.facts.changed)
    together = defaultdict(list)
    for each in sessions:
        if len(each.facts.changed) > FOCUSED_FILES:  # a sweep changes everything together
            continue
        often = sorted(path for path in each.facts.changed if counts[path] >= TOGETHER_SESSIONS)
        for pair in combinations(often, 2):
            together[pair].append(each)
    groups: dict[tuple[str, ...], set[str]] = defaultdict(set)  # by the sessions that show them
    for (one, other), evidence in together.items():
        either = counts[one] + counts[other] - len(evidence)
        close = len(evidence) >= max(TOGETHER_SESSIONS, TOGETHER_SHARE * either)
        if close and not _are_namesakes(one, other):
            groups[tuple(each.source for each in evidence)].update((one, other))
    for sources, group in groups.items():
        paths = sorted(group)[:GROUP_FILES]
        offer = Offer(triggers=list(map(triggers.on_edit, paths)), files=dict.fromkeys(paths, 1.0))
        text = f"{', '.join(paths[:-1])} and {paths[-1]} usually change together"
        evidence = [each for each in sessions if each.source in sources]
        yield Belief("place", " ".join(paths), "architecture", text, evidence, offer)


def _topics(sessions: list[Sighting[Visit]]) -> Iterator[Belief]:
    """The words that lead to one file nearly whenever they are used."""
    counts = Counter(path for each in sessions for path in each.facts.changed)
    used = Counter(lead[0] for each in sessions for lead in each.facts.leads)
    led = defaultdict(list)
    for each in sessions:
        for topic, *paths in each.facts.leads:
            for path in paths if used[topic] >= TOGETHER_SESSIONS else ():
                led[path, topic].append(each)
    by_file: dict[str, dict[str, list[Sighting[Visit]]]] = defaultdict(dict)
    for (path, topic), evidence in led.items():
        share = len(evidence) / used[topic]
        usual = TOPIC_LIFT * (counts[path] - len(evidence)) / len(sessions)
        leads = len(evidence) >= TOGETHER_SESSIONS and share >= max(TOGETHER_SHARE, usual)
        lasts = evidence[-1].at - evidence[0].at >= clock.DAY  # else it was one task
        if leads and lasts and topic not in path.lower():  # else the name says as much
            by_file[path][topic] = evidence
    for path, found in by_file.items():
        best = sorted(found, key=lambda topic: -len(found[topic]))[:3]
        text = f'Requests about "{" ".join(best)}" lead to changes in {path}'
        yield Belief("place", path, "architecture", text, found[best[0]])


def _are_namesakes(one: str, other: str) -> bool:
    """Every agent knows that a file's test, or its header, changes with it."""
    first, second = (
        set(words(path.rpartition("/")[2].rpartition(".")[0])) - {"test", "tests", "spec"}
        for path in (one, other)
    )
    return first == second


MINER = Miner("places", Visit, observe, conclude)
