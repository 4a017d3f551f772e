import os
import time

import pytest

BARRIER_TIMEOUT_SECONDS = 60


@pytest.fixture
def process_barrier(tmp_path):
    """A picklable identity function that blocks until two processes have called it.

    Each process leaves a file named by its pid in `tmp_path`.
    """

    def wait_for_two_processes(value=None):
        (tmp_path / str(os.getpid())).touch()
        deadline = time.monotonic() + BARRIER_TIMEOUT_SECONDS
        while len(list(tmp_path.iterdir())) < 2:
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(0.02)
        return value

    return wait_for_two_processes


@pytest.fixture
def warning_reader(caplog):
    """A function that returns the messages that Scoreline has logged."""
    return lambda: [message for name, _, message in caplog.record_tuples if name == "scoreline"]
