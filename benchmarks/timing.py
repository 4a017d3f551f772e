"""Wall-clock timing of Python callables and of subprocesses."""

import subprocess
import sys
import time
from statistics import median

# A child inherits its parent's peak memory, so a minimal launcher process starts it.
LAUNCHER_SOURCE = """
import os, sys, time
start = time.perf_counter()
redirects = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
arguments = [sys.executable, *sys.argv[1:]]
process_id = os.posix_spawn(sys.executable, arguments, os.environ, file_actions=redirects)
_, status, usage = os.wait4(process_id, 0)
print(status, time.perf_counter() - start, usage.ru_maxrss / 1024)
"""


def time_function(function, repeats=5, budget_seconds=float("inf")):
    """Return the median seconds of up to `repeats` calls, stopping after `budget_seconds`."""
    durations = []
    while len(durations) < repeats and sum(durations) < budget_seconds:
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    return median(durations)


def time_interleaved(*functions, repeats=5):
    """Return each function's median seconds. Interleaving spreads machine noise evenly."""
    rounds = [[time_function(function, 1) for function in functions] for _ in range(repeats)]
    return [median(durations) for durations in zip(*rounds, strict=True)]


def time_process(*arguments):
    """Run Python with `arguments`, and return its seconds and its peak memory in MB."""
    arguments = [*map(str, arguments)]
    launcher = [sys.executable, "-S", "-c", LAUNCHER_SOURCE]
    stdout = subprocess.check_output([*launcher, *arguments], text=True)
    status, seconds, peak_megabytes = map(float, stdout.split())
    if status:
        sys.exit(f"The command failed: python {' '.join(arguments)}")
    return seconds, peak_megabytes
