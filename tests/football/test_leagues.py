"""Detection of separate leagues."""

import polars as pl
import pytest

import scoreline as sl

from static_support import STATIC_MODELS, assert_plausible_forecast, fit_mle
from support import approx, predict_expected_goals, read_case, read_case_frame


def test_pairs_of_opening_round_are_one_league():
    assert_plausible_forecast(sl.Hierarchical().fit(read_case("round_one")), "Alder", "Birch")


def test_divisions_separate_leagues_from_opening_round():
    table = read_case_frame("round_one").with_columns(division=pl.Series(["E0", "E0", "I1", "I1"]))
    fit = sl.Hierarchical(like="Ivy=Cedar").fit(sl.read(table))
    assert len(fit.predict([("Alder", "Birch"), ("Ivy", "Elm")])) == 2
    for team in ("Cedar", "Ivy"):
        with pytest.raises(sl.Undetermined, match="separate leagues"):
            fit.predict([("Alder", team)])


@pytest.mark.parametrize("model", STATIC_MODELS)
def test_fixture_across_leagues_is_undetermined(model):
    fit = model.fit(read_case("two_groups"))
    assert_plausible_forecast(fit, "North A", "North B")
    with pytest.raises(sl.Undetermined, match="North A v South A: the teams are in separate"):
        fit.predict([("North A", "South A")])


def test_fit_to_two_leagues_matches_reference():
    fit = fit_mle("two_groups")
    assert (fit.log_likelihood, fit.free_parameters) == approx((-177.495321, 23))
    assert predict_expected_goals(fit, "North A", "North B") == approx((1.323075, 0.322294))
    assert fit.ratings()["group"].n_unique() == 2
