"""What it takes to undo an install: a copy of what a file held, or a note that cms made it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from cms import paths
from cms.store.atomic import replace_file


def back_up(target: Path, content: bytes) -> Path:
    """The name derives from the content, so no backup replaces a different one."""
    backup = _record_of(target, f"-{_digest(content)}{target.suffix}")
    replace_file(backup, content)
    return backup


def create(target: Path, content: bytes) -> None:
    record = _record_of(target, ".created")
    made = b"file" if target.parent.exists() else b"folder"
    target.parent.mkdir(parents=True, exist_ok=True)
    replace_file(target, content)
    replace_file(record, made)


def remove_if_created(target: Path) -> bool:
    record = _record_of(target, ".created")
    if not record.exists():
        return False
    target.unlink()
    if record.read_bytes() == b"folder":
        with suppress(OSError):  # something else lives there by now
            target.parent.rmdir()
    record.unlink()
    return True


def _record_of(target: Path, suffix: str) -> Path:
    """A file about `target` in the private backup folder, which is outside any checkout."""
    folder = Path(paths.data_folder(), "backups")
    folder.parent.mkdir(0o700, parents=True, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)
    return folder / f"{target.stem}-{_digest(os.fsencode(target))}{suffix}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
