"""`map_in_threads`."""

import pytest

import scoreline as sl
from scoreline.parallel.threads import map_in_threads
from scoreline.utils.messages import log_warning


@pytest.mark.parametrize("jobs", [None, -1, 0, 1, 3])
def test_values_and_warnings_follow_item_order(jobs, warning_reader):
    def compute_square(value):
        log_warning(str(value))
        return value**2

    assert list(map_in_threads(compute_square, range(4), jobs)) == [0, 1, 4, 9]
    assert warning_reader() == [*"0123"]


def test_invalid_jobs_raises():
    with pytest.raises(sl.ScorelineError, match=r"`jobs` must be .*, got -2"):
        list(map_in_threads(abs, [1], -2))
