"""Each family's probabilities, compared with an independent reference."""

from math import exp, factorial, lgamma

import numpy as np
import pytest
from scipy import stats

from scoreline.families import FAMILIES

from support import approx

RATES = [1.7, 0.9]


def test_poisson_grid_size_is_sufficient_and_tight():
    rates = np.geomspace(1e-3, 200, 300)
    sizes = FAMILIES["poisson"].compute_grid_size(rates, np.empty((0, 1, 1)), 1e-10)
    assert stats.poisson.sf(sizes - 1, rates).max() < 1e-10
    assert (sizes < 1.1 * stats.poisson.isf(1e-10, rates) + 4).all()


def test_negative_binomial_matches_scipy(compute_grid):
    pmf = compute_grid("negative-binomial", RATES, [0.25]).sum(axis=1)
    assert pmf == approx(stats.nbinom.pmf(range(len(pmf)), 4, 4 / 5.7), 1e-10)


def test_zero_inflated_is_a_poisson_mixture(compute_grid):
    pmf = compute_grid("zero-inflated", RATES, [0.2]).sum(axis=1)
    goals = np.arange(len(pmf))
    assert pmf == approx(0.2 * (goals == 0) + 0.8 * stats.poisson.pmf(goals, 1.7), 1e-10)


def test_conway_maxwell_satisfies_its_recurrence(compute_grid):
    pmf = compute_grid("conway-maxwell", RATES, [0.3]).sum(axis=1)
    assert pmf[1:8] / pmf[:7] == approx(1.7 / np.arange(1, 8) ** 1.3, 1e-10)


def test_bivariate_has_its_covariance_and_a_skellam_margin(compute_grid):
    grid = compute_grid("bivariate", RATES, [0.3])
    home, away = np.indices(grid.shape)
    assert (grid * (home - 2.0) * (away - 1.2)).sum() == approx(0.3, 1e-7)
    margins = [-1, 0, 2]
    margin_pmf = [np.trace(grid, -margin) for margin in margins]
    assert margin_pmf == approx(stats.skellam.pmf(margins, *RATES))


@pytest.mark.parametrize(("log_shape", "kappa"), [(0.3, -1.5), (-0.3, 4)])
def test_weibull_copula_matches_the_published_series(compute_grid, log_shape, kappa):
    shape, term_count = exp(log_shape), 45
    recurrence = np.zeros((term_count, term_count))
    for row, column in zip(*np.tril_indices(term_count, -1), strict=True):
        log_numerator = lgamma(shape * (row - column) + 1) + lgamma(shape * column + 1)
        recurrence[row, column] = exp(log_numerator - lgamma(shape * row + 1))
        recurrence[row, column] /= factorial(row - column)
    alphas = [np.array([1 / factorial(term) for term in range(term_count)])]
    for _ in range(5):
        alphas.append(recurrence @ alphas[-1])
    signs = (-1.0) ** np.arange(6)
    home_cdf, away_cdf = (
        np.r_[0, (alphas @ (-rate) ** np.arange(term_count) * signs).cumsum()] for rate in RATES
    )
    numerator = np.outer(np.expm1(-kappa * home_cdf), np.expm1(-kappa * away_cdf))
    copula = -np.log1p(numerator / np.expm1(-kappa)) / kappa
    grid = compute_grid("weibull-copula", RATES, [log_shape, kappa])
    assert grid[:6, :6] == approx(np.diff(np.diff(copula, axis=0)), 1e-9)


@pytest.mark.parametrize(("rate", "log_shape"), [(30, -0.5), (100, -0.5), (100, -0.3)])
def test_weibull_copula_grid_is_valid_for_an_extreme_draw(compute_grid, rate, log_shape):
    grid = compute_grid("weibull-copula", [rate, 1], [log_shape, 1])
    assert grid.min() >= 0
    assert grid.sum() == approx(1)
