"""Transformation of the covariance of the regression parameters to the reported parameters."""

import numpy as np

from scoreline.football.static.identification import Identification
from scoreline.inference.blocks import BlockCovariance
from scoreline.utils.arrays import Floats


def transform_covariance(
    covariance: Floats | BlockCovariance, identification: Identification, scale_factors: Floats
) -> Floats | BlockCovariance:
    """Return the covariance after multiplying the parameters by `scale_factors` and centering.

    `scale_factors` must be 1 for team parameters. Trailing parameters that `covariance` omits get
    zero variance. The blocks of a `BlockCovariance` are modified in place.
    """
    if missing_count := len(scale_factors) - len(covariance):
        covariance = append_variances(covariance, np.zeros(missing_count))
    if isinstance(covariance, BlockCovariance):
        return _center_block_covariance(covariance, identification, scale_factors)
    if (scale_factors != 1).any():
        covariance = covariance * np.outer(scale_factors, scale_factors)
    return identification.center_parameters(identification.center_parameters(covariance).T)


def append_variances(
    covariance: Floats | BlockCovariance, variances: Floats
) -> Floats | BlockCovariance:
    """Return `covariance` extended by independent parameters with these `variances`."""
    if isinstance(covariance, BlockCovariance):
        return covariance.append_variances(variances)
    new_indices = len(covariance) + np.arange(len(variances))
    covariance = np.pad(covariance, (0, len(variances)))
    covariance[new_indices, new_indices] = variances
    return covariance


def _center_block_covariance(
    covariance: BlockCovariance, identification: Identification, scale_factors: Floats
) -> BlockCovariance:
    """Center `covariance` while keeping its block-diagonal plus low-rank form.

    Once each block's levels are balanced, centering is y = x + shifts @ mean_weights.T @ x, which
    only adds to the low-rank term.
    """
    team_count = len(identification.is_rated)
    rated_indices = np.tile(identification.is_rated, 2).nonzero()[0]
    mean_weights = np.zeros((len(covariance), 2))
    mean_weights[rated_indices] = np.kron(
        np.eye(2), identification.compute_centering_weights()[:, None]
    )
    cross_covariance = np.zeros(mean_weights.shape)  # of each parameter with the two means
    for parameter_indices, block in covariance.iter_blocks():
        if parameter_indices[0] < team_count:
            team_indices = parameter_indices[: len(parameter_indices) // 2]
            group_identification = Identification(
                identification.blocks[:, team_indices], identification.is_rated[team_indices]
            )
            for block_view in (block, block.T):
                group_identification.balance_levels(block_view.reshape(2, len(team_indices), -1))
            cross_covariance[parameter_indices] = block @ mean_weights[parameter_indices]
    # The intercept has no block, so it reuses the all-zero block of home advantage.
    order = np.concatenate(
        [rated_indices, [2 * team_count], np.arange(2 * team_count, len(covariance))]
    )
    intercept_index = len(rated_indices)
    shifts = np.zeros((len(order), 2))
    shifts[:intercept_index] = -np.eye(2).repeat(intercept_index // 2, axis=0)
    shifts[intercept_index] = 1
    low_rank_factor = identification.center_parameters(covariance.left * scale_factors[:, None])
    mean_covariance = mean_weights.T @ cross_covariance
    cross_covariance = cross_covariance[order]
    return BlockCovariance(
        covariance.block_values,
        covariance.index[:, order],
        np.hstack([low_rank_factor, shifts, cross_covariance + shifts @ mean_covariance]),
        np.hstack([low_rank_factor, cross_covariance, shifts]),
    )
