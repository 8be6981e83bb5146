"""Edit a block that cms owns in a text file that it does not. All else stays, byte for byte."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cms.errors import CmsError
from cms.service.users_files import (
    BYTE_ORDER_MARKS,
    UsersFile,
    content_of,
    is_writable,
    mark_of,
    text_of,
)
from cms.store.atomic import replace_file
from cms.text.strings import decoded

MAX_BYTES = 10 << 20
_LINE = re.compile(r"([^\r\n]*+)(\r\n?|\n|\Z)")
_MARKER = re.compile(r"<!-- cms:(?P<name>\w+):(?:start|end) -->")
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,}+)")


@dataclass(frozen=True)
class Block(UsersFile):
    markers: tuple[str, str]
    span: tuple[int, int] | None  # from the first marker's start to the second's end

    @property
    def lines(self) -> list[str]:
        """Those between the markers."""
        return re.split(r"\r\n?|\n", self.text[slice(*self.span)])[1:-1] if self.span else []


def is_marked(path: Path, name: str) -> bool:
    """Whether it may hold the block. Unlike `read`, it finds no fault with a file that does not."""
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
        return False
    return f"<!-- cms:{name}:" in decoded(content_of(path) or b"")


def read(path: Path, name: str) -> Block:
    """The block between `<!-- cms:NAME:start -->` and `<!-- cms:NAME:end -->`, if there is one."""
    if os.path.isfile(path) and os.path.getsize(path) > MAX_BYTES:
        raise CmsError(f"{path} is larger than {MAX_BYTES >> 20} MB, which is the most.")
    raw = (content := content_of(path)) or b""
    mark = mark_of(raw)
    is_legacy = not mark and decoded(raw) != raw.decode(errors="replace")
    encoding = BYTE_ORDER_MARKS.get(mark, "cp1252" if is_legacy else "utf-8")
    try:
        text = text_of(raw, encoding)
    except UnicodeDecodeError as error:
        raise CmsError(f"{path} is not valid {encoding.upper()} (byte {error.start}).") from error
    if "\0" in text:
        raise CmsError(f"{path} is no text: it holds a NUL byte. Save it as UTF-8.")
    markers = _markers(name)
    return Block(path, content, mark, encoding, text, markers, _span(path, text, markers))


def blanked(text: str) -> str:
    """With empty lines in place of each of cms's blocks. One that has no end takes all the rest."""
    kept, end = [], ""
    for _, line, opened_at in _lines(text):
        bare = line[1].strip()
        if not (end or opened_at) and (marker := _MARKER.match(bare)):
            start, its_end = _markers(marker["name"])
            end = its_end if marker[0] == start else ""
        kept.append(line[2] if end else line[0])
        if end and end in bare:
            end = ""
    return "".join(kept)


def _markers(name: str) -> tuple[str, str]:
    return f"<!-- cms:{name}:start -->", f"<!-- cms:{name}:end -->"


def _lines(text: str) -> Iterator[tuple[int, re.Match[str], int]]:
    """Each with its number, and that of the line which opened a code block that is still open."""
    fence, opened_at = "", 0
    for number, line in enumerate(_LINE.finditer(text), 1):
        bare = line[1].strip()
        if fence:
            fence = "" if bare.startswith(fence) and not bare.strip("`~") else fence
        elif opening := _FENCE.match(line[1]):
            fence, opened_at = opening[1], number
        yield number, line, opened_at if fence else 0


def _span(path: Path, text: str, markers: tuple[str, str]) -> tuple[int, int] | None:
    """A marker in a code block is only quoted."""
    found, opened_at = [], 0
    for number, line, opened_at in _lines(text):
        bare = "" if opened_at else line[1].strip()
        if bare in markers:
            found.append((bare, number, *line.span(1)))
        elif bare.startswith(markers) or bare.endswith(markers):
            raise CmsError(f"{path}:{number}: cms's marker must stand alone on its line.")
    if tuple(each[0] for each in found) == markers:
        return found[0][2], found[1][3]
    if found:
        places = ", ".join(
            f"{each[0].split(':')[2].split()[0]} on line {each[1]}" for each in found[:6]
        )
        raise CmsError(
            f"The markers in {path} are broken ({places}). It needs one {markers[0]} and then one "
            f"{markers[1]}, or neither. Mend it and try again."
        )
    if opened_at:
        raise CmsError(f"{path}:{opened_at}: this code block never ends. Close it and try again.")
    return None


def render(block: Block, lines: list[str], opening: str = "") -> str:
    """The file's text with these lines in its block; with none, the block goes.

    A new file begins with `opening`. A new block comes last, and ends as the file did.
    """
    if any(
        marker in line or "\n" in line or "\r" in line for line in lines for marker in block.markers
    ):
        raise CmsError("A line of the block would hold a line break, or one of its markers.")
    text = block.text if block.content is not None or not lines else opening
    first_break = re.search(r"\r\n?|\n", text[block.span[0] :] if block.span else text)
    newline = first_break[0] if first_break else "\n"
    whole = newline.join((block.markers[0], *lines, block.markers[1]))
    if block.span is None:
        if not lines:
            return text
        if text[-1:] not in ("", "\r", "\n"):
            return text + 2 * newline + whole
        return text + newline * bool(text) + whole + newline
    before, after = text[: block.span[0]], text[block.span[1] :]
    if lines:
        return text if lines == block.lines else before + whole + after
    if not after:
        return before.removesuffix(newline).removesuffix(newline)
    after = after.removeprefix("\r").removeprefix("\n")
    if not before and after.startswith(f"{newline}<!-- cms:"):  # cms set its other block off
        return after.removeprefix(newline)
    is_set_off = re.search(r"[\r\n]\Z", before.removesuffix(newline)) and not after[:1].strip()
    return (before.removesuffix(newline) if is_set_off else before) + after


def refuse_read_only(block: Block) -> None:
    if block.content is not None and not is_writable(target := block.path.resolve()):
        raise CmsError(f"{target} is read-only. Make it writable and try again.")


def write(block: Block, text: str | None) -> None:
    """At once, through any symlink, and only if the file is as it was read. None removes it."""
    target = Path(os.path.realpath(block.path))
    try:
        content = block.encoded(text or "")
    except UnicodeEncodeError as error:
        raise CmsError(
            f"{block.path} is in an older encoding, which has no {error.object[error.start]!r}. "
            "Save it as UTF-8 and try again."
        ) from error
    block.refuse_changed()
    refuse_read_only(block)
    try:
        if block.content is None:
            with open(target, "xb") as file:  # with the user's usual permissions
                file.write(content)
        elif text is None:
            target.unlink()
        elif target.stat().st_nlink > 1:  # a rename would part it from its other names
            target.write_bytes(content)
        else:
            replace_file(target, content)
    except OSError as error:
        raise CmsError(f"Cannot write {block.path}: {error.strerror or error}.") from error
