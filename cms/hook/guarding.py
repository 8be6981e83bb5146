"""The guard's part of PreToolUse. It comes first, and no setting or soft budget stops a refusal."""

import os

from cms.code.guard import book
from cms.code.guard.entries import Rule
from cms.code.guard.tools import check_call
from cms.code.guard.watch import Breach, PersonsCall, Watch
from cms.hook.budget import before
from cms.hook.session import Session
from cms.hook.wire import write_answer, write_refusal

MAX_WARNED_FILES = 5  # of one call
_TOO_SLOW = "cms guard: this call could not be checked in time. Name fewer or smaller folders."


def guard(event: dict[str, str], deadline: float) -> bool:
    """Whether it answered the event."""
    found = book.load()
    cwd = event["cwd"] if os.path.isabs(event["cwd"]) and "\0" not in event["cwd"] else os.getcwd()
    warnings = {"fault": found.fault} if found.fault else {}
    if found.rules:
        watch = Watch(found, cwd)
        if reason := _objection(watch, event, cwd, deadline):
            write_refusal("PreToolUse", reason)
            return True
        if watch.changed and any(rule.hops for rule in found.rules):
            warnings |= before(deadline, lambda: _dependents(watch))
    return bool(warnings) and _warn(warnings, Session(event["session_id"], event["agent_id"]))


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


def _dependents(watch: Watch) -> dict[str, str]:
    from cms.code.guard.hops import leaned_on
    from cms.code.guard.places import checkouts_over, real

    warnings = {}
    for path in list(dict.fromkeys(filter(os.path.isfile, watch.changed)))[:MAX_WARNED_FILES]:
        path = real(path)
        plain = [rule.root for rule in watch.book.rules if path.startswith(f"{rule.root}/")]
        for root in (checkouts_over(path) or plain)[:1]:
            for rule, warning in leaned_on(watch.rules, root, path[len(root) + 1 :]):
                warnings[f"{rule.id} {path}"] = warning
    return warnings


def _warn(warnings: dict[str, str], session: Session) -> bool:
    """Each once a session. Unlike a refusal, these obey the off switch."""
    from cms import settings

    said = session.lines("said")
    new = {f"guard {key}": text for key, text in warnings.items() if f"guard {key}" not in said}
    if not new or not settings.load().enabled:
        return False
    write_answer("PreToolUse", "\n".join(f"cms guard: {text}" for text in new.values()))
    session.add_said(list(new))
    return True
