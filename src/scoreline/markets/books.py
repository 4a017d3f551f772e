"""The public functions on a book of odds. They validate it, then apply an `overround` method."""

from numbers import Real

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from scoreline.markets.notation import Style, build_odds_columns, decimal_odds
from scoreline.markets.overround import AdjustedBook, Method, add_overround, remove_overround
from scoreline.markets.validation import parse_floats, parse_proportion
from scoreline.utils.arrays import Floats
from scoreline.utils.messages import ScorelineError, format_count, log_warning
from scoreline.utils.validation import build_argument_error

HIGH_OVERROUND = 0.6  # above that of most outright books


def remove_margin(odds: ArrayLike, method: Method = "power", *, winners: int = 1) -> Floats:
    """Remove the overround from one or more books.

    Parameters
    ----------
    odds
        Decimal odds (..., outcome), with a price for every outcome.
    method
        How the overround is distributed: "multiplicative", "additive", "power", "shin" or
        "odds-ratio".
    winners
        The number of outcomes that win: 4 in a top-four book.

    Returns
    -------
    Fair probabilities (..., outcome), which sum to `winners`.

    Raises
    ------
    ScorelineError
        If an argument is invalid, or `method` gives a probability outside 0 to 1.
    """
    fair_book = _compute_fair_book(decimal_odds(odds), method, winners)
    return np.moveaxis(fair_book.probabilities, 0, -1)


def add_margin(
    probabilities: ArrayLike, margin: float | str, method: Method = "power", *, winners: int = 1
) -> Floats:
    """Convert fair probabilities to a bookmaker's odds.

    Parameters
    ----------
    probabilities
        Fair probabilities (..., outcome), strictly between 0 and 1, that sum to `winners`.
    margin
        The overround, as 0.05 or "5%".
    method
        How the overround is distributed: "multiplicative", "additive", "power", "shin" or
        "odds-ratio".
    winners
        The number of outcomes that win.

    Returns
    -------
    Decimal odds (..., outcome), whose reciprocals sum to 1 + `margin` per winner.

    Raises
    ------
    ScorelineError
        If an argument is invalid, or `method` gives odds of 1 or less.
    """
    fair = _move_outcomes_first(
        "probabilities", parse_floats("probabilities", probabilities), winners
    )
    if not (((fair > 0) & (fair < 1)).all() and (np.abs(fair.sum(axis=0) - winners) < 1e-6).all()):
        expected = f"between 0 and 1, and sum to {winners} in each book"
        raise build_argument_error("probabilities", expected, probabilities)
    implied = add_overround(fair, method, parse_proportion("margin", margin), winners)
    if not (implied < 1).all():
        raise ScorelineError(
            f"With the {method} method, a `margin` of {margin} gives odds of 1 or less. "
            'Reduce it, or set `method="power"`.'
        )
    return np.moveaxis(1 / implied, 0, -1)


def odds_table(
    odds: ArrayLike,
    method: Method = "power",
    *,
    winners: int = 1,
    style: Style = "decimal",
    margin: float | str | None = None,
) -> pl.DataFrame:
    """Tabulate one book with its fair probabilities, as `scoreline odds` does.

    Parameters
    ----------
    odds
        The price of every outcome.
    method
        How the overround is distributed: "multiplicative", "additive", "power", "shin" or
        "odds-ratio".
    winners
        The number of outcomes that win.
    style
        The notation of `odds`: "decimal", "fractional" or "american".
    margin
        An overround, as 0.08 or "8%". It adds `new_odds`, the book repriced with that overround.

    Returns
    -------
    One row per outcome, with `odds`, `probability`, `fair_odds`, `fractional`, `american`, the
    book's overround as `book_margin`, and the method's `parameter`.

    Raises
    ------
    ScorelineError
        If an argument is invalid, or `method` gives a probability outside 0 to 1.
    """
    prices = decimal_odds(odds, style).ravel()
    fair, parameter = _compute_fair_book(prices, method, winners)
    table = pl.DataFrame({"odds": prices, "probability": fair, "fair_odds": 1 / fair})
    if margin is not None:
        table = table.with_columns(new_odds=add_margin(fair, margin, method, winners=winners))
    return table.with_columns(
        *build_odds_columns(prices, ["fractional", "american"]),
        book_margin=(1 / prices).sum() / winners - 1,
        parameter=float(parameter),
    )


def _compute_fair_book(odds: Floats, method: Method, winners: int) -> AdjustedBook:
    implied = 1 / _move_outcomes_first("odds", odds, winners)
    fair, parameter = remove_overround(implied, method, winners)
    if invalid_count := int((~((fair >= 0) & (fair <= 1))).sum()):
        raise ScorelineError(
            f"The {method} method gives {format_count(invalid_count, 'outcome')} a probability "
            'outside 0 to 1. `method="power"` is valid for any book.'
        )
    _warn_of_unusual_overround(np.ravel(implied.sum(axis=0) / winners - 1))
    return AdjustedBook(fair.clip(min=1e-300), parameter)


def _warn_of_unusual_overround(overrounds: Floats) -> None:
    for is_unusual, diagnosis in (
        (overrounds < -1e-9, "is negative. These are best prices, or an outcome is missing."),
        (overrounds > HIGH_OVERROUND, "is very high. If several outcomes win, set `winners`."),
    ):
        if is_unusual.any():
            book_count = format_count(int(is_unusual.sum()), "book")
            scope = f" in {book_count}, first" if len(overrounds) > 1 else ","
            log_warning(f"The overround{scope} {overrounds[is_unusual][0]:.2%}, {diagnosis}")


def _move_outcomes_first(name: str, books: Floats, winners: int) -> Floats:
    """Validate the shape of `books` (..., outcome), and return them as (outcome, ...)."""
    outcome_count = books.shape[-1] if books.ndim else 1
    if outcome_count < 2:
        expected = "a book with an entry for every outcome, and at least two"
        raise build_argument_error(name, expected, books.tolist())
    if not (isinstance(winners, Real) and 0 < winners < outcome_count and winners % 1 == 0):
        expected = f"an integer from 1 to {outcome_count - 1}, to leave at least one loser"
        raise build_argument_error("winners", expected, winners)
    return np.ascontiguousarray(np.moveaxis(books, -1, 0))
