"""From evidence to status and confidence. One session is one vote."""

DOMAINS = (
    "deployment",
    "known_issue",
    "reminder",
    "architecture",
    "best_practice",
    "prerequisite",
    "error_fix",
    "code_style",
    "testing",
    "git",
)
SESSIONS_TO_BE_ACTIVE = 2
SESSIONS_TO_BE_STALE = 2
# A command often fails because the code under it does, so a failure says less than a pass.
FAILURE_WEIGHT = 0.5


def status(held: int, failed_since: int) -> str:
    """`failed_since` counts the sessions in which it only failed, after the last where it held."""
    if failed_since >= SESSIONS_TO_BE_STALE:
        return "stale"
    return "active" if held >= SESSIONS_TO_BE_ACTIVE else "candidate"


def confidence(held: int, failed: int) -> float:
    """0.5 after one session, approaching 1 with more."""
    return round(held / (held + FAILURE_WEIGHT * failed + 1), 3)
