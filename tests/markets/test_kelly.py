"""Kelly stakes."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize

import scoreline as sl

from support import approx


@pytest.mark.parametrize(
    ("odds", "probabilities", "stakes", "growth"),
    [
        ([2.4, 3.3, 3.3], [0.52, 0.29, 0.19], [0.237568, 0.084595, 0], 0.028575),
        ([1.9, 3.3, 4.0], [0.48, 0.28, 0.24], [0, 0, 0], 0),
        ([1.5, 4.5, 7.0], [0.88, 0.08, 0.04], [0.64, 0, 0], 0.121718),
        ([2, 4, 4], [0.6, 0.2, 0.2], [0.2, 0, 0], 0.020136),
        ([2.2, 3.7, 4], [0.5, 0.25, 0.25], [0.5, 0.25, 0.25], 0.028165),
    ],
)
def test_exclusive_outcomes_match_reference_values(odds, probabilities, stakes, growth):
    table = sl.kelly(odds, probabilities)
    assert (*table["stake"], table["growth"][0]) == approx((*stakes, growth))
    assert (table["stake"] == 0).to_list() == [stake == 0 for stake in stakes]
    assert sl.kelly(odds, probabilities, fraction=0.5)["stake"].equals(table["stake"] / 2)


@pytest.mark.parametrize("seed", range(40))
def test_exclusive_outcomes_match_the_closed_form(seed):
    rng = np.random.default_rng(seed)
    probabilities = rng.dirichlet(np.ones(rng.integers(2, 12)))
    expected_returns = rng.lognormal(-0.03, rng.choice([0.02, 0.5]), len(probabilities))
    odds = (expected_returns / probabilities).clip(1.01)
    reserve, backed_outcomes = 1, []
    for outcome in np.argsort(-probabilities * odds):
        if probabilities[outcome] * odds[outcome] > reserve:
            backed_outcomes.append(outcome)
            implied_sum = (1 / odds[backed_outcomes]).sum()
            reserve = (1 - probabilities[backed_outcomes].sum()) / (1 - implied_sum)
    expected_stakes = (probabilities - reserve / odds).clip(0)
    assert sl.kelly(odds, probabilities)["stake"].to_numpy() == approx(expected_stakes, 1e-5)


def test_simultaneous_bets_with_pushes_match_an_enumeration():
    odds, wins, pushes = np.array([[2, 3.1, 1.8, 2], [0.58, 0.33, 0.5, 0.4], [0, 0.1, 0.2, 0]])
    scenarios = np.array([*product(range(3), repeat=4)])
    probabilities = np.choose(scenarios, [wins, pushes, 1 - wins - pushes]).prod(axis=1)
    profits = np.choose(scenarios, [odds - 1, 0, -1])
    optimum = optimize.minimize(
        lambda stakes: -probabilities @ np.log1p(profits @ stakes),
        [0.05] * 4,
        bounds=[(0, 0.24)] * 4,
        tol=1e-14,
    )
    table = sl.kelly(odds, wins, push=pushes, simultaneous=True)
    assert (*table["stake"], table["growth"][0]) == approx((*optimum.x, -optimum.fun), 1e-5)
    assert sl.kelly(1.8, 0.5, push=0.2)["stake"][0] == approx((0.4 - 0.3) / (0.8 * 0.8))


def test_simultaneous_stakes_never_exceed_the_bankroll():
    stakes = sl.kelly([2] * 100, [0.6] * 100, simultaneous=True)["stake"].to_numpy()
    assert stakes == approx(0.01)
    assert stakes.sum() < 1 + 1e-12


@pytest.mark.parametrize(
    ("odds", "probabilities", "parameter"),
    [
        (0, 0.5, "odds"),
        (0.5, 0.5, "odds"),
        (1.0, 0.5, "odds"),
        (-150, 0.6, "odds"),
        ([], [], "odds"),
        (2, np.nan, "probabilities"),
        (2, 55, "probabilities"),
        ([2, 2], [0.6, 0.6], "probabilities"),
        ([2, 2], 0.5, "probabilities"),
    ],
)
def test_invalid_odds_or_probabilities_raise(odds, probabilities, parameter):
    with pytest.raises(sl.ScorelineError, match=f"`{parameter}`"):
        sl.kelly(odds, probabilities)
