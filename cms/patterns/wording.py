"""How a command is named, in an instinct and in an injection alike."""

_VERBS = {
    "test": "Test",
    "lint": "Lint",
    "build": "Build",
    "run": "Run",
    "deploy": "Deploy",
    "setup": "Set up",
}
_TYPE_CHECKERS = ("mypy", "pyright", "ty check", "tsc", "typecheck", "type-check", "dialyzer")


def verb(purpose: str, command: str) -> str:
    """What the command is for, or '' if that is not known."""
    if purpose == "lint":
        if any(name in command for name in _TYPE_CHECKERS):
            return "Type-check"
        formats = "fmt" in command or "format" in command.replace("-format", "")
        if formats and "check" not in command:
            return "Format"
    return _VERBS.get(purpose, "")


def quoted(command: str, folder: str) -> str:
    code = f"`` {command} ``" if "`" in command else f"`{command}`"
    return f"{code} in {folder}/" if folder else code
