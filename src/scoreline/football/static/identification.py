"""Which goal rates the results identify when there is no prior.

Each attack and each defence is a node of a directed graph. A positive score links the scorer's
attack and the opponent's defence in both directions. A zero score only bounds their sum from above,
so it links them in one direction. A rate has a finite, unique estimate if and only if its two nodes
are in the same strongly connected component, called a *block*. The maximum-likelihood rate of a
zero score between blocks is zero. A singleton block is a team that never scored, or never conceded.
"""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from scoreline.data.matches import ResultArrays
from scoreline.inference.graph import label_components, label_strong_components
from scoreline.utils.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Identification:
    """The block structure of a set of results."""

    blocks: Ints
    """(attack or defence, team): the block label of each node."""
    is_rated: Bools
    """Whether each team has a finite attack and a finite defence."""

    @classmethod
    def from_single_block(cls, team_count: int) -> Identification:
        """Return the structure in which every rate is identified, as under a proper prior."""
        return cls(np.zeros((2, team_count), dtype=np.intp), np.ones(team_count, dtype=bool))

    @classmethod
    def from_results(cls, results: ResultArrays, team_count: int) -> Identification:
        """Return the structure that `results` imply without a prior."""
        attack_nodes = results.sides.ravel()
        defence_nodes = results.sides[::-1].ravel() + team_count
        has_goals = results.goals.ravel() > 0
        scoring_nodes, conceding_nodes = attack_nodes[has_goals], defence_nodes[has_goals]
        if not label_components(2 * team_count, scoring_nodes, conceding_nodes).any():
            return cls.from_single_block(team_count)
        sources = np.concatenate([attack_nodes, conceding_nodes])
        targets = np.concatenate([defence_nodes, scoring_nodes])
        blocks = label_strong_components(2 * team_count, sources, targets).reshape(2, team_count)
        return cls(blocks, np.bincount(blocks.ravel())[blocks].min(axis=0) > 1)

    @property
    def rated_blocks(self) -> Ints:
        """`blocks`, for the rated teams only."""
        return self.blocks.compress(self.is_rated, axis=1)

    def select_rated_teams(self, teams: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(compress(teams, self.is_rated.tolist()))

    def find_zero_rates(self, results: ResultArrays) -> Bools | None:
        """Return a (side, match) mask of the rates estimated as zero, or None for one block."""
        if not self.blocks.any():
            return None
        return self.blocks[0, results.sides] != self.blocks[1, results.sides[::-1]]

    def compute_anchor_precisions(self, results: ResultArrays) -> Floats:
        """Return a prior precision per node, which pins each block's highest-weight node at zero.

        This costs no likelihood: adding a constant to a block's attacks and subtracting it from
        the block's defences changes no rate.
        """
        team_weights = np.bincount(results.sides.ravel(), np.concatenate([results.weight] * 2))
        node_blocks, precisions = self.blocks.ravel(), np.zeros(self.blocks.size)
        if node_blocks.any():
            order = np.argsort(-np.concatenate([team_weights, team_weights]), kind="stable")
            anchor_nodes = order[np.unique(node_blocks[order], return_index=True)[1]]
        else:
            anchor_nodes = team_weights.argmax(axis=0, keepdims=True)
        precisions[anchor_nodes] = team_weights[anchor_nodes % len(team_weights)]
        return precisions

    def shift_anchors_to_zero(self, parameters: Floats, anchor_precisions: Floats) -> Floats:
        """Return parameters with the same rates as `parameters`, and each anchor at zero."""
        anchor_nodes, team_count = anchor_precisions.nonzero()[0], len(self.is_rated)
        signs = np.where(anchor_nodes < team_count, 1, -1)
        block_shifts = np.zeros(2 * team_count)
        block_shifts[self.blocks.ravel()[anchor_nodes]] = signs * parameters[anchor_nodes]
        shifted_parameters = parameters.copy()
        shifted_parameters[:team_count] -= block_shifts[self.blocks[0]]
        shifted_parameters[team_count : 2 * team_count] += block_shifts[self.blocks[1]]
        return shifted_parameters

    def center_parameters(self, parameters: Floats) -> Floats:
        """Map regression parameters (parameter, column) linearly to the reported parameters.

        These are the rated teams' centered attacks, their centered defences, the intercept, and
        then the remaining parameters unchanged.
        """
        team_count, rated_count = len(self.is_rated), np.count_nonzero(self.is_rated)
        strengths = parameters[: 2 * team_count].reshape(2, team_count, -1)
        if self.blocks.any():
            self.balance_levels(strengths := strengths.copy())
            strengths = strengths[:, self.is_rated]
        means = self.compute_centering_weights() @ strengths
        intercept, league_parameters = means[:1] + means[1:], parameters[2 * team_count :]
        centered_parameters = np.concatenate([*strengths, intercept, league_parameters])
        centered_parameters[:rated_count] -= means[0]
        centered_parameters[rated_count : 2 * rated_count] -= means[1]
        return centered_parameters

    def balance_levels(self, strengths: Floats) -> None:
        """Equalize each block's mean attack and mean defence, in place.

        `strengths` is (attack or defence, team, column). The split is a convention, because
        blocks are not comparable.
        """
        attack_blocks, defence_blocks = self.blocks
        is_comparable = (attack_blocks == defence_blocks) & self.is_rated
        for block in np.unique(attack_blocks[is_comparable]):
            is_member = is_comparable & (attack_blocks == block)
            mean_attack, mean_defence = (values[is_member].mean(axis=0) for values in strengths)
            shift = (mean_attack - mean_defence) / 2
            strengths[0, attack_blocks == block] -= shift
            strengths[1, defence_blocks == block] += shift

    def compute_centering_weights(self) -> Floats:
        """Return each rated team's weight in the means that centering subtracts."""
        is_comparable = (self.blocks[0] == self.blocks[1])[self.is_rated]
        if comparable_count := np.count_nonzero(is_comparable):
            return is_comparable / comparable_count
        return np.full(len(is_comparable), 1 / len(is_comparable))
