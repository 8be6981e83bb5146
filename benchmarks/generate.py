"""Write a made-up Claude Code history, for those who have no real one to measure on.

The same seed and size give the same bytes. The mix of records and tools and the sizes of files
follow a real corpus; the words mean nothing, so it can show what cms costs but not how right it is.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from made_up.project import Project
from made_up.session import Session
from made_up.stacks import STACKS
from made_up.transcript import Transcript, new_uuid
from made_up.words import SUBJECTS, phrase, skewed

PROJECT_SHARES = (40, 26, 19, 6, 2, 1.5, 1, 1, 0.5, 0.5, 0.5, 0.5, 0.3, 0.3, 0.3, 0.2, 0.2, 0.2)
FIRST_DAY = datetime(2025, 1, 6, tzinfo=UTC).timestamp()
SPAN_SECONDS = 180 * 24 * 3600
MAX_SESSION_BYTES = 4_000_000
MIN_SESSIONS = 12  # even in a small history, as an instinct needs several
UNUSED_SESSION_SHARE = 0.2  # opened, and closed without a prompt


def session_files(project: Project, chance: Random, at: float, size: int) -> dict[str, bytearray]:
    """A session of at least `size` bytes and its subagents, by path in the project's folder."""
    branch = chance.choice(("main", f"feature/{chance.choice(SUBJECTS)}"))
    log = Transcript(chance, new_uuid(chance), project.cwd, at, branch)
    session = Session(project, log)
    log.progress(new_uuid(chance), "hook_progress", hookEvent="SessionStart", command="callback")
    while len(log.data) < size:
        session.turn()
    if size and chance.random() < 0.3:
        log.title(phrase(chance, 6))
    return {f"{log.session}.jsonl": log.data} | {
        f"{log.session}/subagents/agent-{each.agent}.jsonl": each.data for each in session.subagents
    }


def history(size: int, seed: int) -> Iterator[tuple[Path, bytearray]]:
    chance = Random(seed)
    names = chance.sample(SUBJECTS, len(PROJECT_SHARES))
    projects: dict[int, Project] = {}
    written: Counter[int] = Counter()
    while (total := written.total()) < size:
        # The project that is furthest behind its share.
        n = max(range(len(names)), key=lambda n: total * PROJECT_SHARES[n] / 100 - written[n])
        if n not in projects:
            projects[n] = Project(f"/srv/made-up/{names[n]}", STACKS[n % len(STACKS)], chance)
        limit = min(MAX_SESSION_BYTES, size // MIN_SESSIONS, size - total)
        wanted = min(skewed(chance, 300_000, 800_000), limit)
        if chance.random() < UNUSED_SESSION_SHARE:
            wanted = 0
        at = FIRST_DAY + SPAN_SECONDS * total / size
        for name, data in session_files(projects[n], chance, at, wanted).items():
            written[n] += len(data)
            yield Path(projects[n].cwd.replace("/", "-"), name), data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, help="a folder that is new or empty")
    parser.add_argument("--mb", type=float, default=230, help="its size (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not 0.1 <= options.mb < float("inf"):
        parser.error("--mb must be 0.1 or more")
    folder = options.projects
    # Made-up sessions among real ones would be mined as if they had happened.
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        parser.error(f"{folder} is not an empty folder")
    sizes = []
    for name, data in history(round(options.mb * 1e6), options.seed):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        sizes.append((folder / name).write_bytes(data))
    print(f"Wrote {sum(sizes) / 1e6:.1f} MB in {len(sizes):,} files to {folder}")


if __name__ == "__main__":
    main()
