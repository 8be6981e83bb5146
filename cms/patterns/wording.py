"""How a command is named, in an instinct and in an injection alike."""

_VERBS = {
    "test": "Test",
    "lint": "Check",
    "build": "Build",
    "run": "Run",
    "deploy": "Deploy",
    "setup": "Set up",
}


def verb(purpose: str, command: str) -> str:
    """What the command is for, or '' if that is not known."""
    formats = (
        "fmt" in command or "format" in command.replace("-format", "")
    ) and "check" not in command
    return "Format" if purpose == "lint" and formats else _VERBS.get(purpose, "")


def quoted(command: str, folder: str) -> str:
    code = f"`` {command} ``" if "`" in command else f"`{command}`"
    return f"{code} in {folder}/" if folder else code
