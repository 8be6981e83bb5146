"""What an event is a moment for. Most tool calls are for nothing, and end here."""

from cms.hook.dialects import GEMINI
from cms.hook.session import Session
from cms.settings import Settings

TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write")
_READERS = ("Read", "NotebookRead", "NotebookEdit")  # an edit of a notebook brings up no habit


def wanted(event: dict[str, str], session: Session, settings: Settings) -> dict[str, str]:
    """Fields of a Request (cms/context/request.py); none if there is nothing to look up."""
    name, wants = event["hook_event_name"], {}
    if name == "SessionStart":
        if event["source"] in ("compact", "clear"):
            session.wipe()
        wants["briefing"] = "compact" if event["source"] == "compact" else "full"
    elif name == "SubagentStart":
        wants["briefing"] = "short"
    elif name == "UserPromptSubmit":
        session.take("prompt")  # its turn is over
        wants = _owed(session, "briefing") | {"prompt": event["prompt"]}
    elif name == "PreToolUse":
        if settings.deny_dead_ends and event["tool_name"] in _SHELLS and event["command"]:
            wants["about_to_run"] = event["command"]
    elif name in TOOL_EVENTS:
        wants = _owed(session, "briefing") | _owed(session, "prompt") | _after_call(event)
    elif name == "PreCompact" and event["client"] == GEMINI:  # no SessionStart will follow
        session.wipe()
        session.keep("briefing", "compact")
    elif name in ("Stop", "SessionEnd"):
        session.take("prompt")
        if name == "SessionEnd":
            session.take("checkpoint")
    return wants


def _owed(session: Session, what: str) -> dict[str, str]:
    """What missed its budget earlier."""
    return {what: text} if (text := session.take(what)) else {}


def _after_call(event: dict[str, str]) -> dict[str, str]:
    command, failed = event["command"], event["hook_event_name"] == "PostToolUseFailure"
    files = event["files"] or event["file_path"]
    if event["tool_name"] in _EDITORS and files and not failed:
        return {"edited": files}
    if event["tool_name"] in _READERS and not failed:
        return {"read": path} if (path := event["file_path"] or event["notebook_path"]) else {}
    if event["tool_name"] not in _SHELLS or event["is_interrupt"]:
        return {}
    if failed:
        return {"command": command, "error": event["error"]} if event["error"] else {}
    wants = {"read": event["files"]} if event["files"] else {}
    if event["exit_is_unknown"] or any(mark in command for mark in "|;\n"):  # these can hide it
        from cms.text.signatures import complaints

        if lines := complaints(f"{event['stdout']}\n{event['stderr']}"):
            wants |= {"command": command, "suspected_error": "\n".join(lines)}
    return wants
