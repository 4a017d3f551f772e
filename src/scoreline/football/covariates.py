"""User-supplied numeric columns, as linear terms in the log goal rates.

A covariate is one column, such as `rain`, or a pair, such as `home_rest` and `away_rest`. Both
forms have two coefficients. For a single column, they are its effects on home and away goals. For
a pair, they are the effects of a side's value on the goals that it scores and concedes.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from scoreline.data.matches import Matches
from scoreline.data.schema import RESERVED_COLUMNS, extract_floats
from scoreline.utils.arrays import Floats
from scoreline.utils.messages import ScorelineError, format_list, log_warning
from scoreline.utils.names import OneOrMany, to_list

PRIOR_EFFECT_SD = 0.2  # prior SD of a coefficient, per standard deviation of its covariate
MAX_ABSOLUTE_VALUE = 1e15
SUFFIXES_BY_COLUMN_COUNT = {1: ("home", "away"), 2: ("for", "against")}


@dataclass(frozen=True)
class Covariates:
    """The covariates of a model. `columns` maps each name to its one or two column names."""

    columns: dict[str, tuple[str, ...]]

    @classmethod
    def from_matches(cls, names: OneOrMany, matches: Matches) -> Covariates:
        """Resolve each covariate in `names` to columns of `matches`."""
        return cls(
            {name: _resolve_columns(name, matches.table().columns) for name in to_list(names)}
        )

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the coefficients, two per covariate."""
        return tuple(
            f"{name}_{suffix}"
            for name, column_names in self.columns.items()
            for suffix in SUFFIXES_BY_COLUMN_COUNT[len(column_names)]
        )

    def extract_values(self, rows: pl.DataFrame) -> Floats:
        """Return the regressors of each first coefficient, as (covariate, side, match).

        The second coefficient multiplies the same values with the sides swapped. NaN marks a
        missing value, or the away side of a single-column covariate.
        """
        values = np.full((len(self.columns), 2, rows.height), np.nan)
        for index, column_names in enumerate(self.columns.values()):
            if any(name in rows and not _is_valid_column(rows[name]) for name in column_names):
                raise ScorelineError(
                    f"{format_list(map(repr, column_names))} must hold numbers with an absolute "
                    f"value below {MAX_ABSOLUTE_VALUE:g}."
                )
            values[index, : len(column_names)] = extract_floats(rows, *column_names)
        return values

    def warn_missing_values(self, values: Floats, row_label: str) -> None:
        """Log a warning for each covariate with a missing value in `values`.

        `row_label` names the rows in the message: "results" or "fixtures".
        """
        for (name, column_names), side_values in zip(self.columns.items(), values, strict=True):
            if np.isnan(side_values[: len(column_names)]).any():
                log_warning(f"Some {row_label} have no value for {name}. Its mean is imputed.")


def _resolve_columns(name: str, available_columns: list[str]) -> tuple[str, ...]:
    column_pair = f"home_{name}", f"away_{name}"
    if RESERVED_COLUMNS.intersection((name, *column_pair)):
        raise ScorelineError(f"`covariates` cannot include {name!r}, a reserved column name.")
    candidates = [
        column_names
        for column_names in ((name,), column_pair)
        if all(column in available_columns for column in column_names)
    ]
    pair_label = format_list(map(repr, column_pair))
    if len(candidates) > 1:
        raise ScorelineError(
            f"The covariate {name!r} is ambiguous: it could be column {name!r}, or {pair_label}."
        )
    if not candidates:
        raise ScorelineError(
            f"The matches have no column {name!r}, nor both {pair_label}. "
            f'In Python, read them with covariates=["{name}"].'
        )
    return candidates[0]


def _is_valid_column(column: pl.Series) -> bool:
    if not (column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null)):
        return False
    return not (np.abs(column.cast(pl.Float64).to_numpy()) >= MAX_ABSOLUTE_VALUE).any()
