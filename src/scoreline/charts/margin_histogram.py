"""An AFL margin distribution in bins one goal wide, for a chart or the report."""

import numpy as np
import polars as pl

from scoreline.afl.forecast import MARGINS
from scoreline.utils.arrays import Floats

BIN_WIDTH = 6  # points
MIN_EXTENT = 120  # points on each side of zero
MAX_TAIL_PROBABILITY = 0.005  # omitted on each side


def build_margin_histogram(probabilities: Floats) -> pl.DataFrame:
    """Return each bin's `low`, `high` and `probability`, from `probabilities` of MARGINS.

    The two bins next to zero hold wins by 1 to 6 points. Draws are in no bin.
    """
    away_wins, home_wins = probabilities[MARGINS < 0][::-1], probabilities[MARGINS > 0]
    bins = np.array([away_wins, home_wins]).reshape(2, -1, BIN_WIDTH).sum(axis=2)
    tail_probabilities = bins[:, ::-1].cumsum(axis=1)[:, ::-1]
    away_bin_count, home_bin_count = np.maximum(
        MIN_EXTENT // BIN_WIDTH, (tail_probabilities > MAX_TAIL_PROBABILITY).sum(axis=1)
    )
    low = BIN_WIDTH * np.arange(-away_bin_count, home_bin_count)
    heights = np.append(bins[0, :away_bin_count][::-1], bins[1, :home_bin_count])
    return pl.DataFrame({"low": low, "high": low + BIN_WIDTH, "probability": heights})
