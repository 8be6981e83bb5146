"""Recognise "X is at Y" in one sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cms.patterns.speech.choices import is_for_now, main_clause, stands_alone
from cms.patterns.speech.claims import terms
from cms.patterns.speech.sentences import is_quoted

_VALUE = re.compile(
    r"(?<![^\s`(<])(?:(?P<address>\w{2,10}://[^\s`,)>]+"
    r"|(?:\d{1,3}(?:\.\d{1,3}){3}|localhost|[\w-]+(?:\.[\w-]+){0,5}"
    r"\.(?:com|net|org|io|dev|app|cloud|internal|local|lan|corp|test))(?::\d+)?(?:/[^\s`,)]*)?"
    r"(?![\w-]|\.\w))"
    r"|(?P<port>port (?:is |number is )?\d{2,5}\b)"
    r"|(?P<path>(?:~|\.\.|/[\w.-]+)/[^\s`,)]+))"
)
_DOTTED = re.compile(r"\.(?:\d+\.\d|com|net|org|io|dev|app|cloud|internal|local|lan|corp|test)")
_HOME_PHRASE = re.compile(
    r" (?:lives? (?:in|at|on|under)|runs (?:on|in)|(?:is|are) (?:hosted (?:on|at)|available via)) "
)
_LINK = re.compile(
    r" (?:(?:is|are)(?: now| still| always| all| both| actually)?"
    r"(?: (?:running|hosted|located|available|listening|served|stored|kept|deployed|checked out))?"
    r"|(?:now )?(?:runs?|lives?|listens?|sits?)|(?:has |have |was )?moved)"
    r"(?: (?:on|at|in|under|to)\b[\w -]{0,30}?)?[:, -]*$"
    r"|(?P<aside> (?:at|on) )$"
)
_CLAUSE_START = re.compile(
    r"[,;:] | [-–—]+ |\b(?i:that|but|because|since|so|remember|btw|fyi|ok|also) "
)
_NAMED = re.compile(r"\b(?:the|our|my) ((?:[\w-]+ ){0,2}[\w-]+)$")
_ROLE = re.compile(r"`? (?:for|as|is) ((?:the|our|my) [\w-]+(?: [\w-]+)?)(?:[.,!]|$)")
_IP_ADDRESS = re.compile(r"(?!127\.|0\.)\d+\.\d+\.\d+\.\d+")
_PASSING_VALUE = re.compile(r"^/tmp/|^/var/folders/|/(?:pull|issues|runs|commit)/|\.(?:png|jpe?g)$")
# Where these are is news for one task only.
_PASSING = frozenset(
    """bug bugs error errors issue problem failure fix crash typo screenshot pr example link file
    page report output result results plan answer change changes edit look one ticket version
    check try see open id""".split()
)
_ATTRIBUTES = frozenset("host hostname server url address ip port path instance box note".split())
_NAME_WORDS = 4


class Whereabouts(NamedTuple):
    words: str  # as typed; '' where the value was only mentioned
    things: list[str]  # as typed
    kind: str  # address, port, path or phrase
    value: str


def read_whereabouts(sentence: str) -> Iterator[Whereabouts]:
    lower = sentence.lower()
    if len(lower) != len(sentence) or is_for_now(lower):
        return
    start = 0
    for found in _VALUE.finditer(lower):
        value = sentence[found.start() : found.end()].rstrip(".!:;'\"")
        kind = found.lastgroup or ""
        if not _PASSING_VALUE.search(value) and '"' not in lower[: found.start()]:
            if placed := _placed(sentence[start : found.start()], value, kind):
                yield placed
            elif _IP_ADDRESS.match(value) and (role := _ROLE.match(sentence, found.end())):
                yield Whereabouts(f"{role[1]} is at {value}", _things(role[1]), kind, value)
            elif _IP_ADDRESS.match(value):
                yield Whereabouts("", [], kind, value)
        start = found.end()
    if not start and (link := _HOME_PHRASE.search(lower)) and not is_quoted(lower, link.start()):
        place = main_clause(lower[link.end() :])
        name = _last_clause(sentence[: link.start()])
        if (things := _things(name)) and 0 < len(place.split()) <= 4 and stands_alone(place):
            end = link.end() + len(place)
            words = name + sentence[link.start() : end]
            yield Whereabouts(words, things, "phrase", sentence[link.end() : end])


def may_place(lower: str) -> bool:
    """A quick test that turns away most sentences."""
    if "/" in lower or " port " in lower or "localhost" in lower or _DOTTED.search(lower):
        return True
    return " live" in lower or " runs " in lower or " hosted " in lower or " via " in lower


def identity(thing: str) -> str:
    """The same for "the DB host" and "our database"."""
    return " ".join(sorted(set(terms(thing).split()) - _ATTRIBUTES))


def _placed(before: str, value: str, kind: str) -> Whereabouts | None:
    before = before.replace("`", "").rstrip("(<")[-160:]
    link = _LINK.search(before.lower())
    if kind == "port" and " is " in value:  # "the API port is 8080"
        name = _last_clause(before)
        words, value = name + value, f"port {value.rpartition(' ')[2]}"
    elif not link:
        return None
    else:
        name = _last_clause(before[: link.start()])
        if link["aside"]:  # "connect to the database at ..."
            named = _NAMED.search(name)
            if not named or not (_IP_ADDRESS.match(value) or ".internal" in value):
                return None
            return Whereabouts(f"{named[0]} is{link[0]}{value}", _things(named[1]), kind, value)
        words = name + before[link.start() :] + value
    things = _things(name)
    return Whereabouts(words, things, kind, value) if things else None


def _last_clause(text: str) -> str:
    return _CLAUSE_START.split(text)[-1].lstrip(" ,`").removeprefix("and ")


def _things(name: str) -> list[str]:
    things = [thing.strip() for thing in name.split(" and ")]
    for thing in things:
        found = thing.lower().split()
        if len(found) > _NAME_WORDS or not identity(thing) or not stands_alone(thing.lower()):
            return []
        if not _PASSING.isdisjoint(found) or found[0] in (
            "if",
            "when",
            "whether",
            "i",
            "you",
            "we",
        ):
            return []
    return things
