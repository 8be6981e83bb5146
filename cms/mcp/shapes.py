"""The fields of the service's rows that a model can use."""

from cms.context.items import SHORT_ID
from cms.mcp.answers import picked
from cms.search.snippets import matching_words, snippet
from cms.service.scope import Json
from cms.text.strings import one_line

TEXT_CHARS = 500
CONTEXT_CHARS = 200


def hit(row: Json, matched: set[str], *, with_project: bool) -> Json:
    def excerpt(text: str, width: int) -> str:
        if len(text) <= width:
            return text
        return "".join(part for part, _ in snippet(text, matched, width))

    found = picked(row, "id type kind") | {"text": excerpt(row["text"], TEXT_CHARS)}
    if matching_words(row["context"], matched) - matching_words(row["text"], matched):
        found["context"] = excerpt(row["context"], CONTEXT_CHARS)
    if row["type"] == "command" and row["count"] > 1:
        found |= picked(row, "count passes") | {"runs": row["count"]}
    found |= picked(row, "outcome status verdict reason session" + " project" * with_project)
    return found | {"source": _source(row), "time": _minute(row["time"])}


def _source(row: Json) -> str:
    if row["type"] == "document":
        return str(row["source"])
    if row["type"] == "instinct":
        return f"mined from {row['count']} session{'s' * (row['count'] != 1)}"
    return f"session {row['session']}" if row["session"] else "stated"


def memory(row: Json) -> Json:
    return (
        picked(row, "id kind")
        | {"text": one_line(row["text"], TEXT_CHARS)}
        | picked(row, "status reason verdict path line branch role attached stated_by")
        | picked(row.get("log") or {}, "task next")
        | {"time": _minute(row.get("time"))}
    )


def task(row: Json) -> Json:
    return picked(row, "id title state blocker phases checks next") | {"steps": row["steps"][-3:]}


def session(row: Json) -> Json:
    texts = {name: one_line(row[name], CONTEXT_CHARS) for name in ("title", "asked", "ending")}
    return picked(row, "id branch") | texts | {"time": _minute(row["time"])}


def entry(row: Json) -> Json:
    """Of a timeline, or a chunk beside the one that is opened."""
    return picked(row, "id kind outcome source") | {"text": one_line(row["text"], CONTEXT_CHARS)}


def node(row: Json) -> Json:
    is_item = "time" in row  # the id of a file or a symbol holds its name and path
    fields = "kind text path chunk heading page status reason verdict" if is_item else ""
    gone = {"exists": False} if row.get("exists") is False else {}
    return picked(row, f"id type {fields} line how") | gone


def finding(row: Json) -> Json:
    return picked(row, "claim verdict reason place line")


def lease(row: Json) -> Json:
    return picked(row, "id status action path destination reason expires")


def context_line(row: Json) -> Json:
    text = row["text"].removesuffix(f" [{row['id'][:SHORT_ID]}]")
    return picked(row, "id type") | {"text": text}


def _minute(time: str | None) -> str | None:
    return time and f"{time[:16]}Z"
