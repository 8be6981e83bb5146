"""Each target, and its seeds: the fixtures, and all that was ever found, in fixtures/fuzz/."""

import json
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.fuzz import bundles, commands, readers, texts
from benchmarks.fuzz.world import FIXTURES, World

STRETCH_LINES = 5


class Target(NamedTuple):
    check: Callable[[World, bytes], None]
    files: str = ""  # a glob in fixtures/, each a seed
    is_json: bool = False


TARGETS = {
    "claude": Target(readers.claude, "sessions/**/*.jsonl", is_json=True),
    "codex": Target(readers.codex, "codex/**/*.jsonl", is_json=True),
    "gemini": Target(readers.gemini, is_json=True),
    "shell": Target(commands.judging),
    "guard": Target(commands.guard),
    "query": Target(texts.query),
    "claims": Target(texts.claims),
    "redaction": Target(texts.redaction, "code/*"),
    "bundle": Target(bundles.bundles, "formats/bundle-*.json", is_json=True),
}


def seeds_of(name: str) -> list[bytes]:
    """A file named `*.seeds` holds many: a JSON string on each line."""
    files = [*FIXTURES.glob(f"fuzz/{name}/*"), *FIXTURES.glob(TARGETS[name].files or "none")]
    seeds = []
    for file in sorted(files):
        data = file.read_bytes()
        lines = data.splitlines(keepends=True)
        if file.suffix == ".seeds":
            seeds += [json.loads(line).encode() for line in lines]
        elif file.suffix == ".jsonl":  # short inputs run faster; the first line is a header
            starts = range(1, max(len(lines), 2), STRETCH_LINES - 1)
            seeds += [b"".join([lines[0], *lines[at : at + STRETCH_LINES]]) for at in starts]
        else:
            seeds.append(data)
    return seeds
