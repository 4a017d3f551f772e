"""Moment matching: the Dixon-Coles parameters at which given payoffs have given means.

A *payoff* is a function of the score, tabulated as an expression in `HOME_GOALS` and `AWAY_GOALS`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from scoreline.families.poisson import compute_poisson_pmf
from scoreline.utils.arrays import Floats

GRID_SIZE = 16  # goal counts per side. The last one holds the tail mass
MAX_SOLVED_RATE = GRID_SIZE // 2
HOME_GOALS, AWAY_GOALS = np.indices((GRID_SIZE + 1, GRID_SIZE + 1))
BATCH_SIZE = 1024  # matches, so that the working set fits in the CPU cache
MAX_ITERATIONS = 30
STEP_TOLERANCE = 1e-3  # of the last Newton step. The remaining error is about its square


def solve_rho(rates: Floats, draw_probability: Floats) -> Floats:
    """Return the rho at which `rates` (side, match) give `draw_probability`."""
    draw_pmf = compute_poisson_pmf(rates, GRID_SIZE).prod(axis=1)  # of 0-0, 1-1 and so on
    return np.asarray((draw_pmf.sum(axis=0) - draw_probability) / (2 * draw_pmf[1]))


def solve_rates(payoffs: Sequence[ArrayLike], targets: Floats, rho: Floats | float = 0.0) -> Floats:
    """Return the rates (side, match) at which two `payoffs` have the means `targets`.

    `targets` is (payoff, match). With four payoffs, they are the ratios of the means of the first
    two to those of the last two. A rate is NaN if there is no solution below `MAX_SOLVED_RATE`.
    """
    tables = np.array(payoffs, dtype=float)
    # The derivative of a Poisson expectation in the rate is the expected forward difference.
    values = tables[:, :-1, :-1]
    differences = np.stack([values, tables[:, 1:, :-1] - values, tables[:, :-1, 1:] - values])
    differences = differences.reshape(-1, GRID_SIZE)
    low_score_contrast = tables[:, 0, 1] + tables[:, 1, 0] - tables[:, 0, 0] - tables[:, 1, 1]
    rho_terms = low_score_contrast[:, None] * np.broadcast_to(rho, targets.shape[1])
    rates = np.empty(targets.shape)
    for start in range(0, targets.shape[1], BATCH_SIZE):
        batch = slice(start, start + BATCH_SIZE)
        with np.errstate(all="ignore"):
            rates[:, batch] = _solve_batch(differences, rho_terms[:, batch], targets[:, batch])
    return rates


def _solve_batch(differences: Floats, rho_terms: Floats, targets: Floats) -> Floats:
    """Run Newton's method on the log rates.

    Each match converges separately, so its result does not depend on the rest of the batch.
    """
    payoff_count = len(rho_terms)
    rates = 1.3 * np.exp(np.outer([0.8, -0.8], targets[0]))
    unsolved = np.arange(targets.shape[1])
    for _ in range(MAX_ITERATIONS):
        current_rates, current_targets = rates[:, unsolved], targets[:, unsolved]
        pmf = compute_poisson_pmf(current_rates, GRID_SIZE)
        pmf[-1] += 1 - pmf.sum(axis=0)
        means_given_home = (differences @ pmf[:, 1]).reshape(3, payoff_count, GRID_SIZE, -1)
        # (mean or derivative in a log rate, payoff, match)
        moments = np.einsum("fpgm,gm->fpm", means_given_home, pmf[:, 0])
        correction = rho_terms[:, unsolved] * pmf[1, 0] * pmf[1, 1]
        moments[0] += correction
        side_rates = current_rates[:, None]
        moments[1:] = moments[1:] * side_rates + correction * (1 - side_rates)
        if payoff_count > 2:
            moments = moments[:, :2] - current_targets * moments[:, 2:]
            current_targets = 0 * current_targets
        step = _solve_two_by_two(moments[1], moments[2], current_targets - moments[0])
        step_length = np.abs(step).max(axis=0)
        rates[:, unsolved] = current_rates * np.exp(step / np.maximum(1, 2 * step_length))
        unsolved = unsolved[step_length > STEP_TOLERANCE]
        if not unsolved.size:
            break
    rates[:, unsolved] = np.nan
    return np.where(rates.max(axis=0) < MAX_SOLVED_RATE, rates, np.nan)


def _solve_two_by_two(first_column: Floats, second_column: Floats, right_side: Floats) -> Floats:
    """Apply Cramer's rule to each match. Every argument is (2, match)."""
    determinant = first_column[0] * second_column[1] - second_column[0] * first_column[1]
    numerators = [
        second_column[1] * right_side[0] - second_column[0] * right_side[1],
        first_column[0] * right_side[1] - first_column[1] * right_side[0],
    ]
    return np.array(numerators) / determinant
