"""A tool call in the terms of Claude Code's, and what the wording of its result means."""

import re

import orjson

from cms.sync.claude.calls import read_call
from cms.sync.claude.fields import blocks, mapping, string, text_of
from cms.sync.claude.results import Verdict, read_answers
from cms.sync.events import Call, Origin
from cms.sync.gemini.speech import without_context
from cms.sync.lines import Record
from cms.text.strings import word_table

SHELL = "run_shell_command"
MASKED = "<tool_output_masked>"
_COUNTERPARTS = word_table(
    Bash=SHELL,
    Read="read_file read_many_files",
    WebFetch="web_fetch",
    Grep="search_file_content grep_search glob list_directory",
    WebSearch="google_web_search",
    Edit="replace write_file",
    Task="delegate_to_agent invoke_agent codebase_investigator generalist cli_help",
)
_ARGUMENTS = word_table(
    path="absolute_path dir_path",
    query="prompt objective question request fact",
    subagent_type="agent_name",
    skill="name",
)
_WRAPPING = re.compile(r"</?(?:untrusted_context|tool_output_masked)>|\AOutput too large\..*")
# Later releases leave out the command, and each line that has nothing to report.
_HEAD = re.compile(r"(?:Command: .*?\nDirectory: [^\n]*\n)?(?:Output|Stdout): ?", re.DOTALL)
_FOOT = re.compile(
    r"(?:\nStderr: \(empty\))?(?:\nError: \(none\))?"
    r"(?:\nExit Code: (?:(?P<code>-?\d{1,10})|\(none\)))?"
    r"(?:\nSignal: (?:\(none\)|0|(?P<signal>\w+)))?"
    r"(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: .*)?"
    r"(?:\s+Output too large\. .*)?\Z"
)
_FOOT_CHARACTERS = 1_000
_BACKGROUND = ("Command moved to background", "Command is running in background")
_CUT_SHORT = {
    "Command was automatically cancelled": "timeout",
    "Command was cancelled by user": "interrupted",
}
_DENIED = re.compile(
    r"\[Operation Cancelled\] Reason: User (?:denied|did not allow)"
    r"|Tool execution (?:blocked|denied|for .{1,100} (?:denied|requires user confirmation))"
)
_REFUSED = re.compile(
    r"Command (?:rejected|substitution|injection|cannot be empty|.{0,400} is (?:blocked|not ))"
    r"|Tool \"|params|Directory |Path |Could not identify command"
)


def read_tool_call(call: Record, call_id: str, origin: Origin, at: int) -> Call:
    tool, given = string(call, "name"), mapping(call, "args")
    arguments = {_ARGUMENTS[key]: given[key] for key in given if key in _ARGUMENTS} | given
    arguments["todos"] = [
        todo | {"content": todo.get("description")} for todo in blocks(given.get("todos"))
    ]
    block = {"id": call_id, "name": _COUNTERPARTS.get(tool, "")}
    return read_call(block, arguments, origin, at, tool)


def response_text(call: Record) -> str:
    """A later record may list the responses of the calls that ran beside it, too."""
    result = call.get("result")
    parts = blocks([result] if type(result) is dict else result)
    answers = [answer for part in parts if (answer := mapping(part, "functionResponse"))]
    own = [answer for answer in answers if answer.get("id") == call.get("id")] or answers
    response = mapping(own[0], "response") if own else {}
    said = "\n".join(filter(None, (string(response, "error"), string(response, "output"))))
    return without_context(said or text_of(parts))


def read_verdict(call: Record, text: str) -> Verdict | None:
    """None while it has not ended."""
    status, is_run = call.get("status"), call.get("name") == SHELL
    if status not in ("success", "error", "cancelled"):
        return None
    text = _WRAPPING.sub("", text).strip()
    if status != "success" and _DENIED.match(text):
        return Verdict("denied", "" if status == "cancelled" else text)
    if status == "cancelled":
        had_begun = "cancelled tool execution" in text[:100] or text.startswith(tuple(_CUT_SHORT))
        return Verdict("interrupted" if had_begun else "cancelled", "")
    if not is_run:
        return Verdict("ok", "") if status == "success" else Verdict("error", text)
    if status == "error" and _REFUSED.match(text):
        return Verdict("cancelled", text)
    return _read_run(text, failed=status == "error")


def _read_run(text: str, *, failed: bool) -> Verdict:
    """The status says only that the shell could be started."""
    if text.startswith(_BACKGROUND):
        return Verdict("background", "")
    for opening, status in _CUT_SHORT.items():
        if text.startswith(opening):
            return Verdict(status, text.partition("before it was cancelled:\n")[2])
    foot = _FOOT.search(text, max(len(text) - _FOOT_CHARACTERS, 0))
    assert foot  # all of it is optional
    head = _HEAD.match(text, 0, foot.start())
    if not (head or foot[0] or failed):  # the client had a model sum it up
        return Verdict("unreported", text)
    output = text[head.end() if head else 0 : foot.start()]
    if head and head[0].rstrip().endswith("Stdout:"):
        output = output.replace("\nStderr: ", "\n", 1)
    output = output.removeprefix("(empty)").strip("\r\n")
    code = int(foot["code"] or 0)
    return Verdict("error" if failed or code or foot["signal"] else "ok", output, code or None)


def answers_to(call: Record, text: str) -> list[str]:
    """Of `ask_user`, whose response has the answers by the questions' numbers."""
    try:
        given = mapping(orjson.loads(text), "answers")
    except (orjson.JSONDecodeError, AttributeError):
        return []
    questions = enumerate(blocks(mapping(call, "args").get("questions")))
    pairs = {string(each, "question"): given[str(n)] for n, each in questions if str(n) in given}
    return read_answers("", {"answers": pairs})
