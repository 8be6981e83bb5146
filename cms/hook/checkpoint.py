"""PreCompact saves where the session stands, as its sync may not end before the compaction does."""

import time

from cms.context.checkpoint import FAILING, FILE, REQUEST, TODO, entry
from cms.hook import transcript
from cms.hook.budget import before
from cms.hook.latest import Latest
from cms.hook.session import Session
from cms.store.checkouts import find_checkout, is_outside, is_within, real, spelling
from cms.text.strings import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cms.text.invocations import Invocation

    Run = tuple[str, str, str]  # as Latest has them

READING_SHARE = 0.35  # of the time that is left; loading the redaction takes most of it
MAX_REQUESTS = 2
MAX_FILES = 7
MAX_TODOS = 5
REQUEST_CAP = 200
TODO_CAP = 90
COMMAND_CAP = 160
OWN_SUBJECT_WORDS = 2
OUTPUT_CHARS = 3000  # at each end
_TROUBLE = ("fail", "error", "panic")
_FAILURES = ("FAIL\t", "FAIL ", "FAILED ", "--- FAIL: ")  # at the start of a line
_CHECKS = ("test", "build", "lint")


def save_checkpoint(
    event: dict[str, str], session: Session, exclude: list[str], folders: list[str], deadline: float
) -> None:
    """With as many of its entries as are ready at the deadline."""
    if not transcript.size_of(path := event["transcript_path"]):
        return
    entries: list[str] = []

    def collect() -> None:
        now = time.perf_counter()
        latest = Latest(exclude).read(path, now + READING_SHARE * (deadline - now))
        for kind, text in _entries(latest, folders):
            if text:
                entries.append(entry(kind, text))

    try:
        before(deadline, collect)
    except OSError:
        pass  # out of time, or the transcript cannot be read
    if entries:
        session.keep("checkpoint", "".join(entries))


def _entries(latest: Latest, folders: list[str]) -> "Iterator[tuple[str, str]]":
    """The cheapest first."""
    from cms.text.clean import clean

    def line(text: str, cap: int) -> str:
        return one_line(clean(text, 4 * cap), cap)

    yield from ((REQUEST, line(text, REQUEST_CAP)) for text in _telling(latest.requests))
    yield from ((FILE, line(path, REQUEST_CAP)) for path in _inside(latest.files, folders))
    yield from ((TODO, line(text, TODO_CAP)) for text in latest.todos[:MAX_TODOS])
    yield FAILING, line(_still_failing(latest.runs), COMMAND_CAP)


def _telling(requests: list[str]) -> list[str]:
    """A "yes" or "go on" says nothing of the work."""
    from cms.text.topics import topic_words

    telling = (r for r in requests if len(topic_words(r[:REQUEST_CAP])) >= OWN_SUBJECT_WORDS)
    return [text for _, text in zip(range(MAX_REQUESTS), telling, strict=False)] or requests[:1]


def _inside(files: list[str], folders: list[str]) -> list[str]:
    """From the project's root. Plans and scratch files elsewhere are not its work."""
    checkout = find_checkout(folders[0])
    root = checkout.root if checkout else spelling(folders[-1])
    found = []
    for path in dict.fromkeys(files):
        path, start = (path, root) if is_within(path, root) else (real(path), real(root))
        if not is_outside(path := path.removeprefix(f"{start}/")):
            found.append(path)
    return found[:MAX_FILES]


def _still_failing(runs: "list[Run]") -> str:
    """The latest step that failed, and that no later one has made good."""
    from cms.text.invocations import invocations
    from cms.text.redact import redact

    for place, (command, status, output) in enumerate(runs):
        if not _may_have_failed(command, status, output):
            continue
        # Work of no known kind is mostly a probe, and soon given up.
        work = [step for step in invocations(command) if step.purpose != "other" or not place]
        # Only those runs are judged that can change the answer: judging is the slow part.
        for step in reversed(work):
            if not _is_mended(step, runs[:place]) and _failed(step, runs[place]):
                # Alone, a step may have lost the words that give a secret in it away.
                return step.text if redact(command) == command else command
    return ""


def _may_have_failed(command: str, status: str, output: str) -> bool:
    hidden = any(mark in command for mark in "|;\n")
    return status != "ok" or (hidden and any(map(output.lower().__contains__, _TROUBLE)))


def _is_mended(step: "Invocation", later: "list[Run]") -> bool:
    from cms.text.invocations import invocations

    return any(
        _mends(other, step) and not _failed(other, run)
        for run in later
        for other in invocations(run[0])
    )


def _failed(step: "Invocation", run: "Run") -> bool:
    command, status, output = run
    if not _may_have_failed(*run):
        return False
    if _plainly_failed(step, run):
        return True
    from cms.text.outcomes import FAILED, judge_steps
    from cms.text.output import plain

    if len(output) > 2 * OUTPUT_CHARS:
        output = f"{output[:OUTPUT_CHARS]}\n{output[-OUTPUT_CHARS:]}"
    judged = judge_steps(command, status, plain(output))
    return any(each.words == step.words and outcome == FAILED for each, outcome in judged)


def _plainly_failed(step: "Invocation", run: "Run") -> bool:
    """Most failures are, and compiling the formats of every tool would take all the time left."""
    from cms.text.invocations import invocations

    command, status, output = run
    if len(invocations(command)) > 1:
        return False
    if status != "ok" and step.decides_exit:
        return True
    return step.purpose in _CHECKS and any(f"\n{mark}" in f"\n{output}" for mark in _FAILURES)


def _mends(later: "Invocation", failed: "Invocation") -> bool:
    """One test that passes does not vouch for its suite, but any wider check of its kind may."""
    if later.purpose != failed.purpose or set(later.words) > set(failed.words):
        return False
    return failed.purpose in _CHECKS or later.words[0] == failed.words[0]
