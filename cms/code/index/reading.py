"""Read one file for the index."""

import json
import os
import re
import stat
import time
from array import array
from collections import Counter
from typing import NamedTuple
from zlib import crc32

from cms.code import facts as kinds
from cms.code.facts import Fact
from cms.code.index.records import MAX_FILE_BYTES, digest_of, pack_facts, stamp_of
from cms.code.parsing.languages import language_of
from cms.code.parsing.names import MAX_NAME
from cms.code.parsing.outline import outline
from cms.code.runnables import is_manifest, runnables
from cms.text.strings import source_text, valid_unicode

SKETCH_LINES = 64
MINIFIED_LINE_CHARS = 400  # on average
# A second write within one tick of the file system's clock would leave the stamp as it is.
TICK_NS, COARSE_TICK_NS = 20_000_000, 2_000_000_000
COUNTED = (kinds.DEFINITION, kinds.IMPORT, kinds.EXPORT, kinds.ENV, kinds.FLAG, kinds.RUNNABLE)

_SPACED = bytes(b if b > 127 or chr(b).isalnum() or chr(b) == "_" else 32 for b in range(256))
_GENERATED_NAME = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|site-packages)/"
    r"|(?:[.-]min\.[cm]?js|\.bundle\.js|\.pb\.(?:go|cc|h)|_pb2(?:_grpc)?\.pyi?|\.g\.dart)$"
)
_GENERATED_HEADER = re.compile(
    r'(?im)^[ \t]*(?:#|/[/*]|\*|--|""").{0,200}?(?:@generated\b'
    r"|generated.{0,200}do not (?:edit|modify)|do not (?:edit|modify).{0,200}generated"
    r"|auto(?:matically)?[- ]?generated (?:by|from|file))"
)
_HEADER_CHARS = 600
_EVERYDAY_LINES = {
    0,
    *map(crc32, b'''{ } }; }, }) }); ) ); ), ] ]; ], end fi """ /* /** */ * # //'''.split()),
}


class Entry(NamedTuple):
    """The columns of schema.sql. Without a parser, the content is as it was."""

    path: str
    stamp: int
    digest: int = 0
    parser: str = ""
    damaged: bool = False
    counts: tuple[int, ...] = (0,) * (len(COUNTED) + 1)
    names: str = "[]"  # as JSON
    words: bytes = b""
    sketch: bytes = b""
    facts: str = ""


class Due(NamedTuple):
    path: str
    digest: int | None  # of what the index has of it


def read_file(due: Due, root: str) -> Entry:
    path, stamp = due.path, 0
    try:
        status = os.lstat(f"{root}/{path}")
        tick = TICK_NS if status.st_mtime_ns % 10**9 else COARSE_TICK_NS
        stamp = stamp_of(status) * (abs(time.time_ns() - status.st_mtime_ns) > tick)
        if not stat.S_ISREG(status.st_mode):
            return Entry(path, stamp, digest_of(os.fsencode(os.readlink(f"{root}/{path}"))), "link")
        with open(f"{root}/{path}", "rb", buffering=0) as file:
            data = file.read(min(status.st_size, MAX_FILE_BYTES) + 1)
    except OSError:
        return Entry(path, stamp, 0, "unreadable")
    if len(data) > MAX_FILE_BYTES:
        return Entry(path, stamp, digest_of(data) ^ status.st_size, "huge")
    if (digest := digest_of(data)) == due.digest and digest:
        return Entry(path, stamp, digest)
    if (text := source_text(data)) is None:
        return Entry(path, stamp, digest, "binary")
    return _parsed(Entry(path, stamp, digest), text)


def _parsed(entry: Entry, text: str) -> Entry:
    path, data = entry.path, text.encode(errors="replace")
    lines = hashed_lines(data)
    is_code = bool(language_of(path))
    if _GENERATED_NAME.search(path) or (is_code and _looks_generated(text, len(lines))):
        return entry._replace(parser="generated", sketch=sketch_of(lines))
    parser, facts, damaged = outline(path, text)
    if is_manifest(path):
        facts = [*facts, *runnables(path, text)]
    facts = _fit_to_store(facts)
    words = set(data.translate(_SPACED).split()) if is_code else ()
    counts = Counter([fact.kind for fact in facts])
    return Entry(
        *entry[:3],
        parser,
        damaged,
        (*(counts[kind] for kind in COUNTED), len(words)),
        json.dumps(list({fact.name for fact in facts}), ensure_ascii=False),
        array("I", map(crc32, words)).tobytes(),
        sketch_of(lines),
        pack_facts(facts, lines),
    )


def _fit_to_store(facts: list[Fact]) -> list[Fact]:
    """A script's name can hold anything, and an imported URL a password."""
    texts = "".join([f"{fact.name}{fact.scope}{fact.detail}" for fact in facts])
    if not texts.isprintable() or "://" in texts:
        from cms.text.clean import clean

        for fact in facts:
            fact.name, fact.scope, fact.detail = (
                " ".join(clean(valid_unicode(text), MAX_NAME).replace("\0", " ").split())
                for text in (fact.name, fact.scope, fact.detail)
            )
    return facts


def _looks_generated(text: str, lines: int) -> bool:
    minified = len(text) > MINIFIED_LINE_CHARS * (lines + 10)
    header = text[:_HEADER_CHARS]
    return minified or ("generated" in header.lower() and bool(_GENERATED_HEADER.search(header)))


def hashed_lines(data: bytes) -> list[int]:
    return list(map(crc32, map(bytes.strip, data.split(b"\n"))))


def sketch_of(lines: list[int]) -> bytes:
    hashes = sorted(set(lines) - _EVERYDAY_LINES)
    return array("I", hashes[:SKETCH_LINES]).tobytes()
