"""Which files are Codex CLI's rollouts, and what their names tell."""

import os

from cms.sync.agent import Agent, Surroundings
from cms.sync.codex.reader import VERSION, Reader
from cms.sync.codex.rollout import CLIENT, State

_TIME_LENGTH = len("rollout-2026-03-02T09-00-00-")


def _first_state(path: str, around: Surroundings) -> State:
    """The file's name gives the session, should its first line be damaged."""
    name = os.path.basename(path).removesuffix(".jsonl")
    session = name[_TIME_LENGTH:].partition("_")[0] or name
    return State(session=session, turn=session, needs_folder=bool(around.exclude))


AGENT = Agent(
    name=CLIENT,
    version=VERSION,
    is_transcript=lambda path: path.endswith(".jsonl"),
    state=State,
    first_state=_first_state,
    reader=Reader,
    compresses=True,
)
