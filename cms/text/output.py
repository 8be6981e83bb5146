"""What is kept of a command's output: plain text, cut down to the lines that matter."""

import re

from cms.text import summaries
from cms.text.summaries import Finding

GAP = "…"

_WHOLE_CHARS = 700  # shorter output is kept as it is
_HEAD_CHARS = 200
_TAIL_CHARS = 400
_MAX_CHARS = 2000
_LINE_CHARS = 240

_CONTROLS = bytes([*range(9), *range(11, 32), 127])
# Compiled on first use, by `re`: most text has none of these.
_ESCAPES = (
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]"  # colours and cursor movement
    r"|[\]P_^X][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # titles and hyperlinks
    r"|[ -/]*+[0-~])"
)
_LINE_RESTART = r"\x1b\[[01]?G"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"

_NO_DIGITS = str.maketrans("", "", "0123456789")
_DECIDING = frozenset((summaries.FAILED, summaries.PASSED, summaries.FAULT))


def plain(text: str) -> str:
    """`text` as a terminal would leave it, without escape codes or control characters."""
    if text.isprintable() or not _has_controls(text):
        return text
    if "\x1b" in text:
        text = re.sub(_ESCAPES, "", re.sub(_LINE_RESTART, "\r", text))
    if "\r" in text:
        # A progress bar redraws its line, and only the last drawing stays.
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return re.sub(_CONTROL, "", text) if _has_controls(text) else text


def _has_controls(text: str) -> bool:
    # Several times faster than a regex search. Latin-1 holds every control character.
    data = text.encode("latin-1", "ignore")
    controls = _CONTROLS if data.isascii() else _CONTROLS + bytes(range(128, 160))
    return len(data.translate(None, controls)) != len(data)


def excerpt(text: str) -> str:
    """The head, the tail, and the summaries and diagnostics between; `GAP` stands for the rest."""
    if len(text) <= _WHOLE_CHARS or len(text := text.rstrip()) <= _WHOLE_CHARS:
        return text
    findings = summaries.read(text)
    troubled = any(finding.rule.signal in summaries.TROUBLE for finding in findings)
    if troubled and len(text) <= _MAX_CHARS:
        return text
    kept = _Selection(text)
    kept.add_ends()
    for finding in _by_importance(text, findings):
        if kept.room < 20:
            break
        kept.add(finding.start, finding.end)
    for finding in findings:
        if finding.rule.signal in summaries.TROUBLE and not kept.add_next_line(finding):
            break
    return kept.render()


def _by_importance(text: str, findings: list[Finding]) -> list[Finding]:
    """One finding of each kind before a second of any, so that no kind crowds out a verdict."""
    kinds: dict[summaries.Rule, list[Finding]] = {}
    for finding in findings:
        kinds.setdefault(finding.rule, []).append(finding)
    ranked = []
    for rule, kind in kinds.items():
        weight = 0 if rule.signal in _DECIDING else 2 if rule.signal == summaries.NOTE else 1
        wordings: set[str] = set()
        # The last goes first, since what follows a fault decides whether it stands.
        for finding in (kind[-1], *kind[:-1][:200]):
            # Places and counts aside, a hundred lint findings are often the same few.
            line = text[finding.start : min(finding.end, finding.start + _LINE_CHARS)]
            wording = (line.partition(": ")[2] or line).translate(_NO_DIGITS)
            if wording not in wordings or rule.signal == summaries.PASSED:
                turn = len(wordings) if rule.signal in summaries.TROUBLE else 3 * len(wordings)
                ranked.append((turn, weight, finding.start, finding))
                wordings.add(wording)
    return [entry[-1] for entry in sorted(ranked)]


def _capped(line: str) -> str:
    """A long line keeps its end too, where linters name the rule and runners the result."""
    if len(line) <= _LINE_CHARS:
        return line
    return line[: _LINE_CHARS * 3 // 4] + GAP + line[1 - _LINE_CHARS // 4 :]


class _Selection:
    """Lines chosen from a text, within the size limit."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.room = _MAX_CHARS
        self.lines: dict[int, int] = {}  # where each starts and ends

    def add(self, start: int, end: int) -> bool:
        """Adds the lines `text[start:end]`, all or none. False when they do not fit."""
        new = {}
        cost = len(GAP) + 1
        for line in self.text[start:end].split("\n"):
            if start not in self.lines:
                new[start] = start + len(line)
                cost += min(len(line), _LINE_CHARS) + 1
            start += len(line) + 1
        if not new:
            return True
        if cost > self.room:
            return False
        self.room -= cost
        self.lines.update(new)
        return True

    def add_ends(self) -> None:
        """The whole lines that fit at each end, and a long one if they come to too little."""
        text, size = self.text, len(self.text)
        self.add(0, max(text.rfind("\n", 0, _HEAD_CHARS), self._line_end(_HEAD_CHARS // 4)))
        fitting = self._line_end(size - _TAIL_CHARS)
        least = text.rfind("\n", 0, size - _TAIL_CHARS // 4)
        self.add(min(fitting, least) + 1, size)

    def add_next_line(self, finding: Finding) -> bool:
        """The line after a kept one often holds the message or the place. False when full."""
        start = finding.end + 1
        if finding.start not in self.lines or start >= len(self.text):
            return True
        return self.add(start, self._line_end(start))

    def render(self) -> str:
        parts = []
        expected = 0
        for start, end in sorted(self.lines.items()):
            if start > expected:
                parts.append("" if start == expected + 1 else GAP)
            parts.append(_capped(self.text[start:end]))
            expected = end + 1
        return "\n".join(parts)

    def _line_end(self, start: int) -> int:
        end = self.text.find("\n", start)
        return end if end >= 0 else len(self.text)
