"""The density and MCMC diagnostic charts agree with the draws."""

import numpy as np
import pytest

import scoreline as sl

from support import approx

PARAMETER = "home_advantage"


@pytest.fixture
def draws(sampled_fit):
    return sampled_fit.draws[PARAMETER]


def test_density_integrates_to_one_and_has_the_posterior_mean(sampled_fit, draws, read_chart_data):
    curve = read_chart_data(sl.charts.density(sampled_fit), "value", "density")
    values, densities = curve.unique().sort("value").to_numpy().T
    assert np.trapezoid(densities, values) == approx(1, 0.01)
    assert np.trapezoid(densities * values, values) == approx(draws.mean(), 0.01)


def test_trace_plots_the_draws_in_order(sampled_fit, draws, read_chart_data):
    rows = read_chart_data(sl.charts.trace(sampled_fit, parameters=PARAMETER), "series", "value")
    assert rows.filter(series="Chain 2")["value"].to_list() == draws[1].tolist()


def test_first_rank_bin_holds_the_lowest_eighth_of_the_draws(sampled_fit, draws, read_chart_data):
    rows = read_chart_data(sl.charts.ranks(sampled_fit, parameters=PARAMETER), "step", "value")
    expected = (draws[:4] < np.quantile(draws, 1 / 8)).mean(axis=1)
    assert rows.filter(step=0)["value"].to_list() == approx(expected, 0.01)


def test_autocorrelation_at_lag_one_equals_numpy(sampled_fit, draws, read_chart_data):
    chart = sl.charts.autocorrelation(sampled_fit, parameters=PARAMETER)
    expected = np.corrcoef(draws[:, 1:].ravel(), draws[:, :-1].ravel())[0, 1]
    assert read_chart_data(chart, "correlation")[1, 0] == approx(expected, 0.02)
