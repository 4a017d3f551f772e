import numpy as np
import polars as pl
import pytest

import scoreline as sl


@pytest.fixture(params=["multiplicative", "additive", "power", "shin", "odds-ratio"])
def method(request):
    """Each overround method in turn."""
    return request.param


@pytest.fixture
def poisson_forecast():
    return sl.Forecast.from_rates(1.6, 1.1)


@pytest.fixture
def random_rates():
    """Rates (side, fixture) for six fixtures."""
    return np.random.default_rng(0).lognormal(0.2, 0.6, (2, 6))


@pytest.fixture
def build_forecast():
    """A function from rates (side, fixture) to a forecast whose home teams are row indices."""

    def build_indexed_forecast(rates, rho=-0.05):
        fixtures = pl.DataFrame({"home": [*map(str, range(len(rates[0])))], "away": "Away"})
        return sl.Forecast.from_rates(*rates, rho=rho, fixtures=fixtures)

    return build_indexed_forecast
