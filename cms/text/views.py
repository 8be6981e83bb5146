"""How much of a step's output and exit status gets through the rest of its call."""

import re

from cms.text.invocations import Invocation
from cms.text.output import GAP
from cms.text.shell import Block, Step, parse, split
from cms.text.wrappers import inline_script, unwrap

GREPS = frozenset(("grep", "egrep", "fgrep", "rg"))
ALL = 1 << 30  # more lines than any output has

_Words = tuple[str, ...]
_Pipeline = list[Step | Block]

_HARMLESS_FILTERS = frozenset(("cat", "tee", "tr", "cut", "uniq", "less", "col", "ansi2txt"))
_READERS = GREPS | {"cat", "tail", "head", "sed", "awk", "less", "jq", "gh", "curl", "docker"}
_OPAQUE: _Words = ("",)  # a filter of which nothing is known
_GREP_VALUES = frozenset(("-A", "-B", "-C", "-m"))


class View:
    """What a reader of the call's output can tell about one step."""

    __slots__ = ("after", "closing", "exited", "greps", "lines", "maybe_closing", "runs", "stderr")

    def __init__(self) -> None:
        self.closing = True  # the step's last lines are there, unless `greps` dropped them
        self.maybe_closing = False  # they are if `head` had room, which the excerpt does not say
        self.lines = ALL  # at least this many of the last lines got through
        self.greps: list[_Words] = []
        self.stderr = True  # its error stream was not thrown away
        self.runs = True  # no `if`, loop or `||` could have skipped it
        self.exited: bool | None = None  # whether with zero, if an `echo` tells
        self.after: list[int] = []  # the steps that had to exit zero for this one to start

    def would_show(self, sample: str) -> bool:
        """Whether a line like `sample` would have got through every grep."""
        return all(_lets_through(grep, sample) for grep in self.greps)


class Call:
    """The views of a call's invocations, in their order, and what else wrote to its output."""

    def __init__(self, command: str, work: tuple[Invocation, ...], output: str) -> None:
        root, self.steps = parse(command)
        self.views = [View() for _ in work]
        self.echoed: set[str] = set()  # lines that the command itself spells out
        self.quotes = False  # a step prints text from elsewhere, such as an old log
        self._lines = output.split("\n")
        self._cut_short = _is_cut_short(output)
        self._index: dict[Step, int] = {}
        self._logs: set[str] = set()
        for step in self.steps:
            at = len(self._index)
            if at < len(work) and step.words == work[at].words:
                self._index[step] = at
            elif text := _echo(step):
                self.echoed.update(line.strip() for line in text.split("\\n"))
        self._walk(root, [], View())

    def _walk(self, block: Block, filters: list[_Words], outer: View) -> None:
        pipelines = _pipelines(block)
        after, operator = outer.after, ";"
        for at, pipeline in enumerate(pipelines):
            if operator != "&&":
                after = outer.after
            for place, item in enumerate(pipeline):
                index = self._index.get(item) if isinstance(item, Step) else None
                if isinstance(item, Step) and index is None:
                    self.quotes |= place == 0 and self._quotes(item)
                    continue
                view = View() if index is None else self.views[index]
                view.after = after
                view.runs = outer.runs and operator != "||"
                view.stderr = outer.stderr and not _drops_errors(item)
                chain = self._filters(pipeline[place:], pipelines[at + 1 :]) + filters
                if isinstance(item, Block):
                    view.runs &= item.kind in ("(", "{")
                    self._walk(item, chain, view)
                    continue
                self._apply(view, _inner_filters(item) + chain)
                if not item.negated:
                    view.exited = self._exited(pipeline, place, pipelines[at + 1 : at + 3])
                    if after and not view.exited:
                        view.exited = None  # the status may be that of an earlier step
            last = pipeline[-1]
            if isinstance(last, Step) and last in self._index and operator != "||":
                after = after if last.negated else [*after, self._index[last]]
            operator = last.after

    def _quotes(self, step: Step) -> bool:
        words = step.words
        if words[:1] == ("git",):
            return any(word in ("log", "show", "diff", "grep") for word in words[1:4])
        reads = bool(words) and words[0] in _READERS and self._logs.isdisjoint(words)
        return reads and not _target(step)

    def _filters(self, pipeline: _Pipeline, later: list[_Pipeline]) -> list[_Words]:
        """What the first item's output passes through, by way of a log file too."""
        filters = [_words(item) for item in pipeline[1:]]
        self._logs.update(words[-1] for words in filters if words[0] == "tee")
        if pipeline[-1].after == "&":
            filters.append(_OPAQUE)
        if target := _target(pipeline[-1]):
            self._logs.add(target)
            reader = next((each for each in later if target in _words(each[0])[1:]), None)
            filters += [_words(item) for item in reader] if reader else [_OPAQUE]
        return filters

    def _apply(self, view: View, filters: list[_Words]) -> None:
        view.closing = not self._cut_short
        # The client trims blank lines at the ends, so the count may be one short.
        shown = len(self._lines) + 1 if any(self._lines) else 0
        gapped = GAP in self._lines
        for words in filters:
            name = words[0].rpartition("/")[2]
            if name == "tail":
                if gapped or shown >= _count(words):
                    view.lines = min(view.lines, _count(words))
            elif name == "head":
                if gapped or shown >= _count(words):
                    view.maybe_closing = view.closing and shown < _count(words)
                    view.closing = False
            elif name in GREPS:
                view.greps.append(words)
            elif name not in _HARMLESS_FILTERS and not _only_substitutes(words):
                view.closing = view.maybe_closing = False

    def _exited(self, pipeline: _Pipeline, place: int, later: list[_Pipeline]) -> bool | None:
        """Reads `; echo $?`, `&& echo done` and `|| echo broken`."""
        operator, own = pipeline[-1].after, place == len(pipeline) - 1
        texts = [_echo(each[0]) if len(each) == 1 else "" for each in later] + ["", ""]
        if operator == "&" or not texts[0]:
            return None
        marks = [f"${{PIPESTATUS[{place}]}}", f"${{pipestatus[{place + 1}]}}"] + ["$?"] * own
        for mark in marks:
            before, found, rest = texts[0].partition(mark)
            if found:
                codes = [
                    code
                    for line in self._lines
                    if line.startswith(before) and line.endswith(rest)
                    if (code := line[len(before) : len(line) - len(rest)]).isdigit()
                ]
                return codes[0] == "0" if len(codes) == 1 else None
        if own and operator in ("&&", "||"):
            if texts[0] in self._lines:
                return operator == "&&"
            if later[0][0].after == "||" and texts[1] and texts[1] in self._lines:
                return False
        return None


