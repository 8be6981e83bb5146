"""Put the failures of the storage in words, and tell damage from a bug."""

import errno
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache

from cms import paths
from cms.errors import StoreFault
from cms.store import integrity
from cms.store.integrity import is_undecodable
from cms.store.readonly import (
    SCHEMA_VERSION,
    connect_readonly,
    file_stamp,
    schema_version,
)

FULL_BYTES = 1 << 16
# What an impossible value leads to. In a store that proves sound, they are bugs.
_SURPRISES = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError, StopIteration, TypeError),
    *(ValueError, sqlite3.DatabaseError),
)
_REFUSALS = (errno.EROFS, errno.EACCES, errno.EPERM)
_PATIENCE_SECONDS = 2


class Unwritable(StoreFault):
    def __init__(self) -> None:
        super().__init__(
            f"Cannot write in {paths.data_folder()}: it is read-only. An agent in a sandbox can "
            "use cms's MCP tools, which run outside it. Otherwise make the folder writable, or "
            "point CMS_HOME at another."
        )


class Full(StoreFault):
    def __init__(self) -> None:
        super().__init__(
            f"The disk that holds {paths.data_folder()} is full. Free some space, or point "
            "CMS_HOME at another. What was stored before is intact."
        )


class Damaged(StoreFault):
    def __init__(self, cause: object) -> None:
        self.finding = f"{paths.database()} is damaged ({cause})"
        remedy = "`cms doctor --repair` sets it aside and recovers what it can."
        super().__init__(f"{self.finding}. {remedy}")


def damage(cause: str) -> sqlite3.DatabaseError:
    """Worded as SQLite's own findings, so that it is handled like them."""
    error = sqlite3.DatabaseError(cause)
    error.sqlite_errorname = "SQLITE_CORRUPT"
    return error


@contextmanager
def explained() -> Iterator[None]:
    """Turn a failure of the storage into one message. A bug stays a traceback."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        path = paths.database()
        if is_damage(error):
            raise Damaged("a text cannot be read" if is_undecodable(error) else error) from error
        if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR")) and _is_full():
            raise Full from error
        if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
            raise Unwritable from error
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise StoreFault(f"Another program keeps {path} locked. Try again later.") from error
        if name == "SQLITE_FULL":
            raise Full from error
        if name.startswith("SQLITE_IOERR"):
            raise StoreFault(
                f"Cannot write {path} ({error}). Free some space, or point CMS_HOME at a local "
                "disk. What was stored before is intact."
            ) from error
        if found := damage_behind(error):
            raise found from error
        raise
    except _SURPRISES as error:
        if found := damage_behind(error):
            raise found from error
        raise
    except zlib.error as error:
        raise Damaged("a text cannot be unpacked") from error
    except OSError as error:
        place = error.filename or paths.data_folder()
        if error.errno in _REFUSALS and _is_refused_write(str(place)):
            raise Unwritable from error
        raise StoreFault(f"Cannot use {place}: {error.strerror or error}.") from error


def damage_behind(error: Exception) -> Damaged | None:
    """SQLite hands out overwritten bytes as they are, and any code may trip over them."""
    if not isinstance(error, _SURPRISES):
        return None
    path = paths.database()
    wal = file_stamp(f"{path}-wal")
    faults = _faults_of(path, file_stamp(path), wal if wal and wal[0] else ())
    return Damaged(faults[0]) if faults else None


@lru_cache(maxsize=1)
def _faults_of(path: str, *stamps: object) -> list[str]:
    """It reads the whole store, so it is done once for an error that is passed on, or repeats."""
    try:
        with closing(connect_readonly(path, _PATIENCE_SECONDS)) as db:
            return integrity.faults(db) if schema_version(db) == SCHEMA_VERSION else []
    except sqlite3.DatabaseError as further:
        return [str(further)] * is_damage(further)
    except UnicodeDecodeError:
        return ["its schema cannot be read"]


def is_damage(error: sqlite3.DatabaseError) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or is_undecodable(error)


def _is_full() -> bool:
    """SQLite has other words for it when it has no room for the files beside the database."""
    from shutil import disk_usage

    with suppress(OSError):
        usage = disk_usage(paths.data_folder())
        return usage.free < FULL_BYTES < usage.total and os.access(paths.data_folder(), os.W_OK)
    return False


def _is_refused_write(place: str) -> bool:
    """In the data folder. A file that cannot even be read has another fault."""
    is_ours = (place + os.sep).startswith(paths.data_folder() + os.sep)
    return is_ours and (os.access(place, os.R_OK) or not os.path.exists(place))
