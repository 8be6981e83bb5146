"""A long sync gives way to the hook. What that gains is in benchmarks/speed.py."""

import os
import subprocess
import sys

import pytest

from cms import priority
from tests.support import Transcript

SCRIPT = """import os, sys, cms.cli.sync as command
command.LONG_SYNC_BYTES = int(sys.argv[1])
command.sync()
print(os.nice(0))"""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such levels")
@pytest.mark.parametrize("long_from", [1, 1 << 30])
def test_only_a_long_sync_lowers_its_priority(long_from):
    Transcript().prompt("Run the tests").save()
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, str(long_from)], text=True)
    expected = max(os.nice(0), priority.WRITER) if long_from == 1 else os.nice(0)
    assert int(printed.split()[-1]) == expected
