"""`cms --help`: the everyday commands with a line each, and the others by name."""

from textwrap import wrap

from cms.cli import screen

COLUMNS = 80
INDENT = 26  # of the second column

EVERYDAY = {
    "install": "Wire cms into your agent, and read your history.",
    "search WORDS": "Find past commands, conversations and memories.",
    "show ID": "Open a hit in its context.",
    "history": "List shell runs with their true outcomes.",
    "context [PROMPT]": "Show what an agent would be told here.",
    "instincts": "List what cms has learned.",
    "remember TEXT": "State something for later sessions.",
    "memories": "List what was stated.",
    "review": "Approve or reject what waits for you.",
    "forget ID": "Erase a record for good.",
    "task": "Keep a stack of tasks across sessions.",
    "handoff": "Write up the project for another model.",
    "check": "Check CLAUDE.md and your notes against the code.",
    "ui": "Open it all in the browser.",
    "status": "Show what is stored.",
    "doctor": "Check the set-up, and say how to mend it.",
}
OPTIONS = {
    "-p, --project PATH": "On most commands: a project's folder, or its name.",
    "-n, --limit N": "On lists: the most to list.",
    "-j, --json": "On most commands: print one JSON value.",
    "--as-agent": "On any command: act as an agent, not a person.",
    "--install-completion": "Set up your shell. --show-completion prints it.",
    "--version": "Show the version.",
}


def print_page(about: str, groups: dict[str, dict[str, str]]) -> None:
    everyday = {usage.split()[0] for usage in EVERYDAY}
    others = {
        title: ", ".join(name for name in names if name not in everyday)
        for title, names in groups.items()
    }
    screen.line(("Usage: ", "bold"), "cms COMMAND [ARGS]...")
    screen.line()
    screen.line(about)
    _print_section("Every day", EVERYDAY, "cyan", "")
    _print_section("More commands", others, "", "cyan")
    _print_section("Options", OPTIONS, "cyan", "")
    screen.line()
    screen.line("`cms COMMAND -h` explains one command, and `cms help all` describes them all.")


def _print_section(title: str, rows: dict[str, str], left: str, right: str) -> None:
    screen.line()
    screen.line((title, "bold"))
    for name, text in rows.items():
        for place, part in enumerate(wrap(text, COLUMNS - INDENT, break_on_hyphens=False)):
            label = f"  {'' if place else name}".ljust(INDENT)
            screen.line((label, left), (part, right), hang=INDENT)
