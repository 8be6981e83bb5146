"""The place that a note is tied to. The hook calls this, so it imports little."""


def pack(path: str, line: int, mark: int) -> str:
    return f"{line} {mark} {path}" if path else ""


def unpack(anchor: str) -> tuple[str, int, int]:
    line, mark, path = anchor.split(" ", 2)
    return path, int(line), int(mark)


def mark_of(line: str) -> int:
    from zlib import crc32

    return crc32(line.strip().encode(errors="replace"))


def line_now(text: str | None, line: int, mark: int) -> int:
    """Where the marked line has shifted to; where it was, if it has changed."""
    if not (text and mark):
        return line
    alike = (n for n, each in enumerate(text.split("\n"), 1) if mark_of(each) == mark)
    return min(alike, key=lambda n: abs(n - line), default=line)


def folders_above(path: str) -> list[str]:
    """The nearest first, and last the root."""
    names = path.split("/")
    return [*("/".join(names[:count]) for count in range(len(names) - 1, 0, -1)), "."]
