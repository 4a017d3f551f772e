"""Methods that remove an overround from implied probabilities, or add one to fair probabilities.

Books are unvalidated arrays (outcome, ...), and NaN propagates. Each method is a one-parameter
transform, solved so that the book has a target sum. `books` has the validated, public functions.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from scoreline.utils.arrays import Floats
from scoreline.utils.validation import validate_choice

Method = Literal["multiplicative", "additive", "power", "shin", "odds-ratio"]
Transform = Callable[[Floats], tuple[Floats, Floats]]
"""Maps each book's parameter to its probabilities, which decrease in it, and their derivatives."""
MAX_ITERATIONS = 100


class AdjustedBook(NamedTuple):
    """A book's probabilities after a method is applied, and that method's parameter."""

    probabilities: Floats
    parameter: Floats


def validate_method(method: Method) -> None:
    """Raise ScorelineError unless `method` is known."""
    validate_choice("method", method, METHODS)


def remove_overround(implied: Floats, method: Method, winner_count: int = 1) -> AdjustedBook:
    """Return fair probabilities. "multiplicative" and "additive" can leave them outside 0 to 1."""
    validate_method(method)
    return METHODS[method](implied, winner_count)


def add_overround(fair: Floats, method: Method, overround: float, winner_count: int = 1) -> Floats:
    """Return implied probabilities that sum to 1 + `overround` per winner. Some may reach 1."""
    validate_method(method)
    fair, target_sum = fair.clip(1e-100, 1), winner_count * (1 + overround)
    if method == "shin":  # every other method is inverted by another value of its parameter
        return _invert_shin(fair, target_sum, overround).probabilities
    return METHODS[method](fair, target_sum).probabilities


def _apply_multiplicative(probabilities: Floats, target_sum: float) -> AdjustedBook:
    divisor = probabilities.sum(axis=0) / target_sum
    return AdjustedBook(probabilities / divisor, divisor)


def _apply_additive(probabilities: Floats, target_sum: float) -> AdjustedBook:
    excess = (probabilities.sum(axis=0) - target_sum) / len(probabilities)
    return AdjustedBook(probabilities - excess, excess)


def _apply_power(probabilities: Floats, target_sum: float) -> AdjustedBook:
    log_probabilities = np.log(probabilities)

    def transform_book(log_exponent: Floats) -> tuple[Floats, Floats]:
        adjusted = np.exp(log_adjusted := np.exp(log_exponent) * log_probabilities)
        return adjusted, adjusted * log_adjusted

    adjusted, log_exponent = _solve_parameter(transform_book, probabilities, target_sum)
    return AdjustedBook(adjusted, np.exp(log_exponent))


def _apply_odds_ratio(probabilities: Floats, target_sum: float) -> AdjustedBook:
    def transform_book(log_ratio: Floats) -> tuple[Floats, Floats]:
        adjusted = probabilities / (probabilities + np.exp(log_ratio) * (1 - probabilities))
        return adjusted, adjusted * (adjusted - 1)

    adjusted, log_ratio = _solve_parameter(transform_book, probabilities, target_sum)
    return AdjustedBook(adjusted, np.exp(log_ratio))


def _apply_shin(implied: Floats, target_sum: float) -> AdjustedBook:
    """Solve (1 - z) p**2 + z p = implied**2 / (1 + overround), where z is the insider share."""
    right_side = implied**2 * (target_sum / implied.sum(axis=0))

    def transform_book(insider_share: Floats) -> tuple[Floats, Floats]:
        root = np.sqrt(insider_share * insider_share + 4 * (1 - insider_share) * right_side)
        fair = np.where(
            insider_share < 0,
            (root - insider_share) / (2 - 2 * insider_share),
            2 * right_side / (root + insider_share),
        )
        return fair, fair * (fair - 1) / root

    return _solve_parameter(transform_book, implied, target_sum, max_parameter=1)


def _invert_shin(fair: Floats, target_sum: float, overround: float) -> AdjustedBook:
    def transform_book(negated_insider_share: Floats) -> tuple[Floats, Floats]:
        implied = np.sqrt((1 + overround) * fair * (fair - negated_insider_share * (1 - fair)))
        return implied, (1 + overround) * fair * (fair - 1) / (2 * implied)

    return _solve_parameter(transform_book, fair, target_sum, max_parameter=0)


def _solve_parameter(
    transform: Transform, book: Floats, target_sum: float, max_parameter: float = np.inf
) -> AdjustedBook:
    """Run Newton's method from zero, with bisection where a step would leave the bracket."""
    parameter = np.zeros(book.shape[1:])
    lower_bound, upper_bound = parameter - np.inf, parameter + max_parameter
    with np.errstate(all="ignore"):
        for _ in range(MAX_ITERATIONS):
            probabilities, derivatives = transform(parameter)
            residual = probabilities.sum(axis=0) - target_sum
            if not (is_unsolved := np.abs(residual) > 1e-13 * target_sum).any():
                break
            lower_bound = np.where(residual > 0, parameter, lower_bound)
            upper_bound = np.where(residual < 0, parameter, upper_bound)
            candidate = parameter - (residual / derivatives.sum(axis=0)).clip(-1, 1)
            is_in_bracket = (lower_bound < candidate) & (candidate < upper_bound)
            candidate = np.where(is_in_bracket, candidate, (lower_bound + upper_bound) / 2)
            parameter = np.where(is_unsolved, candidate, parameter)
    return AdjustedBook(np.where(np.abs(residual) < 1e-9, probabilities, np.nan), parameter)


METHODS: dict[Method, Callable[[Floats, float], AdjustedBook]] = {
    "multiplicative": _apply_multiplicative,
    "additive": _apply_additive,
    "power": _apply_power,
    "shin": _apply_shin,
    "odds-ratio": _apply_odds_ratio,
}
