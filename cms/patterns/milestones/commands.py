"""The steps that may be a milestone: their options, their branch, and whether they passed."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cms.patterns.session import Run
from cms.store.checkouts import is_outside, project_path
from cms.text.shell import Step, split
from cms.text.wrappers import unwrap

_TITLE_CHARS = 80
MAX_AT_ONCE = 3  # more new tags than this in one push are a history being copied

REQUESTS = {"gh": ("pr", "pull request", "#"), "glab": ("mr", "merge request", "!")}
_REHEARSING = frozenset(
    "--help -h --dry-run --auto --disable-auto --auto-merge --when-pipeline-succeeds "
    "--abort --quit --continue --draft".split()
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

NAME = r"[\w@][\w@./+-]{0,79}"


class Milestone(NamedTuple):
    subject: str
    text: str
    title: str = ""


@dataclass
class Command:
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


def commands(run: Run) -> Iterator[Command]:
    """The steps that act in this project, each with the branch on which it runs."""
    steps, branch, folder = split(run.command), run.branch, ""
    for index, step in enumerate(steps):
        program, words = unwrap(step.words)
        command = Command(run, steps, index, branch, program, words)
        if program in ("cd", "pushd"):
            folder = posixpath.join(folder, "".join(command.operands[:1]) or "~")
        elif program == "git" and command.operands[:1] in (["checkout"], ["switch"]):
            if "--" not in words:
                branch = command.value("-b", "-B", "-c") or "".join(command.operands[1:2])
        elif _REHEARSING.isdisjoint(words):
            own = posixpath.join(folder, command.value("-C")) if program == "git" else folder
            if not own or not ("~" in own or is_outside(project_path(own, run.cwd, run.root))):
                yield command


def plain_title(text: str) -> str:
    """'' if the shell would have put something else in its place."""
    title = " ".join(text.partition("\n")[0].split())
    if "$" in title or not title.isprintable():
        return ""
    return title if len(title) <= _TITLE_CHARS else title[: _TITLE_CHARS - 1].rstrip() + "…"
