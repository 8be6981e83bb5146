"""What the hook remembers of a running session: what it said, and what it still owes."""

import os

from cms import paths

KEPT_FILES = 500
KEPT_SECONDS = 30 * 86400  # as long as the client keeps a session resumable


class Session:
    def __init__(self, id: str) -> None:
        self.id = id
        # The id comes from outside and becomes a file name.
        self.name = "".join(c if c.isascii() and c.isalnum() else "-" for c in id[:100])

    def said(self) -> set[str]:
        return set((self._read("said") or "").split())

    def add_said(self, keys: list[str]) -> None:
        self._write("said", "ab", "".join(f"{key}\n" for key in keys))

    def forget_said(self) -> None:
        self.take("said")

    def owe(self, what: str, text: str = "") -> None:
        self._write(what, "wb", text)

    def take(self, what: str) -> str | None:
        """Claim what was stored. Of several hooks that run at once, one gets it."""
        text = self._read(what)
        try:
            if text is not None:
                os.remove(self._path(what))
        except FileNotFoundError:
            return None
        return text

    def _path(self, what: str) -> str:
        return paths.state("sessions", f"{self.name}.{what}")

    def _read(self, what: str) -> str | None:
        try:
            with open(self._path(what), "rb") as file:
                return file.read().decode(errors="replace")
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _write(self, what: str, mode: str, text: str) -> None:
        if self.id:  # events without one share nothing
            with open(self._path(what), mode, opener=paths.open_private) as file:
                file.write(text.encode())


def prune_sessions(now_seconds: float) -> None:
    try:
        with os.scandir(paths.state("sessions")) as entries:
            files = sorted(((e.stat().st_mtime, e.path) for e in entries), reverse=True)
        for place, (changed, path) in enumerate(files):
            if place >= KEPT_FILES or changed < now_seconds - KEPT_SECONDS:
                os.remove(path)
    except FileNotFoundError:
        pass  # no hook has run yet, or one is tidying too
