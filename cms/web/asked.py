"""What the routes for agents take. The names are those of the MCP tools' arguments."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, ConfigDict, Field, StringConstraints

from cms.memory.records import MAX_ITEM_CHARS, MAX_ITEMS, MAX_TEXT_CHARS, SEVERITIES
from cms.service.memory.remembering import SCOPES
from cms.settings import MEMORY_KINDS
from cms.web.routing import MAX_LIMIT, MAX_NAME_CHARS, MAX_OFFSET, Body

MAX_QUERY_CHARS = 100_000
MAX_JOB_ITEMS = 10_000

Text = Annotated[str, StringConstraints(min_length=1, max_length=MAX_TEXT_CHARS)]
Texts = Annotated[list[Text], Field(max_length=MAX_ITEMS)]
Line = Annotated[str, StringConstraints(max_length=MAX_ITEM_CHARS, pattern=r"^[^\x00]*$")]
Lines = Annotated[list[Line], Field(max_length=MAX_ITEMS)]
Query = Annotated[str, StringConstraints(max_length=MAX_QUERY_CHARS)]
# As in a tool call, an empty one counts as left out.
Word = Annotated[str, StringConstraints(max_length=MAX_NAME_CHARS, pattern=r"^[^\x00]*$")] | None


def _one_of(choices: tuple[str, ...], description: str) -> Any:
    """The service judges the value, and its refusal lists the choices."""
    return Field(
        default=None, description=description, json_schema_extra={"enum": [*choices, None]}
    )


def _example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class InProject(Body):
    project: Word = Field(
        default=None, description="Its folder or name. By default the server's folder."
    )


class Remember(InProject):
    model_config = _example(content="Prices are whole cents, as floats drifted.", kind="decision")

    content: Text = Field(
        validation_alias=AliasChoices("content", "text"), description="`text` is taken too."
    )
    kind: Word = _one_of(MEMORY_KINDS, "By default a note.")
    on: Word = Field(default=None, description="PATH or PATH:LINE that it should come up with.")
    replaces: Word = Field(default=None, description="The id of a memory that it supersedes.")
    tags: Lines = Field(default=[])
    evidence: Lines = Field(default=[], description="Ids, paths or URLs that back it.")
    expires: Word = Field(default=None, description="3d, 2w or 2027-01-31.")
    scope: Word = _one_of(SCOPES, "Where it holds. By default in the project.")
    branch: Line | None = Field(default=None, description="Only on this branch.")
    role: Line | None = Field(default=None, description="Only for this type of subagent.")
    salience: int | None = Field(default=None, ge=1, le=5)
    severity: Word = _one_of(SEVERITIES, "Of a risk.")
    confidence: float | None = Field(default=None, ge=0, le=1)
    propose: bool = Field(default=False, description="Hold it for the owner's review.")


class Recall(InProject):
    model_config = _example(query="run the tests")

    query: Query = Field(min_length=1, description="Words, a command, a path or an error.")
    type: Literal["all", "memory", "instinct", "command", "observation", "document", "session"] = (
        "all"
    )
    since: Word = Field(default=None, description="3d, 2w or 2026-01-31.")
    failed: bool = Field(default=False, description="Only failed commands.")
    branch: Word = Field(default=None, description="Only what happened on this branch.")
    agent: Word = Field(default=None, description="Only its sessions: claude, codex or gemini.")
    exact: bool = Field(default=False, description="By the words alone, not by meaning.")
    everywhere: bool = Field(default=False, description="In every project.")
    limit: int = Field(default=20, ge=1, le=MAX_LIMIT)
    offset: int = Field(default=0, ge=0, le=MAX_OFFSET)


class BuildContext(InProject):
    model_config = _example(query="add a discount to the cart")

    query: Query | None = Field(
        default=None, description="The task at hand. Without it, the briefing."
    )
    role: Line | None = Field(default=None, description="A type of subagent.")
    exact: bool = Field(default=False, description="By the words alone, not by meaning.")


class Contextualize(InProject):
    model_config = _example(count=5)

    count: int = Field(
        default=1, ge=1, le=MAX_JOB_ITEMS, description="Of the newest unlinked memories."
    )
    id: Word = Field(default=None, description="This memory or document instead.")
    wait: bool = Field(
        default=True, description="Without it, the answer has a `job_id` to ask about."
    )


class WorkSession(InProject):
    model_config = _example(summary="Moved prices to cents.", next=["Migrate the old orders"])

    summary: Text
    decisions: Texts = Field(default=[])
    resolved_blockers: Texts = Field(default=[], description="Each with its solution.")
    files: Lines = Field(default=[])
    next: Lines = Field(default=[], description="Next actions.")
    task: Line | None = Field(default=None, description="Its title. By default the current one.")
