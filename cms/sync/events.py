"""What a reader makes of a transcript, whichever agent wrote it. All text is already clean."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cms.sync.own_commands import is_own_refusal, is_own_tool
from cms.text import summaries
from cms.text.invocations import invocations
from cms.text.outcomes import PASSED, judge, judge_steps
from cms.text.shell import split
from cms.text.wrappers import program

# The most characters kept of each kind of text.
SPEECH_CAP = 20_000
THINKING_CAP = 6_000
COMMAND_CAP = 8_000
DETAIL_CAP = 400
EDIT_SIDE_CAP = 240

ROW_BYTES = 100  # without its text

OWN_PROGRAMS = ("cms", "cms-hook")


class Origin(NamedTuple):
    session: str
    agent: str
    cwd: str
    branch: str


class Observation(NamedTuple):
    """Kinds with text: prompt, plan, answer, denial, reply, thinking, recap, pull_request.

    Events: interruption, compaction, and injection, whose text is the ids of what cms said.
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
    step_outcomes: str = ""


class Result(NamedTuple):
    """Statuses: ok, error, timeout, interrupted, denied, cancelled, background, and unreported,
    which means that it ran but the transcript has no exit code.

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
    # Calls whose result is another record's report of it, which may be a shortened one.
    relayed: set[str] = field(default_factory=set)
    titles: list[Title] = field(default_factory=list)
    anchors: list[tuple[int, str, int]] = field(default_factory=list)  # key, session, second
    # Where a conversation that was read whole took place. An earlier reading may not have known.
    homes: list[Origin] = field(default_factory=list)

    def __getstate__(self) -> dict[str, Any]:
        """Plain tuples travel between processes three times faster than named ones."""
        rows = {"observations": self.observations, "calls": self.calls.values()}
        return vars(self) | {name: list(map(tuple, named)) for name, named in rows.items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.observations = list(map(Observation._make, state["observations"]))
        self.calls = {call.call_id: call for call in map(Call._make, state["calls"])}

    def size(self) -> int:
        """About how many bytes of the store it will take."""
        said = sum(len(row.text) + ROW_BYTES for row in self.observations)
        return said + sum(len(call.output) + 2 * ROW_BYTES for call in self.calls.values())

    def add_result(self, result: Result) -> None:
        if call := self.calls.get(result.call_id):
            self.calls[call.call_id] = answered(call, result)
        else:
            self.results.append(result)


def answered(call: Call, result: Result) -> Call:
    """The call with its result, be they one line or one sync apart."""
    if result.status == "background" and call.status not in ("pending", "background"):
        return call  # read again, after the task's end
    if call.command is None and result.status == "ok":
        return Call._make((*call[:9], "ok", None, result.task or None, "", PASSED, ""))
    output = result.output if result.call_id else result.output or call.output
    if result.status != "ok" and result.exit_code is None and is_own_refusal(output):
        output = "cms refused this call."  # its reason is a rule's or a memory's, and goes with it
    elif is_own_tool(call.tool):
        output = ""
    elif call.command and runs_cms(call.command):
        # cms never learns from its own output. Of a chain, the other steps' verdicts are kept.
        others = not all(program(step.words) in OWN_PROGRAMS for step in invocations(call.command))
        output = (
            "\n".join(output[f.start : f.end] for f in summaries.read(output)) if others else ""
        )
    ending = (result.status, result.exit_code, result.task or None, output)
    return Call(*call[:9], *ending, *judged(call.command, result.status, output))


def judged(command: str | None, status: str, output: str) -> tuple[str, str]:
    """A call's outcome, and those of its invocations, joined by spaces."""
    # A pending call has none when it is first read, and reading it again must change nothing.
    steps = judge_steps(command, status, output) if command and status != "pending" else []
    return judge(command or "", status, output), " ".join(outcome for _, outcome in steps)


def runs_cms(command: str) -> bool:
    return "cms" in command and any(program(step.words) in OWN_PROGRAMS for step in split(command))
