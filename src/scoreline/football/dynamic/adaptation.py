"""Selection of a league's hyperparameters from its earlier results.

The default hyperparameters are adjusted in coarse steps, so that the selection seldom changes: each
change means filtering the league again.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scoreline.football.dynamic.features import LeagueFeatures
from scoreline.football.dynamic.timeline import BREAK_DAYS
from scoreline.football.dynamic.tuning import Tuning, load_default_tunings, scale_team_variation
from scoreline.football.partitions import LeaguePartition, compute_window_sums
from scoreline.utils.arrays import Floats, Ints

# If a larger fraction of appearances follow a break, the schedule is like that of national teams.
SPARSE_SCHEDULE_FRACTION = 0.15
# Added to the appearances for each debut, so that one summer early in the data is not a pattern.
DEBUT_PSEUDO_COUNT = 5
STANDARD_ERROR_MULTIPLES = np.array([[1.0], [2.0]])  # subtracted from each axis's team variance
TEAM_WINDOW_SIZE = 20  # earlier matches of a team that its next match is compared with
LEAGUE_WINDOW_SIZE = 400  # matches in the moving average of goals
PRIOR_GOALS_PER_MATCH, PRIOR_MATCH_COUNT = 2.6, 10
LEVEL_STEP = 0.5  # in log goals
# (clubs or nations, axis): the variance among teams up to which the defaults apply unchanged.
MAX_TEAM_VARIANCES = np.array([[0.065, 0.018], [0.5, 0.08]])
VARIATION_FACTORS = (1.0, 1.8, 2.6, 3.8)  # for each doubling of that variance
COVARIATE_SCALE_BASE = 4.0  # a covariate's scale is rounded to a power of this


class SelectedHyperparameters(NamedTuple):
    tuning: Tuning
    covariate_scales: tuple[float, ...]
    """Each covariate's standard deviation, coarsely rounded. It scales the coefficient's prior."""


def select_hyperparameters(
    features: LeagueFeatures, cutoffs: Ints, fixed_tuning: Tuning | None
) -> tuple[list[SelectedHyperparameters], Ints]:
    """Return the distinct selections, and the index of the selection for each of `cutoffs`.

    Each selection uses only the matches before its cutoff, which is a match index.
    """
    _, covariate_sds = features.compute_covariate_statistics(cutoffs)
    log_sds = np.log2(np.where(covariate_sds > 0, covariate_sds, 1))
    scale_exponents = np.round(log_sds / np.log2(COVARIATE_SCALE_BASE))
    tuning_steps = (
        np.zeros((1, len(cutoffs)))
        if fixed_tuning
        else _compute_tuning_steps(features.partition, cutoffs)
    )
    steps = np.vstack([tuning_steps, scale_exponents])
    is_change = np.diff(steps, prepend=np.nan).any(axis=0)
    distinct_steps, indices = np.unique(steps[:, is_change].T, axis=0, return_inverse=True)
    selections = [
        SelectedHyperparameters(
            fixed_tuning or _build_tuning(*row[: len(tuning_steps)]),
            tuple(COVARIATE_SCALE_BASE**exponent for exponent in row[len(tuning_steps) :]),
        )
        for row in distinct_steps.tolist()
    ]
    return selections, indices.ravel()[is_change.cumsum() - 1]


def _build_tuning(
    is_sparse: float, supremacy_step: float, total_step: float, level_step: float
) -> Tuning:
    tuning = load_default_tunings()["nations" if is_sparse else "clubs"]
    total = replace(tuning.total, level_mean=tuning.total.level_mean + level_step * LEVEL_STEP)
    return replace(
        tuning,
        margin=scale_team_variation(tuning.margin, VARIATION_FACTORS[int(supremacy_step)]),
        total=scale_team_variation(total, VARIATION_FACTORS[int(total_step)]),
    )


def _compute_tuning_steps(partition: LeaguePartition, cutoffs: Ints) -> Floats:
    """Return (argument, cutoff): the arguments of `_build_tuning`."""
    matches, previous = partition.matches, partition.previous_appearance
    day, is_debut = matches.day.repeat(2), previous < 0
    follows_break = ~is_debut & (day - day[previous] > BREAK_DAYS)
    break_counts, appearance_counts = compute_window_sums(
        np.array([1.0 * follows_break, 1.0 + DEBUT_PSEUDO_COUNT * is_debut]), 2 * cutoffs
    )
    is_sparse = break_counts > SPARSE_SCHEDULE_FRACTION * appearance_counts

    variances = _estimate_team_variances(partition, cutoffs)
    variance_ratios = variances / MAX_TEAM_VARIANCES[1 * is_sparse].T
    doubling_counts = np.ceil(np.log2(variance_ratios.clip(min=1)))
    variation_steps = doubling_counts.clip(max=len(VARIATION_FACTORS) - 1)

    goal_sums = compute_window_sums(matches.goals.sum(axis=0), cutoffs)
    mean_goals = (goal_sums + PRIOR_MATCH_COUNT * PRIOR_GOALS_PER_MATCH) / (
        cutoffs + PRIOR_MATCH_COUNT
    )
    level_steps = np.trunc(np.log(mean_goals / PRIOR_GOALS_PER_MATCH) / LEVEL_STEP)
    return np.array([is_sparse, *variation_steps, level_steps])


def _estimate_team_variances(partition: LeaguePartition, cutoffs: Ints) -> Floats:
    """Return (axis, cutoff): a lower confidence bound on the variance among teams.

    That variance is estimated as the covariance of a team's match with its earlier matches.
    """
    home_goals, away_goals = partition.matches.goals
    match_counts = np.arange(1, len(partition) + 1)
    goal_sums = compute_window_sums(home_goals + away_goals, match_counts, LEAGUE_WINDOW_SIZE)
    mean_goals = (goal_sums + 0.1) / match_counts.clip(max=LEAGUE_WINDOW_SIZE)
    supremacy = np.arcsinh((home_goals - away_goals) / mean_goals / 2) * 2
    excess_goals = ((home_goals + away_goals) / mean_goals - 1).clip(max=3)
    values = np.array([np.outer(supremacy, [1, -1]).ravel(), excess_goals.repeat(2)])

    teams = partition.matches.sides.T.ravel()
    order = teams.argsort(kind="stable")
    indices = np.arange(len(order))
    window_sizes = (indices - teams[order].searchsorted(teams[order])).clip(max=TEAM_WINDOW_SIZE)
    sorted_values = values[:, order]
    window_sums, pair_counts = np.empty(values.shape), np.empty(len(order))
    window_sums[:, order] = compute_window_sums(sorted_values, indices) - compute_window_sums(
        sorted_values, indices - window_sizes
    )
    pair_counts[order] = window_sizes
    cross_products = values * window_sums
    standard_errors = np.sqrt(compute_window_sums(cross_products**2, 2 * cutoffs))
    lower_bounds = (
        compute_window_sums(cross_products, 2 * cutoffs)
        - STANDARD_ERROR_MULTIPLES * standard_errors
    )
    return lower_bounds / compute_window_sums(pair_counts, 2 * cutoffs).clip(min=1)
