"""Read a database with no migration and no waiting, also where nothing may be written."""

import os

from cms import paths
from cms.errors import StoreFault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection as Connection
else:  # the sqlite3 package adds only date adapters to this, at a tenth of the hook's time
    from _sqlite3 import Connection

SCHEMA_VERSION = 9
# SQLite's locks on a WAL are in a file beside it, which it could not create or set up.
_CANNOT_LOCK = ("SQLITE_CANTOPEN", "SQLITE_READONLY_DIRECTORY", "SQLITE_READONLY_CANTINIT")
NO_ROOM_TO_LOCK = ("SQLITE_IOERR_SHMOPEN", "SQLITE_IOERR_SHMSIZE")


class Unlocked(Connection):
    """Nothing keeps a writer from changing pages under it, so `close` raises if one has."""

    def __init__(self, path: str) -> None:
        # In this order: a checkpoint that follows the look at the WAL must change a stamp.
        self._stamps = {path: file_stamp(path)}
        wal = file_stamp(f"{path}-wal")
        if not (wal and wal[0]):  # a writer's new WAL leaves the file as it is
            super().__init__(f"{_uri(path)}&immutable=1", uri=True)
            return
        self._stamps[f"{path}-wal"] = wal
        system = "win32" if os.name == "nt" else "unix"
        super().__init__(f"{_uri(path)}&vfs={system}-none", uri=True)
        self.execute("PRAGMA locking_mode = EXCLUSIVE")  # the WAL's index is then kept in memory

    def close(self) -> None:
        super().close()
        stamps, self._stamps = self._stamps, {}
        for path, stamp in stamps.items():
            if file_stamp(path) != stamp:
                raise StoreFault(f"Another program wrote {path} while cms read it. Try again.")


def file_stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ino


def connect_readonly(path: str, timeout: float = 0.02) -> Connection:
    """Close it before you pass on what it gave: see `Unlocked`."""
    db = Connection(_uri(path), timeout=timeout, uri=True)
    if can_lock(db):
        return db
    db.close()
    return Unlocked(path)


def can_lock(db: Connection, obstacles: tuple[str, ...] = ()) -> bool:
    """Only trying tells: some sandboxes refuse a write that the permissions allow."""
    try:
        schema_version(db)
    except db.DatabaseError as error:  # the caller meets any other fault by itself
        return not error.sqlite_errorname.startswith(_CANNOT_LOCK + obstacles)
    return True


def _uri(path: str) -> str:
    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    escaped = "/" + escaped.replace(os.sep, "/").removeprefix("/")
    return f"file://{escaped}?mode=ro"


def schema_version(db: Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    return version


def open_current() -> Connection | None:
    """The database, or None until a sync has created or upgraded it."""
    if not os.path.exists(paths.database()):
        return None
    db = connect_readonly(paths.database())
    version = schema_version(db)
    if version == SCHEMA_VERSION:
        return db
    db.close()
    refuse_newer(version, paths.database())
    return None


def refuse_newer(version: int, path: str, known: int = SCHEMA_VERSION) -> None:
    if version > known:
        raise StoreFault(
            f"{path} was written by a newer cms (format {version}; this one knows up to {known}). "
            "Upgrade cms. The file has not been changed."
        )
