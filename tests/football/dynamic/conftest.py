import numpy as np
import polars as pl
import pytest

from scoreline.data.schema import ODDS_COLUMNS, STATISTIC_COLUMNS
from scoreline.football.dynamic.signals import registry

from simulation import simulate_leagues
from support import approx


@pytest.fixture(autouse=True)
def registered_signals(monkeypatch):
    """An empty signal registry, so that no test's signals reach another test."""
    monkeypatch.setattr(registry, "_registered_signals", signals := {})
    return signals


@pytest.fixture(scope="session")
def two_divisions():
    """Two divisions over three seasons, with 15% of each signal's values missing."""
    table = simulate_leagues(1, seasons=3, teams=16, divisions=2, signals=True).table
    rng = np.random.default_rng(0)
    masked_columns = (
        pl.when(pl.Series(rng.random(table.height) > 0.15)).then(name).alias(name)
        for name in (*STATISTIC_COLUMNS, *ODDS_COLUMNS)
        if name in table
    )
    weight = rng.uniform(0.5, 1, table.height)
    table = table.with_columns(*masked_columns, rain=rng.gamma(2, 3, table.height), weight=weight)
    assert table["closing_draw"].is_null().mean() == approx(0.15, 0.03)
    return table


@pytest.fixture(scope="session")
def top_division():
    """Five seasons of the upper of two divisions, so that teams enter and lapse."""
    return simulate_leagues(2, seasons=5, teams=18, divisions=2).table.filter(division="D1")


@pytest.fixture(scope="session")
def extract_numbers():
    """A function that returns a forecast's numeric columns as one array."""
    return lambda forecast: forecast.table().select(pl.col(pl.Float64)).to_numpy()
