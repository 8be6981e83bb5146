"""Where a shell call of Codex runs. Older clients tell a hook only the session's folder."""

import os

from cms.hook import transcript
from cms.hook.dialects import text_in
from cms.text.bare_json import first_value

RECENT_LINES = 100  # of the rollout; one reply may hold many calls


def workdir_of(rollout: str, call: str, cwd: str) -> str:
    """As the call's record in the rollout has it; `cwd` if that names none."""
    own, lines = f'"call_id":"{call}"'.encode(), transcript.lines_backwards(rollout)
    try:
        recent = (line for _, line in zip(range(RECENT_LINES), lines, strict=False))
        given = (text_in(_payload(line), "arguments") for line in recent if own in line)
        folder = text_in(_parsed(next(filter(None, given), "")), "workdir")
        if not folder or "\0" in folder:
            return cwd
        if not os.path.isabs(folder):  # not from `cwd`, which a newer client has moved already
            turns = (line for line in lines if b'"type":"turn_context"' in line[:200])
            cwd = text_in(_payload(next(turns, b"")), "cwd") or cwd
    except OSError:
        return cwd
    return os.path.join(cwd, folder)


def _payload(line: bytes) -> object:
    record = _parsed(line.decode(errors="replace"))
    return record.get("payload") if isinstance(record, dict) else None


def _parsed(text: str) -> object:
    try:
        return first_value(text)[0]
    except ValueError:
        return None  # it is half written
