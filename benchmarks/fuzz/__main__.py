"""Fuzz one of cms's parsers under atheris, in a scratch home.

    uv run --with atheris python -m benchmarks.fuzz TARGET [-max_total_time=60] [FILE...]

Options are libFuzzer's. A failing input is left in the current folder as `crash-*`; give it as
FILE to run it alone, and put it into fixtures/fuzz/TARGET/ once the fault is mended.
"""

import os
import sys
import tempfile
from pathlib import Path

import atheris

MAX_INPUT_BYTES = 8000
SECONDS_FOR_ONE = 10
# What guides each target. To instrument all of cms would take half a minute, and slow every run.
INSTRUMENTED = {
    "claude": "sync.claude sync.lines",
    "codex": "sync.codex",
    "gemini": "sync.gemini",
    "shell": "text",
    "guard": "code.guard text.shell text.quoting text.wrappers",
    "query": "search.query search.typos search.matching search.snippets text.words",
    "claims": "code.claims",
    "redaction": "text.redact text.secret_arguments text.secret_names text.secret_shapes "
    "text.secret_values text.output",
    "bundle": "memory service.carrying",
}


def main(name: str = "", *options: str) -> None:
    if name not in INSTRUMENTED:
        sys.exit(f"{__doc__}\nTargets: {', '.join(INSTRUMENTED)}")
    with atheris.instrument_imports(include=[f"cms.{each}" for each in INSTRUMENTED[name].split()]):
        from benchmarks.fuzz import mutating, world
        from benchmarks.fuzz.targets import TARGETS, seeds_of

        target = TARGETS[name]
        home = Path(tempfile.mkdtemp(prefix="cms-fuzz-")).resolve()  # libFuzzer never returns
        for variable in list(os.environ):
            if variable.startswith(("CMS_", "CLAUDE", "CODEX_", "GEMINI_", "GIT_", "XDG_")):
                del os.environ[variable]
        os.environ["HOME"] = str(home)
        opened = world.built(home)
        built = opened.__enter__()
        (corpus := home / "corpus").mkdir()
        for number, seed in enumerate(seeds_of(name)):
            (corpus / str(number)).write_bytes(seed)
            target.check(built, seed)  # loads, and so instruments, what cms imports late

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        if target.is_json:
            changed = mutating.changed_json(data, seed, atheris.Mutate)
        else:
            changed = mutating.changed_word(data, seed)
        return changed[:most] or atheris.Mutate(data, min(most, len(data) + 40))

    inputs = [] if any(not each.startswith("-") for each in options) else [str(corpus)]
    defaults = [f"-max_len={MAX_INPUT_BYTES}", f"-timeout={SECONDS_FOR_ONE}", "-max_total_time=60"]
    arguments = [sys.argv[0], *defaults, *options, *inputs]
    atheris.Setup(arguments, lambda data: target.check(built, data), custom_mutator=mutate)
    atheris.Fuzz()


main(*sys.argv[1:])
