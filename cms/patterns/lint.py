"""Lint habits: the rules that keep firing in files which the agent has edited."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cms.beliefs import lifecycle
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.session import Run, Session
from cms.store.checkouts import is_outside, project_path
from cms.text import triggers
from cms.text.lint_findings import lint_findings
from cms.text.shell import split
from cms.text.vocabulary import TASK_RUNNERS
from cms.text.wrappers import operands, unwrap

_MESSAGE_CHARS = 110
_KEPT_CHARS = 200  # of a message, before its names are taken out
_KEPT_MESSAGES = 3  # of one rule in one session
_BLANK = "…"
_MAX_BLANKS = 2

_LANGUAGES = {
    "go": "Go", "py": "Python", "ts": "TypeScript", "js": "JavaScript", "rs": "Rust", "rb": "Ruby",
    "ex": "Elixir", "sh": "Shell", "bash": "Bash", "md": "Markdown", "css": "CSS", "scss": "SCSS",
    "json": "JSON", "vue": "Vue", "svelte": "Svelte",
}  # fmt: skip

# A word, or a short quotation with the spaces in it.
_TOKEN = r"""`[^`]*+`\S*+|"[^"]{0,40}+"\S*+|'[^']*+'\S*+|\S++"""
_PLAIN_WORD = r"\(?(?:@?[A-Za-z][a-z]*+(?:['/-][a-z]++)*+|[A-Z]{2,5}+|[^\w`'\"]++)\)?"
_ASIDE = r" ?\([^()\d]*+\d[^()]*+\)"  # "(line 12)", "(130 > 100)"
# In quotes these are the language's words, not the names of one occasion.
_KEYWORDS = frozenset(
    "any async await const debugger else except if let None null return self this try var".split()
)
_FORMATTERS = ("prettier/", "gofmt", "gofumpt", "goimports")


class Fired(NamedTuple):
    """One rule in one session."""

    path: str
    rule: str
    messages: list[str]


def observe(session: Session) -> list[Sighting[Fired]]:
    first_edits = {edit.path: edit.at for edit in reversed(session.edits)}
    if not first_edits:
        return []
    names = {path.rpartition("/")[2] for path in first_edits}
    inherited: set[tuple[str, str]] = set()
    sightings: dict[str, Sighting[Fired]] = {}
    for run in session.runs:
        lints = bool(run.step_outcomes) and _lints(run)
        if not lints and not _hook_may_have_failed(run):
            continue
        if not any(map(run.output.__contains__, names)):
            continue
        findings = lint_findings(run.output)
        if not findings or not (lints or _runs_git_hooks(run.command)):
            continue
        paths = {file: _edited(file, run, first_edits) for file in {each.file for each in findings}}
        for file, rule, message in findings:
            path = paths[file]
            if not (language := triggers.language(path)):
                continue
            if run.at < first_edits[path]:  # it was there before the agent touched the file
                inherited.add((path, rule))
            if (path, rule) in inherited:
                continue
            family = f"{language} {rule}"
            first = Sighting(family, run.at, run.id, lifecycle.SEEN, Fired(path, rule, []))
            messages = sightings.setdefault(family, first).facts.messages
            message = " ".join(re.sub(_ASIDE, "", message).split())[:_KEPT_CHARS]
            if message and message not in messages and len(messages) < _KEPT_MESSAGES:
                messages.append(message)
    return list(sightings.values())


def _lints(run: Run) -> bool:
    """A task of any name may lint, as `make check` does. Tests quote all kinds of output."""
    for step, _ in run.steps:
        if step.purpose == "lint":
            return True
        general = step.purpose in ("build", "test", "other") and "test" not in step.text
        if general and unwrap(step.words)[0] in TASK_RUNNERS:
            return True
    return False


def _hook_may_have_failed(run: Run) -> bool:
    command = run.command
    if "git " not in command or (run.status == "ok" and "|" not in command):
        return False
    return "commit" in command or "push" in command


def _runs_git_hooks(command: str) -> bool:
    return any(
        name == "git" and operands(name, words)[:1] in (["commit"], ["push"])
        for name, words in (unwrap(step.words) for step in split(command))
    )


