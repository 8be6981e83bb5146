"""Recipes: the commands that work in a project, with the folder, flags and variables they need."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cms.beliefs import lifecycle
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.session import PROMPT_CHARS, Run, Session
from cms.patterns.speech.corrections import corrected_runs
from cms.patterns.steps import Step, work_steps
from cms.patterns.troubles import cause, found_faults
from cms.patterns.wording import purpose_word, quoted, verb
from cms.sync.events import runs_cms
from cms.text import triggers
from cms.text.destructive import is_risky
from cms.text.shapes import ID, NUMBER, TEXT, has_placeholder
from cms.text.strings import one_line
from cms.text.topics import topic_words

DOMAINS = {
    "test": "testing",
    "lint": "code_style",
    "build": "best_practice",
    "run": "best_practice",
    "deploy": "deployment",
    "setup": "prerequisite",
}
# An agent knows these without being told; it does not know a project's own tools and addresses.
COMMON_KNOWLEDGE = frozenset("git gh glab sudo apt apt-get brew".split())
_ONCE_ONLY = frozenset(("init", "clean", "new", "create", "help", "version"))
STRAY_RATIO = 10
RECENT_SESSIONS = 5  # whose wording makes the cues
LABEL_CAP = 90
PROMPT_WORDS = 20
ASKED_COMMANDS = 5
# How much a word says about a command, by where it stands.
IN_PURPOSE = 1.4
IN_DESCRIPTION = 1.0
IN_COMMAND = 0.5
IN_PROMPT = 0.8  # shared among the prompt's words


class Use(NamedTuple):
    folder: str
    core: str
    general: str
    command: str
    purpose: str
    aimed: bool
    found_faults: bool  # it failed by doing its job
    description: str
    turn: str  # the id of the prompt that asked for it, if one did
    asked: list[str]  # that prompt's topics, if it led straight to this command


def observe(session: Session) -> Iterator[Sighting[Use]]:
    found: dict[tuple[str, str, str], Sighting[Use]] = {}
    corrected = corrected_runs(session)
    since_turn: Counter[str] = Counter()
    for run in session.runs:
        steps = work_steps(run)
        for step in steps:
            signal = lifecycle.CORRECTED if run.id in corrected else _signal(step)
            key = (step.folder, step.text, signal)
            if earlier := found.get(key):
                found[key] = earlier._replace(at=run.at, source=run.id, times=earlier.times + 1)
                continue
            if not signal or not _is_reusable(step):
                continue
            turn, asked = _request_for(session, run, since_turn)
            use = Use(
                step.folder,
                " ".join(step.shape.core),
                " ".join(step.shape.general),
                step.text,
                step.purpose,
                step.shape.aimed,
                signal == lifecycle.FAILED_AGAIN and found_faults(step),
                run.description if len(steps) == 1 else "",  # else it describes the whole chain
                turn,
                asked,
            )
            found[key] = Sighting(step.shape.head, run.at, run.id, signal, use)
    return iter(found.values())


def _request_for(session: Session, run: Run, counts: Counter[str]) -> tuple[str, list[str]]:
    """A prompt is about the commands that follow it at once; the rest are the agent's idea."""
    before = bisect_right(session.prompts, run.at, key=lambda prompt: prompt.at)
    edited = bisect_right(session.edits, run.at, key=lambda edit: edit.at)
    if not before:
        return "", []
    prompt = session.prompts[before - 1]
    counts[prompt.id] += 1
    direct = not edited or session.edits[edited - 1].at < prompt.at
    asked = topic_words(prompt.text[:PROMPT_CHARS]) if counts[prompt.id] == 1 else []
    return prompt.id if direct and counts[prompt.id] <= ASKED_COMMANDS else "", asked[:PROMPT_WORDS]


def _signal(step: Step) -> str:
    if step.outcome == "passed":
        return lifecycle.PASS_SIGNALS.get(step.purpose, lifecycle.WORKED)
    if step.outcome == "failed":
        # One test that fails says nothing against the way to run the others.
        return "" if step.shape.aimed else lifecycle.FAILED_AGAIN
    # A server never passes, and a pipe hides how a generator ended. Neither is a check.
    run = step.run
    if step.outcome == "unknown" and step.purpose in ("run", "setup", "other"):
        if run.status == "background" or (run.task and run.status == "interrupted"):
            return lifecycle.SEEN
        if run.status == "ok" and run.outcome != "failed" and run.output and not cause(run.output):
            return lifecycle.SEEN
    return ""


