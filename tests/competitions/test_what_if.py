"""What-if results and fixture importance."""

import polars as pl
import pytest

import scoreline as sl

from reference_tables import index_by_team
from support import approx


def test_what_if_score_equals_played_result(league_fit, league_matches):
    season = sl.simulate_season(league_fit, runs=20_000, fixed=True)
    _, home, away = season.fixtures.row(0)
    if_fixture = pl.when(pl.col("home_goals").is_null(), home=home, away=away)
    updated_rows = league_matches.table().with_columns(
        home_goals=if_fixture.then(0).otherwise("home_goals"),
        away_goals=if_fixture.then(12).otherwise("away_goals"),
    )
    expected_table = sl.simulate_season(league_fit, sl.read(updated_rows), fixed=True).table()
    table = season.what_if(f"{home.upper()} 0\u201312 {away}").table()
    for column, tolerance in ("points_mean", 0.15), ("p_first", 0.012):
        assert index_by_team(table, column) == approx(
            index_by_team(expected_table, column), tolerance
        )
    baseline_probabilities = index_by_team(season.table(), "p_last")
    for team, probability, change in table["team", "p_last", "change_last"].rows():
        assert change == approx(probability - baseline_probabilities[team])


def test_invalid_what_if_result_raises(league_fit):
    season = sl.simulate_season(league_fit, runs=10)
    _, home, away = season.fixtures.row(0)
    for results, expected_message in (
        (f"{home} v {away}", "not a result"),
        (f"Nobody beat {home}", "Nobody"),
        (3, "`results` must be"),
        ([(home, away)], "`results` must be"),
    ):
        with pytest.raises(sl.ScorelineError, match=expected_message):
            season.what_if(results)


def test_importance_probabilities_match_what_if(league_fit):
    season = sl.simulate_season(league_fit, runs=60_000)
    importance = season.importance()
    top_row = importance.row(0, named=True)
    assert importance.height == season.fixtures.height
    assert importance["importance"][0] > 5 * importance["importance"][-1]
    for verb, result in ("beat", "home"), ("lose to", "away"):
        table = season.what_if(f"{top_row['home']} {verb} {top_row['away']}").table()
        probability = index_by_team(table, f"p_{top_row['prize']}")[top_row["team"]]
        assert probability == approx(top_row[f"p_if_{result}"], 0.02)
