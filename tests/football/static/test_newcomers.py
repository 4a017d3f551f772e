"""The prior for teams with no history."""

import numpy as np
import polars as pl
import pytest

import scoreline as sl
from scoreline.football.static.newcomers import DEFAULT_PRIOR

from support import (
    approx,
    generate_random_league,
    get_rating,
    predict_expected_goals,
    read_case,
    read_case_frame,
)


def test_default_prior_applies_without_earlier_entrants():
    fit = sl.Hierarchical(new="Ivy").fit(read_case("base"))
    rating = get_rating(fit, "Ivy")
    assert (rating["attack"], rating["defence"]) == approx(tuple(DEFAULT_PRIOR.mean), 0.01)
    assert (rating["attack_sd"], rating["defence_sd"]) == approx(tuple(DEFAULT_PRIOR.sd), 0.01)
    assert fit.predict([("Ivy", "Elm")]).table()["mc_error"][0] < 0.002
    assert -0.3 < rating["attack"] < 0 < rating["defence"] < 0.3


@pytest.mark.parametrize("model", [sl.MLE(), sl.Hierarchical()])
@pytest.mark.parametrize("entrant_strength", [-0.5, 0.5])
def test_prior_is_estimated_from_entrants(model, entrant_strength):
    table = (
        generate_random_league(0, teams=40, matches=4000)
        .with_columns(
            date=pl.date(2020, 1, 1) + pl.duration(days=pl.int_range(pl.len()) // 8), weight=1.0
        )
        .unique(["date", "home", "away"], maintain_order=True)
    )
    is_home_entrant, is_away_entrant = (
        table[side].to_numpy() >= "T020" for side in ("home", "away")
    )
    rng = np.random.default_rng(1)
    supremacy = entrant_strength * (1.0 * is_home_entrant - is_away_entrant)
    table = table.with_columns(
        home_goals=rng.poisson(1.4 * np.exp(supremacy)),
        away_goals=rng.poisson(1.4 * np.exp(-supremacy)),
    ).filter(~(is_home_entrant | is_away_entrant) | (np.arange(table.height) > 1500))
    # Half of the teams are entrants, so the league mean is half of `entrant_strength`.
    expected_mean = [entrant_strength / 2, -entrant_strength / 2]
    assert model.fit(sl.read(table)).newcomer.mean == approx(expected_mean, 0.09)


@pytest.mark.parametrize("model", [sl.MLE(new="Ivy"), sl.Hierarchical(new="Ivy")])
def test_newcomer_is_centered_on_league_of_opponent(model):
    base_table = read_case_frame("base")
    high_scoring_table = read_case_frame("high_scoring").with_columns(
        pl.col("home", "away") + " II"
    )
    joint_fit = model.fit(sl.read(base_table, high_scoring_table))
    for table, opponent in ((base_table, "Birch"), (high_scoring_table, "Birch II")):
        expected = predict_expected_goals(model.fit(sl.read(table)), "Ivy", opponent)
        actual = predict_expected_goals(joint_fit, "Ivy", opponent)
        assert actual == pytest.approx(expected, rel=0.2)
