"""What the hook remembers of a running session: what it said, heard and still owes."""

import os

from cms import paths

KEPT_FILES = 1000
KEPT_SECONDS = 30 * 86400  # as long as the client keeps a session resumable


class Session:
    def __init__(self, id: str, agent: str = "") -> None:
        """A subagent has a context of its own, and so its own memory of what it was told."""
        self.id = id
        # The ids come from outside and become a file name.
        name = f"{id[:100]}-{agent[:60]}" if agent else id[:100]
        self.name = paths.as_file_name(name)

    def lines(self, what: str) -> list[str]:
        return (self._read(what) or "").splitlines()

    def add_said(self, keys: list[str]) -> None:
        self._write("said", "ab", "".join(f"{key}\n" for key in keys))

    def wipe(self) -> None:
        """Its context was emptied, so anything may be said again."""
        if said := self.take("said"):
            self.keep("wiped", said)

    def keep(self, what: str, text: str) -> None:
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
