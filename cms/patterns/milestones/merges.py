"""A branch or a pull request that was merged."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cms.patterns.milestones.commands import (
    MAX_AT_ONCE,
    NAME,
    REQUESTS,
    Command,
    Milestone,
    commands,
    plain_title,
)
from cms.patterns.session import Session

_DEFAULT_BRANCHES = ("main", "master", "trunk")
_NOT_MERGED = (
    r"(?m)^(?:GraphQL: |X |unknown (?:shorthand )?flag|no (?:open )?pull requests? found)"
    r"|already merged|merge queue|automatically merged|[Ww]ill auto-merge|[Ww]ill merge when"
)
# gh tidies up only after it has merged, and fails to when a worktree holds the branch.
_TIDYING_FAILED = (
    r"failed to delete (?:local|remote) branch"
    r"|failed to run git: fatal: '[^'\n]{1,80}' is already (?:used by worktree|checked out)"
)


class _Request(NamedTuple):
    number: str
    branch: str
    title: str = ""


def merges(command: Command, session: Session) -> Iterator[Milestone]:
    if command.program == "git" and command.operands[:1] == ["merge"]:
        yield from _branch_merge(command)
    elif _is_request(command, "merge") and _request_was_merged(command):
        yield from _request_merge(command, session)


def _branch_merge(command: Command) -> Iterator[Milestone]:
    topics = [name for name in command.operands[1:] if _topic(name)]
    if not topics or command.branch not in _DEFAULT_BRANCHES:
        return
    output = command.run.output
    if "Already up" in output and "Merge made by" not in output and "Fast-forward" not in output:
        return
    if command.has("--squash", "--no-commit"):
        commits = any(words[:2] == ("git", "commit") for words in command.later)
        merged = commits and command.passed
    else:
        # A pull, or another merge, reports in the same words.
        alone = sum("merge" in step.words or "pull" in step.words for step in command.steps) == 1
        reported = alone and re.search(r"(?m)^(?:Merge made by the |Fast-forward$)", output)
        merged = bool(reported) or command.passed
    if merged:
        names = ", ".join(topics[:MAX_AT_ONCE]) + (" and more" if topics[MAX_AT_ONCE:] else "")
        yield Milestone(names, f"Merged {names} into {command.branch}")


def _topic(branch: str) -> str:
    """'' for a variable, and for the likes of `origin/main`, whose merging only catches up."""
    catches_up = branch.split("/", 1)[-1] in _DEFAULT_BRANCHES or branch.endswith("HEAD")
    return branch if re.fullmatch(NAME, branch) and not catches_up else ""


def _is_request(command: Command, verb: str) -> bool:
    kind = REQUESTS.get(command.program)
    return kind is not None and command.operands[:2] == [kind[0], verb]


def _request_was_merged(command: Command) -> bool:
    output = command.run.output
    if re.search(_NOT_MERGED, output):
        return False
    if command.passed:
        return True
    if command.steps[command.index].inside or sum("merge" in s.words for s in command.steps) > 1:
        return False
    if any(words[:3] == ("gh", "pr", "view") for words in command.later) and "MERGED" in output:
        return True
    return bool(re.search(rf"(?m)^✓ (?:Merged|\w++ and merged)\b|{_TIDYING_FAILED}", output))


def _request_merge(command: Command, session: Session) -> Iterator[Milestone]:
    _, noun, sign = REQUESTS[command.program]
    target = command.operands[2] if command.operands[2:] else command.branch
    numbered = re.fullmatch(r"(?:[#!]|\S+/(?:pull|merge_requests)/)?(\d{1,9})/?", target[:300])
    request = _Request(numbered[1], "") if numbered else _Request("", _topic(target))
    if not request.number and not request.branch:
        return
    number, branch, title = _as_opened(request, session, command.run.at)
    name = f"{noun} {sign}{number}" if number else f"a {noun}"
    text = f"Merged {name} ({branch})" if branch else f"Merged {name}"
    yield Milestone(number or branch, text, title or plain_title(command.value("--subject", "-t")))


def _as_opened(request: _Request, session: Session, until: int) -> _Request:
    """With what the session shows of it, if that is where it was opened."""
    for run in reversed(session.runs):
        if run.at > until or "r create" not in run.command or "already exists" in run.output:
            continue
        numbers = set(re.findall(r"/(?:pull|merge_requests)/(\d{1,9})\b", run.output))
        if len(numbers) != 1 or (request.number and request.number not in numbers):
            continue
        creating = [command for command in commands(run) if _is_request(command, "create")]
        if len(creating) == 1:
            branch = creating[0].value("--head", "-H", "--source-branch") or creating[0].branch
            if request.number or branch == request.branch:
                title = plain_title(creating[0].value("--title", "-t"))
                return _Request(numbers.pop(), _topic(branch), title)
    return request
