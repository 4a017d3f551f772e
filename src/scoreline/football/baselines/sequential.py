"""Ratings that are updated after each match, from the ratings at the start of its day.

Each system returns every match's pre-match rating difference, and the final ratings (kind, team).
"""

import math

import numpy as np

from scoreline.football.partitions import LeaguePartition
from scoreline.utils.arrays import Floats


def compute_elo_ratings(
    partition: LeaguePartition, k_factor: float, home_advantage: float
) -> tuple[Floats, Floats]:
    """Run Elo with the goal-difference multiplier of the World Football Elo Ratings."""
    matches, ratings = partition.matches, [0.0] * len(partition.teams)
    goal_differences = matches.goals[0] - matches.goals[1]
    margins = np.abs(goal_differences)
    multipliers = np.where(margins < 2, 1, np.where(margins == 2, 1.5, (11 + margins) / 8))
    columns = (
        matches.day,
        *matches.sides,
        (np.sign(goal_differences) + 1) / 2,
        k_factor * matches.weight * multipliers,
        ~matches.neutral * home_advantage,
    )
    rows = zip(*(column.tolist() for column in columns), strict=True)
    differences, current_day, day_start_ratings = [], None, ratings
    for day, home, away, result, step_size, advantage in rows:
        if day != current_day:
            current_day, day_start_ratings = day, ratings.copy()
        difference = day_start_ratings[home] - day_start_ratings[away]
        differences.append(difference)
        expected_result = (1 + math.tanh((difference + advantage) * math.log(10) / 800)) / 2
        change = step_size * (result - expected_result)
        ratings[home] += change
        ratings[away] -= change
    return np.array(differences), np.array([ratings])


def compute_pi_ratings(
    partition: LeaguePartition, rate: float, carry_over: float
) -> tuple[Floats, Floats]:
    """Run Constantinou and Fenton's system of a home rating and an away rating for each team.

    At a neutral venue, a team's rating is the mean of the two.
    """
    matches, team_count = partition.matches, len(partition.teams)
    ratings = [0.0] * (2 * team_count)  # all the home ratings, then all the away ratings
    goal_differences = matches.goals[0] - matches.goals[1]
    columns = matches.day, *matches.sides, goal_differences, matches.weight, matches.neutral
    rows = zip(*(column.tolist() for column in columns), strict=True)
    differences, current_day, day_start_ratings = [], None, ratings
    for day, home, away, goal_difference, weight, is_neutral in rows:
        if day != current_day:
            current_day, day_start_ratings = day, ratings.copy()
        home_rating, away_rating = day_start_ratings[home], day_start_ratings[team_count + away]
        primary_weight, secondary_weight = 1.0, carry_over
        if is_neutral:
            home_rating = (home_rating + day_start_ratings[team_count + home]) / 2
            away_rating = (away_rating + day_start_ratings[away]) / 2
            primary_weight = secondary_weight = (1 + carry_over) / 2
        difference = convert_pi_rating(home_rating) - convert_pi_rating(away_rating)
        differences.append(difference)
        error = goal_difference - difference
        change = weight * rate * math.copysign(3 * math.log10(1 + abs(error)), error)
        ratings[home] += primary_weight * change
        ratings[team_count + home] += secondary_weight * change
        ratings[team_count + away] -= primary_weight * change
        ratings[away] -= secondary_weight * change
    return np.array(differences), np.array(ratings).reshape(2, team_count)


def convert_pi_rating(rating: float) -> float:
    """Return the expected goal difference against an average team."""
    return math.copysign(10 ** (abs(rating) / 3) - 1, rating)
