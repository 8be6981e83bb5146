"""Run cms's programs under a cap on memory and on processor time. POSIX only."""

import os
import resource
import subprocess
import tempfile
from typing import NamedTuple

from tests.support import SCRIPTS

MEMORY_BYTES = 1 << 30  # of address space
# Far more than linear work takes, and far less than quadratic work.
CPU_SECONDS = int(os.environ.get("CPU_SECONDS", 60))


class Ended(NamedTuple):
    code: int  # negative if a cap killed it
    out: str
    error: str
    seconds: float
    megabytes: int


def capped(program, *arguments, stdin=b"", cwd=None):
    def set_caps():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    # Each thread's arena of glibc would count as 64 MB of address space.
    environment = os.environ | {"CMS_BUDGET_MS": "60000", "MALLOC_ARENA_MAX": "1"}
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as error,
    ):
        given.write(stdin)
        given.seek(0)
        process = subprocess.Popen(
            [SCRIPTS / program, *map(str, arguments)],
            stdin=given,
            stdout=out,
            stderr=error,
            cwd=cwd,
            env=environment,
            preexec_fn=set_caps,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        error.seek(0)
        printed = (file.read().decode(errors="replace") for file in (out, error))
        seconds = usage.ru_utime + usage.ru_stime
        return Ended(process.returncode, *printed, seconds, usage.ru_maxrss >> 10)
