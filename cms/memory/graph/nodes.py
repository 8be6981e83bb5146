"""Nodes and links."""

from typing import NamedTuple

# Items have ids that `cms show` opens. The other nodes go by their names.
MEMORY, INSTINCT, DOCUMENT, SESSION = ITEMS = "memory", "instinct", "document", "session"
FILE, SYMBOL, COMMAND, ERROR, PACKAGE = NAMED = "file", "symbol", "command", "error", "package"

SUPERSEDES = "supersedes"
FIXES = "fixes"
MENTIONS = "mentions"
CHANGES = "changes"
EVIDENCED_BY = "evidenced_by"
DEFINES = "defines"
DEPENDS_ON = "depends_on"

# How a mention was resolved: as written, from a part of its path, from words, or despite a slip.
EXACT, NAME, WORDS, SPELLING = "exact", "name", "words", "spelling"
ANCHOR = "anchor"
TEXT = "text"  # the search index found the name in it, and nothing was resolved


class Node(NamedTuple):
    type: str
    name: str  # an id, a path, a name with its scope, a command line or an error's signature
    path: str = ""  # of the file that defines a symbol, if that is known

    @property
    def id(self) -> str:
        if self.type in ITEMS:
            return self.name
        return f"{self.type}:{f'{self.path}::' * bool(self.path)}{self.name}"

    @property
    def file(self) -> str:
        return self.name if self.type == FILE else self.path


class Link(NamedTuple):
    source: Node
    relation: str
    target: Node
    how: str  # what shows it
    times: int = 1  # edits, runs or passages
    at: int = 0  # the latest of those
    chunk: str = ""  # of the document that is its source

    def plus(self, other: "Link") -> "Link":
        return self._replace(times=self.times + other.times, at=max(self.at, other.at))


def command(line: str) -> Node:
    return Node(COMMAND, " ".join(line.split()))
