"""Runs a job in a process of its own, so that its CPU time and peak memory are its alone."""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# A child starts with its parent's peak memory, so a small process stands between this one and the job.
_METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Cost(NamedTuple):
    cpu_s: float
    peak_mb: float
    """Resident, of the largest process."""


def command(program, *words, statuses=(0,)):
    words = [Path(sys.executable).with_name(program), *map(str, words)]
    done = subprocess.run([sys.executable, "-c", _METER, *words], capture_output=True, text=True, check=True)
    status, cpu_s, peak_kb = done.stdout.split()
    assert int(status) in statuses, done.stderr[-2000:]
    return Cost(float(cpu_s), int(peak_kb) / 1000)


def python(function, *arguments):
    """The arguments are numbers or text."""
    return command(
        "python", "-c", f"import {function.__module__} as job; job.{function.__name__}(*{arguments!r})"
    )


def peak_mb(process):
    """Of one that is still running."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1000
