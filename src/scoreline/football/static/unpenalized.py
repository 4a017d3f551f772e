"""The likelihood that `mle` maximizes and `bayes` samples, with its identifiability checks."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from scoreline.data.matches import ResultArrays
from scoreline.families import FAMILIES, Family
from scoreline.football.static.grouping import find_team_groups, label_parameters
from scoreline.football.static.identification import Identification
from scoreline.football.static.likelihood import (
    aggregate_results,
    build_regression,
    compute_initial_point,
)
from scoreline.football.training_data import TrainingData
from scoreline.inference.blocks import BlockCovariance
from scoreline.inference.newton import NotPositiveDefiniteError, Objective, OptimizeResult
from scoreline.inference.regression import Regression
from scoreline.protocols import Undetermined
from scoreline.utils.arrays import Bools, Floats
from scoreline.utils.messages import log_warning

USE_PRIORS_HINT = 'Use a model with priors: `model="hierarchical"`.'
NO_ESTIMATE_MESSAGE = (
    "These results give no finite estimate: there are too few, or home advantage or a covariate is "
    f"confounded with the team strengths. {USE_PRIORS_HINT}"
)
NEWTON_TOLERANCE = 1e-4  # on the length of the last step; the remaining error is about its square
WEAK_PRIOR_PRECISION = 1.5**-2  # only keeps a strength finite
FIXED_PRECISION = 1e30  # fixes a parameter at zero


@dataclass(frozen=True)
class UnpenalizedProblem:
    """An objective whose only priors anchor the blocks and fix uninformed parameters."""

    family: Family
    results: ResultArrays
    identification: Identification
    objective: Objective
    initial_point: Floats
    is_fixed: Bools
    """Whether each parameter is fixed at zero because no result informs it."""

    @classmethod
    def from_training_data(cls, training_data: TrainingData, family: Family) -> UnpenalizedProblem:
        """Build the problem. Raise `Undetermined` if the results cannot identify it."""
        _validate_sample_size(training_data, family)
        team_count = len(training_data.teams)
        results = aggregate_results(training_data.results, team_count, family)
        identification = Identification.from_results(results, team_count)
        if not identification.is_rated.any():
            raise Undetermined(NO_ESTIMATE_MESSAGE)
        is_zero_rate = identification.find_zero_rates(results)
        likelihood = build_regression(results, team_count, family, is_zero_rate)
        anchor_precisions = identification.compute_anchor_precisions(results)
        initial_point = identification.shift_anchors_to_zero(
            compute_initial_point(results, team_count, likelihood.size), anchor_precisions
        )
        is_fixed = np.zeros(likelihood.size, dtype=bool)
        is_fixed[2 * team_count] = warn_if_all_neutral(results)
        if (
            family.boundary_scores
            and results.goals.max(axis=0).min() > np.max(family.boundary_scores) + 0.5
        ):
            log_warning(f"No score informs {' or '.join(family.shapes)}, so it is fixed at 0.")
            is_fixed[-len(family.shapes) :] = True
        precision = is_fixed * FIXED_PRECISION
        precision[: 2 * team_count] = anchor_precisions
        team_groups = find_team_groups(training_data)
        groups = None if team_groups is None else label_parameters(team_groups, likelihood.size)
        objective = Objective(likelihood, precision, groups=groups)
        return cls(family, results, identification, objective, initial_point, is_fixed)

    @property
    def free_parameter_count(self) -> int:
        """The count for AIC. It includes infinite strengths, and excludes the other anchors."""
        block_sizes = np.bincount(self.identification.blocks.ravel())
        return int(np.count_nonzero(~self.is_fixed) - np.count_nonzero(block_sizes > 1))

    def compute_poisson_optimum(self) -> Floats:
        """Return the optimum with the shape parameters at zero, or raise `Undetermined`."""
        objective = self.build_poisson_objective()
        initial_point = self.initial_point[: objective.likelihood.size]
        optimum = objective.find_maximum(initial_point, NEWTON_TOLERANCE)
        compute_covariance(objective, optimum)  # raises unless the optimum is finite and unique
        return np.append(optimum.point, np.zeros(len(self.family.shapes)))

    def build_poisson_objective(self) -> Objective:
        """Return the objective without the family's shape parameters."""
        likelihood = self._build_likelihood(self.results, FAMILIES["poisson"])
        groups = self.objective.groups
        return Objective(
            likelihood,
            self.objective.precision[: likelihood.size],
            groups=None if groups is None else groups[: likelihood.size],
        )

    def add_weak_priors(self) -> UnpenalizedProblem:
        """Return a copy with weak priors on the strengths that shared goals leave unbounded.

        These are the attack of a team that has never won, and the defence of one that has never
        lost. A family without shared goals needs none.
        """
        if not self.family.has_shared_goals:
            return self
        results, team_count = self.results, len(self.identification.is_rated)
        win_weights = (results.weight * (results.goals > results.goals[::-1] + 0.5)).ravel()
        wins_and_losses = [
            np.bincount(team_indices.ravel(), win_weights, team_count)
            for team_indices in (results.sides, results.sides[::-1])
        ]
        precision = self.objective.precision.copy()
        precision[: 2 * team_count] += (np.ravel(wins_and_losses) < 0.5) * WEAK_PRIOR_PRECISION
        return replace(self, objective=replace(self.objective, precision=precision))

    def build_objective(self, results: ResultArrays) -> Objective:
        """Return the same objective for other `results` of the same pairings."""
        return replace(self.objective, likelihood=self._build_likelihood(results, self.family))

    def _build_likelihood(self, results: ResultArrays, family: Family) -> Regression:
        team_count = len(self.identification.is_rated)
        is_zero_rate = self.identification.find_zero_rates(results)
        return build_regression(results, team_count, family, is_zero_rate)


def compute_covariance(objective: Objective, optimum: OptimizeResult) -> Floats | BlockCovariance:
    """Return the covariance at `optimum`.

    Raise `Undetermined` if the optimizer did not converge, or the information matrix is singular.
    """
    if optimum.converged:
        with suppress(NotPositiveDefiniteError):
            return objective.compute_covariance(optimum.point)
    raise Undetermined(NO_ESTIMATE_MESSAGE)


def warn_if_all_neutral(results: ResultArrays) -> bool:
    """Return whether every match was at a neutral ground, and log a warning if so."""
    if is_all_neutral := bool(results.neutral.all()):
        log_warning("Every match was at a neutral ground, so home advantage is fixed at 0.")
    return is_all_neutral


def _validate_sample_size(training_data: TrainingData, family: Family) -> None:
    score_count = 2 * training_data.effective_matches
    parameter_count = (
        2 * len(training_data.teams) + len(training_data.results.covariates) + len(family.shapes)
    )
    if score_count < parameter_count - 1e-9:
        raise Undetermined(
            f"{score_count:.3g} effective scores cannot determine {parameter_count} parameters. "
            + USE_PRIORS_HINT
        )
