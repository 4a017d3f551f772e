"""Bootstrap confidence intervals for means over matches."""

import numpy as np

from scoreline.utils.arrays import Floats, Ints

RESAMPLE_COUNT = 2000
MIN_WEEK_COUNT = 8


def compute_bootstrap_interval(
    values: Floats, days: Ints, level: float = 0.95, *, denominators: Floats | None = None
) -> Floats:
    """Return the interval (lower or upper, ...) for the means of `values` (..., match).

    With `denominators` (match), it is for the ratio of sums. It is NaN if `days` cover fewer than
    `MIN_WEEK_COUNT` weeks.

    A model's errors about a team persist for weeks, so this is the circular block bootstrap on
    weekly sums. The block length is the cube root of the number of weeks.
    """
    weeks, week_indices = np.unique((days + 3) // 7, return_inverse=True)
    week_count = len(weeks)
    if week_count < MIN_WEEK_COUNT:
        return np.full((2, *values.shape[:-1]), np.nan)
    block_length = round(week_count ** (1 / 3))
    if denominators is None:
        denominators = np.ones(len(days))
    rows = (*values.reshape(-1, len(days)), denominators)
    weekly_sums = np.array([np.bincount(week_indices, row) for row in rows])
    lagged_sums = (np.roll(weekly_sums, -lag, axis=1) for lag in range(1, block_length))
    block_sums = sum(lagged_sums, weekly_sums)
    block_indices = np.random.default_rng(0).integers(
        week_count, size=(week_count // block_length, RESAMPLE_COUNT)
    )
    *value_sums, denominator_sums = (row[block_indices].sum(axis=0) for row in block_sums)
    levels = [(1 - level) / 2, (1 + level) / 2]
    with np.errstate(invalid="ignore"):  # an outcome with zero probability has an infinite loss
        bounds = np.quantile(value_sums / denominator_sums, levels, axis=1)
    return bounds.reshape(2, *values.shape[:-1])
