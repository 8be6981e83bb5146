"""What the client's wording of a tool result means. It has no field for the exit code."""

import re
from typing import NamedTuple

from cms.sync.claude.fields import mapping, string
from cms.sync.lines import Record
from cms.text.clean import names_a_secret, without_bare_values
from cms.text.redact import MARK
from cms.text.tags import tagged

_EXIT = re.compile(r"(?:Error: )?Exit code:? (-?\d{1,10})\b\n?")
_DENIED = re.compile(
    r"The user doesn't want to|User rejected|Tool use was rejected|User denied"
    r"|Permission (?:to use \w|for this (?:tool use|action))|Claude requested permissions"
    r"|(?:Error: )?(?:PreToolUse:|Hook PreToolUse:|Blocked by hook|Execution stopped by)"
    r"|\w+ operation blocked by hook|This (?:Bash )?command (?:requires|contains|uses) "
    r"|[^\n]{0,400}?(?: was blocked\. For security"
    r"| (?:requires?|needs) (?:\w+ )?approval(?:[.:]|$))"
)
_REASON = re.compile(r"[Tt]he user said:\s*|following reason for the rejection:\s*")
_BACKGROUND = re.compile(
    r"Command (?:running in background with|was manually backgrounded by user with"
    r"|[^\n]{0,120}? moved to the background[^\n]{0,20}?) ?\(?ID: (\w+)"
)
_TASK_EXIT = re.compile(r"exit code (-?\d{1,10})\)?$")
_ANSWER = re.compile(r'"([^"]{1,2000})"="([^"]{1,2000})"')
_NO_OUTPUT = ("(Bash completed with no output)", "(No content)", "(no content)")
# One line of plain words, none of which a program would use to complain.
_SENTENCE = re.compile(r"[\w'.,!?-]+(?: [\w'.,!?-]+){2,60}")
_COMPLAINT = re.compile(r"error|fail|not |no |cannot|unable|invalid|denied|missing|timed", re.I)


class Verdict(NamedTuple):
    status: str
    text: str  # the output or the error, not yet cleaned
    exit_code: int | None = None
    task: str = ""
    reason: str = ""  # the user's words for a denial


def read_success(text: str, details: Record) -> Verdict:
    started = _BACKGROUND.match(text)
    if task := string(details, "backgroundTaskId") or (started and started[1]):
        return Verdict("background", "", task=task)
    if details.get("interrupted") is True:
        return Verdict("interrupted", text)
    if text.startswith("<persisted-output>"):
        # The message holds a preview; the record often holds more.
        whole = "\n".join(filter(None, (string(details, "stdout"), string(details, "stderr"))))
        text = whole or tagged(text, "persisted-output").partition("):\n")[2]
    if (note := text.rfind("Shell cwd was reset to ", -400)) >= 0 and "\n" not in text[note:-1]:
        text = text[:note].rstrip()
    return Verdict("ok", "" if text in _NO_OUTPUT else text)


def read_error(text: str, record: Record) -> Verdict:
    if exited := _EXIT.match(text):
        rest = text[exited.end() :]
        return Verdict(_cut_short(rest) or "error", rest, int(exited[1]))
    if status := _cut_short(text):
        return Verdict(status, text)
    if text.startswith("<tool_use_error>"):
        message = tagged(text, "tool_use_error")
        return Verdict(
            "cancelled" if message.startswith(("Sibling", "Cancel")) else "refused", message
        )
    rejected = mapping(record, "permissionDecision").get("decision") == "reject"
    if rejected or record.get("toolDenialKind") or _DENIED.match(text):
        said = _REASON.search(text)
        if said or text.startswith("The user"):
            return Verdict("denied", "", reason=text[said.end() :] if said else "")
        return Verdict("denied", text)
    return Verdict("error", text)


def is_bare_denial(text: str, version: str) -> bool:
    """Some 2.0 clients give the user's reason for denying a command, and nothing else."""
    return version.startswith("2.0.") and bool(
        _SENTENCE.fullmatch(text) and not _COMPLAINT.search(text)
    )


def _cut_short(text: str) -> str:
    if text.startswith("[Request interrupted"):
        return "interrupted"
    return "timeout" if text.startswith("Command timed out") else ""


def read_notification(text: str) -> Verdict | None:
    """The end of a background command, from a `<task-notification>`."""
    exited = _TASK_EXIT.search(tagged(text, "summary"))
    return _task_end(
        tagged(text, "task-id"), tagged(text, "status"), exited[1] if exited else "", ""
    )


def read_poll(text: str, task: str) -> Verdict | None:
    """The end of a background command, from a look at its output."""
    output = "\n".join(filter(None, (tagged(text, tag) for tag in ("output", "stdout", "stderr"))))
    head = text[:400]
    return _task_end(task, tagged(head, "status"), tagged(head, "exit_code"), output)


def _task_end(task: str, status: str, code: str, output: str) -> Verdict | None:
    if task and status in ("killed", "stopped"):
        return Verdict("interrupted", output, task=task)
    if task and re.fullmatch(r"-?\d{1,10}", code):
        return Verdict("error" if int(code) else "ok", output, int(code) or None, task)
    return None


def read_answers(text: str, details: Record) -> list[str]:
    """Each of the agent's questions, with the user's answer on a line below it."""
    pairs = list(mapping(details, "answers").items()) or _ANSWER.findall(text)
    return [
        f"{question}\n→ {MARK if _gives_a_secret(question, str(answer)) else answer}"
        for question, answer in pairs
    ]


def _gives_a_secret(question: str, answer: str) -> bool:
    is_a_choice = answer.replace("-", "").isalpha()
    return names_a_secret(question) and not is_a_choice and without_bare_values(answer) == MARK