def _pipelines(block: Block) -> list[_Pipeline]:
    pipelines: list[_Pipeline] = [[]]
    for item in block.items:
        pipelines[-1].append(item)
        if item.after != "|":
            pipelines.append([])
    return [pipeline for pipeline in pipelines if pipeline]


def _words(item: Step | Block) -> _Words:
    return (isinstance(item, Step) and item.words) or _OPAQUE


def _echo(item: Step | Block) -> str:
    words = _words(item)
    if words[0] not in ("echo", "printf") or item.redirects:
        return ""
    return " ".join(word for word in words[1:] if word not in ("-e", "-n"))


def _target(item: Step | Block) -> str:
    """The file that standard output goes to, if any."""
    files = (">", ">>", "1>", "1>>", "&>", "&>>", ">|")
    return next((target for operator, target in item.redirects if operator in files), "")


def _drops_errors(item: Step | Block) -> bool:
    return any(operator in ("2>", "2>>") for operator, _ in item.redirects)


def _inner_filters(step: Step) -> list[_Words]:
    """The filters within `bash -c 'pytest | tail'`."""
    if not any("|" in word for word in step.words):
        return []
    steps = split(inline_script(*unwrap(step.words)) or "")
    return [_words(steps[at + 1]) for at, each in enumerate(steps[:-1]) if each.after == "|"]


def _is_cut_short(output: str) -> bool:
    """The client keeps only the start of a very long output."""
    return output.startswith("<persisted-output>") or " lines truncated] ..." in output[-200:]


def _count(words: _Words) -> int:
    """How many lines `head` or `tail` lets through."""
    options = " ".join(words[1:])
    if found := re.match(r"(?:-n ?|--lines[= ]|-)(\+?)(\d{1,9})\b", options):
        return ALL if found[1] else int(found[2])
    return 1 if "-c" in options else 10


def _only_substitutes(words: _Words) -> bool:
    scripts = [word for word in words[1:] if not word.startswith("-")]
    return words[0] == "sed" and "-n" not in words and all(each[:1] == "s" for each in scripts)


def _lets_through(grep: _Words, sample: str) -> bool:
    """Compares the pattern's plain words with the sample; a stranger's regex is never run."""
    flags, patterns = "", []
    words = iter(grep[1:])
    for word in words:
        if word in _GREP_VALUES:
            flags += word[1]
            next(words, "")
        elif re.fullmatch(r"-[A-Za-z]+\d*", word):
            flags += word[1:]
        elif not re.match(r"--[a-z]", word) and word != "--":
            patterns.append(word)
    if not set(flags).isdisjoint("qclm"):
        return False
    pattern = re.sub(r"\\[A-Za-z]|\[[^\]]{0,40}\]", ".", "|".join(patterns))
    if "i" in flags:
        pattern, sample = pattern.lower(), sample.lower()
    options = [re.findall(r"[^\s\\^$.*+?(){}]+", option) for option in pattern.split("|")]
    matches = any(pieces and all(piece in sample for piece in pieces) for pieces in options)
    return matches != ("v" in flags)
