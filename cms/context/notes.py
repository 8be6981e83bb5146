"""The notes and attachments of a file that the agent has read or edited, and of its folders."""

import os

from cms.context import hints
from cms.context.hints import Hint
from cms.context.items import Item, hint_item
from cms.context.request import Scene
from cms.context.sieve import Sieve
from cms.memory import anchors
from cms.store.checkouts import is_outside
from cms.text import triggers

CANDIDATES = 40
MAX_NOTES = 8


def offer_notes(scene: Scene, sieve: Sieve, names: list[str]) -> None:
    """`names` are the file's path and its other names, as another branch may have them."""
    if is_outside(names[0]):
        return
    places = dict.fromkeys(names, names[0])
    places |= {folder: f"{folder}/" for folder in anchors.folders_above(names[0])}
    for name in names[1:] if scene.root else ():
        for old, new in zip(*map(anchors.folders_above, (name, names[0])), strict=False):
            # A file that leaves a folder leaves its notes, unless the folder has gone with it.
            if not os.path.lexists(f"{scene.root}/{old}"):
                places.setdefault(old, f"{new}/")
    found = hints.heaviest(scene.db, scene.project, [*map(triggers.on_path, places)], CANDIDATES)
    new = [hint for hint in found if hint.key not in scene.said]
    # The file's own come before its folders'.
    new.sort(key=lambda hint: (-hint.salience, anchors.unpack(hint.anchor)[0] not in names))
    sieve.offer_some([_item(scene, hint, places) for hint in new], MAX_NOTES)


def _item(scene: Scene, hint: Hint, places: dict[str, str]) -> Item:
    path, line, mark = anchors.unpack(hint.anchor)
    place = places[path]
    if mark and scene.root:
        line = anchors.line_now(scene.text_of(place), line, mark)
    hint.anchor = anchors.pack(place, line, 0)
    # That it is there has just been shown.
    hint.claims = hint.claims.partition("\n")[2] if path != "." else hint.claims
    return hint_item(hint, scene.now, f"it is anchored to {place}")
