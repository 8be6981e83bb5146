"""`*.{pem,key}` stands for `*.pem` and `*.key`, in a shell, a search's filter and a rule."""

MAX_CHARS = 4096
MAX_RESULTS = 1000


def expand_braces(text: str) -> list[str]:
    """Text beyond the limits stays as it is."""
    done: list[str] = []
    waiting = [text]
    while waiting:
        each = waiting.pop()
        if len(each) > MAX_CHARS or len(done) + len(waiting) > MAX_RESULTS:
            return [text]
        if marks := _first_to_close(each):
            spans = zip(marks, marks[1:], strict=False)  # noqa: RUF007
            head, tail = each[: marks[0]], each[marks[-1] + 1 :]
            waiting += reversed([head + each[start + 1 : end] + tail for start, end in spans])
        else:
            done.append(each)
    return list(dict.fromkeys(done))


def _first_to_close(text: str) -> list[int]:
    """Where a choice opens, has its commas and closes."""
    opened: list[list[int]] = []
    escaped = False
    for at, character in enumerate(text if "{" in text else ""):
        if escaped or character == "\\":
            escaped = not escaped
        elif character == "{":
            opened.append([at])
        elif character == "," and opened:
            opened[-1].append(at)
        elif character == "}" and opened and len(marks := opened.pop()) > 1:
            return [*marks, at]
    return []
