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
# In the order of a list. Rejected and pruned beliefs are retired.
STATUSES = ("active", "candidate", "quarantined", "stale", "superseded", "retired")

# Each kind of belief, with the sessions in which it must hold to be active.
KINDS = {
    "recipe": 2,
    "fix": 2,  # prerequisites and dead ends too
    "rule": 2,  # the user's corrections and preferences
    "decision": 2,
    "fact": 2,
    "lint": 2,
    "place": 3,  # two sessions often share files by chance
    "milestone": 1,
    "statement": 2,
    # These two are offered, and are no instincts: one request's files, and the busiest files.
    "turn": 1,
    "files": 2,
}

USERS_WORDS = ("rule", "fact", "decision")  # in the order of the briefing

# What a session can show of a belief.
TEST_PASS = "test_pass"
BUILD_OK = "build_ok"
USER_COMMIT = "user_commit"
WORKED = "worked"  # any other command passed
SEEN = "seen"  # it happened
USER_SAID = "user_said"
AGENT_SAID = "agent_said"
FAILED_AGAIN = "failed_again"
REVERTED = "reverted"
CORRECTED = "corrected"
WEIGHTS = {
    USER_COMMIT: 1.5,
    TEST_PASS: 1.0,
    BUILD_OK: 1.0,
    WORKED: 1.0,
    SEEN: 1.0,
    USER_SAID: 1.0,
    AGENT_SAID: 0.2,  # alone it gives 17 %, about how often such wording is worth keeping
    FAILED_AGAIN: -0.5,  # a command often fails because the code under it does
    REVERTED: -1.0,
    CORRECTED: -1.0,
}
PASS_SIGNALS = {"test": TEST_PASS, "build": BUILD_OK}  # by a command's purpose

CONFIRMED, REJECTED = "confirmed", "rejected"  # a person's verdicts
APPLIED = ("passed", "failed", "used")  # the results of an offer that was taken up

STALE_AT = -1.0  # the sum of the votes since the last one in favour
CONFIRMED_CONFIDENCE = 0.95
WEAKENING = 0.7


def holds(signal: str) -> bool:
    """Whether it is proof, as mere wording is not."""
    return WEIGHTS[signal] >= 1


def vote(signals: list[str]) -> str:
    """A session's one vote, from its signals in order. An objection stands if it is the last."""
    if signals[-1] in (REVERTED, CORRECTED):
        return signals[-1]
    return max(signals, key=WEIGHTS.__getitem__)


def status(kind: str, votes: list[str], excused: bool = False) -> str:
    """By the evidence alone. Votes are oldest first."""
    against = 0.0
    for signal in reversed(votes):
        if WEIGHTS[signal] > 0:
            break
        against += WEIGHTS[signal]
    if against <= STALE_AT and not excused:
        return "stale"
    if sum(map(holds, votes)) >= KINDS[kind]:
        return "active"
    return "quarantined" if kind == "statement" else "candidate"


def confidence(votes: list[str], weakened: int = 0, confirmed: bool = False) -> float:
    """0.5 after one session, approaching 1 with more. `weakened` counts periods without use."""
    weights = [WEIGHTS[signal] for signal in votes]
    share = sum(weight for weight in weights if weight > 0) / (sum(map(abs, weights)) + 1)
    return round(max(share, CONFIRMED_CONFIDENCE) if confirmed else share * WEAKENING**weakened, 3)
