import numpy as np
import polars as pl
import pytest

import scoreline as sl

from simulation import simulate_leagues
from support import approx, get_rating, predict_outcomes, read_case, read_case_frame

MODEL_CLASSES = [sl.Elo, sl.PiRatings, sl.Massey, sl.Colley]


def build_matches(*rows):
    dates = [f"2024-01-{day:02}" for day in range(1, len(rows) + 1)]
    table = pl.DataFrame(rows, ["home", "away", "home_goals", "away_goals"], orient="row")
    return sl.read(table.with_columns(date=pl.Series(dates)))


def compute_ratings(model, matches):
    return model.fit(matches).ratings()["rating"].to_numpy()


def test_elo_matches_its_update_formula():
    ratings = compute_ratings(sl.Elo(), build_matches(("A", "B", 3, 0), ("B", "A", 1, 1)))
    first_change = 20 * 1.75 * (1 - 1 / (1 + 10 ** (-65 / 400)))
    second_change = 20 * (0.5 - 1 / (1 + 10 ** ((2 * first_change - 65) / 400)))
    net_change = first_change - second_change
    assert ratings == approx([1500 + net_change, 1500 - net_change])


def test_pi_ratings_match_their_update_formula():
    fit = sl.PiRatings().fit(build_matches(("A", "B", 4, 1), ("B", "A", 0, 0)))
    first_change = 0.035 * 3 * np.log10(1 + 3)
    second_change = 0.035 * 3 * np.log10(1 + 2 * (10 ** (0.7 * first_change / 3) - 1))
    row = get_rating(fit, "A")
    assert (row["home_rating"], row["away_rating"]) == approx(
        (first_change - 0.7 * second_change, 0.7 * first_change - second_change)
    )


def test_massey_matches_least_squares():
    table = read_case_frame("base").head(31)
    is_home, is_away = (
        table[side].to_numpy()[:, None] == read_case("base").teams for side in ("home", "away")
    )
    goal_differences = table["home_goals"] - table["away_goals"]
    expected = np.linalg.lstsq(1.0 * is_home - is_away, goal_differences)[0]
    assert compute_ratings(sl.Massey(), sl.read(table)) == approx(expected, 1e-5)


def test_colley_matches_the_closed_form_for_a_round_robin():
    table = sl.league_table(read_case("base")).sort("team")
    expected = 0.5 + (table["won"] - table["lost"]) / 2 / (2 + 2 * 8)
    assert compute_ratings(sl.Colley(), read_case("base")) == approx(expected.to_numpy())


def test_massey_ignores_results_older_than_a_year():
    old_table = read_case_frame("never_scored").with_columns(pl.col("date").dt.offset_by("-2y"))
    all_matches = sl.read(old_table, read_case_frame("base"))
    expected = compute_ratings(sl.Massey(), read_case("base"))
    assert compute_ratings(sl.Massey(), all_matches) == approx(expected)


def test_baselines_rank_between_constant_ratings_and_the_dynamic_model():
    matches = sl.read(simulate_leagues(0, seasons=4, signals=True).table)
    baselines = [model_class() for model_class in MODEL_CLASSES]
    models = [sl.Dynamic(signals="goals"), sl.Elo(k=0), *baselines]
    table = sl.backtest(matches, models, start="2011-07-01").table()
    dynamic_kl, constant_kl, *baseline_kls, _ = table["kl_from_market"]
    assert dynamic_kl < min(baseline_kls) < max(baseline_kls) < 0.7 * constant_kl


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
def test_teams_lists_rated_and_declared_teams(model_class):
    fit = model_class().fit(read_case("base"))
    assert fit.teams == tuple(fit.ratings()["team"])
    assert fit.declare(new="Ivy").teams == sl.MLE(new="Ivy").fit(read_case("base")).teams


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
def test_predict_accepts_newcomers_and_rejects_unknown_or_unlinked_teams(model_class, tmp_path):
    model_class(new="Ivy").fit(read_case("base")).save(tmp_path / "fit")
    fit = sl.load(tmp_path / "fit")
    assert sum(predict_outcomes(fit, "Ivy", "Elm")) == approx(1)
    with pytest.raises(sl.ScorelineError, match="Did you mean 'Alder'"):
        fit.predict([("Aldr", "Elm")])
    with pytest.raises(sl.Undetermined, match="separate leagues"):
        model_class().fit(read_case("two_groups")).predict([("North A", "South A")])
