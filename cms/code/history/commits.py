"""Ask git what happened to files."""

from collections.abc import Iterator

from cms import clock
from cms.code.history.events import Event
from cms.code.history.lifelines import CREATED, DELETED, EDITED, MOVED
from cms.store.git import ask_git, commit_time

MAX_COMMITS = 1000
REASON_CAP = 200
_EVENTS = {"A": CREATED, "C": CREATED, "M": EDITED, "T": EDITED, "R": MOVED, "D": DELETED}
_CHANGES = ("-z", "--name-status", "--find-renames", "--no-ext-diff")
# The 0 stands in for a date that git cannot read.
_LOG = ("log", "--no-show-signature", "--topo-order", "--format=%x01%H 0%ct %s", *_CHANGES)


def head_of(root: str) -> str:
    return (ask_git(root, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()


def committed(root: str, after: str) -> list[Event]:
    """Oldest first, since that commit; or without one, in the latest commits of all branches."""
    log = (*_LOG, f"-{MAX_COMMITS}", "HEAD")
    printed = ask_git(root, *log, f"^{after}", "--diff-filter=ADR", "--") if after else None
    if printed is None:  # a filter would make git search the whole history for that many
        printed = ask_git(root, *log, "--branches", "--")
    if printed is None:  # it took too long, or a partial clone lacks the contents to compare
        printed = ask_git(root, *log, "--find-renames=100%", "--")
    return [event for event in _events(printed or "") if event.event != EDITED]


def commits_of(root: str, path: str, limit: int) -> list[Event]:
    """Oldest first, through its renames."""
    log = ("--literal-pathspecs", *_LOG, "--follow", f"-{min(limit, 1 << 30)}", "--", path)
    events = list(_events(ask_git(root, *log) or ""))
    # git also follows a copy back to its source, and a name back to its earlier owner.
    births = [at for at, event in enumerate(events) if event.event == CREATED]
    return events[max(births, default=0) :]


def latest(root: str, folder: str, limit: int) -> list[Event]:
    """Oldest first: what the last commits to a folder did in it. '.' is the root."""
    only = [folder] * (folder != ".")
    log = ("--literal-pathspecs", *_LOG, "--no-merges", f"-{limit}", "--", *only)
    return list(_events(ask_git(root, *log) or ""))


def touched_since(root: str, folder: str, at: int) -> list[str]:
    """The paths in a folder that commits have changed since then. '.' is the root."""
    names = ("-z", "--name-only", "--no-renames", "--no-show-signature", "--format=")
    recent = ("--no-merges", f"--max-age={at // clock.SECOND}", f"-{MAX_COMMITS}")
    only = [folder] * (folder != ".")
    printed = ask_git(root, "--literal-pathspecs", "log", *names, *recent, "--", *only)
    return [path for path in (printed or "").split("\0") if path]


def differences(root: str, *between: str) -> list[Event]:
    """As `git diff` takes its arguments."""
    printed = ask_git(root, "diff", *_CHANGES, *between, "--") or ""
    return [Event(0, *change) for change in _changes(printed)]


def untracked(root: str) -> list[str]:
    return (ask_git(root, "ls-files", "-z", "-o", "--exclude-standard") or "").split("\0")[:-1]


def tracked_content(root: str, path: str) -> str | None:
    return ask_git(root, "cat-file", "blob", f"HEAD:{path}")


def _events(log: str) -> Iterator[Event]:
    for order, entry in enumerate(reversed(log.split("\x01")[1:])):
        header, _, changes = entry.partition("\0")
        if len(fields := header.split(" ", 2)) == 3 and fields[1].isdecimal():
            # git counts whole seconds, in which a script can make several commits.
            at = commit_time(fields[1]) + order
            for change in _changes(changes.lstrip("\n")):
                yield Event(at, *change, fields[2], fields[0])


def _changes(printed: str) -> Iterator[tuple[str, str, str]]:
    fields = iter(printed.split("\0"))
    for status in fields:
        source = next(fields, "") if status[:1] in ("R", "C") else ""
        if (path := next(fields, "")) and (event := _EVENTS.get(status[:1])):
            yield event, path, source if event == MOVED else ""
