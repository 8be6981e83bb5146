"""`find`: its expression is tried on each ruled path below its start, and on their folders."""

import os

from cms.code.guard.leases import DELETE, WRITE
from cms.code.guard.shell.command import Command, Output, table
from cms.code.guard.shell.words import UNKNOWN
from cms.store.checkouts import lineage
from cms.text.globs import name_matches

_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_PRINTS = ("-print", "-print0", "-printf", "-ls")
_TAKE_NO_VALUE = """-print -print0 -ls -delete -prune -quit -empty -depth -xdev -mount -follow -true
    -false -readable -writable -executable -nouser -nogroup -daystart""".split()
# What a test can come to. One that is not modelled, such as -mtime, may come to either.
Outcomes = set[bool]


class _Trial:
    """One pass through the expression for one path. `live` says whether a part is reached."""

    def __init__(self, command: Command, expression: list[str], path: str, acts: bool) -> None:
        self.command = command
        self.path = path
        self.acts = acts
        self.pruned = self.printed = False
        self._rest = expression[::-1]
        self._certain = True  # every test so far was modelled
        outcomes = self._either(live=True)
        if {*_RUNS, *_PRINTS, "-delete"}.isdisjoint(expression):
            self.printed = True in outcomes

    def _either(self, live: bool) -> Outcomes:
        outcomes = self._both(live)
        while self._rest and self._rest.pop() != ")":
            other = self._both(live and False in outcomes)
            outcomes = (outcomes - {False}) | other if False in outcomes else outcomes
        return outcomes

    def _both(self, live: bool) -> Outcomes:
        outcomes = {True}
        while self._rest and self._rest[-1] not in ("-o", "-or", ",", ")"):
            other = self._single(live and True in outcomes)
            outcomes = (outcomes - {True}) | other if True in outcomes else outcomes
        return outcomes

    def _single(self, live: bool) -> Outcomes:
        word = self._rest.pop()
        if word in ("!", "-not") and self._rest:
            return {not outcome for outcome in self._single(live)}
        if word == "(":
            return self._either(live)
        if word in _RUNS:
            self._run(live and self.acts)
            return {True, False}
        takes_value = self._rest and word not in (*_TAKE_NO_VALUE, "-a", "-and")
        value = self._rest.pop() if takes_value else ""
        if word == "-delete" and live and self.acts:
            self.command.touch(DELETE, [self.path])
        self.pruned |= word == "-prune" and live and self._certain
        self.printed |= word in _PRINTS and live
        outcome = self._test(word, value)
        self._certain &= outcome is not None
        return {True, False} if outcome is None else {outcome}

    def _run(self, live: bool) -> None:
        words = []
        while self._rest and (word := self._rest.pop()) not in (";", "+"):
            words.append(word.replace("{}", self.path))
        if live:
            self.command.run(words)

    def _test(self, test: str, value: str) -> bool | None:
        place = self.command.path(self.path)
        if not place or UNKNOWN in value:
            return None
        if test in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            text = os.path.basename(self.path) if test in ("-name", "-iname") else self.path
            fold = str.lower if test[1] == "i" else str
            return name_matches(fold(value), fold(text))
        if test == "-type":
            return ("l" if os.path.islink(place) else "d" if os.path.isdir(place) else "f") in value
        if test == "-empty" and os.access(place, os.R_OK):
            return not (os.listdir(place) if os.path.isdir(place) else os.path.getsize(place))
        always = (*_PRINTS, "-a", "-and", "-prune", "-delete", "-maxdepth", "-mindepth", "-depth")
        return True if test in always else None


def _find(command: Command) -> Output:
    words = [word for word in command.words if word not in ("-L", "-H", "-P", "-E")]
    at = next((n for n, word in enumerate(words) if word[:1] in "-(!"), len(words))
    starts, expression = words[:at] or ["."], words[at:]
    command.list_names(starts)
    command.touch(WRITE, _values(expression, "-fprint"))
    if not {*_RUNS, "-delete"}.isdisjoint(expression):
        _Trial(command, expression, UNKNOWN, acts=True)  # for what it does whatever it finds
        _walk(command, starts, expression, acts=True)
    return lambda: [*_walk(command, starts, expression, acts=False), UNKNOWN]


def _walk(command: Command, starts: list[str], expression: list[str], acts: bool) -> list[str]:
    """The paths that it prints."""
    least, most = (_values(expression, option) for option in ("-mindepth", "-maxdepth"))
    depths = range(_number(least, 0), _number(most, 1000) + 1)
    printed = []
    for start in starts:
        ruled = command.watch.ruled_in(command.path(start))
        pruned = set()
        for rest in ["", *sorted({step for path in ruled for step in lineage(path)})]:
            path = f"{start.rstrip('/')}/{rest}" if rest else start
            if rest and rest.rpartition("/")[0] in pruned:
                pruned.add(rest)
            elif (rest.count("/") + 1 if rest else 0) in depths:
                command.listed.add(command.path(path))
                trial = _Trial(command, expression, path, acts)
                pruned |= {rest} if trial.pruned else set()
                printed += [path] * trial.printed
    return printed


def _values(expression: list[str], option: str) -> list[str]:
    return [value for n, value in enumerate(expression[1:]) if expression[n] == option]


def _number(values: list[str], default: int) -> int:
    return next((int(value) for value in values if value.isdecimal() and len(value) < 9), default)


READERS = table({"find": _find})
