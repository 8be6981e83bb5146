"""Run a real client where it can reach nothing but the mock model: a new network namespace."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from tests.agents import mock_model

PORT = 8642  # always free, as the namespace is new
MODEL_URL = f"http://127.0.0.1:{PORT}"
CLIENT_SECONDS = 180


def run_client(command, cwd, environment, turns):
    """The requests that the model got. The client has only the given environment."""
    job = {"command": command, "cwd": cwd, "env": environment, "turns": turns}
    inside = ["sh", "-c", 'ip link set lo up && exec "$0" -m "$1"', sys.executable, __name__]
    done = subprocess.run(
        ["unshare", "--map-root-user", "--net", *inside],
        input=json.dumps(job, default=str),
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[2],
        env={"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"},
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _inside():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    job = json.load(sys.stdin)
    requests = mock_model.serve(PORT, job["turns"])
    subprocess.run(
        job["command"],
        cwd=job["cwd"],
        env=job["env"],
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        timeout=CLIENT_SECONDS,
        check=True,
    )
    json.dump(requests, sys.stdout)


if __name__ == "__main__":
    _inside()
