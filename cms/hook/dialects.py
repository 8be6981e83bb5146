"""Tell which client sent an event. Past this edge, every event is in Claude Code's terms."""

from cms.text.strings import valid_unicode

CLAUDE, CODEX, GEMINI = "claude", "codex", "gemini"
SEPARATOR = "\0"  # between the paths of an event's `files`
# Gemini CLI's own names. The rest are the same in all three clients.
GEMINI_EVENTS = {
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
    "PreCompress": "PreCompact",
}


def client_of(sent: dict[str, object]) -> str:
    """Not by the environment, which a client inherits when another one starts it."""
    path = sent.get("transcript_path", "")
    name = path.replace("\\", "/").rpartition("/")[2] if isinstance(path, str) else ""
    if str(sent.get("hook_event_name")) in GEMINI_EVENTS:
        return GEMINI
    if name.startswith("session-") and "timestamp" in sent:
        return GEMINI
    # An ephemeral session of Codex has no rollout.
    return CODEX if name.startswith("rollout-") or (path is None and "model" in sent) else CLAUDE


def translate(event: dict[str, str], sent: dict[str, object]) -> None:
    """`event` has the fields that Claude Code would have sent too."""
    event["client"], event["sent_as"] = client_of(sent), event["hook_event_name"]
    if event["client"] == CLAUDE:
        return
    if event["client"] == CODEX:
        from cms.hook.codex import reword
    else:
        from cms.hook.gemini import reword
    reword(event, sent)
    event["transcript_path"] = ""  # the checkpoint and the health notice read Claude Code's alone


def text_in(holder: object, *names: str) -> str:
    """The first of these fields that is a text, or ''."""
    values = map(holder.get, names) if isinstance(holder, dict) else ()
    return next((valid_unicode(value) for value in values if isinstance(value, str)), "")
