"""The guard's part of PreToolUse. It comes first, and no setting or soft budget stops a refusal."""

import os

from cms.code.guard import book
from cms.code.guard.entries import Rule
from cms.code.guard.places import checkouts_over
from cms.code.guard.tools import check_call
from cms.code.guard.watch import Breach, PersonsCall, Watch
from cms.hook.budget import before
from cms.hook.dialects import GEMINI
from cms.hook.session import Session
from cms.hook.wire import write_answer, write_refusal
from cms.store.checkouts import real

MAX_WARNED_FILES = 5  # of one call
_TOO_SLOW = "cms guard: this call could not be checked in time. Name fewer or smaller folders."


def guard(event: dict[str, str], deadline: float) -> bool:
    """Whether it answered the event."""
    cwd = event["cwd"] if os.path.isabs(event["cwd"]) and "\0" not in event["cwd"] else os.getcwd()
    loaded = book.load()
    if loaded.rules and event["call"]:
        from cms.hook.workdir import workdir_of

        cwd = workdir_of(event["rollout"], event["call"], cwd)
    watch = Watch(loaded, cwd)
    if watch.book.rules and (reason := _objection(watch, event, cwd, deadline)):
        write_refusal(event, reason)
        return True
    return _warn(watch, event, deadline)


def _objection(watch: Watch, event: dict[str, str], cwd: str, deadline: float) -> str:
    try:
        before(deadline, lambda: check_call(watch, event, cwd))
    except TimeoutError:
        return _TOO_SLOW  # the client would let it through
    except Exception as error:
        return _reason(error, watch, event, cwd)
    return ""


def _reason(error: Exception, watch: Watch, event: dict[str, str], cwd: str) -> str:
    from cms.code.guard import wording

    if isinstance(error, Breach):
        return wording.refusal(error, watch.book.leases, cwd)
    if isinstance(error, PersonsCall):
        return wording.for_people(str(error))
    if not isinstance(error, OverflowError | RecursionError):
        from cms.store.journal import record_error

        record_error("guard", error)
    # A call that cannot be followed passes only if it names nothing that is ruled.
    text = " ".join(event.values())
    if any(words in text for words in ("guard remove", "change approve", "cms uninstall")):
        return wording.for_people("lift a rule or approve a change")
    return next((wording.unreadable(r) for r in watch.rules.all if _telling_name(r) in text), "")


def _telling_name(rule: Rule) -> str:
    """The longest plain stretch of its last name that has one: `.pem` for `keys/*.pem`."""
    for name in reversed(rule.path.split("/")):
        if stretch := max(name.replace("?", "*").partition("[")[0].split("*"), key=len):
            return stretch
    return ""


def _warn(watch: Watch, event: dict[str, str], deadline: float) -> bool:
    """Of each subject once a session. Unlike a refusal, a warning obeys the off switch."""
    from cms import settings

    has_hops = any(rule.hops for rule in watch.book.rules)
    files = [real(path) for path in watch.changed[:MAX_WARNED_FILES] if has_hops]
    if not (files or watch.book.fault) or not settings.load().enabled:
        return False
    session = Session(event["session_id"], event["agent_id"])
    said = session.lines("said")
    warnings = {"guard": [watch.book.fault]} if watch.book.fault and "guard" not in said else {}
    for file in files:
        if f"guard {file}" not in said and (lines := _dependence(watch, file, deadline)):
            warnings[f"guard {file}"] = lines
    if warnings:
        lines = [f"cms guard: {line}" for lines in warnings.values() for line in lines]
        if event["client"] == GEMINI:  # it takes context only with the call's result
            session.keep("warning", "\n".join([*session.lines("warning"), *lines]))
        else:
            write_answer(event, "\n".join(lines))
        session.add_said(list(warnings))
    return bool(warnings)


def _dependence(watch: Watch, file: str, deadline: float) -> list[str]:
    plain = [rule.root for rule in watch.book.rules if file.startswith(f"{rule.root}/")]
    if not os.path.isfile(file) or not (roots := checkouts_over(file) or plain):
        return []
    from cms.code.guard.hops import leaned_on

    return before(deadline, lambda: leaned_on(watch.rules, roots[0], file[len(roots[0]) + 1 :]))
