"""What the reading of a transcript keeps between two syncs."""

from dataclasses import dataclass, field

from cms.sync.agent import BaseState

# Raise it when more or other things are read: the next sync then reads every transcript again.
VERSION = 2
CLIENT = "claude"

# The tool, the background task that it polls, and what `clean_output` is to make of its output.
OpenCall = tuple[str, str, str]


@dataclass
class State(BaseState):
    entrypoint: str = ""
    opened_at: int = 0
    at: int = 0  # the last time seen, for records that have none
    tick: str = ""  # the agent and millisecond of the last row
    rows_in_tick: int = 0
    warming_up: str = ""  # the subagent that was only asked to warm up
    open_calls: dict[str, OpenCall] = field(default_factory=dict)  # by id
    queue: list[str] = field(default_factory=list)  # typed while the agent was working
