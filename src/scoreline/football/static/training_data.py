"""The training data of a static model, with standardized covariates."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from scoreline.data.matches import Matches
from scoreline.football.covariates import Covariates
from scoreline.football.static.grouping import validate_group_sizes
from scoreline.football.training_data import TrainingData
from scoreline.protocols import Undetermined
from scoreline.utils.arrays import Floats
from scoreline.utils.names import OneOrMany


@dataclass(frozen=True)
class StaticTrainingData(TrainingData):
    """Training data in which `results.covariates` holds the standardized covariate terms."""

    covariates: Covariates
    covariate_means: Floats
    covariate_sds: Floats

    @property
    def coefficient_names(self) -> tuple[str, ...]:
        """The names of the league-level parameters that appear in the log rates."""
        return "intercept", "home_advantage", *self.covariates.parameters

    def compute_scale_factors(self, parameter_count: int) -> Floats:
        """Return the factors that convert regression parameters to the covariates' raw units."""
        scale_factors, start = np.ones(parameter_count), 2 * len(self.teams) + 1
        coefficient_sds = self.covariate_sds.repeat(2)
        scale_factors[start : start + len(coefficient_sds)] = 1 / coefficient_sds
        return scale_factors

    def extract_covariate_terms(self, fixtures: pl.DataFrame) -> Floats:
        """Return the centered covariate terms in raw units, as (coefficient, side, fixture)."""
        values = self.covariates.extract_values(fixtures)
        self.covariates.warn_missing_values(values, "fixtures")
        return _expand_terms(values - self.covariate_means[:, None, None])


def build_training_data(
    matches: Matches, half_life: float | None, covariate_names: OneOrMany
) -> StaticTrainingData:
    """Weight `matches` by `half_life` days, and standardize the covariates."""
    training_data = TrainingData.from_matches(matches, half_life)
    covariates = Covariates.from_matches(covariate_names, matches)
    validate_group_sizes(training_data)
    teams, results = training_data.teams, training_data.results
    if not covariates.columns:
        return StaticTrainingData(teams, results, covariates, np.zeros(0), np.ones(0))
    values = covariates.extract_values(matches.played())[:, :, results.row]
    for name, side_values in zip(covariates.columns, values, strict=True):
        if len(np.unique(side_values[~np.isnan(side_values)])) < 2:
            raise Undetermined(
                f"The covariate {name!r} does not vary in the results, so its effect is not "
                "identified."
            )
    covariates.warn_missing_values(values, "results")
    means, sds = np.nanmean(values, axis=(1, 2)), np.nanstd(values, axis=(1, 2))
    terms = _expand_terms((values - means[:, None, None]) / sds[:, None, None])
    return StaticTrainingData(teams, results._replace(covariates=terms), covariates, means, sds)


def _expand_terms(centered_values: Floats) -> Floats:
    """Expand (covariate, side, match) to (coefficient, side, match), imputing 0 for NaN."""
    values = np.nan_to_num(centered_values)
    return np.stack([values, values[:, ::-1]], axis=1).reshape(2 * len(values), *values.shape[1:])
