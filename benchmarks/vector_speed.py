"""What a search by meaning costs among many vectors, beside a bare NumPy dot product over them.

usage: python benchmarks/vector_speed.py [VECTORS]

The store holds made-up commands. Their vectors are those of 150 real texts, by the default model,
with noise added: embedding them all would take half an hour, and change no timing.
"""

import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness import scratch_home

VERBS = "build test lint deploy migrate restart inspect compress upload benchmark".split()
THINGS = """parser cache database invoices thumbnails scheduler certificates logs frontend
            containers backups payments search mailer gateway""".split()
QUERIES = [f"how did we {verb} the {thing} last time" for verb in VERBS for thing in THINGS[:6]]
RUNS_PER_SESSION = 200
NOISE = 0.06  # in each dimension


def write_history(folder: Path, count: int) -> None:
    """Its words are drawn as in a language, a few often and most seldom."""
    folder.mkdir(parents=True)
    chance = random.Random(0)
    for number in range(count):
        rare = " ".join(f"w{int(chance.paretovariate(0.3))}" for _ in range(6))
        common = f"{chance.choice(VERBS)} {chance.choice(THINGS)}" if number % 10 == 0 else "Run"
        arguments = {"command": f"task-{number} {rare}", "description": common}
        use = {"type": "tool_use", "id": f"toolu_{number}", "name": "Bash", "input": arguments}
        session = f"session-{number // RUNS_PER_SESSION}"
        record = {"type": "assistant", "uuid": f"u{number}", "sessionId": session, "cwd": "/srv/x"}
        record |= {"timestamp": "2026-01-05T10:00:00.000Z"}
        with (folder / f"{session}.jsonl").open("a") as file:
            print(json.dumps(record | {"message": {"content": [use]}}), file=file)


def fill_store() -> None:
    import numpy as np

    from cms.search.meaning import embedder, gists, vectors
    from cms.service.meaning import models
    from cms.service.syncing import sync
    from cms.store import database

    sync()
    model, recorded = models.chosen(print)
    real = model.embed([f"{verb} the {thing}" for verb in VERBS for thing in THINGS])
    chance = np.random.default_rng(0)
    with database.opened() as db, database.transaction(db):
        embedder.adopt(db, recorded)
        gists.follow(db)
        for (digest,) in db.execute("SELECT DISTINCT digest FROM gists").fetchall():
            vector = chance.choice(real) + chance.normal(0, NOISE, real.shape[1])
            db.execute("INSERT INTO vectors VALUES (?, ?)", (digest, vectors.packed(vector)))
        db.execute("UPDATE gists SET due = 0")


def measure() -> None:
    from cms.search import fusion, scoring
    from cms.search.kinds import Kind
    from cms.search.meaning import embedder, matrix
    from cms.service.meaning import models
    from cms.service.searching import search
    from cms.store import database

    with database.opened() as db:
        recorded = embedder.current(db)
        assert recorded
        marks = [time.perf_counter()]
        model = models.maker_of(recorded, threads=1)
        marks.append(time.perf_counter())
        held = matrix.matrix(db, len(recorded.probe))
        marks.append(time.perf_counter())
        origins = [n for (n,) in db.execute("SELECT n FROM origins")]
    vector_of = dict(zip(QUERIES, model.embed(QUERIES), strict=True))
    limits = (scoring.MIN_LIKENESS, fusion.CANDIDATES)
    steps: dict[str, Callable[[str], object]] = {
        "bare dot product": lambda query: held.vectors @ vector_of[query],
        "nearest vectors, filtered": lambda query: held.nearest(
            vector_of[query], recorded.chance, [Kind.COMMAND], origins, *limits
        ),
        "embedding the query": lambda query: model.embed([query]),
        "whole search, --exact": lambda query: search(query, exact=True),
        "whole search": search,
    }
    times: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(3):
        for name, step in steps.items():
            for query in QUERIES:
                started = time.perf_counter()
                step(query)
                times[name].append(time.perf_counter() - started)
    print(f"{len(held.vectors):,} vectors. Once in a process:", end=" ")
    print(f"the model {marks[1] - marks[0]:.2f} s, the vectors {marks[2] - marks[1]:.2f} s")
    floor = statistics.median(times["bare dot product"])
    for name, taken in times.items():
        median = statistics.median(taken)
        print(f"{name:<28}{1000 * median:6.1f} ms {median / floor:5.2f}x")
    if sys.platform == "linux":
        import resource

        print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


def main() -> None:
    if step := {"fill": fill_store, "measure": measure}.get("".join(sys.argv[1:])):
        return step()
    with scratch_home() as home:
        write_history(home.projects / "-srv-x", int("".join(sys.argv[1:]) or 100_000))
        for name in ("fill", "measure"):  # apart, so that the peak memory is the search's own
            print(home.run(sys.executable, __file__, name).output.decode(), end="")
    return None


if __name__ == "__main__":
    main()
