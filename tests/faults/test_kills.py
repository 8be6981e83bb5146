"""SIGKILL inside a command: the store stays sound, and ends as if nothing had happened.

KILLS=200 is the long run, and KILLS=all tries the moment after every change to the disk.
"""

import json
import os
import random
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cms import paths
from cms.service.care import check_integrity
from cms.store import journal, tombstones
from tests.faults import killing, small_store
from tests.faults.kill_scenes import SCENES
from tests.support import column, contents, rows

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")

KILLS = os.environ.get("KILLS", str(len(SCENES)))
SEED = os.environ.get("KILLS_SEED", "1")
# In a home: the user's own, which may hold what cms forgets, and which it never changes.
INPUTS = (".claude", ".codex", ".gemini", ".git", "other", "other.db", "elsewhere", "source.db")
DRAFT = re.compile(r"\..+\.[0-9a-f]{8}|.+\.(new|partial)(-\w+)?")
TITLE = re.compile(r"[^/]+ (?=\(\w{8}\)\.md)")  # an edited note may keep its name, or not
STATED = "SELECT id, text, status, decision, task, log FROM memories"
LASTING = (
    STATED,
    "SELECT * FROM decisions",
    "SELECT * FROM weakenings",
    "SELECT * FROM generated_files",
    "SELECT session, at, key, result FROM offers",
    "SELECT hash, files FROM commits",
    "SELECT event, path, former, reason, commit_hash FROM file_events"
    " WHERE path NOT LIKE '.cms/%'",  # a withdrawal is an edit, which only a further sync sees
    "SELECT path, chunks.id, text FROM chunks JOIN documents ON documents.n = document",
    "SELECT item, type, name, path FROM mentions",
    "SELECT term, cnt FROM vocabulary",
)


@pytest.fixture(scope="module")
def run():
    with killing.runner() as running:
        yield running


class Stage:
    """A home in which a scene is played again and again."""

    def __init__(self, home, name, run):
        self.home, self.scene, self.run = home, SCENES[name], run
        self.saved = home.with_name("saved")
        if (built := home.with_name("built")).exists():
            _copy(built, home)
        else:  # once for all scenes, as its paths are part of it
            (home / "tmp").mkdir(parents=True)
            small_store.build(home)
            _copy(home, built)
        os.chdir(home / "shop")
        self.command = self.scene.prepare(home)
        _copy(home, self.saved)
        self.reset()
        self.stated, self.acts = _stated(), len(tombstones.load())
        self.steps = self.succeed(*self.command).steps
        self.done = self.state()
        self.stated &= _stated()
        self.succeed("sync")
        self.synced = self.state()

    def reset(self):
        _copy(self.saved, self.home)
        os.chdir(self.home / "shop")

    def succeed(self, *command):
        done = self.run(*command)
        assert done.code == 0, done.output
        return done

    def files(self):
        found = (path for path in self.home.rglob("*") if path.is_file())
        return [p for p in found if set(INPUTS).isdisjoint(p.relative_to(self.home).parts)]

    def state(self):
        guards = [Path(path) for path in (paths.guard(), paths.guard_spare())]
        outside = [p for p in self.files() if not p.is_relative_to(paths.data_folder())]
        return {
            "ledger and instincts": contents(),
            **{query: sorted(rows(query), key=repr) for query in LASTING},
            "guard": [path.exists() and json.loads(path.read_bytes()) for path in guards],
            "files": sorted(TITLE.sub("", str(path)) for path in outside),
        }

    def holders(self, text):
        return [str(p) for p in self.files() if text.encode() in p.read_bytes().lower()]

    def kill(self, step):
        self.reset()
        assert self.run(*self.command, kill_at=step).was_killed

    def check_between(self):
        """On a copy, as a look at the store would recover or upgrade it."""
        _copy(paths.data_folder(), copy := self.home.with_name("copy"))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CMS_HOME", str(copy))
            assert check_integrity() == {"ok": True, "problems": []}
            assert self.stated <= _stated()
            assert not column("SELECT 1 FROM vocabulary WHERE term = ?", small_store.FORGOTTEN)
            assert not column("SELECT 1 FROM memories WHERE instr(text, ?)", self.scene.barred)

    def check_end(self, expected):
        assert check_integrity() == {"ok": True, "problems": []}
        assert journal.read("errors", 0, 2) == []
        assert [str(path) for path in self.home.rglob("*") if DRAFT.fullmatch(path.name)] == []
        assert [path for path in (self.home / "tmp").rglob("*") if path.is_file()] == []
        for text in filter(None, (self.scene.barred, self.scene.erased)):
            assert self.holders(text) == []
        for part, found in self.state().items():
            assert found == expected[part], part

    def play(self, step, *, then_sync):
        """The user runs the command again, unless it is a forget that a sync can finish."""
        self.kill(step)
        self.check_between()
        is_recorded = len(tombstones.load()) > self.acts
        if not (then_sync and is_recorded):
            again = self.run(*self.command)
            assert again.code == 0 or (is_recorded and "Nothing has" in again.output), again.output
        if then_sync:
            self.succeed("sync")
        self.check_end(self.synced if then_sync else self.done)


