"""The interface of a family of score distributions.

A family's *predictors* are the log rates of the home and away sides, then its shape parameters.
"""

from abc import ABC, abstractmethod

import numpy as np

from scoreline.inference.regression import Observations
from scoreline.utils.arrays import Floats, Ints

MAX_RATE = 200.0
MAX_GRID_SIZE = 600  # goal counts per side


class Family(ABC):
    """A joint distribution of the two sides' goals, given their rates and shape parameters."""

    name: str
    shapes: tuple[str, ...] = ()
    """The names of the shape parameters. At zero, every family reduces to the Poisson."""
    shape_sds: tuple[float, ...] = ()
    """The prior standard deviation of each shape or, if it is nonnegative, of its square root."""
    has_nonnegative_shape = False
    has_shared_goals = False
    """Whether a side can score at a rate of zero, so that only its wins bound its attack."""
    boundary_scores: tuple[tuple[int, int], ...] = ()
    """The scores whose probability reaches zero at the limits of `compute_shape_range`."""
    max_rate = MAX_RATE

    @abstractmethod
    def build_observations(self, goals: Floats, weight: Floats) -> Observations:
        """Return the weighted log-likelihood of `goals` (side, match), without factorial terms."""

    @abstractmethod
    def compute_grid(self, rates: Floats, shape: Floats, size: int) -> Floats:
        """Return score probabilities (..., home goals, away goals), averaged over draws.

        `rates` is (side, ..., draw) and `shape` is (parameter, ..., draw).
        """

    @abstractmethod
    def compute_grid_size(self, rate: Floats, shape: Floats, tail_mass: float) -> Ints:
        """Return the number of goal counts that hold all but `tail_mass` of one side's mass.

        The size holds at each fixture's `rate`, for every `shape` (parameter, fixture or 1, draw).
        """

    def label_scores(self, goals: Floats) -> Ints:
        """Return a label per score. Scores with one label may be pooled as their weighted mean."""
        labels: Ints = (goals[0] * MAX_GRID_SIZE + goals[1]).astype(np.intp)
        return labels

    def compute_shape_range(self, rates: Floats) -> tuple[Floats, Floats]:
        """Return the minimum and maximum valid shape at `rates` (side, ...)."""
        unbounded = np.full_like(rates[0], np.inf)
        return np.zeros_like(unbounded) if self.has_nonnegative_shape else -unbounded, unbounded

    def compute_shape_information(self, means: Floats, gradients: Floats) -> Floats:
        """Return each match's Fisher information on shapes near zero.

        `gradients` are the derivatives of its log-likelihood in the shapes.
        """
        return gradients**2

    def solve_rates(self, means: Floats, shape: Floats) -> tuple[Floats, Floats]:
        """Return the rates, and the nearest valid shape, at which the sides' means are `means`."""
        return means, shape
