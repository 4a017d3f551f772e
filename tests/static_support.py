"""Shared helpers for tests of the static football models on the invented files in `cases/`.

The expected values in those tests come from statsmodels, SciPy or a closed form.
"""

import numpy as np
import polars as pl

import scoreline as sl

from support import generate_random_league, get_league_parameters, predict_row, read_case

STATIC_MODELS = [sl.MLE(), sl.Bayes(), sl.Hierarchical()]
MODELS_WITHOUT_PRIORS = [sl.MLE(), sl.Bayes()]
BASE_LOG_LIKELIHOOD = -166.064400  # of the Poisson fit to base.csv


def fit_mle(case_name, **settings):
    return sl.MLE(**settings).fit(read_case(case_name))


def get_home_advantage(fit):
    return get_league_parameters(fit)["home_advantage"]


def compute_over_probability(forecast, line):
    return forecast.mean(sum(forecast.goals) > line)[0]


def assert_plausible_forecast(fit, home, away):
    row = predict_row(fit, home, away)
    assert all(0.05 < row[f"expected_{side}"] < 4 for side in ("home", "away"))
    assert all(0.01 < row[f"p_{outcome}"] < 0.9 for outcome in ("home", "draw", "away"))


def build_design_matrix(table, teams):
    """Return a row per home score, then per away score.

    The columns are intercept, home advantage, attacks and defences.
    """
    is_home, is_away = (np.equal.outer(table[side].to_list(), teams) for side in ("home", "away"))
    away_shares = table["neutral"].to_numpy() / 2
    home_shares = np.concatenate([1 - away_shares, away_shares])
    team_indicators = np.block([[is_home, is_away], [is_away, is_home]])
    return np.column_stack([np.ones(len(home_shares)), home_shares, team_indicators])


def generate_three_leagues(*, has_cup=False):
    """Return the results of three leagues. The optional cup links them, and adds one team."""
    tables = [
        generate_random_league(seed, teams=team_count, matches=12 * team_count).with_columns(
            pl.col("home", "away").str.replace("^", f"{division} "), division=pl.lit(division)
        )
        for seed, (division, team_count) in enumerate({"A": 6, "B": 9, "C": 7}.items())
    ]
    if has_cup:
        ties = tables[0].gather_every(12).with_columns(pl.col("date") + pl.duration(days=1))
        away_teams = pl.Series(["B T000", "C T000", "B T001", "C T001", "B T002", "Guests"])
        tables.append(ties.with_columns(away=away_teams, division=pl.lit("Cup")))
    return pl.concat(tables).with_columns(rain=pl.int_range(pl.len()) % 5)
