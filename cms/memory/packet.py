"""A handoff as Markdown. Each entry ends in its id, by which `cms forget` finds it again."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from cms.memory.records import CURRENT, Memory
from cms.memory.tasks import task_of
from cms.memory.wording import BY_THE_USER, speaker, title_of
from cms.text.strings import one_line

Json = dict[str, Any]

TEXT_CAP = 1500
MAX_UNCOMMITTED = 20
LISTED = 8  # of a task's steps, or a session's files
LOGS = 3
# Each section, with the kinds of memory and of instinct that it holds.
_SECTIONS = {
    "Decisions": (("decision",), ("decision",)),
    "Preferences and constraints": (("constraint", "preference", "guidance"), ("rule",)),
    "Risks": (("risk",), ("fix",)),
    "Messages": (("message",), ()),
    "Commands that work": ((), ("recipe",)),
    "Notes": (("architecture_note", "note", "claim", "observation", "artifact"), ("fact",)),
    "Resolved blockers": (("resolved_blocker",), ()),
}
_ALWAYS = (
    *("Objective", "State", "Next actions", "Open and parked topics", "Decisions"),
    *("Preferences and constraints", "Risks", "Checked claims"),
)


@dataclass
class Packet:
    folder: str
    time: str
    branch: str
    commit: list[str]
    uncommitted: list[str]
    tasks: list[Memory]  # from the top of the stack
    memories: list[Json]  # these two have been checked against the tree
    instincts: list[Json]
    sessions: list[Json]
    rules: list[Json]


def render(packet: Packet, limit: int) -> str:
    memories, instincts = (
        [each for each in beliefs if each["status"] == "active"]
        for beliefs in (packet.memories, packet.instincts)
    )
    logs = [each for each in memories if each["kind"] in ("work_session", "summary")]
    logs = sorted((m for m in logs if not m["slot"]), key=lambda m: m["created"], reverse=True)
    slots = sorted((each for each in memories if each["slot"]), key=lambda each: each["slot"])
    sections = {
        "Objective": [_purpose(each) for each in slots],
        "State": [*_tree(packet), *map(_log, logs[:LOGS]), *map(_session, packet.sessions)],
        "Next actions": _next_actions(packet.tasks, logs[:1]),
        "Open and parked topics": list(map(_task, packet.tasks)),
    }
    for title, (stated, mined) in _SECTIONS.items():
        sections[title] = [_memory(each, stated) for each in memories if each["kind"] in stated]
        sections[title] += [_entry(e["text"], e["id"]) for e in instincts if e["kind"] in mined]
    sections["Guarded paths"] = [
        _entry(f"{rule['kind']} `{rule['path']}`: {rule['reason']}") for rule in packet.rules
    ]
    sections["Checked claims"] = _claims(packet.memories + packet.instincts)
    lines = [
        f"# Handoff: {one_line(packet.folder.rpartition('/')[2] or packet.folder, 100)}",
        "",
        f"Written by cms on {packet.time[:10]}, from what was stated and what earlier sessions "
        "showed. `cms show ID` opens an entry's source.",
    ]
    for title, entries in sections.items():
        if entries or title in _ALWAYS:
            more = [f"- … and {len(entries) - limit:,} more."] * (len(entries) > limit)
            lines += ["", f"## {title}", "", *(entries[:limit] + more or ["None recorded."])]
    return "\n".join(lines) + "\n"


def _entry(text: str, id: str = "", below: Iterable[str] = ()) -> str:
    first = f"- {_inert(text)}{f' [{id[:8]}]' * bool(id)}"
    return "\n".join([first, *(f"  - {_inert(line)}" for line in below)])


def _inert(text: str) -> str:
    """On one line, and unable to open a heading, a fence or a block of HTML."""
    line = one_line(text, TEXT_CAP)
    return "\\" * line.startswith(("#", "<", ">", "```", "~~~")) + line


def _some(names: list[str]) -> str:
    return ", ".join(names[:LISTED]) + " and more" * (len(names) > LISTED)


def _whose(told: str) -> str:
    """The user's word goes without saying."""
    return f" ({told})" * (told != BY_THE_USER)


def _purpose(memory: Json) -> str:
    label = "About this project: " * (memory["slot"] == "summary")
    return _entry(f"{label}{memory['text']}{_whose(memory['speaker'])}", memory["id"])


