"""The properties that every family must have."""

import numpy as np
import polars as pl
import pytest
from scipy import special, stats

import scoreline as sl
from scoreline.families import FAMILIES
from scoreline.football.static.likelihood import build_regression

from support import (
    FOOTBALL_DATA_DIRECTORY,
    approx,
    generate_random_league,
    get_league_parameters,
    predict_expected_goals,
    read_case,
    requires_real_data,
)

TYPICAL_SHAPES = {
    "poisson": [],
    "dixon-coles": [-0.12],
    "bivariate": [0.25],
    "negative-binomial": [0.2],
    "zero-inflated": [0.12],
    "weibull-copula": [0.2, -0.9],
    "conway-maxwell": [0.25],
}
EXTREME_SHAPES = [
    *(("dixon-coles", [rho]) for rho in (0.05, -0.7, 0.6)),  # the last two are out of range
    ("negative-binomial", [2e-4]),
    ("weibull-copula", [-0.3, 2.0]),
    ("weibull-copula", [0.0, 0.0]),
    ("conway-maxwell", [-0.4]),
]
# penaltyblog 1.13.1 on La Liga 2013/14, with 30 terms in its Weibull series.
PENALTYBLOG_LOG_LIKELIHOODS = {
    "poisson": -1068.6212,
    "dixon-coles": -1068.3983,
    "bivariate": -1068.6483,
    "negative-binomial": -1068.6740,
    "zero-inflated": -1068.6213,
    "weibull-copula": -1067.9759,
}
parametrize_family = pytest.mark.parametrize("family_name", FAMILIES)
parametrize_shape = pytest.mark.parametrize(
    ("family_name", "shape"), [*TYPICAL_SHAPES.items(), *EXTREME_SHAPES], ids=str
)


@parametrize_shape
def test_derivatives_match_finite_differences(family_name, shape):
    family = FAMILIES[family_name]
    results = sl.read(generate_random_league(0, teams=4, matches=60)).results
    point = np.r_[np.random.default_rng(0).normal(0.1, 0.25, 9), shape]
    rates = np.exp(build_regression(results, 4, family).compute_predictors(point)[:2])
    grids = family.compute_grid(rates[:, :, None], np.array(shape)[:, None, None], 20)
    is_possible = grids[np.arange(60), *results.goals.astype(int)] > 1e-12
    likelihood = build_regression(results.filter_matches(is_possible), 4, family)
    step, tolerance = (1e-4, 1e-3) if family_name == "weibull-copula" else (1e-6, 1e-5)
    expansion = likelihood.compute_expansion(point)
    information = expansion.compute_information()
    for index, offset in enumerate(step * np.eye(len(point))):
        forward = likelihood.compute_expansion(point + offset)
        backward = likelihood.compute_expansion(point - offset)
        derivative = (forward.value - backward.value) / (2 * step)
        assert expansion.gradient[index] == approx(derivative, tolerance)
        curvature = (backward.gradient - forward.gradient) / (2 * step)
        assert information.to_dense()[index] == pytest.approx(curvature, rel=1e-6, abs=tolerance)
    assert information.to_sparse().toarray() == approx(information.to_dense(), 1e-10)
    _, gradients = likelihood.compute_gradients(point[:, None])
    assert gradients[:, 0] == approx(expansion.gradient, tolerance)


@parametrize_shape
@pytest.mark.parametrize("seed", range(5))
def test_grid_equals_the_likelihood_and_sums_to_one(compute_grid, family_name, shape, seed):
    rates = np.random.default_rng(seed).lognormal(0.2, 0.7, 2)
    grid = compute_grid(family_name, rates, shape)
    assert grid.min() >= 0
    assert grid.sum() == approx(1, 1e-9)
    for score in np.ndindex(4, 4):
        goals = np.array(score, float)[:, None]
        observations = FAMILIES[family_name].build_observations(goals, np.ones(1))
        with np.errstate(divide="ignore"):
            value = observations.compute_derivatives(np.r_[np.log(rates), shape][:, None, None])[0]
        assert np.exp(value) / special.factorial(score).prod() == approx(grid[score], 1e-11)


@parametrize_family
def test_zero_shape_reduces_to_the_poisson(compute_grid, family_name):
    grid = compute_grid(family_name, [1.7, 0.9], np.zeros(len(TYPICAL_SHAPES[family_name])))
    assert grid == approx(np.outer(*stats.poisson.pmf(range(len(grid)), [[1.7], [0.9]])), 1e-10)


