"""A log-likelihood whose predictors are sparse linear functions of the parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, Protocol

import numpy as np
lazy from scipy.sparse import csr_array

from scoreline.utils.arrays import Floats, Ints

Curvature = dict[tuple[int, int], Floats]
"""The negated second derivative, for each pair i <= j of predictors where it is nonzero."""


class Observations(Protocol):
    """A log-likelihood as a function of each row's predictors."""

    def compute_derivatives(
        self, predictors: Floats, *, with_curvature: bool = False
    ) -> tuple[Floats, Floats, Curvature]:
        """Return the sum over rows, and its gradient, at `predictors` (predictor, row, batch).

        The curvature is empty unless `with_curvature`.
        """
        ...


class SquaredShapeObservations(NamedTuple):
    """Observations whose last predictor is parameterised by its square root."""

    inner: Observations

    def compute_derivatives(
        self, predictors: Floats, *, with_curvature: bool = False
    ) -> tuple[Floats, Floats, Curvature]:
        shape_index, shape_root = len(predictors) - 1, predictors[-1]
        inner_predictors = np.concatenate([predictors[:shape_index], [shape_root**2]])
        value, gradient, inner_curvature = self.inner.compute_derivatives(
            inner_predictors, with_curvature=with_curvature
        )
        curvature = {
            pair: term * (2 * shape_root) ** pair.count(shape_index)
            for pair, term in inner_curvature.items()
        }
        if with_curvature:
            curvature[shape_index, shape_index] -= 2 * gradient[shape_index]
        gradient[shape_index] *= 2 * shape_root
        return value, gradient, curvature


class InformationMatrix(NamedTuple):
    """A negated Hessian, stored as A + A.T, where A is the sum of `values` at `flat_indices`."""

    size: int
    flat_indices: Ints
    values: Floats

    def to_dense(self) -> Floats:
        half = np.bincount(self.flat_indices, self.values, self.size**2).reshape(self.size, -1)
        return (half + half.T).astype(float, copy=False)

    def to_sparse(self) -> csr_array:
        half = csr_array((self.values, np.divmod(self.flat_indices, self.size)), (self.size,) * 2)
        return csr_array(half + half.T)


class Expansion(NamedTuple):
    """The second-order Taylor expansion of a log-likelihood at one point."""

    value: float
    gradient: Floats
    compute_information: Callable[[], InformationMatrix]


@dataclass
class Regression:
    """A log-likelihood in `size` parameters.

    In row r, a predictor is its `offset` plus the sum over its terms t of
    `factors[t, r] * parameters[columns[t, r]]`.
    """

    observations: Observations
    size: int
    term_predictors: tuple[int, ...]
    """The index of each term's predictor, in ascending order."""
    columns: Ints
    factors: Floats
    offset: Floats | None = None

    def __post_init__(self) -> None:
        self._predictor_indices = np.array(self.term_predictors)
        self._predictor_count = self.term_predictors[-1] + 1
        is_term = np.equal.outer(range(self._predictor_count), self._predictor_indices)
        self._summation_matrix = is_term.astype(float)
        self._term_pairs: tuple[Ints, Ints, Floats] | None = None

    def compute_predictors(self, parameters: Floats) -> Floats:
        """Return the predictors (predictor, row) at one vector of `parameters`."""
        predictors = self._summation_matrix @ (parameters[self.columns] * self.factors)
        return predictors if self.offset is None else predictors + self.offset

    def compute_expansion(self, parameters: Floats) -> Expansion:
        """Return the second-order expansion at one vector of `parameters`."""
        value, predictor_gradient, curvature = self.observations.compute_derivatives(
            self.compute_predictors(parameters)[:, :, None], with_curvature=True
        )
        terms = predictor_gradient.take(self._predictor_indices, axis=0)[:, :, 0] * self.factors
        gradient = np.bincount(self.columns.ravel(), terms.ravel(), self.size)
        return Expansion(
            value.item(),
            gradient.astype(float, copy=False),
            lambda: self._assemble_information(curvature),
        )

    def compute_gradients(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Return the log-likelihood and its gradient at each column of `parameters`."""
        design, design_transpose = self._design_matrices
        batch_size = parameters.shape[1]
        predictors = (design @ parameters).reshape(self._predictor_count, -1, batch_size)
        if self.offset is not None:
            predictors += self.offset[:, :, None]
        value, predictor_gradient, _ = self.observations.compute_derivatives(predictors)
        return value, design_transpose @ predictor_gradient.reshape(-1, batch_size)

    def _assemble_information(self, curvature: Curvature) -> InformationMatrix:
        if self._term_pairs is None:
            self._term_pairs = self._index_term_pairs(tuple(curvature))
        pair_indices, flat_indices, factors = self._term_pairs
        values = np.array(list(curvature.values())).take(pair_indices, axis=0)[:, :, 0] * factors
        return InformationMatrix(self.size, flat_indices, values.ravel())

    def _index_term_pairs(
        self, predictor_pairs: tuple[tuple[int, int], ...]
    ) -> tuple[Ints, Ints, Floats]:
        """Return each term pair's index in `predictor_pairs`, flat matrix indices and factors."""
        pair_indices, first_terms, second_terms = _find_term_pairs(
            self.term_predictors, predictor_pairs
        )
        flat_indices = (self.columns * self.size)[first_terms] + self.columns[second_terms]
        factors = self.factors[first_terms] * self.factors[second_terms]
        factors[first_terms == second_terms] /= 2
        return pair_indices, flat_indices.ravel(), factors

    @cached_property
    def _design_matrices(self) -> tuple[csr_array, csr_array]:
        """The design matrix (predictor * row, parameter), and its transpose."""
        row_count = self.columns.shape[1]
        rows = self._predictor_indices[:, None] * row_count + np.arange(row_count)
        design = csr_array(
            (self.factors.ravel(), (rows.ravel(), self.columns.ravel())),
            (self._predictor_count * row_count, self.size),
        )
        design.eliminate_zeros()
        return design, csr_array(design.T)


@cache
def _find_term_pairs(
    term_predictors: tuple[int, ...], predictor_pairs: tuple[tuple[int, int], ...]
) -> Ints:
    """Return (index in `predictor_pairs`, first term, second term) for pairs with curvature."""
    terms = list(enumerate(term_predictors))
    term_pairs = [
        (predictor_pairs.index((first_predictor, second_predictor)), first_term, second_term)
        for first_term, first_predictor in terms
        for second_term, second_predictor in terms[first_term:]
        if (first_predictor, second_predictor) in predictor_pairs
    ]
    return np.array(term_pairs).T.copy()
