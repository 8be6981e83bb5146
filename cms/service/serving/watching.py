"""Watch transcripts and working trees, and ask for a background sync when they change."""

import os
import queue
import sys
import threading
from collections.abc import Callable
from contextlib import closing

import watchfiles

from cms.code.index.records import index_path
from cms.errors import CmsError
from cms.service import projects
from cms.service.code import trees
from cms.service.serving import sync_requests
from cms.service.serving.watched import Transcripts, Watched, WorkingTree
from cms.store import journal
from cms.sync.agents import AGENTS

MAX_TREES = 8  # that were opened last, beside the server's own
GATHER_SECONDS = 0.2  # for a burst of changes to end
PAUSE_SECONDS = 1.5  # between two syncs
LOOK_SECONDS = 1  # for a folder that is not there yet
BLIND_SECONDS = 30  # between two syncs of what cannot be watched
# inotify needs a watch for each folder, so ignored ones are left out. Elsewhere one covers a tree.
_BY_FOLDER = sys.platform not in ("darwin", "win32")


class Watcher:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._due: queue.SimpleQueue[str] = queue.SimpleQueue()  # a tree's root, or ''
        self._ended = threading.Event()
        self._lasting: dict[str, _Watch] = {}
        self._opened: dict[str, _Watch] = {}  # the latest last

    def start(self) -> None:
        """Nothing here may keep a server from starting: its routes tell of a faulty store."""
        self._due.put("")
        threading.Thread(target=self._ask_for_syncs, daemon=True).start()
        for name, agent in AGENTS.items():
            for folder in agent.folders():
                self._lasting[folder] = self._watch(Transcripts(folder, name), "")

    def follow_own_project(self) -> None:
        try:
            if projects.current_folder():
                root = trees.root_of(None)
                trees.refuse_unfit(root)
                self._lasting[root] = self._watch(WorkingTree(root), root)
        except (CmsError, OSError):
            pass  # it is excluded or gone, or the store is faulty

    def follow(self, project: str | None) -> None:
        """A project whose code has been opened. Only a tree with an index has one to keep up."""
        try:
            root = trees.root_of(project)
        except (CmsError, OSError, ValueError):
            return
        if root in self._lasting or not os.path.exists(index_path(root)):
            return
        known = self._opened.pop(root, None)
        self._opened[root] = known or self._watch(WorkingTree(root), root)
        if len(self._opened) > MAX_TREES:
            self._opened.pop(next(iter(self._opened))).ended.set()

    def stop(self) -> None:
        self._ended.set()
        watches = [*self._lasting.values(), *self._opened.values()]
        for watch in watches:
            watch.ended.set()
        for watch in watches:
            watch.join(LOOK_SECONDS)  # the interpreter must not end while one is in watchfiles

    def _watch(self, watched: Watched, root: str) -> "_Watch":
        watch = _Watch(watched, lambda: self._due.put(root), self._warn)
        watch.start()
        return watch

    def _ask_for_syncs(self) -> None:
        while True:
            due = {self._due.get()}
            if self._ended.wait(GATHER_SECONDS):
                return
            while not self._due.empty():
                due.add(self._due.get())
            for root in due - {""} or due:  # any sync reads the transcripts
                sync_requests.request(root)
            self._ended.wait(PAUSE_SECONDS)


class _Watch(threading.Thread):
    def __init__(
        self, watched: Watched, on_change: Callable[[], None], warn: Callable[[str], None]
    ) -> None:
        super().__init__(daemon=True)
        self.watched = watched
        self.on_change = on_change
        self.warn = warn
        self.ended = threading.Event()

    def run(self) -> None:
        folder, has_warned = self.watched.folder, False
        while not self.ended.is_set():
            try:
                if os.path.isdir(folder) and os.access(folder, os.R_OK):
                    self._until_outdated()
                else:
                    self.ended.wait(LOOK_SECONDS)
            except FileNotFoundError:  # a folder went away between the listing and its watch
                self.ended.wait(LOOK_SECONDS)
            except Exception as error:  # above all, the system's limit on watches
                if not has_warned:
                    has_warned = True
                    journal.record_error("watching", error)
                    cause = str(error).partition(" about [")[0].rstrip(".")
                    self.warn(f"Cannot watch {folder}: {cause}. It is synced twice a minute.")
                self.on_change()
                self.ended.wait(BLIND_SECONDS)

    def _until_outdated(self) -> None:
        """Watch the folders that there are now, until one comes or goes."""
        watched = self.watched
        watched.read_rules()
        folders = watched.folders(self.ended.is_set) if _BY_FOLDER else watched.tops()
        batches = watchfiles.watch(
            *folders,
            watch_filter=lambda _, path: watched.matters(path),
            debounce=1000,
            step=200,
            stop_event=self.ended,
            rust_timeout=1000 * LOOK_SECONDS,
            yield_on_timeout=True,
            recursive=not _BY_FOLDER,
            ignore_permission_denied=False,  # it would hide the limit on watches too
        )
        known = set(folders)
        with closing(batches):
            for number, batch in enumerate(batches):
                # The first tells that the watch stands. What came before it is caught up on.
                if batch or number == 0:
                    self.on_change()
                if number == 0 and _BY_FOLDER and set(watched.folders(self.ended.is_set)) != known:
                    return
                if any(_outdates(change, path, known) for change, path in batch):
                    return


def _outdates(change: watchfiles.Change, path: str, known: set[str]) -> bool:
    if os.path.basename(path) == ".gitignore":
        return True
    comes_or_goes = change != watchfiles.Change.modified
    return comes_or_goes and (path in known or (_BY_FOLDER and os.path.isdir(path)))
