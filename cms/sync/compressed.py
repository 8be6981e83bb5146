"""Read a transcript that its agent has compressed, as if it were still the plain file.

Its cursor keeps the plain path and plain offsets, so reading goes on where it stopped, both after
the compression and after a resume has undone it. Nothing is unpacked to disk: it holds secrets.
"""

import io
import os
from typing import Any, BinaryIO

SUFFIX = ".zst"
# Unpacked. Every piece unpacks all that lies before it, so the time grows with the square.
MAX_BYTES = 512 << 20
USUAL_RATIO = 8
_STEP_BYTES = 1 << 18
_EMPTY_FRAME_BYTES = 13  # at most


def suffix_of(path: str) -> str:
    """What the file's name has after a cursor's path."""
    return SUFFIX if not os.path.exists(path) and os.path.exists(path + SUFFIX) else ""


class Unpacked(io.RawIOBase):
    """It ends early at damage or at the limit. `fault` then says so."""

    def __init__(self, file: BinaryIO) -> None:
        import zstandard

        self.fault = ""
        self._file, self._zstandard = file, zstandard
        self._restart()

    def _restart(self) -> None:
        self._file.seek(0)
        self._stream = self._zstandard.ZstdDecompressor().stream_reader(
            self._file, read_across_frames=True, closefd=False
        )
        self._position = 0
        self._is_whole = os.fstat(self.fileno()).st_size <= _EMPTY_FRAME_BYTES

    def readinto(self, buffer: Any) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _next(self, size: int) -> bytes:
        room = MAX_BYTES - self._position
        try:
            data = self._stream.read(min(size, room) or 1)
        except self._zstandard.ZstdError as error:
            self.fault = self.fault or f"It is damaged ({error})"
            return b""
        if data and not room:
            self.fault = f"Only the first {MAX_BYTES >> 20} MB of a compressed file are read"
            return b""
        if data:
            self._position += len(data)
            self._is_whole = data.endswith(b"\n")
        elif not self._is_whole:  # the library takes half a frame for a whole one
            self.fault = self.fault or "It is cut off"
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            raise io.UnsupportedOperation("A compressed file's end is not known")
        offset += self._position if whence == os.SEEK_CUR else 0
        if offset < self._position:
            self._restart()
        while offset > self._position and self._next(min(offset - self._position, _STEP_BYTES)):
            pass
        return self._position

    def fileno(self) -> int:
        return self._file.fileno()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
