"""The results that a model is fitted to, with their final weights."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from scoreline.data.matches import Matches, ResultArrays
from scoreline.protocols import Undetermined
from scoreline.utils.messages import ScorelineError, log_warning

MAX_TEAM_COUNT = 3000  # teams that share one dense covariance matrix
MIN_RELATIVE_WEIGHT = 1e-10  # a match with at most this fraction of the maximum weight is dropped
# Weights are frequency weights. If their maximum is outside this range, they are normalized.
MAX_WEIGHT_RANGE = (0.1, 10.0)


@dataclass(frozen=True)
class TrainingData:
    """Weighted results. `results.sides` indexes `teams`, each of which has at least one match."""

    teams: tuple[str, ...]
    results: ResultArrays

    @staticmethod
    def from_matches(matches: Matches, half_life: float | None = None) -> TrainingData:
        """Normalize the weights, decay them by `half_life` days, and drop negligible matches."""
        results = matches.results
        if not len(matches):
            raise Undetermined(
                "There are no results to fit. A results file has the columns "
                "date, home, away, home_goals and away_goals."
            )
        weights, max_weight = results.weight, results.weight.max()
        if max_weight == 0:
            raise Undetermined("Every match has weight 0, so there are no results to fit.")
        if not MAX_WEIGHT_RANGE[0] <= max_weight <= MAX_WEIGHT_RANGE[1]:
            log_warning(
                f"Weights count matches, so all were divided by the largest, {max_weight:g}."
            )
            weights = weights / max_weight
        if half_life is not None:
            age_days = results.day[weights > 0][-1] - results.day
            weights = weights * 0.5 ** (age_days.clip(min=0) / half_life)
        results = results._replace(weight=weights)
        if weights.min() <= (threshold := MIN_RELATIVE_WEIGHT * weights.max()):
            results = results.filter_matches(weights > threshold)
        return TrainingData.from_results(matches.teams, results)

    @staticmethod
    def from_results(teams: tuple[str, ...], results: ResultArrays) -> TrainingData:
        """Keep the `teams` that appear in `results`, and reindex `results.sides` to match."""
        has_results = np.bincount(results.sides.ravel(), minlength=len(teams)) > 0
        if not has_results.all():
            teams = tuple(compress(teams, has_results))
            results = results._replace(sides=(has_results.cumsum() - 1)[results.sides])
        return TrainingData(teams, results)

    @property
    def effective_matches(self) -> float:
        """Kish's effective sample size of the match weights."""
        weights = self.results.weight
        return float(weights.sum() ** 2 / (weights @ weights))


def validate_team_count(team_count: int) -> None:
    """Raise ScorelineError if `team_count` teams cannot share one dense covariance matrix."""
    if team_count > MAX_TEAM_COUNT:
        raise ScorelineError(
            f"{team_count:,} teams is over the limit of {MAX_TEAM_COUNT:,} fitted together. "
            'Fit fewer leagues at once, exclude the matches that link them, or use `model="mle"`.'
        )
