"""What the routes for agents give: the command line's JSON, whose main fields are named here."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Answer(BaseModel):
    model_config = ConfigDict(extra="allow")


class Memory(Answer):
    id: str
    kind: str
    text: str = Field(description="As it is stored, without secrets.")
    status: str = Field(description="active, candidate, stale, superseded or retired.")
    reason: str = Field(description="For its status.")
    verdict: str | None = Field(description="verified, moved, refuted or uncheckable.")
    scope: str
    project: str | None
    stated_by: str = Field(description="user or agent.")
    time: str


class Similar(Answer):
    relation: str
    type: str
    id: str
    text: str


class Remembered(Memory):
    merged: bool = Field(description="It was there already.")
    similar: list[Similar] = Field(description="What it resembles or opposes.")
    warnings: list[str]


class Logged(Memory):
    parts: list[Memory] = Field(description="Its decisions and resolved blockers.")


class Hit(Answer):
    id: str
    type: str
    text: str = Field(description="The command, or the whole passage.")
    score: float
    project: str | None
    session: str | None
    time: str | None


class Recalled(Answer):
    items: list[Hit] = Field(description="Best first.")
    next_offset: int | None
    corrections: dict[str, str] = Field(description="Words that were taken for typos.")
    reason: str | None = Field(description="Why there are no hits.")
    warning: str | None = Field(description="Why meaning was left out, though it is turned on.")


class Offered(Answer):
    id: str
    type: str
    text: str


class Context(Answer):
    text: str = Field(description="As the hook would inject it.")
    items: list[Offered]
    reason: str | None = Field(description="Why there is nothing to say.")
    warning: str | None


class Link(Answer):
    relation: str
    id: str
    type: str
    name: str


class Linked(Answer):
    id: str
    result: str = Field(description="waiting, linked or failed.")
    error: str | None
    links: list[Link]


class Job(Answer):
    job_id: str
    status: Literal["running", "done", "failed"]
    error: str | None
    started: str
    ended: str | None
    total: int
    linked: int
    items: list[Linked] = Field(description="The first 50, with the failed ones first.")
