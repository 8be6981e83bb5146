"""Where an index lies, and the form of what it holds. The hook reads this too."""

import os

from cms import paths
from cms.code.facts import Fact
from cms.store.readonly import Connection, connect_readonly, schema_version

# Raise it with any change to the schema, a query or a pattern: every index is then rebuilt.
VERSION = 2
MAX_FILE_BYTES = 1 << 20
SKIPPED = ("binary", "generated", "huge", "link", "unreadable")
_CONDEMNED = "-damaged"


def index_name(root: str) -> str:
    """The folder's name for people, and a number that tells two of one name apart."""
    name = paths.as_file_name(root.rpartition("/")[2][:40])
    return f"code/{name}-{int.from_bytes(os.fsencode(root)) % (2**61 - 2373):x}"


def index_path(root: str) -> str:
    return paths.state(f"{index_name(root)}.db")


def open_index(root: str) -> Connection | None:
    """Read-only. None if there is none that this version can use."""
    if not os.path.exists(index_path(root)) or os.path.exists(index_path(root) + _CONDEMNED):
        return None
    db = connect_readonly(index_path(root))
    try:
        if schema_version(db) == VERSION:
            return db
    except db.DatabaseError:
        pass  # the next refresh replaces it
    db.close()
    return None


def is_usable(root: str) -> bool:
    if db := open_index(root):
        db.close()
    return db is not None


def condemn(damaged: Connection) -> None:
    """Close it, and leave it to the next writer to replace."""
    path = damaged.execute("PRAGMA database_list").fetchone()[2]
    damaged.close()
    os.close(paths.open_private(path + _CONDEMNED, os.O_WRONLY))


def discard(path: str) -> None:
    for suffix in ("-wal", "-shm", "", _CONDEMNED):
        try:
            os.remove(path + suffix)
        except FileNotFoundError:
            pass


def stamp_of(status: os.stat_result) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def digest_of(data: bytes) -> int:
    from zlib import adler32, crc32

    return crc32(data) << 31 ^ adler32(data) if data else 0


def pack_facts(facts: list[Fact], line_hashes: list[int]) -> str:
    """One a line. Each has the hash of its line, by which the hook finds it in a changed file."""
    return "\n".join(
        f"{f.name}\t{f.kind}\t{f.line}\t{f.end}\t{f.scope}\t{f.detail}\t{line_hashes[f.line - 1]:x}"
        for f in facts
    )


def unpack_facts(packed: str, names: tuple[str, ...] = ()) -> list[tuple[Fact, int]]:
    """All, or those of some names."""
    starts = tuple(f"{name}\t" for name in names) or ""
    rows = (line.split("\t") for line in packed.split("\n") if line and line.startswith(starts))
    return [
        (Fact(kind, name, int(line), int(end), scope, detail), int(mark, 16))
        for name, kind, line, end, scope, detail, mark in rows
    ]
