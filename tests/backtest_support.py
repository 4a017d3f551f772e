"""A user-defined model and data for the tests of backtests."""

from datetime import date
from functools import cache

import polars as pl

import scoreline as sl

from simulation import simulate_leagues

START_DATE = date(2023, 10, 1)
PROBABILITY_COLUMNS = ["p_home", "p_draw", "p_away"]


class ConstantModel:
    """A model with fixed goal rates, which records the history and fixtures of each forecast."""

    name = "constant"

    def __init__(self):
        self.calls = []

    def fit(self, matches):
        self.history = matches.table()
        return self

    def predict(self, fixtures):
        self.calls.append((self.history, fixtures))
        return sl.Forecast.from_rates([1.5] * len(fixtures), 1.0, fixtures=fixtures)


def add_closing_odds(table):
    return table.with_columns(closing_home=2.1, closing_draw=3.4, closing_away=3.6)


@cache
def simulate_two_divisions():
    """Return three seasons of results, in which one team's home matches lack total odds."""
    table = simulate_leagues(0, seasons=3, teams=8, divisions=2, signals=True).table
    return table.with_columns(pl.when(pl.col("home") != "T03").then("closing_over"))


@cache
def backtest_two_divisions():
    """Return the backtest of two models on the last two seasons of `simulate_two_divisions`."""
    matches = sl.read(simulate_two_divisions())
    return sl.backtest(matches, [ConstantModel(), sl.Elo()], start="2011-07-01")
