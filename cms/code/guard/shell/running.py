"""Walk through a call as the shell would: folders, variables, loops, pipes and redirects."""

import os
import re
from functools import partial

from cms.code.guard.leases import READ, WRITE
from cms.code.guard.shell.command import Command, Output, lines_of, no_input, unknown
from cms.code.guard.shell.programs import read_command
from cms.code.guard.shell.words import UNKNOWN, Expander, Scope
from cms.code.guard.watch import Watch
from cms.text.shell import Block, Step, is_assignment, parse

MAX_RUNS = 20_000  # of steps, counting each round of a loop
MAX_DEPTH = 60
_DECLARES = ("export", "local", "declare", "typeset", "readonly")
_MAKES_FOLDERS = r"\b(?:mk\w+|clone|worktree|init|new|create|cp|mv|ln|tar|unzip|rsync|cmake)\b"
_PLAIN = re.compile(r"[\w./=:@%+,-]+")


def check_command(watch: Watch, command: str, cwd: str, *, powershell: bool = False) -> None:
    """Raises what the watch raises, or OverflowError if the call is too large to follow."""
    if powershell:
        from cms.code.guard.shell.powershell import as_bash

        command = as_bash(command)
    _Shell(watch, command).script(command, Scope(cwd, {}), no_input)


class _Shell:
    """Every branch is taken to run, in the order written."""

    def __init__(self, watch: Watch, source: str) -> None:
        self.watch = watch
        self.source = source
        self.listed: set[str] = set()
        self.functions: dict[str, Block] = {}
        self.runs = self.depth = 0

    def script(self, text: str, scope: Scope, stdin: Output) -> Output:
        root, steps = parse(text)
        if root.kind == "broken" and not steps:
            raise OverflowError
        return self._items(root.items, scope, stdin)

    def _items(self, items: list[Step | Block], scope: Scope, stdin: Output) -> Output:
        self.depth += 1
        outputs, piped = [], None
        for item in items:
            self.runs += 1
            if self.runs > MAX_RUNS or self.depth > MAX_DEPTH:
                raise OverflowError
            own = scope.copy() if piped or item.after in ("|", "&") else scope
            given = self._redirect(item, own) or piped or stdin
            if isinstance(item, Step):
                output = self._step(item, own, given)
            else:
                output = self._block(item, own, given)
            piped = output if item.after == "|" else None
            outputs += [] if piped else [output]
        self.depth -= 1
        return lambda: [line for output in outputs for line in output()]

    def _expander(self, scope: Scope) -> Expander:
        return Expander(scope, lambda text: self.script(text, scope.copy(), no_input)())

    def _words(self, written: list[str] | tuple[str, ...], scope: Scope) -> list[str]:
        words, expander = [], self._expander(scope)
        for each in written:
            expanded = [each] if _PLAIN.fullmatch(each) else expander.words(each)
            if each in ("*", "./*", "*/"):
                self.listed.update(map(scope.path, expanded))
            words += expanded
        return words

    def _redirect(self, item: Step | Block, scope: Scope) -> Output | None:
        """Checks them, and gives the input if they set it."""
        expander, stdin = self._expander(scope), None
        for numbered, target in item.redirects:
            operator = numbered.lstrip("0123456789")
            if target.startswith(("<(", ">(")):
                stdin = self.script(target[2:-1], scope.copy(), no_input)
            elif operator == "<<<":
                stdin = expander.text(target, quoted=True).splitlines
            elif "<<" not in operator and not (operator[-1] == "&" and target in "-0123456789"):
                word = expander.text(target, quoted=True)
                word = word if UNKNOWN in word else os.path.expanduser(word)
                for path in map(scope.path, expander.matches(word) or [word]):
                    self.watch.touch(READ if operator == "<" else WRITE, path)
                    stdin = partial(lines_of, path) if operator == "<" else stdin
        if isinstance(item, Step) and (heredoc := item.heredoc):
            expands = heredoc.expands and ("$" in heredoc.body or "`" in heredoc.body)
            body = expander.text(heredoc.body, quoted=True) if expands else heredoc.body
            return body.splitlines
        return stdin

    def _block(self, block: Block, scope: Scope, stdin: Output) -> Output:
        if block.kind == "function":
            self.functions[block.name] = block
            return list
        name, values = "", [UNKNOWN]
        first = block.items[0] if block.items else None
        if block.kind == "for":
            name, values = block.name, self._words(block.written[2:] or ['"$@"'], scope)
        elif block.kind == "case":
            self._words(block.written, scope)
        elif block.kind == "while" and isinstance(first, Step) and first.words[:1] == ("read",):
            name, values = first.words[-1], stdin() or unknown()
        inner, outputs = scope.copy() if block.kind == "(" else scope, []
        for value in values:
            inner.variables[name] = [value]
            outputs.append(self._items(block.items, inner, stdin))
        return lambda: [line for output in outputs for line in output()]

    def _step(self, step: Step, scope: Scope, stdin: Output) -> Output:
        written = step.written[len(step.assignments) :]
        if not written or step.words[0] in _DECLARES:
            for assignment in filter(is_assignment, step.written):
                self._assign(assignment, scope)
            self._words([word for word in written if not is_assignment(word)], scope)
            return list
        inner = scope.copy() if step.assignments else scope
        for assignment in step.assignments:
            self._assign(assignment, inner)
        words = self._words(written, scope)
        if words[:1] in (["builtin"], ["command"]) and words[1:2] == ["cd"]:
            del words[0]
        if words and words[0] in ("cd", "pushd", "popd"):
            self._move(words, scope)
            return list
        return self.run(words, inner, stdin)

    def _assign(self, assignment: str, scope: Scope) -> None:
        name, _, written = assignment.partition("=")
        if written.startswith("("):
            steps = parse(f": {written[1:-1]}")[1]
            values = self._words([word for step in steps for word in step.written][1:], scope)
        else:
            values = [self._expander(scope).text(written)]
        if name.endswith("+"):
            name, known = name[:-1], scope.value(name[:-1])
            values = known + values if written.startswith("(") else [UNKNOWN]
        scope.variables[name] = values

    def _move(self, words: list[str], scope: Scope) -> None:
        target = next((word for word in words[1:] if word == "-" or word[:1] != "-"), "")
        if words[0] == "popd":
            folder = scope.pushed.pop() if scope.pushed else ""
        elif target == "-":
            folder = scope.path("".join(scope.variables.get("OLDPWD", [])))
        else:
            folder = scope.path(target or os.path.expanduser("~"))
        # It fails, and the rest runs here, unless the call makes the folder first.
        if folder and not os.path.isdir(folder) and not re.search(_MAKES_FOLDERS, self.source):
            return
        if words[0] == "pushd":
            scope.pushed.append(scope.folder)
        scope.variables["OLDPWD"] = [scope.folder]
        scope.folder = folder and os.path.normpath(folder)

    def run(self, words: list[str], scope: Scope, stdin: Output) -> Output:
        """Follow one expanded command."""
        if not words:
            return list
        if words[0] == "eval":
            return self.script(" ".join(words[1:]), scope, stdin)
        if function := self.functions.pop(words[0], None):  # so that it cannot call itself
            scope.set_arguments(words[1:])
            output = self._items(function.items, scope, stdin)
            self.functions[words[0]] = function
            return output
        self.runs += 1
        if self.runs > MAX_RUNS:
            raise OverflowError
        command = Command(self.watch, scope.copy(), self.listed, self.run, stdin)
        return read_command(command, words) or unknown
