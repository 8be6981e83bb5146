"""The figures that speed.py reports, what is asked of them, and their table."""

from typing import NamedTuple

Figures = dict[str, float | None]  # None where the platform does not tell


class Target(NamedTuple):
    label: str
    unit: str
    must: float | None = None
    aim: float | None = None
    at_least: bool = False

    def is_missed_by(self, figure: float | None) -> bool:
        if figure is None or self.must is None:
            return False
        return figure < self.must if self.at_least else figure > self.must


# They are set for a history of 2.3 GB.
TARGETS = {
    "first_sync_ratio": Target("First sync, to the parse floor", "x", 5, 2),
    "peak_mb": Target("Peak memory of a sync process", " MB", 300, 150),
    "stored_percent": Target("Stored size", " %", 10, 5),
    "idle_sync_ratio": Target("Idle sync, to the start floor", "x", 6, 2),
    "hook_p50_ratio": Target("Hook p50, to the start floor", "x", 1.3, 0.9),
    "hook_p95_ratio": Target("Hook p95, to the start floor", "x", 2, 1.2),
    "answered_percent": Target("Prompts answered, at least", " %", 20, at_least=True),
    "search_p50_ratio": Target("Search p50, to the start floor", "x", 5, 2),
    "turn_ratio": Target("One new turn, to the same at a tenth", "x", 1.5, 1),
    "busy_hook_p50_ms": Target("Hook during a first sync, p50", " ms", 100),
    "busy_hook_p95_ms": Target("Hook during a first sync, p95", " ms", 100),
    "busy_hook_max_ms": Target("Hook during a first sync, maximum", " ms", 100),
    "busy_hook_timeouts": Target("Hook during a first sync, timeouts", "", aim=0),
}
_BASIS = """\
History      {history_mb:g} MB in {files} files; the tenth has {tenth_mb:g} MB
First sync   {first_sync_s:g} s; the parse floor {parse_floor_s:g} s
Start floor  {start_floor_ms:g} ms
One turn     {turn_ms:g} ms; at a tenth {tenth_turn_ms:g} ms
Prompts      {prompts} after the first sync, {busy_prompts} during it
"""


def missed(figures: Figures) -> list[str]:
    return [name for name, target in TARGETS.items() if target.is_missed_by(figures[name])]


def table(figures: Figures) -> str:
    lines = [_BASIS.format_map(figures), f"{'':<38}{'measured':>10}{'must':>9}{'aim':>9}"]
    for name, target in TARGETS.items():
        figure, must, aim = (
            "-" if number is None else f"{number:g}{target.unit}"
            for number in (figures[name], target.must, target.aim)
        )
        verdict = "  MISSED" * target.is_missed_by(figures[name])
        lines.append(f"{target.label:<38}{figure:>10}{must:>9}{aim:>9}{verdict}")
    return "\n".join(lines)
