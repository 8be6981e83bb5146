"""What PreCompact saves for SessionStart: one entry a line, each after its kind."""

REQUEST, FILE, TODO, FAILING = KINDS = "request", "file", "todo", "failing"


def entry(kind: str, text: str) -> str:
    return f"{kind} {text}\n"


def by_kind(lines: list[str]) -> list[list[str]]:
    """In the order of KINDS. Requests and files have the latest first."""
    entries = [line.partition(" ") for line in lines]
    return [[text for kind, _, text in entries if kind == wanted] for wanted in KINDS]
