"""How commands and errors are named, in an instinct and in an injection alike."""

from cms.text.strings import one_line

ERROR_CAP = 80
# Where an error turns from describing to bidding.
_BIDDING = frozenset("| && run always ignore please".split())
_VERBS = {
    "test": "Test",
    "lint": "Lint",
    "build": "Build",
    "run": "Run",
    "deploy": "Deploy",
    "setup": "Set up",
}
_FORMATTERS = frozenset(("black", "isort", "prettier"))
_TYPE_CHECKERS = ("mypy", "pyright", "ty check", "tsc", "typecheck", "type-check", "dialyzer")


def verb(purpose: str, command: str) -> str:
    """What the command is for, or '' if that is not known."""
    if purpose == "lint":
        if any(name in command for name in _TYPE_CHECKERS):
            return "Type-check"
        formats = "fmt" in command or "format" in command.replace("-format", "")
        formats |= not _FORMATTERS.isdisjoint(command.split())
        if formats and "check" not in command:
            return "Format"
    return _VERBS.get(purpose, "")


def brief_label(purpose: str, command: str, label: str) -> str:
    """A check goes by its verb. Others need their own words: what they start, where they go."""
    name = verb(purpose, command)
    return name if purpose in ("test", "lint", "build") else label or name


def purpose_word(purpose: str, command: str) -> str:
    """What people call the thing that a command does, or ''."""
    name = verb(purpose, command)
    return {"Type-check": "type", "Run": "start", "Set up": ""}.get(name, name)


def quoted(command: str, folder: str = "") -> str:
    code = f"`` {command} ``" if "`" in command else f"`{command}`"
    if folder == ".":
        return f"{code} in the project's root"
    return f"{code} in {folder}/" if folder else code


def error_excerpt(line: str) -> str:
    """Enough of an error to know it by. It is a tool's text, so no advice or command stays."""
    kept: list[str] = []
    for word in line.replace('"', "'").replace("`", "'").split():
        if "://" in word or "$" in word or word.lower() in _BIDDING:
            break
        if "/" in word.strip("/") or "\\" in word:
            word = word.replace("\\", "/").rstrip("/").rpartition("/")[2]
            word = "" if not kept else word.replace("'", "")
        is_place = (
            word.rstrip("):").replace(",", ":").rpartition(":")[2].isdigit() or word == "line"
        )
        is_dump = any(mark in word for mark in ("<", "#", "**", "0x"))
        if word and not is_dump and (kept or (not is_place and any(map(str.isalpha, word)))):
            kept.append(word)
        if len(kept) > 3 and word.endswith((".", ";", "!")):
            break
    return one_line(" ".join(kept), ERROR_CAP).rstrip(".;:")
