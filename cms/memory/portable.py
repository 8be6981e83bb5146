"""A memory as a JSON record that means the same on any machine: no row numbers, ISO times."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from cms import clock
from cms.errors import CmsError
from cms.memory.limits import tidy
from cms.memory.records import MAX_ITEM_CHARS, Change, Log, Memory, Phase, Task
from cms.text.clean import clean

if TYPE_CHECKING:
    from cms.memory.shapes import MemoryRecord

_AS_THEY_ARE = "id kind text status tags salience confidence evidence stated_by revision".split()
_NULL_IF_EMPTY = """reason branch role path line line_mark severity author decision source parent
                    replaces superseded_by slot attached""".split()


def exact_time(moment: int) -> str:
    """To the microsecond, as the later of two copies wins."""
    return f"{clock.iso(moment)[:-1]}{moment % 1000:03}Z"


def to_record(memory: Memory) -> dict[str, Any]:
    """Every field but the project, which the record's holder names."""
    record = {name: getattr(memory, name) for name in _AS_THEY_ARE}
    record |= {name: getattr(memory, name) or None for name in _NULL_IF_EMPTY}
    task = None
    if memory.task:
        task = asdict(memory.task)
        task["moved"] = exact_time(task.pop("moved_at"))
    return record | {
        "task": task,
        "log": memory.log and asdict(memory.log),
        "history": [
            {"time": exact_time(c.at), "change": c.what, "by": c.by, "was": c.text or None}
            for c in memory.history
        ],
        "expires": exact_time(memory.expires_at) if memory.expires_at else None,
        "created": exact_time(memory.created_at),
        "time": exact_time(memory.at),
    }


def from_record(value: object, project: int) -> Memory:
    """Validated and free of secrets. A fault is a CmsError that names the field."""
    from cms.memory.shapes import MemoryRecord, validated  # pydantic is slow to import

    return from_shape(validated(MemoryRecord, value), project)


def from_shape(record: "MemoryRecord", project: int) -> Memory:
    values = {name: getattr(record, name) for name in _AS_THEY_ARE}
    values |= {name: value for name in _NULL_IF_EMPTY if (value := getattr(record, name))}
    memory = Memory(project=project, at=record.time, **values)
    memory.created_at = record.time if record.created is None else record.created
    memory.expires_at = 0 if record.expires is None else max(record.expires, 1)
    memory.source = memory.source and clean(memory.source, len(memory.source) + MAX_ITEM_CHARS)
    memory.history = [
        Change(each.time, clean(each.change, MAX_ITEM_CHARS), each.by, each.was or "")
        for each in record.history
    ]
    if task := record.task:
        memory.task = Task(
            **task.model_dump(exclude={"moved", "phases"}),
            moved_at=record.time if task.moved is None else task.moved,
            phases=[Phase(each.title, each.done) for each in task.phases],
        )
    if log := record.log:
        memory.log = Log(log.task, log.files, log.next)
    try:
        return tidy(memory)
    except CmsError as error:  # the record is wrong, and not the command
        raise CmsError(str(error)) from None
