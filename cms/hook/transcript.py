"""Look into a running session's transcript, where waiting for a sync would be too late."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

BLOCK_BYTES = 1 << 18
MAX_LINE_BYTES = 1 << 20  # a longer one holds an image
_EDGE_BYTES = 2000  # the client's own fields are at a record's ends


def size_of(path: str) -> int:
    """0 for what is no regular file, as a pipe could be waited on for ever."""
    try:
        return os.path.getsize(path) if os.path.isfile(path) else 0
    except OSError:
        return 0


def is_message(line: bytes) -> bool:
    """Of the main conversation. A record that only quotes one has it inside another object."""
    if (at := line.find(b'"message":', 0, _EDGE_BYTES)) < 0:
        return False
    before = _edge(line[:at])
    is_own = b'"data":{' not in before and before.count(b"{") - before.count(b"}") == 1
    is_aside = b'"isSidechain":true' in before + _edge(line[-100:])
    return is_own and not is_aside and b'"role":' in line[at : at + 300]


def is_compact_summary(line: bytes) -> bool:
    ends = line[:_EDGE_BYTES] + line[-_EDGE_BYTES:]
    return b'"isCompactSummary"' in ends and b'"isCompactSummary":true' in _edge(ends)


def _edge(part: bytes) -> bytes:
    return part.replace(b'": ', b'":')


def lines_backwards(path: str) -> "Iterator[bytes]":
    """It gives b"" for each block of an overlong line, so that the caller can stop in time."""
    if not (end := size_of(path)):
        return
    with open(path, "rb", buffering=0) as file:
        rest, overlong = b"", False
        while end:
            start = max(end - BLOCK_BYTES, 0)
            file.seek(start)
            rest, *whole = (file.read(end - start) + rest).split(b"\n")
            if overlong and whole:
                whole[-1], overlong = b"", False
            yield from reversed(whole)
            if overlong or len(rest) > MAX_LINE_BYTES:
                rest, overlong = b"", True
                yield b""
            end = start
        yield rest
