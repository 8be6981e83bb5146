"""From a request to the text to inject. The hook and `cms context` both come here."""

import os

from cms.context.items import Item, frame, room
from cms.context.request import PassedOver, Request, Scene
from cms.context.sieve import Sieve
from cms.settings import Settings
from cms.store.checkouts import find_checkout, is_home
from cms.store.exclusions import excluded_by
from cms.store.identity import find_project, find_root
from cms.store.readonly import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Links lead to stated memories only, and most projects have none.
_IS_LINKED = "SELECT 1 FROM memories WHERE project = ? AND status = 'active'"


class Recall:
    def __init__(self) -> None:
        self.project = 0
        self.text = ""
        self.items: list[Item] = []
        self.withheld: list[PassedOver] = []
        self.near_misses: list[PassedOver] = []
        self.topics: list[str] = []


def recall(
    db: Connection,
    request: Request,
    settings: Settings,
    now: int,
    widen: "Callable[[Scene, Sieve], None] | None" = None,
) -> Recall:
    """`widen` adds to the answer to a prompt what the hook has no time to find."""
    found = Recall()
    if any(excluded_by(folder, settings.exclude) for folder in request.folders):
        return found
    for folder in request.folders:
        project, checkout = find_project(db, folder), find_checkout(folder)
        if project or checkout:  # another repository gets nothing from the one that it lies in
            break
    # A folder with no history still gets the user's own preferences.
    scene = Scene(db, request, project or 0, settings, now)
    if checkout:
        scene.root, scene.branch = checkout.root, checkout.branch()
    elif project and os.path.isdir(folder) and not is_home(folder):
        scene.root = find_root(db, folder)
    sieve = Sieve(scene)
    try:
        _choose(scene, sieve, widen)
    finally:
        scene.close()
    found.project, found.items, found.topics = scene.project, sieve.chosen, scene.topics
    found.text, found.withheld = frame(sieve.chosen), sieve.withheld
    found.near_misses = scene.near_misses
    return found


def recall_without_store(request: Request, settings: Settings) -> Recall:
    """Before the first sync has ended, a checkpoint is all that there is to say."""
    found, left = Recall(), room(settings.max_chars)
    if not request.checkpoint or any(excluded_by(f, settings.exclude) for f in request.folders):
        return found
    from cms.context.continuity import Progress

    for item in Progress(request).items():
        if item.size() <= left:
            found.items.append(item)
            left -= item.size()
    found.text = frame(found.items)
    return found


def _choose(scene: Scene, sieve: Sieve, widen: "Callable[[Scene, Sieve], None] | None") -> None:
    """Each moment imports its own module, as the hook has no time for the others."""
    request = scene.request
    if request.briefing:
        from cms.context.briefing import brief

        brief(scene, sieve)
    if request.error or request.suspected_error:
        from cms.context.reactions import after_error

        after_error(scene, sieve)
    if request.edited:
        from cms.context.reactions import after_edit

        after_edit(scene, sieve)
    if request.read:
        from cms.context.reactions import after_read

        after_read(scene, sieve)
    if request.about_to_run:
        from cms.context.reactions import before_run

        before_run(scene, sieve)
    if not request.prompt:
        return
    from cms.text.prompts import consulted

    if (question := consulted(request.prompt)) is None:
        _answer(scene, sieve, widen)
        return
    from cms.context import briefing, consulting

    request.prompt = question
    consulting.begin(scene, sieve)
    if question:
        _answer(scene, sieve, widen)
    elif not request.briefing:
        request.briefing = "full"
        briefing.brief(scene, sieve)
    consulting.finish(scene, sieve)


def _answer(scene: Scene, sieve: Sieve, widen: "Callable[[Scene, Sieve], None] | None") -> None:
    from cms.context.relevance import answer_prompt

    answer_prompt(scene, sieve)
    if widen:
        widen(scene, sieve)
    if scene.db.execute(_IS_LINKED, (scene.project,)).fetchone():
        from cms.context.linked import follow_links

        follow_links(scene, sieve)
