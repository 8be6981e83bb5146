"""The steps of a shell call that do its work, and what the call's exit status says about each."""

from functools import lru_cache

from cms.text.purposes import purpose
from cms.text.shell import Block, Step, parse
from cms.text.shell_state import ShellState, prepares
from cms.text.wrappers import inline_script, unwrap

_CACHED_LENGTH = 20_000
_MAX_SCRIPTS = 3
_CANNOT_FAIL = frozenset(("echo", "printf", "true", ":", "sleep", "pwd", "date"))
_PASSES_INPUT_ON = frozenset(("tail", "tee", "cat"))


class Invocation:
    """One working step. Results are cached and shared, so treat it as read-only."""

    __slots__ = ("decides_exit", "exit_seen", "folder", "portable", "purpose", "text", "words")

    def __init__(
        self,
        text: str,
        words: tuple[str, ...],
        purpose: str,
        folder: str | None,
        portable: bool,
        exit_seen: bool,
    ) -> None:
        self.text = text  # as written, after the `source` and `export` steps that it needs
        self.words = words
        self.purpose = purpose
        self.folder = folder  # absolute, or relative to the call's start; None if unknowable
        self.portable = portable  # the text can be repeated by itself, in that folder
        self.exit_seen = exit_seen  # a zero exit of the call proves that this ran and passed
        self.decides_exit = False  # a non-zero exit of the call can only be this step's

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.__slots__)
        return f"Invocation({fields})"


def invocations(command: str) -> tuple[Invocation, ...]:
    """The steps whose purpose is not "look", in source order."""
    return _cached(command) if len(command) <= _CACHED_LENGTH else _find(command)


def _find(command: str, depth: int = 0) -> tuple[Invocation, ...]:
    root, steps = parse(command)
    work = {step: kind for step in steps if (kind := purpose(step.words)) != "look"}
    if not work:
        return ()
    walk = _Walk(work, depth)
    sound = root.kind != "broken"
    suspects = walk.block(root, ShellState(), seen=sound, portable=sound, checked=False)
    if sound and len(suspects) == 1 and suspects[0] in walk.found:
        walk.found[suspects[0]].decides_exit = True
    return tuple(walk.found.values())


_cached = lru_cache(maxsize=256)(_find)


class _Walk:
    """Follows a call as the shell would run it.

    `seen` is passed down: a zero exit of the call proves that this part exited zero. Suspects
    are passed up: the items whose failure can become this part's exit status.
    """

    def __init__(self, work: dict[Step, str], depth: int) -> None:
        self.work = work
        self.depth = depth
        self.found: dict[Step | Block, Invocation] = {}
        self.may_have_left = False  # an earlier `exit 0` may have skipped the rest

    def block(
        self, block: Block, state: ShellState, seen: bool, portable: bool, checked: bool
    ) -> list[Step | Block]:
        """`checked` says that `&&`, `||` or `!` tests the block, which turns `set -e` off in it."""
        suspects: list[Step | Block] = []
        chain: list[list[Step | Block]] = [[]]  # pipelines, joined by && and ||
        for item in block.items:
            chain[-1].append(item)
            if item is not block.items[-1] and item.after in ("&&", "||"):
                chain.append([])
            elif item.after != "|":
                last = item is block.items[-1]
                stops = state.errexit and not checked
                if item.after == "&":
                    self._chain(chain, state.copy(), False, portable, checked)
                else:
                    # Under `set -e`, a failure early in a chain skips its rest and goes on.
                    braces = isinstance(item, Block) and item.kind == "{"
                    counts = last or (stops and len(chain) == 1 and not braces)
                    failing = self._chain(chain, state, seen and counts, portable, checked)
                    if last or stops or any(_leaves(pipeline[-1]) for pipeline in chain):
                        suspects += failing
                chain = [[]]
        return suspects

    def _chain(
        self,
        chain: list[list[Step | Block]],
        state: ShellState,
        seen: bool,
        portable: bool,
        checked: bool,
    ) -> list[Step | Block]:
        last_or = -1
        for index, pipeline in enumerate(chain):
            if pipeline[-1].after == "||":
                last_or = index + 1
        suspects: list[Step | Block] = []
        fallback = False
        for index, pipeline in enumerate(chain):
            if fallback:
                suspects = []
            piped = len(pipeline) > 1
            for item in pipeline:
                counts = item is pipeline[-1] or state.pipefail
                fed = item is not pipeline[0]
                proven = seen and counts and index > last_or and not item.negated
                alone = portable and not fed and not _reads_input(item)
                own = state.copy() if piped and isinstance(item, Block) else state
                if isinstance(item, Block):
                    tested = checked or item.negated or pipeline is not chain[-1]
                    failing = self._compound(item, own, proven, alone, tested, fallback)
                elif item in self.work:
                    failing = [item]
                    self._record(item, state, proven, alone)
                else:
                    failing = [] if self._is_safe(item, fed) else [item]
                    self.may_have_left |= _leaves_quietly(item)
                    if not piped or item.words[:1] == ("read",):
                        state.apply(item, certain=not fallback and not _under_control(item))
                if counts:
                    suspects += [Block("!")] if item.negated else failing
            fallback = pipeline[-1].after == "||"
        return suspects

    def _compound(
        self,
        block: Block,
        state: ShellState,
        seen: bool,
        portable: bool,
        checked: bool,
        fallback: bool,
    ) -> list[Step | Block]:
        if block.kind == "(":
            return self.block(block, state.copy(), seen, portable, checked)
        if block.kind == "{":
            folder = state.folder
            suspects = self.block(block, state, seen, portable, checked)
            if fallback and state.folder != folder:
                state.folder = None
            return suspects
        state.names.add(block.name)
        self.block(block, state, False, False, True)
        return [] if block.kind == "function" else [block]

    def _record(self, step: Step, state: ShellState, seen: bool, portable: bool) -> None:
        prelude, complete = state.prelude()
        self.found[step] = Invocation(
            prelude + step.text,
            step.words,
            self.work[step],
            state.folder,
            portable and complete and state.can_repeat(step),
            seen and not self.may_have_left and self._shows_exit(step),
        )
        self.may_have_left |= step.words[0] == "exec"

    def _shows_exit(self, step: Step) -> bool:
        """`bash -c 'pytest | tail'` exits zero whatever the tests do."""
        if "'" not in step.text and '"' not in step.text:
            return True
        script = inline_script(*unwrap(step.words))
        if not script:
            return True
        return self.depth < _MAX_SCRIPTS and all(
            inner.exit_seen for inner in _find(script, self.depth + 1)
        )

    def _is_safe(self, step: Step, fed: bool) -> bool:
        """Whether to take it that this step of plumbing did not fail."""
        if prepares(step):
            return not self.found
        name = step.words[0]
        return (name in _CANNOT_FAIL and not step.redirects) or (fed and name in _PASSES_INPUT_ON)


def _reads_input(item: Step | Block) -> bool:
    return any("<" in operator and target != "/dev/null" for operator, target in item.redirects)


def _under_control(step: Step) -> bool:
    return any(kind not in "({" for kind in step.inside)


def _leaves(item: Step | Block) -> bool:
    """Whether the shell may end here, with a status of its own."""
    if isinstance(item, Block):
        return any(_leaves(inner) for inner in item.items)
    return item.words[:1] in (("exit",), ("exec",))


def _leaves_quietly(step: Step) -> bool:
    return step.words[:1] == ("exit",) and (step.words[-1] == "0" or not step.words[-1].isdigit())
