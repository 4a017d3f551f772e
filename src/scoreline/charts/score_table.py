"""A score grid binned to a legible size, for a chart, the report or a terminal."""

from dataclasses import dataclass

import numpy as np

from scoreline.charts.formatting import EN_DASH, format_percent
from scoreline.data.schema import OUTCOMES
from scoreline.utils.arrays import Floats

MAX_TAIL_PROBABILITY = 0.05  # of a side's goals beyond the first or the last row
MIN_ROW_COUNT, MAX_ROW_COUNT = 6, 10


@dataclass(frozen=True)
class ScoreTable:
    """The probabilities of binned scores."""

    labels: list[str]
    """The goal range of each row, and of each column."""
    probabilities: Floats
    """(home bin, away bin). They sum to one."""
    modal_score: str
    """The most probable exact score, with its probability."""

    @classmethod
    def from_grid(cls, grid: Floats) -> ScoreTable:
        """Bin `grid`, the probabilities (home goals, away goals) of one fixture."""
        if len(grid) < MIN_ROW_COUNT:
            grid = np.pad(grid, (0, MIN_ROW_COUNT - len(grid)))
        bin_starts = _compute_bin_starts(grid)
        home_goals, away_goals = divmod(int(grid.argmax()), len(grid))
        return cls(
            [*map(_format_bin, bin_starts, bin_starts[1:], strict=False), f"{bin_starts[-1]}+"],
            np.add.reduceat(np.add.reduceat(grid, bin_starts, axis=0), bin_starts, axis=1),
            f"{home_goals}{EN_DASH}{away_goals} ({format_percent(grid[home_goals, away_goals])})",
        )

    def format_cells(self) -> list[list[str]]:
        """Return each cell as a percentage, without the % sign."""
        return [[format_percent(cell)[:-1] for cell in row] for row in self.probabilities.tolist()]

    def compute_shades(self) -> Floats:
        """Return each cell's probability as a fraction of the largest."""
        return self.probabilities / self.probabilities.max()

    @staticmethod
    def get_outcome(row: int, column: int) -> str:
        """Return 'home', 'draw' or 'away' for the cell at `row` and `column`."""
        return OUTCOMES[1 - (row > column) + (row < column)]


def _compute_bin_starts(grid: Floats) -> list[int]:
    """Return each bin's lowest goal count. Bins are wider than one only if scores are very high."""
    cdfs = np.array([grid.sum(axis=1), grid.sum(axis=0)]).cumsum(axis=1)
    high = max(MIN_ROW_COUNT - 1, int((cdfs < 1 - MAX_TAIL_PROBABILITY).sum(axis=1).max()))
    low = 0 if high < MAX_ROW_COUNT else int((cdfs < MAX_TAIL_PROBABILITY).sum(axis=1).min())
    bin_width = -((low - high) // (MAX_ROW_COUNT - 1)) or 1
    return [0, *range(low + bin_width, min(high + bin_width, len(grid)), bin_width)]


def _format_bin(start: int, stop: int) -> str:
    return str(start) if stop == start + 1 else f"{start}{EN_DASH}{stop - 1}"
