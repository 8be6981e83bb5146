"""Search the history."""

from typing import NamedTuple

from cms import clock
from cms.errors import check_choice
from cms.search import engine
from cms.search.hits import Hit
from cms.service import reading
from cms.service.clients import select_client
from cms.service.meaning.asking import Meaning, meaning_of
from cms.service.scope import NO_PROJECT, Json, moment, select_project
from cms.store import database
from cms.text.strings import valid_unicode


class SearchResult(NamedTuple):
    hits: list[Json]
    matched_words: set[str]  # as cms/text/words.py makes them
    corrections: dict[str, str]
    reason: str  # why there may be no hits
    warning: str = ""  # why meaning was left out, though it is turned on


def search(
    query: str,
    *,
    type: str = "all",
    project: str | None = None,
    limit: int = 20,
    since: str | None = None,
    failed: bool = False,
    branch: str | None = None,
    exact: bool = False,
    agent: str | None = None,
    typing: bool = False,
) -> SearchResult:
    """While someone is `typing`, the last word may be only the start of one."""
    check_choice("type", type, tuple(engine.KINDS_OF_TYPE))
    now = clock.now()
    with reading.opened() as db:
        query = valid_unicode(query)
        meaning = Meaning() if exact else meaning_of(db, query)
        chosen = select_project(db, project)
        client = select_client(db, agent)
        filters = engine.Filters(type, chosen, branch, moment(since, now), failed, client=client)
        hits, parsed = engine.search(db, query, filters, limit, now, meaning.nearest, typing=typing)
        reason = f"No history is known for {project}." if chosen == NO_PROJECT else "No results."
        if not database.meta(db, "synced_at") and type != "memory":
            reason = "Nothing is synced yet. Run `cms install` or `cms sync`."
        found = [_as_json(hit) for hit in hits]
        if learned := [hit for hit in found if hit["type"] in ("instinct", "memory")]:
            from cms.service.verdicts import checked

            checked(db, learned, project)
    return SearchResult(found, parsed.marked, parsed.corrections, reason, meaning.warning)


def with_snippets(hit: Json, matched: set[str], width: int) -> Json:
    """Each is a list of `[text, whether it matched]`. The context has one if it tells more."""
    from cms.search.snippets import matching_words, snippet

    own = matching_words(hit["text"], matched)
    tells_more = matching_words(hit["context"], matched) - own
    return hit | {
        "snippet": snippet(hit["text"], matched, width),
        "context_snippet": snippet(hit["context"], matched, width) if tells_more else [],
        "by_meaning": bool(hit["likeness"] and not own and not tells_more),
    }


def _as_json(hit: Hit) -> Json:
    fields = vars(hit) | {"score": round(hit.score, 4), "time": clock.iso(hit.at)}
    del fields["group"], fields["at"]
    return fields
