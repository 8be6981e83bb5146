"""Where Claude Code keeps its transcripts, and what their paths tell."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase

from cms.store.exclusions import excluded_by
from cms.sync.agent import Agent, Reading, Surroundings
from cms.sync.claude.fields import label
from cms.sync.claude.state import CLIENT, VERSION, State
from cms.sync.lines import read_lines


def _first_state(path: str, around: Surroundings) -> State:
    """Until a record says otherwise, the file's name gives the session and its folder's the cwd."""
    exclude = around.exclude
    folder, name = os.path.split(path)
    state = State(session=name.removesuffix(".jsonl"))
    for pattern in exclude:
        lossy = re.sub(r"[^a-z0-9*?]", "-", os.path.expanduser(pattern).rstrip("/\\").lower())
        if fnmatchcase(f"{os.path.basename(folder).lower()}-", f"*{lossy}-*"):
            state.excluded_by = pattern
    if exclude and os.path.basename(folder) == "subagents":
        # A subagent is excluded with its session, wherever it works.
        state.cwd = _opening_folder(f"{os.path.dirname(folder)}.jsonl")
        state.excluded_by = excluded_by(state.cwd, exclude)
    return state


def _opening_folder(path: str) -> str:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        for _, records, _ in read_lines(file):
            if records and (cwd := label(records[0], "cwd")):
                return cwd
    return ""


def _reader(state: State, excluded_by: Callable[[str], str]) -> Reading:
    from cms.sync.claude.reader import Reader  # a sync with nothing new does without it

    return Reader(state, excluded_by)


AGENT = Agent(
    name=CLIENT,
    version=VERSION,
    is_transcript=lambda path: path.endswith(".jsonl"),
    state=State,
    first_state=_first_state,
    reader=_reader,
    skipped_folders=("tool-results", "memory"),
)
