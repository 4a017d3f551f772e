"""Results that leave some parameters without a finite, unique estimate."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import linalg, optimize

import scoreline as sl

from static_support import (
    MODELS_WITHOUT_PRIORS,
    assert_plausible_forecast,
    build_design_matrix,
    fit_mle,
    get_home_advantage,
)
from support import (
    INTERNATIONALS_FILE,
    approx,
    generate_random_league,
    get_rating,
    predict_expected_goals,
    read_case,
    read_case_frame,
    requires_real_data,
)


def find_positive_rates(design, goals):
    """Return a mask of the scores whose estimated rate is positive, by linear programming."""
    zero_score_design, parameter_count = design[goals == 0], design.shape[1]
    zero_count = len(zero_score_design)
    slacks = optimize.linprog(
        np.r_[np.zeros(parameter_count), -np.ones(zero_count)],
        A_ub=np.hstack([zero_score_design, np.eye(zero_count)]),
        b_ub=np.zeros(zero_count),
        A_eq=np.pad(design[goals > 0], ((0, 0), (0, zero_count))),
        b_eq=np.zeros((goals > 0).sum()),
        bounds=[(None, None)] * parameter_count + [(0, 1)] * zero_count,
    ).x[parameter_count:]
    is_positive = np.ones(len(goals), dtype=bool)
    is_positive[goals == 0] = slacks < 0.5
    return is_positive


@pytest.mark.parametrize("seed", range(25))
def test_rates_are_forecast_exactly_when_identified(seed):
    sparse_table = generate_random_league(seed, teams=9, matches=16, level=-0.2)
    table = sparse_table.with_columns(neutral=True, weight=1.0)
    fit = sl.MLE().fit(sl.read(table))
    design = build_design_matrix(table, fit.teams)
    goals = np.concatenate([table["home_goals"], table["away_goals"]])
    is_positive = find_positive_rates(design, goals)
    design, goals = design[is_positive], goals[is_positive]
    null_space, row_space = linalg.null_space(design), linalg.orth(design.T)
    expected = sm.GLM(goals, design @ row_space, sm.families.Poisson()).fit(tol=1e-13)
    assert fit.log_likelihood == approx(expected.llf)
    for home in fit.estimates.teams:
        for away in set(fit.estimates.teams) - {home}:
            fixture = pl.DataFrame({"home": [home], "away": [away], "neutral": True})
            fixture_design = build_design_matrix(fixture, fit.teams)
            if np.abs(fixture_design @ null_space).max() < 1e-8:
                expected_rates = np.exp(fixture_design @ row_space @ expected.params)
                actual_rates = predict_expected_goals(fit, home, away, neutral=True)
                assert actual_rates == pytest.approx(expected_rates, rel=1e-6)
            else:
                with pytest.raises(sl.Undetermined):
                    fit.predict([(home, away)], neutral=True)


@pytest.mark.parametrize("model", [sl.MLE(), sl.MLE(family="dixon-coles"), sl.Bayes()])
@pytest.mark.parametrize(
    "table",
    [
        read_case_frame("base").with_columns(away_goals=0),
        read_case_frame("base").with_columns(home_goals=0, away_goals=0),
        read_case_frame("cross_only").filter(pl.col("home").str.starts_with("East")),
    ],
    ids=["no away goals", "no goals", "one side always at home"],
)
def test_unidentified_home_advantage_raises(model, table):
    with pytest.raises(sl.Undetermined, match="no finite estimate"):
        model.fit(sl.read(table))


@pytest.mark.parametrize(
    ("case_name", "team", "log_likelihood", "home_advantage", "expected_goals"),
    [
        ("never_scored", "Hazel", -144.294539, 0.237130, (1.469566, 1.446915)),
        ("never_conceded", "Alder", -148.236525, 0.193371, (1.683350, 1.629866)),
    ],
)
def test_team_without_finite_estimate_is_newcomer(
    case_name, team, log_likelihood, home_advantage, expected_goals, caplog
):
    fit = fit_mle(case_name, new="Stranger")
    assert team in caplog.text
    assert (fit.log_likelihood, get_home_advantage(fit)) == approx((log_likelihood, home_advantage))
    assert predict_expected_goals(fit, "Cedar", "Birch") == approx(expected_goals)
    assert predict_expected_goals(fit, team, "Birch") == approx(
        predict_expected_goals(fit, "Stranger", "Birch")
    )
    assert get_rating(sl.Bayes().fit(read_case(case_name)), team)["basis"] == "newcomer"
    assert_plausible_forecast(sl.Hierarchical().fit(read_case(case_name)), team, "Birch")


@pytest.mark.parametrize("model", MODELS_WITHOUT_PRIORS)
def test_single_round_requires_priors(model):
    with pytest.raises(sl.Undetermined, match=r"8 effective scores.*16 parameters.*hierarchical"):
        model.fit(read_case("round_one"))


def test_bipartite_schedule_identifies_only_cross_pairings():
    matches = read_case("cross_only")
    point_fit = sl.MLE().fit(matches)
    assert predict_expected_goals(point_fit, "East A", "West A") == approx((1.046382, 0.776515))
    assert point_fit.free_parameters == 15
    for model in MODELS_WITHOUT_PRIORS:
        fit = model.fit(matches)
        with pytest.raises(sl.Undetermined, match=r"East A v East B.*do not determine"):
            fit.predict([("East A", "East B")])
        with pytest.raises(sl.Undetermined, match="one scale"):
            fit.ratings()
    assert_plausible_forecast(sl.Hierarchical().fit(matches), "East A", "East B")


def test_flat_prior_treats_team_with_decayed_results_as_newcomer():
    table = generate_random_league(2, matches=900)
    has_inactive_team = ((table["home"] == "T000") | (table["away"] == "T000")).to_numpy()
    matches = sl.read(table.filter(~has_inactive_team | (np.arange(900) < 100)))
    ratings = sl.Bayes(half_life=60).fit(matches).ratings()
    assert ratings["basis"].to_list() == ["newcomer"] + ["results"] * 7


@requires_real_data
@pytest.mark.parametrize("family", ["poisson", "dixon-coles"])
def test_internationals_fit_despite_unidentified_teams(family):
    recent_results = sl.read(INTERNATIONALS_FILE).table().filter(pl.col("date").dt.year() >= 2018)
    fit = sl.MLE(family=family).fit(sl.read(recent_results))
    assert get_rating(fit, "Spain")["attack"] > get_rating(fit, "Malta")["attack"] + 1
    assert "newcomer" in fit.ratings()["basis"]
    with pytest.raises(sl.Undetermined):
        fit.predict([("Spain", "Mapuche")])
