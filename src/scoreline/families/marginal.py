"""Base classes for the families that are defined by each side's marginal distribution."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from scoreline.families.family import Family
from scoreline.inference.regression import Curvature
from scoreline.utils.arrays import Floats

MAX_SECANT_ITERATIONS = 30


class MarginalFamily(Family):
    """The two sides' goals are independent, unless a subclass overrides `compute_grid`."""

    @abstractmethod
    def compute_pmf(self, rates: Floats, shape: Floats, size: int) -> Floats:
        """Return the probabilities (goals, ...) of the counts below `size`. `shape` broadcasts."""

    def compute_grid(self, rates: Floats, shape: Floats, size: int) -> Floats:
        pmf, draw_count = self.compute_pmf(rates, shape, size), rates.shape[-1]
        if draw_count == 1:
            home, away = np.moveaxis(pmf[..., 0], 0, -1).copy()
            return np.einsum("...h,...a->...ha", home, away)
        return np.moveaxis(pmf[:, 0], 0, -2) @ (np.moveaxis(pmf[:, 1], 0, -1) / draw_count)

    def _solve_rates_numerically(self, means: Floats, shape: Floats) -> Floats:
        """Apply the secant method to the log of the mean, for a family with no closed form."""
        shape_extremes = np.sort(shape.reshape(len(shape), 1, -1))[..., [0, -1]]

        def compute_residual(log_rates: Floats) -> Floats:
            rates = np.exp(log_rates)
            size = int(self.compute_grid_size(rates.max()[None], shape_extremes, 1e-12)[0])
            mean = np.tensordot(np.arange(size), self.compute_pmf(rates, shape, size), 1)
            return np.asarray(np.log(mean / means))

        max_log_rate = np.log(self.max_rate)
        log_rates, derivative = np.log(means).clip(max=max_log_rate), np.ones_like(means)
        residual = compute_residual(log_rates)
        for _ in range(MAX_SECANT_ITERATIONS):
            step = np.minimum((-residual / derivative).clip(-1, 1), max_log_rate - log_rates)
            if np.abs(step).max() < 1e-9:
                break
            log_rates = log_rates + step
            previous_residual, residual = residual, compute_residual(log_rates)
            np.divide(residual - previous_residual, step, out=derivative, where=np.abs(step) > 1e-7)
        return np.asarray(np.exp(log_rates))


class IndependentObservations(ABC):
    """The log-likelihood of independent sides that share one shape parameter."""

    def __init__(self, goals: Floats, weight: Floats) -> None:
        self.goals, self._weight = goals.round()[:, :, None], weight[:, None]

    @abstractmethod
    def compute_side_derivatives(
        self, log_rate: Floats, shape: Floats, with_curvature: bool
    ) -> Sequence[Floats]:
        """Return arrays (side, row, batch), given each batch's `shape`.

        They are the log-probability and its derivatives in `log_rate` and `shape`. If
        `with_curvature`, the negated second derivatives follow: in the log rate, mixed, and in the
        shape.
        """

    def compute_derivatives(
        self, predictors: Floats, *, with_curvature: bool = False
    ) -> tuple[Floats, Floats, Curvature]:
        terms = self.compute_side_derivatives(predictors[:2], predictors[2, 0], with_curvature)
        value, rate_gradient, shape_gradient, *curvatures = (term * self._weight for term in terms)
        gradient = np.concatenate([rate_gradient, shape_gradient[:1] + shape_gradient[1:]])
        curvature = {}
        if with_curvature:
            rate_curvature, mixed_curvature, shape_curvature = curvatures
            curvature = {
                (0, 0): rate_curvature[0],
                (1, 1): rate_curvature[1],
                (0, 2): mixed_curvature[0],
                (1, 2): mixed_curvature[1],
                (2, 2): shape_curvature[0] + shape_curvature[1],
            }
        return value.sum(axis=(0, 1)), gradient, curvature


def compute_log1p_ratio(values: Floats) -> Floats:
    """Return log(1 + values) / values, with its limit of 1 at zero."""
    ratio: Floats = np.divide(np.log1p(values), values, out=np.ones_like(values), where=values != 0)
    return ratio
