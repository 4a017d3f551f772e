"""Damped Newton's method for a log-likelihood plus a zero-mean Gaussian prior."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.linalg import lapack
lazy from scipy.sparse import csr_array, diags_array
lazy from scipy.sparse.linalg import LinearOperator, aslinearoperator, cg

from scoreline.inference.blocks import BlockCovariance, invert_by_blocks
from scoreline.inference.regression import Expansion, InformationMatrix, Regression
from scoreline.utils.arrays import Floats, Ints

MAX_ITERATIONS = 100
MAX_STEP_LENGTH = 2.0  # in a log rate. The quadratic approximation is poor beyond it
DENSE_LIMIT = 600  # with more parameters, conjugate gradients are faster than Cholesky
DENSE_FALLBACK_LIMIT = 4000  # with more, Cholesky is too slow even as a fallback
PIVOT_TOLERANCE = 1e-13  # a smaller pivot, relative to its diagonal entry, is rounding error


class NotPositiveDefiniteError(ArithmeticError):
    """The matrix is singular or indefinite."""


class OptimizeResult(NamedTuple):
    """The final point of a maximisation, and its log-likelihood without the prior."""

    point: Floats
    log_likelihood: float
    converged: bool


@dataclass(frozen=True)
class Objective:
    """A function of x: the log-likelihood at `basis @ x`, minus `precision @ x**2 / 2`."""

    likelihood: Regression
    precision: Floats
    basis: Any = None
    """A dense or sparse array, or None for the identity."""
    is_feasible: Callable[[Floats], bool] = lambda point: True
    """Whether a point is feasible."""
    groups: Ints | None = None
    """A label for each x, to store the covariance in blocks. See `invert_by_blocks`."""

    def find_maximum(self, start: Floats, tolerance: float) -> OptimizeResult:
        """Iterate from `start` until a full step is shorter than `tolerance`.

        The remaining error is about the square of `tolerance`.
        """
        point = start
        with np.errstate(all="ignore"):  # an overlong step gives NaN, and is halved
            value, gradient, expansion = self._evaluate_point(point)
            for _ in range(MAX_ITERATIONS):
                try:
                    step = self._solve_step(expansion.compute_information(), gradient)
                except NotPositiveDefiniteError:
                    break
                step_length = np.abs(step).max()
                if step_length < tolerance:
                    # Exact to second order, which saves an evaluation.
                    point, value = point + step, value + float(gradient @ step) / 2
                    return OptimizeResult(point, value + float(self.precision @ point**2) / 2, True)
                if step_length > MAX_STEP_LENGTH:
                    step *= MAX_STEP_LENGTH / step_length
                min_value = value - 1e-13 * abs(value)
                while not (
                    self.is_feasible(point + step)
                    and (trial := self._evaluate_point(point + step))[0] >= min_value
                ):
                    step /= 2
                    if not np.abs(step).max() > 1e-14:
                        return OptimizeResult(point, expansion.value, False)
                point, (value, gradient, expansion) = point + step, trial
        return OptimizeResult(point, expansion.value, False)

    def compute_covariance(
        self, point: Floats, *, allow_damping: bool = False
    ) -> Floats | BlockCovariance:
        """Return the inverse of the negated Hessian at `point`.

        If that matrix is not positive definite, it is damped until it is if `allow_damping`.
        Otherwise NotPositiveDefiniteError is raised.
        """
        information = self._evaluate_point(point)[2].compute_information()
        if self.groups is None:
            matrix = self._build_dense_matrix(information)
            return _invert_in_place(matrix, matrix.diagonal(), allow_damping)
        sparse_matrix = self._build_sparse_matrix(information)
        del information  # lowers peak memory
        invert = partial(_invert_in_place, allow_damping=allow_damping)
        return invert_by_blocks(sparse_matrix, self.groups, invert)

    def _evaluate_point(self, point: Floats) -> tuple[float, Floats, Expansion]:
        """Return the objective's value and gradient, and the likelihood's expansion."""
        parameters = point if self.basis is None else self.basis @ point
        expansion = self.likelihood.compute_expansion(parameters)
        gradient = expansion.gradient if self.basis is None else expansion.gradient @ self.basis
        penalty_gradient = self.precision * point
        value = expansion.value - float(penalty_gradient @ point) / 2
        return value, gradient - penalty_gradient, expansion

    def _build_dense_matrix(self, information: InformationMatrix) -> Floats:
        matrix = information.to_dense()
        if self.basis is not None:
            matrix = self.basis.T @ matrix @ self.basis
        np.einsum("ii->i", matrix)[:] += self.precision
        return matrix

    def _build_sparse_matrix(self, information: InformationMatrix) -> csr_array:
        matrix = information.to_sparse()
        if self.basis is not None:
            matrix = self.basis.T @ matrix @ self.basis
        return csr_array(matrix + diags_array(self.precision))

    def _solve_step(self, information: InformationMatrix, gradient: Floats) -> Floats:
        is_sparse = information.size > DENSE_LIMIT and information.size**2 > len(information.values)
        if is_sparse and (step := self._solve_iteratively(information, gradient)) is not None:
            return step
        if is_sparse and information.size > DENSE_FALLBACK_LIMIT:
            for exponent in range(-4, 12):
                step = self._solve_iteratively(information, gradient, damping=10.0**exponent)
                if step is not None:
                    return step
            raise NotPositiveDefiniteError
        factor = _compute_damped_cholesky(self._build_dense_matrix(information))
        return lapack.dpotrs(factor, gradient, lower=1)[0]

    def _solve_iteratively(
        self, information: InformationMatrix, gradient: Floats, damping: float = 0
    ) -> Floats | None:
        """Return the Newton step by conjugate gradients, or None without an ascent direction."""
        sparse_matrix = information.to_sparse()
        operator: LinearOperator = aslinearoperator(sparse_matrix)
        diagonal = sparse_matrix.diagonal()
        if self.basis is not None:
            basis = aslinearoperator(self.basis)
            operator, diagonal = basis.T @ operator @ basis, diagonal @ self.basis**2
        ridge = self.precision + damping * np.abs(diagonal)
        operator += aslinearoperator(diags_array(ridge))
        preconditioner = diags_array(1 / (diagonal + ridge))
        step, status = cg(operator, gradient, rtol=1e-8, maxiter=len(gradient), M=preconditioner)
        return None if status or not gradient @ step >= 0 else np.asarray(step, dtype=float)


def _invert_in_place(matrix: Floats, diagonal: Floats, allow_damping: bool) -> Floats:
    """Invert `matrix`, or raise an error if a pivot is negligible relative to `diagonal`."""
    factor = _compute_damped_cholesky(matrix) if allow_damping else _compute_cholesky(matrix)
    if (factor.diagonal() ** 2 < PIVOT_TOLERANCE * diagonal).any():
        raise NotPositiveDefiniteError
    lower_triangle = lapack.dpotri(factor, lower=1, overwrite_c=1)[0]
    np.einsum("ii->i", lower_triangle)[:] /= 2
    return np.add(lower_triangle.T, lower_triangle, out=matrix)


def _compute_cholesky(matrix: Floats) -> Floats:
    factor: Floats
    factor, status = lapack.dpotrf(matrix.T, lower=1)
    if status:
        raise NotPositiveDefiniteError
    return factor


def _compute_damped_cholesky(matrix: Floats) -> Floats:
    """Return the Cholesky factor under the least Levenberg-Marquardt damping that gives one."""
    damped_matrix = matrix
    for exponent in range(-6, 12):
        try:
            return _compute_cholesky(damped_matrix)
        except NotPositiveDefiniteError:
            diagonal = np.abs(matrix.diagonal())
            damped_matrix = matrix + np.diag(10.0**exponent * (diagonal + 1e-6 * diagonal.max()))
    raise NotPositiveDefiniteError
