"""Negative binomial goals, whose variance is mean + `dispersion` * mean**2."""

from collections.abc import Sequence

import numpy as np

from scoreline.families.marginal import IndependentObservations, MarginalFamily, compute_log1p_ratio
from scoreline.families.poisson import compute_poisson_size
from scoreline.inference.regression import Observations
from scoreline.utils.arrays import Floats, Ints

# Below this, the derivatives of log(1 + x) / x suffer cancellation, and a Taylor series is used.
SERIES_THRESHOLD = 1e-3


class NegativeBinomialObservations(IndependentObservations):
    def compute_side_derivatives(
        self, log_rate: Floats, shape: Floats, with_curvature: bool
    ) -> Sequence[Floats]:
        goals, mean = self.goals, np.exp(log_rate)
        # The log of the rising product of (1 + k * shape) over k < goals, and its derivatives.
        offsets = np.arange(-1, goals.max()).clip(min=0)[:, None]
        factor_gradients = offsets / (1 + offsets * shape)
        cumulative_sums = np.array(
            [np.log1p(offsets * shape), factor_gradients, factor_gradients * factor_gradients]
        ).cumsum(axis=1)
        goal_indices = goals[..., 0].astype(np.intp)
        log_product, product_gradient, product_curvature = cumulative_sums[:, goal_indices]

        excess = shape * mean  # variance / mean - 1
        ratio, shrinkage = compute_log1p_ratio(excess), 1 / (1 + excess)
        uses_series, divisor = excess < SERIES_THRESHOLD, np.maximum(excess, SERIES_THRESHOLD)
        ratio_derivative = np.where(
            uses_series, excess * (2 / 3 - 0.75 * excess) - 0.5, (shrinkage - ratio) / divisor
        )
        rate_gradient, shrunk_mean = (goals - mean) * shrinkage, mean * shrinkage
        derivatives = [
            log_product + goals * log_rate - (goals * excess + mean) * ratio,
            rate_gradient,
            product_gradient - goals * shrunk_mean - mean * mean * ratio_derivative,
        ]
        if with_curvature:
            ratio_curvature = np.where(
                uses_series,
                excess * (2.4 * excess - 1.5) + 2 / 3,
                -(shrinkage**2 + 2 * ratio_derivative) / divisor,
            )
            derivatives += (
                shrunk_mean * shrinkage * (1 + shape * goals),
                shrunk_mean * rate_gradient,
                product_curvature + mean * mean * mean * ratio_curvature - goals * shrunk_mean**2,
            )
        return derivatives


class NegativeBinomial(MarginalFamily):
    name = "negative-binomial"
    shapes = ("dispersion",)
    shape_sds = (0.3,)
    has_nonnegative_shape = True

    def build_observations(self, goals: Floats, weight: Floats) -> Observations:
        return NegativeBinomialObservations(goals, weight)

    def compute_pmf(self, rates: Floats, shape: Floats, size: int) -> Floats:
        excess = shape[0] * rates
        shrunk_rates = rates / (1 + excess)
        pmf = np.empty((size, *excess.shape))
        pmf[0] = np.exp(-rates * compute_log1p_ratio(excess))
        for goals in range(1, size):
            pmf[goals] = pmf[goals - 1] * shrunk_rates * ((1 + (goals - 1) * shape[0]) / goals)
        return pmf

    def compute_grid_size(self, rate: Floats, shape: Floats, tail_mass: float) -> Ints:
        # The family is a gamma mixture of Poissons. This bounds the gamma's upper tail.
        tail_term = shape[0].max(axis=-1) * -np.log(tail_mass)
        return compute_poisson_size(rate * (1 + np.sqrt(2 * tail_term) + tail_term), tail_mass)

    def compute_shape_information(self, means: Floats, gradients: Floats) -> Floats:
        # Squared gradients grow with the dispersion, and would halve its estimate.
        return np.asarray((means**2).sum(axis=0, keepdims=True) / 2)
