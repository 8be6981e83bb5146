"""The client's side of the hook: one JSON event on stdin, one JSON answer on stdout.

This uses the C half of the json module alone. The other half imports `re`, which would take
longer than all the rest of the hook's work.
"""

import os
from _json import encode_basestring_ascii, make_scanner

from cms.text.strings import valid_unicode

MAX_EVENT_BYTES = 64 << 20
_TEXT_FIELDS = ("hook_event_name", "session_id", "cwd", "prompt", "source", "agent_id")


class _Plain:
    """What the scanner asks of a decoder."""

    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = parse_int = str


def read_event() -> dict[str, str]:
    """The event's text fields, as soon as it is whole: the client may keep the pipe open."""
    scan = make_scanner(_Plain)  # type: ignore[arg-type]
    data = bytearray()
    while len(data) < MAX_EVENT_BYTES:
        chunk = os.read(0, 1 << 20)
        data += chunk
        if not chunk or chunk.rstrip().endswith(b"}"):
            try:
                event = scan(data.decode(errors="replace").lstrip("\ufeff \t\r\n"), 0)[0]
            except (StopIteration, ValueError, SystemError):
                # SystemError: the scanner reports its errors through json.decoder.
                if chunk:
                    continue
                break
            if isinstance(event, dict):
                found = {name: event.get(name) for name in _TEXT_FIELDS}
                return {k: valid_unicode(v) if isinstance(v, str) else "" for k, v in found.items()}
            break
    return dict.fromkeys(_TEXT_FIELDS, "")


def write_answer(event_name: str, text: str) -> None:
    name, context = encode_basestring_ascii(event_name), encode_basestring_ascii(text)
    fields = f'"hookEventName": {name}, "additionalContext": {context}'
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(f'{{"hookSpecificOutput": {{{fields}}}}}\n'.encode())
