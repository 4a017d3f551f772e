from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats

import scoreline as sl

from backtest_support import (
    PROBABILITY_COLUMNS,
    START_DATE,
    ConstantModel,
    add_closing_odds,
    backtest_two_divisions,
    simulate_two_divisions,
)
from support import approx, read_case, read_case_frame


def test_scores_match_their_definitions():
    table = add_closing_odds(read_case_frame("base"))
    result = sl.backtest(sl.read(table), ConstantModel(), start=START_DATE)
    model_row, market_row = result.table().rows(named=True)
    test_matches = table.filter(pl.col("date") >= START_DATE)
    home_goals, away_goals = test_matches["home_goals", "away_goals"].to_numpy().T
    outcomes = np.sign(home_goals - away_goals)[:, None] == [1, 0, -1]
    skellam, implied = stats.skellam(1.5, 1.0), 1 / np.array([2.1, 3.4, 3.6])
    model_probabilities = np.array([skellam.sf(0), skellam.pmf(0), skellam.cdf(-1)])
    exponent = optimize.brentq(lambda power: (implied**power).sum() - 1, 0.5, 2)
    market_probabilities, match_count = implied**exponent, test_matches.height
    for row, probabilities in (
        (model_row, model_probabilities),
        (market_row, market_probabilities),
    ):
        errors = probabilities - outcomes
        assert row["matches"] == match_count
        assert row["log_loss"] == approx(-np.log(outcomes @ probabilities).mean())
        assert row["result_deviance"] == approx(2 * match_count * row["log_loss"])
        assert row["brier"] == approx((errors**2).sum() / match_count)
        assert row["rps"] == approx((errors[:, 0] ** 2 + errors[:, 2] ** 2).mean() / 2)
        assert row["kl_from_market"] == approx(stats.entropy(market_probabilities, probabilities))
    log_likelihoods = stats.poisson.logpmf(home_goals, 1.5) + stats.poisson.logpmf(away_goals, 1.0)
    assert model_row["score_deviance"] == approx(-2 * log_likelihoods.sum())
    assert market_row["score_deviance"] is None
    likelihood_ratio = np.exp((market_row["result_deviance"] - model_row["result_deviance"]) / 2)
    assert model_row["result_weight"] == approx(likelihood_ratio / (1 + likelihood_ratio))


def test_division_and_end_filter_the_test_matches_but_not_the_training_data():
    is_in_division = pl.col("home") < "D"
    matches = sl.read(
        read_case_frame("base").with_columns(division=pl.when(is_in_division).then(pl.lit("A")))
    )
    all_predictions = sl.backtest(matches, sl.MLE(), start=START_DATE).predictions
    result = sl.backtest(matches, sl.MLE(), start=START_DATE, end="2023-10-21", division="a")
    expected = all_predictions.filter(is_in_division, pl.col("date") <= date(2023, 10, 21))
    assert result.predictions.equals(expected)
    assert result.table()["model"].to_list() == ["mle"]


def test_alias_applies_before_its_team_first_appears():
    is_training_row = pl.col("date") < START_DATE
    renamed_sides = {
        side: pl.when(is_training_row).then(pl.col(side).replace("Elm", "Wych")).otherwise(side)
        for side in ("home", "away")
    }
    renamed_matches = sl.read(read_case_frame("base").with_columns(**renamed_sides))
    actual = sl.backtest(renamed_matches, sl.MLE(alias="Wych=Elm"), start=START_DATE)
    expected = sl.backtest(read_case("base"), sl.MLE(), start=START_DATE)
    assert actual.per_match.equals(expected.per_match)


