"""Milestones: the merges and releases that demonstrably succeeded."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cms.beliefs import lifecycle
from cms.patterns.miner import Belief, Miner, Offer, Sighting
from cms.patterns.session import Run, Session
from cms.store.checkouts import is_outside, project_path
from cms.text import triggers
from cms.text.shell import Step, split
from cms.text.vocabulary import TASK_RUNNERS
from cms.text.wrappers import unwrap

_MERGES, _RELEASES = "merges", "releases"
_TITLE_CHARS = 80
_MAX_AT_ONCE = 3  # more new tags than this in one push are a history being copied

_DEFAULT_BRANCHES = ("main", "master", "trunk")
_REQUESTS = {"gh": ("pr", "pull request", "#"), "glab": ("mr", "merge request", "!")}
_PUBLISHERS = {
    **dict.fromkeys("npm pnpm yarn bun cargo uv poetry pdm hatch flit rye".split(), "publish"),
    **dict.fromkeys("deno jsr vsce dart flutter maturin".split(), "publish"),
    **{"twine": "upload", "gem": "push", "mix": "hex.publish"},
}
_REHEARSING = frozenset(
    "--help -h --dry-run --auto --disable-auto --auto-merge --when-pipeline-succeeds "
    "--abort --quit --continue --draft".split()
)
# Any other option makes `git tag` list, verify or delete.
_MAKING_A_TAG = (
    "-a -s -u -f -m -F -am -sm -fa -af --annotate --sign --force --message --file".split()
)
# Options that take the next word, by program or by subcommand.
_VALUED = {
    name: frozenset(options.split())
    for name, options in {
        "git": "-C -c -m --message -F --file -X --strategy-option --strategy -u --local-user -b -B",
        "git merge": "-s",
        "gh": "-R --repo -t --title --subject -b --body -F --body-file --notes-file -n --notes -A "
        "--author-email --match-head-commit --target --notes-start-tag -H --head -B --base",
        "glab": "-R --repo -m --message --squash-message --sha -t --title -n --name -N --notes -F "
        "--notes-file --ref --source-branch",
        "npm": "-w --workspace --prefix",
        "pnpm": "-F --filter -C --dir",
    }.items()
}

_NAME = r"[\w@][\w@./+-]{0,79}"
_VERSION = r"\d{1,9}(?:\.\d{1,9}){1,3}(?:[-+.]?[A-Za-z\d][\w.+-]{0,30})?"
_VERSION_TAG = rf"(?:[\w@./-]{{1,40}}[@/-])?v?{_VERSION}|v\d{{1,4}}"
_PACKAGE = r"(@?\w[\w./-]{0,60}?)"
_RELEASING = r"[ :.](?:publish|release)(?![\w./])"
# Lines that are printed only once a registry has taken the package.
_PUBLISHED = (
    rf"(?m)^\+ {_PACKAGE}@({_VERSION})$",
    rf"(?m)^ {{0,12}}(?:Published|Uploaded) {_PACKAGE} v({_VERSION}) (?:at|to) registry",
    rf"(?m)^https://pypi\.org/project/{_PACKAGE}/({_VERSION})/$",
    rf"(?m)^Successfully registered gem: {_PACKAGE} \(({_VERSION})\)",
)
_UPLOADING = (
    rf"(?m)^ {{0,12}}(?:- )?(?:Uploading|Publishing) {_PACKAGE}(?:-| v| \()({_VERSION}?)"
    r"(?:-py|-cp|\.tar|[ )]|$)"
)
_NOT_PUBLISHED = r"dry[-_ ]run|no new packages|already exist|test\.?pypi|//localhost|//127\.0\.0\.1"
_NOT_MERGED = (
    r"(?m)^(?:GraphQL: |X |unknown (?:shorthand )?flag|no (?:open )?pull requests? found)"
    r"|already merged|merge queue|automatically merged|[Ww]ill auto-merge|[Ww]ill merge when"
)
# gh tidies up only after it has merged, and fails to when a worktree holds the branch.
_TIDYING_FAILED = (
    r"failed to delete (?:local|remote) branch"
    r"|failed to run git: fatal: '[^'\n]{1,80}' is already (?:used by worktree|checked out)"
)


class Milestone(NamedTuple):
    subject: str
    text: str
    title: str = ""


class _Request(NamedTuple):
    number: str
    branch: str
    title: str = ""


@dataclass
class _Command:
    """One step of a run, without its wrappers."""

    run: Run
    steps: list[Step]
    index: int
    branch: str
    program: str
    words: tuple[str, ...]

    @cached_property
    def operands(self) -> list[str]:
        found: list[str] = []
        words = iter(self.words[1:])
        for word in words:
            if word == "-" or not word.startswith("-"):
                found.append(word)
            elif any(
                word in _VALUED.get(name, ())
                for name in (self.program, " ".join([self.program, *found[:1]]))
            ):
                next(words, "")
        return found

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.words)

    def value(self, *options: str) -> str:
        for word, following in zip(self.words, (*self.words[1:], ""), strict=True):
            option, equals, value = word.partition("=")
            if option in options:
                return value if equals else following
        return ""

    @property
    def passed(self) -> bool:
        step = self.steps[self.index]
        judged = [outcome for each, outcome in self.run.steps if each.words == step.words]
        if judged and set(judged) != {"unknown"}:
            return "passed" in judged
        if self.run.status != "ok" or step.negated or not {"(", "{"}.issuperset(step.inside):
            return False
        if any(each.after == "||" or each.words[:1] == ("exit",) for each in self.steps):
            return False
        if step.after == "|":
            return self._failure_would_show and not self.run.output.strip()
        joints = [each.after for each in self.steps[self.index : -1]]
        return not step.inside and step.after != "&" and {"&&", "|"}.issuperset(joints)

    @property
    def _failure_would_show(self) -> bool:
        """Whether the step ran and nothing could have swallowed its complaint."""
        return (
            all(step.words[:1] == ("cd",) for step in self.steps[: self.index])
            and all(
                step.words[:1] in (("tail",), ("head",)) for step in self.steps[self.index + 1 :]
            )
            and all(pair == ("2>&", "1") for step in self.steps for pair in step.redirects)
        )

    @property
    def later(self) -> list[tuple[str, ...]]:
        return [step.words for step in self.steps[self.index + 1 :]]


def observe(session: Session) -> list[Sighting[Milestone]]:
    found: list[tuple[str, Milestone, Run]] = []
    for run in filter(_may_matter, session.runs):
        for command in _commands(run):
            if withdrawn := _deleted_tags(command):
                found = [each for each in found if each[1].text not in withdrawn]
            found += [(_MERGES, merge, run) for merge in _merges(command, session)]
            found += [(_RELEASES, release, run) for release in _releases(command)]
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


def _commands(run: Run) -> Iterator[_Command]:
    """The steps that act in this project, each with the branch on which it runs."""
    steps, branch, folder = split(run.command), run.branch, ""
    for index, step in enumerate(steps):
        program, words = unwrap(step.words)
        command = _Command(run, steps, index, branch, program, words)
        if program in ("cd", "pushd"):
            folder = posixpath.join(folder, "".join(command.operands[:1]) or "~")
        elif program == "git" and command.operands[:1] in (["checkout"], ["switch"]):
            if "--" not in words:
                branch = command.value("-b", "-B", "-c") or "".join(command.operands[1:2])
        elif _REHEARSING.isdisjoint(words):
            own = posixpath.join(folder, command.value("-C")) if program == "git" else folder
            if not own or not ("~" in own or is_outside(project_path(own, run.cwd, run.root))):
                yield command


def _merges(command: _Command, session: Session) -> Iterator[Milestone]:
    if command.program == "git" and command.operands[:1] == ["merge"]:
        yield from _branch_merge(command)
    elif _is_request(command, "merge") and _request_was_merged(command):
        yield from _request_merge(command, session)


def _branch_merge(command: _Command) -> Iterator[Milestone]:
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
        names = ", ".join(topics[:_MAX_AT_ONCE]) + (" and more" if topics[_MAX_AT_ONCE:] else "")
        yield Milestone(names, f"Merged {names} into {command.branch}")


def _topic(branch: str) -> str:
    """'' for a variable, and for the likes of `origin/main`, whose merging only catches up."""
    catches_up = branch.split("/", 1)[-1] in _DEFAULT_BRANCHES or branch.endswith("HEAD")
    return branch if re.fullmatch(_NAME, branch) and not catches_up else ""


def _is_request(command: _Command, verb: str) -> bool:
    kind = _REQUESTS.get(command.program)
    return kind is not None and command.operands[:2] == [kind[0], verb]


def _request_was_merged(command: _Command) -> bool:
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


def _request_merge(command: _Command, session: Session) -> Iterator[Milestone]:
    _, noun, sign = _REQUESTS[command.program]
    target = command.operands[2] if command.operands[2:] else command.branch
    numbered = re.fullmatch(r"(?:[#!]|\S+/(?:pull|merge_requests)/)?(\d{1,9})/?", target[:300])
    request = _Request(numbered[1], "") if numbered else _Request("", _topic(target))
    if not request.number and not request.branch:
        return
    number, branch, title = _as_opened(request, session, command.run.at)
    name = f"{noun} {sign}{number}" if number else f"a {noun}"
    text = f"Merged {name} ({branch})" if branch else f"Merged {name}"
    yield Milestone(number or branch, text, title or _title(command.value("--subject", "-t")))


def _as_opened(request: _Request, session: Session, until: int) -> _Request:
    """With what the session shows of it, if that is where it was opened."""
    for run in reversed(session.runs):
        if run.at > until or "r create" not in run.command or "already exists" in run.output:
            continue
        numbers = set(re.findall(r"/(?:pull|merge_requests)/(\d{1,9})\b", run.output))
        if len(numbers) != 1 or (request.number and request.number not in numbers):
            continue
        creating = [command for command in _commands(run) if _is_request(command, "create")]
        if len(creating) == 1:
            branch = creating[0].value("--head", "-H", "--source-branch") or creating[0].branch
            if request.number or branch == request.branch:
                title = _title(creating[0].value("--title", "-t"))
                return _Request(numbers.pop(), _topic(branch), title)
    return request


def _releases(command: _Command) -> Iterator[Milestone]:
    program = command.program
    if program == "git":
        yield from map(_release, _tags(command))
    elif program in _REQUESTS:
        if command.operands[:2] == ["release", "create"] and not command.has("-d"):
            yield from _hosted_release(command)
    elif program in _PUBLISHERS or program in TASK_RUNNERS:
        yield from _packages(command)


def _tags(command: _Command) -> list[str]:
    """The version tags that a git command made or pushed."""
    tags: list[str] = []
    if command.operands[:1] == ["tag"]:
        options = [word for word in command.words[command.words.index("tag") :] if word[:1] == "-"]
        if all(each.partition("=")[0] in _MAKING_A_TAG for each in options):
            tags = command.operands[1:2] if command.passed else []
    elif command.operands[:1] == ["push"] and not command.has("-n"):
        pushing = False  # a fetch lists new tags too, under "From"
        for line in command.run.output.split("\n"):
            if line.startswith(("To ", "From ")):
                pushing = line.startswith("To ")
            elif pushing and line.lstrip().startswith("* [new tag]"):
                tags.append(line.split()[-1])
    tags = [tag for tag in tags if re.fullmatch(_VERSION_TAG, tag)]
    return tags if len(tags) <= _MAX_AT_ONCE else []


def _deleted_tags(command: _Command) -> list[str]:
    """The texts of the releases that the command takes back."""
    if (
        command.program == "git"
        and command.operands[:1] == ["tag"]
        and command.has("-d", "--delete")
    ):
        return [_release(tag).text for tag in command.operands[1:]]
    return []


def _hosted_release(command: _Command) -> Iterator[Milestone]:
    tag = "".join(command.operands[2:3])
    shown = re.findall(rf"(?m)^https://\S{{1,200}}/releases/tag/({_NAME})$", command.run.output)
    if not re.fullmatch(_NAME, tag):  # a variable
        tag = next((each for each in shown if re.fullmatch(_VERSION_TAG, each)), "")
    if tag and (tag in shown or command.passed):
        title = _title(command.value("--title", "-t", "--name"))
        yield _release(tag)._replace(title=title.removeprefix(tag).lstrip(" :-–—"))


def _release(tag: str) -> Milestone:
    return Milestone(tag[1:] if re.match(r"v\d", tag) else tag, f"Released {tag}")


def _packages(command: _Command) -> Iterator[Milestone]:
    verb = _PUBLISHERS.get(command.program, "")
    direct = command.operands[:1] == [verb] or command.operands[:2] in (
        ["npm", verb],
        ["pub", verb],
    )
    if not direct and not any("publish" in word or "release" in word for word in command.operands):
        return
    output = command.run.output
    if command.has("-n") or re.search(_NOT_PUBLISHED, f"{command.run.command}\n{output}".lower()):
        return
    packages = [each for pattern in _PUBLISHED for each in re.findall(pattern, output)]
    if not packages and direct and command.passed:
        packages = re.findall(_UPLOADING, output)[:1]
        if not packages:
            yield Milestone(command.run.id, f"Published a release with `{command.program} {verb}`")
    for name, version in list(dict.fromkeys(packages))[:_MAX_AT_ONCE]:
        yield Milestone(f"{name}@{version}", f"Released {name} {version}")


def _title(text: str) -> str:
    """'' if the shell would have put something else in its place."""
    title = " ".join(text.partition("\n")[0].split())
    if "$" in title or not title.isprintable():
        return ""
    return title if len(title) <= _TITLE_CHARS else title[: _TITLE_CHARS - 1].rstrip() + "…"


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
