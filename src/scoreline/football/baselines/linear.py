"""Ratings that solve a linear system over the latest year of results."""

import numpy as np
lazy from scipy.linalg import lapack

from scoreline.football.partitions import LeaguePartition
from scoreline.utils.arrays import Floats

WINDOW_DAYS = 365  # counted back from the last result


def compute_least_squares_ratings(
    partition: LeaguePartition, targets: Floats, ridge_penalty: float, first_match: int
) -> tuple[Floats, Floats]:
    """Solve rating[home] - rating[away] = target by ridge regression.

    Return the pre-match rating difference of each match from index `first_match`, and the final
    ratings (1, team).
    """
    differences = np.zeros(len(partition))
    day_starts = np.unique(partition.earlier_match_counts[first_match:])
    for start, stop in zip(day_starts, [*day_starts[1:], len(partition)], strict=False):
        ratings = _solve_ratings(partition, targets, ridge_penalty, int(start))
        home_ratings, away_ratings = ratings[partition.matches.sides[:, start:stop]]
        differences[start:stop] = home_ratings - away_ratings
    return differences, _solve_ratings(partition, targets, ridge_penalty, len(partition))[None]


def _solve_ratings(
    partition: LeaguePartition, targets: Floats, ridge_penalty: float, match_count: int
) -> Floats:
    """Return the ratings after `match_count` matches. A team with none in the window has zero."""
    matches, ratings = partition.matches, np.zeros(len(partition.teams))
    if not match_count:
        return ratings
    window_start = matches.day.searchsorted(matches.day[match_count - 1] - WINDOW_DAYS, "right")
    window = slice(window_start, match_count)
    is_active = np.bincount(matches.sides[:, window].ravel(), minlength=len(ratings)) > 0
    home, away = (is_active.cumsum() - 1)[matches.sides[:, window]]
    team_count, weights = np.count_nonzero(is_active), matches.weight[window]
    flat_pair_weights = np.bincount(home * team_count + away, weights, team_count**2)
    pair_weights = flat_pair_weights.reshape(team_count, team_count)
    diagonal = pair_weights.sum(axis=0) + pair_weights.sum(axis=1) + ridge_penalty
    gram_matrix = np.diag(diagonal) - pair_weights - pair_weights.T
    weighted_targets = weights * targets[window]
    home_sums, away_sums = (
        np.bincount(side, weighted_targets, team_count) for side in (home, away)
    )
    ratings[is_active] = lapack.dposv(gram_matrix, (home_sums - away_sums)[:, None])[1][:, 0]
    return ratings
