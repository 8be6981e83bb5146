"""The client's side of the hook: one JSON event on stdin, one JSON answer on stdout."""

import os
from _json import encode_basestring_ascii

from cms.hook.dialects import GEMINI, translate
from cms.text.bare_json import first_value
from cms.text.strings import valid_unicode

MAX_EVENT_BYTES = 64 << 20
# The fields that are read, by the object that holds them.
_FIELDS = {
    "": """hook_event_name session_id cwd prompt source agent_id agent_type tool_name error
           is_interrupt transcript_path""",
    "tool_input": "command file_path notebook_path path pattern glob type -i",
    "tool_response": "stdout stderr",
}
# Those that only another client's event can have. `warning` is the guard's, if it had to wait.
_FURTHER_FIELDS = "files exit_is_unknown no_ignore fixed_strings is_sought call rollout warning"


def read_event() -> dict[str, str]:
    """The event's text fields, as soon as it is whole: the client may keep the pipe open."""
    data = bytearray()
    while len(data) < MAX_EVENT_BYTES:
        chunk = os.read(0, 1 << 20)
        data += chunk
        if not chunk or chunk.rstrip().endswith(b"}"):
            try:
                event = first_value(data.decode(errors="replace"))[0]
            except ValueError:
                if chunk:
                    continue
                break
            if isinstance(event, dict):
                return _text_fields(event)
            break
    return _text_fields({})


def _text_fields(event: dict[str, object]) -> dict[str, str]:
    """A field that is missing or of another type is ''."""
    found = dict.fromkeys(_FURTHER_FIELDS.split(), "")
    for holder, names in _FIELDS.items():
        fields = event.get(holder) if holder else event
        for name in names.split():
            value = fields.get(name) if isinstance(fields, dict) else None
            value = "true" if value is True and name in ("is_interrupt", "-i") else value
            found[name] = valid_unicode(value) if isinstance(value, str) else ""
    translate(found, event)
    return found


def write_answer(event: dict[str, str], text: str, notice: str = "") -> None:
    """The text is for the model, and the notice for the user alone."""
    text, event["warning"] = "\n".join(filter(None, (event["warning"], text))), ""
    answer = _object(hookEventName=event["sent_as"], additionalContext=text)
    beside = f', "systemMessage": {encode_basestring_ascii(notice)}' if notice else ""
    _write(f'{{"hookSpecificOutput": {answer}{beside}}}')


def write_denial(event: dict[str, str], text: str) -> None:
    advice = "cms held this call back once. If it is right after all, run it again."
    write_refusal(event, f"{advice}\n{text}")


def write_refusal(event: dict[str, str], reason: str) -> None:
    if event["client"] == GEMINI:
        _write(_object(decision="deny", reason=reason))
    else:
        answer = _object(
            hookEventName="PreToolUse", permissionDecision="deny", permissionDecisionReason=reason
        )
        _write(f'{{"hookSpecificOutput": {answer}}}')


def _object(**values: str) -> str:
    fields = ", ".join(f'"{name}": {encode_basestring_ascii(v)}' for name, v in values.items())
    return f"{{{fields}}}"


def _write(answer: str) -> None:
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(f"{answer}\n".encode())
