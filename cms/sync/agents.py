"""The agents whose transcripts are read. Loading a reader takes time, so it waits for a folder."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from cms import paths
from cms.sync.agent import Agent


class Listing(NamedTuple):
    module: str  # it exports an `AGENT`
    folders: Callable[[], list[str]]  # searched to any depth


# By the agent's name, in the order of reading.
AGENTS = {
    "claude": Listing("cms.sync.claude.agent", lambda: [paths.transcripts()]),
    "codex": Listing("cms.sync.codex.agent", paths.codex_rollouts),
    "gemini": Listing("cms.sync.gemini.agent", paths.gemini_chats),
}


def load(name: str) -> Agent:
    agent: Agent = import_module(AGENTS[name].module).AGENT
    return agent


def folders_of(agent: Agent) -> list[str]:
    return AGENTS[agent.name].folders()


def in_use() -> list[Agent]:
    return [load(name) for name, each in AGENTS.items() if any(map(_may_exist, each.folders()))]


def _may_exist(folder: str) -> bool:
    """One that cannot be reached is for the sync to report."""
    try:
        os.stat(folder)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return True
