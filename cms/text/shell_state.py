"""What earlier steps of a shell call leave behind for later ones: folder, variables, options."""

import posixpath
import re

from cms.text.shell import Step

_MAX_PRELUDE = 8
_MAX_PATH = 1024
_MAX_PUSHED = 16

_MOVES = frozenset(("cd", "pushd", "popd"))
_SETS_ENVIRONMENT = frozenset(("source", ".", "export", "unset", "eval", "ulimit"))
_ACTIVATES = frozenset((("nvm", "use"), ("conda", "activate"), ("mamba", "activate")))
_SETS_VARIABLES = frozenset(("read", "local", "declare", "typeset", "readonly", "mapfile"))
_VARIABLE = r"\$\{?([A-Za-z_]\w*|[?!])"


def prepares(step: Step) -> bool:
    """Whether the step only sets the scene for others."""
    words = step.words
    if not words or words[0] in _MOVES or words[0] in _SETS_ENVIRONMENT:
        return True
    return words[0] == "set" or words[:2] in _ACTIVATES


class ShellState:
    __slots__ = (
        "complete", "environment", "errexit", "folder", "names", "pipefail", "previous", "pushed",
    )  # fmt: skip

    def __init__(self) -> None:
        self.folder: str | None = ""
        self.previous: str | None = None  # for `cd -`
        self.pushed: tuple[str | None, ...] = ()  # for `popd`, newest first
        self.environment: tuple[tuple[Step, str | None], ...] = ()  # each with its folder
        self.complete = True  # repeating those steps gives the same environment
        self.names = {"?", "!", "_"}  # variables and functions that exist only in this call
        self.errexit = False
        self.pipefail = False

    def copy(self) -> "ShellState":
        """The state of a subshell. Names stay shared, which at worst makes a step not portable."""
        other = ShellState()
        for name in self.__slots__:
            setattr(other, name, getattr(self, name))
        return other

    def apply(self, step: Step, certain: bool) -> None:
        """Takes in a step's effect. It is not `certain` if the shell may have skipped the step."""
        words = step.words
        if not words:
            self.names.update(map(_variable_name, step.assignments))
        elif words[0] in _MOVES:
            self._move(words, certain)
        elif words[0] == "set":
            self._set_options(words, certain)
            if words[1:] in (("-a",), ("+a",)):  # as in `set -a; source .env; set +a`
                self._remember(step, certain)
        elif words[0] in _SETS_VARIABLES:
            self.names.update(map(_variable_name, words[1:]))
        elif words[0] in _SETS_ENVIRONMENT or words[:2] in _ACTIVATES:
            exports_local = words[0] == "export" and not self.names.isdisjoint(words)
            self._remember(step, certain and not exports_local)

    def can_repeat(self, step: Step) -> bool:
        """Whether the step's text is one line, and needs no name that the call defined."""
        text = step.text
        if "\n" in text or step.words[0] in self.names:
            return False
        return "$" not in text or self.names.isdisjoint(re.findall(_VARIABLE, text))

    def prelude(self) -> tuple[str, bool]:
        """The text that restores the environment in this folder, and whether it does so in full."""
        prelude, complete = "", self.complete
        for step, folder in self.environment:
            text = step.text if folder == self.folder else _moved(step, folder, self.folder)
            complete = complete and bool(text)
            prelude += f"{text or step.text} && "
        return prelude, complete

    def _remember(self, step: Step, certain: bool) -> None:
        room = len(self.environment) < _MAX_PRELUDE and len(step.text) < _MAX_PATH
        if certain and room and self.can_repeat(step):
            self.environment += ((step, self.folder),)
        else:
            self.complete = False

    def _move(self, words: tuple[str, ...], certain: bool) -> None:
        targets = [word for word in words[1:] if word not in ("-P", "-L", "--")]
        start = self.folder
        if words[0] == "pushd":
            self.pushed = (start, *self.pushed[:_MAX_PUSHED])
        if not certain:
            self.folder, self.pushed = None, ()
        elif words[0] == "popd":
            self.folder = self.pushed[0] if self.pushed else None
            self.pushed = self.pushed[1:]
        elif targets == ["-"]:
            self.folder = self.previous
        else:
            self.folder = _resolve(start, targets[0]) if len(targets) == 1 else None
        self.previous = start if certain else None

    def _set_options(self, words: tuple[str, ...], certain: bool) -> None:
        on = False
        for word in words[1:]:
            if word == "--":
                break
            if word[:1] in ("-", "+"):
                on = certain and word[0] == "-"
            if word == "errexit" or (word[:1] in ("-", "+") and "e" in word):
                self.errexit = on
            elif word == "pipefail":
                self.pipefail = on


def _variable_name(assignment: str) -> str:
    return assignment.partition("=")[0].partition("[")[0].removesuffix("+")


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def _resolve(folder: str | None, target: str) -> str | None:
    if target.startswith("~") or any(mark in target for mark in "$`*?"):
        return None
    if target[1:3] == ":\\":
        target = target.replace("\\", "/")
    if not _is_absolute(target):
        if folder is None:
            return None
        target = posixpath.join(folder, target)
    path = posixpath.normpath(target)
    return None if len(path) > _MAX_PATH else "" if path == "." else path


def _moved(step: Step, origin: str | None, folder: str | None) -> str:
    """The step's text as it must read after a `cd`; "" if that cannot be said."""
    if "PWD" in step.text or "pwd" in step.text:
        return ""
    if step.words[0] not in ("source", ".") or len(step.words) < 2:
        return step.text
    path = step.words[1]
    if _is_absolute(path) or path.startswith(("~", "$")):
        return step.text
    target = _resolve(origin, path)
    if target is None or folder is None:
        return ""
    if not _is_absolute(target):
        if _is_absolute(folder) or folder.startswith(".."):
            return ""
        target = "../" * (folder.count("/") + 1) + target if folder else target
    plain = step.text == " ".join(step.words) and " " not in target
    return " ".join((step.words[0], target, *step.words[2:])) if plain else ""
