"""One sync at a time, none lost, no daemon.

Whoever wants a sync leaves a request and then tries the lock. Whoever releases the lock looks for
a request afterwards, so every request is seen by one of the two. The operating system holds the
lock for an open file, so a killed process leaves nothing behind.
"""

import os
import sys
import time

from cms import paths

WAIT_STEP_SECONDS = 0.02
MAX_FOLDER_BYTES = 1 << 16


def on_child(child: int) -> None:
    """Told of each sync that this process starts. A server replaces it, to reap them."""


def try_lock(name: str = "sync") -> int | None:
    """The descriptor that holds the lock until it is closed, or None if another process has it."""
    descriptor = paths.open_private(paths.state(f"{name}.lock"), os.O_RDWR)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        os.close(descriptor)
        if isinstance(error, BlockingIOError | PermissionError):
            return None
        raise
    return descriptor


def wait_for_lock(name: str = "sync", seconds: float = float("inf")) -> int:
    deadline = time.monotonic() + seconds
    while (descriptor := try_lock(name)) is None:
        if time.monotonic() > deadline:
            raise TimeoutError(f"Another process keeps {name} locked")
        time.sleep(WAIT_STEP_SECONDS)
    return descriptor


def request_sync(folder: str = "") -> None:
    """`folder` is where the asking session works, so that its tree is indexed too."""
    with open(paths.state("sync.folders"), "ab", opener=paths.open_private) as file:
        if folder and file.tell() < MAX_FOLDER_BYTES:
            file.write(f"{folder}\n".encode(errors="replace"))
    os.close(paths.open_private(paths.state("sync.wanted"), os.O_WRONLY))
    serve_request()


def take_request() -> bool:
    """Withdraw the waiting request, if any. The caller holds the lock and is about to sync."""
    try:
        os.remove(paths.state("sync.wanted"))
    except FileNotFoundError:
        return False
    return True


def take_folders() -> set[str]:
    try:
        with open(paths.state("sync.folders"), "r+b") as file:
            folders = set(file.read().decode(errors="replace").splitlines())
            file.truncate(0)
    except FileNotFoundError:
        return set()
    return folders


def release(descriptor: int) -> None:
    os.close(descriptor)
    serve_request()


def serve_request() -> None:
    """Start a detached sync if one is wanted and none is running."""
    if not os.path.exists(paths.state("sync.wanted")) or (descriptor := try_lock()) is None:
        return
    # -P keeps a project's own `cms` folder from shadowing the package.
    command = [sys.executable, "-P", "-m", "cms.service.background"]
    try:
        if sys.platform == "win32":
            import subprocess

            # A lock cannot be handed to a child here; the child competes for it.
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            null = subprocess.DEVNULL
            subprocess.Popen(command, stdin=null, stdout=null, stderr=null, creationflags=flags)
            return
        # The child inherits the lock, so a burst of hooks starts one process between them.
        os.set_inheritable(descriptor, True)
        streams = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
        command.append(str(descriptor))
        try:
            child = os.posix_spawn(
                command[0], command, os.environ, file_actions=streams, setsid=True
            )
        except NotImplementedError:  # no setsid flag in this C library: the child calls it
            child = os.posix_spawn(command[0], command, os.environ, file_actions=streams)
        on_child(child)
    finally:
        os.close(descriptor)
