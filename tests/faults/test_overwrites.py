"""Random bytes of the database are overwritten: a command answers, or says that it is damaged.

OVERWRITES=300 is the long run. A store has random ids, so one that fails is kept as seed-N.db.
"""

import os
import random
import shutil
from pathlib import Path

import pytest

from cms import paths
from tests.faults import killing, small_store
from tests.support import Transcript, column, hook, wait_for_sync

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

ROUNDS = int(os.environ.get("OVERWRITES", "4"))
FIRST_SEED = int(os.environ.get("OVERWRITES_SEED", "0"))


def overwritten(data, seed):
    """A small database is mostly empty, and much of the rest is its schema, which gets a fifth."""
    dice, data = random.Random(seed), bytearray(data)
    size, in_schema = int.from_bytes(data[16:18]), seed % 5 == 4
    pages = [
        at for at in range(0, len(data), size) if (b"CREATE " in data[at : at + size]) == in_schema
    ]
    places = [at for page in pages for at in range(page, page + size - 8) if data[at]]
    places = [at for at in places if at not in range(60, 64)]  # the format: see test_formats.py
    for at in dice.sample(places, 1 if in_schema else dice.choice((3, 10, 30))):
        for place in range(at, at + dice.choice((1, 1, 1, 2, 8))):
            data[place] = dice.randrange(dice.choice((10, 128, 128, 256)))  # 0 to 9 are types
    return data


def test_a_command_answers_or_names_the_damage_and_the_hook_is_quiet(home, tmp_path):
    shop = small_store.build(home)
    wait_for_sync()
    commands = [
        ["search", "the", "order", "totals"],
        ["search", "alembic", "-t", "session"],
        ["status"],
        ["history"],
        ["show", "day-1"],
        ["show", column("SELECT id FROM calls")[3]],
        ["show", small_store.instinct("Decimal")],
        ["instincts"],
        ["memories"],
        ["sync"],
        ["doctor"],
    ]
    Transcript("new", shop).prompt("Migrate").run("alembic upgrade head", "Running").save()
    saved = shutil.copytree(paths.data_folder(), tmp_path / "saved")
    store, faults, named = Path(paths.database()), [], 0
    with killing.runner() as run:
        for seed in range(FIRST_SEED, FIRST_SEED + ROUNDS):
            shutil.rmtree(paths.data_folder())
            shutil.copytree(saved, paths.data_folder())
            store.write_bytes(overwritten(store.read_bytes(), seed))
            shutil.copy(store, kept := tmp_path / f"seed-{seed}.db")
            before = len(faults)
            for command in commands:
                code, output, _ = run(*command)
                is_named = "damaged" in output and "doctor --repair" in output
                named += is_named
                # Nothing is installed here, and the bytes of an id may be among those changed.
                is_other = command == ["doctor"] or "Nothing has the id" in output
                if code and not (code == 1 and (is_named or is_other)):
                    faults.append(f"seed {seed}, {command[0]}: {output[-500:]}")
            # It checks that the hook exits 0, with nothing on stderr.
            hook("UserPromptSubmit", prompt="Are totals rounded last?", cwd=shop)
            repaired, checked = run("doctor", "--repair"), run("integrity")
            if repaired.code > 1 or checked.code:
                faults.append(f"seed {seed}, repair: {repaired.output[-900:]}{checked.output}")
            if len(faults) == before:
                kept.unlink()
    print(f"{ROUNDS * len(commands)} commands, of which {named} named the damage")
    assert named
    assert not faults, "\n".join(faults)
