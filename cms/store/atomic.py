"""Write a file all at once, so that a crash leaves the old content or the new."""

import os
import stat
from contextlib import suppress

PRIVATE, USUAL = 0o600, 0o666


def replace_file(path: str | os.PathLike[str], content: bytes, mode: int = PRIVATE) -> None:
    """A file that exists keeps its mode and owner; `mode` is for a new one. No link is followed."""
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}")
    before = os.lstat(path) if os.path.isfile(path) and not os.path.islink(path) else None
    opening = PRIVATE if before else mode
    try:
        with open(draft, "xb", opener=lambda at, flags: os.open(at, flags, opening)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if before:
            if hasattr(os, "chown"):
                with suppress(OSError):  # only root may give a file away
                    os.chown(draft, before.st_uid, before.st_gid)
            os.chmod(draft, stat.S_IMODE(before.st_mode))
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.remove(draft)
