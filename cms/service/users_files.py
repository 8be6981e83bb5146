"""A text file that is the user's, of which cms changes a part and keeps every other byte."""

import codecs
import difflib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from cms.errors import CmsError
from cms.text.redact import redact

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


@dataclass(frozen=True)
class UsersFile:
    """As it was read."""

    path: Path
    content: bytes | None  # None: there is no such file yet
    mark: bytes
    encoding: str
    text: str

    def encoded(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding, _error_handler(self.encoding))

    def diff(self, text: str) -> str:
        """A unified one that is safe to show: settings often hold API keys."""
        name, old, new = str(self.path), self.text.splitlines(), text.splitlines()
        lines = difflib.unified_diff(old, new, name, name, lineterm="")
        return redact("".join(line + "\n" for line in lines)).encode(errors="replace").decode()

    def refuse_changed(self) -> None:
        if content_of(self.path) != self.content:
            raise CmsError(f"Another program changed {self.path} just now. Try again.")


def content_of(path: Path) -> bytes | None:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise CmsError(f"{path} is not a regular file. Move it away and try again.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise CmsError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def mark_of(content: bytes) -> bytes:
    return next((mark for mark in BYTE_ORDER_MARKS if content.startswith(mark)), b"")


def text_of(content: bytes, encoding: str) -> str:
    """Without its byte order mark."""
    return content.removeprefix(mark_of(content)).decode(encoding, _error_handler(encoding))


def _error_handler(encoding: str) -> str:
    """Bytes that do not fit the encoding pass through unchanged."""
    return "surrogateescape" if encoding in ("utf-8", "cp1252") else "surrogatepass"


def is_writable(target: Path) -> bool:
    # A rename would go through all the same, and so would root; neither is the owner's wish.
    return os.access(target, os.W_OK) and bool(target.stat().st_mode & 0o222)