def test_market_uses_the_first_complete_book_of_each_match(tmp_path):
    path = tmp_path / "E0.csv"
    path.write_text(
        "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A,VCH,VCD,VCA,VCCH,VCCD,VCCA,"
        "MaxH,MaxD,MaxA,AvgH,AvgD,AvgA,PSCH,PSCD,PSCA,AvgCH,AvgCD,AvgCA\n"
        "E0,01/08/21,A,B,1,0,1.5,3,3,2.5,3,5,9,9,9,9,9,9,4,4,2,4,2,4,2,4,4\n"
        "E0,02/08/21,A,B,1,0,1.5,3,3,2.5,3,5,9,9,9,9,9,9,4,4,2,4,2,4,2,0,4\n"
        "E0,03/08/21,A,B,1,0,1.5,3,3,2.5,3,5,9,9,9,9,9,9,4,4,2,#,2,4,,,\n"
        "E0,04/08/21,A,B,1,0,3,3,3,2.5,,5\n"
    )

    def compute_market_probabilities(market):
        result = sl.backtest(sl.read(path), ConstantModel(), start="2021-08-01", market=market)
        return result.per_match.filter(model="market")[PROBABILITY_COLUMNS].to_numpy()

    expected_closing = np.vstack([(1 + np.eye(3)) / 4, [1 / 3] * 3])
    expected_bookmakers = np.array([[6 / 13, 4 / 13, 3 / 13], [1 / 3] * 3])
    assert compute_market_probabilities("closing") == approx(expected_closing)
    assert compute_market_probabilities("bookmakers")[[0, 3]] == approx(expected_bookmakers)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2030-01-01"}, "no results to score"),
        ({"start": "2023-01-01", "refit": "never"}, "mle priced no match"),
        ({"start": START_DATE, "division": "E9"}, "division.*'E9'"),
        ({"start": START_DATE, "refit": "month"}, "`refit` must be .* got 'month'"),
        ({"start": START_DATE, "market": "opening"}, "market.*'opening'"),
    ],
)
def test_invalid_options_raise_an_error_with_the_cause(options, message):
    with pytest.raises(sl.ScorelineError, match=message):
        sl.backtest(read_case("base"), sl.MLE(), **options)


def test_promoted_label_marks_the_matches_of_teams_new_to_the_top_division():
    previous_teams, current_teams = (
        {*simulate_two_divisions().filter(division="D1", season=season)["home"]}
        for season in ("2011", "2012")
    )
    promoted_teams = current_teams - previous_teams
    rows = backtest_two_divisions().predictions.filter(model="constant", season="2012")
    has_promoted_team = pl.col("home").is_in(promoted_teams) | pl.col("away").is_in(promoted_teams)
    expected = (
        pl.when(~has_promoted_team)
        .then(pl.lit("no"))
        .when(pl.col("date") < date(2012, 9, 4))
        .then(pl.lit("first five"))
        .otherwise(pl.lit("later"))
    )
    assert rows["promoted"].equals(rows.select(expected).to_series())


def test_totals_are_scored_on_the_matches_with_total_odds():
    result = backtest_two_divisions()
    scored_rows = result.predictions.filter("scored", model="elo")
    rows = simulate_two_divisions().join(scored_rows, ["date", "home"], "semi")
    rows = rows.drop_nulls("closing_over")
    is_over = (rows["home_goals"] + rows["away_goals"] > 2).to_numpy()
    model_row, _, market_row = result.table().rows(named=True)
    for row, p_over in (
        (model_row, stats.poisson.sf(2, 2.5)),
        (market_row, 1 / rows["closing_over"].to_numpy()),
    ):
        assert row["total_matches"] == rows.height < row["matches"]
        assert row["total_log_loss"] == approx(
            -np.log(np.where(is_over, p_over, 1 - p_over)).mean()
        )


def test_calibration_matches_its_definition():
    result = backtest_two_divisions()
    rows = result.predictions.filter("scored", model="constant")
    table = result.calibration().filter(model="constant")
    p_home, home_win_rate = rows["p_home"][0], (rows["home_goals"] > rows["away_goals"]).mean()
    assert table["low", "forecasts"].rows() == [(0.2, 2 * rows.height), (0.4, rows.height)]
    assert table["forecast", "observed"].row(1) == approx((p_home, home_win_rate))
    z_score = (home_win_rate - p_home) / np.sqrt(p_home * (1 - p_home) / rows.height)
    assert table["z"].to_list() == approx([-z_score, z_score])


def test_predictions_keep_the_team_spelling_of_each_source_row():
    table = read_case_frame("name_variants").with_columns(
        pl.col("home", "away").str.normalize().str.strip_chars()
    )
    result = sl.backtest(read_case("name_variants"), ConstantModel(), start="2023-08-01")
    columns = "date", "home", "away"
    assert sorted(result.predictions[columns].rows()) == sorted(table[columns].rows())
    assert result.predictions["home"].n_unique() > 8
