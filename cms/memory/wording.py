"""A memory as one line, for an agent's context and for a handoff."""

from cms.memory.records import AGENT, BLOCKED, CURRENT, OPEN, PARKED, SHARED, Memory, Task
from cms.text.strings import one_line

TEXT_CAP = 400
TITLE_CAP = 140
PART_CAP = 110
LISTED = 3
BY_THE_USER, _BY_AN_AGENT = "by the user", "by an agent"
_REWORDING = ("edited", "step", "blocked")  # the changes that can bring new words
_LABELS = {"architecture_note": "Architecture", "work_session": "Logged work"}
_SLOT_LABELS = {"objective": "Objective", "summary": "About this project"}
_TASK_LABELS = {
    CURRENT: "Current task",
    PARKED: "Parked task",
    BLOCKED: "Blocked task",
    OPEN: "Open task",
}


def title_of(memory: Memory) -> str:
    return one_line(memory.text.partition("\n")[0], TITLE_CAP)


def speaker(memory: Memory) -> str:
    """An agent may add to a person's task, and its words must not pass as theirs."""
    first, amended = _first_speaker(memory), False
    for change in memory.history:
        if change.what in _REWORDING and change.by == AGENT:
            amended = True
        elif change.what == "promoted":
            amended = False
    return first + ", with an agent's changes" * (amended and first != _BY_AN_AGENT)


def _first_speaker(memory: Memory) -> str:
    if memory.source == SHARED:
        return f"shared by {memory.author or 'a teammate'}"
    if memory.source.startswith("file:"):
        return f"from {memory.source.rpartition('/')[2].removeprefix('file:')}"
    if memory.source.startswith("instinct:"):
        return "learned on another machine"
    if memory.source.startswith("plan:"):
        return "approved by the user"
    if memory.stated_by == AGENT:
        return "confirmed by the user" if memory.is_a_persons_word else _BY_AN_AGENT
    return f"imported, by {memory.author or 'someone'}" if memory.source else BY_THE_USER


def line_of(memory: Memory, attachments: list[Memory]) -> str:
    """A label, a colon, and the rest. The hook puts a note's place before that colon."""
    if memory.is_bare_plan:
        label, text = "Plan", f'"{title_of(memory)}"'  # how far it has got is not known
    elif memory.task:
        label = _TASK_LABELS.get(memory.task.state, "Task")
        text = "; ".join((f'"{title_of(memory)}"', *progress(memory.task)))
    elif memory.attached:
        label, text = "Attachment", attachment(memory)
    else:
        kind = _LABELS.get(memory.kind, memory.kind.replace("_", " ").capitalize())
        label, text = _SLOT_LABELS.get(memory.slot, kind), one_line(memory.text, TEXT_CAP)
    if memory.log:
        text = f"{one_line(memory.log.task, PART_CAP)}: {text}" if memory.log.task else text
        text = f"{text.rstrip('.')}; next: {_some(memory.log.next)}" if memory.log.next else text
    if attachments:
        told = speaker(memory)
        listed = (
            attachment(each) + f", {speaker(each)}" * (speaker(each) != told)
            for each in attachments[:LISTED]
        )
        text += f" (attached: {'; '.join(listed)})"
    return f"{label}{f' ({memory.severity})' * bool(memory.severity)}: {text}"


def attachment(memory: Memory) -> str:
    titled = memory.text != memory.attached
    return f"{one_line(memory.text, TITLE_CAP)}, at " * titled + one_line(memory.attached, TEXT_CAP)


def progress(task: Task) -> list[str]:
    parts = [f"blocked by: {one_line(task.blocker, PART_CAP)}"] if task.blocker else []
    if left := [(n, phase) for n, phase in enumerate(task.phases, 1) if not phase.done]:
        n, phase = left[0]
        parts.append(f"phase {n} of {len(task.phases)}: {one_line(phase.title, PART_CAP)}")
    for name, entries in (
        ("last step", task.steps[-1:]),
        ("next", task.next),
        ("done when", task.checks),
    ):
        parts += [f"{name}: {_some(entries)}"] if entries else []
    return parts


def _some(entries: list[str]) -> str:
    shown = " / ".join(one_line(each, PART_CAP).rstrip(".") for each in entries[:LISTED])
    return shown + " and more" * (len(entries) > LISTED)
