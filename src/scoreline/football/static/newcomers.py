"""Empirical Bayes estimation of the prior for a team with no history, from earlier entrants."""

import numpy as np

from scoreline.football.leagues import LATE_ENTRY_DAYS
from scoreline.football.static.estimates import Estimates, NewcomerPrior
from scoreline.football.static.likelihood import compute_home_shares
from scoreline.football.training_data import TrainingData
from scoreline.utils.arrays import Floats, Ints

ENTRY_PERIOD_DAYS = 365  # only an entrant's matches within this period of its debut are used
# Approximately the distribution of promoted teams in the top five European leagues.
DEFAULT_PRIOR = NewcomerPrior(mean=np.array([-0.15, 0.10]), sd=np.array([0.18, 0.16]))
DEFAULT_PRIOR_PSEUDO_COUNT = 3  # the weight of DEFAULT_PRIOR, in entrants
EM_ITERATION_COUNT = 30


def estimate_newcomer_prior(
    training_data: TrainingData, team_groups: Ints, estimates: Estimates
) -> NewcomerPrior:
    """Compare each entrant's goals with an average team's against the same opponents.

    The entrants' fitted ratings are unsuitable: a prior shrinks them, and they include later years.
    """
    results, team_count = training_data.results, len(team_groups)
    sides = results.sides
    days = np.broadcast_to(results.day, sides.shape)
    debut_days, group_start_days = np.full((2, team_count), results.day[-1])
    np.minimum.at(debut_days, sides, days)
    np.minimum.at(group_start_days, team_groups, debut_days)
    is_entrant = debut_days >= group_start_days[team_groups] + LATE_ENTRY_DAYS
    if not is_entrant.any():
        return DEFAULT_PRIOR
    is_in_period = days < debut_days[sides] + ENTRY_PERIOD_DAYS

    def sum_by_entrant(values: Floats) -> Floats:
        totals = np.bincount(sides[is_in_period], values[is_in_period], team_count)
        return totals[is_entrant] + 0.5

    strengths, baseline_rates = _center_within_groups(training_data, team_groups, estimates)
    opponent_attack, opponent_defence = np.exp(strengths[:, sides[::-1]])
    observed_goals = np.array([sum_by_entrant(results.goals), sum_by_entrant(results.goals[::-1])])
    expected_goals = np.array(
        [
            sum_by_entrant(baseline_rates * opponent_defence),
            sum_by_entrant(baseline_rates[::-1] * opponent_attack),
        ]
    )
    return _estimate_population(np.log(observed_goals / expected_goals), 1 / observed_goals)


def _center_within_groups(
    training_data: TrainingData, team_groups: Ints, estimates: Estimates
) -> tuple[Floats, Floats]:
    """Return the strengths relative to each group's mean, and the baseline rates.

    The strengths are (attack or defence, team), and 0 for an unrated team. The baseline rates
    (side, match) are those of two average teams of the group.
    """
    results, team_count = training_data.results, len(team_groups)
    is_comparable = estimates.blocks[0] == estimates.blocks[1]
    rated_indices = np.searchsorted(training_data.teams, estimates.teams)[is_comparable]
    rated_groups = team_groups[rated_indices]
    team_values, (intercept, home_advantage, *_) = np.split(estimates.mean, [estimates.blocks.size])
    rated_strengths = team_values.reshape(2, -1)[:, is_comparable]
    group_sizes = np.bincount(rated_groups, minlength=team_count).clip(min=1)
    group_totals = [np.bincount(rated_groups, values, team_count) for values in rated_strengths]
    group_means = np.array(group_totals) / group_sizes
    strengths = np.zeros((2, team_count))
    strengths[:, rated_indices] = rated_strengths - group_means[:, rated_groups]
    group_intercepts = intercept + group_means.sum(axis=0)[team_groups[results.sides]]
    home_effects = home_advantage * compute_home_shares(results.neutral)
    return strengths, np.exp(group_intercepts + home_effects)


def _estimate_population(observations: Floats, noise_variances: Floats) -> NewcomerPrior:
    """Fit a normal population to noisy `observations` (attack or defence, entrant), by EM."""
    mean, variance = DEFAULT_PRIOR.mean[:, None], DEFAULT_PRIOR.sd[:, None] ** 2
    prior_sum = DEFAULT_PRIOR_PSEUDO_COUNT * mean
    prior_sum_of_squares = DEFAULT_PRIOR_PSEUDO_COUNT * variance
    total_count = DEFAULT_PRIOR_PSEUDO_COUNT + observations.shape[1]
    for _ in range(EM_ITERATION_COUNT):
        gains = variance / (variance + noise_variances)
        posterior_means = mean + gains * (observations - mean)
        mean = (prior_sum + posterior_means.sum(axis=1, keepdims=True)) / total_count
        squared_deviations = (posterior_means - mean) ** 2 + gains * noise_variances
        sum_of_squares = squared_deviations.sum(axis=1, keepdims=True)
        variance = (prior_sum_of_squares + sum_of_squares) / total_count
    return NewcomerPrior(mean[:, 0], np.sqrt(variance[:, 0]))
