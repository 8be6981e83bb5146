"""What a memory's JSON record may hold. The same models validate it and give its JSON Schema.

Only a command that reads such records imports this, as pydantic doubles the time of a start.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from cms.beliefs import lifecycle
from cms.errors import CmsError
from cms.memory import records
from cms.memory.records import MAX_ITEM_CHARS, MAX_ITEMS, MAX_TEXT_CHARS
from cms.memory.stating import MAX_HISTORY

MAX_PATH_CHARS = 4096
MAX_COUNT = 10**9
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_END = r"$(?!\n)"  # Python's `$` alone lets a last line break through
NO_CLIMBING = r"(?!(?:.*[/\\])?\.\.(?:[/\\]|$))"
PRINTABLE = r"[^\u0000-\u001f\u2028\u2029]+"
REPEATED = object()  # stands for the values of a key that an object has twice
_RULES: dict[str, str] = {}  # each pattern, in words


def matching(pattern: str, rule: str, most: int, **more: Any) -> Any:
    whole = f"^(?:{pattern}){_END}"
    _RULES[whole] = rule
    return Field(pattern=whole, max_length=most, **more)


def _moment(text: str) -> int:
    try:
        moment = (datetime.fromisoformat(text) - _EPOCH) // timedelta(microseconds=1)
    except ValueError:
        raise ValueError("is no time that the calendar has") from None
    if moment < 0:
        raise ValueError("is before 1970")
    return moment


Id = Annotated[str, matching("[0-9a-f]{14}", "must be 14 hexadecimal digits, in lower case", 100)]
Line = Annotated[str, matching(r"[^\u0000]*", "must hold no NUL", MAX_ITEM_CHARS)]
Text = Annotated[str, matching(r"[^\u0000]*", "must hold no NUL", MAX_TEXT_CHARS)]
Wording = Annotated[
    str, matching(r"\s*[^\s\u0000][^\u0000]*", "must hold some text, and no NUL", MAX_TEXT_CHARS)
]
Lines = Annotated[list[Line], Field(max_length=MAX_ITEMS, default_factory=list)]
InnerPath = Annotated[
    str,
    matching(
        rf"(?![/\\~]|.:[/\\]){NO_CLIMBING}{PRINTABLE}",
        "must lead down from the project's root, with no .. and no control character",
        MAX_PATH_CHARS,
    ),
]
Attached = Annotated[
    str,
    matching(
        rf"[Hh][Tt][Tt][Pp][Ss]?://[^\s\u0000]+|(?!.*://){NO_CLIMBING}{PRINTABLE}",
        "must be an http or https URL, or a path with no .. and no control character",
        MAX_TEXT_CHARS,
    ),
]
_TIME = matching(
    r"(?:19[7-9]|2[01][0-9])[0-9]-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])"
    r"[T ](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,9})?"
    r"(?:Z|[+-](?:[01][0-9]|2[0-3]):?[0-5][0-9])",
    "must be a time from 1970 to 2199 with its zone, such as 2026-01-31T09:30:00Z",
    100,
    json_schema_extra={"format": "date-time"},
)
if TYPE_CHECKING:
    Time = int  # what it is once it has been read
    Kind = str
    Status = str
    Severity = str
    Slot = str
    TaskState = str
    Speaker = str
    Changer = str
    Verdict = str
else:
    Time = Annotated[str, _TIME, AfterValidator(_moment)]
    Kind = Literal[records.KINDS]
    Status = Literal[tuple(each for each in lifecycle.STATUSES if each != "stale")]
    Severity = Literal[records.SEVERITIES]
    Slot = Literal[records.SLOTS]
    TaskState = Literal[records.TASK_STATES]
    Speaker = Literal[records.USER, records.AGENT]
    Changer = Literal[records.USER, records.AGENT, records.UPKEEP]
    Verdict = Literal[lifecycle.CONFIRMED, lifecycle.REJECTED]


class Shape(BaseModel):
    # An unknown field is refused: a misspelt one would otherwise be lost without a word.
    model_config = ConfigDict(
        strict=True, extra="forbid", allow_inf_nan=False, regex_engine="python-re", defer_build=True
    )


class PhaseRecord(Shape):
    title: Line
    done: bool = False


class TaskRecord(Shape):
    state: TaskState = records.OPEN
    moved: Time | None = Field(None, description="When it last went onto, or up, the stack.")
    returned: bool = Field(False, description="It is current because its interruption is done.")
    blocker: Line = ""
    steps: Lines
    phases: list[PhaseRecord] = Field(max_length=MAX_ITEMS, default_factory=list)
    checks: Lines
    next: Lines


class LogRecord(Shape):
    task: Line = ""
    files: Lines
    next: Lines


class ChangeRecord(Shape):
    time: Time
    change: Line
    by: Changer
    was: Text | None = Field(None, description="The text before, if the change was to the text.")


class MemoryRecord(Shape):
    id: Id
    kind: Kind
    text: Wording
    status: Status = "active"
    tags: Lines
    salience: int = Field(records.USUAL_SALIENCE, ge=1, le=5)
    confidence: float = Field(lifecycle.CONFIRMED_CONFIDENCE, ge=0, le=1)
    evidence: Lines
    stated_by: Speaker = records.USER
    revision: int = Field(1, ge=1, le=MAX_COUNT)
    reason: Line | None = Field(None, description="For a status other than active.")
    branch: Line | None = Field(None, description="It holds on this branch alone.")
    role: Line | None = Field(None, description="It reaches this type of subagent alone.")
    path: InnerPath | None = Field(None, description="The file or folder that it is anchored to.")
    line: Annotated[int, Field(ge=1, le=MAX_COUNT)] | None = None
    line_mark: Annotated[int, Field(ge=0, lt=1 << 32)] | None = Field(
        None, description="The CRC-32 of that line, by which it is found again."
    )
    severity: Severity | None = None
    author: Line | None = None
    decision: Verdict | None = Field(None, description="A person's verdict on it.")
    source: Text | None = Field(None, description="Where it came from, if nobody stated it.")
    parent: Id | None = Field(None, description="What it is attached to, or its work log.")
    replaces: Id | None = None
    superseded_by: Id | None = None
    slot: Slot | None = Field(None, description="It is its project's objective, or summary.")
    attached: Attached | None = None
    task: TaskRecord | None = None
    log: LogRecord | None = None
    history: list[ChangeRecord] = Field(max_length=MAX_HISTORY, default_factory=list)
    expires: Time | None = None
    created: Time | None = None
    time: Time = Field(description="Of its last change. Of two copies, the later one stands.")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.task and self.kind != "task":
            raise ValueError('Its field "task" must be null, as its "kind" is not task.')
        for field in ("parent", "replaces", "superseded_by"):
            if getattr(self, field) == self.id:
                raise ValueError(f'Its field "{field}" names the record itself.')
        return self


Model = TypeVar("Model", bound=Shape)
_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is not one that this version of cms knows",
    "string_unicode": "is not valid Unicode: it holds half of a surrogate pair",
    "model_type": "must be an object",
}


class Fault(CmsError):
    """It names the field, and never quotes its value: that may be a secret."""

    def __init__(self, place: Sequence[int | str], fault: str) -> None:
        self.place, self.fault = place, fault
        field = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:40]}" for p in place)
        subject = f'Its field "{field[1:]}"' if field else "It"
        super().__init__(fault if fault.endswith(".") else f"{subject} {fault}.")


def validated(shape: type[Model], value: object) -> Model:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
    context = first.get("ctx", {})
    fault = (
        ("is there twice" if first["input"] is REPEATED else "")
        or _FAULTS.get(first["type"])
        or _RULES.get(context.get("pattern", ""))
        or context.get("error")
        or first["msg"].partition(" ")[2].replace("should", "must").partition(" after valid")[0]
    )
    raise Fault(first["loc"], str(fault))
