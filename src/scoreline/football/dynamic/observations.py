"""The observations that signals give, and their assembly into arrays for the filter.

On each axis, an observation's linear predictor is

    loading * (the match's supremacy or total) + sum(block_loadings[block] * (the block's term))

A team block's term is the home team's state minus the away team's on the supremacy axis, and their
sum on the total axis. A division block's term is the division's state. On the supremacy axis it is
a home effect, and so is zero at a neutral venue.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scoreline.football.dynamic.axes import SIDE_SIGNS, Axis
from scoreline.utils.arrays import Bools, Floats, Ints
from scoreline.utils.validation import build_argument_error

MIN_INFORMATION = 1e-14  # gives a finite variance to a row with no data or with zero weight


class LikelihoodTerms(NamedTuple):
    """Sufficient statistics, each (axis, row). They add over observations of one linear predictor.

    With `expected` the difference and the sum of the two Poisson rates at the `predictor`:

        score = constant_score - count_weight * expected - precision * predictor
        information = constant_information + count_weight * (the sum of the rates) / 2
    """

    count_weight: Floats
    precision: Floats
    constant_score: Floats
    constant_information: Floats


@dataclass(frozen=True, kw_only=True)
class SignalObservations(ABC):
    """One observation of both axes for each match of a batch."""

    loading: float | Floats = 1.0
    block_loadings: Mapping[str, float | Floats] = field(default_factory=dict)

    @property
    @abstractmethod
    def match_count(self) -> int:
        """The number of matches in the batch."""

    @property
    def _is_direct(self) -> bool:
        """Whether the linear predictor is exactly the match's supremacy and total."""
        return not self.block_loadings and bool(np.all(self.loading == 1))

    @abstractmethod
    def _compute_likelihood(self) -> LikelihoodTerms: ...


@dataclass(frozen=True, kw_only=True)
class CountObservations(SignalObservations):
    """A pair of Poisson counts per match, whose log rates are total ± supremacy of the predictor.

    Each weight and loading is a number, or an array that broadcasts to (axis, match).

    Parameters
    ----------
    counts
        (side, match): the home and away counts, which need not be integers. NaN skips a match.
    weight
        The factor on the log likelihood.
    loading
        The coefficient of the match's supremacy or total in the linear predictor.
    block_loadings
        The coefficient of each further state block in the linear predictor, by block name.

    Raises
    ------
    ScorelineError
        If `counts` has the wrong shape or a negative value.
    """

    counts: Floats
    weight: float | Floats = 1.0

    def __post_init__(self) -> None:
        _validate_pairs("counts", self.counts)
        if (self.counts < 0).any():
            raise build_argument_error("counts", "0 or more", np.nanmin(self.counts))

    @property
    def match_count(self) -> int:
        """The number of matches in the batch."""
        return self.counts.shape[1]

    def _compute_likelihood(self) -> LikelihoodTerms:
        axis_counts = SIDE_SIGNS @ self.counts
        weight = np.broadcast_to(self.weight, axis_counts.shape)
        return LikelihoodTerms(
            count_weight=weight,
            precision=np.zeros(axis_counts.shape),
            constant_score=weight * axis_counts,
            constant_information=weight * axis_counts[Axis.TOTAL] / 2,
        )


@dataclass(frozen=True, kw_only=True)
class GaussianObservations(SignalObservations):
    """A measurement of the linear predictor on both axes per match, with Gaussian error.

    Each standard deviation and loading is a number, or an array that broadcasts to (axis, match).

    Parameters
    ----------
    values
        (axis, match): the measured supremacy and total. NaN skips a match.
    sd
        The standard deviation of the error. With infinity, an axis is not observed.
    loading
        The coefficient of the match's supremacy or total in the linear predictor.
    block_loadings
        The coefficient of each further state block in the linear predictor, by block name.

    Raises
    ------
    ScorelineError
        If `values` has the wrong shape.
    """

    values: Floats
    sd: float | Floats

    def __post_init__(self) -> None:
        _validate_pairs("values", self.values)

    @property
    def match_count(self) -> int:
        """The number of matches in the batch."""
        return self.values.shape[1]

    def _compute_likelihood(self) -> LikelihoodTerms:
        precision = np.broadcast_to(1 / np.square(self.sd), self.values.shape)
        return LikelihoodTerms(
            count_weight=np.zeros(self.values.shape),
            precision=precision,
            constant_score=precision * self.values,
            constant_information=precision,
        )


