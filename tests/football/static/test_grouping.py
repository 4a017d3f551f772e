"""Fits by groups of teams, with the size limits lowered so that a dense fit is the reference."""

import numpy as np
import polars as pl
import pytest

import scoreline as sl
from scoreline.football.static import grouping
from scoreline.inference.blocks import BlockCovariance

from static_support import generate_three_leagues
from support import approx

FIXTURES = [("A T000", "A T001"), ("C T003", "C T002"), ("B T001", "New")]


def remove_goals(table, team):
    return table.with_columns(
        pl.col(f"{side}_goals") * (pl.col(side) != team) for side in ("home", "away")
    )


def fit_by_groups(model, matches):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grouping, "MAX_UNGROUPED_TEAM_COUNT", 5)
        patch.setattr(grouping, "MAX_MEAN_GROUP_SIZE", 9)
        return model.fit(matches)


def extract_floats(table):
    return table.select(pl.col(float)).fill_null(0).to_numpy()


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (generate_three_leagues(), {}),
        (generate_three_leagues(has_cup=True), {"family": "dixon-coles", "covariates": "rain"}),
        (
            remove_goals(generate_three_leagues(), "B T004"),
            {"family": "negative-binomial", "like": "Copy=A T001:1,A T002:1"},
        ),
        (generate_three_leagues().with_columns(neutral=True), {"family": "bivariate"}),
    ],
)
def test_block_covariance_equals_dense_covariance(table, settings, tmp_path):
    matches, model = sl.read(table, covariates=["rain"]), sl.MLE(new="New", **settings)
    fit_by_groups(model, matches).save(tmp_path / "fit")
    dense_fit, block_fit = model.fit(matches), sl.load(tmp_path / "fit")
    dense_covariance = dense_fit.estimates.covariance
    assert isinstance(block_fit.estimates.covariance, BlockCovariance)
    all_indices = np.ix_(*[range(len(dense_covariance))] * 2)
    assert block_fit.estimates.covariance[all_indices] == approx(dense_covariance, 1e-10)
    for actual, expected in (
        (block_fit.summary(), dense_fit.summary()),
        (block_fit.predict(FIXTURES).table(), dense_fit.predict(FIXTURES).table()),
    ):
        assert extract_floats(actual) == approx(extract_floats(expected), 1e-9)


def test_grouped_fit_rejects_covariate_collinear_with_home_advantage():
    table = generate_three_leagues().with_columns(neutral=False, home_fans=1, away_fans=0)
    with pytest.raises(sl.Undetermined, match="no finite estimate"):
        fit_by_groups(sl.MLE(covariates="fans"), sl.read(table, covariates=["fans"]))


@pytest.mark.parametrize(
    ("model", "has_cup"),
    [
        (sl.Hierarchical(), True),
        (sl.Hierarchical(family="dixon-coles"), False),
        (sl.Bayes(), False),
    ],
)
def test_grouped_sampling_matches_dense_posterior(model, has_cup):
    matches = sl.read(generate_three_leagues(has_cup=has_cup))
    actual, expected = fit_by_groups(model, matches).summary(), model.fit(matches).summary()
    standard_errors = np.hypot(actual["mc_error"], expected["mc_error"])
    z_scores = (actual["value"] - expected["value"]) / standard_errors
    assert 0.1 < z_scores.abs().max() < 4.5
    assert (actual["sd"] / expected["sd"]).to_numpy() == approx(1, 0.12)
