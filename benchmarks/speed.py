"""Time sync, the hook and search as whole processes, each against a floor of the same run.

It works in scratch homes and only reads the history. It exits 1 if a "must" is missed; those are
set for 2.3 GB, and start-up and the empty store weigh more in a small history. Run it on an idle
machine, with the Python that cms is installed in.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

from harness import CMS, HOOK, Home, Ran, percentile, scratch_home
from made_up.project import Project
from made_up.session import Session
from made_up.stacks import PYTHON
from made_up.transcript import Transcript
from survey import Survey, last_words, survey
from targets import Figures, missed, table

PARSE_EVERY_LINE = """import os, sys, orjson
for folder, _, names in os.walk(sys.argv[1], followlinks=True):
    for name in names:
        if name.endswith(".jsonl"):
            with open(os.path.join(folder, name), "rb", buffering=2**20) as lines:
                for line in lines:
                    try:
                        orjson.loads(line)
                    except orjson.JSONDecodeError:
                        continue"""
PROMPTS_PER_SEARCH = 4
PROMPTS_PER_SYNC = 14  # an idle one, and one of a turn
PROMPT_PAUSE_SECONDS = 0.1  # without it, the hooks would take a core from the sync
SNAPSHOT_PATIENCE_SECONDS = 600


def ask(home: Home, cwd: str, prompt: str, number: int) -> Ran:
    """Each prompt has a session of its own, as nothing is said twice in one."""
    event = {"hook_event_name": "UserPromptSubmit", "session_id": f"benchmark-{number}"}
    return home.run(HOOK, given=event | {"cwd": cwd, "prompt": prompt})


def search(home: Home, prompt: str) -> Ran:
    words = sorted(re.findall(r"[^\W\d_]+", prompt[:200]), key=len, reverse=True)[:3]
    return home.run(CMS, "search", "-j", " ".join(words) or "test")


def settle(home: Home) -> None:
    """A large first sync leaves its snapshot to a detached process. Let that finish."""
    if (home.store / "state" / "snapshot.wanted").exists():
        deadline = time.monotonic() + SNAPSHOT_PATIENCE_SECONDS
        while not any(home.store.glob("memory-snapshot-*.db")):
            if time.monotonic() > deadline:
                raise TimeoutError("The snapshot that follows a first sync was never written")
            time.sleep(0.1)
    home.run(CMS, "sync")


def wait_for_peak(process: subprocess.Popen[bytes]) -> int | None:
    """The most memory, in MB, that the process or any one of its workers held."""
    if not hasattr(os, "wait4"):
        process.wait()
        return None
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def first_sync(home: Home, history: Survey) -> Figures:
    parse = (sys.executable, "-c", PARSE_EVERY_LINE, str(home.projects))
    floor = median(home.run(*parse).seconds for _ in range(3))
    began = time.perf_counter()
    with home.start(CMS, "sync", stdout=subprocess.DEVNULL) as process:
        peak = wait_for_peak(process)
    seconds = time.perf_counter() - began
    home.check(process)
    settle(home)
    stored = sum(path.stat().st_size for path in home.store.rglob("*") if path.is_file())
    return {
        "parse_floor_s": round(floor, 3),
        "first_sync_s": round(seconds, 2),
        "first_sync_ratio": round(seconds / floor, 2),
        "peak_mb": peak,
        "stored_percent": round(100 * stored / sum(history.sizes.values()), 2),
    }


def at_rest(home: Home, cwd: str, prompts: list[str]) -> Figures:
    """In turns with the floor, so that a slow minute slows both."""
    floors, hooks, searches, syncs = [], [], [], []
    for number, prompt in enumerate(prompts):
        floors.append(home.start_floor())
        hooks.append(ask(home, cwd, prompt, number))
        if number % PROMPTS_PER_SEARCH == 0:
            searches.append(search(home, prompt).seconds)
        if number % PROMPTS_PER_SYNC == 0:
            syncs.append(home.run(CMS, "sync").seconds)
    floor, times = median(floors), [hook.seconds for hook in hooks]
    return {
        "prompts": len(prompts),
        "start_floor_ms": round(1000 * floor, 1),
        "idle_sync_ratio": round(median(syncs) / floor, 2),
        "hook_p50_ratio": round(median(times) / floor, 2),
        "hook_p95_ratio": round(percentile(times, 95) / floor, 2),
        "answered_percent": round(100 * sum(bool(hook.output) for hook in hooks) / len(hooks)),
        "search_p50_ratio": round(median(searches) / floor, 2),
    }


class LiveSession:
    """The middling session of a synced history, which goes on in a copy."""

    def __init__(self, home: Home, history: Survey) -> None:
        self.home, self.file = home, home.own_copy(history.middling)
        session, at, branch = last_words(self.file)
        # Not a seed that a generated history is likely to have: their ids would collide.
        chance = Random("new turns")
        self.log = Transcript(chance, session, history.cwd, at + 60, branch)
        self.session = Session(Project(history.cwd, PYTHON, chance), self.log)
        if not self.file.read_bytes().endswith(b"\n"):
            self.log.data += b"\n"
        self.sync_a_turn()  # this one also pays for the copy

    def sync_a_turn(self) -> float:
        self.session.short_turn()
        with self.file.open("ab") as file:
            added = file.write(self.log.data)
        self.log.data.clear()
        ran = self.home.run(CMS, "sync", "-j")
        if json.loads(ran.output)["bytes_read"] < added:
            raise RuntimeError(f"The sync did not read the turn that was added to {self.file}")
        return ran.seconds


def new_turns(whole: LiveSession, tenth: LiveSession, rounds: int) -> Figures:
    pairs = [(whole.sync_a_turn(), tenth.sync_a_turn()) for _ in range(rounds)]
    large, small = map(median, zip(*pairs, strict=True))
    return {
        "turn_ms": round(1000 * large),
        "tenth_turn_ms": round(1000 * small),
        "turn_ratio": round(large / small, 2),
    }


def during_first_sync(home: Home, cwd: str, prompts: list[str]) -> Figures:
    times: list[float] = []
    with home.start(CMS, "sync", stdout=subprocess.DEVNULL) as process:
        while not times or process.poll() is None:
            number = len(times)
            times.append(1000 * ask(home, cwd, prompts[number % len(prompts)], number).seconds)
            time.sleep(PROMPT_PAUSE_SECONDS)
    home.check(process)
    settle(home)
    return {
        "busy_prompts": len(times),
        "busy_hook_p50_ms": round(median(times), 1),
        "busy_hook_p95_ms": round(percentile(times, 95), 1),
        "busy_hook_max_ms": round(max(times), 1),
        "busy_hook_timeouts": json.loads(home.run(CMS, "telemetry", "-j").output)["timeouts"],
    }


def measure(history: Survey, tenth: Survey | None, count: int) -> Figures:
    prompts = Random(0).sample(history.prompts, min(count, len(history.prompts)))
    small = tenth or history
    names = list(tenth.sizes) if tenth else history.a_tenth()
    figures: Figures = {
        "history_mb": round(sum(history.sizes.values()) / 1e6, 1),
        "files": len(history.sizes),
        "tenth_mb": round(sum(small.sizes[name] for name in names) / 1e6, 1),
    }
    with scratch_home() as home, scratch_home() as small_home:
        # The tenth goes first and untimed, which leaves the bytecode of all that is timed.
        small_home.link_files(small.folder, names)
        small_home.run(CMS, "sync")
        settle(small_home)
        ask(small_home, small.cwd, prompts[0], 0)
        search(small_home, prompts[0])

        home.link_history(history.folder)
        figures |= first_sync(home, history)
        figures |= at_rest(home, history.cwd, prompts)
        sessions = LiveSession(home, history), LiveSession(small_home, small)
        figures |= new_turns(*sessions, rounds=max(count // PROMPTS_PER_SYNC, 1))
    with scratch_home() as home:
        home.link_history(history.folder)
        return figures | during_first_sync(home, history.cwd, prompts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("projects", type=Path, nargs="?", help="a history (default: a generated one)")
    add("tenth", type=Path, nargs="?", help="a tenth as large (default: every tenth session)")
    add("--mb", default="230", help="the size to generate (default: %(default)s)")
    add("--seed", default="0", help="the generator's seed")
    add("--prompts", type=int, default=100, help="how many to time (default: %(default)s)")
    add("-j", "--json", action="store_true", help="print the figures as JSON")
    options = parser.parse_args()
    if options.prompts < 1:
        parser.error("--prompts must be 1 or more")
    with tempfile.TemporaryDirectory(prefix="cms-history-") as generated:
        if not options.projects:
            # In a process of its own: a child's peak memory starts from its parent's.
            script = str(Path(__file__).with_name("generate.py"))
            command = [
                sys.executable,
                script,
                generated,
                "--mb",
                options.mb,
                "--seed",
                options.seed,
            ]
            if status := subprocess.call(command, stdout=subprocess.DEVNULL):
                return status
            if hasattr(os, "sync"):
                os.sync()  # or the first sync would wait for the disk to take the history
        try:
            history = survey(options.projects or Path(generated))
            tenth = options.tenth and survey(options.tenth)
        except (OSError, ValueError) as error:
            parser.error(str(error))
        figures = measure(history, tenth, options.prompts)
    print(json.dumps(figures | {"missed": missed(figures)}) if options.json else table(figures))
    return bool(missed(figures))


if __name__ == "__main__":
    sys.exit(main())
