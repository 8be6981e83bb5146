"""What a benchmark must know of a history: where most was typed, and what. It only reads."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import orjson


class Survey(NamedTuple):
    folder: Path
    sizes: dict[Path, int]  # of every transcript, by its path in the folder
    cwd: str  # of the project with the most prompts
    prompts: list[str]  # typed there
    middling: Path  # its session of median size

    def a_tenth(self) -> list[Path]:
        """Every tenth session of each project by size, and the middling one; with subagents."""
        sessions = [name for name in self.sizes if len(name.parts) == 2]
        sessions.sort(key=lambda name: (name.parent, self.sizes[name], name))
        chosen = {name.with_suffix("").parts for name in (*sessions[5::10], self.middling)}
        return [name for name in self.sizes if name.with_suffix("").parts[:2] in chosen]


def survey(folder: Path) -> Survey:
    """Raises ValueError if nothing was typed."""
    paths = sorted(path for project in folder.glob("*/") for path in project.rglob("*.jsonl"))
    sizes = {path.relative_to(folder): path.stat().st_size for path in paths}
    typed = [
        (cwd, name, text)
        for name in sizes
        if len(name.parts) == 2
        for cwd, text in _prompts(folder / name)
    ]
    if not typed:
        raise ValueError(f"{folder} has no Claude Code transcript with a prompt")
    [(busiest, _)] = Counter(cwd for cwd, _, _ in typed).most_common(1)
    sessions = sorted({(sizes[name], name) for cwd, name, _ in typed if cwd == busiest})
    prompts = [text for cwd, _, text in typed if cwd == busiest]
    return Survey(folder, sizes, busiest, prompts, sessions[len(sessions) // 2][1])


def last_words(transcript: Path) -> tuple[str, float, str]:
    """The session id, time and branch of the last message."""
    *_, last = (each for each in _records(transcript, b'"message"') if "sessionId" in each)
    at = datetime.fromisoformat(last["timestamp"]).timestamp()
    return last["sessionId"], at, last.get("gitBranch", "")


def _prompts(transcript: Path) -> Iterator[tuple[str, str]]:
    for record in _records(transcript, b'"user"'):
        by_client = any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary")))
        if record.get("type") != "user" or by_client or "cwd" not in record:
            continue
        text = record.get("message", {}).get("content") or ""
        if isinstance(text, list):
            text = "\n".join(block.get("text", "") for block in text)
        if text.strip() and not text.lstrip().startswith(("<", "[Request interrupted")):
            yield record["cwd"], text


def _records(transcript: Path, holding: bytes) -> Iterator[dict[str, Any]]:
    with transcript.open("rb") as lines:
        for line in (line for line in lines if holding in line):
            try:
                record = orjson.loads(line)
            except ValueError:
                continue
            if isinstance(record, dict):
                yield record