@parametrize_family
def test_solve_rates_reproduces_the_means(compute_grid, family_name):
    shape = np.array(TYPICAL_SHAPES[family_name])[:, None]
    rates, shape = FAMILIES[family_name].solve_rates(np.array([[2.6], [0.7]]), shape)
    grid = compute_grid(family_name, rates[:, 0], shape[:, 0])
    assert [grid.sum(axis=1), grid.sum(axis=0)] @ np.arange(len(grid)) == approx([2.6, 0.7], 1e-7)


def simulate_matches(compute_grid, family_name, repeat_count):
    """Return `repeat_count` results for each ordered pair of four teams."""
    rng, attack, defence = np.random.default_rng(1), [0.3, 0.1, -0.1, -0.3], [-0.2, 0.2, -0.1, 0.1]
    rows = []
    for home, away in zip(*(1 - np.eye(4)).nonzero(), strict=True):
        log_rates = 0.35 + attack[home] + defence[away], 0.1 + attack[away] + defence[home]
        grid = compute_grid(family_name, np.exp(log_rates), TYPICAL_SHAPES[family_name])
        cells = rng.choice(grid.size, repeat_count, p=grid.ravel() / grid.sum())
        rows += [(f"T{home}", f"T{away}", *divmod(cell, len(grid))) for cell in cells.tolist()]
    table = pl.DataFrame(rows, ["home", "away", "home_goals", "away_goals"], orient="row")
    dates = np.datetime64("2000-01-01") + rng.permutation(len(rows)).astype("timedelta64[D]")
    return sl.read(table.with_columns(date=dates))


@parametrize_family
def test_mle_recovers_known_parameters(compute_grid, family_name):
    fit = sl.MLE(family=family_name).fit(simulate_matches(compute_grid, family_name, 500))
    expected = {"intercept": 0.1, "home_advantage": 0.25}
    expected |= zip(FAMILIES[family_name].shapes, TYPICAL_SHAPES[family_name], strict=True)
    for parameter, value, sd in fit.league()["parameter", "value", "sd"].rows():
        assert abs(value - expected[parameter]) < 3.5 * sd < 0.45
    assert fit.ratings().sort("team")["attack"].to_list() == approx([0.3, 0.1, -0.1, -0.3], 0.06)


@pytest.mark.parametrize("model_class", [sl.Hierarchical, sl.Bayes, sl.Dynamic])
@parametrize_family
def test_every_model_agrees_with_the_mle(compute_grid, model_class, family_name, tmp_path):
    matches = simulate_matches(compute_grid, family_name, 40)
    mle_fit = sl.MLE(family=family_name).fit(matches)
    options = {} if model_class is sl.Dynamic else {"mc_error": 0.01}
    fit = model_class(family=family_name, **options).fit(matches)
    fit.save(tmp_path / "fit")
    forecast = sl.load(tmp_path / "fit").predict([("T0", "T3")])
    assert forecast.grid(0).sum() == approx(1, 1e-8)
    assert forecast.grid(0) == approx(fit.predict([("T0", "T3")]).grid(0), 1e-12)
    tolerance = 0.25 if model_class is sl.Dynamic else 0.06
    assert predict_expected_goals(fit, "T0", "T3") == pytest.approx(
        predict_expected_goals(mle_fit, "T0", "T3"), rel=tolerance
    )
    for shape_name, value, sd in mle_fit.league().slice(2)["parameter", "value", "sd"].rows():
        assert get_league_parameters(fit)[shape_name] == approx(value, 2 * sd)


@pytest.mark.parametrize("case_name", ["high_scoring", "score_31_0", "never_scored"])
@parametrize_family
def test_edge_case_likelihood_is_at_least_the_poisson_likelihood(family_name, case_name):
    matches = read_case(case_name)
    fit = sl.MLE(family=family_name).fit(matches)
    assert fit.log_likelihood >= sl.MLE().fit(matches).log_likelihood - 1e-6
    assert fit.predict([fit.teams[:2]]).outcomes().sum() == approx(1, 1e-8)


@requires_real_data
@pytest.mark.parametrize(("family_name", "reference"), PENALTYBLOG_LOG_LIKELIHOODS.items())
def test_likelihood_is_at_least_that_of_penaltyblog(family_name, reference):
    fit = sl.MLE(family=family_name).fit(sl.read(FOOTBALL_DATA_DIRECTORY / "SP1" / "1314.csv"))
    assert reference - 1e-4 <= fit.log_likelihood < reference + 0.5
