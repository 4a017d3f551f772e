"""Comparison of static fits to the same results, by AIC or PSIS-LOO."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import logsumexp

from scoreline.families import get_family
from scoreline.families.poisson import compute_log_factorials
from scoreline.football.fit import FootballFit
from scoreline.football.static.likelihood import build_league_regressors
from scoreline.football.static.point_fit import PointFit
from scoreline.football.static.sampled_fit import SampledFit
from scoreline.inference.leave_one_out import MAX_RELIABLE_PARETO_K, compute_psis_loo
from scoreline.utils.arrays import Floats, Ints
from scoreline.utils.messages import ScorelineError, format_count, log_warning

MAX_DRAW_COUNT = 4000  # over all chains
MATCH_BATCH_SIZE = 8
SCHEMA = pl.Schema(
    {
        "model": str,
        "family": str,
        "criterion": str,
        "score": float,
        "parameters": float,
        "unreliable": int,
    }
)


class _Criterion(NamedTuple):
    name: str
    score: float
    parameter_count: float
    unreliable_count: int | None = None
    loo_log_densities: Floats | None = None


def compare(fits: Iterable[FootballFit] | Mapping[str, FootballFit]) -> pl.DataFrame:
    """Rank static fits by their estimated out-of-sample deviance.

    Parameters
    ----------
    fits
        Fits of `MLE`, `Bayes` or `Hierarchical` to the same results and weights. The keys of a
        mapping label the rows; otherwise the model names do.

    Returns
    -------
    One row per fit, best first: `model`, `family`, `criterion`, `score`, `parameters`,
    `unreliable`, `difference`, `difference_sd` and `weight`. `score` is AIC for `MLE`. For a
    sampled fit it is -2 times the PSIS-LOO log density, which is on the same scale.

    Raises
    ------
    ScorelineError
        If `fits` is empty or holds anything but static fits, if their results or weights differ,
        or if a sampled fit leaves a team unrated.
    """
    labeled_fits = _label_fits(fits)
    _validate_same_results([fit for _, fit in labeled_fits])
    rows, criteria = [], []
    for label, fit in labeled_fits:
        criterion = _compute_criterion(fit)
        name, score, parameter_count, unreliable_count, _ = criterion
        if unreliable_count:
            match_label = format_count(unreliable_count, "match")
            log_warning(f"{label}: PSIS-LOO is unreliable for {match_label}.")
        rows.append((label, fit.model.family, name, score, parameter_count, unreliable_count))
        criteria.append(criterion)
    best_criterion = min(criteria, key=lambda criterion: criterion.score)
    standard_errors = [_compute_difference_sd(criterion, best_criterion) for criterion in criteria]
    difference = pl.col("score") - pl.col("score").min()
    relative_likelihood = (-difference / 2).exp()
    return (
        pl.DataFrame(rows, SCHEMA, orient="row")
        .with_columns(
            difference=difference,
            difference_sd=pl.Series(standard_errors, dtype=pl.Float64),
            weight=relative_likelihood / relative_likelihood.sum(),
        )
        .sort("score", maintain_order=True)
    )


def _label_fits(fits: object) -> list[tuple[str, PointFit | SampledFit]]:
    if not isinstance(fits, Iterable) or isinstance(fits, str):
        raise ScorelineError(f"`fits` must be a list or a dict of fits, got {type(fits).__name__}.")
    labeled_fits: list[tuple[str, PointFit | SampledFit]] = []
    keyed_fits = fits.items() if isinstance(fits, Mapping) else ((None, fit) for fit in fits)
    for key, fit in keyed_fits:
        if not isinstance(fit, FootballFit):
            raise ScorelineError(f"`fits` must hold football fits, got {type(fit).__name__}.")
        label = fit.model.name if key is None else str(key)
        if not isinstance(fit, PointFit | SampledFit):
            raise ScorelineError(f"{label} has no AIC or PSIS-LOO. Compare it by a backtest.")
        labeled_fits.append((label, fit))
    if not labeled_fits:
        raise ScorelineError("`fits` must hold at least one fit, got none.")
    return labeled_fits


def _validate_same_results(fits: list[PointFit | SampledFit]) -> None:
    first_array, *other_arrays = (
        np.vstack([results.day, results.sides, results.goals, results.weight])
        for results in (fit.training_data.results for fit in fits)
    )
    if not all(np.array_equal(first_array, array) for array in other_arrays):
        raise ScorelineError("Only fits to the same results and weights can be compared.")


def _compute_criterion(fit: PointFit | SampledFit) -> _Criterion:
    if isinstance(fit, PointFit):
        return _Criterion("aic", fit.aic, fit.free_parameters)
    match_count = len(fit.training_data.results.day)
    loo_log_densities, in_sample_log_densities, pareto_k = np.empty((3, match_count))
    for rows, log_likelihoods in iter_log_likelihoods(fit):
        loo_log_densities[rows], pareto_k[rows] = compute_psis_loo(log_likelihoods)
        draw_count = log_likelihoods.shape[1]
        in_sample_log_densities[rows] = logsumexp(log_likelihoods, axis=1) - np.log(draw_count)
    return _Criterion(
        name="loo",
        score=-2 * loo_log_densities.sum(),
        parameter_count=(in_sample_log_densities - loo_log_densities).sum(),
        unreliable_count=int((pareto_k > MAX_RELIABLE_PARETO_K).sum()),
        loo_log_densities=loo_log_densities,
    )


def _compute_difference_sd(criterion: _Criterion, baseline: _Criterion) -> float | None:
    """Return the standard error of the difference in score, if both criteria are PSIS-LOO."""
    if criterion.loo_log_densities is None or baseline.loo_log_densities is None:
        return None
    differences = criterion.loo_log_densities - baseline.loo_log_densities
    return float(2 * differences.std() * len(differences) ** 0.5)


def iter_log_likelihoods(fit: SampledFit) -> Iterator[tuple[Ints, Floats]]:
    """Yield batches of match indices, with their weighted log-likelihoods as (match, draw)."""
    training_data, results, estimates = fit.training_data, fit.training_data.results, fit.estimates
    if estimates.teams != training_data.teams or not estimates.is_identified(results.sides).all():
        raise ScorelineError(
            'PSIS-LOO requires a rating for every team. Use `model="hierarchical"`.'
        )
    family, chain_count = get_family(fit.model.family), len(estimates.is_divergent)
    estimates = replace(estimates, values=estimates.values[:, :, : MAX_DRAW_COUNT // chain_count])
    shape_values = estimates.select_league_values(family.shapes)
    covariate_terms = results.covariates * training_data.covariate_sds.repeat(2)[:, None, None]
    regressors = build_league_regressors(results.neutral, covariate_terms)
    for score in np.unique(results.goals, axis=1).T[:, :, None]:
        score_rows = (results.goals == score).all(axis=0).nonzero()[0]
        observations = family.build_observations(score, np.ones(1))
        log_factorial_sum = compute_log_factorials(score).sum()
        for start in range(0, len(score_rows), MATCH_BATCH_SIZE):
            rows = score_rows[start : start + MATCH_BATCH_SIZE]
            log_rates = estimates.compute_log_rates(results.sides[:, rows], regressors[:, :, rows])
            predictors = np.concatenate(
                [log_rates, shape_values[:, None].repeat(len(rows), axis=1)]
            )
            log_kernels = observations.compute_derivatives(
                predictors.reshape(len(predictors), 1, -1)
            )[0]
            log_likelihoods = log_kernels.reshape(len(rows), -1) - log_factorial_sum
            yield rows, log_likelihoods * results.weight[rows, None]
