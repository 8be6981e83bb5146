"""Time the hook on every event, as whole processes, beside a start floor in the same run.

usage: python benchmarks/hook_events.py PROJECTS [MEMORIES]

The events are made from the busiest project's own prompts, edits and failures. That project is
laid out on disk from what its sessions show, with guard rules and with a tenth of its files gone,
so that claims are checked and calls guarded. With MEMORIES, the project gets that many stated
ones, made from sentences of its replies, and `cms remember` is timed too. Run it with the Python
that cms is installed in.
"""

import json
import random
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import CMS, HOOK, Home, living_in_a_scratch_home, percentile

SAMPLES = 60


def lay_out(db: sqlite3.Connection, project: int, tree: Path) -> None:
    from cms.code.claims.claim import RUNNABLE, unpack
    from cms.service.code.code_overview import index

    files, scripts = {}, set()
    for listed, claims in db.execute(
        "SELECT files, claims FROM hints WHERE project = ?", (project,)
    ):
        files |= {line.partition(" ")[2]: "" for line in listed.splitlines()}
        for claim in unpack(claims):
            if claim.predicate == RUNNABLE:
                scripts.add(claim.subject)
            elif "." in claim.path.rpartition("/")[2][1:]:
                files[claim.path] = f"func {claim.subject}() {{}}\n"
    files = {path: text for n, (path, text) in enumerate(sorted(files.items())) if n % 10}
    files["Makefile"] = "".join(f"{name}:\n" for name in scripts if ":" not in name)
    files["mise.toml"] = "".join(f'[tasks."{name}"]\n' for name in scripts)
    files["package.json"] = json.dumps({"scripts": dict.fromkeys(scripts, "true")})
    for path, text in (files | {"secrets/key.txt": "hunter2"}).items():
        if not path.startswith(("/", "..", "~")):
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            (tree / path).write_text(text)
    subprocess.run(["git", "init", "--quiet", str(tree)], check=True)
    db.execute("INSERT INTO project_aliases VALUES (?, 'checkout', ?)", (str(tree), project))
    index(project=str(tree))
    for kind, path in (("protect", "Makefile"), ("protect", "*.sql"), ("exclude", "secrets")):
        command = [CMS, "guard", kind, path, "--reason", "A benchmark"]
        subprocess.run(command, cwd=tree, check=True, capture_output=True)


def state_memories(db: sqlite3.Connection, project: int, tree: Path, count: int) -> list[str]:
    """Of every kind, a fifth of them anchored. The result is further texts of the same sort."""
    from cms.memory import records, stating
    from cms.service.memory.access import acting, writing

    replies = db.execute("SELECT unpacked(text) FROM observations WHERE kind = 'reply'")
    parts = (part for (text,) in replies for part in text.replace(". ", "\n").splitlines())
    sentences = sorted({part for part in parts if 40 < len(part) < 300 and part[0].isalpha()})
    files = sorted(str(path.relative_to(tree)) for path in tree.rglob("*.*") if path.is_file())
    chance = random.Random(0)
    chance.shuffle(sentences)
    with writing(db):
        for n in range(count):
            text = f"{sentences[n % len(sentences)]} ({n})"
            memory = stating.draft(acting(), project, chance.choice(records.KINDS), text)
            memory.salience, memory.path = chance.randint(1, 5), chance.choice(files) * (n % 5 == 0)
            stating.state(db, memory, acting())
    return sentences[-SAMPLES:]


def report(home: Home, name: str, runs: list[tuple[list[str], dict[str, object]]]) -> None:
    pairs = [(home.start_floor(), home.run(*command, given=event)) for command, event in runs]
    floor = percentile((seconds for seconds, _ in pairs), 50)
    p50, p95 = (percentile((ran.seconds / floor for _, ran in pairs), n) for n in (50, 95))
    answered = sum(bool(ran.output) for _, ran in pairs) / len(pairs)
    print(f"{name:<22}{p50:>5.2f}x{p95:>5.2f}x  {answered:.0%}")


def events(db: sqlite3.Connection, project: int, cwd: str) -> dict[str, list[dict[str, object]]]:
    def sample(query: str) -> list[sqlite3.Row]:
        rows = db.execute(f"{query} AND project = ?", (project,)).fetchall()
        return random.Random(0).choices(rows, k=SAMPLES)

    def shell(row: sqlite3.Row) -> dict[str, object]:
        call = {"tool_name": "Bash", "tool_input": {"command": row[0]}}
        return call | {"error": row[1], "tool_response": {"stdout": row[1]}}

    runs = "SELECT command, unpacked(output) FROM runs WHERE outcome"
    placed = "JOIN origins ON origins.n = origin WHERE"
    prompts = sample(f"SELECT unpacked(text) FROM observations {placed} kind = 'prompt'")
    edits = [
        {"tool_name": "Edit", "tool_input": {"file_path": f"{cwd}/{path}"}}
        for (path,) in sample(f"SELECT target FROM calls {placed} action = 'edit'")
    ]
    fields = {
        "SessionStart": [{"source": "startup"}] * SAMPLES,
        "SessionStart compact": [{"source": "compact"}] * SAMPLES,
        "SubagentStart": [{"agent_id": "a"}] * SAMPLES,
        "UserPromptSubmit": [{"prompt": text} for (text,) in prompts],
        "PreToolUse shell": list(map(shell, sample(f"{runs} = 'passed'"))),
        "PreToolUse dead ends": list(map(shell, sample(f"{runs} = 'passed'"))),
        "PreToolUse edit": edits,
        "PostToolUse shell": list(map(shell, sample(f"{runs} = 'passed'"))),
        "PostToolUse edit": edits,
        "PostToolUse read": [each | {"tool_name": "Read"} for each in edits],
        "PostToolUseFailure": list(map(shell, sample(f"{runs} = 'failed'"))),
        "Stop": [{}] * SAMPLES,
    }
    return {
        name: [
            each | {"hook_event_name": name.split()[0], "cwd": cwd, "session_id": f"{name}{n}"}
            for n, each in enumerate(found)
        ]
        for name, found in fields.items()
    }


def main() -> None:
    projects = Path(sys.argv[1]).resolve()
    with living_in_a_scratch_home() as home, tempfile.TemporaryDirectory() as work:
        home.link_history(projects)
        from cms.service.syncing import exclusive, sync
        from cms.store import database, lock

        sync()
        with database.opened() as db:
            busiest = "SELECT project FROM runs GROUP BY project ORDER BY count(*) DESC"
            project, tree = db.execute(busiest).fetchone()[0], Path(work).resolve()
            lay_out(db, project, tree)
            count = int(sys.argv[2]) if sys.argv[2:] else 0
            fresh = state_memories(db, project, tree, count)
            stated = {
                "remember": [[text] for text in fresh],
                "remember a constraint": [
                    [f"Never say: {text}", "-k", "constraint"] for text in fresh
                ],
                "remember a claim": [[f"Target {n} is in `./Makefile`"] for n in range(SAMPLES)],
            }
            chosen = events(db, project, str(tree))
        hook = [HOOK]
        print(f"{'event':<22}{'p50':>6}{'p95':>6}  answered")
        with exclusive():  # so that no event starts a sync beside the timing
            for name, found in chosen.items():
                settings = "[inject]\ndeny_dead_ends = true" * ("dead" in name)
                (home.store / "config.toml").write_text(settings)
                report(home, name, [(hook, event) for event in found])
            lock.take_request()
        remember = [CMS, "remember", "-p", str(tree)]
        for name, texts in stated.items() if count else ():
            report(home, name, [([*remember, *words], {}) for words in texts])


if __name__ == "__main__":
    main()
