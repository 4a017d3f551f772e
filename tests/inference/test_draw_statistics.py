"""Statistics of posterior draws, against ArviZ and known densities."""

import arviz as az
import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import signal, special, stats

from scoreline.inference.diagnostics import compute_diagnostics, compute_monte_carlo_error
from scoreline.inference.leave_one_out import compute_psis_loo
from scoreline.inference.summaries import compute_hdi, estimate_mode

from support import approx


def test_psis_loo_matches_arviz():
    rng = np.random.default_rng(0)
    draw_count = 2500  # gives an integer tail length
    log_likelihoods = stats.norm.logpdf(np.c_[[0, 1, 3, 6]], rng.normal(0, 0.6, draw_count))
    log_weights, expected_pareto_k = array_stats.psislw(log_likelihoods)  # negates its argument
    log_densities, pareto_k = compute_psis_loo(log_likelihoods)
    assert log_densities == approx(special.logsumexp(log_weights + log_likelihoods, axis=1), 1e-9)
    assert pareto_k == approx(expected_pareto_k, 1e-9)


@pytest.mark.parametrize("autocorrelation", [-0.4, 0, 0.6, 0.97])
def test_diagnostics_match_arviz(autocorrelation):
    noise = np.random.default_rng(1).standard_t(5, (6, 4, 300))
    # Rounding creates tied values, as rejected proposals do.
    draws = signal.lfilter([1], [1, -autocorrelation], noise).round(1)
    draws[0, 0] += 1
    statistics = np.array([*compute_diagnostics(draws), compute_monte_carlo_error(draws)]).T
    for actual, values in zip(statistics, draws, strict=True):
        tail_ess = min(
            az.ess((values <= np.quantile(values, level)) * 1.0, method="mean")
            for level in (0.05, 0.95)
        )
        mc_error = values.std(ddof=1) / np.sqrt(az.ess(values, method="mean"))
        expected = np.array([az.rhat(values), az.ess(values), tail_ess, mc_error])
        assert actual == pytest.approx(expected, rel=1e-6)


def test_mode_and_hdi_match_known_densities():
    rng = np.random.default_rng(0)
    draws = np.sort([rng.gamma(5, size=40_000), rng.exponential(size=40_000)])
    assert (estimate_mode(draws[0]), estimate_mode(draws[1])) == approx((4, 0), 0.15)
    (gamma_low, exponential_low), (gamma_high, exponential_high) = compute_hdi(draws, 0.95)
    assert stats.gamma.pdf(gamma_low, 5) == pytest.approx(stats.gamma.pdf(gamma_high, 5), rel=0.2)
    assert stats.gamma.cdf(gamma_high, 5) - stats.gamma.cdf(gamma_low, 5) == approx(0.95, 0.005)
    assert (exponential_low, exponential_high) == approx((0, -np.log(0.05)), 0.07)
