"""Maximum likelihood, against statsmodels and SciPy."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import linalg, optimize, stats

import scoreline as sl

from static_support import build_design_matrix, fit_mle, get_home_advantage
from support import (
    FOOTBALL_DATA_DIRECTORY,
    approx,
    generate_random_league,
    get_league_parameters,
    predict_expected_goals,
    requires_real_data,
)


def assert_matches_statsmodels(matches, half_life=None):
    fit, table = sl.MLE(half_life=half_life).fit(matches), matches.table()
    age_days = (table["date"].max() - table["date"]).dt.total_days().to_numpy()
    weights = table["weight"].to_numpy() * 0.5 ** (age_days / (half_life or np.inf))
    contrasts = linalg.null_space(np.ones((1, len(fit.teams))))
    basis = linalg.block_diag(np.eye(2), contrasts, contrasts)
    expected = sm.GLM(
        np.concatenate([table["home_goals"], table["away_goals"]]),
        build_design_matrix(table, fit.teams) @ basis,
        sm.families.Poisson(),
        freq_weights=np.tile(weights, 2),
    ).fit(tol=1e-13)
    summary = fit.summary()
    assert summary["value"].to_numpy() == approx(basis @ expected.params)
    assert summary["sd"].to_numpy() == approx(
        np.diag(basis @ expected.cov_params() @ basis.T) ** 0.5
    )
    assert (fit.log_likelihood, fit.aic) == approx((expected.llf, expected.aic))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("match_count", [150, 900])
def test_poisson_matches_statsmodels(seed, match_count):
    table = generate_random_league(seed, matches=match_count)
    assert_matches_statsmodels(sl.read(table), half_life=[None, 120][seed % 2])


@requires_real_data
def test_poisson_matches_statsmodels_on_five_seasons():
    assert_matches_statsmodels(sl.read(FOOTBALL_DATA_DIRECTORY / "I1" / "1[1-5]1?.csv"))


@pytest.mark.parametrize("match_count", [150, 900])
def test_dixon_coles_matches_scipy_optimum(match_count):
    table = generate_random_league(1, teams=5, matches=match_count)
    fit = sl.MLE(family="dixon-coles").fit(sl.read(table))
    goals = table["home_goals", "away_goals"].to_numpy().T
    design = build_design_matrix(table, fit.teams)
    low_score_masks = [(score == goals.T).all(axis=1) for score in np.ndindex(2, 2)]

    def compute_loss(parameters):
        rho, rates = parameters[0], np.exp(design @ parameters[1:]).reshape(2, -1)
        home_rates, away_rates = rates
        corrections = [-home_rates * away_rates * rho, home_rates * rho, away_rates * rho, -rho]
        tau = 1 + np.select(low_score_masks, corrections, 0)
        log_likelihoods = stats.poisson.logpmf(goals, rates).sum(axis=0) + np.log(tau.clip(1e-9))
        return -table["weight"].to_numpy() @ log_likelihoods

    optimum = optimize.minimize(compute_loss, np.zeros(13), jac="3-point")
    actual = fit.log_likelihood, get_league_parameters(fit)["rho"]
    assert actual == approx((-optimum.fun, optimum.x[0]))


def test_neutral_ground_splits_home_advantage():
    fit = fit_mle("base")
    home_goals, away_goals = predict_expected_goals(fit, "Alder", "Birch")
    factor = np.exp(get_home_advantage(fit) / 2)
    assert predict_expected_goals(fit, "Alder", "Birch", neutral=True) == approx(
        (home_goals / factor, away_goals * factor)
    )


def test_aggregation_and_sparse_solver_do_not_change_estimates(monkeypatch):
    matches = sl.read(generate_random_league(3, teams=80, matches=700))
    expected = sl.MLE(family="dixon-coles").fit(matches).summary()
    monkeypatch.setattr("scoreline.football.static.likelihood.MIN_AGGREGATION_MATCH_COUNT", 10**9)
    monkeypatch.setattr("scoreline.inference.newton.DENSE_LIMIT", 0)
    actual = sl.MLE(family="dixon-coles").fit(matches).summary()
    assert actual["value", "sd"].to_numpy() == approx(expected["value", "sd"].to_numpy())
