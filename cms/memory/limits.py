"""What a memory may hold. Whatever comes from outside passes here before it is saved."""

from cms.errors import UsageError, check_choice
from cms.memory.records import (
    EVERYWHERE,
    KINDS,
    MAX_ITEM_CHARS,
    MAX_ITEMS,
    MAX_TEXT_CHARS,
    SEVERITIES,
    Memory,
    Task,
)
from cms.text.clean import clean
from cms.text.strings import valid_unicode


def tidy(memory: Memory) -> Memory:
    """Take out secrets and control codes, and refuse what is wrong. It changes the memory."""
    check_choice("kind", memory.kind[:40], KINDS, field="kind")
    if memory.severity:
        check_choice("severity", memory.severity[:40], SEVERITIES, field="severity")
    if not 1 <= memory.salience <= 5:
        raise UsageError(f"The salience is from 1 to 5, not {memory.salience}.")
    if not 0 <= memory.confidence <= 1:
        raise UsageError(f"The confidence is from 0 to 1, not {memory.confidence}.")
    if memory.project == EVERYWHERE and (memory.path or memory.branch):
        raise UsageError("A memory for every project can have no path and no branch.")
    for place in (memory.path, memory.attached):
        if min(place, default=" ") < " ":
            raise UsageError(f"{place[:200]!r} has a control character, so it cannot be stored.")
    memory.text = _text("text", memory.text, MAX_TEXT_CHARS)
    if not memory.text:
        raise UsageError("The text is empty.", field="text")
    memory.tags = list(dict.fromkeys(tag.lower() for tag in _lines("tags", memory.tags)))
    memory.evidence = list(dict.fromkeys(_lines("evidence", memory.evidence)))
    for name in ("reason", "branch", "role", "author"):
        setattr(memory, name, _line(name, getattr(memory, name)))
    memory.attached = _text("attachment", memory.attached, MAX_TEXT_CHARS)
    for change in memory.history:
        change.text = _text("history", change.text, MAX_TEXT_CHARS)
    memory.task = (memory.task or Task(moved_at=memory.at)) if memory.kind == "task" else None
    if task := memory.task:
        task.blocker = _line("blocker", task.blocker)
        task.steps = _lines("steps", task.steps[-MAX_ITEMS:])
        task.checks, task.next = _lines("checks", task.checks), _lines("next actions", task.next)
        _refuse_many("phases", len(task.phases))
        for phase in task.phases:
            phase.title = _line("phase", phase.title)
    if log := memory.log:
        log.task = _line("task", log.task)
        log.files, log.next = _lines("files", log.files), _lines("next steps", log.next)
    return memory


def _text(name: str, text: str, most: int) -> str:
    if len(text) > most:
        raise UsageError(f"The {name} has {len(text):,} characters, and the most is {most:,}.")
    return clean(valid_unicode(text), most).strip() if text else ""


def _line(name: str, text: str) -> str:
    return " ".join(_text(name, text, MAX_ITEM_CHARS).split())


def _lines(name: str, texts: list[str]) -> list[str]:
    _refuse_many(name, len(texts))
    return [line for text in texts if (line := _line(f"entry in {name}", text))]


def _refuse_many(name: str, count: int) -> None:
    if count > MAX_ITEMS:
        raise UsageError(f"There are {count:,} {name}, and the most is {MAX_ITEMS}.")
