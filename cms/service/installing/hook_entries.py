"""Find, add and remove cms's entries in the `hooks` value of a client's settings. No I/O.

The value maps each event to a list of groups, and a group holds a `hooks` list of handlers. A
handler that stands where a group belongs is a flat entry, which the client never runs.
"""

import copy
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

Hooks = dict[str, Any]

PROGRAM = "cms-hook"


@dataclass(frozen=True)
class Entry:
    event: str
    handler: dict[str, Any]
    group: dict[str, Any] | None  # None for a flat entry
    program: str | None  # the word of the command that names cms, if any
    ours: bool  # cms and nothing else, as an installer writes it

    @property
    def command(self) -> str:
        return str(self.handler.get("command", ""))

    @property
    def flat(self) -> bool:
        return self.group is None

    @property
    def wrapper(self) -> bool:
        """A command of the user's own that runs cms, such as `nice cms-hook`."""
        return self.program is not None and not self.ours

    def runs_for(self, tool: str) -> bool:
        """By its matcher: names with `|` between them, or else a regular expression."""
        matcher = str((self.group or {}).get("matcher") or "*")
        if self.flat or re.fullmatch(r"[\w|*]+", matcher):
            return not self.flat and (matcher == "*" or tool in matcher.split("|"))
        try:
            return bool(re.search(matcher, tool))
        except re.error:
            return False


def shape_problem(hooks: Any, events: Iterable[str]) -> str | None:
    """What stands in the way of editing `events`. Other events are none of our business."""
    if not isinstance(hooks, dict):
        return '"hooks" must be an object that maps events to lists'
    for event in events:
        groups = hooks.get(event, [])
        if not _is_list_of_objects(groups):
            return f'"hooks.{event}" must be a list of objects'
        if not all(_is_list_of_objects(group.get("hooks", [])) for group in groups):
            return f'each "hooks" under "hooks.{event}" must be a list of objects'
    return None


def entries(hooks: Hooks) -> Iterator[Entry]:
    for event, groups in hooks.items():
        for group in _objects_in(groups):
            if "hooks" not in group:
                yield _entry(event, group, None)
            for handler in _objects_in(group.get("hooks")):
                yield _entry(event, handler, group)


def merge(hooks: Hooks, definition: Hooks, command: str) -> Hooks:
    """`hooks` with cms running once for each event of `definition`, and for no other."""
    merged = copy.deepcopy(hooks)
    found = list(entries(merged))
    surplus = [entry for entry in found if entry.ours]
    wrapped = {entry.event for entry in found if entry.wrapper and not entry.flat}
    for wanted in entries(definition):
        if wanted.event in wrapped:
            continue
        handler = {**wanted.handler, "command": command}
        existing = next((entry for entry in surplus if _same_place(entry, wanted)), None)
        if existing:
            surplus = [entry for entry in surplus if entry is not existing]
            # With `args` the command is not unquoted, and an async hook cannot inject.
            existing.handler.pop("args", None)
            existing.handler.pop("async", None)
            existing.handler.update(handler)
        else:
            merged.setdefault(wanted.event, []).append({**(wanted.group or {}), "hooks": [handler]})
    _take_out(merged, surplus)
    return merged


def remove(hooks: Hooks) -> Hooks:
    """`hooks` without our entries, and without the groups and events that held nothing else."""
    remaining = copy.deepcopy(hooks)
    _take_out(remaining, [entry for entry in entries(remaining) if entry.ours])
    return remaining


def shell_command(program: str, *, windows: bool) -> str:
    """The command that makes a shell run `program`."""
    # On Windows the client uses Git Bash, which would eat backslashes.
    return shlex.quote(program.replace("\\", "/") if windows else program)


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _objects_in(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _same_place(entry: Entry, wanted: Entry) -> bool:
    def matcher(of: Entry) -> Any:
        pattern = (of.group or {}).get("matcher")
        return None if pattern in ("", "*") else pattern

    return not entry.flat and entry.event == wanted.event and matcher(entry) == matcher(wanted)


def _take_out(hooks: Hooks, unwanted: list[Entry]) -> None:
    def drop(items: list[Any], item: object) -> None:
        items[:] = [other for other in items if other is not item]

    for entry in unwanted:
        if entry.group is None:
            drop(hooks[entry.event], entry.handler)
        else:
            drop(entry.group["hooks"], entry.handler)
            if not entry.group["hooks"]:
                drop(hooks[entry.event], entry.group)
        if not hooks[entry.event]:
            del hooks[entry.event]


def _entry(event: str, handler: dict[str, Any], group: dict[str, Any] | None) -> Entry:
    command, arguments = handler.get("command"), handler.get("args")
    if not isinstance(command, str):
        return Entry(event, handler, group, None, ours=False)
    words = [command, *map(str, arguments)] if isinstance(arguments, list) else _words(command)
    program = _program_in(words)
    alone = len(words) == 1 or (
        words[1:2] == ["hook"] and all(re.fullmatch(r"[\w=-]+", word) for word in words[2:])
    )
    ours = program is not None and program == words[0] and alone
    return Entry(event, handler, group, program, ours)


def _words(command: str) -> list[str]:
    if re.search(r"[A-Za-z]:\\", command):
        command = command.replace("\\", "/")
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # an unclosed quote
        return command.split()


def _program_in(words: list[str]) -> str | None:
    """The word that runs cms: `cms-hook`, `cms hook`, or the Python before `-m cms.hook`."""
    for index, word in enumerate(words):
        following = words[index + 1 : index + 3]
        name = re.split(r"[/\\]", word)[-1].lower().removesuffix(".exe")
        previous = words[index - 1] if index else ""
        if previous in ("-c", "-lc"):
            if inner := _program_in(_words(word)):
                return inner
        elif previous.endswith((">", "<")) or re.match(r"\w+=", word):
            continue  # a file to redirect to, or a variable's value
        elif (
            name == PROGRAM
            or (name == "cms" and following[:1] == ["hook"])
            or following in (["-m", "cms.hook"], ["-m", "cms.hook.main"])
        ):
            return word
    return None
