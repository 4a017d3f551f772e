"""The betting market's forecast of each match, from the odds columns of a table."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
import polars as pl

from scoreline.data.schema import ODDS_SOURCES, OUTCOMES, extract_floats
from scoreline.markets.overround import Method, remove_overround
from scoreline.utils.arrays import Floats
from scoreline.utils.validation import validate_choice

MarketSource = Literal["closing", "bookmakers"]

# Each source's books in order of preference, and the method that removes their overround.
MARKET_SOURCES: dict[MarketSource, tuple[tuple[str, ...], Method]] = {
    "closing": (ODDS_SOURCES, "power"),
    "bookmakers": (("bookmakers",), "multiplicative"),
}


def compute_market_probabilities(
    rows: pl.DataFrame, market: MarketSource, selections: tuple[str, ...] = OUTCOMES
) -> Floats:
    """Return fair probabilities (match, selection), with NaN for a match without odds."""
    books, method = MARKET_SOURCES[validate_choice("market", market, MARKET_SOURCES)]
    odds = select_first_complete_book(rows, books, selections)
    return remove_overround(1 / odds, method).probabilities.T


def select_first_complete_book(
    rows: pl.DataFrame, books: Iterable[str], selections: tuple[str, ...]
) -> Floats:
    """Return the odds (selection, match) of the first book that prices all `selections`, or NaN."""
    odds = np.full((len(selections), rows.height), np.nan)
    for book in books:
        book_odds = extract_floats(rows, *(f"{book}_{selection}" for selection in selections))
        np.copyto(odds, book_odds, where=np.isnan(odds[0]) & ~np.isnan(book_odds).any(axis=0))
    return odds
