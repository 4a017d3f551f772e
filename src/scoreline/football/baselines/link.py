"""The link from a rating difference to a forecast, fitted to each division's recent matches."""

import numpy as np
import polars as pl

from scoreline.families import get_family
from scoreline.families.family import MAX_RATE
from scoreline.football.partitions import LeaguePartition, compute_division_window_sums
from scoreline.forecast import Forecast, compute_score_grids
from scoreline.inference.graph import group_indices
from scoreline.markets.implied import DEFAULT_RHO
from scoreline.utils.arrays import Bools, Floats, Ints

WINDOW_MATCH_COUNT = 1000  # the latest matches of a division
PRIOR_COEFFICIENTS = np.array([1.0, 0.35, 2.6])[:, None]
"""In goals: for one unit of rating difference, the home advantage, and the mean total."""
PRIOR_PSEUDO_COUNT = 20  # matches
GEOMETRIC_MEAN_RATIO = 0.48  # the geometric mean of the two rates, relative to the mean total


def find_window_start(partition: LeaguePartition, match_count: int) -> int:
    """Return the index of the first match that a link fitted after `match_count` matches uses."""
    return int(
        min(
            rows[max(int(rows.searchsorted(match_count)) - WINDOW_MATCH_COUNT, 0)]
            for rows in group_indices(partition.matches.division)
        )
    )


def estimate_coefficients(
    partition: LeaguePartition, rating_differences: Floats, divisions: Ints, match_counts: Ints
) -> Floats:
    """Return the coefficients (as in PRIOR_COEFFICIENTS, estimate) by ridge regression.

    Each estimate is for one of `divisions`, after one of `match_counts` matches. It regresses goal
    difference on each match's pre-match `rating_differences` and on the home indicator.
    """
    matches = partition.matches
    goal_difference, is_home = matches.goals[0] - matches.goals[1], 1.0 * ~matches.neutral
    terms = [
        rating_differences**2,
        is_home,
        np.ones(len(is_home)),
        rating_differences * goal_difference,
        is_home * goal_difference,
        matches.goals.sum(axis=0),
        rating_differences * is_home,
    ]
    sums = compute_division_window_sums(
        partition, np.array(terms) * matches.weight, divisions, match_counts, WINDOW_MATCH_COUNT
    )
    rating_gram, home_gram, weight_sum = sums[:3] + PRIOR_PSEUDO_COUNT
    rating_moment, home_moment, goal_sum = sums[3:6] + PRIOR_PSEUDO_COUNT * PRIOR_COEFFICIENTS
    cross_gram = sums[6]
    determinant = rating_gram * home_gram - cross_gram**2
    return np.array(
        [
            (home_gram * rating_moment - cross_gram * home_moment) / determinant,
            (rating_gram * home_moment - cross_gram * rating_moment) / determinant,
            goal_sum / weight_sum,
        ]
    )


def compute_rates(rating_differences: Floats, is_neutral: Bools, coefficients: Floats) -> Floats:
    """Return goal rates (side, match) with the expected difference and the division's product."""
    rating_effect, home_advantage, mean_total = coefficients
    goal_difference = rating_effect * rating_differences + home_advantage * ~is_neutral
    supremacy = np.arcsinh(goal_difference / mean_total)
    return (GEOMETRIC_MEAN_RATIO * mean_total * np.exp([supremacy, -supremacy])).clip(max=MAX_RATE)


def build_forecast(fixtures: pl.DataFrame, rates: Floats) -> Forecast:
    """Return the Dixon-Coles forecast with `rates` (side, fixture) and the default `rho`."""
    rho = np.full((1, 1, 1, 1), DEFAULT_RHO)
    return Forecast.from_batches(
        fixtures, compute_score_grids(get_family("dixon-coles"), rates[:, :, None, None], rho)[0]
    )
