"""Modes and highest-density intervals of posterior draws."""

import numpy as np

from scoreline.utils.arrays import Floats

BIN_COUNT = 512


def compute_hdi(sorted_draws: Floats, mass: float) -> tuple[Floats, Floats]:
    """Return the shortest interval that holds `mass` of `sorted_draws` (quantity, draw)."""
    span = int(mass * sorted_draws.shape[1])
    starts = (sorted_draws[:, span:] - sorted_draws[:, :-span]).argmin(axis=1)
    rows = np.arange(len(sorted_draws))
    return sorted_draws[rows, starts], sorted_draws[rows, starts + span]


def estimate_mode(draws: Floats) -> float:
    """Return the mode of a Gaussian kernel density estimate of one quantity's `draws`.

    The estimate is reflected at its boundaries, so that the mode can lie on one.
    """
    minimum, lower_quartile, upper_quartile, maximum = np.quantile(
        draws, [0.001, 0.25, 0.75, 0.999]
    )
    if lower_quartile == upper_quartile:
        return float(lower_quartile)
    counts, bin_edges = np.histogram(draws, BIN_COUNT, (minimum, maximum))
    # A mode is a root of the density's derivative, whose optimal bandwidth scales as n^(-1/7).
    robust_sd, bin_width = (upper_quartile - lower_quartile) / 1.349, bin_edges[1] - bin_edges[0]
    bandwidth = robust_sd * len(draws) ** (-1 / 7) / bin_width
    kernel = np.exp(-((np.arange(-BIN_COUNT, BIN_COUNT + 1) / bandwidth) ** 2) / 2)
    mode_index = np.convolve(np.pad(counts, BIN_COUNT, "symmetric"), kernel, "valid").argmax()
    return float(bin_edges[mode_index : mode_index + 2].mean())
