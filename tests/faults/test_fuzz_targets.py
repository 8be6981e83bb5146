"""Each fuzz target holds on its seeds, among which is every input that once broke one."""

import os

import pytest

from benchmarks.fuzz import world
from benchmarks.fuzz.targets import TARGETS, seeds_of

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the seeds are for a POSIX system")


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds_on_its_seeds(name, home):
    seeds = seeds_of(name)
    assert seeds
    with world.built(home.resolve()) as built:
        for seed in seeds:
            print(seed[:300])  # the last is the one that failed
            TARGETS[name].check(built, seed)
