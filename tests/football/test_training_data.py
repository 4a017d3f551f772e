"""Match weights and time decay."""

import math
from datetime import date

import polars as pl
import pytest

import scoreline as sl

from static_support import STATIC_MODELS, assert_plausible_forecast, fit_mle, get_home_advantage
from support import approx, predict_expected_goals, read_case, read_case_frame


def test_zero_weight_matches_are_ignored():
    fit = fit_mle("zero_weights")
    assert fit.log_likelihood == approx(-145.315901)
    assert predict_expected_goals(fit, "Alder", "Birch") == approx((1.435137, 1.036073))


def test_team_with_zero_weight_is_newcomer(caplog):
    fit = fit_mle("zero_weight_team")
    assert predict_expected_goals(fit, "Alder", "Birch") == approx((1.282958, 0.975418))
    assert "Hazel" not in fit.teams
    assert_plausible_forecast(fit, "Hazel", "Birch")
    assert "Priced as newcomers, having no rating: Hazel" in caplog.text


def test_all_zero_weights_raises():
    with pytest.raises(sl.ScorelineError, match="Every match has weight 0"):
        sl.MLE().fit(sl.read(read_case_frame("base").with_columns(weight=0)))


def test_strong_decay_matches_reference():
    fit = fit_mle("season_20", half_life=math.log(2) / 0.05)
    assert get_home_advantage(fit) == approx(-0.031247)
    assert predict_expected_goals(fit, "Team 01", "Team 02") == approx((1.003551, 1.266543))
    assert fit.effective_matches == approx(57.7, 0.05)


def test_extreme_decay_requires_priors():
    half_life, matches = math.log(2) / 0.5, read_case("season_20")
    for model_class in (sl.MLE, sl.Bayes):
        with pytest.raises(sl.Undetermined, match=r"21.2 effective scores.*40 parameters"):
            model_class(half_life=half_life).fit(matches)
    fit = sl.Hierarchical(half_life=half_life).fit(matches)
    assert_plausible_forecast(fit, "Team 01", "Team 02")


@pytest.mark.parametrize("reference_date", [date(2024, 4, 20), date(2026, 4, 20)])
def test_decay_weights_are_invariant_to_reference_date(reference_date):
    weight = (-0.02 * (reference_date - pl.col("date")).dt.total_days()).exp()
    fit = sl.MLE().fit(sl.read(read_case_frame("season_20").with_columns(weight=weight)))
    assert predict_expected_goals(fit, "Team 01", "Team 02") == approx((1.563559, 0.882233))


@pytest.mark.parametrize("model", STATIC_MODELS)
@pytest.mark.parametrize("weight", [1e-6, 1e6])
def test_extreme_constant_weight_is_normalized(model, weight):
    weighted_fit = model.fit(sl.read(read_case_frame("base").with_columns(weight=weight)))
    expected = predict_expected_goals(model.fit(read_case("base")), "Alder", "Birch")
    assert predict_expected_goals(weighted_fit, "Alder", "Birch") == approx(expected)
