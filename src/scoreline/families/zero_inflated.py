"""Zero-inflated Poisson goals: a side scores none with probability `zero_inflation`."""

from collections.abc import Sequence

import numpy as np

from scoreline.families.marginal import IndependentObservations, MarginalFamily
from scoreline.families.poisson import compute_poisson_pmf, compute_poisson_size
from scoreline.inference.regression import Observations
from scoreline.utils.arrays import Floats, Ints


class ZeroInflatedObservations(IndependentObservations):
    def compute_side_derivatives(
        self, log_rate: Floats, shape: Floats, with_curvature: bool
    ) -> Sequence[Floats]:
        rate, is_zero = np.exp(log_rate), self.goals == 0
        # For a positive count, the Poisson factor is left out of the mixture and added as a log.
        poisson_factor = np.exp(-rate * is_zero)
        mixture = shape * is_zero + (1 - shape) * poisson_factor
        responsibility = (1 - shape) * poisson_factor / mixture  # of the Poisson component
        shape_gradient = (is_zero - poisson_factor) / mixture
        derivatives = [
            np.log(mixture) + self.goals * log_rate - rate * ~is_zero,
            responsibility * (self.goals - rate),
            shape_gradient,
        ]
        if with_curvature:
            derivatives += (
                responsibility * rate * (1 - (1 - responsibility) * rate),
                -rate * is_zero * poisson_factor / mixture**2,
                shape_gradient**2,
            )
        return derivatives


class ZeroInflated(MarginalFamily):
    name = "zero-inflated"
    shapes = ("zero_inflation",)
    shape_sds = (0.2,)
    has_nonnegative_shape = True

    def build_observations(self, goals: Floats, weight: Floats) -> Observations:
        return ZeroInflatedObservations(goals, weight)

    def compute_pmf(self, rates: Floats, shape: Floats, size: int) -> Floats:
        pmf: Floats = compute_poisson_pmf(rates, size) * (1 - shape[0])
        pmf[0] += shape[0]
        return pmf

    def compute_grid_size(self, rate: Floats, shape: Floats, tail_mass: float) -> Ints:
        return compute_poisson_size(rate, tail_mass)

    def solve_rates(self, means: Floats, shape: Floats) -> tuple[Floats, Floats]:
        shape = shape.clip(max=0.5)
        return means / (1 - shape[0]), shape
