"""The calls that await their end. They are kept in the state, as it may be a sync away."""

from typing import NamedTuple

from cms.store.ids import stable_id
from cms.sync.codex.rollout import State

MAX_OPEN_CALLS = 200
MAX_ENDED = 16


class OpenCall(NamedTuple):
    id: str = ""  # as the ledger has it; '' for a call that is not kept
    tool: str = ""
    parts: int = 1
    kind: str = ""  # what `clean_output` is to make of a command's output
    is_own: bool = False  # it runs cms, whose output is kept nowhere
    process: str = ""  # the one that a command still runs as, or that a poll looks at
    stops: bool = False  # the command was sent Ctrl-C
    is_muted: bool = False  # cms was typed into the command, and its output cannot be told apart
    scripted: int = 0  # how many tools its script calls
    has_ended: bool = False  # by an event; its output is still to come


class OpenCalls:
    """By the transcript's name for each."""

    def __init__(self, state: State) -> None:
        self.state = state

    def get(self, name: str) -> OpenCall | None:
        fields = self.state.open_calls.get(name)
        return None if fields is None else OpenCall(**fields)

    def add(self, name: str, call: OpenCall) -> None:
        """A running command may have had the same name. Polls know it by its process."""
        if (former := self.get(name)) and former.kind and former.process:
            self.keep(former.id, former)
        self.keep(name, call)

    def keep(self, name: str, call: OpenCall) -> None:
        calls = self.state.open_calls
        calls[name] = call._asdict()
        if len(calls) > MAX_OPEN_CALLS:
            self.close(next(iter(calls)))

    def close(self, name: str) -> None:
        if fields := self.state.open_calls.pop(name, None):
            self.take_output(OpenCall(**fields))
        self.state.ended = [*self.state.ended[1 - MAX_ENDED :], name]

    def running_as(self, process: str) -> str:
        calls = self.state.open_calls.items()
        return next((name for name, c in calls if c["kind"] and c["process"] == process), "")

    def mark(self, process: str, **flags: bool) -> None:
        if name := self.running_as(process):
            self.state.open_calls[name] |= flags

    def keep_output(self, call: OpenCall, text: str) -> None:
        self.state.queue.append(f"{stable_id(call.id)}\n{text}")

    def take_output(self, call: OpenCall) -> str:
        for index, entry in enumerate(self.state.queue):
            if entry.startswith(stable_id(call.id)):
                return self.state.queue.pop(index).partition("\n")[2]
        return ""
