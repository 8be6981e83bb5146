"""What a session is told as it starts, after a compaction, and in short to a subagent."""

from cms import clock
from cms.beliefs.lifecycle import USERS_WORDS
from cms.code.claims.claim import REFUTED
from cms.context import hints
from cms.context.continuity import last_session, recap
from cms.context.hints import Hint
from cms.context.items import Item, hint_item, worded
from cms.context.request import Scene
from cms.context.sieve import Sieve
from cms.context.standing import offer_stated
from cms.patterns.wording import brief_label, quoted, verb
from cms.text import triggers
from cms.text.strings import MARK, one_line

CANDIDATES = 60  # of each kind
CHECKED = 100  # the best-proven beliefs that the count of contradictions covers
CHECKED_STATED = 25  # fewer, as each has claims of its own
COUNTED = 10  # it stops there, as a refutation takes far longer than a confirmation
PER_VERB = {"Test": 4, "Lint": 2, "Format": 1, "Type-check": 1, "Build": 2, "Run": 3, "Deploy": 1}
# Beside a purpose's best-proven command, another needs this share of its sessions.
RUNNER_UP_SHARE = 0.05
MAX_WORDS = 6  # of the user's
MAX_WARNINGS = 3
MAX_FURTHER_COMMANDS = 10
LABEL_CAP = 40
MAX_FILES = 12
MIN_FILE_SHARE = 0.06
FILES_FROM_SESSIONS = 3
MILESTONE_DAYS = 7
_KINDS = (*USERS_WORDS, "recipe", "fix", "milestone")
_RUN_A_SCRIPT = ("bash", "sh", "python", "python3", "node", "ruby")


def brief(scene: Scene, sieve: Sieve) -> None:
    """In order of worth, since the last lines are the ones that may not fit."""
    form, now = scene.request.briefing, scene.now
    standing = hints.triggered(
        scene.db, scene.project, list(map(triggers.in_briefing, _KINDS)), CANDIDATES
    )
    if form != "short":
        _count_contradicted(scene, sieve)
    offer_stated(scene, sieve, triggers.PURPOSE)
    offer_stated(scene, sieve, triggers.TASKS)
    if form == "compact":
        recap(scene, sieve)
    offer_stated(scene, sieve, triggers.STANDING)
    words = [hint for hint in standing if hint.kind in USERS_WORDS]
    words.sort(key=lambda hint: USERS_WORDS.index(hint.kind))
    sieve.offer_some(_items(words, now, "the user keeps saying it"), MAX_WORDS)
    best, further = commands(_unrefuted(scene, sieve, standing))
    sieve.offer_some(_items(best, now, "the best-proven command for its purpose"), len(best))
    warnings = [hint for hint in standing if hint.kind == "fix"]
    sieve.offer_some(_items(warnings, now, "a recurring failure"), MAX_WARNINGS)
    offer_stated(scene, sieve, triggers.LAST_WORK)
    offer_stated(scene, sieve, triggers.BACKGROUND)
    if form == "short":
        return
    last = None if form == "compact" else last_session(scene)
    if last:
        sieve.offer(last)
    if form == "full" and (files := _busy_files(scene)):
        sieve.offer(files)
    sieve.offer_some(list(map(_in_brief, further)), MAX_FURTHER_COMMANDS)
    latest = max((hint.at for hint in standing), default=0)
    for hint in standing:
        if hint.kind == "milestone" and latest - hint.at < MILESTONE_DAYS * clock.DAY:
            sieve.offer(hint_item(hint, now, "the latest milestone"))


def _is_refuted(scene: Scene, hint: Hint) -> bool:
    return any(finding.verdict == REFUTED for finding in scene.findings(hint.claims))


def _count_contradicted(scene: Scene, sieve: Sieve) -> None:
    if not scene.root:
        return
    checked = hints.triggered(scene.db, scene.project, [triggers.CLAIMS], CHECKED)
    checked += hints.heaviest(scene.db, scene.project, [triggers.STATED_CLAIMS], CHECKED_STATED)
    count = 0
    for hint in checked:
        count += scene.admits(hint) and _is_refuted(scene, hint)
        if count == COUNTED:
            break
    if count:
        notes = "1 note is" if count == 1 else f"{count}{' or more' * (count == COUNTED)} notes are"
        text = f"{notes} contradicted by today's code, and left out (`cms check` says why)."
        sieve.offer(Item("contradicted", "notice", "", text, "the working tree refutes them"))


def _unrefuted(scene: Scene, sieve: Sieve, standing: list[Hint]) -> list[Hint]:
    """The recipes, less those that the tree refutes, so that the next best can take their place."""
    recipes = [hint for hint in standing if hint.kind == "recipe"]
    refuted = [hint for hint in recipes if _is_refuted(scene, hint)]
    sieve.offer_some(_items(refuted, scene.now, ""), len(refuted))  # it notes why not
    return [hint for hint in recipes if hint not in refuted]


def _items(chosen: list[Hint], now: int, why: str) -> list[Item]:
    return [hint_item(hint, now, why, in_briefing=True) for hint in chosen]


def commands(proven: list[Hint]) -> tuple[list[Hint], list[Hint]]:
    """Each purpose's best, and the others that are worth a line."""
    proven = sorted(proven, key=lambda hint: (-hint.sessions, len(hint.command)))
    best, further = [], []
    for name, most in PER_VERB.items():
        if alike := _general([h for h in proven if verb(h.purpose, h.command) == name]):
            best.append(alike[0])
            further += [
                h for h in alike[1:most] if h.sessions >= RUNNER_UP_SHARE * alike[0].sessions
            ]
    further += [h for h in proven if h.purpose in ("setup", "other") and MARK not in h.command]
    return best, sorted(further, key=lambda hint: -hint.sessions)


def _general(alike: list[Hint]) -> list[Hint]:
    """Without those aimed at one file, lacking a secret, or adding options to a better one."""
    kept: list[Hint] = []
    for hint in alike:
        words = hint.command.split()
        operands = words[2:] if words[0] in _RUN_A_SCRIPT else words[1:]
        aimed = any("." in word.rpartition("/")[2].strip(".") for word in operands if "/" in word)
        extends = any(
            hint.command.startswith(f"{k.command} ") and hint.folder == k.folder for k in kept
        )
        if not aimed and not extends and MARK not in hint.command:
            kept.append(hint)
    return kept or alike[:1]


def _in_brief(hint: Hint) -> Item:
    label = one_line(brief_label(hint.purpose, hint.command, hint.line), LABEL_CAP) or "Also"
    why = f"it worked in {hint.sessions} sessions"
    return worded(hint, f"{label}: {quoted(hint.command, hint.folder)}", why)


def _busy_files(scene: Scene) -> Item | None:
    for hint in hints.triggered(scene.db, scene.project, [triggers.BUSY_FILES]):
        often = [path for path, share in hint.weighted_files().items() if share >= MIN_FILE_SHARE]
        paths = [path for path in scene.present(often, MAX_FILES) if not scene.knows_file(path)]
        if paths and hint.sessions >= FILES_FROM_SESSIONS:
            why = "recent sessions changed these most"
            item = worded(hint, f"Most changed lately: {', '.join(paths)}", why)
            item.files = paths
            return item
    return None
