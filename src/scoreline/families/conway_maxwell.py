"""Conway-Maxwell-Poisson goals: P(g goals) is proportional to rate**g / g!**nu.

`underdispersion` is nu - 1. Above zero, the variance is less than the Poisson's.
"""

from collections.abc import Sequence

import numpy as np

from scoreline.families.family import MAX_GRID_SIZE
from scoreline.families.marginal import IndependentObservations, MarginalFamily
from scoreline.families.poisson import compute_log_factorials, compute_poisson_size
from scoreline.inference.regression import Observations
from scoreline.utils.arrays import Floats, Ints

MIN_NU = 0.1


class ConwayMaxwellObservations(IndependentObservations):
    """An exponential family: the derivatives are moments of the goals and their log factorial."""

    def compute_side_derivatives(
        self, log_rate: Floats, shape: Floats, with_curvature: bool
    ) -> Sequence[Floats]:
        nu = np.where(shape > MIN_NU - 1, 1 + shape, np.nan)
        rate, observed_log_factorials = np.exp(log_rate), compute_log_factorials(self.goals)
        size = int(_compute_size(*np.nan_to_num([rate.max(axis=(0, 1)), nu], nan=1)).max())
        counts = np.arange(float(size))
        log_factorials = compute_log_factorials(counts)
        statistics = [np.ones(size), counts, log_factorials]
        if with_curvature:
            statistics += counts**2, counts * log_factorials, log_factorials**2
        sums = np.tensordot(np.array(statistics), _compute_unnormalized_pmf(rate, nu, size), 1)
        mean, mean_log_factorial, *second_moments = sums[1:] / sums[0]
        derivatives = [
            self.goals * log_rate - shape * observed_log_factorials - np.log(sums[0]),
            self.goals - mean,
            mean_log_factorial - observed_log_factorials,
        ]
        if with_curvature:
            derivatives += (
                second_moments[0] - mean**2,
                mean * mean_log_factorial - second_moments[1],
                second_moments[2] - mean_log_factorial**2,
            )
        return derivatives


class ConwayMaxwell(MarginalFamily):
    name = "conway-maxwell"
    shapes = ("underdispersion",)
    shape_sds = (0.2,)

    def build_observations(self, goals: Floats, weight: Floats) -> Observations:
        return ConwayMaxwellObservations(goals, weight)

    def compute_pmf(self, rates: Floats, shape: Floats, size: int) -> Floats:
        nu = np.maximum(1 + shape[0], MIN_NU)
        rates = np.minimum(rates, self.max_rate**nu)  # an extreme draw would overflow
        pmf = _compute_unnormalized_pmf(rates, nu, size)
        pmf /= pmf.sum(axis=0)
        return pmf

    def compute_grid_size(self, rate: Floats, shape: Floats, tail_mass: float) -> Ints:
        return _compute_size(rate, np.maximum(1 + shape[0].min(axis=-1), MIN_NU), tail_mass / 10)

    def solve_rates(self, means: Floats, shape: Floats) -> tuple[Floats, Floats]:
        return self._solve_rates_numerically(means, shape), shape


def _compute_unnormalized_pmf(rates: Floats, nu: Floats, size: int) -> Floats:
    pmf = np.ones((size, *np.broadcast_shapes(rates.shape, nu.shape)))
    for goals in range(1, size):
        np.multiply(pmf[goals - 1], rates, out=pmf[goals])
        pmf[goals] *= goals**-nu
    return pmf


def _compute_size(rate: Floats, nu: Floats, tail_mass: float = 1e-13) -> Ints:
    """Bound the support. The PMF is the Poisson's at rate**(1 / nu), raised to the power nu."""
    poisson_rate = np.minimum(rate, MAX_GRID_SIZE**nu) ** (1 / nu)
    return compute_poisson_size(poisson_rate, tail_mass ** (1 / nu))
