"""A temporary folder that holds remembered text, and so must not outlast a killed process."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cms.store.atomic import folder_lock

_PREFIX = "cms-import-"
_MARK = "locked"  # the folder inside, made once its process has the outer one's lock


@contextmanager
def scratch_folder() -> Iterator[str]:
    discard_abandoned()
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as outer, folder_lock(outer) as is_held:
        os.mkdir(inner := os.path.join(outer, _MARK if is_held else "unlocked"), 0o700)
        yield inner


def discard_abandoned() -> None:
    with suppress(OSError):  # there may be no temporary folder at all
        for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            if os.path.isdir(folder / _MARK):
                with folder_lock(str(folder)) as is_abandoned:
                    if is_abandoned:
                        shutil.rmtree(folder, ignore_errors=True)  # it follows no link
