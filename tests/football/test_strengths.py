"""Forecasts from user-supplied strengths or goal rates."""

import numpy as np
import pytest

import scoreline as sl

from static_support import compute_over_probability
from support import approx, predict_expected_goals


def test_strengths_add_on_the_log_scale():
    strengths = sl.Strengths(
        attack={"A": 0.3, "B": 0}, defence={"A": -0.1, "B": 0.2}, home_advantage=0.25, intercept=0.1
    )
    assert predict_expected_goals(strengths, "A", "B") == approx(np.exp([0.85, 0]))


@pytest.mark.parametrize(
    ("attack", "message"),
    [
        ({"A": 0}, "`attack` and `defence` must have the same teams, but only one has B"),
        ([0, 0], r"`attack` must be a mapping from teams to numbers, got \[0, 0\]"),
    ],
)
def test_invalid_strengths_raise(attack, message):
    with pytest.raises(sl.ScorelineError, match=message):
        sl.Strengths(attack=attack, defence={"A": 0, "B": 0})


def test_dixon_coles_grid_from_rates_matches_reference():
    forecast = sl.Forecast.from_rates(2.0, 0.8, rho=-0.13)
    assert forecast.grid()[:2, :2].ravel() == approx([0.073459, 0.036000, 0.108972, 0.109945])
    assert forecast.outcomes()[0] == approx([0.641782, 0.229979, 0.128240])
    assert forecast.grid().sum() == approx(1, 1e-9)
    assert forecast.table()["expected_home", "expected_away"].row(0) == approx((2.0, 0.8), 1e-8)


def test_rho_out_of_range_raises():
    with pytest.raises(sl.ScorelineError, match=r"-0.1667 to 0.4167"):
        sl.Forecast.from_rates(6.0, 0.4, rho=-0.2)


def test_grid_from_high_rates_is_not_truncated():
    assert compute_over_probability(sl.Forecast.from_rates(8, 0.5), 12.5) == approx(0.090917)
    assert compute_over_probability(sl.Forecast.from_rates(12, 0.5), 12.5) == approx(0.481025)
