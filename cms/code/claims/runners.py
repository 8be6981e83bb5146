"""Which scripts, targets or tasks a runner's command line asks for."""

import re
from typing import NamedTuple

from cms.code.facts import ANY


class Call(NamedTuple):
    runner: str  # a third word chooses the manifest: "pnpm --filter web run", "make -f ci.mk"
    names: list[str]
    folder: str = ""  # where an option sends it


_SHARED = (
    "add audit bin config create dedupe exec help info init install i link list ls login logout "
    "outdated pack patch publish rebuild remove rm uninstall unlink update up upgrade version "
    "view whoami why cache"
)
_BUILT_IN = {
    name: frozenset(f"{_SHARED} {own}".split())
    for name, own in {
        "pnpm": "approve-builds cat-file cat-index ci deploy dlx doctor env fetch find-hash "
        "ignored-builds import install-test it licenses ln patch-commit patch-remove prune rb "
        "root self-update server setup store un",
        "yarn": "autoclean check constraints dlx explain global import licenses node npm owner "
        "patch-commit plugin policies search set stage tag team unplug upgrade-interactive "
        "versions workspace workspaces",
        "bun": "a build c ci completions pm repl test x",
        "mise": "activate alias backends completion current deactivate doctor en env fmt generate "
        "implode latest lock ls-remote plugins prune registry reshim search self-update set "
        "settings shell sync task tasks tool trust u unset unuse use w watch where which x",
    }.items()
}
_FOLDER = ("-C", "--prefix", "--dir", "--cwd", "--directory", "--cd")
_PACKAGE = ("--filter", "-F", "--workspace")
_EVERY_PACKAGE = ("-r", "--recursive", "--workspaces", "-ws", "--ws", "-w", "--workspace-root")
_FILE = ("-f", "--file", "--makefile", "--justfile")
_VALUED = {
    "npm": (*_FOLDER, *_PACKAGE, "-w", "--loglevel", "--registry"),
    "make": (*_FOLDER, *_FILE, "-I", "-o", "-W"),
    "just": (*_FILE, "-d", "--working-directory", "--dotenv-path", "--shell", "--color"),
    "mise": (*_FOLDER, "-E", "--env", "-j", "--jobs", "-o", "--output", "-t", "--tool"),
    "poe": (*_FOLDER, "--root", "-e", "--executor"),
}
_OTHERWISE_VALUED = (*_FOLDER, *_PACKAGE, "--reporter", "--workspace-concurrency", "--env-file")
# With one of these, nothing of the project's has to be there.
_RUNS_NOTHING = frozenset(
    "--if-present --help -h --version --list --show --summary --evaluate --choose --init --fmt "
    "--dump --completions --set --command --global --global-justfile -g --eval".split()
)
_NAME = re.compile(r"\w[\w:./+-]*(?<![:.])")


def call_of(program: str, arguments: tuple[str, ...]) -> Call | None:
    if program not in _VALUED and program not in _BUILT_IN:
        return None
    options, operands = _parted(program, arguments)
    if not operands or not _RUNS_NOTHING.isdisjoint(options):
        return None
    folder = _value(options, _FOLDER)
    if program in ("make", "just"):
        file = _value(options, _FILE)
        runner = f"{program} -f {file}" if file else program
        names = [word for word in operands if "=" not in word and not word.isdigit()]
        if program == "just":  # the rest are its arguments, and a slash leads to another justfile
            names = [name for name in names[:1] if "/" not in name]
    elif program == "poe":
        runner, names = program, operands[:1]
    else:
        runner, names = _script(program, options, operands)
    names = [name for name in names if _NAME.fullmatch(name)]
    return Call(runner, names, folder) if names else None


def _script(program: str, options: dict[str, str], operands: list[str]) -> tuple[str, list[str]]:
    package = _value(options, (*_PACKAGE, "-w"))
    if program == "yarn" and operands[0] == "workspace" and len(operands) > 2:
        package, operands = operands[1], operands[2:]
    elif program != "mise" and not package and any(each in options for each in _EVERY_PACKAGE):
        package = ANY
    if package and not re.fullmatch(r"[\w@./*-]+(?<!\.\.)", package):
        package = ANY  # chosen by what depends on what, or by a variable
    chooser = {"npm": "--workspace", "yarn": "workspace"}.get(program, "--filter")
    runner = f"{program} {chooser} {package}" if package else program
    if operands[0] in ("run", "run-script", "r" * (program == "mise")):
        return f"{runner} run", operands[1:2]
    if program == "npm":
        name = "test" if operands[0] == "t" else operands[0]
        return runner, [name] * (name in ("test", "start", "stop"))
    return runner, operands[:1] * (operands[0] not in _BUILT_IN[program])


def _parted(program: str, arguments: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """Options with their values, and operands. Most runners leave what follows a name to it."""
    valued = _VALUED.get(program, _OTHERWISE_VALUED)
    options: dict[str, str] = {}
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            break
        if not word.startswith("-"):
            operands.append(word)
        elif program in ("npm", "make") or operands in ([], ["run"]):
            option, equals, value = word.partition("=")
            if word[:2] in valued and not equals:  # as in -Cdocs
                option, value = word[:2], word[2:]
            options[option] = value or (next(words, "") if option in valued else "")
    return options, operands


def _value(options: dict[str, str], names: tuple[str, ...]) -> str:
    return next((options[name] for name in names if options.get(name)), "")
