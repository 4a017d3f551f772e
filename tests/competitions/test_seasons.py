"""Season probabilities: accuracy, rating uncertainty, feasibility and reproducibility."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import multivariate_normal, norm

import scoreline as sl
from scoreline.football.sport import Football

from reference_tables import (
    build_results,
    build_strengths,
    drop_scores,
    enumerate_position_probabilities,
    generate_round_robin,
    index_by_team,
)
from support import FOOTBALL_DATA_DIRECTORY, approx, requires_real_data

TEAMS = list("ABCD")
HEAD_TO_HEAD = ("head-to-head points", "head-to-head goal difference", "head-to-head goals")


@pytest.mark.parametrize(
    "tie_breaks", [("goal difference", "goals"), (*HEAD_TO_HEAD, *HEAD_TO_HEAD, "goal difference")]
)
def test_position_probabilities_match_enumeration(small_league_simulator, tie_breaks):
    matches = generate_round_robin(TEAMS, 11, max_goals=1)
    played, fixtures = matches[:-2], drop_scores(matches[-2:])
    expected = enumerate_position_probabilities(
        build_strengths(TEAMS), TEAMS, played, fixtures, tie_breaks, max_goals=7
    )
    season = small_league_simulator(
        played, rules={"tie_breaks": tie_breaks}, fixed=True, runs=400_000
    )
    assert sum(0.02 < probability < 0.98 for probability in expected.values()) >= 8
    for team, position, probability, mc_error, _ in season.positions().rows():
        assert probability == approx(expected[team, position], 4 * mc_error + 5e-4)


def test_rating_uncertainty_preserves_match_marginals(league_fit):
    forecast = league_fit.predict().table()
    table = sl.simulate_season(league_fit, runs=200_000).table()
    for team, current_points, mean_points in table["team", "points", "points_mean"].rows():
        expected_gain = sum(
            forecast.filter(pl.col(side) == team)[f"p_{side}", "p_draw"].to_numpy().sum(0) @ [3, 1]
            for side in ("home", "away")
        )
        assert mean_points - current_points == approx(expected_gain, 0.04)


def test_joint_results_match_bivariate_normal_copula():
    rating_sd = 0.4

    class UncertainFit:
        predict = build_strengths("AB").predict

        def uncertainty(self, teams, day):
            return np.eye(2) * rating_sd**2

    fixtures = [("A", "B"), ("B", "A")]
    matches = sl.read(build_results([("A", "B", 0, 0), ("B", "A", 0, 0), *fixtures]))
    forecast = UncertainFit().predict(fixtures).table()
    total_goals = (forecast["expected_home"] + forecast["expected_away"]).to_numpy()
    error_variance = total_goals * 2 * rating_sd**2
    correlation = np.sqrt(np.prod(error_variance / (1 + error_variance)))
    win_probabilities = [forecast["p_home"][0], forecast["p_away"][1]]
    copula = multivariate_normal(cov=[[1, correlation], [correlation, 1]])
    joint_probability = copula.cdf(norm.ppf(win_probabilities))

    def get_double_win_probability(season):
        return season.points().filter(team="A", points=8)["probability"].item()

    season = sl.simulate_season(UncertainFit(), matches, runs=400_000)
    assert get_double_win_probability(season) == approx(joint_probability, 0.003)
    assert joint_probability > np.prod(win_probabilities) + 0.05
    # A what-if result conditions the joint distribution.
    conditional_probability = get_double_win_probability(season.what_if("A beat B"))
    assert conditional_probability == approx(joint_probability / win_probabilities[0], 0.004)


def test_drift_widens_points_intervals(league_fit, monkeypatch):
    def sum_interval_widths(**options):
        table = sl.simulate_season(league_fit, runs=20_000, **options).table()
        return (table["points_p95"] - table["points_p05"]).sum()

    default_width, fixed_width = sum_interval_widths(), sum_interval_widths(fixed=True)
    monkeypatch.setattr(Football, "annual_drift_sd", 0.6)
    assert fixed_width < default_width < sum_interval_widths()


@pytest.mark.parametrize("model", [sl.Dynamic(), sl.MLE(), sl.Hierarchical(), sl.Elo()])
def test_probabilities_are_normalized_for_every_model(model, league_matches):
    season = sl.simulate_season(model.fit(league_matches), runs=2000, top=[3], bottom=[2])
    table, positions = season.table(), season.positions()
    assert table.select("^p_.*$").sum().row(0) == approx((1, 3, 2, 1), 1e-9)
    for axis in "team", "position":
        marginal_sums = positions.group_by(axis).agg(pl.sum("probability"))["probability"]
        assert marginal_sums.to_list() == approx([1] * 18, 1e-9)
    probability = table["p_first"][0]
    assert table["fair_odds_first"][0] == approx(1 / probability)
    assert table["mc_error_first"][0] == approx((probability * (1 - probability) / 2000) ** 0.5)
    assert season.odds().row(0)[:3] == ("first", table["team"][0], probability)


def test_rating_uncertainty_is_consistent_across_models(league_matches):
    is_last_season = pl.col("season") == pl.col("season").last()
    matches = sl.read(league_matches.played().filter(is_last_season))
    mle_variance, bayes_variance, dynamic_variance = (
        model.fit(matches).uncertainty(matches.teams[:2], None) @ [1, -1] @ [1, -1]
        for model in (sl.MLE(), sl.Bayes(), sl.Dynamic(signals="goals"))
    )
    assert mle_variance == pytest.approx(bayes_variance, rel=0.2)
    assert mle_variance / 4 < dynamic_variance < mle_variance


def test_result_depends_on_seed_but_not_on_jobs(league_fit):
    def simulate_table(jobs, seed):
        return sl.simulate_season(league_fit, runs=30_000, jobs=jobs, seed=seed).table()

    serial_table = simulate_table(jobs=1, seed=4)
    for jobs in 3, 0, -1:
        assert serial_table.equals(simulate_table(jobs, seed=4))
    assert not serial_table.equals(simulate_table(jobs=3, seed=5))


@pytest.mark.parametrize("seed", range(1, 8))
def test_only_infeasible_positions_have_zero_probability(small_league_simulator, seed):
    played = generate_round_robin("ABCDE", seed)[:-3]
    small_sample, large_sample = (
        small_league_simulator(played, "ABCDE", runs=run_count, seed=run_count)
        for run_count in (2, 30_000)
    )
    positions = small_sample.positions().join(large_sample.positions(), ["team", "position"])
    assert positions.filter(pl.col("fair_odds_right").is_not_null())["probability"].min() > 0
    max_points = pl.col("points") + 3 * (8 - pl.col("played"))
    eliminated_teams = small_sample.table().filter(max_points < pl.col("points").max())
    assert set(eliminated_teams["p_first"]) == {0}


def test_title_probability_is_one_only_when_clinched(small_league_simulator):
    matches = [
        (home, away, int(home < away) * 9, int(away < home) * 9)
        for home, away in drop_scores(generate_round_robin(TEAMS, 0))
    ]

    def compute_title_probability(*fixtures):
        played = [match for match in matches if match[:2] not in fixtures]
        return small_league_simulator(played, runs=1000).table()["p_first"][0]

    assert compute_title_probability(("A", "D")) == 1
    assert 0.999 < compute_title_probability(("A", "D"), ("A", "C")) < 1


def test_season_has_no_lookahead_leakage(league_fit, league_matches):
    cutoff = league_matches.played()["date"][-60]
    extra_goals = 3 * (pl.col("date") >= cutoff).cast(int)
    perturbed_rows = league_matches.table().with_columns(pl.col("home_goals") + extra_goals)
    original_table, perturbed_table = (
        sl.simulate_season(sl.Dynamic(until=cutoff).fit(matches), matches, runs=500).table()
        for matches in (league_matches, sl.read(perturbed_rows))
    )
    assert original_table.equals(perturbed_table)
    with pytest.raises(sl.ScorelineError, match="has learned from results since"):
        sl.simulate_season(league_fit, league_matches, until=cutoff)


def test_season_history_matches_separate_simulations(league_fit, league_matches):
    history = sl.season_history(sl.Dynamic(), league_matches, steps=3, runs=500)
    middle_table, last_table = history.partition_by("date")  # the first date has no fit
    middle_fit = sl.Dynamic(until=middle_table["date"][0]).fit(league_matches)
    expected_table = sl.simulate_season(middle_fit, league_matches, runs=500).table()
    assert index_by_team(middle_table, "p_first") == approx(
        index_by_team(expected_table, "p_first")
    )
    assert last_table.drop("date").equals(sl.simulate_season(league_fit, runs=500).table())


@requires_real_data
def test_championship_promotes_three_teams():
    matches = sl.read(FOOTBALL_DATA_DIRECTORY / "E1" / "2122.csv")
    fit = sl.Dynamic(until="2022-03-01").fit(matches)
    table = sl.simulate_season(fit, matches, runs=3000).table()
    totals = table["p_promotion", "p_top_2", "p_playoffs", "p_playoff_final", "p_relegation"].sum()
    assert totals.row(0) == approx((3, 2, 4, 2, 3))
