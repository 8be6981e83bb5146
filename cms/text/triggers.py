"""Cues that are events rather than words. No word has a colon, so the two cannot clash."""

BRIEFING = "at:start"
BUSY_FILES = "at:files"
CLAIMS = "at:claims"  # an active belief that the working tree can contradict
STATED_CLAIMS = "stated:claims"  # the same of a memory
FORBIDS = "rule:forbids"  # a rule that bars a command
OVERRULED = "rule:overruled"  # a general rule that does not hold in this project
SET_ASIDE = "task:aside"  # a task that "back to the previous topic" may mean
# The parts of the briefing that are stated.
PURPOSE, TASKS, STANDING, LAST_WORK, BACKGROUND = "purpose", "tasks", "standing", "work", "notes"

# Endings that share their linters and their habits.
_LANGUAGES = {"tsx": "ts", "mts": "ts", "cts": "ts", "jsx": "js", "mjs": "js", "cjs": "js"}
_LANGUAGES |= {"pyi": "py", "exs": "ex", "h": "c", "hpp": "cpp", "cc": "cpp", "kts": "kt"}


def language(path: str) -> str:
    """Named by its usual file ending; '' for a file without one."""
    name = path.rpartition("/")[2]
    ending = name.rpartition(".")[2].lower() if "." in name else ""
    return _LANGUAGES.get(ending, ending)


def in_briefing(kind: str) -> str:
    """What BRIEFING becomes once a belief is active, so that no kind can crowd out another."""
    return f"{BRIEFING}:{kind}"


def stated(part: str, branch: str = "", role: str = "") -> str:
    """Each audience has its own, so that none can crowd out another."""
    return f"stated:{part}:{branch}:{role}"


def on_path(path: str) -> str:
    """For a read or an edit of this file, or in this folder."""
    return f"path:{path}"


def on_language(path: str) -> str:
    return f"language:{language(path)}"


def on_edit(path: str) -> str:
    return f"edit:{path}"


def edited_in_turn(path: str) -> str:
    return f"edited:{path}"


def on_error(signature: str) -> str:
    return f"error:{signature}"


def on_run(program: str) -> str:
    return f"run:{program}"


def on_turn(id: str) -> str:
    """For what was run in the turn that this prompt began."""
    return f"turn:{id}"


def program_of(command: str) -> str:
    """The name that its first word goes by, variables aside."""
    first = next((word for word in command.split() if "=" not in word), "")
    name = first.rpartition("/")[2]
    return "python" if name.startswith("python") else name