def _tree(packet: Packet) -> list[str]:
    found = [_entry(f'Current task: "{title_of(m)}"', m.id) for m in _current(packet.tasks)]
    if packet.commit:
        place = f"On {packet.branch}" if packet.branch not in ("", "HEAD") else "On no branch"
        changes = [f"`{' '.join(line.split())}`" for line in packet.uncommitted[:MAX_UNCOMMITTED]]
        more = " and more" * (len(packet.uncommitted) > MAX_UNCOMMITTED)
        state = f"Not committed: {', '.join(changes)}{more}" if changes else "All is committed"
        found.append(_entry(f"{place}, at {packet.commit[0]}", below=[state]))
    return found


def _current(tasks: list[Memory]) -> list[Memory]:
    return [memory for memory in tasks[:1] if task_of(memory).state == CURRENT]


def _log(memory: Json) -> str:
    log = memory["log"] or {"task": "", "files": []}
    task = f" ({log['task']})" * bool(log["task"])
    files = [f"Files: {_some(log['files'])}"] * bool(log["files"])
    return _entry(
        f"Logged on {memory['created'][:10]}{task}{_whose(memory['speaker'])}: {memory['text']}",
        memory["id"],
        files,
    )


def _session(session: Json) -> str:
    branch = f" on {session['branch']}" * (session["branch"] not in ("", "HEAD"))
    below = [f"Changed: {_some(session['changed'].splitlines())}"]
    below += [f"It ended: {session['ending']}"] * bool(session["ending"])
    return _entry(
        f"Session of {session['time'][:10]}{branch}: {session['title']}", session["id"], below
    )


def _next_actions(tasks: list[Memory], logs: list[Json]) -> list[str]:
    """The current task's, then the latest log's. Any other task has its own beside it."""
    actions: dict[str, str] = {}
    for memory in _current(tasks):
        task = task_of(memory)
        phases = [phase.title for phase in task.phases if not phase.done]
        actions |= dict.fromkeys(task.next or phases[:1], memory.id)
    for each in logs:
        # A task takes over its log's next steps, and knows which of them have been taken.
        if each["log"] and each["log"]["task"] not in map(title_of, tasks):
            actions |= dict.fromkeys(each["log"]["next"], each["id"])
    return [_entry(action, id) for action, id in actions.items()]


def _task(memory: Memory) -> str:
    task = task_of(memory)
    if memory.is_bare_plan:
        unknown = "A plan that the user approved, and that may have been carried out"
        return _entry(f"{unknown}: {memory.text}", memory.id, [p.title for p in task.phases])
    below = [f"Blocked by: {task.blocker}"] * bool(task.blocker)
    below += [f"[{'x' if phase.done else ' '}] {phase.title}" for phase in task.phases]
    below += [f"Done when: {check}" for check in task.checks]
    below += [f"Step taken: {step}" for step in task.steps[-LISTED:]]
    below += [f"Next: {action}" for action in task.next if task.state != CURRENT]
    return _entry(
        f"{task.state.capitalize()}: {memory.text}{_whose(speaker(memory))}", memory.id, below
    )


def _memory(memory: Json, kinds: tuple[str, ...]) -> str:
    line = f":{memory['line']}" * bool(memory["line"])
    facts = [
        len(kinds) > 1 and memory["kind"] != "note" and memory["kind"].replace("_", " "),
        memory["severity"],
        memory["path"] and f"on `{memory['path']}{line}`",
        memory["attached"] not in (None, memory["text"]) and f"at {memory['attached']}",
        memory["attached"] and memory["parent"] and f"attached to {memory['parent'][:8]}",
        memory["speaker"] != BY_THE_USER and memory["speaker"],
    ]
    about = "; ".join(fact for fact in facts if fact)
    return _entry(
        one_line(memory["text"], TEXT_CAP - 300) + f" ({about})" * bool(about), memory["id"]
    )


def _claims(beliefs: list[Json]) -> list[str]:
    """The doubtful first. Of what is refuted, only the claim is named."""
    order = ("refuted", "moved", "verified", "uncheckable")
    found = {claim["claim"]: (claim, each["id"]) for each in beliefs for claim in each["claims"]}
    counts = Counter(claim["verdict"] for claim, _ in found.values())
    total = ", ".join(f"{counts[verdict]} {verdict}" for verdict in order if counts[verdict])
    left_out = " What rests on a refuted one is left out above." * bool(counts["refuted"])
    entries = [
        _entry(f"{verdict}: `{name}`" + f", as {claim['reason']}" * bool(claim["reason"]), id)
        for verdict in order[:3]
        for name, (claim, id) in found.items()
        if claim["verdict"] == verdict
    ]
    return [f"- Against the working tree: {total}.{left_out}", *entries] if found else []
