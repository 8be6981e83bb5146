import json
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT, cms_json, column

FIGURES = """first_sync_ratio stored_percent idle_sync_ratio hook_p50_ratio hook_p95_ratio
    search_p50_ratio turn_ratio busy_hook_p50_ms busy_hook_p95_ms
    busy_hook_max_ms busy_prompts""".split()


def benchmark(name, *arguments):
    command = [sys.executable, ROOT / "benchmarks" / f"{name}.py", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def generated(folder, mb, seed=0):
    done = benchmark("generate", folder, "--mb", mb, "--seed", seed)
    assert done.returncode == 0, done.stderr
    return files_in(folder)


def files_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_seed_decides_the_history():
    first = generated("first", 1, seed=7)
    assert 1e6 <= sum(map(len, first.values())) < 2e6
    assert generated("again", 1, seed=7) == first
    assert generated("other", 1, seed=8).keys().isdisjoint(first)


def test_nothing_is_generated_among_real_transcripts(sample_history):
    before = files_in(sample_history)
    done = benchmark("generate", sample_history, "--mb", 1)
    assert (done.returncode, files_in(sample_history)) == (2, before)
    assert "is not an empty folder" in done.stderr


def test_a_generated_history_is_read_whole_and_mined(home):
    files = generated(home / ".claude" / "projects", 6)
    report = cms_json("sync")
    assert (report["bytes_read"], report["skipped_lines"]) == (sum(map(len, files.values())), 0)
    assert set(column("SELECT outcome FROM runs")) == {"passed", "failed"}
    assert {"recipe", "fix", "lint", "decision"} <= set(column("SELECT kind FROM instincts"))
    assert "recipe" in column("SELECT kind FROM instincts WHERE status = 'active'")


def test_speed_reports_every_figure_and_writes_only_in_its_own_homes(home):
    generated("history", 3)
    before = files_in(home)
    done = benchmark("speed", "history", "--prompts", 4, "--json")
    assert done.stdout, done.stderr
    figures = json.loads(done.stdout)
    assert [name for name in FIGURES if not figures[name] > 0] == []
    assert figures["peak_mb"] is None if sys.platform == "win32" else figures["peak_mb"] > 10
    assert 0 <= figures["answered_percent"] <= 100
    assert figures["busy_hook_timeouts"] <= figures["busy_prompts"]
    assert figures["tenth_mb"] < figures["history_mb"]
    # The empty store alone is more than a tenth of so small a history.
    assert "stored_percent" in figures["missed"]
    assert done.returncode == 1
    assert files_in(home) == before


def test_speed_refuses_a_folder_without_prompts(home):
    done = benchmark("speed", home)
    assert done.returncode == 2
    assert "has no Claude Code transcript with a prompt" in done.stderr