def _is_reusable(step: Step) -> bool:
    return (
        step.repeatable
        and (step.shape.program not in COMMON_KNOWLEDGE or _is_a_release(step))
        and not {"--help", "-h", "--version"}.intersection(step.words)
        and TEXT not in step.shape.general
        and not (runs_cms(step.text) or is_risky(step.text, step.words))
    )


def _is_a_release(step: Step) -> bool:
    return step.shape.program != "git" and (step.purpose == "deploy" or "workflow" in step.words)


def conclude(sightings: list[Sighting[Use]]) -> Iterator[Belief]:
    by_core = defaultdict(list)
    for each in sightings:
        by_core[each.facts.folder, each.facts.core].append(each)
    for (folder, core), evidence in by_core.items():
        # Beside the same command at the root, a rare one only shows where the agent stood.
        stray = folder and len(by_core.get(("", core), ())) > STRAY_RATIO * len(evidence)
        if not stray and (worked := [each for each in evidence if lifecycle.holds(each.signal)]):
            yield _recipe(folder, core, evidence, worked)


def _recipe(
    folder: str, core: str, evidence: list[Sighting[Use]], worked: list[Sighting[Use]]
) -> Belief:
    command = _usual_command(worked)
    purpose, program = worked[-1].facts.purpose, worked[-1].family.partition(" ")[0]
    alike = [each.facts for each in worked if command in (each.facts.command, each.facts.general)]
    descriptions = [use.description for use in alike if use.description]
    label = _label(descriptions, has_placeholder(command))
    name = verb(purpose, command)
    recent = [each.facts for each in worked[-RECENT_SESSIONS:]]
    about = [(purpose_word(purpose, command), IN_PURPOSE)]
    about += _shared(descriptions[-RECENT_SESSIONS:], IN_DESCRIPTION)
    # Without a description, the command's own words are all that there is to go by.
    spelt = " ".join(word for word in command.split() if not has_placeholder(word))
    about.append((f"{spelt} {folder}", IN_COMMAND if descriptions else 1))
    asked = [use.asked for use in recent if len(use.asked) > 1]
    about += [(" ".join(words), IN_PROMPT / len(words) ** 0.5 / len(asked)) for words in asked]
    recurs = _ONCE_ONLY.isdisjoint(worked[-1].family.split())
    cues = [triggers.on_turn(use.turn) for use in recent if use.turn]
    offer = Offer(about, cues + [triggers.BRIEFING] * recurs, command, folder, purpose)
    offer.program, offer.line, offer.when_unproven = program, label, True
    # A name's first part is its verb: `pre-commit` commits nothing.
    names = [word.rpartition("/")[2].partition("-")[0] for word in worked[-1].family.split()]
    offer.doing = " ".join([purpose_word(purpose, command), label.partition(" ")[0], *names])
    text = quoted(command, folder)
    # That a command sets up or starts something says little without what.
    if label and purpose in ("setup", "run", "other"):
        text = f"{label}: {text}"
    elif name:
        text = f"{name} with {text}"
    others = {each.facts.command for each in worked} - {core}
    return Belief(
        "recipe",
        f"{folder}\0{core}",
        DOMAINS.get(purpose, "best_practice"),
        text,
        evidence,
        offer,
        merged=[(worked[0].project, f"{folder}\0{other}") for other in sorted(others)],
        excused=evidence[-1].facts.found_faults,
        listed=recurs and (purpose in DOMAINS or len({each.session for each in worked}) > 1),
    )


def _usual_command(worked: list[Sighting[Use]]) -> str:
    """The spelling of the most sessions, with placeholders where they aimed it differently."""
    uses = {(each.session, each.facts.command): each.facts for each in worked}.values()
    lasting = [use for use in uses if NUMBER not in use.general and ID not in use.general]
    whole = Counter(use.command for use in lasting if not use.aimed)
    if not whole and len({use.command for use in lasting}) == 1:
        return lasting[0].command
    counts = whole or Counter(use.general for use in uses)
    return min(counts, key=lambda command: (-counts[command], len(command), command))


def _label(descriptions: list[str], general: bool) -> str:
    """The usual description. Where sessions differ, the shortest says least about one occasion."""
    counts = Counter(descriptions)
    best = min(counts, key=lambda text: (-counts[text], len(text), text), default="")
    return "" if general and counts[best] < 2 else one_line(best, LABEL_CAP).rstrip(".")


def _shared(texts: list[str], weight: float) -> list[tuple[str, float]]:
    return [(text, weight / len(texts)) for text in texts]


MINER = Miner("recipes", Use, observe, conclude)
