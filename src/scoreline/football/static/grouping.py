"""Fits of thousands of teams, as groups that share only the league-level parameters."""

import numpy as np

from scoreline.data.matches import Matches
from scoreline.football.cups import find_cup_matches
from scoreline.football.training_data import MAX_TEAM_COUNT, TrainingData
from scoreline.inference.graph import label_components
from scoreline.utils.arrays import Ints
from scoreline.utils.messages import ScorelineError

MAX_UNGROUPED_TEAM_COUNT = 1000  # up to this many teams, one dense covariance is fast enough
MAX_GROUPED_TEAM_COUNT = 6000  # in one connected group, or in a whole sampled fit
MAX_MEAN_GROUP_SIZE = 300  # for sampling by groups; the mean is over teams


def find_team_groups(training_data: TrainingData) -> Ints | None:
    """Return each team's connected component, or None if the teams are too few to need groups."""
    team_count = len(training_data.teams)
    if team_count <= MAX_UNGROUPED_TEAM_COUNT:
        return None
    return label_components(team_count, *training_data.results.sides)


def label_parameters(team_groups: Ints, parameter_count: int) -> Ints:
    """Return `Objective.groups`: a label for each attack, defence and shared parameter."""
    team_count = len(team_groups)
    shared_labels = np.full(parameter_count - 2 * team_count, team_count)
    return np.concatenate([team_groups, team_groups, shared_labels])


def validate_group_sizes(training_data: TrainingData) -> None:
    """Raise ScorelineError if the groups' covariance blocks would be too large in total."""
    team_groups = find_team_groups(training_data)
    if team_groups is None:
        return
    group_sizes = np.bincount(team_groups)
    if (group_sizes**2).sum() > MAX_GROUPED_TEAM_COUNT**2:
        raise ScorelineError(
            f"The results link up to {group_sizes.max():,} of these {len(team_groups):,} teams, "
            "which is over the limit of a static fit: the equivalent of one group of "
            f"{MAX_GROUPED_TEAM_COUNT:,} linked teams. Fit fewer leagues at once, or exclude the "
            "matches that link them."
        )


def find_sampling_groups(
    training_data: TrainingData, matches: Matches | None = None
) -> Ints | None:
    """Return each team's group for the sampler, or None to sample all teams together.

    With `matches`, groups may be linked by cup matches, which requires a proper prior on each
    group's level. Raise ScorelineError if there are too many teams for either method.
    """
    team_groups = find_team_groups(training_data)
    if team_groups is None:
        return None
    team_count = len(team_groups)
    if matches is not None and not _has_small_groups(team_groups):
        is_cup_match = find_cup_matches(matches, training_data)[0]
        team_groups = label_components(team_count, *training_data.results.sides[:, ~is_cup_match])
    if team_count <= MAX_GROUPED_TEAM_COUNT and _has_small_groups(team_groups):
        return team_groups
    if team_count > MAX_TEAM_COUNT:
        raise ScorelineError(
            f"{team_count:,} teams is over the limit of a sampled fit: {MAX_TEAM_COUNT:,}, or "
            f"{MAX_GROUPED_TEAM_COUNT:,} in leagues of up to {MAX_MEAN_GROUP_SIZE} linked teams. "
            'Use `model="mle"` or `model="dynamic"`.'
        )
    return None


def _has_small_groups(team_groups: Ints) -> bool:
    return bool(np.bincount(team_groups)[team_groups].mean() <= MAX_MEAN_GROUP_SIZE)