def _edited(file: str, run: Run, edited: Collection[str]) -> str:
    """Which of the edited files a linter means, or ''."""
    file = file.replace("\\", "/")
    for folder in (*(step.folder for step, _ in run.steps if step.folder), ""):
        path = project_path(posixpath.join(folder, file), run.cwd, run.root)
        if path in edited:
            return path
    # A task may run in a package's folder or in a container. A bare name fits too many files.
    if is_outside(path):
        fitting = [each for each in edited if "/" in each and path.endswith(f"/{each}")]
    else:
        tail = posixpath.normpath(file)
        fitting = [each for each in edited if "/" in tail and each.endswith(f"/{tail}")]
    return fitting[0] if len(fitting) == 1 else ""


def conclude(sightings: list[Sighting[Fired]]) -> Iterator[Belief]:
    path, rule, _ = sightings[0].facts
    if rule.startswith(_FORMATTERS):  # their findings are mended by a command, and teach nothing
        return
    ending = triggers.language(path)
    verb = "keeps firing" if len(sightings) > 1 else "fired"
    text = f"{_LANGUAGES.get(ending, f'.{ending}')} lint rule `{rule}` {verb}"
    message = _usual_message([sighting.facts.messages for sighting in sightings])
    yield Belief(
        kind="lint",
        subject=sightings[0].family,
        domain="code_style",
        text=f"{text}: {message}" if message else text,
        evidence=list(sightings),
        offer=Offer(triggers=[triggers.on_language(path)]),
    )


def _usual_message(sessions: list[list[str]]) -> str:
    """The commonest message, with blanks for the words that most sessions do not share."""
    tokenised = [[re.findall(_TOKEN, text) for text in texts] for texts in sessions if texts]
    seen_in = Counter(
        word
        for messages in tokenised
        for word in {_word(token) for tokens in messages for token in tokens}
    )
    shared = {word for word, count in seen_in.items() if 2 * count > len(tokenised)}
    if len(tokenised) == 1:  # nothing to compare with, so names are told by their shape
        shared = {word for word in shared if _is_plain(word) or word.strip("`'\"") in _KEYWORDS}
    shared = {word for word in shared if _may_be_repeated(word)}
    votes = Counter(
        wording
        for messages in tokenised
        for wording in {_wording(tokens, shared) for tokens in messages}
        if wording
    )
    return min(votes, key=lambda text: (-votes[text], text.count(_BLANK), text), default="")


def _word(token: str) -> str:
    return token.rstrip(".,:;") or token


def _is_plain(word: str) -> bool:
    return bool(re.fullmatch(_PLAIN_WORD, word) or re.fullmatch(r"""([`'"])[=!<>&|?]++\1""", word))


def _may_be_repeated(word: str) -> bool:
    is_count = word[0].isdigit() and not word.strip("0123456789.-")
    return word.isprintable() and "://" not in word and not is_count and word.count("`") % 2 == 0


def _wording(tokens: list[str], shared: set[str]) -> str:
    """'' if too little of the message is left to say anything."""
    lost = [word for word in map(_word, tokens) if word not in shared]
    kept = len(tokens) - len(lost)
    if lost and (kept < 3 or 2 * sum(map(_is_plain, lost)) > kept):
        return ""
    text = ""
    for token in tokens:
        word = _word(token)
        fits = len(text) + len(token) + 3 < _MESSAGE_CHARS
        if word in shared and not fits:
            text += "" if text.endswith(_BLANK) else f" {_BLANK}"
            break
        if word in shared:
            text += f" {token}"
        elif not text.endswith(_BLANK):
            text += f" {_BLANK}"
    text = text.strip().rstrip(".,:;")
    statement, colon, details = text.partition(": ")
    if colon and _BLANK in details and statement.count(" ") >= 3:
        text = statement
    if text.count(_BLANK) > _MAX_BLANKS:
        return ""
    return text + '"' * (text.count('"') % 2)


MINER = Miner("lint", Fired, observe, conclude)
