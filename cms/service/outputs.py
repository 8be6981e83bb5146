"""Write a handoff, a bundle or a graph where it was asked for, and never over another memory."""

import os
import sqlite3

from cms import paths
from cms.errors import CmsError
from cms.service.code.claims import INSTRUCTIONS
from cms.store import generated
from cms.store.atomic import PRIVATE, USUAL, replace_file
from cms.store.checkouts import is_within, real

# For each kind: what an earlier one begins with, a part of a name that says as much, and its mode.
_KINDS = {
    generated.HANDOFF: (b"# Handoff", "handoff", USUAL),
    generated.BUNDLE: (b'"cms-bundle"', ".json", PRIVATE),
    generated.GRAPH: (b"cms-graph", ".graphml", PRIVATE),
}
_START_BYTES = 200


def write_output(db: sqlite3.Connection, output: str, content: bytes, kind: str) -> None:
    """All at once. It is noted, so that `cms forget` can reach it."""
    target = real(output)
    try:
        if os.path.isdir(output):
            raise CmsError(f"Cannot write {output}: it is a folder. Name a file in it.")
        if os.path.exists(output) and not os.path.isfile(output):  # a pipe or a device
            with open(output, "wb") as stream:
                stream.write(content)
            return
        _refuse_to_overwrite(output, target, kind)
        if kind == generated.HANDOFF:
            os.makedirs(os.path.dirname(target), exist_ok=True)
        with generated.noting(db, target, kind):
            if _KINDS[kind][2] == PRIVATE and os.path.exists(target):
                os.chmod(target, PRIVATE)  # which its replacement keeps
            replace_file(target, content, _KINDS[kind][2])
    except OSError as error:
        raise CmsError(f"Cannot write {output}: {error.strerror}.") from error


def _refuse_to_overwrite(output: str, target: str, kind: str) -> None:
    name = os.path.basename(target).lower()
    is_own = is_within(target, real(paths.data_folder())) and not name.endswith((".json", ".md"))
    if is_own or target in map(real, (paths.guard(), paths.guard_spare())):
        raise CmsError(f"{output} is among cms's own files. Choose another folder.")
    is_loaded = name in map(str.lower, INSTRUCTIONS) or is_within(target, real(paths.transcripts()))
    if is_loaded or not _is_free(target, kind):
        raise CmsError(
            f"{output} may be another memory, or your own work, and cms never overwrites that. "
            "Name another file."
        )


def _is_free(target: str, kind: str) -> bool:
    mark, telling, _ = _KINDS[kind]
    if not os.path.exists(target) or telling in os.path.basename(target).lower():
        return True
    with open(target, "rb") as file:
        start = file.read(_START_BYTES)
    return not start.strip() or mark in start
