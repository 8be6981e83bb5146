"""What the benchmarks share: a scratch home, timed processes, and the start floor."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

CMS = os.path.join(sysconfig.get_path("scripts"), "cms")
HOOK = os.path.join(sysconfig.get_path("scripts"), "cms-hook")
# The first four would lead cms to real data. Without bytecode, every start would compile it anew.
_NOT_INHERITED = ("CMS_", "CLAUDE", "CODEX_", "GEMINI_", "PYTHONDONTWRITEBYTECODE")
_ONE_QUERY = """import json, sqlite3, sys
asked = json.loads(sys.stdin.read())
found = sqlite3.connect("floor.db").execute("SELECT text FROM notes(?) ORDER BY rank", [asked])
print(found.fetchall())"""


class Ran(NamedTuple):
    seconds: float
    output: bytes


class Home:
    """A home folder with an empty store. Its processes see no other history or settings."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = folder / ".claude-memory-system"
        self.projects = folder / ".claude" / "projects"
        self.projects.mkdir(parents=True)
        kept = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        self.environment = kept | dict.fromkeys(("HOME", "USERPROFILE"), str(folder))
        # A model that is downloaded already need not be again.
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.environment.setdefault("HF_HOME", str(cache / "huggingface"))
        with closing(sqlite3.connect(folder / "floor.db")) as db, db:
            db.execute("CREATE VIRTUAL TABLE notes USING fts5(text)")
            db.execute("INSERT INTO notes VALUES ('floor')")

    def link_history(self, source: Path) -> None:
        """A link for each project, since one for each file would slow every listing."""
        for project in filter(Path.is_dir, source.iterdir()):
            _link(project, self.projects / project.name)

    def link_files(self, source: Path, names: Iterable[Path]) -> None:
        for name in names:
            _link(source / name, self.projects / name)

    def own_copy(self, name: Path) -> Path:
        """Make a linked transcript safe to write to."""
        project, file = self.projects / name.parts[0], self.projects / name
        if project.is_symlink():
            originals = {path: path.resolve() for path in project.rglob("*.jsonl")}
            project.unlink()
            for link, original in originals.items():
                _link(original, link)
        data = file.read_bytes()
        file.unlink()
        file.write_bytes(data)
        return file

    def start(self, *command: str, **streams: Any) -> subprocess.Popen[bytes]:
        """Its errors go to a file: on a terminal, a sync would spend time drawing its progress."""
        with (self.folder / "errors.log").open("ab") as errors:
            return subprocess.Popen(
                command, cwd=self.folder, env=self.environment, stderr=errors, **streams
            )

    def check(self, ended: subprocess.Popen[bytes]) -> None:
        if ended.returncode:
            error = subprocess.CalledProcessError(ended.returncode, ended.args)
            error.add_note((self.folder / "errors.log").read_text("utf-8", "replace")[-3000:])
            raise error

    def run(self, *command: str, given: object = None) -> Ran:
        """From its start to its exit, with `given` as JSON on its input."""
        data, began = json.dumps(given).encode(), time.perf_counter()
        with self.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            output = process.communicate(data)[0]
        self.check(process)
        return Ran(time.perf_counter() - began, output)

    def start_floor(self) -> float:
        """The seconds of a Python that reads its input and asks SQLite one full-text query."""
        return self.run(sys.executable, "-c", _ONE_QUERY, given="floor").seconds


def _link(original: Path, link: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.symlink_to(original.resolve(), original.is_dir())
    except OSError:  # on Windows it takes a privilege
        (shutil.copytree if original.is_dir() else shutil.copyfile)(original, link)


@contextmanager
def scratch_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="cms-benchmark-", ignore_cleanup_errors=True) as folder:
        yield Home(Path(folder).resolve())


@contextmanager
def living_in_a_scratch_home() -> Iterator[Home]:
    """For a benchmark that calls cms in its own process."""
    before = dict(os.environ)
    with scratch_home() as home, chdir(home.folder):
        os.environ.clear()
        os.environ.update(home.environment)
        try:
            yield home
        finally:
            os.environ.clear()
            os.environ.update(before)


def percentile(values: Iterable[float], percent: int) -> float:
    ordered = sorted(values)
    return ordered[len(ordered) * percent // 100]
