"""Run git to read a repository. It takes no lock, and the hook never comes here."""

import os

from cms import clock

GIT_SECONDS = 20
_LAST_SECOND = 10**11  # a later date is a mistake, and would not fit


def commit_time(seconds: str) -> int:
    return min(int(seconds), _LAST_SECOND) * clock.SECOND


def ask_git(folder: str, *arguments: str) -> str | None:
    """What it printed, or None if it is missing, fails or takes too long."""
    import subprocess  # a sync with nothing new never needs it

    # A sync started from a git hook inherits variables that point at another repository.
    environment = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
    try:
        printed = subprocess.run(
            ["git", "-C", folder, *arguments],
            env=environment | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=GIT_SECONDS,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    return printed.decode(errors="replace")


def root_commit(folder: str) -> str:
    """'' if it has none, or git cannot tell."""
    return (ask_git(folder, "rev-list", "--first-parent", "--max-parents=0", "HEAD") or "").strip()
