import subprocess
import sys

from tests.agents.test_codex import install
from tests.support import ROOT


def test_an_independent_count_agrees_with_the_store(home):
    install("0.47", "0.98-polls", "0.144-code-mode", "0.177")
    command = [sys.executable, ROOT / "benchmarks" / "agent_calls.py", home / ".codex"]
    printed = subprocess.check_output(command, text=True)
    assert "34 of 34 calls stored once, 24 of 24 exit codes agree" in printed
