"""Checks of the arguments that pricing and staking functions share. `name` is the parameter's."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from scoreline.utils.arrays import Floats
from scoreline.utils.validation import build_argument_error


def parse_proportion(name: str, value: str | float) -> float:
    """Return a proportion from 0 to 1, given as 0.05 or "5%"."""
    text = str(value).strip()
    try:
        proportion = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        proportion = np.nan
    if not 0 <= proportion <= 1:
        raise build_argument_error(name, "from 0 to 1, or from 0% to 100%", value)
    return proportion


def validate_amount(name: str, value: float) -> float:
    """Return `value`, if it is a finite, positive amount of money."""
    if not (isinstance(value, Real) and 0 < value < np.inf):
        raise build_argument_error(name, "a finite number above 0", value)
    return value


def parse_floats(name: str, values: ArrayLike | None) -> Floats:
    """Return `values` as an array of floats. None becomes NaN."""
    try:
        return np.asarray(values, dtype=float)
    except TypeError, ValueError:
        raise build_argument_error(name, "a number or an array of numbers", values) from None
