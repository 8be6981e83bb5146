"""Keep this machine's own paths out of a shared file."""

import os
import re
from typing import Any

from cms.memory.records import Memory
from cms.memory.shared import contents
from cms.memory.shared.notation import Fields
from cms.store.checkouts import spelling


def without_machine_paths(fields: Fields, roots: list[str]) -> Fields:
    """A path in a working tree is given from its root, and one in the home folder from `~`."""
    home = spelling(os.path.expanduser("~"))
    places = dict.fromkeys(sorted(roots, key=len, reverse=True), ".") | {home: "~"}

    def general(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(general, value))
        for place, short in places.items() if isinstance(value, str) else ():
            if place in value and len(place) > 1:
                value = re.sub(rf"(?<![\w./-]){re.escape(place)}(?![\w-]|\.\w)", short, value)
        return value

    return {name: general(value) for name, value in fields.items()}


def digest_here(memory: Memory, roots: list[str]) -> int:
    """That of the file which sharing it would write."""
    return contents.digest_of(without_machine_paths(contents.fields_of(memory), roots))
