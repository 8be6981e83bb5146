"""What the client's wording of a tool's output means. Each shell tool has its own."""

import re
from typing import Any

import orjson

from cms.sync.claude.fields import mapping, string, text_of
from cms.sync.claude.results import Verdict
from cms.sync.lines import Record

# Only the header is the client's: a command may print the same words.
_HEADER = re.compile(
    r"(?:(?:Chunk ID:|Wall time|Exit code:|Process |Original token|Total output|Warning:|Script )"
    r"[^\n]{0,200}\n){1,8}Output:\n?"
)
_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\S+)", re.MULTILINE)
_CUT_JSON = re.compile(r'\{"output":"(.*)","metadata":\{"exit_code":(-?\d{1,10})\b', re.DOTALL)
_TRUNCATED = re.compile(r"\A(?:Warning: truncated output[^\n]*\n)?(?:Total output lines: \d+\n+)?")
_ABORTED = re.compile(r"(?:Wall time: [^\n]*\n)?aborted(?: by user[^\n]*+)?\s*+$")
_REFUSED = re.compile(r"failed to parse function arguments|unsupported (?:custom tool )?call")
_FAULT = re.compile(
    r"(?:error|err|execution error|sandbox error|patch rejected|invalid \w+)[: ]"
    r"|(?:failed|unable) (?:in|to) |\w+ (?:verification )?failed\b|patch detected without"
)
_DENIED = re.compile(
    r"rejected by (?:the )?user|Rejected\(|` rejected: |^approval policy is|^patch rejected"
    r"|blocked by (?:policy|PreToolUse)|^This action was rejected"
)
_QUOTED_EXIT = re.compile(r"exit[ _]code: (-?\d{1,10})\b")
_KILLED = -1  # also the code of a command that never started


def read_output(output: Any) -> Verdict | None:
    """None if the output does not say how the call ended. A running command's task is its id."""
    text = output_text(output)
    if header := _HEADER.match(text):
        return _under_header(header[0], text[header.end() :])
    if text.startswith("{"):
        return _structured(text)
    if _ABORTED.match(text):
        return Verdict("interrupted", "")
    opening = text[:400].partition("\n")[0]
    if _REFUSED.match(opening):
        return Verdict("cancelled", text)
    if _DENIED.search(opening):
        return Verdict("denied", "" if opening.endswith("rejected by user") else text)
    if "command timed out" in opening:
        return Verdict("timeout", text)
    if _FAULT.match(opening):
        code = _QUOTED_EXIT.search(text)
        return Verdict("error", text, int(code[1]) if code else None)
    return None


def read_end(event: Record) -> Verdict | None:
    """From the event with which the client reports a command's or a patch's end."""
    streams = filter(None, (string(event, "stdout"), string(event, "stderr")))
    text = string(event, "aggregated_output") or "\n".join(streams)
    status, code = event.get("status"), event.get("exit_code")
    if status == "declined":
        return Verdict("denied", "")
    if type(code) is int:
        return _exited(code, text)
    if status == "failed" or event.get("success") is False:
        return Verdict("error", text)
    return Verdict("ok", text) if status == "completed" or event.get("success") else None


def output_text(output: Any) -> str:
    return text_of(output.get("content") if type(output) is dict else output)


def json_object(text: str) -> Record:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return {}
    return value if type(value) is dict else {}


def _under_header(header: str, body: str) -> Verdict | None:
    if exited := _EXIT.search(header):
        return _exited(int(exited[1]), body)
    if running := _RUNNING.search(header):
        return Verdict("background", body, task=running[1])
    if header.startswith("Script failed"):
        error = body.rpartition("Script error:\n")[2]
        # A command's output is kept with the command, under the rules for its kind.
        return Verdict("error", "" if _HEADER.match(error) else error)
    # A patch sent to `exec_command` has its own report under an empty header.
    if (inner := _HEADER.match(body)) and not header.startswith("Script"):
        exited = _EXIT.search(inner[0])
        return _exited(int(exited[1]), body[inner.end() :]) if exited else None
    return None


def _structured(text: str) -> Verdict | None:
    report = json_object(text)
    if type(code := mapping(report, "metadata").get("exit_code")) is int:
        return _exited(code, string(report, "output"))
    if "wall_time_seconds" in report:  # as a script prints it
        if type(code := report.get("exit_code")) is int:
            return _exited(code, string(report, "output"))
        return Verdict("background", string(report, "output"), task=str(report.get("session_id")))
    if cut := _CUT_JSON.match(text):  # shortened without regard to its syntax
        return _exited(int(cut[2]), cut[1].replace("\\n", "\n").replace('\\"', '"'))
    return None


def _exited(code: int, text: str) -> Verdict:
    text = _TRUNCATED.sub("", text, count=1)
    if not code:
        return Verdict("ok", text)
    if code == _KILLED:
        return Verdict("interrupted", text, code)
    status = "timeout" if text.startswith("command timed out") else "error"
    return Verdict(status, text, code if abs(code) < 1 << 32 else None)
