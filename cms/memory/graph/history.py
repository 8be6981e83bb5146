"""The links that sessions imply: what they changed, what they ran, and what they spoke of."""

import re
from collections.abc import Callable, Iterator

from cms.memory.graph import ledger, phrases
from cms.memory.graph.doubts import is_distinctive
from cms.memory.graph.focus import Focus
from cms.memory.graph.items import owners
from cms.memory.graph.nodes import (
    CHANGES,
    COMMAND,
    ERROR,
    EVIDENCED_BY,
    FILE,
    MENTIONS,
    PACKAGE,
    SESSION,
    SYMBOL,
    TEXT,
    Link,
    Node,
)
from cms.memory.graph.terrain import Terrain
from cms.search.hits import load_passage
from cms.search.kinds import Kind, key_of
from cms.text.invocations import invocations
from cms.text.signatures import signatures
from cms.text.words import words

MAX_PASSAGES = 300  # of each sort that are read for one name, the latest first
_SAID = (Kind.PROMPT, Kind.REPLY, Kind.TITLE)
_KEPT = (Kind.MEMORY, Kind.INSTINCT, Kind.DOCUMENT)


def of_edits(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    if not focus.is_on(FILE, SESSION):
        return
    sought = ([""], focus.name) if focus.type == SESSION else (focus.needles, "")
    for each in ledger.edits(terrain.db, terrain.project, *sought):
        file = Node(FILE, terrain.current(each.path))
        yield Link(Node(SESSION, each.session), CHANGES, file, "edit", each.times, each.at)


def of_runs(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    if focus.is_on(PACKAGE, SESSION):
        for session, package, at in ledger.installs(terrain.db, terrain.project):
            yield Link(Node(SESSION, session), CHANGES, Node(PACKAGE, package), "install", 1, at)
    if focus.type == COMMAND:
        for each in ledger.runs(terrain.db, terrain.project, focus.needles):
            if ledger.has_command(each.line, focus.name) and _runs(each.line, focus.name):
                yield Link(
                    focus.node,
                    EVIDENCED_BY,
                    Node(SESSION, each.session),
                    "run",
                    each.times,
                    each.at,
                )


def _runs(line: str, command: str) -> bool:
    """`grep pytest` and a commit's message only have the word."""
    if f"{' '.join(line.split())} ".startswith(f"{command} "):
        return True
    steps = (re.split(r""" ["']""", step.text)[0] for step in invocations(line))
    return any(ledger.has_command(step, command) for step in steps)


def of_texts(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    """Whatever spells out its name, linked or not. The search index knows where."""
    if focus.type == ERROR:
        yield from _in_outputs(terrain, focus)
    for name, has_it in _spellings(terrain, focus):
        phrase = '"{}"'.format(" ".join(words(name)))
        sorts = (_KEPT, (*_SAID, Kind.EDIT) if focus.type == SYMBOL else _SAID)
        for kind, ref in (key for kinds in sorts for key in _passages(terrain, phrase, kinds)):
            if not (hit := load_passage(terrain.db, key_of(kind, ref))):
                continue
            if not has_it(hit.context if kind == Kind.EDIT else hit.text):
                continue
            if kind == Kind.DOCUMENT:
                for document in owners(terrain.db, "chunks", "chunks.n = ?", ref):
                    yield Link(document, MENTIONS, focus.node, TEXT, chunk=hit.id)
            elif hit.session:
                yield Link(Node(SESSION, hit.session), MENTIONS, focus.node, TEXT, 1, hit.at)
            else:
                yield Link(Node(hit.type, hit.id), MENTIONS, focus.node, TEXT)


def _spellings(terrain: Terrain, focus: Focus) -> Iterator[tuple[str, Callable[[str], object]]]:
    """The ways of writing it that can mean nothing else, each with its test of a text."""
    name = focus.name
    if focus.type == PACKAGE:
        yield name, lambda text: any(phrases.packages_in(text, (name,)))
    elif focus.type == SYMBOL:
        bare = name.rpartition(".")[2]
        is_alone = is_distinctive(bare) and len(terrain.definitions(bare)) <= 1
        if is_alone or (name != bare and len(terrain.definitions(name)) <= 1):
            written = bare if is_alone else name
            yield written, re.compile(rf"(?<!\w){re.escape(written)}(?!\w)").search
        elif not focus.node.path:  # the name is all that was asked about
            ending = r"\(" if bare.islower() else "[`(]"
            yield bare, re.compile(f"`{re.escape(bare)}{ending}").search
    elif focus.type == FILE and not focus.is_folder:
        for path in focus.paths:
            steps = path.split("/")
            endings = ["/".join(steps[-count:]) for count in range(1, len(steps))]
            own = [each for each in endings if "." in each and terrain.file(each) == name] + [path]
            if "." in path or "/" in path or path.istitle():
                either = "|".join(map(re.escape, own))
                root = f"{re.escape(terrain.folder)}/|\\./"
                yield (
                    own[0],
                    re.compile(rf"(?<![\w./-])(?:{root})?(?:{either})(?![\w/-]|\.\w)").search,
                )


def _in_outputs(terrain: Terrain, focus: Focus) -> Iterator[Link]:
    every_word = " ".join(f'"{word}"' for word in words(focus.name))
    for _, call in _passages(terrain, every_word, (Kind.OUTPUT,)):
        hit = load_passage(terrain.db, key_of(Kind.COMMAND, call))
        errors = (Node(ERROR, each) for each in signatures(hit.context if hit else ""))
        if hit and hit.session and any(map(focus.covers, errors)):
            yield Link(focus.node, EVIDENCED_BY, Node(SESSION, hit.session), "run", 1, hit.at)


def _passages(terrain: Terrain, query: str, kinds: tuple[Kind, ...]) -> list[tuple[Kind, int]]:
    rows = terrain.db.execute(
        f"""SELECT kind, ref FROM passage_words CROSS JOIN passages ON n = passage_words.rowid
            WHERE passage_words MATCH ?1 AND kind IN ({",".join(str(int(k)) for k in kinds)})
            AND (origin IN (0, -?2) OR origin IN (SELECT n FROM origins WHERE project = ?2))
            ORDER BY passage_words.rowid DESC LIMIT {MAX_PASSAGES}""",
        (query or '""', terrain.project),
    )
    return [(Kind(kind), ref) for kind, ref in rows]
