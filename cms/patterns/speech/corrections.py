"""The rules that a user gave in a session, each with the commands that it objects to."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cms.patterns.session import Run, Said, Session
from cms.patterns.speech.choices import is_for_now
from cms.patterns.speech.claims import terms
from cms.patterns.speech.domains import domain_of
from cms.patterns.speech.reasons import REASON_CHARS, read_reason, sets_task
from cms.patterns.speech.rule_wording import Rule, may_hold_rule, names_a_tool, read_rule
from cms.patterns.speech.sentences import own_sentences, said_before, user_turns
from cms.patterns.speech.tools import rivals
from cms.text.shell import split

_RECENT_RUNS = 3  # how far back a correction can reach
_STOPPED = ("denied", "interrupted")
_SCAFFOLDING = ("cd", "echo", "export", "set", "sleep")
_ENDING_CHARS = 12  # enough of a rule's words to find its sentence
_LASTING = re.compile(
    r"\b(?:always|never|ever|from (?:now|here) on|going forward|future|every time|at all times"
    r"|remember|this (?:project|repo|codebase))\b"
)
_REFUSAL = re.compile(
    r"(?:no\W+)?(?:please )?(?:never|don'?t|do not) (?:ever )?(?:run|do|use) (?:that|this|it)\b"
)


class Objection(NamedTuple):
    run: Run
    step: tuple[str, ...]  # the words of the command at fault


class Correction(NamedTuple):
    said: Said
    rule: Rule
    objections: list[Objection]  # oldest first
    answered: tuple[str, ...]  # the words of a stopped command, if the rule leans on it


@lru_cache(maxsize=1)  # the recipes ask too
def corrections(session: Session) -> list[Correction]:
    return list(_corrections(session))


def _corrections(session: Session) -> Iterator[Correction]:
    since = 0  # when the user had last spoken
    for said in user_turns(session):
        runs = _runs_between(session, since, said)
        since = said.at
        stopped = _stopped_run(session, said, runs)
        reason = _reason(said, stopped) if stopped else None
        if sentences := own_sentences(said, may_hold_rule):
            for rule in _rules(sentences, bool(stopped) or _objects(session, said)):
                if said.kind == "answer" and not _is_typed_answer(said, rule):
                    continue
                objections = [each for run in runs for each in _objections(rule, run)]
                answered: tuple[str, ...] = ()
                if reason and _overlap(rule, reason.rule):
                    answered, reason = () if rule.standing else reason.answered, None
                yield Correction(said, _within_its_task(rule, said), objections, answered)
        if reason:
            yield reason


def _reason(said: Said, run: Run) -> Correction | None:
    if len(said.text) > REASON_CHARS:
        return None
    steps = [s.words for s in split(run.command) if s.words and s.words[0] not in _SCAFFOLDING]
    if not steps:
        return None
    command = " ".join(word for step in steps for word in _plain_words(step))
    for sentence in own_sentences(said):
        if rule := read_reason(sentence, command, said.kind == "denial"):
            named = set(terms(rule.words).split())
            step = max(steps, key=lambda step: len(named.intersection(_plain_words(step))))
            return Correction(said, rule, [], step)
        if sets_task(sentence):  # what follows is about that task
            break
    return None


def _overlap(one: Rule, other: Rule) -> bool:
    """Whether they were read from the same words."""
    ours, theirs = (set(terms(rule.words).split()) for rule in (one, other))
    return ours <= theirs or theirs <= ours


def _within_its_task(rule: Rule, said: Said) -> Rule:
    """Beside a task, a rule limits that task, unless it says otherwise or corrects a tool."""
    if not rule.standing or (rule.choice and any(map(names_a_tool, rule.choice[:2]))):
        return rule
    sentences = own_sentences(said)
    own = [each for each in sentences if rule.words[-_ENDING_CHARS:] in each]
    if not own or any(_LASTING.search(each.lower()) for each in own):
        return rule
    return rule._replace(standing=not any(map(sets_task, sentences)))


def corrected_runs(session: Session) -> set[str]:
    """The ids of the runs that the user plainly objected to."""
    if session.scripted or not session.runs:
        return set()
    found = {each.run.id for correction in corrections(session) for each in correction.objections}
    if any(run.status == "denied" for run in session.runs):
        found.update(_refused(session))
    return found


def _refused(session: Session) -> Iterator[str]:
    """A bare "don't run that" makes no rule, yet it rules out the denied command."""
    since = 0
    for said in user_turns(session):
        reason = said.text[:200].lower() if said.kind == "denial" else ""
        if _REFUSAL.match(reason) and not is_for_now(reason):
            runs = _runs_between(session, since, said)
            yield from (run.id for run in runs[-1:] if run.status == "denied")
        since = said.at


def _rules(sentences: list[str], objecting: bool) -> list[Rule]:
    rules: list[Rule] = []
    previous = None
    for sentence in sentences:
        rule = read_rule(sentence, objecting)
        if rule and previous and (joined := _joined(previous, rule)):
            rules[-1] = joined
        elif rule:
            rules.append(rule)
        previous = rule
    return rules


def _joined(first: Rule, second: Rule) -> Rule | None:
    """One rule of "Don't use npm. Use pnpm.", in either order."""
    if not first.choice or not second.choice:
        return None
    ban, wish = sorted((first.choice, second.choice), key=lambda choice: bool(choice.chosen))
    if ban.chosen or wish.rejected or ban.rejected not in rivals(wish.chosen):
        return None
    choice = wish._replace(rejected=ban.rejected, scope=f"{wish.scope} {ban.scope}")
    return Rule(f"{first.words}. {second.words}", choice.parts, True, choice)


def _is_typed_answer(said: Said, rule: Rule) -> bool:
    """Most answers are labels that the agent offered, such as "Always create a version"."""
    if "(Recommended" in said.text or not rule.standing:
        return False
    return not rule.words[0].isupper() or domain_of(rule.words) not in ("reminder", "architecture")


def _objects(session: Session, said: Said) -> bool:
    """Whether the user had just denied a call, interrupted the agent or told it no."""
    if said.text[:5].lower().startswith(("no.", "no!", "nope", "stop.", "stop!")):
        return True
    before = said_before(session, said)
    return said.kind == "denial" or (before is not None and before.kind == "interruption")


def _stopped_run(session: Session, said: Said, runs: list[Run]) -> Run | None:
    """The command that these words answer. Calls made together with a denied one are cancelled."""
    made = [run for run in runs if run.status != "cancelled"]
    if not made or said.kind == "answer":
        return None
    last = made[-1]
    if last.status in _STOPPED:
        return last
    # A quick command is over before the key is pressed.
    stop = said_before(session, said)
    if stop is None or stop.kind != "interruption":
        return None
    latest = (said_before(session, stop), *session.edits, *session.reads)
    return None if any(each and last.at < each.at < stop.at for each in latest) else last


def _runs_between(session: Session, since: int, said: Said) -> list[Run]:
    end = bisect_left(session.runs, said.at, key=lambda run: run.at)
    recent = session.runs[max(end - _RECENT_RUNS, 0) : end]
    return [run for run in recent if run.at > since and run.agent == said.agent]


def _objections(rule: Rule, run: Run) -> list[Objection]:
    steps = [step.words for step in split(run.command) if step.words]
    faulty = [step for step in steps if _rules_out(rule, step)]
    chosen = rule.choice.chosen if rule.choice else ""
    if not faulty and run.status == "denied" and len(run.steps) <= 1 and names_a_tool(chosen):
        # "Use X" in answer to a command that does without X, though no table relates the two.
        wanted = set(rule.parts[0].split())
        if not wanted <= set(terms(run.command).split()):
            faulty = [step for step in steps if step[0] != "cd"]
    return [Objection(run, step) for step in faulty[:1]]


def _plain_words(step: tuple[str, ...]) -> list[str]:
    """Arguments with spaces are messages and patterns, which may mention anything."""
    return [word for word in step[:12] if " " not in word]


def _rules_out(rule: Rule, step: tuple[str, ...]) -> bool:
    used = terms(" ".join(_plain_words(step))).split()
    wanted, unwanted, scope = (set(part.split()) for part in rule.parts)
    if not used or (wanted and wanted <= set(used)):
        return False
    if not rule.choice:
        return len(unwanted) > 1 and unwanted <= set(used)
    if scope and not wanted and scope.isdisjoint(used):
        return False
    if unwanted:
        leads = used[0] in unwanted or step[1:2] == ("-m",) or "--" in rule.choice.rejected
        return leads and unwanted <= set(used)
    return used[0] in rivals(rule.choice.chosen.strip("`").partition(" ")[0])