class Observations(NamedTuple):
    """The observation rows of a batch of matches, in match order.

    Every match has one *direct* row, which observes its supremacy and total. All signals with that
    linear predictor share the row, as goals and most odds do, which keeps the updates small. Any
    other observation has a row of its own.
    """

    match_indices: Ints
    """Each row's match, counted from the start of the batch."""
    is_direct: Bools
    likelihood: LikelihoodTerms
    loading: Floats
    """(axis, row)"""
    block_loadings: dict[str, Floats]
    """(axis, row) for each block."""

    def compute_innovations(self, rows: slice, predictor: Floats) -> tuple[Floats, Floats]:
        """Return the innovations and noise variances of `rows`, linearized at `predictor`.

        All three are (axis, row). A count's information is evaluated halfway between its expected
        and observed values. The posterior mean is then correct to second order, and no count can
        make it overshoot.
        """
        count_weight, precision, constant_score, constant_information = (
            term[:, rows] for term in self.likelihood
        )
        expected = SIDE_SIGNS @ np.exp(SIDE_SIGNS.T @ predictor)
        variance = 1 / (constant_information + count_weight * expected[Axis.TOTAL] / 2)
        score = constant_score - count_weight * expected - precision * predictor
        return variance * score, variance


def assemble_observations(
    signal_observations: Sequence[SignalObservations], match_weights: Floats
) -> Observations:
    """Merge the signals' observations of one batch, and apply each match's weight."""
    # A group holds at most one row per match. Group 0 is the direct rows.
    group_count = 1 + sum(not source._is_direct for source in signal_observations)
    shape = (len(Axis), group_count, len(match_weights))
    likelihood, loading = np.zeros((len(LikelihoodTerms._fields), *shape)), np.ones(shape)
    block_loadings: dict[str, Floats] = {}
    has_row = np.zeros(shape[1:], dtype=bool)
    has_row[0] = True
    indirect_groups = iter(range(1, group_count))
    for source in signal_observations:
        group = 0 if source._is_direct else next(indirect_groups)
        terms = np.array(source._compute_likelihood())
        is_observed = np.isfinite(terms).all(axis=(0, 1))
        likelihood[:, :, group] += np.where(is_observed, terms * match_weights, 0)
        has_row[group] |= is_observed
        loading[:, group] = source.loading
        for block, block_loading in source.block_loadings.items():
            block_loadings.setdefault(block, np.zeros(shape))[:, group] = block_loading

    match_indices, groups = has_row.T.nonzero()
    cells = groups * len(match_weights) + match_indices

    def select_rows(values: Floats) -> Floats:
        return values.reshape(*values.shape[:-2], -1).take(cells, axis=-1)

    row_terms = LikelihoodTerms(*select_rows(likelihood))
    row_terms.constant_information.clip(min=MIN_INFORMATION, out=row_terms.constant_information)
    return Observations(
        match_indices,
        groups == 0,
        row_terms,
        select_rows(loading),
        {block: select_rows(values) for block, values in block_loadings.items()},
    )


def _validate_pairs(name: str, values: Floats) -> None:
    if not isinstance(values, np.ndarray) or values.ndim != 2 or len(values) != 2:
        expected = "an array of shape (2, number of matches)"
        raise build_argument_error(name, expected, getattr(values, "shape", values))
