"""What a reader makes of a transcript, whichever agent wrote it. All text is already clean."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cms.text.outcomes import judge
from cms.text.shell import split
from cms.text.wrappers import program

# The most characters kept of each kind of text.
SPEECH_CAP = 20_000
THINKING_CAP = 6_000
COMMAND_CAP = 8_000
DETAIL_CAP = 400
EDIT_SIDE_CAP = 240

OWN_PROGRAMS = ("cms", "cms-hook")


class Origin(NamedTuple):
    session: str
    agent: str
    cwd: str
    branch: str


class Observation(NamedTuple):
    """Kinds with text: prompt, plan, answer, denial, reply, thinking, recap, pull_request.

    Events without: interruption, compaction.
    """

    id: str
    origin: Origin
    at: int
    kind: str
    text: str


class Call(NamedTuple):
    """The status is pending until a result gives it another."""

    id: str
    origin: Origin
    at: int
    call_id: str
    tool: str
    action: str
    command: str | None
    target: str
    detail: str
    status: str = "pending"
    exit_code: int | None = None
    task: str | None = None
    output: str = ""
    outcome: str = "unknown"


class Result(NamedTuple):
    """Statuses: ok, error, timeout, interrupted, denied, cancelled, background.

    The end of a background task has no `call_id`, and is matched by `task`.
    """

    call_id: str
    task: str
    at: int
    status: str
    exit_code: int | None
    output: str


class Title(NamedTuple):
    anchor: int  # the key of the session's id, or of a message's
    rank: int
    text: str


class Opening(NamedTuple):
    client: str
    entrypoint: str
    at: int


@dataclass
class Events:
    """Everything in one stretch of a transcript."""

    sessions: dict[str, Opening] = field(default_factory=dict)
    observations: list[Observation] = field(default_factory=list)
    calls: dict[str, Call] = field(default_factory=dict)  # by call_id
    results: list[Result] = field(default_factory=list)  # those whose call is not in `calls`
    titles: list[Title] = field(default_factory=list)
    anchors: list[tuple[int, str, int]] = field(default_factory=list)  # key, session, second

    def add_result(self, result: Result) -> None:
        if call := self.calls.get(result.call_id):
            self.calls[call.call_id] = answered(call, result)
        else:
            self.results.append(result)


def answered(call: Call, result: Result) -> Call:
    """The call with its result, be they one line or one sync apart."""
    if result.status == "background" and call.status not in ("pending", "background"):
        return call  # read again, after the task's end
    output = result.output if result.call_id else result.output or call.output
    if call.command is None:
        output = "" if result.status == "ok" else output
    elif runs_cms(call.command):
        output = ""  # cms never learns from its own output
    outcome = judge(call.command or "", result.status, output)
    return Call(*call[:9], result.status, result.exit_code, result.task or None, output, outcome)


def runs_cms(command: str) -> bool:
    return "cms" in command and any(program(step.words) in OWN_PROGRAMS for step in split(command))
