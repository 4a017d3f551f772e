"""Leave-one-out cross-validation by Pareto-smoothed importance sampling (PSIS-LOO).

The method is that of Vehtari, Gelman and Gabry (2017).
"""

import numpy as np
from scipy.special import logsumexp, softmax

from scoreline.utils.arrays import Floats

MAX_RELIABLE_PARETO_K = 0.7


def compute_psis_loo(log_likelihood: Floats) -> tuple[Floats, Floats]:
    """Return each observation's log predictive density, and the Pareto k of its weights.

    `log_likelihood` is (observation, draw).
    """
    descending = -np.sort(-log_likelihood)
    log_weights = descending[:, -1:] - descending  # ascending to 0
    draw_count = descending.shape[1]
    tail_size = int(np.ceil(min(draw_count / 5, 3 * draw_count**0.5)))
    cutoff, log_tail = np.exp(log_weights[:, -tail_size - 1, None]), log_weights[:, -tail_size:]
    with np.errstate(all="ignore"):  # a constant tail is left unsmoothed
        pareto_k, scale = _fit_generalized_pareto(np.exp(log_tail) - cutoff)
        levels = (np.arange(tail_size) + 0.5) / tail_size
        quantiles = scale * np.expm1(-pareto_k * np.log1p(-levels)) / pareto_k
        smoothed_tail = np.log(cutoff + quantiles).clip(max=0)
    log_weights[:, -tail_size:] = np.where(np.isfinite(smoothed_tail), smoothed_tail, log_tail)
    log_density = logsumexp(log_weights + descending, axis=1) - logsumexp(log_weights, axis=1)
    return log_density, pareto_k[:, 0]


def _fit_generalized_pareto(tail: Floats) -> tuple[Floats, Floats]:
    """Return Zhang and Stephens's (2009) shape and scale for each ascending row of `tail`.

    The shape is shrunk towards 1/2.
    """
    tail_size = tail.shape[1]
    grid_size = 30 + int(tail_size**0.5)
    offsets = 1 - np.sqrt(grid_size / (np.arange(grid_size) + 0.5))
    first_quartile = tail[:, int(tail_size / 4 + 0.5) - 1, None]
    theta_grid = 1 / tail[:, -1:] + offsets / (3 * first_quartile)
    shape_grid = np.log1p(-theta_grid[:, :, None] * tail[:, None]).mean(axis=2)
    weights = softmax(tail_size * (np.log(-theta_grid / shape_grid) - shape_grid - 1), axis=1)
    theta = (theta_grid * weights).sum(axis=1, keepdims=True)
    shape = np.log1p(-theta * tail).mean(axis=1, keepdims=True)
    return (tail_size * shape + 5) / (tail_size + 10), -shape / theta
