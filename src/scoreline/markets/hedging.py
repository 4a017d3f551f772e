"""Stakes that give the same profit on every outcome: arbitrages and hedges."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from scoreline.markets.notation import Style, decimal_odds, parse_odds
from scoreline.markets.validation import parse_proportion, validate_amount
from scoreline.utils.messages import ScorelineError, log_warning
from scoreline.utils.validation import build_argument_error


def arbitrage(odds: ArrayLike, stake: float = 100.0, *, style: Style = "decimal") -> pl.DataFrame:
    """Split a stake over every outcome at its best odds, if that guarantees a profit.

    Parameters
    ----------
    odds
        One book (outcome), or several (book, outcome).
    stake
        The total amount to stake.
    style
        The notation of `odds`: "decimal", "fractional" or "american".

    Returns
    -------
    One row per outcome, with `outcome` and its best `book` (both numbered from 1), `odds`, `stake`
    and `profit`. If there is no arbitrage, the stakes are 0 and a warning is logged.

    Raises
    ------
    ScorelineError
        If an argument is invalid.
    """
    books = np.atleast_2d(decimal_odds(odds, style))
    if books.ndim > 2 or books.shape[1] < 2:
        raise build_argument_error("odds", "one or more books that price every outcome", odds)
    best_odds = books.max(axis=0)
    implied_sum = (1 / best_odds).sum()
    has_arbitrage = implied_sum < 1 - 1e-12
    stakes = validate_amount("stake", stake) / (implied_sum * best_odds) * has_arbitrage
    if not stakes.any():
        log_warning(f"There is no arbitrage: the best odds imply a total of {implied_sum:.2%}.")
    return pl.DataFrame(
        {
            "outcome": np.arange(len(best_odds)) + 1,
            "book": books.argmax(axis=0) + 1,
            "odds": best_odds,
            "stake": stakes,
            "profit": stakes * best_odds - stakes.sum(),
        }
    )


def hedge(
    stake: float,
    odds: float | str,
    *,
    against: ArrayLike = (),
    lay: float | str | None = None,
    commission: float | str = 0.0,
    style: Style = "decimal",
) -> pl.DataFrame:
    """Hedge an open bet, so that the profit is the same on every outcome.

    Parameters
    ----------
    stake
        The open bet's stake.
    odds
        The open bet's odds.
    against
        The current odds of every other outcome, to back them all. Pass this or `lay`.
    lay
        The current odds at which to lay the open bet's selection on an exchange.
    commission
        The proportion charged on the new bets' winnings, as 0.02 or "2%".
    style
        The notation of all the odds: "decimal", "fractional" or "american".

    Returns
    -------
    A row for the open bet and for each new one, with `bet` ("held", "back" or "lay"), `odds`,
    `stake`, `at_risk` and the overall `profit`.

    Raises
    ------
    ScorelineError
        If an argument is invalid, or unless exactly one of `against` and `lay` is given.
    """
    back_odds = parse_odds("against", against, style).ravel()
    if (back_odds.size == 0) == (lay is None):
        raise ScorelineError(
            "Exactly one of `against` (the odds of every other outcome) and `lay` is required, "
            f"got {'neither' if lay is None else 'both'}."
        )
    held_odds = _parse_single_price("odds", odds, style)
    payout = validate_amount("stake", stake) * held_odds
    commission_rate = parse_proportion("commission", commission)
    if lay is None:
        hedge_odds = back_odds
        stakes = liabilities = payout / (hedge_odds - commission_rate * (hedge_odds - 1))
    else:
        hedge_odds = np.array([_parse_single_price("lay", lay, style)])
        stakes = payout / (hedge_odds - commission_rate)
        liabilities = stakes * (hedge_odds - 1)
    return pl.DataFrame(
        {
            "bet": ["held", *["back" if lay is None else "lay"] * len(hedge_odds)],
            "odds": np.append(held_odds, hedge_odds),
            "stake": np.append(stake, stakes),
            "at_risk": np.append(stake, liabilities),
        }
    ).with_columns(profit=payout - stake - liabilities.sum())


def _parse_single_price(name: str, odds: float | str, style: Style) -> float:
    prices = parse_odds(name, odds, style)
    if prices.size != 1:
        raise build_argument_error(name, "a single price", odds)
    return prices.item()