def _copy(source, target):
    shutil.rmtree(target, ignore_errors=True)
    if os.path.exists(source):
        shutil.copytree(source, target)


def _stated():
    if not os.path.exists(paths.database()):
        return set()
    with closing(sqlite3.connect(paths.database())) as db:
        return set(db.execute(STATED))


def moments(name, steps):
    """Every other one follows a change to the disk: most steps of a transaction are alike."""
    changes = [number for number, (_, has_changed) in enumerate(steps) if has_changed]
    if KILLS == "all":
        return changes
    count = len(range(list(SCENES).index(name), int(KILLS), len(SCENES)))
    chance = random.Random(f"{SEED} {name}")
    return chance.sample(changes, count - count // 2) + chance.sample(range(len(steps)), count // 2)


@pytest.fixture
def stage(tmp_path_factory, run, monkeypatch):
    home = tmp_path_factory.getbasetemp() / "kills" / "home"
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("TMPDIR", str(home / "tmp"))
    return lambda name: Stage(home, name, run)


@pytest.mark.parametrize("name", SCENES)
def test_a_killed_command_ends_as_an_undisturbed_one(stage, name):
    staged, faults = stage(name), []
    chosen = moments(name, staged.steps)
    for number, step in enumerate(chosen):
        try:
            staged.play(step, then_sync=number % 2 == 1)
        except AssertionError as error:
            faults.append(f"step {step}, {staged.steps[step][0]}: {str(error)[:400]}")
    print(f"{name}: {len(chosen)} kills among {len(staged.steps)} steps")
    assert not faults, "\n".join(faults)


def _last(steps, what):
    return max(number for number, (step, _) in enumerate(steps) if step.startswith(what))


def test_a_sync_finishes_a_killed_forget_down_to_the_snapshots_and_keeps_the_offers(stage):
    staged = stage("forget_memory")
    staged.play(_last(staged.steps, "after os.remove offers.log"), then_sync=True)
    staged.play(_last(staged.steps, "after os.remove offers.log"), then_sync=False)


def test_a_restore_that_is_killed_at_its_swap_keeps_verdicts_and_tombstones(stage):
    staged = stage("restore")
    staged.play(_last(staged.steps, "PRAGMA journal_mode = WAL"), then_sync=False)


def test_forget_reaches_what_a_killed_import_left(stage):
    staged = stage("database_import")
    staged.kill(_last(staged.steps, "DETACH theirs"))
    assert any("cms-import-" in path for path in staged.holders(small_store.HOST))
    staged.succeed("forget", "--matching", small_store.HOST, "--yes")
    assert staged.holders(small_store.HOST) == []


@pytest.mark.parametrize("name", ["exporting", "sharing"])
def test_the_next_sync_removes_the_draft_of_a_killed_command(stage, name):
    def drafts():
        return [path for path in staged.files() if DRAFT.fullmatch(path.name)]

    staged = stage(name)
    staged.kill(_last(staged.steps, "os.rename ."))
    assert drafts()
    staged.succeed("sync")
    assert drafts() == []


@pytest.mark.parametrize("name", ["exporting", "sharing"])
@pytest.mark.parametrize("step", ["os.rename .", "after os.rename ."])
def test_forget_reaches_what_a_killed_command_wrote(stage, name, step):
    staged = stage(name)
    staged.kill(_last(staged.steps, step))
    assert [path for path in staged.holders("on mondays") if paths.data_folder() not in path]
    staged.succeed("forget", "--matching", "on Mondays", "--yes")
    assert staged.holders("on mondays") == []
