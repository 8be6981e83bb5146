"""From a file to its title and chunks, free of secrets and of what cms wrote into it."""

import os
import re
from typing import NamedTuple

from cms.service.documents.chunking import Chunk, chunks_of
from cms.service.documents.pdf import Unreadable, read_pdf
from cms.service.documents.walking import MARKDOWN, PDF, format_of
from cms.text.output import plain
from cms.text.redact import drop_blobs, redact
from cms.text.strings import MARK, one_line, source_text, valid_unicode

MAX_TEXT_BYTES = 5_000_000
MAX_PDF_BYTES = 200_000_000
MAX_LINES = 100_000
MAX_CHUNKS = 20_000
TITLE_CAP = 120
_BROKEN_WORD = re.compile(r"(?<=[a-z]{2})-\n(?=[a-z]{2})")
_LEADERS = re.compile(r"(?: ?\.){6,}")  # in a table of contents


class Content(NamedTuple):
    title: str
    chunks: list[Chunk]


def read_document(file: str) -> Content:
    """It raises Unreadable or OSError."""
    format = format_of(file)
    if os.path.getsize(file) > (most := MAX_PDF_BYTES if format == PDF else MAX_TEXT_BYTES):
        raise Unreadable(f"it is larger than {most // 10**6} MB")
    with open(file, "rb") as opened:
        data = b"" if format == PDF else opened.read(most)
    if format == PDF:
        title, pages = read_pdf(file)
        texts = (_LEADERS.sub(" …", cleaned(_BROKEN_WORD.sub("", text))) for text in pages)
        chunks = [each for n, text in enumerate(texts, 1) for each in chunks_of(text, page=n)]
        title = one_line(cleaned(title), TITLE_CAP)
    elif (text := source_text(data)) is None:
        raise Unreadable("it is binary, or UTF-16 without a byte order mark")
    elif text.count("\n") > MAX_LINES:
        raise Unreadable(f"it has more than {MAX_LINES:,} lines")
    elif format == MARKDOWN:
        from cms.service.documents.markdown import read_markdown
        from cms.service.instructing.marked_block import blanked

        title, chunks = read_markdown(cleaned(blanked(text)))
    else:
        title, chunks = "", list(chunks_of(cleaned(text), line=1))
    if not chunks:
        raise Unreadable("it has no text")
    if len(chunks) > MAX_CHUNKS:
        raise Unreadable(f"it has more than {MAX_CHUNKS:,} sections")
    return Content(title or os.path.splitext(os.path.basename(file))[0], chunks)


def cleaned(text: str) -> str:
    """Every line keeps its number, though a secret such as a private key took several."""
    text = plain(valid_unicode(text).replace("\r\n", "\n").replace("\r", "\n").replace("\f", " "))
    text = "\n".join(map(str.rstrip, text.replace("\xa0", " ").split("\n")))
    redacted = redact(text)
    if missing := text.count("\n") - redacted.count("\n"):
        original, lines = text.split("\n"), list[str]()
        for line in redacted.split("\n"):
            while missing and line and not _is_from(original[len(lines)], line):
                lines.append("")
                missing -= 1
            lines.append(line)
        redacted = "\n".join(lines)
    return drop_blobs(redacted)


def _is_from(original: str, line: str) -> bool:
    start, mark, _ = line.partition(MARK)
    return original.startswith(start) if mark else original == line
