"""Time `cms index` as a whole process, beside its floors in the same run.

usage: python benchmarks/index_speed.py [FOLDER]

The floor of a first index is one process that reads and parses the same files with tree-sitter.
That of an unchanged tree is `git status`; the start-up is that of `cms index` in an empty
repository. FOLDER's code is copied to a scratch repository until there are 10,000 files. By
default it is Python's standard library. Run it with the Python that cms is installed in.
"""

import itertools
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from statistics import median

from harness import CMS

from cms.code.index.records import MAX_FILE_BYTES
from cms.code.parsing.grammars import GRAMMARS
from cms.code.parsing.languages import language_of

FILES = 10_000
RUNS = 15
PARSE = """import functools, sys, tree_sitter_language_pack as pack
parser = functools.cache(pack.get_parser)
for line in sys.stdin:
    language, path = line.rstrip("\\n").split(" ", 1)
    parser(language).parse(open(path, "rb").read())"""
GIT = ("git", "-c", "user.name=cms", "-c", "user.email=cms@example.com", "-c", "gc.auto=0")


def timed(folder: Path, *command: str, given: str = "") -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    started, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=folder, input=given, text=True, capture_output=True, check=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])


def lay_out(source: Path, tree: Path) -> list[Path]:
    files = [
        path
        for path in sorted(source.rglob("*"))
        if language_of(path.name) in GRAMMARS
        and {"site-packages", "node_modules"}.isdisjoint(path.relative_to(source).parts)
        and path.is_file()
        and path.stat().st_size <= MAX_FILE_BYTES
    ]
    copies = []
    for number, path in zip(range(FILES), itertools.cycle(files)):
        copies.append(tree / str(number // len(files)) / path.relative_to(source))
        copies[-1].parent.mkdir(parents=True, exist_ok=True)
        copies[-1].write_bytes(path.read_bytes())
    time.sleep(1.1)  # git reads again whatever is as new as its own index
    for command in (("init",), ("add", "--force", "."), ("commit", "-m", "Start")):
        timed(tree, *GIT, *command)
    return copies


def main() -> None:
    source = Path(sys.argv[1] if sys.argv[1:] else sysconfig.get_path("stdlib")).resolve()
    index = (CMS, "index", "-j")
    with tempfile.TemporaryDirectory() as scratch:
        tree, empty, home = (Path(scratch, name) for name in ("tree", "empty", "home"))
        os.environ["CMS_HOME"] = str(home)
        files = lay_out(source, tree)
        empty.mkdir()
        timed(empty, *GIT, "init")
        timed(empty, *index)
        listed = "".join(f"{language_of(path.name)} {path}\n" for path in files)
        parse = timed(tree, sys.executable, "-c", PARSE, given=listed)
        first = timed(tree, *index)
        size = sum(path.stat().st_size for path in home.rglob("*.db*"))
        runs = [
            (timed(tree, "git", "status")[0], timed(empty, *index)[0], timed(tree, *index)[0])
            for _ in range(RUNS)
        ]
        status, start, again = map(median, zip(*runs, strict=True))
        code = sum(path.stat().st_size for path in files)
    print(f"{len(files):,} files, {code / 1e6:.0f} MB; the index takes {size / 1e6:.0f} MB")
    print(f"first      {first[0]:.1f} s: {first[0] / parse[0]:.2f}x parsing alone")
    print(f"           {first[1] / parse[1]:.2f}x in processor time")
    print(f"unchanged  {1000 * again:.0f} ms: {1000 * start:.0f} ms of start-up")
    print(f"           and {(again - start) / status:.2f}x git status ({1000 * status:.0f} ms)")


if __name__ == "__main__":
    main()
