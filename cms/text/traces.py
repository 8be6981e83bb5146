"""Find a text again, in any case, without keeping it.

A trace is the text's length, a salted hash of it, and a coarse outline of its start: which of four
classes each of its first bytes is in. A search finds the outline at the speed of `bytes.find`, and
hashes only the few places that have it.
"""

from collections.abc import Iterable
from hashlib import blake2b
from unicodedata import normalize

OUTLINE_BYTES = 8
CHUNK_BYTES = 1 << 22


def folded(text: str) -> bytes:
    plain = text.lower() if text.isascii() else normalize("NFC", text.casefold())
    return plain.encode(errors="replace")


def salted(salt: str, data: bytes) -> str:
    return blake2b(data, digest_size=8, key=salt.encode()).hexdigest()


def trace_of(salt: str, text: str) -> str:
    data = folded(text)
    outline = data[:OUTLINE_BYTES].translate(_classes(salt)).decode()
    return f"{len(data)}:{outline}:{salted(salt, data)}"


def _classes(salt: str) -> bytes:
    """Any four bytes in a row get four different classes, so no salt makes an outline common."""
    table: list[int] = []
    for group in range(64):
        table += sorted(b"0123", key=lambda digit: salted(salt, bytes((group, digit))))
    return bytes(table)


class Finder:
    """Says whether a text holds any of those that left these traces. False if there are none."""

    def __init__(self, salt: str, traces: Iterable[str]) -> None:
        parts = (trace.split(":") for trace in traces)
        self._traces = [(int(length), outline.encode(), hash) for length, outline, hash in parts]
        self._salt = salt
        self._classes = _classes(salt) if self._traces else None

    def __bool__(self) -> bool:
        return bool(self._traces)

    def __call__(self, *texts: str | None) -> bool:
        return bool(self._traces) and self._is_in(folded("\0".join(filter(None, texts))))

    def in_file(self, path: str) -> bool:
        """Of any size, and whatever else is in it."""
        if not self._traces:
            return False
        overlap, tail = 4 * max(length for length, _, _ in self._traces), b""
        with open(path, "rb") as file:
            while data := file.read(CHUNK_BYTES):
                if self((tail + data).decode(errors="replace")):
                    return True
                tail = data[-overlap:]
        return False

    def _is_in(self, data: bytes) -> bool:
        outlines = data.translate(self._classes)
        for length, outline, hash in self._traces:
            start = -1
            while (start := outlines.find(outline, start + 1)) >= 0:
                if salted(self._salt, data[start : start + length]) == hash:
                    return True
        return False
