"""Tell what a person typed from what the client wrote in their name."""

from cms.text.tags import tagged, without_injections

_MACHINE_PREFIXES = (
    "<local-command-",
    "<task-notification",
    "<agent-notification",
    "<teammate-message",
    "<bash-",
    "<ide_",
    "<system-reminder",
    "<user-prompt-submit-hook",
    "<post-tool-use-hook",
    "<session-start-hook",
    '{"task_id"',
    '{"type":',
    "[Request interrupted",
    "This session is being continued",
    "Caveat: The messages below",
    "Operation stopped by hook",
    "Stop hook feedback",
    "Unknown slash command",
    "Unknown skill",
)
# Their arguments configure the client, and ask nothing of the agent.
_CLIENT_COMMANDS = frozenset(
    """add-dir agents clear config context effort exit export hooks login logout mcp model
    output-style permissions plugin rename resume status theme""".split()
)
_CODEX_REQUEST = "## My request for Codex:"


def without_editor_context(prompt: str) -> str:
    """In an editor, Codex puts the open tabs and the selection before what was typed."""
    return prompt.rpartition(_CODEX_REQUEST)[2]


def typed_part(text: str) -> str:
    """The person's words in one block of a user message, or ''."""
    text = without_injections(text).strip()
    if text.startswith("<command-"):
        name, arguments = tagged(text, "command-name"), tagged(text, "command-args")
        asks = arguments and name.lstrip("/") not in _CLIENT_COMMANDS
        return f"{name} {arguments}".strip() if asks else ""
    return "" if text.startswith(_MACHINE_PREFIXES) else text


def consulted(prompt: str) -> str | None:
    """What follows `cms:` or `pj:`, by which a person asks to consult memory first."""
    word, colon, rest = prompt.lstrip()[:10_000].partition(":")
    # `cms://host` and `cms::Page` are no requests.
    is_asked = colon and word.lower() in ("cms", "pj") and not rest.startswith(("//", ":"))
    return rest.strip() if is_asked else None
