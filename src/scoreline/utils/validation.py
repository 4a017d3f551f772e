"""Argument checks. Each error names the parameter, in backticks, and the value received."""

import math
from collections.abc import Collection, Iterable
from numbers import Real
from typing import cast

from scoreline.utils.messages import ScorelineError, format_list
from scoreline.utils.names import OneOrMany, to_list

MAX_VALUE_LENGTH = 60  # characters of a value that an error message quotes


def build_argument_error(name: str, expected: str, value: object) -> ScorelineError:
    """Return the error for parameter `name`, whose `value` is not as `expected` describes."""
    return ScorelineError(f"`{name}` must be {expected}, got {_format_value(value)}.")


def validate_integer(name: str, value: object, minimum: int = 0, maximum: int | None = None) -> int:
    """Return `value` as an int, if it is an integer from `minimum` to `maximum` inclusive."""
    upper_bound = math.inf if maximum is None else maximum
    if isinstance(value, Real) and minimum <= float(value) <= upper_bound and value % 1 == 0:
        return int(cast(float, value))
    bounds = f"of {minimum:,} or more" if maximum is None else f"from {minimum:,} to {maximum:,}"
    raise build_argument_error(name, f"an integer {bounds}", value)


def validate_number(name: str, value: object, minimum: float, maximum: float) -> None:
    """Raise unless `value` is a number from `minimum` to `maximum` inclusive."""
    if not (isinstance(value, Real) and minimum <= float(value) <= maximum):
        raise build_argument_error(name, f"a number from {minimum} to {maximum}", value)


def validate_strings(
    name: str, value: OneOrMany, expected: str = "a string or a list of strings"
) -> list[str]:
    """Return `value` as a list, if it is a string or an iterable of strings."""
    if isinstance(value, Iterable):
        strings = to_list(value)
        if all(isinstance(item, str) for item in strings):
            return strings
    raise build_argument_error(name, expected, value)


def validate_choice[T](name: str, value: T, choices: Collection[T]) -> T:
    """Return `value`, if it is one of `choices`."""
    if not any(value == choice for choice in choices):
        raise build_argument_error(name, f"one of {format_list(map(repr, choices), 25)}", value)
    return value


def validate_type[T](name: str, value: object, expected_type: type[T], expected: str) -> T:
    """Return `value`, if it is an `expected_type`. `expected` describes that type to the user."""
    if not isinstance(value, expected_type):
        raise ScorelineError(f"`{name}` must be {expected}, got {type(value).__name__}.")
    return value


def _format_value(value: object) -> str:
    text = str(value) if isinstance(value, Real) else repr(value)
    return text if len(text) <= MAX_VALUE_LENGTH else f"{text[:MAX_VALUE_LENGTH]}..."
