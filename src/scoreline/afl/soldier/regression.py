"""The margin function, which maps a game's 14 inputs, venue and weather to its margin.

It is linear in the inputs, plus a tanh term in each, plus each one's interaction with rain and
with wind. It is an odd function, since swapping the sides must negate the margin. It is refitted
after every day, by ridge regression on running sufficient statistics.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreline.afl.soldier.ratings import INPUT_SD
from scoreline.afl.soldier.venues import VENUE_FEATURE_COUNT
from scoreline.utils.arrays import Floats

INPUT_COUNT = len(INPUT_SD)
MARGIN_SCORING_RATIO = 1.02  # the margin is the players' scoring, plus a few rushed behinds
PRIOR_ERROR_SD = 2.5  # points
ERROR_PSEUDO_COUNT = 10  # games
PRIOR_COEFFICIENT_SD = np.repeat(
    [2.0, 1.0, 0.1, 0.3], [INPUT_COUNT, INPUT_COUNT, 2 * INPUT_COUNT, VENUE_FEATURE_COUNT]
)
"""In points, for the linear, tanh, weather and venue terms."""


class MarginFunction(NamedTuple):
    """The margin function of one game, for inputs in units of INPUT_SD."""

    linear_coefficients: Floats
    tanh_coefficients: Floats
    offset: float
    error_sd: float

    def __call__(self, inputs: NDArray[np.floating]) -> NDArray[np.floating]:
        """Return the margin for each draw of `inputs` (input, draw), which is overwritten."""
        margin = self.linear_coefficients.astype(inputs.dtype) @ inputs
        if self.tanh_coefficients.any():
            margin += self.tanh_coefficients.astype(inputs.dtype) @ np.tanh(inputs, out=inputs)
        return margin + float(self.offset)


class RegressionEstimate(NamedTuple):
    """The regression's estimates on one day. Later updates do not change them."""

    coefficients: Floats
    error_sd: float

    def build_margin_functions(
        self, weather: Floats, venue_features: Floats
    ) -> list[MarginFunction]:
        """Return a function for each row of `weather` and `venue_features`."""
        linear_terms, tanh_terms, weather_terms, venue_terms = np.split(
            self.coefficients, [INPUT_COUNT, 2 * INPUT_COUNT, 4 * INPUT_COUNT]
        )
        linear_by_game = linear_terms + weather @ weather_terms.reshape(2, INPUT_COUNT)
        return [
            MarginFunction(linear_coefficients, tanh_terms, offset, self.error_sd)
            for linear_coefficients, offset in zip(
                linear_by_game, venue_features @ venue_terms, strict=True
            )
        ]


class MarginRegression:
    """Online ridge regression. Unless `nonlinear`, the tanh terms stay at zero."""

    def __init__(self, nonlinear: bool) -> None:
        self._feature_mask = np.ones(len(PRIOR_COEFFICIENT_SD))
        self._feature_mask[INPUT_COUNT : 2 * INPUT_COUNT] = nonlinear
        self.gram_matrix = np.diag((PRIOR_ERROR_SD / PRIOR_COEFFICIENT_SD) ** 2)
        self.moment_vector = self.gram_matrix[0] * MARGIN_SCORING_RATIO * INPUT_SD[0]
        self.coefficients = np.linalg.solve(self.gram_matrix, self.moment_vector)
        self.error_sums = ERROR_PSEUDO_COUNT * np.array([PRIOR_ERROR_SD**2, 1])
        """The sum of the squared out-of-sample errors, and their count."""

    @property
    def estimate(self) -> RegressionEstimate:
        squared_error_sum, error_count = self.error_sums
        return RegressionEstimate(self.coefficients, np.sqrt(squared_error_sum / error_count))

    def update(
        self, inputs: Floats, weather: Floats, venue_features: Floats, margin: Floats
    ) -> Floats:
        """Add these games to the regression, and return its errors on them before the update."""
        scaled_inputs = inputs / INPUT_SD
        interactions = weather[:, :, None] * scaled_inputs[:, None]
        design = self._feature_mask * np.hstack(
            [
                scaled_inputs,
                np.tanh(scaled_inputs),
                interactions.reshape(len(inputs), 2 * INPUT_COUNT),
                venue_features,
            ]
        )
        errors = margin - design @ self.coefficients
        self.error_sums += errors @ errors, len(errors)
        self.gram_matrix += design.T @ design
        self.moment_vector += margin @ design
        self.coefficients = np.linalg.solve(self.gram_matrix, self.moment_vector)
        return errors
