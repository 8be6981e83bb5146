"""Run `cms` in a process that sends itself SIGKILL at a chosen step of its work.

A step is an SQL statement, or the moment before or after a file operation. The processes are forked
from one that has loaded cms already, so no kill is spent on Python's start.
"""

import importlib
import json
import os
import pkgutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import traceback
from contextlib import contextmanager
from typing import NamedTuple

from tests.support import ROOT

FILE_OPERATIONS = {"os.rename", "os.remove", "os.rmdir", "os.truncate", "shutil.copyfile"}
PRELOADED = ("cms.service", "cms.patterns", "cms.sync", "cms.memory", "cms.context", "cms.cli")


class Run(NamedTuple):
    code: int
    output: str
    steps: list  # each as [what it is, whether the disk has changed since the one before]

    @property
    def was_killed(self):
        return self.code == -signal.SIGKILL


@contextmanager
def runner():
    """Gives `run(*arguments, kill_at=None)`, which uses the caller's environment and folder."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    # The order of sets decides that of some steps.
    environment = os.environ | {"PYTHONHASHSEED": "0"}
    command = [sys.executable, "-m", __name__]
    with subprocess.Popen(command, cwd=ROOT, env=environment, **pipes) as server:

        def run(*arguments, kill_at=None):
            request = [list(map(str, arguments)), kill_at, dict(os.environ), os.getcwd()]
            print(json.dumps(request), file=server.stdin, flush=True)
            return Run(*json.loads(server.stdout.readline()))

        yield run


class _Steps:
    def __init__(self, kill_at, log):
        self.kill_at, self.log = kill_at, log
        self.count, self.has_changed = 0, False

    def take(self, what, *, changes=False):
        os.write(self.log, f"{json.dumps([what, self.has_changed])}\n".encode())
        if self.count == self.kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
        self.count, self.has_changed = self.count + 1, changes

    def watch(self):
        connect = sqlite3.connect

        def traced(*arguments, **options):
            db = connect(*arguments, **options)
            db.set_trace_callback(lambda sql: self._on_statement(db, sql))
            return db

        sqlite3.connect = traced
        sys.addaudithook(self._on_event)

    def _on_statement(self, db, sql):
        sql = " ".join(sql[:200].split())[:60]
        is_alone = not db.in_transaction and not sql.startswith(("SELECT", "BEGIN", "--"))
        is_setting = sql.startswith("PRAGMA") and "journal_mode" not in sql and "wal_c" not in sql
        self.take(sql, changes=sql == "COMMIT" or (is_alone and not is_setting))

    def _on_event(self, event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in FILE_OPERATIONS) and "__pycache__" not in str(arguments[0]):
            what = f"{event} {os.path.basename(str(arguments[0]))}"
            self.take(what, changes=True)

            def after(frame, *_):
                if frame.f_code.co_filename != __file__:
                    sys.setprofile(None)
                    self.take(f"after {what}", changes=bool(writes))

            sys.setprofile(after)


def _work(arguments, kill_at, environment, folder, output, log):
    from cms.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    tempfile.tempdir = None
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    sys.argv = ["cms", *arguments]
    _Steps(kill_at, log).watch()
    try:
        main()
    except SystemExit as exit:
        return exit.code or 0
    except BaseException:
        traceback.print_exc()
        return 70
    finally:
        sys.stdout.flush()
        sys.stderr.flush()


def _serve():
    for package in map(importlib.import_module, PRELOADED):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not any(part in module.name for part in ("terminal", "meaning", "mcp", ".ui")):
                importlib.import_module(module.name)
    for line in sys.stdin:
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
            if not (child := os.fork()):
                os._exit(_work(*json.loads(line), output.fileno(), log.fileno()))
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            output.seek(0)
            log.seek(0)
            print(json.dumps([code, output.read(), list(map(json.loads, log))]), flush=True)


if __name__ == "__main__":
    _serve()
