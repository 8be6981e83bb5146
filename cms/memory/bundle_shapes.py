"""What a bundle may hold, and its JSON Schema."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from cms.code.guard.entries import MAX_HOPS
from cms.memory import bundle
from cms.memory.shapes import (
    MAX_PATH_CHARS,
    NO_CLIMBING,
    PRINTABLE,
    Id,
    InnerPath,
    MemoryRecord,
    Shape,
    Time,
    Verdict,
    Wording,
    matching,
)

MAX_NAMES = 1000  # of one repository, and of one ruled path

Remote = Annotated[str, matching(PRINTABLE, "must hold no control character", MAX_PATH_CHARS)]
Commit = Annotated[str, matching("[0-9a-f]{40}|[0-9a-f]{64}", "must be a commit's whole hash", 100)]
Folder = Annotated[
    str,
    matching(
        rf"(?=[/\\]|[A-Za-z]:){NO_CLIMBING}{PRINTABLE}",
        "must be an absolute path, with no .. and no control character",
        MAX_PATH_CHARS,
    ),
]


class ProjectRecord(Shape):
    """What tells a project from others on any machine."""

    id: Id
    path: Folder
    remotes: list[Remote] = Field([], max_length=MAX_NAMES, description="As host/owner/name.")
    commits: list[Commit] = Field(
        [], max_length=MAX_NAMES, description="Its root commit, and those that a clone starts at."
    )


def _has(field: str, shape: dict[str, Any]) -> dict[str, Any]:
    return {"required": [field], "properties": {field: shape}}


class BundledMemory(MemoryRecord):
    """A memory. Tasks, work logs and attachments are memories too."""

    # The validators' rules, as JSON Schema says them.
    model_config = ConfigDict(
        json_schema_extra={
            "allOf": [
                {"if": _has("task", {"type": "object"}), "then": _has("kind", {"const": "task"})},
                {
                    "if": _has("project", {"type": "null"}),
                    "then": {
                        "properties": {"path": {"type": "null"}, "branch": {"enum": [None, ""]}}
                    },
                },
            ]
        }
    )

    project: Id | None = Field(description="One of the projects' ids; null for the user's own.")

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        for field in ("path", "branch"):
            if getattr(self, field) and not self.project:
                raise ValueError(f'Its field "{field}" must be null, as it has no "project".')
        return self


class DecisionRecord(Shape):
    """A person's verdict on an instinct."""

    id: Id
    verdict: Verdict
    time: Time


class RuleRecord(Shape):
    """A rule of the guard."""

    id: Annotated[str, matching("[0-9a-f]{8,14}", "must be 8 to 14 hexadecimal digits", 100)]
    project: Id
    kind: Literal["protect", "exclude"]
    path: InnerPath
    glob: bool = False
    hops: int = Field(0, ge=0, le=MAX_HOPS)
    reason: Wording
    moved_to: list[InnerPath] = Field([], max_length=MAX_NAMES)
    first_commit: Commit | None = Field(None, description="It finds a folder that has moved.")
    time: Time


class Bundle(Shape):
    """Memories, as `cms export` writes them and `cms import` reads them."""

    schema_: str = Field("", alias="$schema", title="Schema", description="For an editor.")
    format: Literal["cms-bundle"]
    version: int = Field(ge=1, le=bundle.VERSION)
    projects: list[ProjectRecord] = Field([], fail_fast=True, max_length=bundle.MAX_PROJECTS)
    memories: list[BundledMemory] = Field(fail_fast=True, max_length=bundle.MAX_RECORDS)
    instincts: list[BundledMemory] = Field(
        [],
        fail_fast=True,
        max_length=bundle.MAX_RECORDS,
        description="Proven instincts, each as the memory that stands in for it elsewhere.",
    )
    decisions: list[DecisionRecord] = Field([], fail_fast=True, max_length=bundle.MAX_RECORDS)
    rules: list[RuleRecord] = Field([], fail_fast=True, max_length=bundle.MAX_RULES)


def json_schema() -> dict[str, Any]:
    schema = Bundle.model_json_schema()
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect} | schema | {"title": f"cms bundle, version {bundle.VERSION}"}
