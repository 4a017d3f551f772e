"""Named blocks of states, and their indices in the state vector of one axis."""

import math
from dataclasses import dataclass

import numpy as np

from scoreline.utils.arrays import Ints


@dataclass(frozen=True)
class DivisionBlock:
    """One state for each division, which follows a random walk.

    Parameters
    ----------
    name
        The block's key in observations and in saved fits.
    sd
        The prior standard deviation.
    mean
        The prior mean.
    drift
        The standard deviation of the random walk over one year.
    """

    name: str
    sd: float
    mean: float = 0.0
    drift: float = 0.0


@dataclass(frozen=True)
class TeamBlock:
    """One state for each team, with prior mean zero. By default it is constant over time.

    Parameters
    ----------
    name
        The block's key in observations and in saved fits.
    sd
        The prior standard deviation, and the stationary one if the state decays.
    entrant_sd
        The prior standard deviation for a team that joins its division late. By default, `sd`.
    lifetime_days
        The time constant of the state's exponential decay towards zero.
    retention
        The fraction of the state that remains after a break between seasons.
    drift
        The standard deviation of an added random walk over one year.
    jump
        The standard deviation of the step over a break between seasons.
    """

    name: str
    sd: float
    entrant_sd: float | None = None
    lifetime_days: float = math.inf
    retention: float = 1.0
    drift: float = 0.0
    jump: float = 0.0


type StateBlock = DivisionBlock | TeamBlock


@dataclass(frozen=True)
class StateLayout:
    """The order of one axis's state vector.

    First come the division blocks of each division in turn, then one coefficient per covariate,
    then the team blocks of each slot in turn. A new slot therefore only appends states.
    """

    division_blocks: tuple[str, ...]
    division_count: int
    covariate_count: int
    team_blocks: tuple[str, ...]

    @property
    def division_state_count(self) -> int:
        return self.division_count * len(self.division_blocks)

    @property
    def covariate_indices(self) -> Ints:
        return self.division_state_count + np.arange(self.covariate_count)

    def count_states(self, slot_count: int) -> int:
        return self.division_state_count + self.covariate_count + slot_count * len(self.team_blocks)

    def count_slots(self, state_count: int) -> int:
        """Return the inverse of `count_states`, rounded down."""
        return (state_count - self.count_states(0)) // max(len(self.team_blocks), 1)

    def get_division_indices(self, block: str, divisions: Ints) -> Ints:
        """Return the state index of `block` for each of `divisions`."""
        return divisions * len(self.division_blocks) + self.division_blocks.index(block)

    def get_team_indices(self, block: str, slots: Ints) -> Ints:
        """Return the state index of `block` for each of `slots`."""
        return slots * len(self.team_blocks) + self.count_states(0) + self.team_blocks.index(block)

    def has_blocks(self, layout: StateLayout) -> bool:
        """Return whether this layout has every block of `layout`."""
        has_division_blocks = set(layout.division_blocks) <= set(self.division_blocks)
        return has_division_blocks and set(layout.team_blocks) <= set(self.team_blocks)

    def find_state_indices(self, layout: StateLayout, slot_count: int) -> Ints:
        """Return the index here of each state of `layout`. It requires `has_blocks(layout)`."""
        indices = np.empty(layout.count_states(slot_count), dtype=np.intp)
        divisions, slots = np.arange(layout.division_count), np.arange(slot_count)
        for block in layout.division_blocks:
            source_indices = self.get_division_indices(block, divisions)
            indices[layout.get_division_indices(block, divisions)] = source_indices
        indices[layout.covariate_indices] = self.covariate_indices
        for block in layout.team_blocks:
            indices[layout.get_team_indices(block, slots)] = self.get_team_indices(block, slots)
        return indices
