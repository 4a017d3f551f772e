"""Proper scoring rules for each match. Lower is better, and logarithms are natural.

`forecast` and `market` are probabilities (match, outcome), and `outcome` indexes the last axis.
"""

import numpy as np

from scoreline.utils.arrays import Floats, Ints


def compute_outcome_index(home_goals: Ints, away_goals: Ints) -> Ints:
    """Return 0 for a home win, 1 for a draw and 2 for an away win."""
    return 1 - np.sign(home_goals - away_goals)


def compute_log_loss(forecast: Floats, outcome: Ints) -> Floats:
    """Return the negative log probability of `outcome`, which is infinite if it is zero."""
    with np.errstate(divide="ignore"):
        return -np.log(forecast[np.arange(len(outcome)), outcome])


def compute_rps(forecast: Floats, outcome: Ints) -> Floats:
    """Return the ranked probability score, divided by the number of outcomes minus one."""
    cumulative_errors = _compute_errors(forecast, outcome).cumsum(axis=1)[:, :-1]
    return (cumulative_errors**2).mean(axis=1)


def compute_brier_score(forecast: Floats, outcome: Ints) -> Floats:
    """Return the squared errors, summed over the outcomes."""
    return (_compute_errors(forecast, outcome) ** 2).sum(axis=1)


def compute_kl_divergence(market: Floats, forecast: Floats) -> Floats:
    """Return KL(market || forecast): the expected excess log loss if the market is right."""
    with np.errstate(divide="ignore"):
        return (market * np.log(market / forecast)).sum(axis=1)


def _compute_errors(forecast: Floats, outcome: Ints) -> Floats:
    return forecast - (outcome[:, None] == np.arange(forecast.shape[1]))
