"""Give a text with the new places of what has moved."""

import os

from cms.code.claims.claim import MOVED, Finding

UPDATED = " (place updated)"  # so that a quotation, or a command that passed, is not misreported


def reworded(text: str, findings: list[Finding]) -> str:
    """`findings` are those of all its claims."""
    changed = with_new_places(text, findings)
    moved = [finding for finding in findings if finding.verdict == MOVED]
    unplaced = [f for f in moved if _seen_from(f.claim.folder, f.path, "") not in changed]
    notes = "".join(f" ({finding.reason})" for finding in unplaced)
    return changed + UPDATED * (changed != text) + notes


def with_new_places(text: str, findings: list[Finding]) -> str:
    for finding in findings:
        claim = finding.claim
        # A file that still holds one of two names must not be replaced for the other's sake.
        shared = any(f.replaces == finding.replaces and f.path != finding.path for f in findings)
        if finding.verdict == MOVED and finding.replaces and not shared:
            path = _seen_from(claim.folder, finding.path, finding.replaces)
            if claim.line:
                text = _replace(text, f"{finding.replaces}:{claim.line}", f"{path}:{finding.line}")
            text = _replace(text, finding.replaces, path)
    return text


def _seen_from(folder: str, path: str, written: str) -> str:
    if folder not in ("", "."):
        path = os.path.relpath(path, folder).replace(os.sep, "/")
    # A shell finds a script by a path, and not by a bare name.
    is_local = written.startswith("./") or (folder and "/" in written and "/" not in path)
    return "./" * bool(is_local and not path.startswith("../")) + path + "/" * written.endswith("/")


def _replace(text: str, old: str, new: str) -> str:
    """Where it stands as a whole path."""
    done, *parts = text.split(old)
    for part in parts:
        inside = _is_of_a_path(done[-1:]) or done[-1:] == "." or _is_of_a_path(part.lstrip(".")[:1])
        done += (old if inside else new) + part
    return done


def _is_of_a_path(character: str) -> bool:
    return character.isalnum() or character in ("/", "_", "-")
