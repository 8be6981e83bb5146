"""From what a person typed to the nodes that it can mean, the likeliest first."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from cms import clock, paths
from cms.code.packages import normal
from cms.errors import CmsError, UsageError
from cms.memory.graph import beliefs, history, nodes, walking
from cms.memory.graph.doubts import is_distinctive, is_test, likeliest
from cms.memory.graph.focus import Focus
from cms.memory.graph.items import OWNERS, document_at, item_with_id, owners
from cms.memory.graph.nodes import ERROR, FILE, NAMED, PACKAGE, SYMBOL, Node
from cms.memory.graph.resolving import Resolver
from cms.memory.graph.terrain import Terrain
from cms.memory.graph.vocabulary import parts_of
from cms.memory.records import LIVE
from cms.search import engine
from cms.service import reading
from cms.service.graph import describing, terrains
from cms.service.ids import resolve
from cms.store.checkouts import real
from cms.text.signatures import complaints, signature
from cms.text.stems import stems
from cms.text.strings import valid_unicode
from cms.text.topics import topic_words

MAX_CHARS = 2000
MAX_READINGS = 11
SEARCH_HITS = 4
_ID = re.compile(r"\[?(?:[0-9a-f][0-9a-f-]{3,}|toolu_\w+)\]?")
_PLACE = re.compile(r"(?P<path>.+?)(?::(?P<line>\d{1,9})(?::\d+)?|::(?P<name>.+))?", re.S)


class Reading(NamedTuple):
    node: Node
    how: str  # 'id', 'exact', 'name', 'words', 'spelling' or 'search'


@contextmanager
def understood(typed: str, project: str | None) -> Iterator[tuple[Terrain, list[Reading]]]:
    """An id leads to its own project, wherever it is asked for."""
    if not (typed := valid_unicode(typed).replace("\0", " ").strip()):
        raise UsageError("Give a path, a symbol, an id, a package, a command or some words.")
    if len(typed) > MAX_CHARS:
        raise UsageError(f"That has {len(typed):,} characters, and the most is {MAX_CHARS:,}.")
    with reading.opened() as db:
        item = item_named(db, typed)
        number = (item and describing.project_of(db, item)) or terrains.project_for(db, project)
        with terrains.opened(db, number, project) as terrain:
            found = [Reading(item, "id")] if item else Reader(terrain, project).read(typed)
            yield terrain, found


def item_named(db: sqlite3.Connection, typed: str) -> Node | None:
    if not _ID.fullmatch(typed) or (typed.isalpha() and len(typed) < 8):  # `face` is a word
        return item_with_id(db, typed) if len(typed) < 8 or "-" in typed else None
    try:
        table, n = resolve(db, typed)
    except CmsError as error:
        if str(error).startswith("Several"):
            raise
        return None
    return owners(db, table, f"{table}.n = ?", n)[0] if table in OWNERS else None


class Reader:
    def __init__(self, terrain: Terrain, folder: str | None) -> None:
        self.terrain, self.folder = terrain, folder
        self.resolver = Resolver(terrain)

    def read(self, typed: str) -> list[Reading]:
        type, _, rest = typed.partition(":")
        if type in NAMED and rest[:1].strip():  # a node's id, which leaves no doubt
            return self._as_given(type, rest)
        typed = typed.strip("`") or typed
        ways = (self._as_written, self._in_other_words, self._in_a_sentence, self._by_search)
        found = next(filter(None, (list(way(typed)) for way in ways)), [])
        return list({each.node: each for each in found}.values())[:MAX_READINGS]

    def _as_given(self, type: str, name: str) -> list[Reading]:
        found = [each for each in self._in_code(name) if each.node.type == type]
        path, _, symbol = name.rpartition("::")
        plain = {SYMBOL: Node(type, symbol, path), nodes.COMMAND: nodes.command(name)}
        return found[:MAX_READINGS] or [Reading(plain.get(type, Node(type, name)), "exact")]

    def _as_written(self, typed: str) -> Iterator[Reading]:
        found = list(self._in_code(typed))
        if normal(typed) in self.terrain.packages:
            found.append(Reading(Node(PACKAGE, normal(typed)), "exact"))
        if not found and (document := document_at(self.terrain.db, self.terrain.project, typed)):
            found.append(Reading(document, "name"))
        others = [Node(ERROR, sign) for line in complaints(typed)[:5] if (sign := signature(line))]
        if not any(each.node.type == FILE for each in found) or typed.isalpha():
            others.append(nodes.command(typed))
        if not found and not self.terrain.tree and re.fullmatch(r"[\w.]+(\(\))?", typed):
            others.insert(0 if is_distinctive(typed) else 1, Node(SYMBOL, typed.removesuffix("()")))
        found += [Reading(node, "exact") for node in others if self._is_known(node)]
        # A file that only ends so comes after whatever is called just that.
        yield from sorted(found, key=lambda each: each.how != "exact")

    def _is_known(self, node: Node) -> bool:
        focus = Focus(self.terrain, node)
        sources = (beliefs.of_instincts, beliefs.of_mentions, history.of_texts, history.of_runs)
        return any(any(map(focus.touches, source(self.terrain, focus))) for source in sources)

    def _in_code(self, typed: str) -> Iterator[Reading]:
        terrain, place = self.terrain, _PLACE.fullmatch(typed)
        if not place:
            return
        for path in self._files(place["path"]):
            how = "exact" if path == place["path"].rstrip("/") or "." in place["path"] else "name"
            inside = [
                node for node, _ in terrain.definitions(place["name"] or "") if node.path == path
            ]
            if place["name"]:
                exact = [node for node in inside if node.name == place["name"]]
                yield from (Reading(node, how) for node in exact or inside)
            else:
                symbol = terrain.symbol_at(path, int(place["line"] or 0))
                yield from (Reading(node, how) for node in (symbol, Node(FILE, path)) if node)
        defined = terrain.definitions(typed) if " " not in typed and "/" not in typed else []
        yield from (Reading(node, "exact") for node, _ in (*likeliest(defined), *defined))

    def _files(self, typed: str) -> list[str]:
        """Seen from the current folder first."""
        found = sorted(self.terrain.files(typed), key=lambda path: (path != typed, is_test(path)))
        if tree := self.terrain.tree:
            with suppress(OSError):  # the current folder may be gone
                here = real(paths.absolute(self.folder or "."))
                whole = os.path.normpath(os.path.join(here, os.path.expanduser(typed)))
                path = f"{whole.replace(os.sep, '/')}/".removeprefix(f"{tree.root}/").rstrip("/")
                found = [path or "."] * tree.exists(path) * (not os.path.isabs(path)) + found
        return found

    def _in_other_words(self, typed: str) -> Iterator[Reading]:
        vocabulary, parts = self.resolver.vocabulary, parts_of(typed.removeprefix("the "))
        readings = [(parts, "words")] if parts else []
        if parts not in vocabulary.names and parts not in vocabulary.files:
            readings = [(each, "spelling") for each in vocabulary.corrected(parts)]
        for each, how in readings:
            defined = self.resolver.defined_as(each)
            yield from (Reading(node, how) for node, _ in (*likeliest(defined), *defined))
            named = sorted(vocabulary.files.get(each, ()), key=is_test)
            yield from (Reading(Node(FILE, path), how) for path in named)
        for path in self.resolver.misspelt_files(typed):
            yield Reading(Node(FILE, path), "spelling")
        is_a_name = typed.isidentifier() and is_distinctive(typed)
        if is_a_name and self._is_known(Node(SYMBOL, typed)):  # it was removed, or is a library's
            yield Reading(Node(SYMBOL, typed), "exact")

    def _in_a_sentence(self, typed: str) -> Iterator[Reading]:
        if " " in typed:
            found = self.resolver.mentions_in(typed)
            for node in found:
                if node.type == FILE:
                    node = Node(FILE, self.terrain.file(node.name) or node.name)
                if node.file or walking.links_of(self.terrain, Focus(self.terrain, node)):
                    yield Reading(node, "words")

    def _by_search(self, typed: str) -> Iterator[Reading]:
        """Only what has every word: any other hit would be a wrong answer, confidently given."""

        def stems_of(text: str) -> set[str]:
            return set(stems(topic_words(text, negated=True)).values())

        db, sought = self.terrain.db, stems_of(typed)
        for types in (("memory", "instinct", "document"), ("session",)) if sought else ():
            filters = (engine.Filters(type, self.terrain.project) for type in types)
            found = (engine.search(db, typed, each, SEARCH_HITS, clock.now()) for each in filters)
            hits = [hit for each in found for hit in each.hits]
            if hits := [hit for hit in hits if sought <= stems_of(f"{hit.text}\n{hit.context}")]:
                hits.sort(key=lambda hit: hit.status not in (None, *LIVE))
                items = (item_with_id(db, hit.id) for hit in hits)
                yield from (Reading(node, "search") for node in items if node)
                return
