"""The covariance of groups of parameters that are coupled only through a few shared ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from scipy.sparse import block_diag, csr_array, hstack

from scoreline.inference.graph import group_indices
from scoreline.utils.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class BlockCovariance:
    """A symmetric matrix: a diagonal block per group, plus the low-rank term `left @ right.T`.

    Like an array, it has a length and a diagonal, and can be indexed by two integer arrays.
    """

    block_values: Floats
    """The flattened blocks, concatenated."""
    index: Ints
    """(3, parameter): the offsets in `block_values` of its block and its row, then its column."""
    left: Floats
    right: Floats

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, indices: tuple[Any, ...]) -> Floats:
        (block_offsets, row_offsets, column_offsets), (rows, columns) = self.index, indices
        is_same_block = block_offsets[rows] == block_offsets[columns]
        offsets = (row_offsets[rows] + column_offsets[columns]) * is_same_block
        low_rank_term = np.einsum("...r,...r->...", self.left[rows], self.right[columns])
        return self.block_values[offsets] * is_same_block + low_rank_term

    def diagonal(self) -> Floats:
        """Return the diagonal, as `numpy.ndarray.diagonal` does."""
        return self[(np.arange(len(self)),) * 2]

    def iter_blocks(self) -> Iterator[tuple[Ints, Floats]]:
        """Yield each group's parameter indices and a view of its block.

        This is invalid after `select_parameters` has dropped or reordered any.
        """
        for members in group_indices(self.index[0]):
            start, size = self.index[0, members[0]], len(members)
            yield members, self.block_values[start : start + size**2].reshape(size, size)

    def append_variances(self, variances: Floats) -> BlockCovariance:
        """Return a copy with additional parameters, each independent of all the others."""
        offsets = len(self.block_values) + np.arange(len(variances))
        padding = (0, len(variances)), (0, 0)
        return BlockCovariance(
            np.append(self.block_values, variances),
            np.hstack([self.index, [offsets, offsets, 0 * offsets]]),
            np.pad(self.left, padding),
            np.pad(self.right, padding),
        )

    def select_parameters(self, indices: Ints) -> BlockCovariance:
        """Return the covariance of the parameters at `indices`."""
        return BlockCovariance(
            self.block_values, self.index[:, indices], self.left[indices], self.right[indices]
        )

    def compute_square_root(self) -> csr_array:
        """Return a square F with F @ F.T equal to this matrix, as `invert_by_blocks` built it."""
        groups, blocks = zip(*self.iter_blocks(), strict=True)
        factors = [*map(np.linalg.cholesky, blocks[:-1]), np.zeros((len(groups[-1]), 0))]
        inverse_permutation = np.concatenate(groups).argsort()
        block_factor = csr_array(block_diag([*map(csr_array, factors)], "csr"))[inverse_permutation]
        block_factor.eliminate_zeros()
        return csr_array(hstack([block_factor, csr_array(self.left)]))


def invert_by_blocks(
    matrix: csr_array, labels: Ints, invert: Callable[[Floats, Floats], object]
) -> BlockCovariance:
    """Invert a block-arrowhead `matrix` through the Schur complement of its shared parameters.

    The shared parameters have the highest of `labels`, and `matrix` couples no two other labels.
    `invert` inverts a dense block in place, given the diagonal against which to test its pivots.
    """
    groups = group_indices(labels)
    shared_indices = groups[-1]
    index, offset = np.empty((3, len(labels)), dtype=np.intp), 0
    for members in groups:
        columns = np.arange(len(members))
        index[0, members], index[1:, members] = offset, [offset + columns * len(members), columns]
        offset += len(members) ** 2
    loadings = np.zeros((len(labels), len(shared_indices)))
    covariance = BlockCovariance(np.zeros(offset), index, loadings, loadings)
    coupling, diagonal = matrix[:, shared_indices].toarray(), matrix.diagonal()
    for members, (_, block) in zip(groups[:-1], covariance.iter_blocks(), strict=False):
        matrix[members][:, members].toarray(out=block)
        invert(block, diagonal[members])
        loadings[members] = -block @ coupling[members]
    loadings[shared_indices] = np.eye(len(shared_indices))
    invert(schur_complement := coupling.T @ loadings, diagonal[shared_indices])
    loadings[:] = loadings @ np.linalg.cholesky(schur_complement)
    return covariance
