"""What was stated for the start of a session, and the task that a prompt returns to."""

from cms.context import hints
from cms.context.hints import Hint
from cms.context.items import Item, hint_item
from cms.context.request import Scene
from cms.context.sieve import Sieve
from cms.text import triggers

SPARE = 5  # beyond those that are wanted, as some may be withheld
MAX_SET_ASIDE = 20
# How many lines each part may have: in a session's briefing, and in a subagent's.
_MOST = {
    triggers.PURPOSE: (2, 1),
    triggers.TASKS: (3, 0),
    triggers.STANDING: (8, 8),
    triggers.LAST_WORK: (1, 0),
    triggers.BACKGROUND: (3, 3),
}
# These may not take the room of the commands that follow them.
_KEPT_FREE = {triggers.STANDING: 0.25}


def offer_stated(scene: Scene, sieve: Sieve, part: str) -> None:
    most = _MOST[part][scene.request.briefing == "short"]
    branches = dict.fromkeys((scene.branch, ""))
    kept_free = int(_KEPT_FREE.get(part, 0) * scene.settings.max_chars)
    sieve.room -= kept_free
    for role in dict.fromkeys((scene.role, "")) if most else ():  # a role's own come first
        events = [triggers.stated(part, branch, role) for branch in branches]
        found = hints.heaviest(scene.db, scene.project, events, most + SPARE)
        sieve.offer_some([hint_item(hint, scene.now, "it was stated") for hint in found], most)
    sieve.room += kept_free


def offer_task(scene: Scene, sieve: Sieve, subject: str) -> None:
    """The task that was set aside last, or with a subject the one that has most of its words."""
    found = hints.heaviest(scene.db, scene.project, [triggers.SET_ASIDE], MAX_SET_ASIDE)
    aside = sorted(filter(scene.admits, found), key=lambda hint: -hint.at)
    if subject and aside:
        aside = _named(aside, subject)
    elif aside[1:] and aside[0].purpose == "blocked" and not _has_current(scene):
        del aside[0]  # nothing has been begun since, so that one is the topic at hand
    if aside:
        sieve.offer(_returned_to(aside[0], scene.now))
        scene.said.add(aside[0].key)


def _has_current(scene: Scene) -> bool:
    top = hints.heaviest(scene.db, scene.project, [triggers.stated(triggers.TASKS)], 1)
    return any(hint.purpose == "current" for hint in top)


def _named(tasks: list[Hint], subject: str) -> list[Hint]:
    from cms.text.stems import stems
    from cms.text.topics import topic_words

    wanted = set(stems(topic_words(subject)).values())
    shared = [(len(wanted.intersection(task.doing.split())), task) for task in tasks]
    enough = [pair for pair in shared if pair[0] >= min(len(wanted) / 2, 2)]
    return [task for _, task in sorted(enough, key=lambda pair: -pair[0])]


def _returned_to(hint: Hint, now: int) -> Item:
    item = hint_item(hint, now, "the prompt returns to it")
    item.key = f"returned:{hint.key}"  # it is asked for, even if the briefing has named it
    if hint.purpose != "current":
        item.text += f". `cms task resume {hint.id[:8]}` makes it the current one"
    return item
