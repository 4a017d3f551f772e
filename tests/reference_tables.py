"""Brute-force reference implementations of the competition engine, and small test leagues."""

from collections import Counter
from datetime import date, timedelta
from itertools import groupby, permutations, product

import numpy as np
import polars as pl

import scoreline as sl

RESULTS_SCHEMA = {
    "home": pl.String,
    "away": pl.String,
    "home_goals": pl.Int64,
    "away_goals": pl.Int64,
}


def build_results(matches, start_date=date(2030, 8, 1), **constant_columns):
    """Return a table with one match per day, from (home, away, home goals, away goals) tuples.

    A (home, away) pair is a fixture.
    """
    rows = [(*match, None, None)[:4] for match in matches]
    table = pl.DataFrame(rows, RESULTS_SCHEMA, orient="row")
    dates = pl.Series([start_date + timedelta(offset) for offset in range(table.height)])
    literals = {name: pl.lit(value) for name, value in constant_columns.items()}
    return table.with_columns(date=dates, **literals)


def generate_round_robin(teams, seed, max_goals=2):
    """Return a double round robin with random order and scores."""
    rng = np.random.default_rng(seed)
    pairs = list(permutations(teams, 2))
    return [
        (*pairs[pair_index], *rng.integers(max_goals + 1, size=2).tolist())
        for pair_index in rng.permutation(len(pairs))
    ]


def drop_scores(matches):
    return [match[:2] for match in matches]


def build_strengths(teams, max_attack=0.25):
    """Return a fit in which strength decreases linearly along `teams`."""
    attack = dict(zip(teams, np.linspace(max_attack, -max_attack, len(teams)), strict=True))
    defence = {team: -rating / 2 for team, rating in attack.items()}
    return sl.Strengths(attack=attack, defence=defence, home_advantage=0.25, intercept=0.0)


def compute_criterion(criterion, team, matches, result_points):
    team_results = [
        (home_goals, away_goals, False) if home == team else (away_goals, home_goals, True)
        for home, away, home_goals, away_goals in matches
        if team in (home, away)
    ]
    total = 0
    for scored, conceded, is_away in team_results:
        total += {
            "points": result_points[0 if scored > conceded else 1 if scored == conceded else 2],
            "goal difference": scored - conceded,
            "goals": scored,
            "wins": scored > conceded,
            "away goals": scored * is_away,
            "away wins": scored > conceded and is_away,
        }[criterion]
    return total


def rank_by_sorting(
    teams, matches, criteria, result_points=(3, 1, 0), mini_league=None, mini_league_criteria=()
):
    """Return the groups of level teams, in descending order."""
    if len(teams) == 1 or not criteria:
        return [teams]
    criterion, *remaining_criteria = criteria
    is_head_to_head = criterion.startswith("head-to-head ")
    if not is_head_to_head or criterion in mini_league_criteria or not mini_league_criteria:
        mini_league, mini_league_criteria = teams, ()
    counted_matches = [
        match for match in matches if not is_head_to_head or set(match[:2]) <= set(mini_league)
    ]
    base_criterion = criterion.removeprefix("head-to-head ")
    sort_keys = {
        team: -compute_criterion(base_criterion, team, counted_matches, result_points)
        for team in teams
    }
    mini_league_criteria = (*mini_league_criteria, criterion) if is_head_to_head else ()
    return [
        group
        for _, level_teams in groupby(sorted(teams, key=sort_keys.get), sort_keys.get)
        for group in rank_by_sorting(
            list(level_teams),
            matches,
            remaining_criteria,
            result_points,
            mini_league,
            mini_league_criteria,
        )
    ]


def enumerate_position_probabilities(fit, teams, played, fixtures, tie_breaks, max_goals=6):
    """Return the probability of each (team, position), summed over all scores of `fixtures`."""
    forecast, position_probabilities = fit.predict(fixtures), Counter()
    possible_scores = list(product(range(max_goals + 1), repeat=2))
    grids = [forecast.grid(fixture_index) for fixture_index in range(len(fixtures))]
    for scores in product(possible_scores, repeat=len(fixtures)):
        probability = np.prod([grid[score] for grid, score in zip(grids, scores, strict=True)])
        if probability < 1e-8:
            continue
        matches = played + [(*pair, *score) for pair, score in zip(fixtures, scores, strict=True)]
        position = 1
        for group in rank_by_sorting(teams, matches, ("points", *tie_breaks)):
            for team, offset in product(group, range(len(group))):
                position_probabilities[team, position + offset] += probability / len(group)
            position += len(group)
    return position_probabilities


def enumerate_advance_probability(
    fit, first_team, second_team, away_goals=False, first_leg=None, grid_size=14
):
    """Return the probability that `first_team` wins a two-legged tie, summed over all scores."""
    forecast = fit.predict([(first_team, second_team), (second_team, first_team)])
    first_grid, second_grid = (forecast.grid(leg)[:grid_size, :grid_size] for leg in (0, 1))
    home_rate, away_rate = forecast.table()["expected_home", "expected_away"].row(1)
    extra_time_grid = sl.Forecast.from_rates(home_rate / 3, away_rate / 3).grid()
    level_win_probability = 0
    for (conceded, scored), probability in np.ndenumerate(extra_time_grid):
        is_win = scored > conceded or (away_goals and scored == conceded > 0)
        level_win_probability += probability * (1 if is_win else 0.5 * (scored == conceded))
    first_leg_scores = [(first_leg, 1)] if first_leg else np.ndenumerate(first_grid)
    advance_probability = 0
    for (home_scored, home_conceded), first_probability in first_leg_scores:
        for (away_conceded, away_scored), second_probability in np.ndenumerate(second_grid):
            aggregate_margin = home_scored + away_scored - home_conceded - away_conceded
            margin = aggregate_margin or (away_scored - home_conceded) * away_goals
            win_probability = margin > 0 if margin else level_win_probability
            advance_probability += first_probability * second_probability * win_probability
    return advance_probability


def index_by_team(table, column):
    return dict(table["team", column].rows())
