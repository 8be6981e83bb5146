"""A server asks for the background sync that hooks ask for, as its clients may have none."""

import os
import threading
import time
from contextlib import suppress

from cms import paths, settings
from cms.errors import CmsError
from cms.store import journal, lock
from cms.store.exclusions import excluded_by

PAUSE_SECONDS = 300  # between two requests, where nothing says that there is news
_running: set[int] = set()


def request(folder: str = "") -> bool:
    """False for an excluded folder. It does not wait for the sync, and never raises."""
    lock.on_child = _adopt
    try:
        folder = folder and paths.absolute(folder)
        if excluded_by(folder, settings.load().exclude):
            return False
        lock.request_sync(folder if os.path.isdir(folder) else "")
    except CmsError:
        return False  # each call names a fault in the settings
    except Exception as error:
        journal.record_error("asking for a sync", error)
    return True


def is_syncing() -> bool:
    """Whether a sync that this process started is at work."""
    return bool(_running)


def _adopt(child: int) -> None:
    """A server outlives its syncs, and each would stay a zombie."""

    def reap() -> None:
        with suppress(ChildProcessError):
            os.waitpid(child, 0)
        _running.discard(child)

    _running.add(child)
    threading.Thread(target=reap, daemon=True).start()


class SyncRequests:
    """Now and then, for a server that watches no files."""

    def __init__(self) -> None:
        self._asked_at = float("-inf")
        self._turn = threading.Lock()

    def ask_meanwhile(self, project: str) -> None:
        if self._is_due():
            threading.Thread(target=self.ask, args=(project,), daemon=True).start()

    def ask(self, project: str = "") -> None:
        with self._turn:
            if self._is_due() and request(project or "."):
                self._asked_at = time.monotonic()

    def _is_due(self) -> bool:
        return time.monotonic() - self._asked_at >= PAUSE_SECONDS
