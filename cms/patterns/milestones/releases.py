"""A version that was tagged, released or published."""

import re
from collections.abc import Iterator

from cms.patterns.milestones.commands import (
    MAX_AT_ONCE,
    NAME,
    REQUESTS,
    Command,
    Milestone,
    plain_title,
)
from cms.text.vocabulary import TASK_RUNNERS

_PUBLISHERS = {
    **dict.fromkeys("npm pnpm yarn bun cargo uv poetry pdm hatch flit rye".split(), "publish"),
    **dict.fromkeys("deno jsr vsce dart flutter maturin".split(), "publish"),
    **{"twine": "upload", "gem": "push", "mix": "hex.publish"},
}
# Any other option makes `git tag` list, verify or delete.
_MAKING_A_TAG = (
    "-a -s -u -f -m -F -am -sm -fa -af --annotate --sign --force --message --file".split()
)
_VERSION = r"\d{1,9}(?:\.\d{1,9}){1,3}(?:[-+.]?[A-Za-z\d][\w.+-]{0,30})?"
_VERSION_TAG = rf"(?:[\w@./-]{{1,40}}[@/-])?v?{_VERSION}|v\d{{1,4}}"
_PACKAGE = r"(@?\w[\w./-]{0,60}?)"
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


def releases(command: Command) -> Iterator[Milestone]:
    program = command.program
    if program == "git":
        yield from map(_release, _tags(command))
    elif program in REQUESTS:
        if command.operands[:2] == ["release", "create"] and not command.has("-d"):
            yield from _hosted_release(command)
    elif program in _PUBLISHERS or program in TASK_RUNNERS:
        yield from _packages(command)


def _tags(command: Command) -> list[str]:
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
    return tags if len(tags) <= MAX_AT_ONCE else []


def deleted_tags(command: Command) -> list[str]:
    """The texts of the releases that the command takes back."""
    if (
        command.program == "git"
        and command.operands[:1] == ["tag"]
        and command.has("-d", "--delete")
    ):
        return [_release(tag).text for tag in command.operands[1:]]
    return []


def _hosted_release(command: Command) -> Iterator[Milestone]:
    tag = "".join(command.operands[2:3])
    shown = re.findall(rf"(?m)^https://\S{{1,200}}/releases/tag/({NAME})$", command.run.output)
    if not re.fullmatch(NAME, tag):  # a variable
        tag = next((each for each in shown if re.fullmatch(_VERSION_TAG, each)), "")
    if tag and (tag in shown or command.passed):
        title = plain_title(command.value("--title", "-t", "--name"))
        yield _release(tag)._replace(title=title.removeprefix(tag).lstrip(" :-–—"))


def _release(tag: str) -> Milestone:
    return Milestone(tag[1:] if re.match(r"v\d", tag) else tag, f"Released {tag}")


def _packages(command: Command) -> Iterator[Milestone]:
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
    for name, version in list(dict.fromkeys(packages))[:MAX_AT_ONCE]:
        yield Milestone(f"{name}@{version}", f"Released {name} {version}")
